// Loaded with LD_PRELOAD, this acts as an NFS client does: a cache entry that was once missing
// stays missing for this process until it opens the entry's folder.
#include <dlfcn.h>

#include <cerrno>
#include <cstdarg>
#include <filesystem>
#include <mutex>
#include <set>

extern "C" int open(const char* name, int flags, ...) {
  static auto& missing = *new std::set<std::filesystem::path>;
  static std::mutex mutex;
  std::va_list rest;
  va_start(rest, flags);
  const auto mode = va_arg(rest, unsigned);
  va_end(rest);

  const std::filesystem::path path = name;
  const std::scoped_lock lock(mutex);
  std::erase_if(missing, [&](const auto& entry) { return entry.parent_path() == path; });
  if (missing.contains(path)) return errno = ENOENT, -1;
  const int descriptor = reinterpret_cast<int (*)(const char*, int, ...)>(
      ::dlsym(RTLD_NEXT, "open"))(name, flags, mode);
  if (descriptor < 0 && errno == ENOENT && path.extension() == ".entry") missing.insert(path);
  return descriptor;
}
