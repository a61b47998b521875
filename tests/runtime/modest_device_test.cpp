// A small NVIDIA card as the spy presents it: no f64, and buffers of up to 3 MB.
#include "api/context_state.hpp"
#include "core/file.hpp"
#include "gemm/rates.hpp"
#include "runtime/local_memory.hpp"
#include "spy/spy.hpp"
#include "support/fft_oracle.hpp"
#include "support/gemm_oracle.hpp"

using namespace test;

BOOST_FIXTURE_TEST_SUITE(modest_device, GemmFixture,
                         *label("modest") *
                             needs("the modest GPU of tests/isolated", [](const auto&) {
                               return std::getenv("SPY_MAX_ALLOCATION") != nullptr;
                             }))

BOOST_AUTO_TEST_CASE(the_largest_buffer_can_be_had_and_no_larger) {
  const auto largest = context.device().max_allocation_bytes;
  BOOST_CHECK_EQUAL(queue.download<std::uint8_t>(queue.zeros({largest}, DType::u8)).size(),
                    largest);
  CHECK_FAILS(OutOfMemory, "one buffer may take", queue.empty({largest + 1}, DType::u8));
}

BOOST_AUTO_TEST_CASE(a_product_is_tiled_until_its_scratch_fits) {
  const auto a = random_tensor({801, 801}, DType::f32);
  BOOST_CHECK_LT(gemm_error(a, a, {.beta = 1, .out = random_tensor({801, 801}, DType::f32)}), 1e-6);
}

BOOST_AUTO_TEST_CASE(samples_whose_wide_copy_does_not_fit_are_read_in_place) {
  const TestFolder folder;
  queue = gc::Queue(gc::Context({.cache = {.dir = folder / "cache"}}));
  auto& device = gc::detail::device_of(queue.context());
  gc::detail::TuningStore(device.programs())
      .keep(rates_tuning_case(gc::detail::probe_for(device.info(), {DType::f32, 1, 1000, 8, 1000})),
            {{"clblast", 1}, {"native", 1'000'000'000}});
  const auto c = queue.gemm(queue.eval(gc::full({1000, 1000}, 3, DType::i8)),
                            queue.eval(gc::full({1000, 8}, 2, DType::f32)));
  BOOST_CHECK(queue.download<float>(c) == std::vector<float>(8000, 6000));
}

BOOST_AUTO_TEST_CASE(a_transform_follows_nvidias_rules_or_says_what_does_not_fit) {
  const auto x = random_tensor({200, 32}, DType::c64);
  BOOST_CHECK_LT(
      distance(to_host(queue.fftn(x)), reference(gc::Transform::fft, to_host(x), {0, 1})), 2e-6);
  CHECK_FAILS(OutOfMemory, "needs a buffer of", queue.fft(queue.zeros({300007}, DType::c64)));
}

BOOST_AUTO_TEST_CASE(doubles_are_refused_and_never_slip_in) {
  const TestFolder folder;
  const ScopedVariable log("SPY_LOG", folder / "log");
  gc::Queue cold{gc::Context({.cache = {.mode = gc::CacheMode::off}})};
  const auto x = cold.upload(std::array{1.F, 3.F});
  BOOST_CHECK_EQUAL(cold.item<float>(cold.mean(x * 0.5 + gc::fftfreq(2))), 0.75);
  BOOST_CHECK_EQUAL(gc::detail::read_file(folder / "log"), "source\n");
  CHECK_FAILS(Unsupported, "no double precision", cold.eval(cast(x, DType::f64)));
}

BOOST_AUTO_TEST_CASE(a_passing_error_does_not_cost_the_cards_local_memory_for_good) {
  const auto probe = [](const TestFolder& folder) {
    const gc::Queue fresh{gc::Context({.cache = {.dir = folder / "cache"}})};
    return gc::detail::usable_local_memory(gc::detail::Internals::stream(fresh));
  };
  for (const auto kind : {spy::Call::build, spy::Call::enqueue}) {
    for (int nth = 1; nth <= 4; ++nth) {
      const TestFolder folder;
      spy::fail(kind, nth);
      message_of<gc::Error>([&] { probe(folder); });
      spy::fail(kind, 0);
      BOOST_CHECK_EQUAL(probe(folder), 63U << 10);
    }
  }
  const ScopedVariable refused("SPY_REPLACE", "#define WORDS 16128");
  const ScopedVariable with("SPY_WITH", "#error too much local memory ");
  BOOST_CHECK_EQUAL(probe(TestFolder()), 48U << 10);
}

BOOST_AUTO_TEST_SUITE_END()
