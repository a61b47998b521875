#include "cache/store.hpp"

#include <fstream>

#include "support/support.hpp"

using namespace test;
using namespace gc::detail;
namespace fs = std::filesystem;

namespace {

Entry entry_named(const std::string& name, std::size_t bytes = 1000,
                  EntryKind kind = EntryKind::program) {
  return {.kind = kind,
          .name = name,
          .manifest = {{"source", name}, {"driver", "1"}},
          .payload = std::string(bytes, 'x')};
}

bool holds(const Store& store, const Entry& entry) {
  return store.find(shelf_of(entry.kind), key_of(entry.manifest)).entry.has_value();
}

}  // namespace

BOOST_AUTO_TEST_SUITE(store, *boost::unit_test::label("host"))

BOOST_AUTO_TEST_CASE(every_cut_and_every_flipped_bit_is_caught) {
  const auto entry = entry_named("a", 20);
  const auto key = key_of(entry.manifest);
  const auto bytes = serialize(entry);
  BOOST_CHECK_EQUAL(parse_entry(bytes, key).payload, entry.payload);
  for (std::size_t size = 0; size < bytes.size(); ++size)
    BOOST_CHECK_THROW(parse_entry(bytes.substr(0, size), key), DamagedEntry);
  for (std::size_t bit = 0; bit < 8 * bytes.size(); ++bit) {
    auto damaged = bytes;
    damaged[bit / 8] = static_cast<char>(damaged[bit / 8] ^ (1 << bit % 8));
    BOOST_CHECK_THROW(parse_entry(damaged, key), DamagedEntry);
  }
  CHECK_FAILS(IoError, "another key", parse_entry(bytes, key_of({})));
}

BOOST_AUTO_TEST_CASE(version_1_bundles_and_tuning_entries_still_open) {
  const Bundle bundle(source_file("tests/data/version1.bundle"));
  const auto key = key_of({{"device", "example"}, {"tuning 1", "gemm c64"}});
  const auto entry = parse_entry(bundle.find(key).value(), key);
  BOOST_CHECK(entry.kind == EntryKind::tuning);
  BOOST_CHECK_EQUAL(entry.payload, "MWG=64 NWG=64");
}

BOOST_AUTO_TEST_CASE(eviction_takes_the_least_recently_used_and_spares_all_else) {
  const TestFolder home;
  const std::array strangers{home.write("notes.entry", "mine"),
                             home.write("kernels/ab/thesis.tex", "mine"),
                             home.write("kernels/locks/keys", "mine")};
  Store store({.dir = home / "", .max_bytes = 5000});
  const auto tuning = entry_named("tuning", 9000, EntryKind::tuning);
  store.put(tuning);
  for (int at = 0; at < 20; ++at) {
    store.put(entry_named(std::to_string(at)));
    std::this_thread::sleep_for(std::chrono::milliseconds(10));  // File times are coarse.
    BOOST_CHECK(holds(store, entry_named("0")));
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  const Folder folder(home / "", 5000);
  BOOST_CHECK_LE(folder.list(Shelf::kernels).size(), 4U);
  BOOST_CHECK(holds(store, entry_named("19")) && !holds(store, entry_named("1")));
  folder.prune(0);
  BOOST_CHECK(folder.list(Shelf::kernels).empty() && holds(store, tuning));
  for (const auto& path : strangers) BOOST_CHECK(fs::exists(path));
}

BOOST_AUTO_TEST_CASE(the_folder_is_private_and_a_shared_one_is_not_used) {
  const TestFolder home;
  Store({.dir = home / "cache"}).put(entry_named("a"));
  BOOST_CHECK(fs::status(home / "cache").permissions() == fs::perms::owner_all);
  fs::permissions(home / "cache", fs::perms::all);
  Store shared({.dir = home / "cache"});
  BOOST_CHECK(!holds(shared, entry_named("a")) && !shared.put(entry_named("b")));
  BOOST_CHECK_EQUAL(shared.failed_writes(), 1U);
}

BOOST_AUTO_TEST_CASE(a_folder_deleted_in_mid_run_comes_back) {
  const TestFolder home;
  Store store({.dir = home / "cache"});
  store.put(entry_named("a"));
  fs::remove_all(home / "cache");
  BOOST_CHECK(!holds(store, entry_named("a")));
  BOOST_CHECK(store.put(entry_named("a")) && holds(store, entry_named("a")));
}

BOOST_AUTO_TEST_CASE(bundles_are_read_in_place_and_a_cut_one_is_refused) {
  const TestFolder home;
  const auto entry = entry_named("a");
  BundleWriter writer(home / "bundle");
  writer.add(key_of(entry.manifest), serialize(entry));
  writer.commit();
  BOOST_CHECK(holds(Store({.dir = home / "cache", .bundles = {home / "bundle"}}), entry));
  BOOST_CHECK(!holds(Store({.mode = gc::CacheMode::off, .bundles = {home / "bundle"}}), entry));
  fs::resize_file(home / "bundle", 900);
  CHECK_FAILS(IoError, "cut short", Bundle(home / "bundle"));
}

BOOST_AUTO_TEST_CASE(a_miss_is_explained_by_the_closest_entry) {
  const TestFolder home;
  Store store({.dir = home / "cache"});
  store.put(entry_named("a"));
  BOOST_CHECK_EQUAL(store.explain_miss({{"source", "b"}, {"driver", "1"}}), "new source");
  BOOST_CHECK_EQUAL(store.explain_miss({{"source", "a"}, {"driver", "2"}}),
                    "another driver (2, was 1)");
  BOOST_CHECK_EQUAL(store.explain_miss({{"source", "a"}, {"driver", "1"}, {"constant N", "4"}}),
                    "constant N changed (4, was unset)");
}

BOOST_AUTO_TEST_SUITE_END()
