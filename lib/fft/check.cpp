#include "fft/check.hpp"

#include "fft/known_answer.h"
#include "runtime/host_copy.hpp"

namespace gpucompute::detail {
namespace {

void set_edges(KnownAnswer& check, long first, long second) {
  check.edges[0] = first;
  check.edges[1] = second;
}

void describe_trigonometric(const Step& step, KnownAnswer& check) {
  const auto n = step.length;
  const int type = step.computed_type();
  const Linear whole{1, step.is_sine() ? 1 : 0};
  const Linear halfway{2, 1};
  check.p = type == 2 || type == 4 ? halfway : whole;
  check.q = type >= 3 ? halfway : whole;
  check.period = step.round_trip_gain() * check.p.slope * check.q.slope;
  check.takes_sine = step.is_sine() ? 1 : 0;
  check.weight = 2;
  if (step.kind == StepKind::dct1) set_edges(check, 0, n - 1);
  if (type == 3) check.edges[0] = step.is_sine() ? n - 1 : 0;
}

KnownAnswer describe(const Step& step, const Tensor& input, const Tensor& output) {
  const auto lines_in = [](const Step::Lines& of, const Tensor& tensor) {
    return SignalLines{of.length, of.pitch, tensor.offset(), is_complex(of.dtype) ? 1 : 0};
  };
  KnownAnswer check{.input = lines_in(step.input(), input),
                    .output = lines_in(step.output(), output),
                    .inner_count = step.inner,
                    .lines = step.outer * step.inner,
                    .p = {1, 0},
                    .q = {1, 0},
                    .period = step.length,
                    .sign = 1,
                    .takes_sine = 0,
                    .weight = 1,
                    .edges = {-1, -1},
                    .divisor = step.normalizes ? step.round_trip_gain() : 1};
  if (step.is_trigonometric()) {
    describe_trigonometric(step, check);
    return check;
  }

  check.sign = step.is_inverse ? 1 : -1;
  if (step.kind == StepKind::c2r) {
    check.weight = 2;
    set_edges(check, 0, step.length % 2 == 0 ? step.length / 2 : 0);
  }
  return check;
}

/// Memory of its own, and the kernels of kernels/fft/check.cl.
class Checker {
 public:
  Checker(Stream& stream, const Step& step) : stream_(stream), is_wrong_(zeros(1, DType::i32)) {
    const DType real = step.is_double ? DType::f64 : DType::f32;
    program_ = stream.device().programs().get(
        library_source("fft/check.cl", {.constants = {{"T", real}, {"T2", complex_of(real)}}}));
  }

  /// With the known signal in it.
  Tensor input_of(const Step& step) {
    const auto input = allocate(step, step.input(), 6);
    const auto check = describe(step, input, input);
    launch("fill_signal", check, check.input, {as_output(input), by_value(check)});
    return input;
  }

  Tensor output_of(const Step& step, const Tensor& input) {
    return step.is_in_place ? input.view(step.output().dtype) : allocate(step, step.output(), 2);
  }

  bool has_known_answer(const Tensor& output, const KnownAnswer& check) {
    launch("compare_transform", check, check.output,
           {as_input(output), as_output(is_wrong_), by_value(check)});
    return has_passed();
  }

  bool are_close(const Tensor& output, const Tensor& expected, const KnownAnswer& check) {
    launch("compare_outputs", check, check.output,
           {as_input(output), as_input(expected), as_output(is_wrong_), by_value(check)});
    return has_passed();
  }

 private:
  /// Memory from the pool may hold an earlier check's right answer.
  Tensor zeros(std::int64_t count, DType dtype) {
    auto tensor = stream_.empty({count}, dtype);
    stream_.zero(tensor);
    return tensor;
  }

  Tensor allocate(const Step& step, const Step::Lines& lines, std::int64_t offset) {
    if (step.offsets == Offsets::none) offset = 0;
    return zeros(step.elements(lines) + offset, lines.dtype).slice(0, offset, {});
  }

  void launch(std::string_view kernel, const KnownAnswer& check, const SignalLines& lines,
              std::initializer_list<Binding> bindings) {
    stream_.launch(program_->kernel(kernel),
                   stream_.device().striding_range(check.lines * lines.length, 64), bindings,
                   kernel);
  }

  bool has_passed() {
    std::int32_t is_wrong = 1;
    copy_to_host(stream_, is_wrong_, &is_wrong);
    return is_wrong == 0;
  }

  Stream& stream_;
  Tensor is_wrong_;
  std::shared_ptr<CompiledProgram> program_;
};

}  // namespace

bool gives_known_answer(Stream& stream, const Step& step, CompiledStep& compiled) {
  Checker checker(stream, step);
  const auto input = checker.input_of(step);
  const auto output = checker.output_of(step, input);
  compiled.encode(stream, input, output, 1);
  return checker.has_known_answer(output, describe(step, input, output));
}

bool gives_known_answer(Stream& stream, const Fusion& fusion, FusedStep& fused) {
  constexpr std::int64_t enough_elements = 1 << 14, enough_arrays = 67;
  Step step = fusion.last_step();
  step.outer = std::min(divide_up(enough_elements, step.length * step.inner), enough_arrays);
  Checker checker(stream, step);
  const auto shaped = [&](const Tensor& lines) {
    return lines.reshape({step.outer, -1, step.inner});
  };
  const auto input = shaped(checker.input_of(step));
  const auto new_output = [&] { return shaped(checker.output_of(step, input)); };
  const auto answer = new_output();
  const auto result = placeholder(layout_of(answer));
  const auto spectrum = placeholder(layout_of(input));
  const auto passes = [&](const Tensor& from, double factor, const Tensor& to) {
    FusedJob job{.axis = 1, .input = from, .factor = factor, .output = {result, result}, .out = to};
    if (fusion.turns) job.turn = Sequel{spectrum, spectrum + input};
    fused.encode(stream, job);
    return checker.has_known_answer(to, describe(step, input, to));
  };
  if (!fusion.turns) return passes(input, 1, answer);

  // First the formula adds the spectrum to that of zeros, which tries the way back. That answer
  // then makes the whole trip, which only a right way there leaves unchanged.
  if (!passes(new_output(), 1, answer)) return false;
  stream.zero(input);
  return passes(answer, 1 / static_cast<double>(step.length), new_output());
}

bool gives_same_answer(Stream& stream, const PlannedStep& first, const PlannedStep& second,
                       CompiledStep& joined) {
  Checker checker(stream, first.step);
  // One step may take offsets that the other was not compiled for.
  std::array steps{first.step, second.step};
  for (auto& step : steps) step.offsets = Offsets::none;
  const auto run = [&](bool is_joined) {
    const auto input = checker.input_of(steps[0]);
    const auto between = checker.output_of(steps[0], input);
    const auto output = checker.output_of(steps[1], between);
    if (is_joined) {
      joined.encode(stream, input, output, 1);
    } else {
      first.compiled->encode(stream, input, between, 1);
      second.compiled->encode(stream, between, output, 1);
    }
    return output;
  };
  const auto expected = run(false);
  const auto output = run(true);
  auto check = describe(second.step, output, output);
  check.divisor *= describe(first.step, output, output).divisor;
  return checker.are_close(output, expected, check);
}

bool gives_same_answer(Stream& stream, const Fusion& fusion, FusedStep& chain,
                       const Unchained& apart) {
  const bool leads = fusion.chained == Fusion::Chained::after_neighbour;
  const bool trails = fusion.chained == Fusion::Chained::before_neighbour;
  const Step& step = fusion.step;
  Checker checker(stream, step);
  const auto shaped = [&](const Tensor& lines) {
    return lines.reshape({step.outer, -1, step.inner});
  };
  const auto input = checker.input_of(leads ? fusion.neighbour : step);
  const auto from = leads ? checker.output_of(fusion.neighbour, input) : input;
  const auto operand = fusion.turns ? shaped(checker.input_of(step)) : Tensor();
  const auto run = [&](FusedStep& fused, CompiledStep* neighbour) {
    const auto to = shaped(checker.output_of(fusion.last_step(), from));
    auto output = trails ? checker.output_of(fusion.neighbour, to) : to;
    const auto result = placeholder(layout_of(to));
    FusedJob job{.axis = 1,
                 .input = shaped(from),
                 .output = {result, result},
                 .out = to,
                 .far_end = leads ? input : output};
    if (fusion.turns) {
      const auto spectrum = placeholder(layout_of(operand));
      job.turn = Sequel{spectrum, spectrum + operand};
      job.factor = 1 / static_cast<double>(step.length);
    }
    if (leads && neighbour != nullptr) neighbour->encode(stream, input, from, 1);
    fused.encode(stream, job);
    if (trails && neighbour != nullptr) neighbour->encode(stream, to, output, 1);
    return output;
  };
  const auto output = run(chain, nullptr);
  return checker.are_close(
      output, run(*apart.fused, apart.neighbour.get()),
      describe(trails ? fusion.neighbour : fusion.last_step(), output, output));
}

}  // namespace gpucompute::detail
