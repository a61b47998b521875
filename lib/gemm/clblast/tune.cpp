#include "gemm/clblast/tune.hpp"

#include "gemm/clblast/parameters.hpp"
#include "gemm/clblast/tiling.hpp"
#include "gemm/rates.hpp"
#include "ops/map.hpp"
#include "ops/reduce.hpp"
#include "runtime/host_copy.hpp"

namespace gpucompute::detail {
namespace {

/// Freivalds' check: C x against A (B x), with elementwise kernels that owe nothing to CLBlast.
bool is_right(Stream& stream, const Product& product, Clblast& clblast) {
  stream.zero(product.c);
  multiply_with_clblast(stream, product, clblast);
  const auto times = [&](const Expr& matrix, const Tensor& vector) {
    return reduce(stream, Reduction::sum, matrix * vector, {.axes = {0, 2}});
  };
  const auto x = eval(stream, random_normal({product.n()}, product.c.dtype(), 3));
  const auto expected =
      times(product.a, times(product.conjugates_b ? conj(product.b) : Expr(product.b), x));
  const double tolerance = is_double(x.dtype()) ? 1e-11 : 1e-3;
  const auto is_close = abs(times(product.c, x) - expected) <=
                        tolerance * Expr(reduce(stream, Reduction::max, abs(expected)));
  bool all_are_close = false;
  copy_to_host(stream, reduce(stream, Reduction::min, is_close), &all_are_close);
  return all_are_close;
}

}  // namespace

SearchResult tune_gemm(Stream& stream, DType dtype, std::int64_t size, Seconds limit,
                       const TrialObserver& observe) {
  auto& device = stream.device();
  device.require(dtype, "tune gemm");
  auto start = choose_gemm_settings(device, dtype);
  start[indirect_threshold] =
      std::min(start[indirect_threshold], size / 2);  // The kernel being tuned must run.
  const auto square = random_product(stream, {dtype, 1, size, size, size});
  const auto ragged = random_product(stream, {dtype, 1, size * 3 / 4 + 1, size / 2 + 7, size + 3});
  const auto measure = [&](const Settings& settings) {
    std::optional<Seconds> time;
    if (!is_sound(settings, device, dtype)) return time;
    Clblast clblast(settings);
    try {
      if (is_right(stream, square, clblast) && is_right(stream, ragged, clblast)) {
        time = median(time_repetitions(
            {[&] { multiply_with_clblast(stream, square, clblast); }, [&] { stream.finish(); }},
            5));
      }
    } catch (const OutOfMemory&) {
      time = std::nullopt;  // Other settings may need less scratch.
    } catch (const Error& error) {
      if (!is_fault_of_the_kernel(error)) throw;
    }
    observe(settings, time);
    return time;
  };
  const auto best = search(start, gemm_moves(), limit, measure);
  if (!best) fail<DeviceError>("tune: no parameters gave the right answer for gemm in {}", dtype);
  TuningStore(device.programs()).keep(gemm_tuning_case(dtype), best->settings);
  forget_rates(device, dtype);
  if (dtype == DType::f32) forget_rates(device, DType::f16);
  return *best;
}

}  // namespace gpucompute::detail
