// The native engine's planning, with no device: on machines and at sizes that no test can run.
#include "fft/native/passes.hpp"
#include "support/support.hpp"

using namespace test;
using namespace gc::detail;
using namespace gc::detail::native;

namespace {

constexpr Machine cpu{16, 16, 160'000, 1, 4096, 16, 61};
constexpr Machine large_gpu{1, 4, 28'928, 1024, 28'928, 32, 61};
constexpr Machine small_gpu{1, 2, 2048, 64, 2048, 25, 43, 16};

/// One past the last real number that a pass reaches, unless it is folded.
std::int64_t end_of(const Pass& pass, const Operand& operand) {
  const auto values = operand.count * (operand.values == Values::pairs ? 2 : 1);
  auto last = (values - 1) * operand.placement.step + 2 * (pass.bundle - 1);
  for (std::size_t axis = 0; axis < pass.counts.size(); ++axis)
    last += (pass.counts.at(axis) - 1) * operand.placement.strides[axis];
  return last + (operand.is_real() ? 1 : 2);
}

void check_limits(const Step& step, const Split& split, const Machine& machine) {
  const auto [passes, scratch_values] = lay_out_passes(step, split, machine);
  const auto size_of = [&, scratch = scratch_values](Buffer buffer) {
    if (buffer != Buffer::input && buffer != Buffer::output) return 2 * step.outer * scratch;
    const auto lines = buffer == Buffer::input ? step.input() : step.output();
    return step.elements(lines) * (is_complex(lines.dtype) ? 2 : 1);
  };
  Buffer current = Buffer::input;
  for (const auto& pass : passes) {
    BOOST_CHECK_LE(pass.group.pitch * pass.group.lanes, machine.local_values);
    BOOST_CHECK_LE(pass.group.size, machine.group_size);
    for (const auto& operand : {pass.input, pass.output})
      BOOST_CHECK(operand.values == Values::folded ||
                  end_of(pass, operand) <= size_of(operand.buffer));
    BOOST_CHECK(pass.input.buffer == current && pass.output.buffer != Buffer::input);
    current = pass.output.buffer;
  }
  BOOST_CHECK(current == Buffer::output);
}

std::size_t passes_of(std::int64_t length, StepKind kind, const Machine& machine) {
  const auto split = split_length({1, length, 1, kind, false}, machine);
  return split ? split->lengths.size() : 0;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(native_passes, *label("host"))

BOOST_AUTO_TEST_CASE(every_length_has_passes_within_the_machine_and_its_buffers) {
  std::mt19937_64 random(1);
  for (int round = 0; round < 900; ++round) {
    const auto length = 2 + static_cast<std::int64_t>(random() >> (33 + random() % 30));
    const auto kind = static_cast<StepKind>(round % 3);
    const auto inner = kind == StepKind::c2c ? std::array{1, 2, 50}.at(random() % 3) : 1;
    Step step{3, length, inner, kind, false, kind == StepKind::c2r, false, random() % 2 == 0};
    const auto machine = std::array{cpu, large_gpu, small_gpu}.at(random() % 3);
    BOOST_TEST_CONTEXT(to_string(step) << " in " << machine.local_values << " values") {
      auto split = split_length(step, machine);
      if (!split) {
        const auto lags = step.input().length + step.output().length - 1;
        step = padded_for_convolution(step, machine);
        BOOST_REQUIRE_GE(step.length, lags);
        const Fusion::End end{Fusion::Reach::across, true};
        BOOST_CHECK(lay_out_fused_passes({step, true, end, end}, machine));
        split = split_length(step, machine);
      }
      BOOST_REQUIRE(split);
      BOOST_CHECK_EQUAL(
          std::reduce(split->lengths.begin(), split->lengths.end(), 1L, std::multiplies()),
          step.length);
      check_limits(step, *split, machine);
    }
  }
}

BOOST_AUTO_TEST_CASE(the_batch_has_no_say_in_the_split_on_either_side) {
  for (const std::int64_t length : {8192, 10'000, 30'030}) {
    const auto lengths = [&](std::int64_t outer, std::int64_t inner) {
      return split_length({outer, length, inner, StepKind::c2c, false}, cpu)
          .value_or(Split{})
          .lengths;
    };
    BOOST_CHECK_EQUAL(lengths(1, 1).size(), 2U);
    BOOST_CHECK(lengths(1, 1) == lengths(77, 1));
    for (const int inner : {9, 16, 17, 1000}) BOOST_CHECK(lengths(1, 8) == lengths(5, inner));
  }
}

BOOST_AUTO_TEST_CASE(a_real_row_is_one_pass_whenever_its_half_is) {
  for (const auto& machine : {cpu, large_gpu, small_gpu}) {
    for (std::int64_t half = 2; half < 40'000; half += 1 + half / 50) {
      if (passes_of(half, StepKind::c2c, machine) == 1)
        BOOST_CHECK_EQUAL(passes_of(2 * half, StepKind::r2c, machine), 1U);
    }
  }
}

BOOST_AUTO_TEST_CASE(a_long_real_row_is_two_passes) {
  for (const std::int64_t length : {100'000, 177'147, 1 << 22}) {
    BOOST_CHECK_EQUAL(passes_of(length, StepKind::r2c, cpu), 2U);
    BOOST_CHECK_EQUAL(passes_of(length, StepKind::r2c, large_gpu), 2U);
  }
}

BOOST_AUTO_TEST_SUITE_END()
