#include "core/file.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <random>
#include <system_error>
#include <thread>
#include <utility>

#include "core/errors.hpp"

namespace gpucompute::detail {
namespace fs = std::filesystem;
namespace {

/// In a process whose standard output is closed, a new file would get its number and its text.
int above_standard_streams(int descriptor) {
  if (descriptor < 0 || descriptor > STDERR_FILENO) return descriptor;
  const int moved = ::fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  ::close(descriptor);
  return moved;
}

fs::path temporary_beside(const fs::path& path) {
  constexpr std::size_t longest_stem = 100;  // Leaves room for the rest on any file system.
  std::random_device random;
  return path.parent_path() / fmt::format("{}{}{:08x}{:08x}",
                                          path.filename().string().substr(0, longest_stem),
                                          AtomicFile::temporary_marker, random(), random());
}

}  // namespace

// O_NONBLOCK: opening a pipe must not hang.
File::File(fs::path path, int flags, unsigned mode, const fs::path& name)
    : path_(std::move(path)),
      name_(name.empty() ? path_ : name),
      descriptor_(
          above_standard_streams(::open(path_.c_str(), flags | O_CLOEXEC | O_NONBLOCK, mode))) {
  if (descriptor_ < 0) fail_with_errno((flags & O_CREAT) != 0 ? "create" : "open");
}

File File::open_to_read(const fs::path& path) { return File(path, O_RDONLY); }

File::File(File&& other) noexcept
    : path_(std::move(other.path_)),
      name_(std::move(other.name_)),
      descriptor_(std::exchange(other.descriptor_, -1)) {}

File::~File() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

std::uint64_t File::size() const {
  struct stat status {};
  if (::fstat(descriptor_, &status) != 0) fail_with_errno("read");
  if (!S_ISREG(status.st_mode)) fail<IoError>("cannot read {}: not a plain file", path_.string());
  return static_cast<std::uint64_t>(status.st_size);
}

void File::read(std::uint64_t offset, std::span<char> into) const {
  for (std::size_t done = 0; done < into.size();) {
    const auto count = ::pread(descriptor_, into.data() + done, into.size() - done,
                               static_cast<off_t>(offset + done));
    if (count == 0) fail<IoError>("cannot read {}: the file is cut short", path_.string());
    if (count < 0 && errno != EINTR) fail_with_errno("read");
    if (count > 0) done += static_cast<std::size_t>(count);
  }
}

std::string File::read(std::uint64_t offset, std::size_t count) const {
  std::string bytes(count, '\0');
  read(offset, bytes);
  return bytes;
}

void File::write(std::uint64_t offset, std::string_view bytes) const {
  for (std::size_t done = 0; done < bytes.size();) {
    const auto count = ::pwrite(descriptor_, bytes.data() + done, bytes.size() - done,
                                static_cast<off_t>(offset + done));
    if (count < 0 && errno != EINTR) fail_with_errno("write");
    if (count > 0) done += static_cast<std::size_t>(count);
  }
}

void File::reserve(std::uint64_t bytes) const {
  if (::fallocate(descriptor_, FALLOC_FL_KEEP_SIZE, 0, static_cast<off_t>(bytes)) != 0 &&
      (errno == ENOSPC || errno == EDQUOT)) {
    fail_with_errno("write");
  }
}

void File::truncate(std::uint64_t bytes) const {
  if (::ftruncate(descriptor_, static_cast<off_t>(bytes)) != 0) fail_with_errno("write");
}

void File::sync() const {
  if (::fsync(descriptor_) != 0) fail_with_errno("write");
}

void File::close() {
  if (::close(std::exchange(descriptor_, -1)) != 0) fail_with_errno("write");
}

LockOutcome File::lock(std::chrono::milliseconds patience) const {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  while (::flock(descriptor_, LOCK_EX | LOCK_NB) != 0) {
    if (errno != EWOULDBLOCK) return LockOutcome::unsupported;
    if (std::chrono::steady_clock::now() >= deadline) return LockOutcome::timed_out;
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  return LockOutcome::locked;
}

bool File::is_still_linked() const {
  struct stat opened {};
  struct stat named {};
  return ::fstat(descriptor_, &opened) == 0 && ::stat(path_.c_str(), &named) == 0 &&
         opened.st_dev == named.st_dev && opened.st_ino == named.st_ino;
}

void File::fail_with_errno(std::string_view action) const {
  const auto reason = std::generic_category().message(errno);
  fail<IoError>("cannot {} {}: {}", action, name_, reason);
}

std::string read_file(const fs::path& path) {
  const auto file = File::open_to_read(path);
  return file.read(0, file.size());
}

AtomicFile::AtomicFile(fs::path path, unsigned mode)
    : path_(std::move(path)),
      temporary_(temporary_beside(path_), O_RDWR | O_CREAT | O_EXCL, mode, path_) {}

AtomicFile::~AtomicFile() { ::unlink(temporary_.path().c_str()); }

void AtomicFile::append(std::string_view bytes) {
  temporary_.write(size_, bytes);
  size_ += bytes.size();
}

void AtomicFile::commit() {
  temporary_.close();
  std::error_code error;
  fs::rename(temporary_.path(), path_, error);
  if (error) fail<IoError>("cannot write {}: {}", path_.string(), error.message());
}

}  // namespace gpucompute::detail
