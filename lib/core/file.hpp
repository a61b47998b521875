// Files read with pread and replaced by rename. Failures throw IoError. Nothing is ever mapped,
// because a mapped file that changes on NFS kills the process.
#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>

namespace gpucompute::detail {

enum class LockOutcome { locked, timed_out, unsupported };

class File {
 public:
  /// `flags` and `mode` are open(2)'s. Errors call the file `name`, if there is one.
  explicit File(std::filesystem::path path, int flags, unsigned mode = 0600,
                const std::filesystem::path& name = {});
  static File open_to_read(const std::filesystem::path& path);
  File(File&& other) noexcept;
  File& operator=(File&&) = delete;
  ~File();

  const std::filesystem::path& path() const { return path_; }
  std::uint64_t size() const;
  /// Throws if the file ends first.
  void read(std::uint64_t offset, std::span<char> into) const;
  std::string read(std::uint64_t offset, std::size_t count) const;
  void write(std::uint64_t offset, std::string_view bytes) const;
  /// Sets aside room for this many bytes, where the file system can.
  void reserve(std::uint64_t bytes) const;
  void truncate(std::uint64_t bytes) const;
  void sync() const;
  /// NFS and quotas may report a failed write only here.
  void close();

  /// An exclusive lock that ends when the file is closed or the process dies.
  LockOutcome lock(std::chrono::milliseconds patience) const;
  /// False once the path has been deleted or names another file.
  bool is_still_linked() const;

 private:
  [[noreturn]] void fail_with_errno(std::string_view action) const;

  std::filesystem::path path_;
  std::string name_;
  int descriptor_;
};

std::string read_file(const std::filesystem::path& path);

/// Collects a file's contents beside it; `commit` puts them in the place of whatever has its name,
/// in one step. A path that a user chose needs the care of OutputFile.
class AtomicFile {
 public:
  static constexpr std::string_view temporary_marker = ".tmp-";

  explicit AtomicFile(std::filesystem::path path, unsigned mode = 0600);
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile();

  const File& temporary() const { return temporary_; }
  void append(std::string_view bytes);
  void commit();

 private:
  std::filesystem::path path_;
  File temporary_;
  std::uint64_t size_ = 0;
};

}  // namespace gpucompute::detail
