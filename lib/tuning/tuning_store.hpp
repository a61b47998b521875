#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "program/program_cache.hpp"

namespace gpucompute::detail {

using Settings = std::map<std::string, std::int64_t>;

/// "name=value name=value", which is also the payload of a tuning entry.
std::string to_string(const Settings& settings);

/// The settings that won a search, by device, driver and case.
class TuningStore {
 public:
  explicit TuningStore(ProgramCache& programs) : programs_(programs) {}

  std::optional<Settings> find(const std::string& tuned_case) const;
  /// Throws IoError: a lost result would waste the user's search.
  void keep(const std::string& tuned_case, const Settings& settings) const;
  /// Keeps other processes from measuring the same case meanwhile.
  BuildLock lock(const std::string& tuned_case) const;

 private:
  Manifest manifest_of(const std::string& tuned_case) const;

  ProgramCache& programs_;
};

}  // namespace gpucompute::detail
