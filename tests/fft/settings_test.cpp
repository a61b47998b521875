#include "core/file.hpp"
#include "support/fft_oracle.hpp"
#include "tuning/tuning_store.hpp"

using namespace test;
using gc::Transform;

namespace {

struct Tuned : Fixture {
  void check(const Dims& shape, int axis, const gc::FftTuning& tuning) {
    const auto x = random_tensor(shape, DType::c64);
    const auto y = queue.fft(x, {.axes = {axis}, .tuning = tuning});
    BOOST_CHECK_MESSAGE(distance(to_host(y), reference(Transform::fft, to_host(x), {axis})) < 2e-6,
                        shape << " along " << axis << " with " << gc::detail::to_string(tuning));
  }
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(fft_settings, Tuned)

BOOST_AUTO_TEST_CASE(values_that_vkfft_cannot_plan_with_still_give_the_transform) {
  check({2, 128}, 1, {{"swapTo2Stage4Step", 64}});
  check({32, 24}, 0, {{"sharedMemorySize", 1024}});
  check({2, 128}, 1,
        {{"sharedMemorySize", 1024}, {"coalescedMemory", 512}, {"fixMaxRadixBluestein", 2}});
}

// ci/full asks for 300.
BOOST_AUTO_TEST_CASE(seeded_values_at_the_ends_of_their_ranges) {
  const std::vector<std::pair<std::string, std::array<std::int64_t, 2>>> ends{
      {"aimThreads", {1, 1024}},
      {"coalescedMemory", {16, 512}},
      {"fixMaxRaderPrimeMult", {17, 127}},
      {"fixMaxRadixBluestein", {2, 13}},
      {"fixMinRaderPrimeFFT", {17, 16384}},
      {"groupedBatch", {1, 1024}},
      {"numSharedBanks", {4, 128}},
      {"performBandwidthBoost", {-1, 8}},
      {"registerBoost", {1, 4}},
      {"sharedMemorySize", {1024, 32768}},
      {"swapTo2Stage4Step", {64, 4096}},
      {"useLUT", {-1, 1}}};
  const std::array lengths{64, 100, 128, 167, 323, 512, 1001};
  for (int round = number_from_environment("TUNING_ROUNDS", 2); round > 0; --round) {
    gc::FftTuning tuning;
    for (int count = 0; count < 3; ++count) {
      const auto& [name, values] = ends[random() % ends.size()];
      tuning[name] = values.at(random() % 2);
    }
    const int length = lengths.at(random() % lengths.size());
    round % 2 == 0 ? check({3, length}, 1, tuning) : check({length, 3}, 0, tuning);
  }
}

BOOST_AUTO_TEST_CASE(a_plan_that_could_not_be_checked_has_no_verdict) {
  const TestFolder folder;
  const auto verdicts = [&] {
    std::string names;
    for (const auto& file :
         gc::detail::Folder(folder / "cache", 0).list(gc::detail::Shelf::kernels)) {
      const auto entry = gc::detail::parse_entry(gc::detail::read_file(file.path), file.key);
      if (entry.kind == gc::detail::EntryKind::verdict && entry.name.starts_with("known answer"))
        names += entry.name + '\n';
    }
    return names;
  };
  gc::Queue own{gc::Context({.cache = {.dir = folder / "cache"}})};
  const auto x = own.zeros({1000, 6}, DType::c64);
  {
    const ScopedVariable full("SPY_MAX_ALLOCATION", "40000");
    own.fft(x, {.out = x});
  }
  BOOST_CHECK_EQUAL(verdicts(), "known answer of c2c f32 2x6x1\n");
}

BOOST_AUTO_TEST_SUITE_END()
