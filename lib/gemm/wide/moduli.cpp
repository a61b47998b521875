#include "gemm/wide/moduli.hpp"

#include <numeric>

#include "gemm/product.hpp"
#include "gemm/wide/sizes.h"

namespace gpucompute::detail {
namespace {

using Integer = __uint128_t;

/// The largest that are coprime and fit a byte. Those for complex values have a square root of -1.
constexpr std::array real_moduli{256U, 255U, 253U, 251U, 247U, 241U, 239U,
                                 233U, 229U, 227U, 223U, 217U, 211U, 199U};
constexpr std::array complex_moduli{241U, 233U, 229U, 221U, 205U, 197U, 193U, 181U,
                                    173U, 157U, 149U, 137U, 113U, 109U, 101U};

constexpr std::span<const unsigned> moduli_of(bool is_complex) {
  return is_complex ? std::span<const unsigned>(complex_moduli) : real_moduli;
}

constexpr Integer product_of(std::span<const unsigned> moduli) {
  return std::accumulate(moduli.begin(), moduli.end(), Integer{1}, std::multiplies());
}

constexpr double largest_energy(bool is_complex) {
  return 0.499 * static_cast<double>(product_of(moduli_of(is_complex)));
}

// What the bound in ozaki.cl rests on, squared.
static_assert(4 / largest_energy(false) < 0.49 * 0x1p-106 &&
              8 / largest_energy(true) < 0.49 * 0x1p-106);
// It reads the exponent of 2^-900 over this, which must be a normal number.
static_assert(std::max(largest_energy(false), largest_energy(true)) < 0x1p122);

/// The least x for which `times(x)` is `wanted` modulo `modulus`.
template <class Times>
unsigned solve(const Times& times, unsigned wanted, unsigned modulus) {
  unsigned x = 0;
  while (times(x) % modulus != wanted) ++x;
  return x;
}

std::string braced(std::initializer_list<std::string> members) {
  return fmt::format("{{{}}}", fmt::join(members, ", "));
}

std::string pieces_of(Integer value) {
  const auto piece = [&](int nth) {
    return static_cast<std::uint64_t>((value >> (nth * PIECE_BITS)) % (Integer{1} << PIECE_BITS));
  };
  return fmt::format("{}.0, {}.0, {}.0", piece(0), piece(1), piece(2));
}

/// The plane in which the imaginary unit is `unit`. That is 0 for real values.
std::string plane_of(unsigned modulus, unsigned unit, Integer all_moduli) {
  const auto weights = [&](Integer one) {
    const auto weight = [&](int limb) {
      return static_cast<unsigned>((one << (limb * LIMB_BITS)) % modulus);
    };
    return fmt::format("{{{}, {}, {}}}", weight(0), weight(1), weight(2));
  };
  // The integer that is 1 / divisor modulo this modulus, and 0 modulo the others.
  const auto share = [&](unsigned divisor) {
    const Integer others = all_moduli / modulus;
    return others * solve([&](unsigned x) { return others % modulus * divisor * x; }, 1, modulus);
  };
  // With u = x + sy and v = x - sy, x is (u + v) / 2 and y is u / 2s + v / -2s.
  const auto pieces = [](Integer value) { return braced({pieces_of(value)}); };
  return braced(
      {std::to_string(modulus), fmt::format("{}U", divide_up(std::int64_t{1} << 38, modulus)),
       braced({weights(1), weights(unit)}),
       braced({pieces(share(unit == 0 ? 1 : 2)), pieces(unit == 0 ? 0 : share(2 * unit))})});
}

}  // namespace

std::int64_t residue_planes(DType dtype) {
  return std::ssize(moduli_of(is_complex(dtype))) * parts_of(dtype);
}

std::map<std::string, Constant> residue_constants(DType dtype) {
  const auto moduli = moduli_of(is_complex(dtype));
  const Integer all_moduli = product_of(moduli);
  std::vector<std::string> planes;
  for (const auto modulus : moduli) {
    const auto unit =
        is_complex(dtype) ? solve([](unsigned x) { return x * x; }, modulus - 1, modulus) : 0;
    planes.push_back(plane_of(modulus, unit, all_moduli));
    if (is_complex(dtype)) planes.push_back(plane_of(modulus, modulus - unit, all_moduli));
  }
  return {{"PLANES", Token{fmt::format("{}", fmt::join(planes, ", "))}},
          {"MODULUS", Token{pieces_of(all_moduli)}},
          {"LARGEST_ENERGY", largest_energy(is_complex(dtype))}};
}

}  // namespace gpucompute::detail
