#pragma once

#include <atomic>
#include <functional>
#include <optional>
#include <vector>

#include "cache/bundle.hpp"
#include "cache/folder.hpp"
#include "cache/settings.hpp"

namespace gpucompute::detail {

/// The folder and the bundles behind one policy: a fault costs speed and one warning, never a
/// result.
class Store {
 public:
  explicit Store(const CacheOptions& options);
  const CacheSettings& settings() const { return settings_; }
  bool is_writable() const { return folder_ && settings_.mode == CacheMode::read_write; }

  struct Lookup {
    std::optional<Entry> entry;
    std::string rejection;  // Why a copy was passed over, if one was.
  };
  /// The first whole copy that `accept` takes.
  Lookup find(Shelf shelf, const Key& key,
              const std::function<bool(const Entry&)>& accept = nullptr) const;

  /// False if the entry was not kept.
  bool put(const Entry& entry);
  BuildLock lock(const Key& key, const std::string& name) const;
  std::uint64_t failed_writes() const { return failed_writes_; }

  /// Compares with every stored program, so this is for diagnostics only.
  std::string explain_miss(const Manifest& manifest) const;

 private:
  void warn(std::string_view cause) const;

  CacheSettings settings_;
  std::optional<Folder> folder_;
  std::vector<Bundle> bundles_;
  std::atomic<std::uint64_t> failed_writes_ = 0;
};

}  // namespace gpucompute::detail
