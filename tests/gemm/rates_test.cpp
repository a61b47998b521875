#include "gemm/rates.hpp"

#include "api/context_state.hpp"
#include "core/text.hpp"
#include "support/gemm_oracle.hpp"

using namespace test;
using gc::GemmBackend;
namespace detail = gc::detail;

namespace {

/// All expect the same time, and none multiplies.
struct IdleEngine : detail::GemmEngine {
  IdleEngine(GemmBackend backend, bool works) : name(backend), is_working(works) {}
  GemmBackend backend() const override { return name; }
  void check_dtype(DType) const override {}
  bool reads_narrow_operands() const override { return name == GemmBackend::native; }
  std::optional<detail::Microseconds> estimate(const detail::Device&,
                                               const detail::ProductSize& size) const override {
    return detail::Microseconds(size.k);
  }
  void multiply(detail::Stream&, const detail::Product&) override {
    ++calls;
    if (!is_working) throw detail::Declined(detail::Declined::Cause::driver, "it is broken");
  }

  GemmBackend name;
  bool is_working;
  int calls = 0;
};

struct Rates : GemmFixture {
  Rates() { queue = gc::Queue(gc::Context({.cache = {.dir = folder / "cache"}})); }

  detail::Device& device() { return detail::device_of(queue.context()); }
  std::string tuning_case() { return rates_tuning_case(probe_for(device().info(), size)); }

  /// As a new process would find it.
  std::vector<GemmBackend> order() {
    std::vector<GemmBackend> backends;
    for (const auto* engine :
         detail::GemmRates().faster_than_last(device(), {broken, first, second, last}, size))
      backends.push_back(engine->backend());
    return backends;
  }

  TestFolder folder;
  detail::ProductSize size{DType::f32, 100, 32, 32, 32};
  std::shared_ptr<IdleEngine> broken =
                                  std::make_shared<IdleEngine>(GemmBackend::tensor_cores, false),
                              first = std::make_shared<IdleEngine>(GemmBackend::native, true),
                              second = std::make_shared<IdleEngine>(
                                  GemmBackend::native_tensor_cores, true),
                              last = std::make_shared<IdleEngine>(GemmBackend::clblast, true);
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(gemm_rates, Rates, *label("host"))

BOOST_AUTO_TEST_CASE(stored_rates_decide_and_nothing_is_measured) {
  const detail::TuningStore store(device().programs());
  store.keep(tuning_case(), {{"native", 200}, {"native_tensor_cores", 100}, {"clblast", 300}});
  BOOST_CHECK(order() == (std::vector{GemmBackend::native_tensor_cores, GemmBackend::native}));
  store.keep(tuning_case(), {{"native", 200}, {"native_tensor_cores", 400}, {"clblast", 300}});
  BOOST_CHECK(order() == std::vector{GemmBackend::native});
  size.k = 2;
  BOOST_CHECK(order().empty());
  BOOST_CHECK_EQUAL(first->calls + last->calls, 0);
}

BOOST_AUTO_TEST_CASE(a_wide_copy_counts_against_the_engines_that_need_it) {
  detail::TuningStore(device().programs()).keep(tuning_case(), {{"native", 400}, {"clblast", 300}});
  BOOST_CHECK(order().empty());
  size.narrow_elements = 1 << 20;
  BOOST_CHECK(order() == std::vector{GemmBackend::native});
}

BOOST_AUTO_TEST_CASE(rates_are_measured_once_until_they_are_forgotten) {
  BOOST_CHECK(detail::contains(warnings_of([&] { order(); }), "it is broken"));
  const auto stored =
      detail::TuningStore(device().programs()).find(tuning_case()).value_or(detail::Settings());
  BOOST_CHECK(stored.contains("native") && stored.contains("clblast") &&
              !stored.contains("tensor_cores"));
  const int calls = first->calls;
  order();
  BOOST_CHECK_EQUAL(first->calls, calls);
  forget_rates(device(), size.dtype);
  order();
  BOOST_CHECK_GT(first->calls, calls);
}

BOOST_AUTO_TEST_CASE(a_cache_that_cannot_keep_rates_goes_by_the_estimates) {
  queue = gc::Queue(gc::Context({.cache = {.mode = gc::CacheMode::off}}));
  BOOST_CHECK_EQUAL(order().size(), 3U);
  BOOST_CHECK_EQUAL(first->calls, 0);
}

BOOST_AUTO_TEST_SUITE_END()
