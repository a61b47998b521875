#include "cases/gemm_sweep.hpp"

#include "gemm/tensor_cores/engine.hpp"

namespace cltool {
namespace {

/// The cases of one dtype and one back end.
class GemmSweep {
 public:
  GemmSweep(std::vector<GemmCase>& cases, DType dtype, GemmBackend backend, bool is_cpu)
      : cases_(cases), pattern_{.dtype = dtype, .backend = backend}, is_cpu_(is_cpu) {}

  /// Every pair of ops, and the edges of each way to cut a product.
  void add_shapes() {
    for (int ops = 0; ops < 9; ++ops) {
      auto& one = add("67x45x130");
      one.batch = ops == 8 && one.dtype == DType::c64 ? 3 : 1;
      one.op_a = static_cast<Op>(ops / 3);
      one.op_b = static_cast<Op>(ops % 3);
      one.has_beta = ops == 4;
    }
    add("2x67x45x130").data = GemmData::reversed_with_gaps;
    for (const char* size : {"2x67x45x130", "2x67x46x130", "2x67x48x130"}) {
      auto& padded = add(size);
      padded.data = GemmData::padded_rows;
      padded.has_beta = true;
    }
    add("3x67x145x130").data = GemmData::shared_b;
    if (!is_cpu_) {
      auto& large = add("2x1500x1601x1555");
      large.op_a = Op::transpose;
      large.op_b = Op::none;
    }
    if (pattern_.backend == GemmBackend::native ||
        pattern_.backend == GemmBackend::native_tensor_cores) {
      add_narrow_shapes();
      add_tiles_for_vectors();
    }
    if (pattern_.backend == GemmBackend::tensor_cores) add_packed_shapes();
    if (pattern_.backend == GemmBackend::direct_f16 ||
        pattern_.backend == GemmBackend::direct_f64 || pattern_.backend == GemmBackend::ozaki)
      add_wide_shapes();
  }

  /// Unless they are large and stored as the result is, these are sums of a formula.
  void add_vectors() {
    for (const char* size : {"1x1x9001", "300x7x1x5", "1x45x130", "1031x1x2051"}) {
      add(size).has_beta = true;
      add(size).data = GemmData::reversed_with_gaps;
      if (pattern_.dtype != DType::f16) add(size).data = GemmData::i8_samples;
    }
  }

  void add_hard_data() {
    const std::int64_t side = is_cpu_ ? 40 : 700;
    if (pattern_.backend != GemmBackend::tensor_cores)
      add(std::to_string(side)).data = GemmData::not_finite;
    // These are what may be split, or rounded to integers.
    if (pattern_.dtype != DType::c64 && pattern_.dtype != DType::f32 &&
        pattern_.backend != GemmBackend::ozaki)
      return;
    for (const auto data : {GemmData::uniform, GemmData::normal, GemmData::positive,
                            GemmData::scaled_lines, GemmData::scaled_depth}) {
      for (const std::int64_t k : {1, 7, 64, 300, 4000, 100'000})
        add(fmt::format("{0}x{0}x{1}", k == 100'000 ? side / 5 : side, k)).data = data;
    }
  }

  /// Only for NVIDIA's cards: other devices may take them for zeros.
  void add_subnormals() {
    for (const char* size : {"301x203x257", "301x1x257"}) add(size).data = GemmData::subnormal;
  }

 private:
  GemmCase& add(const std::string& size) { return cases_.emplace_back(pattern_.with_size(size)); }

  void add_narrow_shapes() {
    for (const char* size : {"1", "301x7x9x5", "100x33x31x17", "5003x15x20", "17x5003x33",
                             "47x49x20011", "3x1x2051x1031", "1031x1x2051"})
      add(size);
    for (const char* size : {"50x13x13x9", "65x65x9001", "401x401x70"}) add(size).is_gram = true;
    for (const char* size : {"47x49x20011", "5003x15x20"}) add(size).has_beta = true;
    for (const char* size : {"3x150x150x20", is_cpu_ ? "401x401x20" : "4200x4200x9"}) {
      auto& gram = add(size);
      gram.is_gram = gram.has_beta = true;
    }
    if (pattern_.dtype == DType::f16) return;  // It would overflow.
    auto& correlator = add("3x65x65x9001");
    correlator.is_gram = true;
    correlator.data = GemmData::i8_samples;
    add("5003x15x20").data = GemmData::i8_samples;
  }

  /// Each width of tile and length of team, and a shared depth.
  void add_tiles_for_vectors() {
    for (const Op op_a : {Op::none, Op::adjoint}) {
      for (const char* size :
           {"4001x1x1033", "7001x1x101", "13001x1x419", "37x1x70001", "32x1x9001", "2x9001x1x35",
            "301x1x301", "301x1x2053", "150x1x4099"}) {
        auto& times_vector = add(size);
        times_vector.op_a = op_a;
        times_vector.has_beta = times_vector.batch > 1;
      }
      for (const auto data : {GemmData::reversed_with_gaps, GemmData::padded_rows,
                              GemmData::not_finite, GemmData::i8_samples}) {
        if (data == GemmData::i8_samples && pattern_.dtype == DType::f16) continue;
        auto& odd_one = add("301x1x1033");
        odd_one.op_a = op_a;
        odd_one.data = data;
      }
    }
  }

  /// Whole and ragged tiles, with rows that are aligned and not, and then a shared depth.
  void add_packed_shapes() {
    for (const char* size :
         {"3x256x384x40", "2x193x258x33", "3x129x385x70", "301x65x130x250", "2x65x129x9001"}) {
      add(size);
      add(size).has_beta = true;
    }
    add("1");
  }

  /// Whole tiles of aligned rows in each order, and the depths at which the way changes.
  void add_wide_shapes() {
    for (const Op op_a : {Op::none, Op::transpose}) {
      for (const Op op_b : {Op::none, Op::transpose}) {
        auto& one = add("3x392x520x1096");
        one.op_a = op_a;
        one.op_b = op_b;
        one.has_beta = op_a == op_b;
      }
    }
    for (const char* size : {"1", "129x257x9001", "9x9x131071", "9x9x131072"}) add(size);
    for (const char* size : {"777x777x300", "778x778x300", "776x776x304", "2x136x136x4104"}) {
      for (const bool has_beta : {false, true}) {
        auto& gram = add(size);
        gram.is_gram = true;
        gram.has_beta = has_beta;
      }
    }
    for (const char* size : {"3x393x521x200", "3x393x522x200"}) add(size).has_beta = true;
    // More tiles than work-groups, and then so many rows of them that idle ones are launched.
    for (const char* size : {"75x513x513x136", "4353x4353x136"}) add(size).is_gram = true;
  }

  std::vector<GemmCase>& cases_;
  GemmCase pattern_;
  bool is_cpu_;
};

std::vector<GemmBackend> backends_with_matrix_instructions(DType dtype) {
  std::vector backends{GemmBackend::native_tensor_cores};
  if (detail::suits_tensor_cores(dtype)) backends.push_back(GemmBackend::tensor_cores);
  if (dtype == DType::f16) backends.push_back(GemmBackend::direct_f16);
  if (dtype == DType::f64) backends.push_back(GemmBackend::direct_f64);
  if (is_double(dtype)) backends.push_back(GemmBackend::ozaki);
  return backends;
}

}  // namespace

std::vector<GemmCase> gemm_sweep(detail::Device& device) {
  std::vector<GemmCase> cases;
  for (const auto dtype : {DType::c64, DType::f32, DType::f16, DType::f64, DType::c128}) {
    if (is_double(dtype) && !device.info().has_f64) continue;
    const auto on = [&](GemmBackend backend) {
      return GemmSweep(cases, dtype, backend, device.is_cpu());
    };
    on(GemmBackend::clblast).add_shapes();
    on(GemmBackend::native).add_shapes();
    on(GemmBackend::automatic).add_vectors();
    on(GemmBackend::automatic).add_hard_data();
    if (device.capabilities().matrix_instructions == detail::MatrixInstructions::emulated) continue;
    for (const auto backend : backends_with_matrix_instructions(dtype)) {
      on(backend).add_shapes();
      on(backend).add_hard_data();
      on(backend).add_subnormals();
    }
  }
  return cases;
}

}  // namespace cltool
