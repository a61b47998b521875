#pragma once

#include <map>
#include <string>

namespace gpucompute::detail {

/// Makes the shared library that holds `member` call these functions in place of the ones that it
/// imports by those names. No other part of the process is affected. Throws Unsupported if it
/// cannot.
void redirect_imports(const void* member,
                      const std::map<std::string, void*, std::less<>>& replacements);

}  // namespace gpucompute::detail
