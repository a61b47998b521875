#include <clocale>

#include "api/context_state.hpp"
#include "support/support.hpp"

using namespace test;
namespace detail = gc::detail;

namespace {

constexpr auto store_value = "kernel void store(global int* out) { *out = VALUE; }\n";

struct Cached {
  TestFolder folder;

  gc::Context open(gc::CacheMode mode = gc::CacheMode::read_write) const {
    return gc::Context({.cache = {.dir = folder / "cache", .mode = mode}});
  }

  static int run(const gc::Context& context, const gc::Program& program) {
    gc::Queue queue(context);
    const auto out = queue.empty({}, DType::i32);
    queue.launch(program.kernel("store"), {.global = {1}}, out);
    return queue.item<int>(out);
  }
  static int run(const gc::Context& context, int value = 7) {
    return run(context, context.build(store_value, {.constants = {{"VALUE", value}}}));
  }
  int run_file(const std::string& name) const {
    const auto context = open();
    return run(context, context.build_file(folder / name));
  }
  detail::StoredFile only_entry() const {
    return detail::Folder(folder / "cache", 0).list(detail::Shelf::kernels).at(0);
  }
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(program_cache, Cached)

BOOST_AUTO_TEST_CASE(memory_then_disk_then_the_compiler) {
  const auto first = open();
  BOOST_CHECK_EQUAL(run(first) + run(first), 14);
  BOOST_CHECK_EQUAL(first.cache_stats().source_builds, 1U);
  BOOST_CHECK_EQUAL(first.cache_stats().memory_hits, 1U);
  const auto second = open(gc::CacheMode::require);
  BOOST_CHECK_EQUAL(run(second), 7);
  BOOST_CHECK_EQUAL(second.cache_stats().disk_hits, 1U);
  CHECK_FAILS(CacheMiss, "constant VALUE changed (8, was 7)", run(second, 8));
  CHECK_FAILS(InvalidArgument, "global int* out",
              gc::Queue(second).launch(
                  second.build(store_value, {.constants = {{"VALUE", 7}}}).kernel("store"),
                  {.global = {1}}, 1));
}

BOOST_AUTO_TEST_CASE(off_and_read_only_write_nothing) {
  BOOST_CHECK_EQUAL(run(open(gc::CacheMode::off)) + run(open(gc::CacheMode::read_only)), 14);
  BOOST_CHECK(!std::filesystem::exists(folder / "cache"));
}

BOOST_AUTO_TEST_CASE(damage_costs_one_rebuild_and_is_repaired) {
  run(open());
  const auto file = only_entry();
  const auto whole = detail::read_file(file.path);
  auto refused = detail::parse_entry(whole, file.key);
  refused.payload = "no driver takes this";
  std::vector<std::string> copies{"", whole.substr(0, whole.size() / 2),
                                  std::string(whole).replace(4, 1, "\x09"), serialize(refused)};
  std::mt19937 random(5);
  for (int flip = 0; flip < 6; ++flip) copies.emplace_back(whole)[random() % whole.size()] ^= 0x10;
  for (const auto& damaged : copies) {
    folder.write(std::filesystem::relative(file.path, folder / ""), damaged);
    const auto context = open();
    BOOST_CHECK_EQUAL(run(context), 7);
    BOOST_CHECK_EQUAL(context.cache_stats().rejected_entries, 1U);
    BOOST_CHECK_EQUAL(context.cache_stats().source_builds, 1U);
    BOOST_CHECK_EQUAL(run(open(gc::CacheMode::require)), 7);
  }
}

BOOST_AUTO_TEST_CASE(an_edited_header_gives_the_new_behaviour, *label("slow")) {
  folder.write("named.cl",
               std::string("#include \"value.h\"\n#include \"value.h\"\n") + store_value);
  folder.write("macro.cl",
               std::string("#define HEADER \"value.h\"\n#include HEADER\n") + store_value);
  for (const int value : {1, 2}) {
    folder.write("value.h", "#pragma once\n#include \"value.h\"\nenum { VALUE = " +
                                std::to_string(value) + " };");
    BOOST_CHECK_EQUAL(run_file("named.cl"), value);
    BOOST_CHECK_EQUAL(run_file("macro.cl"), value);
  }
}

BOOST_AUTO_TEST_CASE(what_stands_in_a_dead_branch_does_not_stop_caching) {
  folder.write("host.h",
               "#if __has_include(<x>)\n#include NAMED\n#endif\nconst char* day = __DATE__;\n");
  folder.write(
      "a.cl",
      std::string("#ifndef __OPENCL_VERSION__\n#include <stdint.h>\n#include \"host.h\"\n#endif\n"
                  "#if 1\n#define VALUE 3\n#elif __has_include(<y>)\n#endif\n") +
          store_value);
  BOOST_CHECK_EQUAL(run_file("a.cl"), 3);
  BOOST_CHECK_NO_THROW(open(gc::CacheMode::require).build_file(folder / "a.cl"));
}

BOOST_AUTO_TEST_CASE(a_real_bypass_works_and_names_its_file_and_line) {
  folder.write(
      "b.h",
      "#if 0\n#elif __has_include(\"extra.h\")\n#define VALUE 5\n#else\n#define VALUE 4\n#endif\n");
  folder.write("a.cl", std::string("#include \"b.h\"\n") + store_value);
  BOOST_CHECK_EQUAL(run_file("a.cl"), 4);
  folder.write("extra.h", "");
  BOOST_CHECK_EQUAL(run_file("a.cl"), 5);
  const auto strict = open(gc::CacheMode::require);
  CHECK_FAILS(CacheMiss, "b.h:2 uses __has_include", strict.build_file(folder / "a.cl"));
  CHECK_FAILS(CacheMiss, "<source>:2 uses __TIME__",
              strict.build("\nconstant char now[] = __TIME__;"));
}

BOOST_AUTO_TEST_CASE(a_guarded_header_is_there_whenever_the_preprocessor_needs_it) {
  folder.write("value.h", "#ifndef VALUE_H\n#define VALUE_H\n#define VALUE BASE\n#endif\n");
  folder.write("outer.h", "#ifndef OUTER_H\n#define OUTER_H\n#include \"value.h\"\n#endif\n");
  for (const std::string before : {"#if 0\n#include \"value.h\"\n#endif\n",
                                   "#include \"value.h\"\n#undef VALUE_H\n#undef VALUE\n",
                                   "#define OUTER_H\n#include \"outer.h\"\n"}) {
    folder.write("a.cl", before + "#include \"value.h\"\n#define BASE 6\n" + store_value);
    BOOST_CHECK_EQUAL(run_file("a.cl"), 6);
  }
}

BOOST_AUTO_TEST_CASE(a_hit_runs_with_the_flags_of_the_miss) {
  const auto product = [&](gc::CacheMode mode) {
    gc::Queue queue(open(mode));
    const auto x = queue.upload(std::array{1e-20F});
    const auto program = queue.context().build("kernel void square(global float* x) { *x *= *x; }",
                                               {.flags = "-cl-denorms-are-zero"});
    queue.launch(program.kernel("square"), {.global = {1}}, x);
    return queue.item<std::uint32_t>(x.view(DType::u32));
  };
  const auto plain = product(gc::CacheMode::off);
  BOOST_CHECK_EQUAL(product(gc::CacheMode::read_write), plain);
  BOOST_CHECK_EQUAL(product(gc::CacheMode::require), plain);
}

BOOST_AUTO_TEST_CASE(no_lock_is_held_while_the_exchange_is_called) {
  struct Exchange : gc::CacheExchange {
    std::filesystem::path locks;
    int calls = 0;
    void check() {
      ++calls;
      BOOST_CHECK(!exists(locks) || is_empty(locks));
    }
    std::optional<std::string> fetch_or_claim(std::string_view) override {
      return check(), std::nullopt;
    }
    void publish(std::string_view, std::string_view) override { check(); }
  };
  const auto exchange = std::make_shared<Exchange>();
  exchange->locks = folder / "cache/kernels/locks";
  BOOST_CHECK_EQUAL(run(gc::Context({.cache = {.dir = folder / "cache", .exchange = exchange}})),
                    7);
  BOOST_CHECK(exchange->calls == 2 && exists(exchange->locks));
}

BOOST_AUTO_TEST_CASE(errors_point_at_the_users_file_and_line) {
  const auto context = open();
  folder.write("good.h", "/* two\nlines */\n");
  folder.write("bad.h", "\n\nint oops = ;\n");
  const gc::BuildOptions options{.constants = {{"A", 1}, {"B", 2}}};
  CHECK_FAILS(BuildError, "a.cl:5:",
              context.build_file(folder.write("a.cl",
                                              "#include \"good.h\"\n#if 0\n#include "
                                              "\"good.h\"\n#endif\nkernel void k() { oops; }\n"),
                                 options));
  CHECK_FAILS(BuildError, "bad.h:3:",
              context.build_file(folder.write("b.cl", "#include \"bad.h\"\n"), options));
  CHECK_FAILS(BuildError, "absent.h", context.build("#include \"absent.h\"\n"));
  CHECK_FAILS(IoError, "absent.cl", context.build_file(folder / "absent.cl"));
  CHECK_FAILS(InvalidArgument, "identifier", context.build("", {.constants = {{"A B", 1}}}));
}

BOOST_AUTO_TEST_CASE(threads_that_miss_together_compile_once) {
  const auto context = open(gc::CacheMode::off);
  {
    std::vector<std::jthread> threads(8);
    for (auto& thread : threads)
      thread = std::jthread([&] { context.build(store_value, {.constants = {{"VALUE", 1}}}); });
  }
  BOOST_CHECK_EQUAL(context.cache_stats().source_builds, 1U);
}

BOOST_AUTO_TEST_CASE(devices_are_found_by_any_part_of_their_name) {
  const auto name = shared_context().device().name;
  auto part = name.substr(1, 5);
  for (char& letter : part) letter = static_cast<char>(std::toupper(letter));
  BOOST_CHECK_EQUAL(gc::Context({.device = part}).device().name, name);
  BOOST_CHECK_EQUAL(gc::Context(shared_context().device()).device().name, name);
  CHECK_FAILS(DeviceNotFound, name, gc::Context({.device = "abacus"}));
  CHECK_FAILS(DeviceNotFound, "index 99", gc::Context({.index = 99}));
}

BOOST_AUTO_TEST_SUITE_END()
