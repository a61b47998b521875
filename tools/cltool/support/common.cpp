#include "support/common.hpp"

namespace cltool {

std::string dump(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}
void print_json(const Json& json) { fmt::print("{}\n", dump(json, 2)); }

Dims parse_shape(const std::string& text) {
  const auto crossed = detail::replace_all(lowercase(text), "×", "x");
  if (contains(crossed, "x") && contains(crossed, ","))
    fail("'{}' is not a shape; put blanks between shapes, not commas", text);
  const auto plain = detail::replace_all(crossed, ",", "x");
  const auto parts = split(plain, 'x');
  Dims shape;
  for (const auto& part : parts) shape.push_back(parse_integer(detail::trim(part)).value_or(0));
  if (std::ssize(parts) != std::ranges::count(plain, 'x') + 1 || std::ranges::min(shape) < 1) {
    fail("'{}' is not a shape; write lengths of at least 1, such as 100x1024", text);
  }
  detail::check_shape(shape, DType::c128, "shape");
  return shape;
}

std::string format_shape(const Dims& shape) { return fmt::format("{}", fmt::join(shape, "x")); }

std::string format_seconds(double seconds) {
  if (seconds < 1e-3) return fmt::format("{:.2f} us", seconds * 1e6);
  return seconds < 1 ? fmt::format("{:.3f} ms", seconds * 1e3) : fmt::format("{:.2f} s", seconds);
}

std::string one_line(std::string_view text) {
  std::string line(detail::trim(text));
  std::ranges::replace_if(
      line, [](unsigned char letter) { return letter < ' ' || letter == 127; }, ' ');
  return line;
}

Queue& Rig::queue() {
  if (!queue_) queue_.emplace(Context(options_));
  return *queue_;
}

}  // namespace cltool
