#pragma once

#include <gpucompute/gpucompute.hpp>
#include <nlohmann/json.hpp>

#include "api/context_state.hpp"
#include "core/temporary_folder.hpp"
#include "core/text.hpp"
#include "opencl/vendors.hpp"
#include "tuning/search.hpp"

namespace cltool {

using namespace gpucompute;

// The internals that most commands need. Any other is named in full where it is used.
using detail::contains;
using detail::fail;
using detail::format_bytes;
using detail::is_complex;
using detail::is_double;
using detail::lowercase;
using detail::parse_integer;
using detail::product;
using detail::rank_of;
using detail::Seconds;
using detail::split;
using detail::Step;
using detail::StepKind;

using detail::Workload;
// Both, or the first would hide the second.
using detail::to_string;
using gpucompute::to_string;

using Json = nlohmann::ordered_json;

/// Never throws on text that is not UTF-8.
std::string dump(const Json& json, int indent = -1);
void print_json(const Json& json);

/// "100x1024".
Dims parse_shape(const std::string& text);
std::string format_shape(const Dims& shape);
std::string format_seconds(double seconds);
/// Without control characters, so that text from a file cannot steer a terminal or break a line.
std::string one_line(std::string_view text);

/// Opens its device at first use, so that a process can fork its workers before any driver starts.
class Rig {
 public:
  explicit Rig(ContextOptions options) : options_(std::move(options)) {}
  const ContextOptions& options() const { return options_; }
  Queue& queue();
  detail::Stream& stream() { return detail::Internals::stream(queue()); }
  detail::Device& device() { return stream().device(); }
  bool is_nvidia() { return detail::is_nvidia(device().info()); }

 private:
  ContextOptions options_;
  std::optional<Queue> queue_;
};

}  // namespace cltool
