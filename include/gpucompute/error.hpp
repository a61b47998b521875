/// @file
/// The exceptions. Each message names the operation, the bad value and what would be accepted.
#pragma once

#include <gpucompute/common.hpp>
#include <stdexcept>
#include <string>

namespace gpucompute {

/// The base of all the library's exceptions.
struct GPUCOMPUTE_API Error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// A bad shape, dtype, axis, argument or option. No tensor has changed, unless it reports a bad
/// index, which only the device could find.
struct GPUCOMPUTE_API InvalidArgument : Error {
  using Error::Error;
};

/// No device matches. The message lists those that do exist.
struct GPUCOMPUTE_API DeviceNotFound : Error {
  using Error::Error;
};

/// The device lacks f64, SPIR-V or a forced back end; or the process is a forked child, or needs a
/// compiler while it exits.
struct GPUCOMPUTE_API Unsupported : Error {
  using Error::Error;
};

/// The device or the host has no room. The Context stays usable.
struct GPUCOMPUTE_API OutOfMemory : Error {
  using Error::Error;
};

/// A file is missing or damaged, or cannot be written.
struct GPUCOMPUTE_API IoError : Error {
  using Error::Error;
};

/// A program does not compile. The message holds the log, with the user's file:line.
struct GPUCOMPUTE_API BuildError : Error {
  using Error::Error;
};

/// A program would have to be compiled under CacheMode::require.
struct GPUCOMPUTE_API CacheMiss : BuildError {
  using BuildError::BuildError;
};

/// The driver failed a call, or computed a wrong answer.
struct GPUCOMPUTE_API DeviceError : Error {
  using Error::Error;
  /// With OpenCL's status as `code`.
  DeviceError(const std::string& message, int code) : Error(message), code_(code) {}

  /// OpenCL's status, or 0 if the driver reported none.
  int code() const { return code_; }

 private:
  int code_ = 0;
};

}  // namespace gpucompute
