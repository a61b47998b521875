// Which calls share a plan, and that sharing never changes an answer.
#include "api/context_state.hpp"
#include "fft/plan/schedule.hpp"
#include "fft/vkfft/engine.hpp"
#include "support/fft_oracle.hpp"

using namespace test;
using namespace gc::detail;
using gc::Transform;

namespace {

struct Planner : Fixture {
  /// Of the planner that Queue::fft would go to.
  std::shared_ptr<const void> plan(const Expr& x, const gc::FftOptions& options = {}) {
    const FftCall call(Transform::fft, x, options);
    const auto find = [&, evaluator = evaluator_of(queue)]() -> std::shared_ptr<const void> {
      if (is_direct(call)) return evaluator.planner.fft().plan(evaluator.stream, call);
      return evaluator.planner.plan(evaluator.stream, as_node(call), call.out, "fft");
    };
    find();  // A plan is kept at its second call.
    return find();
  }
  void check(const Expr& x, const gc::FftOptions& options = {}) {
    const auto expected =
        reference(Transform::fft, to_host(queue.eval(x)), {rank_of(x.shape()) - 1}, options.sizes);
    plan(x, options);
    BOOST_CHECK_LT(distance(to_host(queue.fft(x, options)), expected), 1e-6);
  }
};

/// Takes the steps of length 6, and computes them with VkFFT in the direction that it is told.
class LengthSixEngine : public FftEngine {
 public:
  explicit LengthSixEngine(bool is_inverse) : is_inverse_(is_inverse) {}
  gc::FftBackend backend() const override { return gc::FftBackend::native; }
  bool is_preferred(const Device&, const Step&) const override { return true; }
  bool supports(const Step& step) const override { return step.length == 6; }
  std::shared_ptr<CompiledStep> compile(Stream& stream, const Step& step,
                                        const Settings& settings) const override {
    Step computed = step;
    computed.is_inverse = is_inverse_;
    ++compiles;
    return make_vkfft_engine()->compile(stream, computed, settings);
  }
  void check_settings(Stream&, const Settings&, std::string_view, OnWrongAnswer) const override {}
  Settings settings_for_axis(Settings, int) const override { return {}; }
  Settings default_settings(Stream&, const Step&) const override { return {}; }
  std::vector<Settings> fallbacks(const Step&) const override { return {}; }
  std::vector<Settings> tuning_moves(Stream&, const Step&) const override { return {}; }

  mutable int compiles = 0;

 private:
  bool is_inverse_;
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(fft_planner, Planner)

BOOST_AUTO_TEST_CASE(other_buffers_and_other_scalars_take_the_same_plan) {
  const auto x = random_tensor({4, 6}, DType::c64);
  const auto y = random_tensor({4, 6}, DType::c64);
  BOOST_CHECK(plan(x) == plan(y));
  BOOST_CHECK(plan(x * 2.5 + y * cfloat(0, 1)) == plan(y * -7.0 + x * cfloat(3, 4)));
  check(x * 2.5 + y * cfloat(0, 1));
  check(y * -7.0 + x * cfloat(3, 4));
  for (const int shift : {1, 4}) check(gc::roll(x, {shift}, {1}), {.sizes = {4}});
}

BOOST_AUTO_TEST_CASE(another_sharing_of_memory_takes_another_plan) {
  const auto x = random_tensor({4, 6}, DType::c64);
  const auto y = random_tensor({4, 6}, DType::c64);
  const auto flipped = [](const Tensor& of) { return of.slice(0, {}, {}, -1); };
  BOOST_CHECK(plan(x, {.out = x}) != plan(x, {.out = y}));
  check(x + flipped(x), {.out = y});
  check(x + flipped(y));
  check(x + flipped(x), {.out = x});
  check(x + flipped(y), {.out = x});
  check(x + flipped(y), {.out = y});
}

BOOST_AUTO_TEST_CASE(a_sliding_window_pushes_out_no_plan) {
  const auto x = random_tensor({1000}, DType::c64);
  const auto kept = plan(x.slice(0, 0, 6));
  const gc::FftOptions options;
  for (int start = 1; start < 900; ++start)
    queue.explain_fft(Transform::fft, x.slice(0, start, start + 6), options);
  BOOST_CHECK(plan(x.slice(0, 0, 6)) == kept);
  check(x.slice(0, 501, 507));
}

BOOST_AUTO_TEST_CASE(a_scalar_alone_is_not_remembered) {
  for (const float value : {2.F, 3.F, 5.F})
    BOOST_CHECK_EQUAL(queue.item<cfloat>(queue.fftn(Expr(cast(value, DType::f32)))), cfloat(value));
}

BOOST_AUTO_TEST_CASE(an_input_too_large_for_one_kernel_holds_no_memory_afterwards, *needs_speed()) {
  const auto before = context.memory_stats().active_bytes;
  for (int round = 0; round < 2; ++round) {
    Expr sum = random_tensor({4, 6}, DType::c64);
    for (int term = 0; term < 40; ++term) sum = sum + random_tensor({4, 6}, DType::c64);
    check(sum);
  }
  BOOST_CHECK_EQUAL(context.memory_stats().active_bytes, before);
}

BOOST_AUTO_TEST_CASE(a_kept_plan_still_refuses_another_contexts_tensor) {
  gc::Queue other{gc::Context()};
  plan(queue.zeros({4, 6}, DType::c64));
  CHECK_FAILS(InvalidArgument, "another Context", queue.fft(other.zeros({4, 6}, DType::c64)));
}

BOOST_AUTO_TEST_CASE(the_scratch_that_is_explained_is_the_scratch_that_is_taken) {
  const auto run = [](gc::Queue& on, bool explains) {
    const auto x = on.zeros({64, 64}, DType::c64).slice(1, 0, 64, 2);
    const gc::FftOptions options{.out = x, .backend = gc::FftBackend::vkfft};
    if (explains) return on.explain_fft(Transform::fft, x, options).scratch_bytes;
    on.fft(x, options);
    return on.context().memory_stats().peak_bytes - 64 * 64 * sizeof(cfloat);
  };
  const auto explained = run(queue, true);
  BOOST_CHECK_EQUAL(explained, 64 * 32 * sizeof(cfloat));
  gc::Queue fresh{gc::Context()};  // It finds the verdict in the cache, and so takes none to check.
  BOOST_CHECK_EQUAL(run(fresh, false), explained);
}

BOOST_AUTO_TEST_CASE(an_engine_gets_the_steps_that_it_supports_and_is_not_taken_at_its_word) {
  auto& stream = Internals::stream(queue);
  const auto x = random_tensor({4, 6}, DType::c64);
  const gc::FftOptions options{.axes = {0, 1}};
  const auto right = std::make_shared<LengthSixEngine>(false);
  FftPlanner planner(context.device(), {right, make_vkfft_engine()});
  BOOST_CHECK_LT(distance(to_host(planner.run(stream, {Transform::fft, x, options})),
                          reference(Transform::fft, to_host(x), {0, 1})),
                 1e-6);
  BOOST_CHECK_EQUAL(right->compiles, 1);
  FftPlanner misled(context.device(),
                    {std::make_shared<LengthSixEngine>(true), make_vkfft_engine()});
  BOOST_CHECK_LT(distance(to_host(misled.run(stream, {Transform::fft, x, options})),
                          reference(Transform::fft, to_host(x), {0, 1})),
                 1e-6);
  const gc::FftOptions forced{.backend = gc::FftBackend::native};
  CHECK_FAILS(DeviceError, "wrong answer", misled.run(stream, {Transform::fft, x, forced}));
}

BOOST_AUTO_TEST_SUITE_END()
