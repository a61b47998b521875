// The bundle format, version 1. Integers are little-endian.
//
//   "GPCB"
//   u32      version
//   entries, back to back, each as in entry.cpp
//   index    for each entry in turn: its key (32 hexadecimal digits) and its size (u64)
//   u64      number of entries
//   32 bytes XXH3-128 of the index and that number, in hexadecimal
#include "cache/bundle.hpp"

#include "core/bytes.hpp"
#include "core/errors.hpp"

namespace gpucompute::detail {
namespace {

constexpr std::string_view bundle_magic = "GPCB";
constexpr std::uint32_t bundle_version = 1;
constexpr std::size_t header_size = 8;
constexpr std::size_t record_size = digest_length + 8;
constexpr std::size_t trailer_size = 8 + digest_length;

}  // namespace

Bundle::Bundle(const std::filesystem::path& path) : file_(File::open_to_read(path)) {
  const auto size = file_.size();
  if (size < header_size || file_.read(0, bundle_magic.size()) != bundle_magic) {
    fail<IoError>("{} is not a cache bundle; `cltool cache export` makes one", path.string());
  }
  if (const auto version = integer_at<std::uint32_t>(file_.read(4, 4), 0);
      version != bundle_version) {
    fail<IoError>("the bundle {} has format version {}, and this release reads {}", path.string(),
                  version, bundle_version);
  }
  const auto require = [&](bool holds) {
    if (!holds) fail<IoError>("the bundle {} is damaged or cut short", path.string());
  };
  require(size >= header_size + trailer_size);
  const auto trailer = file_.read(size - trailer_size, trailer_size);
  const auto count = integer_at<std::uint64_t>(trailer, 0);
  require(count <= (size - header_size - trailer_size) / record_size);
  const auto index_offset = size - trailer_size - count * record_size;
  const auto index = file_.read(index_offset, count * record_size + 8);
  require(digest(index) == trailer.substr(8));

  std::uint64_t offset = header_size;
  for (std::size_t at = 0; at < count * record_size; at += record_size) {
    const Key key{index.substr(at, digest_length)};
    const auto entry_size = integer_at<std::uint64_t>(index, at + digest_length);
    require(is_digest(key.hex) && entry_size <= index_offset - offset);
    index_[key] = {offset, entry_size};
    offset += entry_size;
  }
}

std::vector<Key> Bundle::keys() const {
  std::vector<Key> keys;
  keys.reserve(index_.size());
  for (const auto& [key, extent] : index_) keys.push_back(key);
  return keys;
}

std::optional<std::string> Bundle::find(const Key& key) const {
  const auto found = index_.find(key);
  if (found == index_.end()) return std::nullopt;
  return file_.read(found->second.offset, found->second.size);
}

BundleWriter::BundleWriter(const std::filesystem::path& path) : file_(path) {
  std::string header(bundle_magic);
  append_integer(header, bundle_version);
  file_.append(header);
}

void BundleWriter::add(const Key& key, std::string_view entry) {
  file_.append(entry);
  index_ += key.hex;
  append_integer<std::uint64_t>(index_, entry.size());
}

void BundleWriter::commit() {
  append_integer<std::uint64_t>(index_, index_.size() / record_size);
  file_.append(index_ + digest(index_));
  file_.commit();
}

}  // namespace gpucompute::detail
