#pragma once

#include <dlfcn.h>

#include <string>
#include <vector>

namespace gpucompute::detail {

/// A library that may be missing at run time. It stays loaded until the process ends.
class SharedLibrary {
 public:
  /// Loads the first of `names` that exists.
  explicit SharedLibrary(const std::vector<std::string>& names) {
    for (const auto& name : names) {
      if (handle_ == nullptr) handle_ = ::dlopen(name.c_str(), RTLD_NOW);
    }
  }
  explicit operator bool() const { return handle_ != nullptr; }

  /// Null if the library or the function is missing.
  template <class Function>
  Function* find(const std::string& name) const {
    return handle_ != nullptr ? reinterpret_cast<Function*>(::dlsym(handle_, name.c_str()))
                              : nullptr;
  }

  /// For functions that return 0 on success. The arguments' types must be the function's own.
  template <class... Args>
  bool succeeds(const std::string& name, Args... args) const {
    auto* function = find<int(Args...)>(name);
    return function != nullptr && function(args...) == 0;
  }

 private:
  void* handle_ = nullptr;
};

}  // namespace gpucompute::detail
