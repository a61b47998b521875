#pragma once

#include <string>

#define GPUCOMPUTE_API __attribute__((visibility("default")))

namespace gpucompute {

/// Ours, VkFFT's and CLBlast's.
GPUCOMPUTE_API std::string version();

/// First in every options struct, so that `sum(x, {0, 1})` fails to compile instead of misreading.
struct DesignatedOnly {};

namespace detail {
struct Internals;  // The library's way into its own handles.
}

}  // namespace gpucompute
