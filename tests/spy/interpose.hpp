#pragma once

#include <CL/cl.h>
#include <dlfcn.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <optional>
#include <string>

#include "spy.hpp"

/// The function that the spy's own of that name hides.
#define REAL(name)                                                                         \
  [] {                                                                                     \
    spy::abort_if_forked(#name);                                                           \
    static const auto real = reinterpret_cast<decltype(&name)>(::dlsym(RTLD_NEXT, #name)); \
    return real;                                                                           \
  }()

namespace spy {

/// Any call may crash a driver in a forked child, although those that CI has survive most.
inline void abort_if_forked(const char* call) {
  static const pid_t first_caller = ::getpid();
  if (::getpid() == first_caller) return;
  std::fprintf(stderr, "spy: a forked child called %s\n", call);
  std::abort();
}

inline bool is_set(const char* variable) { return std::getenv(variable) != nullptr; }

inline std::optional<cl_ulong> number(const char* variable) {
  return is_set(variable) ? std::optional(std::stoul(std::getenv(variable))) : std::nullopt;
}

/// Does to a source what the variables ask, before the driver sees it.
std::string disturbed(std::string source);

}  // namespace spy
