#pragma once

#include <array>
#include <string_view>

namespace gpucompute::detail {

enum class Reduction { sum, mean, min, max, argmin, argmax };

inline std::string_view name_of(Reduction reduction) {
  constexpr std::array<std::string_view, 6> names{"sum", "mean", "min", "max", "argmin", "argmax"};
  return names.at(static_cast<std::size_t>(reduction));
}

inline bool adds(Reduction reduction) { return reduction <= Reduction::mean; }
inline bool finds_place(Reduction reduction) { return reduction >= Reduction::argmin; }
inline bool seeks_minimum(Reduction reduction) {
  return reduction == Reduction::min || reduction == Reduction::argmin;
}

}  // namespace gpucompute::detail
