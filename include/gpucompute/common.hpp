/// @file
/// The version, and what all headers share.
#pragma once

#include <string>

/// Exports a name from the shared library.
#define GPUCOMPUTE_API __attribute__((visibility("default")))

/// The whole library. A Context opens a device, a Tensor holds data there, an Expr is a formula
/// over tensors, and a Queue runs the work.
namespace gpucompute {

/// The versions of the library, VkFFT and CLBlast, as one line of text.
GPUCOMPUTE_API std::string version();

/// First in every options struct, so that `sum(x, {0, 1})` fails to compile instead of misreading.
struct DesignatedOnly {};

namespace detail {
struct Internals;  // The library's way into its own handles.
}

}  // namespace gpucompute
