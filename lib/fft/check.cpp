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

}  // namespace

bool gives_known_answer(Stream& stream, const Step& step, CompiledStep& compiled) {
  const auto allocate = [&](const Step::Lines& lines, std::int64_t offset) {
    if (step.offsets == Offsets::none) offset = 0;
    const auto tensor = stream.empty({step.elements(lines) + offset}, lines.dtype);
    stream.zero(tensor);  // Memory from the pool may hold an earlier check's right answer.
    return tensor.slice(0, offset, {});
  };
  const auto input = allocate(step.input(), 6);
  const auto output =
      step.is_in_place ? input.view(step.output().dtype) : allocate(step.output(), 2);
  const auto flag = stream.empty({}, DType::i32);
  stream.zero(flag);

  const DType real = real_of(input.dtype());
  const auto program = stream.device().programs().get(
      library_source("fft/check.cl", {.constants = {{"T", real}, {"T2", complex_of(real)}}}));
  const auto check = describe(step, input, output);
  const auto covering = [&](const SignalLines& lines) {
    return stream.device().striding_range(check.lines * lines.length, 64);
  };
  stream.launch(program->kernel("fill_signal"), covering(check.input),
                std::array{as_output(input), by_value(check)}, "fill_signal");
  compiled.encode(stream, input, output, 1);
  stream.launch(program->kernel("compare_transform"), covering(check.output),
                std::array{as_input(output), as_output(flag), by_value(check)},
                "compare_transform");
  std::int32_t is_wrong = 1;
  copy_to_host(stream, flag, &is_wrong);
  return is_wrong == 0;
}

}  // namespace gpucompute::detail
