#include "core/errors.hpp"

#include <cstdio>
#include <mutex>
#include <set>

namespace gpucompute::detail {

void warn_once(const std::string& topic, std::string_view message) {
  // Never destroyed, because a static Context may warn while the program exits.
  static auto& said = *new std::set<std::string>;
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  if (!said.insert(topic).second) return;
  std::fputs(fmt::format("gpucompute: warning: {}\n", message).c_str(), stderr);
}

}  // namespace gpucompute::detail
