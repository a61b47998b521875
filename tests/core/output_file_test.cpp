#include "core/output_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "support/support.hpp"

using namespace test;
using gc::detail::read_file;
namespace fs = std::filesystem;

namespace {

void save(const fs::path& path) {
  gc::detail::OutputFile file(path);
  file.append("new");
  file.commit();
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(output_file, TestFolder, *label("host"))

BOOST_AUTO_TEST_CASE(links_and_permissions_stay) {
  const auto file = write("file", "the old text");
  fs::permissions(file, fs::perms{0640});
  fs::create_symlink("file", *this / "soft");
  save(*this / "soft");
  BOOST_CHECK(fs::is_symlink(*this / "soft") && read_file(file) == "new" &&
              fs::status(file).permissions() == fs::perms{0640});
  fs::create_hard_link(write("file", "the old text"), *this / "hard");
  save(file);
  BOOST_CHECK_EQUAL(read_file(*this / "hard"), "new");
  BOOST_CHECK_EQUAL(std::distance(fs::directory_iterator(*this / ""), {}), 3);
}

BOOST_AUTO_TEST_CASE(the_longest_name_works) {
  const auto file = *this / std::string(255, 'x');
  save(file);
  BOOST_CHECK_EQUAL(read_file(file), "new");
}

BOOST_AUTO_TEST_CASE(what_must_not_be_replaced_is_refused) {
  fs::permissions(write("protected", "old"), fs::perms{0444});
  CHECK_FAILS(IoError, "write-protected", save(*this / "protected"));
  fs::create_symlink("absent", *this / "dangling");
  CHECK_FAILS(IoError, "does not exist", save(*this / "dangling"));
  fs::create_symlink("loop", *this / "loop");
  CHECK_FAILS(IoError, "symbolic links", save(*this / "loop"));
  ::mkfifo((*this / "pipe").c_str(), 0600);
  CHECK_FAILS(IoError, "not a plain file", save(*this / "pipe"));
  const int log = ::open(write("log", "old").c_str(), O_WRONLY | O_APPEND);
  fs::create_symlink("/dev/fd/" + std::to_string(log), *this / "stream");
  CHECK_FAILS(IoError, "open stream", save(*this / "stream"));
  ::close(log);
  BOOST_CHECK_EQUAL(read_file(*this / "protected") + read_file(*this / "log"), "oldold");
}

BOOST_AUTO_TEST_CASE(root_leaves_a_file_its_owner_and_takes_its_setuid_bit,
                     *needs("root", [](const auto&) { return ::geteuid() == 0; })) {
  const auto file = write("theirs", "old");
  BOOST_REQUIRE(::chown(file.c_str(), 1234, 1234) == 0 && ::chmod(file.c_str(), 04755) == 0);
  save(file);
  struct stat status {};
  ::stat(file.c_str(), &status);
  BOOST_CHECK(status.st_uid == 1234 && (status.st_mode & ALLPERMS) == 0755);
}

BOOST_AUTO_TEST_CASE(extended_attributes_stay) {
  const auto file = write("file", "old");
  const bool can_have_them = ::setxattr(file.c_str(), "user.note", "x", 1, 0) == 0;
  save(file);
  BOOST_CHECK_EQUAL(read_file(file), "new");
  BOOST_CHECK_EQUAL(::getxattr(file.c_str(), "user.note", nullptr, 0) == 1, can_have_them);
}

BOOST_AUTO_TEST_SUITE_END()
