/// @file
/// Options and counters of the kernel cache.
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

/// What the kernel cache may do with its folder and bundles.
enum class CacheMode {
  read_write,  ///< Reads entries, and compiles and stores what is missing.
  read_only,   ///< Reads entries, and compiles what is missing without storing it.
  require,     ///< Reads entries, and never compiles: a miss throws CacheMiss.
  off          ///< Neither reads nor stores. A Context still remembers what it has built.
};

/// Lets processes that share no folder compile each program once between them.
class GPUCOMPUTE_API CacheExchange {
 public:
  /// An exchange may be destroyed through this interface.
  virtual ~CacheExchange() = default;
  /// Returns the entry that a peer published, waiting if one is compiling it. Nothing means that
  /// the caller compiles, and then calls `publish`.
  virtual std::optional<std::string> fetch_or_claim(std::string_view key) = 0;
  /// Gives the peers the entry for a key that the caller claimed. An empty entry says that there is
  /// none, as when the build failed.
  virtual void publish(std::string_view key, std::string_view entry) = 0;
};

/// Where and how a Context keeps compiled kernels. Unset fields come from GPUCOMPUTE_CACHE_DIR,
/// _MODE, _SIZE and _BUNDLES, then from the defaults.
struct CacheOptions {
  DesignatedOnly _ = {};  ///< Leave it out, and name the other fields.
  /// The folder. Default: `$XDG_CACHE_HOME/gpucompute`, or `~/.cache/gpucompute`.
  std::filesystem::path dir = {};
  /// Default: CacheMode::read_write.
  std::optional<CacheMode> mode = {};
  /// Past this size, the least recently used entries go. Default: 2 GiB.
  std::optional<std::uint64_t> max_bytes = {};
  /// Read-only, searched after `dir`. One that cannot be read is passed over with a warning.
  std::vector<std::filesystem::path> bundles = {};
  /// Asked last, before the compiler. Not asked under CacheMode::require.
  std::shared_ptr<CacheExchange> exchange = {};
};

/// Where a Context's programs have come from, the library's own included.
struct CacheStats {
  std::uint64_t memory_hits,  ///< Programs that the Context already held.
      disk_hits,              ///< Programs loaded from the folder, a bundle or the exchange.
      source_builds,          ///< Programs that were compiled.
      rejected_entries,       ///< Entries that were damaged, or that the driver refused.
      failed_writes;          ///< Entries that could not be stored.
};

}  // namespace gpucompute
