#include "fft/native/source.hpp"

#include <deque>
#include <numeric>
#include <set>

#include "core/errors.hpp"
#include "core/text.hpp"
#include "fft/native/tables.hpp"
#include "opencl/driver.hpp"

namespace gpucompute::detail::native {
namespace {

template <class Enum, std::size_t count>
std::string_view name_of(Enum value, const std::array<std::string_view, count>& names) {
  return names.at(static_cast<std::size_t>(value));
}

constexpr std::array<std::string_view, 4> values_names{"COMPLEX", "REAL", "PAIRS", "FOLDED"};
constexpr std::array<std::string_view, 2> access_names{"ALONG", "ACROSS"};
constexpr std::array<std::string_view, 3> twiddles_names{"NO_TWIDDLES", "ON_INPUT", "ON_OUTPUT"};

struct Definitions {
  void operator()(std::string_view name, const auto& value) {
    text += fmt::format("#undef {}\n#define {} {}\n", name.substr(0, name.find('(')), name, value);
  }
  std::string text;
};

struct StageLists {
  std::deque<std::string> there, back;
};

/// Those that work in local memory alone, as macros of line.cl.
StageLists list_stages(const Pass& pass, const Machine& machine) {
  const LinePlan& line = pass.line;
  std::deque<std::string> stages, transposed;
  auto stretch = line.work_points;
  for (const auto radix : line.radices) {
    const auto operands =
        fmt::format("({}, {}, {})", radix, stretch / radix, line.work_points - stretch);
    stretch /= radix;
    if (line.uses_bluestein() && stretch == 1) {
      stages.push_back(fmt::format("FILTER({})", radix));
    } else {
      stages.push_back("FORWARD" + operands);
      transposed.push_front("TRANSPOSED" + operands);
    }
  }
  if (line.uses_bluestein()) stages.insert(stages.end(), transposed.begin(), transposed.end());
  StageLists lists{stages, {}};
  if (pass.turns) lists.back = line.uses_bluestein() ? stages : transposed;
  if (machine.has_vectors()) return lists;
  if (pass.first_stage_reads()) lists.there.pop_front();
  if (pass.last_stage_writes()) (pass.turns ? lists.back : lists.there).pop_back();
  if (pass.turns_in_registers()) {
    lists.there.pop_back();
    lists.back.pop_front();
  }
  return lists;
}

/// The stages leave the digits of a bin's number in reverse, those of an image's row and column
/// each on their own.
std::string place_of_bin(const LinePlan& line) {
  std::vector<std::string> terms{"0"};
  auto span = line.work_points;
  auto unit = line.rows > 1 ? line.row_points() : 1;
  for (const auto radix : line.radices) {
    if (unit == line.work_points) unit = 1;
    span /= radix;
    const auto digit = unit * radix == line.work_points ? fmt::format("k / {}", unit)
                                                        : fmt::format("k / {} % {}", unit, radix);
    terms.push_back(fmt::format("{} * {}", digit, line.place(span)));
    unit *= radix;
  }
  return fmt::format("({})", fmt::join(terms, " + "));
}

std::string pass_file(const Pass& pass, const Machine& machine, bool fetches_neighbours) {
  const LinePlan& line = pass.line;
  const auto radices = line.radices.empty() ? std::vector{1L} : line.radices;
  Definitions define;
  define("LANES", pass.group.lanes);
  define("POINTS", line.points);
  define("WORK_POINTS", line.work_points);
  define("ROW_POINTS", line.row_points());
  define("INPUTS", pass.input.count);
  define("OUTPUTS", pass.output.count);
  define("GAP_EVERY", line.gap_every());
  define("LINE_PITCH", pass.group.pitch);
  define("INPUT_VALUES", name_of(pass.input.values, values_names));
  define("OUTPUT_VALUES", name_of(pass.output.values, values_names));
  define("INPUT_ACCESS", name_of(pass.input.access(), access_names));
  define("OUTPUT_ACCESS", name_of(pass.output.access(), access_names));
  define("HAS_LANES", int{!pass.input.is_contiguous() && !pass.output.is_contiguous()});
  define("TWIDDLES", name_of(pass.twiddles, twiddles_names));
  define("COLUMN_AXIS", pass.column_axis);
  define("FIRST_RADIX", radices.front());
  define("LAST_RADIX", pass.last_radix());
  define("FIRST_STAGE_READS", int{pass.first_stage_reads()});
  define("LAST_STAGE_WRITES", int{pass.last_stage_writes()});
  define("FETCHES_NEIGHBOURS", int{fetches_neighbours});
  define("STREAMS_OUTPUT", int{pass.streams_output});
  define("PLACE_OF_BIN(k)", place_of_bin(line));
  const auto stages = list_stages(pass, machine);
  define("STAGES", fmt::to_string(fmt::join(stages.there, " ")));
  define("IS_ONLY_PASS", int{pass.is_only});
  define("READS_FORMULA", int{pass.input.end.is_formula()});
  define("WRITES_FORMULA", int{pass.output.end.is_formula()});
  define("INPUT_WINDOW", int{pass.input.end.has_window});
  define("OUTPUT_WINDOW", int{pass.output.end.has_window});
  define("TOTALS", static_cast<int>(pass.totals));
  define("WRITERS", pass.writers());
  define("TURNS", int{pass.turns});
  define("TURN_RADIX", pass.turns_in_registers() ? radices.back() : 0);
  define("STAGES_BACK", fmt::to_string(fmt::join(stages.back, " ")));
  return define.text;
}

std::string constants_file(std::span<const Pass> passes, const Machine& machine) {
  std::int64_t local_values = 0;
  for (const auto& pass : passes)
    local_values =
        std::max(local_values, pass.group.lanes / machine.vector_width * pass.group.pitch);
  Definitions define;
  define("T", machine.is_double() ? "double" : "float");
  define("VECTOR_WIDTH", machine.vector_width);
  define("GROUP_SIZE", passes[0].group.size);
  define("LOCAL_VALUES", local_values);
  define("REUSES_SLOTS", int{passes.size() > 1 && passes[0].output.buffer == Buffer::scratch});
  define("HAS_PTX", int{machine.has_ptx});
  return "#pragma once\n" + define.text;
}

std::string describe(const Pass& pass) {
  return lowercase(fmt::format(
      "{}: {} {} to {} {}", pass.line.points, name_of(pass.input.values, values_names),
      name_of(pass.input.access(), access_names), name_of(pass.output.values, values_names),
      name_of(pass.output.access(), access_names)));
}

/// The height of a composite butterfly's matrix: sides that are coprime if there are any, and as
/// near to each other as can be.
std::int64_t height_of(std::int64_t radix) {
  return std::ranges::min(divisors(radix), {}, [&](std::int64_t height) {
    const auto width = radix / height;
    return std::tuple(height == 1 || width == 1, std::gcd(height, width) > 1,
                      std::abs(height - width), width);
  });
}

class RadicesWriter {
 public:
  explicit RadicesWriter(bool is_double) : is_double_(is_double) {}

  std::string write(std::span<const Pass> passes) {
    std::set<std::int64_t> radices;
    for (const auto& pass : passes)
      radices.insert(pass.line.radices.begin(), pass.line.radices.end());
    for (const auto radix : radices) {
      add_butterfly(radix);
      include("stage", radix);
    }
    return text_;
  }

 private:
  void add_butterfly(std::int64_t radix) {
    if (!butterflies_.insert(radix).second) return;
    if (smallest_factor(radix) == radix) {
      add_roots(radix);
      return include("butterfly_prime", radix);
    }
    const auto height = height_of(radix);
    const auto width = radix / height;
    const bool are_coprime = std::gcd(height, width) == 1;
    add_butterfly(height);
    add_butterfly(width);
    if (!are_coprime) add_roots(radix);
    text_ += fmt::format("#define HEIGHT {}\n#define WIDTH {}\n#define ARE_COPRIME {:d}\n", height,
                         width, are_coprime);
    include("butterfly_composite", radix);
  }

  void add_roots(std::int64_t radix) {
    const auto literal = [&](long double part) {
      return (is_double_ ? Constant(static_cast<double>(part)) : Constant(static_cast<float>(part)))
          .text();
    };
    text_ += fmt::format("constant T2 roots_{}[] = {{\n", radix);
    for (std::int64_t turn = 0; turn < radix; ++turn) {
      const auto root = root_of_unity(turn, radix);
      text_ += fmt::format("  {{{}, {}}},\n", literal(root.real()), literal(root.imag()));
    }
    text_ += "};\n";
  }

  void include(std::string_view file, std::int64_t radix) {
    text_ +=
        fmt::format("#define RADIX {}\n#include \"fft/native/{}.cl\"\n#undef RADIX\n", radix, file);
  }

  bool is_double_;
  std::set<std::int64_t> butterflies_{2, 4};  // These are in arithmetic.cl.
  std::string text_ = "#pragma once\n";
};

std::string frame_of(std::span<const Pass> passes, const Machine& machine) {
  return fmt::format("fft/native/{}{}_frame.cl",
                     std::ranges::any_of(passes, &Pass::is_fused) ? "fused_" : "",
                     machine.has_vectors() ? "vector"
                     : passes.size() == 1  ? "group"
                                           : "chain");
}

}  // namespace

ProgramSource passes_source(std::span<const Pass> passes, const Machine& machine,
                            BuildOptions options, std::vector<SourceFile> generated) {
  if (passes[0].group.resident != 0)
    options.flags += fmt::format(" {}{}", resident_groups_flag, passes[0].group.resident);
  const bool fetches_neighbours = passes.size() == 1 && passes[0].input.access() == Access::across;
  generated.insert(
      generated.end(),
      {{"fft/native/constants.cl", constants_file(passes, machine)},
       {"fft/native/first_pass.cl", pass_file(passes.front(), machine, fetches_neighbours)},
       {"fft/native/second_pass.cl", pass_file(passes.back(), machine, false)},
       {"fft/native/radices.cl", RadicesWriter(machine.is_double()).write(passes)}});
  auto source = library_source(frame_of(passes, machine), options, generated);
  source.name = fmt::format("fft {} {}", machine.is_double() ? "f64" : "f32", describe(passes[0]));
  if (passes.size() > 1) source.name += ", then " + describe(passes[1]);
  return source;
}

}  // namespace gpucompute::detail::native
