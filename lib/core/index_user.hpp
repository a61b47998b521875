#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace gpucompute::detail {

/// The call that an index was given to. A kernel that finds the index bad reports this number.
enum class IndexUser : std::int32_t { take, take_along_axis, scatter };

inline std::string_view name_of(IndexUser user) {
  constexpr std::array<std::string_view, 3> names{"take", "take_along_axis", "scatter"};
  return names.at(static_cast<std::size_t>(user));
}

}  // namespace gpucompute::detail
