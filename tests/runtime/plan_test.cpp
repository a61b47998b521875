#include "api/context_state.hpp"
#include "codegen/formula.hpp"
#include "ops/map.hpp"
#include "ops/reduce.hpp"
#include "runtime/plan_builder.hpp"
#include "support/support.hpp"

using namespace test;
using namespace gc::detail;

namespace {

struct Planning : Fixture {
  Stream& stream = Internals::stream(queue);
  Tensor numbers(std::initializer_list<int> values) { return queue.upload(std::vector(values)); }
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(plans, Planning)

BOOST_AUTO_TEST_CASE(building_touches_nothing_and_a_run_follows_its_arguments) {
  const auto first = numbers({1, 2, 3, 4});
  const auto before = context.memory_stats();
  const std::array slots{&first};
  PlanBuilder builder(stream.device(), slots);
  const auto saved = eval(builder, first);
  builder.zero(first.slice(0, 0, 2));
  const auto plan = builder.finish(eval(builder, saved + first).slice(0, 1, {}));
  BOOST_CHECK_EQUAL(context.memory_stats().active_bytes, before.active_bytes);
  BOOST_CHECK(plan.is_reusable() && plan.commands().size() == 3);

  const auto second = numbers({10, 20, 30, 40});
  const auto result = plan.run(stream, {std::array{&second}});
  CHECK_VALUES(queue.download<int>(result), {20, 60, 80});
  CHECK_VALUES(queue.download<int>(second), {0, 0, 30, 40});
  CHECK_VALUES(queue.download<int>(first), {1, 2, 3, 4});
}

BOOST_AUTO_TEST_CASE(scalars_in_slots_change_and_the_others_stay) {
  const auto x = numbers({1, 2});
  const Expr scaled = x * 3;
  const Dims shape = x.shape();
  const Formula formula(node_of(scaled), shape);
  const std::array slots{&x};
  PlanBuilder builder(stream.device(), slots, formula.scalar_sources);
  const auto plan = builder.finish(eval(builder, 100 - scaled));
  BOOST_CHECK(plan.is_reusable());
  CHECK_VALUES(queue.download<int>(plan.run(stream, {slots, std::array<std::uint64_t, 1>{7}})),
               {93, 86});
}

BOOST_AUTO_TEST_CASE(a_plan_with_a_tensor_or_a_scalar_built_in_is_for_one_call) {
  PlanBuilder without_slots(stream.device());
  const auto plan = without_slots.finish(eval(without_slots, numbers({1, 2}) * 3));
  BOOST_CHECK(!plan.is_reusable());
  CHECK_VALUES(queue.download<int>(plan.run(stream)), {3, 6});

  const Expr seven = 7;
  const Dims shape;
  const Formula formula(node_of(seven), shape);
  PlanBuilder folding(stream.device(), {}, formula.scalar_sources);
  BOOST_CHECK(!folding.finish(eval(folding, cast(seven, DType::f32))).is_reusable());
}

BOOST_AUTO_TEST_CASE(a_formula_that_comes_back_follows_its_tensors_and_scalars) {
  gc::Queue foreign{gc::Context()};
  for (int round = 0; round < 4; ++round) {
    const auto x = numbers({round, 1, 2}), out = numbers({0, 0, 0});
    CHECK_VALUES(queue.download<int>(queue.eval(x * round)), {round * round, round, 2 * round});
    queue.assign(out, 7);
    queue.assign(out.slice(0, 1, 3), x.slice(0, 0, 2) * round);
    CHECK_VALUES(queue.download<int>(out), {7, round * round, round});
    // The same layouts, but now the output overlaps the input.
    queue.assign(x.slice(0, 1, 3), x.slice(0, 0, 2) * round);
    CHECK_VALUES(queue.download<int>(x), {round, round * round, round});
    CHECK_FAILS(InvalidArgument, "another Context",
                queue.eval(foreign.zeros({3}, DType::i32) * round));
    CHECK_FAILS(InvalidArgument, "refers to nothing", queue.assign(Tensor(), x * round));
  }
}

BOOST_AUTO_TEST_CASE(temporaries_live_from_their_first_command_to_their_last) {
  gc::Queue fresh{gc::Context()};
  PlanBuilder builder(device_of(fresh.context()));
  constexpr int count = 1024;
  auto values = eval(builder, gc::arange(count, DType::i32));
  for (int round = 0; round < 5; ++round) values = eval(builder, values + 1);
  const auto plan = builder.finish(reduce(builder, Reduction::max, values));
  BOOST_CHECK_EQUAL(plan.scratch_bytes(), 2 * sizeof(int) * count);
  BOOST_CHECK_EQUAL(fresh.item<int>(plan.run(Internals::stream(fresh))), count + 4);
  BOOST_CHECK_EQUAL(fresh.context().memory_stats().peak_bytes, plan.scratch_bytes());
}

BOOST_AUTO_TEST_SUITE_END()
