#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <stdexcept>
#include <type_traits>

namespace gpucompute::detail {

/// A bounded vector that neither allocates nor touches its unused slots, for the launch path.
template <class T, std::size_t Capacity>
class InlineVector {
  static_assert(std::is_trivially_destructible_v<T>);

 public:
  InlineVector() {}  // `= default` would let `{}` zero it.
  InlineVector(const InlineVector&) = delete;
  InlineVector& operator=(const InlineVector&) = delete;

  T& push_back(const T& value) { return *std::construct_at(next_slot(), value); }
  /// From an aggregate's members. Copying a struct that was only just written stalls a processor.
  template <class... Members>
  T& emplace_back(const Members&... members) {
    return *new (next_slot()) T{members...};
  }

  T* begin() { return reinterpret_cast<T*>(storage_.data()); }
  const T* begin() const { return reinterpret_cast<const T*>(storage_.data()); }
  T* end() { return begin() + size_; }
  const T* end() const { return begin() + size_; }
  T& operator[](std::size_t index) { return begin()[index]; }
  const T& operator[](std::size_t index) const { return begin()[index]; }
  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }

 private:
  T* next_slot() {
    if (size_ == Capacity) throw std::length_error("gpucompute: InlineVector is full");
    return begin() + size_++;
  }

  alignas(T) std::array<std::byte, sizeof(std::array<T, Capacity>)> storage_;
  std::size_t size_ = 0;
};

}  // namespace gpucompute::detail
