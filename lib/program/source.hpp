#pragma once

#include <gpucompute/program.hpp>
#include <optional>
#include <string>
#include <vector>

#include "program/includes.hpp"

namespace gpucompute::detail {

enum class Origin {
  library,            // Ours, VkFFT's or CLBlast's.
  library_rewritten,  // Ours, and right only once the driver has rewritten the binary.
  user,               // Launches are checked, so the signatures are kept.
  user_spirv,
  user_opaque,  // Depends on more than its text, so it is never cached.
};

/// All that the compiler gets.
struct ProgramSource {
  std::string name;
  std::string text;
  std::string flags;
  Manifest manifest;
  Origin origin;
  /// What would keep it out of the cache, as in Expansion. Of `user_opaque`, the one thing that
  /// does.
  std::vector<std::string> obstacles = {};
};

/// Text that is complete as it stands.
ProgramSource plain_source(std::string name, std::string text, std::string flags = {},
                           Origin origin = Origin::library);

/// A file under kernels/, with warnings off: drivers print them to stderr. Files in `generated`
/// take the place of the ones that it includes.
ProgramSource library_source(const std::string& file, const BuildOptions& options = {},
                             const std::vector<SourceFile>& generated = {});

/// With the includes pasted in, unless they are sure to meet an obstacle.
ProgramSource user_source(const SourceFile& file, const BuildOptions& options);
/// Leaves the includes to the driver.
ProgramSource opaque_user_source(const SourceFile& file, const BuildOptions& options,
                                 std::string obstacle);

/// The name in messages of source that came as a string.
constexpr std::string_view unnamed_source = "<source>";

/// The text of a file under kernels/. Defined by the build.
std::string_view embedded_kernel(std::string_view file);

}  // namespace gpucompute::detail
