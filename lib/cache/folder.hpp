// The cache on disk:
//
//   kernels/ab/ab...ef.entry   programs and verdicts, by key; the modification time is the last use
//   kernels/size               a running total of their sizes, so that a store needs no scan
//   kernels/locks/ab...ef      exists while someone builds that entry
//   tuning/ab/ab...ef.entry    tuning results, which eviction leaves alone
#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "cache/entry.hpp"
#include "core/file.hpp"

namespace gpucompute::detail {

enum class Shelf { kernels, tuning };
inline Shelf shelf_of(EntryKind kind) {
  return kind == EntryKind::tuning ? Shelf::tuning : Shelf::kernels;
}

struct StoredFile {
  std::filesystem::path path;
  Key key;
  std::uint64_t bytes;
  std::filesystem::file_time_type last_use;
};

std::uint64_t total_bytes(const std::vector<StoredFile>& files);

/// Held while building an entry, so that others who want it wait instead of building it too.
class BuildLock {
 public:
  BuildLock() = default;
  explicit BuildLock(File file) : file_(std::move(file)) {}
  BuildLock(BuildLock&&) = delete;
  ~BuildLock();

 private:
  std::optional<File> file_;
};

/// Writing throws IoError. Nothing here deletes a file whose name the cache would not have chosen.
class Folder {
 public:
  Folder(std::filesystem::path root, std::uint64_t max_bytes);
  const std::filesystem::path& root() const { return root_; }

  /// Throws IoError if another user could have put code into the folder. A missing one passes.
  void check_private() const;

  /// Unchecked bytes, or nothing if there is no such file.
  std::optional<std::string> read(Shelf shelf, const Key& key) const;
  void mark_used(Shelf shelf, const Key& key) const;
  void write(Shelf shelf, const Key& key, std::string_view bytes) const;
  /// Gives an empty lock rather than fail or wait for ever. A `read` that follows sees what the
  /// last holder wrote, on NFS too. `name` is for the warning about a long wait.
  BuildLock lock(const Key& key, const std::string& name) const;

  std::vector<StoredFile> list(Shelf shelf) const;
  /// Evicts the least recently used kernels, and returns them.
  std::vector<StoredFile> prune(std::uint64_t max_bytes) const;

 private:
  std::filesystem::path path_of(Shelf shelf, const Key& key) const;
  void create(const std::filesystem::path& directory) const;
  File open_total() const;
  void add_to_total(std::int64_t bytes) const;
  std::vector<StoredFile> evict(const File& total, std::uint64_t max_bytes) const;

  std::filesystem::path root_;
  std::uint64_t max_bytes_;
};

}  // namespace gpucompute::detail
