#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "cache/key.hpp"
#include "core/output_file.hpp"

namespace gpucompute::detail {

/// Many serialized entries in one read-only file.
class Bundle {
 public:
  /// Reads the index alone. Throws IoError if this is not a whole bundle.
  explicit Bundle(const std::filesystem::path& path);

  std::vector<Key> keys() const;
  /// The bytes are unchecked: parse_entry does that.
  std::optional<std::string> find(const Key& key) const;

 private:
  struct Extent {
    std::uint64_t offset, size;
  };
  File file_;
  std::map<Key, Extent> index_;
};

class BundleWriter {
 public:
  explicit BundleWriter(const std::filesystem::path& path);
  void add(const Key& key, std::string_view entry);
  void commit();

 private:
  OutputFile file_;
  std::string index_;
};

}  // namespace gpucompute::detail
