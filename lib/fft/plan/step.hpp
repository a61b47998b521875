#pragma once

#include <cstdint>
#include <string>

#include "core/dtypes.hpp"

namespace gpucompute::detail {

enum class StepKind : std::uint8_t {
  c2c,
  r2c,
  c2r,
  dct1,
  dct2,
  dct3,
  dct4,
  dst1,
  dst2,
  dst3,
  dst4
};

enum class Offsets : std::uint8_t { none, small, large };  // large: an index may pass 2^31.

/// A transform along one axis of dense data, seen as an array of shape (outer, length, inner).
/// Every transform is a sequence of these, so that each axis gets the settings that suit it.
struct Step {
  std::int64_t outer, length, inner;  // Of r2c and c2r, `length` is the real one and `inner` is 1.
  StepKind kind;
  bool is_double;
  bool is_inverse = false;
  bool normalizes = false;
  bool is_in_place = true;
  Offsets offsets = Offsets::none;
  /// Two real rows may share one complex transform. Each then gets the other's rounding error and
  /// NaNs, so this is only for rows that a later step mixes anyway.
  bool pairs_rows = false;
  std::uint8_t no_padding = 0;  // The bytes of a Step are a key.

  bool is_sine() const { return kind >= StepKind::dst1; }
  bool is_trigonometric() const { return kind >= StepKind::dct1; }
  /// 1 to 4, of a DCT or DST.
  int type() const { return (static_cast<int>(kind) - static_cast<int>(StepKind::dct1)) % 4 + 1; }
  /// The inverse of type 2 is type 3, and the other way round.
  int computed_type() const {
    return is_inverse && (type() == 2 || type() == 3) ? 5 - type() : type();
  }
  /// What a forward and an inverse transform together multiply by.
  std::int64_t round_trip_gain() const;

  /// Whether it needs Rader's or Bluestein's algorithm.
  bool has_large_prime_factor() const { return has_prime_factor_over(13); }
  bool has_prime_factor_over(std::int64_t bound) const;

  struct Lines {
    DType dtype;
    std::int64_t length, pitch;  // Elements in a line, and from one line to the next.
  };
  Lines input() const;
  Lines output() const;
  std::int64_t elements(const Lines& lines) const { return outer * lines.pitch * inner; }
};

/// All that scheduling needs to know of a step's kernels.
struct StepTraits {
  /// They overwrite the spectrum of a c2r step, or use the imaginary parts that a real signal
  /// cannot have.
  bool spoils_spectrum = false;
  /// They can multiply their result by any factor at no cost.
  bool takes_factor = false;
};

StepKind trigonometric_kind(bool is_sine, int type);
std::string_view to_string(StepKind kind);
/// "c2c f32 100x1024x1". Steps that differ in nothing else share their tuning.
std::string to_string(const Step& step);

}  // namespace gpucompute::detail
