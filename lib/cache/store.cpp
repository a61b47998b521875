#include "cache/store.hpp"

#include <set>

#include "core/errors.hpp"

namespace gpucompute::detail {
namespace {

std::vector<std::string> differences(const Manifest& stored, const Manifest& wanted) {
  std::set<std::string> names;
  for (const auto* manifest : {&stored, &wanted}) {
    for (const auto& [name, value] : *manifest) names.insert(name);
  }
  std::vector<std::string> found;
  for (const auto& name : names) {
    const auto before = stored.contains(name) ? stored.at(name) : "unset";
    const auto now = wanted.contains(name) ? wanted.at(name) : "unset";
    if (before == now) continue;
    if (name.starts_with("header ")) {
      found.push_back(name + " changed");
    } else if (name == "driver" || name == "device" || name == "platform") {
      found.push_back(fmt::format("another {} ({}, was {})", name, now, before));
    } else {
      found.push_back(fmt::format("{} changed ({}, was {})", name, now, before));
    }
  }
  return found;
}

}  // namespace

Store::Store(const CacheOptions& options) : settings_(resolve(options)) {
  if (settings_.mode == CacheMode::off) return;
  for (const auto& path : settings_.bundles) {
    try {
      bundles_.emplace_back(path);
    } catch (const IoError& error) {
      warn_once(path.string(), fmt::format("ignoring a cache bundle: {}", error.what()));
    }
  }
  if (settings_.dir.empty()) {
    if (settings_.mode == CacheMode::read_write) warn("HOME and GPUCOMPUTE_CACHE_DIR are not set");
    return;
  }
  try {
    Folder folder(settings_.dir, settings_.max_bytes);
    folder.check_private();
    folder_ = std::move(folder);
  } catch (const IoError& error) {
    warn(error.what());
  }
}

Store::Lookup Store::find(Shelf shelf, const Key& key,
                          const std::function<bool(const Entry&)>& accept) const {
  Lookup lookup;
  const auto take = [&](const auto& read) {
    try {
      const std::optional<std::string> bytes = read();
      if (!bytes) return false;
      auto entry = parse_entry(*bytes, key);
      if (accept && !accept(entry)) throw DamagedEntry("the driver refused it");
      lookup.entry = std::move(entry);
    } catch (const IoError& error) {
      lookup.rejection = error.what();
    }
    return lookup.entry.has_value();
  };
  const auto from_folder = [&] {
    folder_->check_private();  // It may have been made by someone else since the last look.
    return folder_->read(shelf, key);
  };
  if (folder_ && take(from_folder)) {
    if (is_writable()) folder_->mark_used(shelf, key);
    return lookup;
  }
  for (const auto& bundle : bundles_) {
    if (take([&] { return bundle.find(key); })) break;
  }
  return lookup;
}

bool Store::put(const Entry& entry) {
  if (settings_.mode != CacheMode::read_write) return false;
  try {
    if (folder_) {
      folder_->write(shelf_of(entry.kind), key_of(entry.manifest), serialize(entry));
      return true;
    }
  } catch (const IoError& error) {
    warn(error.what());
  }
  ++failed_writes_;
  return false;
}

BuildLock Store::lock(const Key& key, const std::string& name) const {
  return is_writable() ? folder_->lock(key, name) : BuildLock();
}

std::string Store::explain_miss(const Manifest& manifest) const {
  if (settings_.mode == CacheMode::off) return "the cache is off";
  std::vector<Key> keys;
  if (folder_) {
    for (const auto& file : folder_->list(Shelf::kernels)) keys.push_back(file.key);
  }
  for (const auto& bundle : bundles_) std::ranges::copy(bundle.keys(), std::back_inserter(keys));

  std::vector<std::string> closest;
  for (const auto& key : keys) {
    // Declining each entry keeps this look from counting as a use.
    find(Shelf::kernels, key, [&](const Entry& entry) {
      if (entry.kind != EntryKind::program) return false;
      const auto source = entry.manifest.find("source");
      const bool same_source =
          source != entry.manifest.end() && source->second == manifest.at("source");
      auto found = differences(entry.manifest, manifest);
      if (same_source && (closest.empty() || found.size() < closest.size()))
        closest = std::move(found);
      return false;
    });
  }
  return closest.empty() ? "new source" : fmt::format("{}", fmt::join(closest, "; "));
}

void Store::warn(std::string_view cause) const {
  warn_once(settings_.dir.string(), fmt::format("kernels are cached in memory only: {}", cause));
}

}  // namespace gpucompute::detail
