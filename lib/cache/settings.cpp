#include "cache/settings.hpp"

#include <array>

#include "core/errors.hpp"
#include "core/text.hpp"

namespace gpucompute::detail {
namespace fs = std::filesystem;
namespace {

constexpr std::array<std::string_view, 4> mode_names{"read_write", "read_only", "require", "off"};

fs::path default_dir() {
  if (fs::path dir = environment("GPUCOMPUTE_CACHE_DIR"); !dir.empty()) return dir;
  if (const fs::path xdg = environment("XDG_CACHE_HOME"); xdg.is_absolute())
    return xdg / "gpucompute";
  const fs::path home = environment("HOME");
  return home.empty() ? home : home / ".cache/gpucompute";
}

CacheMode default_mode() {
  const auto given = environment("GPUCOMPUTE_CACHE_MODE");
  if (given.empty()) return CacheMode::read_write;
  const auto* found = std::ranges::find(mode_names, replace_all(lowercase(trim(given)), "-", "_"));
  if (found == mode_names.end()) {
    fail("GPUCOMPUTE_CACHE_MODE: '{}' is not one of {}", given, fmt::join(mode_names, ", "));
  }
  return static_cast<CacheMode>(found - mode_names.begin());
}

std::uint64_t default_size() {
  const auto given = environment("GPUCOMPUTE_CACHE_SIZE");
  return given.empty() ? std::uint64_t{2} << 30 : parse_bytes(given, "GPUCOMPUTE_CACHE_SIZE");
}

}  // namespace

CacheSettings resolve(const CacheOptions& options) {
  CacheSettings settings{options.dir.empty() ? default_dir() : options.dir,
                         options.mode ? *options.mode : default_mode(),
                         options.max_bytes ? *options.max_bytes : default_size(), options.bundles};
  if (settings.bundles.empty()) {
    for (const auto& path : split(environment("GPUCOMPUTE_CACHE_BUNDLES"), ':')) {
      settings.bundles.emplace_back(path);
    }
  }
  // The program may change its directory later.
  std::error_code error;
  if (!settings.dir.empty()) settings.dir = fs::absolute(settings.dir, error);
  return settings;
}

std::string_view to_string(CacheMode mode) { return mode_names.at(static_cast<std::size_t>(mode)); }

}  // namespace gpucompute::detail
