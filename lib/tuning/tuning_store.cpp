#include "tuning/tuning_store.hpp"

#include "core/errors.hpp"
#include "core/text.hpp"

namespace gpucompute::detail {

std::string to_string(const Settings& settings) {
  std::string text;
  for (const auto& [name, value] : settings)
    text += fmt::format("{}{}={}", text.empty() ? "" : " ", name, value);
  return text;
}

std::optional<Settings> TuningStore::find(const std::string& tuned_case) const {
  const auto entry = programs_.store().find(Shelf::tuning, key_of(manifest_of(tuned_case))).entry;
  if (!entry) return std::nullopt;
  Settings settings;
  for (const auto& word : split(entry->payload, ' ')) {
    const auto equals = word.find('=');
    const auto value = parse_integer(std::string_view(word).substr(equals + 1));
    if (equals == std::string::npos || !value) return std::nullopt;
    settings[word.substr(0, equals)] = *value;
  }
  return settings;
}

void TuningStore::keep(const std::string& tuned_case, const Settings& settings) const {
  auto& store = programs_.store();
  if (!store.put({.kind = EntryKind::tuning,
                  .name = tuned_case,
                  .manifest = manifest_of(tuned_case),
                  .payload = to_string(settings)})) {
    fail<IoError>("tune: cannot store '{}' in the cache folder '{}', whose mode is {}",
                  to_string(settings), store.settings().dir.string(),
                  to_string(store.settings().mode));
  }
}

BuildLock TuningStore::lock(const std::string& tuned_case) const {
  return programs_.store().lock(key_of(manifest_of(tuned_case)), tuned_case);
}

Manifest TuningStore::manifest_of(const std::string& tuned_case) const {
  auto manifest = programs_.identity();
  manifest["tuning 1"] = tuned_case;  // The number is the version of the payload and of case names.
  return manifest;
}

}  // namespace gpucompute::detail
