#pragma once

#include <functional>
#include <gpucompute/dtype.hpp>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "opencl/opencl.hpp"

namespace gpucompute::detail {

// Cache entries store the numbers of these two.
enum class Space { unknown = 0, value = 1, global = 2, constant = 3, local = 4 };

enum class TypeClass {
  unknown = 0,  // The driver would not say, so anything is accepted.
  numeric = 1,  // A scalar or a vector of `element`.
  record = 2,
  opaque = 3,  // An image or a sampler, which no argument matches.
};

/// Of a pointer, the type fields describe what it points to.
struct Parameter {
  std::string name;
  std::string type_name = {};
  Space space = Space::unknown;
  bool is_const = false;
  TypeClass type_class = TypeClass::unknown;
  DType element = DType::u8;
  std::size_t lanes = 1;
  std::size_t bytes = 0;  // Of a value; 0 if unknown.
};

using Signature = std::vector<Parameter>;
using Signatures = std::map<std::string, Signature>;

/// As the kernel declares it: "global const float* in".
std::string declaration_of(const Parameter& parameter);

/// Builds a program's source again with more text after it, or gives nothing if that fails.
using BuildWithSuffix = std::function<std::optional<cl::Program>(const std::string&)>;

/// `program` must be fresh from source, since binaries forget their parameters. Drivers name a
/// typedef without resolving it, so `build_with` asks the compiler.
Signatures read_signatures(const cl::Program& program, const cl::Device& device, bool has_f64,
                           const BuildWithSuffix& build_with);

/// What a program's cache entry holds besides its binary.
struct ProgramMetadata {
  std::string log;
  Signatures signatures;
};
std::string serialize(const ProgramMetadata& metadata);
std::optional<ProgramMetadata> parse_metadata(const std::string& text);

}  // namespace gpucompute::detail
