#include "io/array_text.hpp"

#include <charconv>
#include <cmath>
#include <vector>

#include "core/shape.hpp"

namespace gpucompute::detail {
namespace {

constexpr std::int64_t longest_unsummarised = 1000;
constexpr std::size_t line_width = 75;

using Words = std::vector<std::string>;

std::size_t widest(const Words& words) {
  std::size_t width = 0;
  for (const auto& word : words) width = std::max(width, word.size());
  return width;
}

Words aligned(Words words, std::size_t width) {
  for (auto& word : words) word = fmt::format("{:>{}}", word, width);
  return words;
}

double rounded_to(double value, DType dtype) {
  return static_cast<double>(value_of(convert(Scalar(value), dtype)).real());
}

struct Notation {
  std::string_view sign;  // Of a positive value.
  char style;             // 'f' or 'e'.
  std::size_t most_decimals = 8;

  std::string operator()(double value, std::size_t decimals) const {
    return fmt::format(fmt::runtime(fmt::format("{{:{}#.{}{}}}", sign, decimals, style)), value);
  }

  /// The fewest that tell the value from its neighbours.
  std::size_t decimals_for(double value, DType dtype) const {
    std::size_t decimals = 0;
    for (double read = 0; decimals < most_decimals; ++decimals) {
      const auto text = Notation{"", style}(value, decimals);
      std::from_chars(text.data(), text.data() + text.size(), read);
      if (rounded_to(read, dtype) == value) break;
    }
    const auto text = (*this)(value, decimals);
    while (text[text.find('.') + decimals] == '0') --decimals;
    return decimals;
  }
};

bool needs_exponent(const std::vector<double>& values, DType dtype) {
  double least = INFINITY;
  double most = 0;
  for (const double value : values) {
    if (value == 0 || !std::isfinite(value)) continue;
    least = std::min(least, std::abs(value));
    most = std::max(most, std::abs(value));
  }
  const double limit = dtype == DType::f16 ? 1e3 : dtype == DType::f32 ? 1e6 : 1e8;
  return most >= limit || least < rounded_to(1e-4, dtype) || most / least > 1000;
}

/// Of one width, with the points in one column.
Words real_words(const std::vector<double>& values, DType dtype, std::string_view sign) {
  const Notation notation{sign, needs_exponent(values, dtype) ? 'e' : 'f'};
  std::size_t decimals = 0;
  std::size_t exponent_width = 0;
  for (const double value : values) {
    if (!std::isfinite(value)) continue;
    decimals = std::max(decimals, notation.decimals_for(value, dtype));
    const auto text = notation(value, 0);
    exponent_width = std::max(exponent_width, text.size() - text.find('.') - 1);
  }
  Words words;
  for (const double value : values) {
    if (!std::isfinite(value)) {
      words.push_back(
          fmt::format("{}{}", value < 0 ? "-" : sign, std::isnan(value) ? "nan" : "inf"));
    } else if (notation.style == 'f') {
      const auto own = notation.decimals_for(value, dtype);
      words.push_back(notation(value, own) + std::string(decimals - own, ' '));
    } else {
      auto& text = words.emplace_back(notation(value, decimals));
      text.insert(text.find('e') + 2, exponent_width - (text.size() - text.find('e')), '0');
    }
  }
  return aligned(words, widest(words));
}

Words words_of(std::span<const Scalar> values) {
  const DType dtype = values[0].dtype;
  Words words;
  if (!is_inexact(dtype)) {
    for (const auto& value : values)
      words.push_back(dtype != DType::boolean          ? describe(value)
                      : value.bytes[0] != std::byte{0} ? "True"
                                                       : "False");
    return aligned(words, dtype == DType::boolean && values.size() > 1 ? 5 : widest(words));
  }
  std::vector<double> reals;
  std::vector<double> imaginaries;
  for (const auto& value : values) {
    reals.push_back(static_cast<double>(value_of(value).real()));
    imaginaries.push_back(static_cast<double>(value_of(value).imag()));
  }
  words = real_words(reals, real_of(dtype), "");
  if (!is_complex(dtype)) return words;
  auto seconds = real_words(imaginaries, real_of(dtype), "+");
  for (std::size_t at = 0; at < words.size(); ++at)
    words[at] += seconds[at].insert(seconds[at].find_last_not_of(' ') + 1, "j");
  return words;
}

/// With all the digits that tell it from its neighbours, and no more.
std::string lone_number(double value, DType dtype, std::string_view sign,
                        std::string_view if_whole) {
  if (!std::isfinite(value)) return real_words({value}, dtype, sign)[0];
  const double size = std::abs(value), limit = dtype == DType::f16   ? 1e3
                                               : dtype == DType::f32 ? 1e6
                                                                     : 1e16;
  const Notation notation{sign, size >= limit || (size != 0 && size < 1e-4) ? 'e' : 'f', 21};
  const auto decimals = notation.decimals_for(value, dtype);
  auto text = notation(value, decimals);
  return decimals > 0 ? text
                      : text.replace(text.find('.'), 1, notation.style == 'f' ? if_whole : "");
}

/// NumPy prints a floating or complex value with no axes as Python would.
std::string lone_value(const Scalar& scalar) {
  const auto value = std::complex<double>(value_of(scalar));
  const DType part = real_of(scalar.dtype);
  if (!is_complex(scalar.dtype)) return lone_number(value.real(), part, "", ".0");
  if (value.real() == 0 && !std::signbit(value.real()))
    return lone_number(value.imag(), part, "", "") + "j";
  return fmt::format("({}{}j)", lone_number(value.real(), part, "", ""),
                     lone_number(value.imag(), part, "+", ""));
}

class Brackets {
 public:
  Brackets(const Dims& shape, Words words)
      : shape_(shape), shown_(shown_shape(shape)), words_(std::move(words)) {}

  std::string text(int axis = 0) {
    if (axis == rank_of(shape_)) return words_[next_++];
    Words parts;
    for (std::int64_t at = 0; at < shown_[axis]; ++at) {
      if (at == edge_items && shown_[axis] != shape_[axis]) parts.emplace_back("...");
      parts.push_back(text(axis + 1));
    }
    const auto indent = static_cast<std::size_t>(axis) + 1;
    const auto later_axes = shape_.size() - indent;
    const auto gap = std::string(later_axes, '\n') + std::string(indent, ' ');
    return "[" +
           (later_axes == 0 ? wrapped(parts, indent) : fmt::format("{}", fmt::join(parts, gap))) +
           "]";
  }

 private:
  /// Leaves room for the brackets on both sides.
  static std::string wrapped(const Words& words, std::size_t indent) {
    std::string text = words[0];
    auto column = indent + text.size();
    for (const auto& word : std::span(words).subspan(1)) {
      if (column + 1 + word.size() > line_width - indent) {
        text.erase(text.find_last_not_of(' ') + 1);
        text += '\n' + std::string(indent - 1, ' ');
        column = indent - 1;
      }
      text += ' ' + word;
      column += 1 + word.size();
    }
    return text;
  }

  Dims shape_, shown_;
  Words words_;
  std::size_t next_ = 0;
};

}  // namespace

Dims shown_shape(const Dims& shape) {
  if (product(shape) <= longest_unsummarised) return shape;
  Dims shown;
  for (const auto length : shape) shown.push_back(std::min(length, 2 * edge_items));
  return shown;
}

std::string array_text(const Dims& shape, std::span<const Scalar> shown) {
  if (shape.empty() && is_inexact(shown[0].dtype)) return lone_value(shown[0]);
  return shown.empty() ? "[]" : Brackets(shape, words_of(shown)).text();
}

}  // namespace gpucompute::detail
