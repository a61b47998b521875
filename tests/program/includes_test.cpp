#include "core/errors.hpp"
#include "program/source.hpp"
#include "program/source_lines.hpp"
#include "support/support.hpp"

using namespace test;
using namespace gc::detail;

namespace {

std::string key_for(const std::string& text, const gc::BuildOptions& options = {}) {
  const auto source = user_source({"main.cl", text}, options);
  return source.origin == Origin::user ? key_of(source.manifest).hex : "bypassed";
}

}  // namespace

BOOST_AUTO_TEST_SUITE(includes, *boost::unit_test::label("host"))

BOOST_AUTO_TEST_CASE(the_key_follows_nested_and_shadowing_headers_but_not_their_folder) {
  const TestFolder folder;
  const auto key_in = [&](const std::string& checkout) {
    return key_for("#  include <outer.h>\n",
                   {.include_dirs = {folder / (checkout + "/first")},
                    .flags = "-I \"" + (folder / checkout).string() + "/a b\""});
  };
  for (const std::string checkout : {"here", "there"}) {
    folder.write(checkout + "/a b/outer.h", "#include \"deep/inner.h\"\n");
    folder.write(checkout + "/a b/deep/inner.h", "#define N 1\n");
  }
  const auto original = key_in("here");
  BOOST_CHECK_EQUAL(key_in("there"), original);
  folder.write("there/a b/deep/inner.h", "#define N 2\n");
  BOOST_CHECK_NE(key_in("there"), original);
  folder.write("here/first/outer.h", "#define N 3\n");
  BOOST_CHECK_NE(key_in("here"), original);
}

BOOST_AUTO_TEST_CASE(what_the_text_does_not_decide_bypasses_the_cache) {
  BOOST_CHECK_EQUAL(key_for("#include HEADER\n"), "bypassed");
  BOOST_CHECK_EQUAL(key_for("#if __has_include(\"a.h\")\n#endif\n"), "bypassed");
  BOOST_CHECK_NE(key_for("#if defined(__has_include) || defined __has_include\n#endif\n"),
                 "bypassed");
  BOOST_CHECK_EQUAL(key_for("", {.flags = "-include a.h"}), "bypassed");
  BOOST_CHECK_NE(key_for("/*\n#include HEADER\n*/ // \\\n#include HEADER\n"), "bypassed");
}

BOOST_AUTO_TEST_CASE(files_saved_on_windows_have_the_same_key) {
  BOOST_CHECK_EQUAL(key_for("\xEF\xBB\xBF#define A \\\r\n 1\r\n"), key_for("#define A \\\n 1\n"));
  CHECK_FAILS(BuildError, "UTF-16", key_for(std::string("\xFF\xFEk\0", 4)));
}

BOOST_AUTO_TEST_CASE(nvidias_line_numbers_are_traced_to_the_users_file) {
  const std::string text = "#define A 1\n#line 1 \"main.cl\"\nx\n#line 7 \"inner.h\"\ny\nz\n";
  BOOST_CHECK_EQUAL(locate_errors("<kernel>:6:3: error: z", text), "inner.h:8:3: error: z");
}

BOOST_AUTO_TEST_CASE(guarded_headers_expand_in_linear_space_however_they_are_included) {
  const TestFolder folder;
  for (const auto& [opening, closing] :
       {std::pair{"#ifndef H{0}\n#define H{0}\n", "#endif\n"},
        {"// Why.\n#if !defined(H{0})\n#define H{0} 1\n", "#endif /* H */\n"},
        {"#define BEFORE 1\n#ifndef H{0}\n#define H{0}\n", "#endif\n#define AFTER 1\n"},
        {"#pragma once\n", ""}}) {
    for (const char* include : {"#include \"{}.h\"\n", "#ifdef USE\n#include \"{}.h\"\n#endif\n"}) {
      for (int number = 0; number < 40; ++number) {
        auto text = fmt::format(fmt::runtime(opening), number);
        for (int earlier = std::max(number - 3, 0); earlier < number; ++earlier)
          text += fmt::format(fmt::runtime(include), earlier);
        folder.write(fmt::format("{}.h", number), text + closing);
      }
      const auto source =
          user_source({"main.cl", "#include <39.h>\n"}, {.include_dirs = {folder / ""}});
      BOOST_CHECK(source.origin == Origin::user && source.text.size() < 500'000);
    }
  }
}

BOOST_AUTO_TEST_SUITE_END()
