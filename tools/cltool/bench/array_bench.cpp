#include "bench/array_bench.hpp"

#include <numeric>
#include <random>

#include "peers/python.hpp"

namespace cltool {
namespace {

using Values = std::vector<float>;

struct Job {
  std::function<Tensor()> run;
  Values expected;     // Computed on the host.
  double allowed = 0;  // Relative to a value, or to 1 if that is larger.
  // For a peer in Python:
  std::string statement = {};
  std::map<std::string, Tensor> arrays = {};
};

/// Random values, on the device and on the host.
struct Input {
  Input(Queue& on, const Expr& values)
      : queue(on), x(on.eval(values)), host(on.download<float>(x)) {}

  std::int64_t rows() const { return x.shape()[0]; }
  std::int64_t columns() const { return x.shape()[1]; }
  float at(std::int64_t row, std::int64_t column) const {
    return host[static_cast<std::size_t>(row * columns() + column)];
  }

  /// `expected` takes a row and a column.
  template <class Expected>
  Job assigning(const std::function<Expr()>& formula, const Expected& expected) const {
    const Tensor out = queue.empty(formula().shape(), DType::f32);
    Job job{[&on = queue, out, formula] { return on.assign(out, formula()), out; }, {}};
    const Dims shape = out.shape();
    for (std::int64_t row = 0; row < shape[0]; ++row) {
      for (std::int64_t column = 0; column < shape[1]; ++column)
        job.expected.push_back(expected(row, column));
    }
    return job;
  }

  Queue& queue;
  Tensor x;
  Values host;
};

Job take_rows(const Input& in) {
  std::vector<std::int64_t> order(static_cast<std::size_t>(in.rows()));
  std::iota(order.begin(), order.end(), 0);
  std::ranges::shuffle(order, std::mt19937(1));
  return in.assigning([&in, indices = in.queue.upload(order)] { return take(in.x, indices, 0); },
                      [&](std::int64_t row, std::int64_t column) {
                        return in.at(order[static_cast<std::size_t>(row)], column);
                      });
}

Job reflect_pad(const Input& in) {
  constexpr std::int64_t width = 3;
  const auto source = [](std::int64_t at, std::int64_t length) {
    return length - 1 - std::abs(length - 1 - std::abs(at - width));
  };
  return in.assigning(
      [&] { return pad(in.x, {.before = {width}, .after = {width}, .mode = PadMode::reflect}); },
      [&](std::int64_t row, std::int64_t column) {
        return in.at(source(row, in.rows()), source(column, in.columns()));
      });
}

Job concatenate_halves(const Input& in) {
  const auto half = in.rows() / 2;
  return in.assigning(
      [&in, half] {
        return concatenate({in.x.slice(0, 0, half), in.x.slice(0, half, {})}, 1);
      },
      [&](std::int64_t row, std::int64_t column) {
        return in.at(row + column / in.columns() * half, column % in.columns());
      });
}

Job running_sum(const Input& in) {
  double total = 0;
  Job job = in.assigning(
      [&] {
        return cumsum(in.x.reshape({1, -1}));
      },
      [&](std::int64_t, std::int64_t at) {
        return static_cast<float>(total += in.host[static_cast<std::size_t>(at)]);
      });
  job.allowed = 1e-5;
  return job;
}

Values sorted(Values values) {
  std::ranges::sort(values);
  return values;
}

float median_of(Values values) {
  const auto upper = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, upper);
  return values.size() % 2 == 1 ? *upper : (*std::max_element(values.begin(), upper) + *upper) / 2;
}

Job sort_all(const Input& in) {
  return {[&] { return in.queue.eval(sort(in.x)); }, sorted(in.host), 0, "xp.sort(x)"};
}

Job median_of_all(const Input& in) {
  return {[&] { return in.queue.eval(median(in.x)); }, {median_of(in.host)}, 0, "xp.median(x)"};
}

Job largest(const Input& in) {
  const auto k = std::min<std::int64_t>(100, in.x.size());
  Values expected(static_cast<std::size_t>(k));
  std::ranges::partial_sort_copy(in.host, expected, std::greater());
  return {[&in, k] { return in.queue.top_k(in.x, k).values; }, expected, 0,
          fmt::format("i = xp.argpartition(x, {0})[{0}:]; i = i[xp.argsort(-x[i])]; x[i]",
                      in.x.size() - k)};
}

Job medians_of_49(const Input& in) {
  const auto length = std::min<std::int64_t>(49, in.x.size());
  const auto count = std::max<std::int64_t>(in.x.size() / 64, 1);
  const Tensor rows = in.x.slice(0, 0, count * length).reshape({count, length});
  Values expected;
  for (auto row = in.host.begin(); std::ssize(expected) < count; row += length)
    expected.push_back(median_of({row, row + length}));
  return {[&in, rows] { return in.queue.eval(median(rows, {.axes = {1}})); },
          expected,
          0,
          "xp.median(x, axis=1)",
          {{"x", rows}}};
}

Job histogram(const Input& in) {
  constexpr int bins = 256;  // From -4 to 4, so that the edges are exact.
  std::array<std::int64_t, bins> counts{};
  for (const float value : in.host) {
    if (std::abs(value) <= 4)
      ++counts.at(static_cast<std::size_t>(std::min(std::floor(value * 32.0) + 128, bins - 1.0)));
  }
  return {[&] { return in.queue.histogram(in.x, bins, -4, 4); },
          Values(counts.begin(), counts.end()), 0, "xp.histogram(x, 256, (-4, 4))"};
}

Job scatter_add(const Input& in) {
  const auto cells = std::max<std::int64_t>(in.x.size() / 64, 1);
  const Tensor indices =
      in.queue.eval(cast(random_uniform(in.x.shape(), DType::f32, 2) * cells, DType::i32));
  const Tensor out = in.queue.zeros({cells}, DType::f32);
  std::vector<double> sums(static_cast<std::size_t>(cells));
  auto value = in.host.begin();
  for (const int index : in.queue.download<int>(indices))
    sums.at(static_cast<std::size_t>(index)) += *value++;
  return {[&in, indices, out] {
            return in.queue.scatter(out, indices, in.x, {.combine = Combine::add}), out;
          },
          Values(sums.begin(), sums.end()),
          1e-4,
          "xp.add.at(out, i, x)",
          {{"i", indices}, {"out", out}}};
}

/// False if the answer is wrong.
bool check_answer(Row& row, Queue& queue, const Job& job) {
  const Values actual = queue.download<float>(cast(job.run(), DType::f32));
  row.error = actual.size() == job.expected.size() ? 0 : INFINITY;
  for (std::size_t at = 0; at < actual.size() && row.error < INFINITY; ++at) {
    const double error =
        std::abs(actual[at] - job.expected[at]) / std::max(std::abs(job.expected[at]), 1.F);
    row.error = std::isnan(error) ? INFINITY : std::max(row.error, error);
  }
  if (row.error > job.allowed) row.mark_wrong(row.error, job.allowed);
  return row.is_ok();
}

using MakeJob = Job (*)(const Input&);

void measure_beside_copy(Row& row, Queue& queue, MakeJob make, int power) {
  const Input in(queue, random_uniform({std::int64_t{1} << (power / 2),
                                        std::int64_t{1} << (power - power / 2)},
                                       DType::f32, 1));
  const Job job = make(in);
  if (!check_answer(row, queue, job)) return;
  const Tensor copy = queue.eval(in.x);
  const auto finish = [&] { queue.finish(); };
  // What a border adds is not counted.
  time_beside_peer(row, 2 * static_cast<double>(detail::byte_size(in.x)) / 1e9, {job.run, finish},
                   Workload{[&] { queue.assign(copy, in.x); }, finish});
  row.peer = "device copy";
}

void measure_beside_python(Row& row, Rig& rig, MakeJob make, int power) {
  auto& queue = rig.queue();
  const Input in(queue, random_normal({std::int64_t{1} << power}, DType::f32, 1));
  Job job = make(in);
  if (!check_answer(row, queue, job)) return;
  const auto work =
      static_cast<double>(job.arrays.try_emplace("x", in.x).first->second.size()) / 1e6;
  time_beside_peer(row, work, {job.run, [&] { queue.finish(); }}, std::nullopt, 7);
  time_in_python(row, rig, work, {{job.statement}, job.arrays});
}

using NamedJobs = std::initializer_list<std::pair<std::string_view, MakeJob>>;

}  // namespace

std::vector<BenchCase> rearranging_cases(Rig& rig, int power) {
  std::vector<BenchCase> cases;
  for (const auto& job : NamedJobs{{"take-rows", take_rows},
                                   {"reflect-pad", reflect_pad},
                                   {"concatenate", concatenate_halves},
                                   {"cumsum", running_sum}}) {
    cases.push_back(
        {{.name = fmt::format("f32 {} 2^{}", job.first, power), .group = "kernels", .unit = "GB/s"},
         [=, &rig](Row& row) { measure_beside_copy(row, rig.queue(), job.second, power); }});
  }
  return cases;
}

std::vector<BenchCase> statistics_cases(Rig& rig, int power) {
  std::vector<BenchCase> cases;
  for (const auto& job : NamedJobs{{"sort", sort_all},
                                   {"median", median_of_all},
                                   {"top-100", largest},
                                   {"medians-of-49", medians_of_49},
                                   {"histogram", histogram},
                                   {"scatter-add", scatter_add}}) {
    cases.push_back({{.name = fmt::format("f32 {} 2^{}", job.first, power),
                      .group = "statistics",
                      .unit = "Mvalue/s"},
                     [=, &rig](Row& row) { measure_beside_python(row, rig, job.second, power); }});
  }
  return cases;
}

}  // namespace cltool
