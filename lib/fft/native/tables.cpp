#include "fft/native/tables.hpp"

#include <bit>
#include <numbers>

#include "core/shape.hpp"

namespace gpucompute::detail::native {
namespace {

using Precise = std::complex<long double>;

std::size_t to_size(std::int64_t index) { return static_cast<std::size_t>(index); }

/// The stages of kernels/fft/native/stage.cl, with each butterfly by its definition.
std::vector<Precise> run_stages(std::vector<Precise> values, const LinePlan& line) {
  std::vector<Precise> roots;
  for (std::int64_t turn = 0; turn < line.work_points; ++turn)
    roots.push_back(root_of_unity(turn, line.work_points));
  auto stretch = values.size();
  for (const auto radix : line.radices) {
    const auto span = stretch / to_size(radix);
    std::vector<Precise> next(values.size());
    for (std::size_t at = 0; at < values.size(); ++at) {
      const auto start = at - at % stretch;
      for (auto j = at % span; j < stretch; j += span)
        next[at] += values[start + j] *
                    roots[j * (at % stretch / span) % stretch * (values.size() / stretch)];
    }
    values = std::move(next);
    stretch = span;
  }
  return values;
}

class TableWriter {
 public:
  explicit TableWriter(Table& table) : table_(table) {}

  /// Appends `value_at(0)` to `value_at(count - 1)`, and gives the index of the first.
  template <class ValueAt>
  long append(std::int64_t count, const ValueAt& value_at) {
    const auto start = std::ssize(table_);
    for (std::int64_t at = 0; at < count; ++at) table_.emplace_back(value_at(at));
    return start;
  }

 private:
  Table& table_;
};

void add_stage_twiddles(const LinePlan& line, TableWriter& writer) {
  auto stretch = line.work_points;
  for (const auto radix : line.radices) {
    const auto span = stretch / radix;
    // Down the columns of an image, a whole row shares one twiddle.
    const auto shared = line.rows > 1 && span >= line.row_points() ? line.row_points() : 1;
    writer.append(stretch - span, [&](auto at) {
      return root_of_unity((at / span + 1) * (at % span / shared), stretch / shared);
    });
    stretch = span;
  }
}

void add_bluestein(const LinePlan& line, TableWriter& writer, TableStarts& starts) {
  const auto values = chirp(line.points);
  const auto filter = chirp_filter(values, line.points, line.points, line.work_points);
  const auto spectrum = run_stages({filter.begin(), filter.end()}, line);
  starts.chirp = writer.append(line.points, [&](auto j) { return values[to_size(j)]; });
  const auto radix = line.radices.back();
  const auto butterflies = line.work_points / radix;
  starts.filter = writer.append(line.work_points, [&](auto at) {
    return spectrum[to_size(at % butterflies * radix + at / butterflies)];
  });
}

void add_pass_twiddles(const Pass& pass, TableWriter& writer, PassTables& tables) {
  const auto period = pass.twiddle_period;
  const auto bits = tables.fine_bits =
      static_cast<std::int64_t>(std::bit_width(to_size(period)) / 2);
  tables.starts.coarse = writer.append((period >> bits) + 1,
                                       [&](auto at) { return root_of_unity(at << bits, period); });
  tables.starts.fine =
      writer.append(1L << bits, [&](auto at) { return root_of_unity(at, period) - 1.L; });
}

/// Must come first in the buffer, where it is aligned for vectors.
void add_lane_steps(const Pass& pass, TableWriter& writer) {
  const auto lanes = pass.group.lanes;
  for (std::int64_t k = 0; k < std::max(pass.input.count, pass.output.count); ++k) {
    std::vector<long double> parts(to_size(2 * lanes));
    for (std::int64_t lane = 0; lane < lanes; ++lane) {
      const auto step = root_of_unity(k * lane, pass.twiddle_period) - 1.L;
      parts[to_size(lane)] = step.real();
      parts[to_size(lanes + lane)] = step.imag();
    }
    writer.append(lanes, [&](auto at) {
      return Precise(parts[to_size(2 * at)], parts[to_size(2 * at + 1)]);
    });
  }
}

}  // namespace

std::complex<long double> root_of_unity(std::int64_t turn, std::int64_t period) {
  turn %= period;
  const auto quarters = (4 * turn + period / 2) / period;
  const auto angle = std::numbers::pi_v<long double> / 2 *
                     static_cast<long double>(4 * turn - quarters * period) /
                     static_cast<long double>(period);
  Precise root = std::polar(1.L, -angle);
  for (auto left = quarters; left > 0; --left) root = {root.imag(), -root.real()};
  return root;
}

Table chirp(std::int64_t points) {
  Table values;
  values.reserve(to_size(points));
  for (std::int64_t j = 0, square = 0; j < points; ++j) {
    values.emplace_back(root_of_unity(square, 2 * points));
    square = (square + 2 * j + 1) % (2 * points);
  }
  return values;
}

Table chirp_filter(const Table& chirp, std::int64_t inputs, std::int64_t outputs,
                   std::int64_t length) {
  Table filter(to_size(length));
  for (auto lag = 1 - inputs; lag < outputs; ++lag)
    filter[to_size(lag < 0 ? lag + length : lag)] =
        conj(chirp[to_size(std::abs(lag))]) / static_cast<double>(length);
  return filter;
}

PassTables make_tables(const Pass& pass, const Machine& machine) {
  const LinePlan& line = pass.line;
  PassTables tables{};
  TableWriter writer(tables.values);
  if (pass.twiddles != Twiddles::none) {
    if (machine.has_vectors() && pass.column_axis == LANE_AXIS) add_lane_steps(pass, writer);
    add_pass_twiddles(pass, writer, tables);
  }
  tables.starts.stages = std::ssize(tables.values);
  add_stage_twiddles(line, writer);
  if (pass.input.values == Values::pairs || pass.output.values == Values::pairs)
    tables.starts.real =
        writer.append(line.points + 1, [&](auto k) { return root_of_unity(k, 2 * line.points); });
  if (line.uses_bluestein()) add_bluestein(line, writer, tables.starts);
  return tables;
}

}  // namespace gpucompute::detail::native
