#include "bench/gemm_bench.hpp"

#include "peers/peers.hpp"

namespace cltool {
namespace {

Workload products(GemmLibrary& engine) {
  return {[&] { engine.multiply(); }, [&] { engine.finish(); }};
}

void measure(Row& row, Rig& rig, const GemmCase& of_case, int repetitions) {
  const auto& context = rig.queue().context();
  const auto operands = of_case.operands();
  context.release_pooled_memory();
  OurGemm ours(rig, of_case, operands);
  ours.multiply();
  row.memory_bytes = context.memory_stats().active_bytes + context.memory_stats().pooled_bytes;
  row.algorithm = backend_name(ours.backend_used());
  row.error = of_case.error_of(operands, ours.result());
  if (!(row.error <= of_case.error_bound()))
    return row.mark_wrong(row.error, of_case.error_bound());
  const auto peer = gemm_peer(row, rig, of_case, operands);
  time_beside_peer(row, of_case.operations() / 1e12, products(ours),
                   peer ? std::optional(products(*peer)) : std::nullopt, repetitions);
}

}  // namespace

std::unique_ptr<GemmLibrary> gemm_peer(Row& row, Rig& rig, const GemmCase& of_case,
                                       const GemmOperands& operands) {
  if (!rig.is_nvidia() && !rig.device().is_cpu()) return nullptr;
  try {
    auto peer =
        rig.is_nvidia() ? make_cublas(rig, of_case, operands) : make_openblas(of_case, operands);
    peer->multiply();
    row.peer = rig.is_nvidia() ? "cuBLAS" : "OpenBLAS";
    row.peer_error = of_case.error_of(operands, peer->result());
    return peer;
  } catch (const Error& error) {
    row.note = error.what();
    return nullptr;
  }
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
