#pragma once

#include <cstdint>
#include <list>
#include <mutex>
#include <string>
#include <string_view>
#include <type_traits>
#include <unordered_map>

namespace gpucompute::detail {

/// The bytes of a struct with no padding, for use as a key.
template <class T>
requires std::has_unique_object_representations_v<T> std::string_view bytes_of(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

/// A thread-safe map that drops its least recently used values. `Value{}` stands for "absent".
template <class Value>
class LruCache {
 public:
  explicit LruCache(std::size_t max_count, std::uint64_t max_bytes = UINT64_MAX)
      : max_count_(max_count), max_bytes_(max_bytes) {}

  Value find(std::string_view key) {
    const std::scoped_lock lock(mutex_);
    if (!items_.empty() && items_.front().key == key) return items_.front().value;  // No hash.
    const auto found = index_.find(key);
    if (found == index_.end()) return {};
    items_.splice(items_.begin(), items_, found->second);
    return found->second->value;
  }

  /// Replaces a value that is already there. The newest value stays even if it alone is too large.
  /// Returns whether any value had to go.
  bool insert(std::string_view key, Value value, std::uint64_t bytes = 0) {
    Items dropped;  // Destroyed after the lock is released.
    const std::scoped_lock lock(mutex_);
    if (const auto old = index_.find(key); old != index_.end()) drop(old->second, dropped);
    items_.push_front({std::string(key), std::move(value), bytes});
    index_.emplace(items_.front().key, items_.begin());
    bytes_ += bytes;
    while (items_.size() > 1 && (items_.size() > max_count_ || bytes_ > max_bytes_)) {
      drop(std::prev(items_.end()), dropped);
    }
    return !dropped.empty();
  }

  void clear() {
    Items dropped;
    const std::scoped_lock lock(mutex_);
    index_.clear();
    dropped.swap(items_);
    bytes_ = 0;
  }

 private:
  struct Item {
    std::string key;
    Value value;
    std::uint64_t bytes;
  };
  using Items = std::list<Item>;

  void drop(typename Items::iterator item, Items& dropped) {
    bytes_ -= item->bytes;
    index_.erase(item->key);
    dropped.splice(dropped.end(), items_, item);
  }

  std::size_t max_count_;
  std::uint64_t max_bytes_;
  std::uint64_t bytes_ = 0;
  std::mutex mutex_;
  Items items_;
  std::unordered_map<std::string_view, typename Items::iterator> index_;
};

}  // namespace gpucompute::detail
