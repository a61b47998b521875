#include "fft/native/source.hpp"

#include <numeric>
#include <set>

#include "core/errors.hpp"
#include "core/text.hpp"
#include "fft/native/tables.hpp"

namespace gpucompute::detail::native {
namespace {

template <class Enum, std::size_t count>
std::string_view name_of(Enum value, const std::array<std::string_view, count>& names) {
  return names.at(static_cast<std::size_t>(value));
}

constexpr std::array<std::string_view, 4> values_names{"COMPLEX", "REAL", "PAIRS", "FOLDED"};
constexpr std::array<std::string_view, 2> access_names{"ALONG", "ACROSS"};
constexpr std::array<std::string_view, 3> twiddles_names{"NO_TWIDDLES", "ON_INPUT", "ON_OUTPUT"};

std::string constants_file(const Pass& pass, bool is_double) {
  std::string text;
  const auto define = [&](std::string_view name, const auto& value) {
    text += fmt::format("#define {} {}\n", name, value);
  };
  define("T", is_double ? "double" : "float");
  define("LANES", pass.lanes);
  define("WORKERS", pass.workers);
  define("POINTS", pass.line.points);
  define("WORK_POINTS", pass.line.work_points);
  define("INPUTS", pass.input.count);
  define("OUTPUTS", pass.output.count);
  define("GAP_EVERY", pass.line.gap_every());
  define("LINE_PITCH", pass.line.pitch());
  define("INPUT_VALUES", name_of(pass.input.values, values_names));
  define("OUTPUT_VALUES", name_of(pass.output.values, values_names));
  define("INPUT_ACCESS", name_of(pass.input.access(), access_names));
  define("OUTPUT_ACCESS", name_of(pass.output.access(), access_names));
  define("TWIDDLES", name_of(pass.twiddles, twiddles_names));
  define("COLUMN_AXIS", pass.column_axis);
  return text;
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

  std::string write(const Pass& pass) {
    const LinePlan& line = pass.line;
    for (const auto radix : std::set(line.radices.begin(), line.radices.end())) {
      add_butterfly(radix);
      include("stage", radix);
    }
    std::vector<std::string> stages;
    auto stretch = line.work_points;
    for (const auto radix : line.radices) {
      stages.push_back(
          fmt::format("X({}, {}, {})", radix, stretch / radix, line.work_points - stretch));
      stretch /= radix;
    }
    if (pass.first_stage_reads) {
      text_ += fmt::format("#define FIRST_RADIX {}\n", line.radices.front());
      stages.erase(stages.begin());
    }
    if (pass.last_stage_writes) {
      text_ += fmt::format("#define LAST_RADIX {}\n", line.radices.back());
      stages.pop_back();
    }
    return fmt::format("{}#define EACH_STAGE(X) {}\n#define EACH_STAGE_BACKWARD(X) {}\n", text_,
                       fmt::join(stages, " "), fmt::join(stages.rbegin(), stages.rend(), " "));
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
  std::string text_;
};

}  // namespace

ProgramSource pass_source(const Pass& pass, const Machine& machine, bool is_double) {
  auto source = library_source(
      machine.has_vectors() ? "fft/native/vector_frame.cl" : "fft/native/group_frame.cl", {},
      {{"fft/native/constants.cl", constants_file(pass, is_double)},
       {"fft/native/radices.cl", RadicesWriter(is_double).write(pass)}});
  source.name = fmt::format(
      "fft {} {}: {} {} to {} {}", is_double ? "f64" : "f32", pass.line.points,
      name_of(pass.input.values, values_names), name_of(pass.input.access(), access_names),
      name_of(pass.output.values, values_names), name_of(pass.output.access(), access_names));
  source.name = lowercase(source.name);
  return source;
}

}  // namespace gpucompute::detail::native
