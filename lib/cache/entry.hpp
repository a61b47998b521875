#pragma once

#include <cstdint>
#include <gpucompute/error.hpp>
#include <string>
#include <string_view>

#include "cache/key.hpp"

namespace gpucompute::detail {

enum class EntryKind : std::uint32_t {
  program = 0,  // Machine code.
  verdict = 1,  // The outcome of a check that was run on the device.
  tuning = 2,   // Measured settings. Never evicted or cleared.
};
std::string_view to_string(EntryKind kind);

struct Entry {
  EntryKind kind = EntryKind::program;
  std::string name = {};  // For people; no part of the key.
  Manifest manifest = {};
  std::string metadata = {};  // Of a program: its build log and signatures, as JSON.
  std::string payload = {};
};

/// Says what is wrong with the bytes.
struct DamagedEntry : IoError {
  using IoError::IoError;
};

std::string serialize(const Entry& entry);
/// Throws DamagedEntry unless the bytes are a whole entry with this key.
Entry parse_entry(std::string_view bytes, const Key& key);

}  // namespace gpucompute::detail
