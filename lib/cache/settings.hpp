#pragma once

#include <gpucompute/cache.hpp>

namespace gpucompute::detail {

/// CacheOptions with the environment and the defaults filled in.
struct CacheSettings {
  std::filesystem::path dir;  // Empty if there is no home to put it in.
  CacheMode mode;
  std::uint64_t max_bytes;
  std::vector<std::filesystem::path> bundles;
};

CacheSettings resolve(const CacheOptions& options);
std::string_view to_string(CacheMode mode);

}  // namespace gpucompute::detail
