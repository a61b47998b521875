#include "cache/folder.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "core/errors.hpp"
#include "core/text.hpp"

namespace gpucompute::detail {
namespace fs = std::filesystem;
using namespace std::chrono_literals;
namespace {

constexpr std::string_view extension = ".entry";
constexpr auto silent_wait = 5s;
constexpr auto longest_wait = 120s;
constexpr std::size_t total_digits = 20;

const char* name_of(Shelf shelf) { return shelf == Shelf::tuning ? "tuning" : "kernels"; }

std::vector<fs::directory_entry> children(const fs::path& directory) {
  std::vector<fs::directory_entry> found;
  std::error_code error;
  for (fs::directory_iterator at(directory, error); at != fs::end(at); at.increment(error)) {
    found.push_back(*at);
  }
  return found;
}

/// Files named as `Folder::path_of` names them, followed by `suffix` and `extra` more characters.
std::vector<StoredFile> scan(const fs::path& shelf, std::string_view suffix, std::size_t extra) {
  std::vector<StoredFile> files;
  for (const auto& shard : children(shelf)) {
    const auto prefix = shard.path().filename().string();
    if (prefix.size() != 2) continue;
    for (const auto& file : children(shard)) {
      const auto name = file.path().filename().string();
      const Key key{name.substr(0, digest_length)};
      const auto stem = fmt::format("{}{}{}", key.hex, extension, suffix);
      if (!is_digest(key.hex) || !name.starts_with(prefix) || !name.starts_with(stem) ||
          name.size() != stem.size() + extra) {
        continue;
      }
      std::error_code gone;
      const auto last_use = file.last_write_time(gone);
      const auto bytes = file.file_size(gone);
      if (!gone) files.push_back({file.path(), key, bytes, last_use});
    }
  }
  return files;
}

/// What killed processes left: half-written files, and locks that nobody holds.
void remove_leftovers(const fs::path& shelf) {
  for (const auto& file : scan(shelf, AtomicFile::temporary_marker, 16)) {
    if (fs::file_time_type::clock::now() - file.last_use > 10min) ::unlink(file.path.c_str());
  }
  for (const auto& name : children(shelf / "locks")) {
    if (!is_digest(name.path().filename().string())) continue;
    try {
      const File file(name, O_RDWR);
      if (file.lock(0ms) == LockOutcome::locked && file.is_still_linked())
        ::unlink(name.path().c_str());
    } catch (const IoError&) {
      continue;  // Its holder has just finished.
    }
  }
}

bool wait_for_lock(const File& file, const std::string& name) {
  const auto outcome = file.lock(silent_wait);
  if (outcome != LockOutcome::timed_out) return outcome == LockOutcome::locked;
  warn_once("lock",
            fmt::format("another process is compiling {} and holds {}. If it is stopped, "
                        "resume or end it; this one waits up to {} s, then compiles for itself",
                        name, file.path().string(), longest_wait.count()));
  return file.lock(longest_wait - silent_wait) == LockOutcome::locked;
}

/// An NFS client remembers that a name was missing until it sees that the folder has changed, which
/// it checks when the folder is opened. The entry's folder may itself be a name that was missing.
void forget_missing_names(const fs::path& entry) {
  for (const auto& folder : {entry.parent_path().parent_path(), entry.parent_path()}) {
    if (const int opened = ::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC); opened >= 0)
      ::close(opened);
  }
}

void write_total(const File& file, std::uint64_t bytes) {
  file.write(0, fmt::format("{:0{}}", bytes, total_digits));
}

}  // namespace

std::uint64_t total_bytes(const std::vector<StoredFile>& files) {
  std::uint64_t bytes = 0;
  for (const auto& file : files) bytes += file.bytes;
  return bytes;
}

BuildLock::~BuildLock() {
  if (file_ && file_->is_still_linked()) ::unlink(file_->path().c_str());
}

Folder::Folder(fs::path root, std::uint64_t max_bytes)
    : root_(std::move(root)), max_bytes_(max_bytes) {}

void Folder::check_private() const {
  for (const auto& path :
       {root_, root_ / name_of(Shelf::kernels), root_ / name_of(Shelf::tuning)}) {
    struct stat status {};
    if (::stat(path.c_str(), &status) != 0) continue;
    const bool trusted_owner = status.st_uid == ::geteuid() || status.st_uid == 0;
    if (!trusted_owner || (status.st_mode & (S_IWGRP | S_IWOTH)) != 0) {
      fail<IoError>(
          "other users can write to {}, and entries are native code; use a folder of "
          "your own, with mode 0700",
          path.string());
    }
  }
}

std::optional<std::string> Folder::read(Shelf shelf, const Key& key) const {
  try {
    return read_file(path_of(shelf, key));
  } catch (const IoError&) {
    return std::nullopt;
  }
}

void Folder::mark_used(Shelf shelf, const Key& key) const {
  ::utimensat(AT_FDCWD, path_of(shelf, key).c_str(), nullptr, 0);
}

void Folder::write(Shelf shelf, const Key& key, std::string_view bytes) const {
  const auto path = path_of(shelf, key);
  create(path.parent_path());
  std::error_code is_new;
  const auto replaced = fs::file_size(path, is_new);
  AtomicFile file(path);
  file.append(bytes);
  if (shelf == Shelf::tuning) file.temporary().sync();  // It cannot be rebuilt.
  file.commit();
  if (shelf == Shelf::kernels) {
    add_to_total(std::ssize(bytes) - (is_new ? 0 : static_cast<std::int64_t>(replaced)));
  }
}

BuildLock Folder::lock(const Key& key, const std::string& name) const {
  const auto directory = root_ / name_of(Shelf::kernels) / "locks";
  try {
    // A holder deletes the file as it leaves, so a lock counts only while its file has a name.
    for (;;) {
      create(directory);
      File file(directory / key.hex, O_RDWR | O_CREAT);
      const bool is_locked = wait_for_lock(file, name);
      if (is_locked && !file.is_still_linked()) continue;
      forget_missing_names(path_of(Shelf::kernels, key));
      return is_locked ? BuildLock(std::move(file)) : BuildLock();
    }
  } catch (const IoError&) {
    return {};  // The write that follows reports the cause.
  }
}

std::vector<StoredFile> Folder::list(Shelf shelf) const {
  return scan(root_ / name_of(shelf), "", 0);
}

std::vector<StoredFile> Folder::prune(std::uint64_t max_bytes) const {
  std::error_code error;
  if (!fs::exists(root_ / name_of(Shelf::kernels), error)) return {};
  return evict(open_total(), max_bytes);
}

fs::path Folder::path_of(Shelf shelf, const Key& key) const {
  return root_ / name_of(shelf) / key.hex.substr(0, 2) / (key.hex + std::string(extension));
}

void Folder::create(const fs::path& directory) const {
  fs::path path;
  for (const auto& part : directory) {
    path /= part;
    std::error_code error;
    if (!fs::exists(path, error) && ::mkdir(path.c_str(), 0700) != 0 && errno != EEXIST) {
      fail<IoError>("cannot create {}: {}", path.string(), std::generic_category().message(errno));
    }
  }
  check_private();
}

File Folder::open_total() const {
  File file(root_ / name_of(Shelf::kernels) / "size", O_RDWR | O_CREAT);
  file.lock(2s);  // Without it the total may drift, until the next eviction counts again.
  return file;
}

void Folder::add_to_total(std::int64_t bytes) const {
  const auto file = open_total();
  const auto before =
      file.size() >= total_digits ? parse_integer(file.read(0, total_digits)) : std::nullopt;
  const auto after =
      static_cast<std::uint64_t>(before.value_or(0)) + static_cast<std::uint64_t>(bytes);
  if (!before) {
    evict(file, max_bytes_);
  } else if (after > max_bytes_) {
    evict(file, max_bytes_ - max_bytes_ / 5);  // The slack keeps scans rare.
  } else {
    write_total(file, after);
  }
}

std::vector<StoredFile> Folder::evict(const File& total, std::uint64_t max_bytes) const {
  remove_leftovers(root_ / name_of(Shelf::kernels));
  auto files = list(Shelf::kernels);
  std::ranges::sort(files, {}, &StoredFile::last_use);
  auto bytes = total_bytes(files);
  std::vector<StoredFile> removed;
  for (const auto& file : files) {
    if (bytes <= max_bytes && max_bytes > 0) break;
    if (::unlink(file.path.c_str()) != 0 && errno != ENOENT) continue;
    bytes -= file.bytes;
    removed.push_back(file);
  }
  write_total(total, bytes);
  return removed;
}

}  // namespace gpucompute::detail
