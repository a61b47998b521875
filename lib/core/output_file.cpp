#include "core/output_file.hpp"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "core/errors.hpp"

namespace gpucompute::detail {
namespace fs = std::filesystem;
namespace {

/// A link in /proc stands for a descriptor, whose owner goes on writing to the file behind it.
bool names_an_open_stream(const fs::path& link) {
  struct statfs folder {};
  return ::statfs(fs::absolute(link).parent_path().c_str(), &folder) == 0 &&
         folder.f_type == PROC_SUPER_MAGIC;
}

/// What replaces a file stays private until it has been given that file's permissions.
unsigned first_mode(const fs::path& target) {
  return ::access(target.c_str(), F_OK) == 0 ? 0600 : 0666;
}

/// Such as an access control list. The system gives every file its SELinux label by itself.
bool has_own_attributes(const char* path) {
  const bool is_labelled = ::getxattr(path, "security.selinux", nullptr, 0) >= 0;
  return ::listxattr(path, nullptr, 0) > (is_labelled ? std::ssize("security.selinux") : 0);
}

}  // namespace

fs::path writable_target(const fs::path& path) {
  const auto refuse = [&](std::string_view reason) {
    fail<IoError>("cannot write {}: {}", path.string(), reason);
  };
  std::error_code error;
  const auto status = fs::status(path, error);
  if (status.type() == fs::file_type::not_found) {
    if (fs::is_symlink(path, error)) refuse("it is a link to a file that does not exist");
    return path;
  }
  if (error) refuse(error.message());
  if (!fs::is_regular_file(status)) refuse("not a plain file");
  auto target = path;
  for (; fs::is_symlink(target, error);
       target = target.parent_path() / fs::read_symlink(target, error)) {
    if (names_an_open_stream(target)) refuse("it stands for an open stream; name a file instead");
  }
  // The system lets root write to anything, so the mode counts too.
  const auto writable = fs::perms::owner_write | fs::perms::group_write | fs::perms::others_write;
  if ((status.permissions() & writable) == fs::perms::none ||
      ::faccessat(AT_FDCWD, target.c_str(), W_OK, AT_EACCESS) != 0) {
    refuse("it is write-protected");
  }
  return target;
}

OutputFile::OutputFile(const fs::path& path)
    : target_(writable_target(path)), contents_(target_, first_mode(target_)) {}

void OutputFile::commit() {
  contents_.temporary().sync();
  if (struct stat old{}; ::stat(target_.c_str(), &old) == 0) {
    const char* temporary = contents_.temporary().path().c_str();
    const bool can_take_its_place = old.st_nlink == 1 && !has_own_attributes(target_.c_str()) &&
                                    !has_own_attributes(temporary) &&
                                    ::chown(temporary, old.st_uid, old.st_gid) == 0 &&
                                    ::chmod(temporary, old.st_mode & ACCESSPERMS) == 0;
    if (!can_take_its_place) return overwrite_target();
  }
  contents_.commit();
}

void OutputFile::overwrite_target() const {
  constexpr std::uint64_t piece = 16 << 20;
  const File& source = contents_.temporary();
  const auto size = source.size();
  File target(target_, O_WRONLY);
  // Reserving first means that a full disk is found while the old contents are still whole.
  target.reserve(size);
  for (std::uint64_t at = 0; at < size; at += piece)
    target.write(at, source.read(at, std::min(piece, size - at)));
  target.truncate(size);
  target.sync();
  target.close();
}

}  // namespace gpucompute::detail
