// The entry format, version 1. Integers are little-endian, and a string is a u64 length followed
// by that many bytes.
//
//   "GPCE"
//   u32      version
//   u32      kind: 0 program, 1 verdict, 2 tuning
//   string   name
//   u32      number of manifest fields, then two strings for each: name and value
//   string   metadata
//   string   payload
//   32 bytes XXH3-128 of all the above, in hexadecimal
//
// The key is the digest of the manifest, so an entry under another entry's name is caught too.
#include "cache/entry.hpp"

#include <utility>

#include "core/bytes.hpp"
#include "core/errors.hpp"

namespace gpucompute::detail {
namespace {

constexpr std::string_view entry_magic = "GPCE";
constexpr std::uint32_t entry_version = 1;

void append_string(std::string& bytes, std::string_view text) {
  append_integer<std::uint64_t>(bytes, text.size());
  bytes += text;
}

class Reader {
 public:
  explicit Reader(std::string_view bytes) : rest_(bytes) {}

  std::string_view take(std::uint64_t count) {
    if (count > rest_.size()) throw DamagedEntry("it is cut short");
    return std::exchange(rest_, rest_.substr(count)).substr(0, count);
  }
  std::uint32_t u32() { return integer_at<std::uint32_t>(take(4), 0); }
  std::string string() { return std::string(take(integer_at<std::uint64_t>(take(8), 0))); }
  std::string_view rest() const { return rest_; }

 private:
  std::string_view rest_;
};

}  // namespace

std::string_view to_string(EntryKind kind) {
  if (kind == EntryKind::program) return "program";
  return kind == EntryKind::verdict ? "verdict" : "tuning";
}

std::string serialize(const Entry& entry) {
  std::string bytes(entry_magic);
  append_integer(bytes, entry_version);
  append_integer(bytes, static_cast<std::uint32_t>(entry.kind));
  append_string(bytes, entry.name);
  append_integer(bytes, static_cast<std::uint32_t>(entry.manifest.size()));
  for (const auto& [name, value] : entry.manifest) {
    append_string(bytes, name);
    append_string(bytes, value);
  }
  append_string(bytes, entry.metadata);
  append_string(bytes, entry.payload);
  bytes += digest(bytes);
  return bytes;
}

Entry parse_entry(std::string_view bytes, const Key& key) {
  Reader reader(bytes);
  if (reader.take(entry_magic.size()) != entry_magic) throw DamagedEntry("it is not a cache entry");
  if (const auto version = reader.u32(); version != entry_version) {
    fail<DamagedEntry>("it has format version {}, not {}", version, entry_version);
  }
  const auto kind = reader.u32();
  if (kind > static_cast<std::uint32_t>(EntryKind::tuning))
    throw DamagedEntry("its kind is unknown");
  Entry entry{.kind = static_cast<EntryKind>(kind), .name = reader.string()};
  for (auto fields = reader.u32(); fields > 0; --fields) {
    auto name = reader.string();
    entry.manifest[name] = reader.string();
  }
  entry.metadata = reader.string();
  entry.payload = reader.string();
  if (reader.rest() != digest(bytes.substr(0, bytes.size() - reader.rest().size()))) {
    throw DamagedEntry("its checksum is wrong");
  }
  if (key_of(entry.manifest) != key) throw DamagedEntry("it belongs to another key");
  return entry;
}

}  // namespace gpucompute::detail
