#pragma once

#include <cstdint>
#include <filesystem>
#include <gpucompute/common.hpp>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gpucompute {

enum class CacheMode { read_write, read_only, require, off };  // require: a miss throws.

/// Lets processes that share no folder compile each program once between them.
class GPUCOMPUTE_API CacheExchange {
 public:
  virtual ~CacheExchange() = default;
  /// Returns the entry that a peer published, waiting if one is compiling it. Nothing means that
  /// the caller compiles, and then calls `publish`.
  virtual std::optional<std::string> fetch_or_claim(std::string_view key) = 0;
  /// An empty entry says that the build failed.
  virtual void publish(std::string_view key, std::string_view entry) = 0;
};

/// Unset fields come from GPUCOMPUTE_CACHE_DIR, _MODE, _SIZE and _BUNDLES, then from the defaults.
struct CacheOptions {
  DesignatedOnly _ = {};
  std::filesystem::path dir = {};  // Default: $XDG_CACHE_HOME/gpucompute.
  std::optional<CacheMode> mode = {};
  std::optional<std::uint64_t> max_bytes = {};      // Default: 2 GiB.
  std::vector<std::filesystem::path> bundles = {};  // Read-only, searched after `dir`.
  std::shared_ptr<CacheExchange> exchange = {};     // Asked last, before the compiler.
};

struct CacheStats {
  std::uint64_t memory_hits, disk_hits, source_builds, rejected_entries, failed_writes;
};

}  // namespace gpucompute
