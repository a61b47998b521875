#include "bench/gemm_bench.hpp"

#include "bench/shape_sampler.hpp"
#include "peers/peers.hpp"

namespace cltool {
namespace {

Workload products(GemmLibrary& engine) {
  return {[&] { engine.multiply(); }, [&] { engine.finish(); }};
}

/// Another routine takes gemm's place if it is faster, and within the error that we are allowed.
std::unique_ptr<GemmLibrary> fastest_peer(Row& row, Rig& rig, const GemmCase& of_case,
                                          const GemmOperands& operands) {
  auto fastest = gemm_peer(row, rig, of_case, operands, BlasRoutine::gemm);
  const auto routines = routines_for(of_case);
  if (!fastest || routines.size() == 1) return fastest;
  const auto time_of = [](GemmLibrary& peer) {
    return detail::median(detail::time_repetitions(products(peer), 3));
  };
  auto least = time_of(*fastest);
  for (const auto routine : std::span(routines).subspan(1)) {
    Row trial;
    auto peer = gemm_peer(trial, rig, of_case, operands, routine);
    if (!peer || !(trial.peer_error <= of_case.error_bound())) continue;
    const auto time = time_of(*peer);
    if (time >= least) continue;
    least = time;
    fastest = std::move(peer);
    row.peer_error = trial.peer_error;
    row.note = fmt::format("beside {}", blas_name(routine, of_case.dtype));
  }
  return fastest;
}

enum class Family { small, tall, flat, deep, vector, gram, count };

GemmCase draw_case(GemmCase one, Family family, ShapeSampler& sampler) {
  const auto elements = sampler.draw_elements();
  const auto short_side = [&] { return sampler.draw({8, family == Family::small ? 128 : 256}); };
  for (auto* side : {&one.m, &one.n, &one.k}) *side = short_side();
  const bool is_transposed = short_side() % 2 == 0;
  one.op_b = is_transposed ? Op::adjoint : Op::none;
  if (family == Family::tall) one.m = elements / (one.n + one.k);
  if (family == Family::flat) one.n = elements / (one.m + one.k);
  if (family == Family::deep) one.k = elements / (one.m + one.n);
  if (family == Family::vector) {
    const auto side = std::llround(std::sqrt(elements));
    one.m = sampler.draw({side / 8, side * 8});
    std::tie(one.n, one.k) = std::pair(1, elements / one.m);
    std::tie(one.op_a, one.op_b) = std::pair(is_transposed ? Op::transpose : Op::none, Op::none);
  }
  if (family == Family::gram) {
    one.is_gram = true;
    one.op_b = Op::adjoint;
    one.n = one.m;
    one.k = sampler.draw({256, elements / one.m});
  }
  const auto each = (one.m + (one.is_gram ? 0 : one.n)) * one.k + one.m * one.n;
  one.batch = std::max<std::int64_t>(elements / each, 1);
  return one;
}

void measure(Row& row, Rig& rig, const GemmCase& of_case, int repetitions) {
  const auto& context = rig.queue().context();
  const auto operands = of_case.operands();
  context.release_pooled_memory();
  OurGemm ours(rig, of_case, operands);
  ours.multiply();
  row.memory_bytes = context.memory_stats().active_bytes + context.memory_stats().pooled_bytes;
  row.algorithm = detail::to_string(ours.backend_used());
  row.error = of_case.error_of(operands, ours.result());
  if (!(row.error <= of_case.error_bound()))
    return row.mark_wrong(row.error, of_case.error_bound());
  const auto peer = fastest_peer(row, rig, of_case, operands);
  time_beside_peer(row, of_case.operations() / 1e12, products(ours),
                   peer ? std::optional(products(*peer)) : std::nullopt, repetitions);
}

}  // namespace

std::unique_ptr<GemmLibrary> gemm_peer(Row& row, Rig& rig, const GemmCase& of_case,
                                       const GemmOperands& operands, BlasRoutine routine) {
  if (!rig.is_nvidia() && !rig.device().is_cpu()) return nullptr;
  try {
    auto peer = rig.is_nvidia() ? make_cublas(rig, of_case, operands, routine)
                                : make_openblas(of_case, operands, routine);
    peer->multiply();
    row.peer = rig.is_nvidia() ? "cuBLAS" : "OpenBLAS";
    row.peer_error = of_case.error_of(operands, peer->result());
    return peer;
  } catch (const Error& error) {
    row.note = error.what();
    return nullptr;
  }
}

std::vector<GemmCase> sampled_gemm_cases(const std::vector<DType>& dtypes, GemmBackend backend,
                                         bool is_cpu, int count, std::uint64_t seed) {
  constexpr auto families = static_cast<int>(Family::count);
  std::mt19937_64 seeds(seed);
  std::vector<GemmCase> cases;
  for (int at = 0; at < count; ++at) {
    const DType dtype = dtypes[static_cast<std::size_t>(at / families) % dtypes.size()];
    ShapeSampler sampler(seeds(), dtype, is_cpu);
    cases.push_back(draw_case({.dtype = dtype, .backend = backend},
                              static_cast<Family>(at % families), sampler));
  }
  return cases;
}

Sweep gemm_sweep(Rig& rig, const std::vector<GemmCase>& cases, int repetitions) {
  Sweep sweep;
  for (const auto& of_case : cases) {
    sweep.cases.push_back(
        {{.name = of_case.name(),
          .group = gpucompute::to_string(of_case.dtype),
          .length = of_case.n,
          .unit = "TFLOP/s"},
         [&rig, of_case, repetitions](Row& row) { measure(row, rig, of_case, repetitions); }});
  }
  return sweep;
}

std::string format_runtimes(const std::vector<Row>& rows) {
  std::size_t lines = 0;
  for (const auto& row : rows) lines = std::max(lines, row.repetitions.size());
  std::string text;
  for (std::size_t line = 0; line <= lines; ++line) {
    std::vector<std::string> cells;
    for (const auto& row : rows) {
      const auto size = split(row.name, ' ').at(1);
      if (line == 0) {
        cells.push_back(size == format_shape(detail::filled(3, row.length))
                            ? std::to_string(row.length)
                            : size);
      } else {
        cells.push_back(
            line <= row.repetitions.size() ? fmt::format("{:.9f}", row.repetitions[line - 1]) : "");
      }
    }
    text += fmt::format("{}\n", fmt::join(cells, "\t"));
  }
  return text;
}

}  // namespace cltool
