// Edits to the PTX that NVIDIA's compiler makes of a kernel, for what OpenCL C cannot say.
#pragma once

#include <string>

namespace gpucompute::detail {

/// What to assemble for. `architecture` is 90 for compute capability 9.0.
std::string ptx_target(int architecture);

/// Whether a source or its PTX, built with these flags, asks for more than a change of target.
bool asks_for_ptx_edits(std::string_view text, std::string_view flags);

/// Aims the PTX at `ptx_target`, reveals its instructions for sm_90a, and limits its registers if
/// `flags` has `resident_groups_flag`.
std::string rewrite_ptx(std::string ptx, int architecture, std::string_view flags);

}  // namespace gpucompute::detail
