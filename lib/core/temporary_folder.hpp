#pragma once

#include <cstdlib>
#include <filesystem>

#include "core/errors.hpp"

namespace gpucompute::detail {

/// A new private folder, which goes with all that is in it.
class TemporaryFolder {
 public:
  TemporaryFolder() {
    auto pattern = (std::filesystem::temp_directory_path() / "gpucompute-XXXXXX").string();
    if (::mkdtemp(pattern.data()) == nullptr) fail<IoError>("cannot create {}", pattern);
    path_ = pattern;
  }
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace gpucompute::detail
