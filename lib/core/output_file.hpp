// Files that users name as outputs. Writing one does what `cp` would do, or refuses.
#pragma once

#include "core/file.hpp"

namespace gpucompute::detail {

/// The plain file, existing or new, that writing to `path` would change. Throws IoError for
/// anything else: a device, a pipe, a dangling link, an open stream such as /dev/stdout, or a
/// write-protected file.
std::filesystem::path writable_target(const std::filesystem::path& path);

/// The old contents stay until `commit`. So do the owner, the permissions and any other links.
class OutputFile {
 public:
  explicit OutputFile(const std::filesystem::path& path);

  void append(std::string_view bytes) { contents_.append(bytes); }
  /// Returns once the contents are on disk.
  void commit();

 private:
  void overwrite_target() const;

  std::filesystem::path target_;
  AtomicFile contents_;
};

}  // namespace gpucompute::detail
