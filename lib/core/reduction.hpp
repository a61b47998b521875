#pragma once

#include <array>
#include <string_view>

namespace gpucompute::detail {

enum class Reduction { sum, mean, prod, any, all, min, max, argmin, argmax };

inline std::string_view name_of(Reduction reduction) {
  constexpr std::array<std::string_view, 9> names{"sum", "mean", "prod",   "any",   "all",
                                                  "min", "max",  "argmin", "argmax"};
  return names.at(static_cast<std::size_t>(reduction));
}

inline bool adds(Reduction reduction) { return reduction <= Reduction::mean; }
/// Whether it picks one of the elements, and so needs one.
inline bool picks(Reduction reduction) { return reduction >= Reduction::min; }
inline bool finds_place(Reduction reduction) { return reduction >= Reduction::argmin; }
inline bool seeks_minimum(Reduction reduction) {
  return reduction == Reduction::min || reduction == Reduction::argmin;
}

}  // namespace gpucompute::detail
