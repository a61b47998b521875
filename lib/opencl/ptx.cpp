#include "opencl/ptx.hpp"

#include "core/errors.hpp"
#include "core/text.hpp"
#include "opencl/driver.hpp"

namespace gpucompute::detail {
namespace {

/// OpenCL C cannot target sm_90a, so kernels hide its instructions in PTX comments that start so.
constexpr std::string_view hopper_marker = "//@sm_90a ";

}  // namespace

std::string ptx_target(int architecture) {
  // Only the chip-specific target lets the assembler place more than 48 KiB of local memory.
  return fmt::format("sm_{}{}", architecture, architecture >= 90 ? "a" : "");
}

bool asks_for_ptx_edits(std::string_view text, std::string_view flags) {
  return contains(text, hopper_marker) || contains(flags, resident_groups_flag);
}

std::string rewrite_ptx(std::string ptx, int architecture, std::string_view flags) {
  ptx = replace_all(std::move(ptx), hopper_marker, "");
  ptx = replace_all(std::move(ptx), fmt::format(".target sm_{},", architecture),
                    fmt::format(".target {},", ptx_target(architecture)));
  const auto at = flags.find(resident_groups_flag);
  if (at == std::string_view::npos) return ptx;
  const auto rest = flags.substr(at + resident_groups_flag.size());
  return replace_all(std::move(ptx), ".reqntid",
                     fmt::format(".minnctapersm {}\n.reqntid", rest.substr(0, rest.find(' '))));
}

}  // namespace gpucompute::detail
