#pragma once

#include "program/signature.hpp"
#include "program/source.hpp"

namespace gpucompute::detail {

/// Whether a kernel might read a parameter's memory as a wider type, counting on the alignment of a
/// buffer's start. It goes by the words of the source, and in doubt says that it might.
bool may_widen_pointers(const ProgramSource& source, const Signature& signature);

}  // namespace gpucompute::detail
