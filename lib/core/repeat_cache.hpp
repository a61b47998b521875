#pragma once

#include <array>
#include <atomic>

#include "core/lru.hpp"

namespace gpucompute::detail {

/// An LRU cache that takes a value only when its key comes a second time. So keys that never come
/// back, as those of a window that slides along an array, cost little and push out nothing.
template <class Value>
class RepeatCache {
 public:
  Value find(std::string_view key) { return values_.find(key); }
  /// Whether an earlier call had this key, and so a value for it is worth keeping.
  bool has_come_back(std::string_view key) {
    // Each hash has two places, so that two keys in turn hardly ever erase each other.
    const auto hash = std::hash<std::string_view>()(key);
    bool is_repeat = false;
    for (const auto place : {hash, hash >> 32})
      is_repeat |=
          offered_[place % offered_.size()].exchange(hash, std::memory_order_relaxed) == hash;
    return is_repeat;
  }
  void insert(std::string_view key, const Value& value) { values_.insert(key, value); }
  void offer(std::string_view key, const Value& value) {
    if (has_come_back(key)) insert(key, value);
  }
  void clear() { values_.clear(); }

 private:
  LruCache<Value> values_{256};
  std::array<std::atomic<std::size_t>, 512> offered_{};
};

}  // namespace gpucompute::detail
