// Planning with no device: every tensor here is a placeholder.
#include "fft/plan/schedule.hpp"

#include "expr/node.hpp"
#include "support/support.hpp"

using namespace test;
using namespace gc::detail;
using gc::Norm;
using gc::Transform;

namespace {

Tensor dense(const Dims& shape, DType dtype = DType::c64) {
  return placeholder(contiguous_layout(shape, dtype));
}

Schedule schedule_of(const FftCall& call, bool spoils_spectrum = false) {
  return make_schedule(FftRequest(call),
                       [=](int, const Step&) { return StepTraits{spoils_spectrum}; });
}

/// "assign, c2c f32 4x6x1 in place".
std::string outline(const FftCall& call, bool spoils_spectrum = false) {
  std::vector<std::string> stages;
  for (const auto& stage : schedule_of(call, spoils_spectrum).stages) {
    const auto* transform = std::get_if<AxisTransform>(&stage);
    stages.push_back(transform == nullptr ? "assign"
                                          : to_string(transform->step) +
                                                (transform->step.is_in_place ? " in place" : ""));
  }
  return fmt::format("{}", fmt::join(stages, ", "));
}

std::string outline(Transform transform, const Expr& x, const gc::FftOptions& options = {}) {
  return outline({transform, x, options});
}

const Tensor& target_of(const Schedule::Stage& stage) {
  const auto* assignment = std::get_if<Assignment>(&stage);
  return assignment != nullptr ? assignment->out : std::get<AxisTransform>(stage).output;
}

/// Whether all that a step touches on one side lies within the tensor's memory.
bool holds(const Tensor& tensor, const Step& step, const Step::Lines& lines) {
  const auto elements = step.elements(lines) - (lines.pitch - lines.length);
  const auto end = byte_offset(tensor) + static_cast<std::size_t>(elements) * size_of(lines.dtype);
  return end <= static_cast<const Placeholder&>(allocation_of(tensor)).bytes;
}

struct RandomCalls {
  std::mt19937 random{1};
  int below(int count) { return static_cast<int>(random() % static_cast<unsigned>(count)); }

  Dims shuffled_axes(int rank) {
    Dims axes = axis_range(0, rank);
    for (int at = 1; at < rank; ++at) std::swap(axes[at], axes[below(at + 1)]);
    return axes;
  }

  /// Stored in any order, and now and then offset, strided or reversed.
  Tensor view(const Dims& shape, DType dtype) {
    const Dims order = shuffled_axes(rank_of(shape));
    const int axis = below(rank_of(shape));
    const int step = std::array{1, 1, 1, 2, -1}.at(random() % 5);
    const Dims stored = pick(with(shape, axis, shape[axis] * std::abs(step)), order);
    Dims back = order;
    for (int at = 0; at < rank_of(order); ++at) back[static_cast<int>(order[at])] = at;
    return dense(concatenate({2}, stored), dtype)
        .at(0, below(2))
        .transpose(back)
        .slice(axis, {}, {}, step);
  }
};

}  // namespace

BOOST_AUTO_TEST_SUITE(fft_schedule, *label("host"))

BOOST_AUTO_TEST_CASE(dense_input_takes_no_copy_and_the_fastest_axis_goes_first) {
  const auto x = dense({3, 4, 6});
  BOOST_CHECK_EQUAL(outline(Transform::fft, x), "c2c f32 12x6x1");
  BOOST_CHECK_EQUAL(outline(Transform::fft, x, {.axes = {0, 2}}),
                    "c2c f32 12x6x1, c2c f32 1x3x24 in place");
  const auto turned = x.transpose();
  BOOST_CHECK_EQUAL(outline(Transform::ifft, turned, {.axes = {0}, .out = turned}),
                    "c2c f32 12x6x1 in place");
}

BOOST_AUTO_TEST_CASE(a_formula_a_cast_and_a_norm_share_one_copy) {
  const auto x = dense({4, 6}, DType::i16);
  BOOST_CHECK_EQUAL(outline(Transform::fft, x * 2, {.norm = Norm::ortho}),
                    "assign, c2c f64 4x6x1 in place");
  BOOST_CHECK_EQUAL(outline(Transform::fft, dense({4, 6}), {.norm = Norm::ortho}),
                    "c2c f32 4x6x1, assign");
}

BOOST_AUTO_TEST_CASE(padding_writes_zeros_beside_the_copy) {
  const auto x = dense({4, 5});
  const gc::FftOptions options{.sizes = {8}};
  const auto schedule = schedule_of({Transform::fft, x, options});
  BOOST_REQUIRE_EQUAL(schedule.stages.size(), 3U);
  BOOST_CHECK(is_same_view(target_of(schedule.stages[0]), schedule.result.slice(1, 0, 5)));
  BOOST_CHECK(is_same_view(target_of(schedule.stages[1]), schedule.result.slice(1, 5, 8)));
}

BOOST_AUTO_TEST_CASE(real_rows_pair_up_only_within_one_transform) {
  const auto pairs_rows = [](const Dims& shape, const Dims& axes) {
    const auto schedule =
        schedule_of({Transform::rfft, dense(shape, DType::f32), gc::FftOptions{.axes = axes}});
    return std::get<AxisTransform>(schedule.stages.at(0)).step.pairs_rows;
  };
  BOOST_CHECK(!pairs_rows({4, 8}, {1}));
  BOOST_CHECK(pairs_rows({2, 4, 8}, {1, 2}));
  BOOST_CHECK(!pairs_rows({2, 3, 8}, {1, 2}));  // Rows 2 and 3 are of different images.
}

BOOST_AUTO_TEST_CASE(a_spectrum_is_copied_only_for_an_engine_that_would_spoil_it) {
  const Expr spectrum = dense({4, 5});
  const gc::FftOptions options;
  const FftCall call(Transform::irfft, spectrum, options);
  BOOST_CHECK_EQUAL(outline(call, false), "c2r f32 4x8x1");
  BOOST_CHECK_EQUAL(outline(call, true), "assign, assign, c2r f32 4x8x1");
}

BOOST_AUTO_TEST_CASE(the_parts_of_complex_values_go_through_a_dct_side_by_side) {
  BOOST_CHECK_EQUAL(outline({Transform::dct, dense({4, 6}), gc::DctOptions{.type = 3}}),
                    "dct3 f32 4x6x2");
}

BOOST_AUTO_TEST_CASE(no_step_runs_on_an_empty_array_or_an_axis_of_length_one) {
  BOOST_CHECK_EQUAL(outline(Transform::fft, dense({0, 8})), "");
  BOOST_CHECK_EQUAL(outline(Transform::fft, dense({8, 1})), "assign");
}

BOOST_AUTO_TEST_CASE(sizes_that_no_device_holds_plan_all_the_same) {
  const auto x = dense({3, 1 << 20, 1 << 20}).at(0, 2);
  const auto schedule = schedule_of({Transform::fft, x, gc::FftOptions{.out = x}});
  BOOST_CHECK(std::get<AxisTransform>(schedule.stages.at(0)).step.offsets == Offsets::large);
  CHECK_FAILS(InvalidArgument, "at most 2^32", outline(Transform::fft, x.reshape({-1})));
}

BOOST_FIXTURE_TEST_CASE(any_call_takes_each_axis_once_in_bounds_and_spares_its_input, RandomCalls) {
  for (int round = 0; round < 3000; ++round) {
    const auto transform = static_cast<Transform>(below(4));
    Dims shape;
    for (int axis = below(4); axis >= 0; --axis) shape.push_back(1 + below(5));
    gc::FftOptions options{.norm = static_cast<Norm>(below(3))};
    options.axes = pick(shuffled_axes(rank_of(shape)), axis_range(0, 1 + below(rank_of(shape))));
    for (const auto axis : options.axes)
      options.sizes.push_back(below(3) == 0 ? 1 + below(8) : shape[static_cast<int>(axis)]);
    const auto x = view(shape, transform == Transform::rfft ? DType::f32 : DType::c64);
    const Expr input = x;
    const FftCall call(transform, input, options);
    const FftRequest request(call);
    if (below(2) == 0) options.out = view(request.output_shape, request.output_dtype);

    const bool spoils_spectrum = below(2) == 0;
    const auto schedule = schedule_of(call, spoils_spectrum);
    std::map<int, std::int64_t> lengths, wanted;
    for (const auto& stage : schedule.stages) {
      BOOST_REQUIRE(!may_overlap(target_of(stage), x));
      const auto* along = std::get_if<AxisTransform>(&stage);
      if (along == nullptr) continue;
      const Step& step = along->step;
      BOOST_REQUIRE(lengths.emplace(along->axis, step.length).second);
      BOOST_REQUIRE(holds(along->input, step, step.input()) &&
                    holds(along->output, step, step.output()));
      BOOST_REQUIRE(
          !(spoils_spectrum && step.kind == StepKind::c2r && may_overlap(along->input, x)));
    }
    for (int at = 0; at < rank_of(options.axes); ++at) {
      if (options.sizes[at] > 1) wanted[static_cast<int>(options.axes[at])] = options.sizes[at];
    }
    BOOST_REQUIRE(lengths == wanted);
    BOOST_REQUIRE(options.out ? is_same_view(schedule.result, options.out)
                              : schedule.result.is_contiguous());
  }
}

BOOST_AUTO_TEST_SUITE_END()
