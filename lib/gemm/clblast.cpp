// The one file that includes CLBlast.
#include "gemm/clblast.hpp"

#include <clblast.h>

#include "gemm/stand_ins.hpp"

namespace gpucompute::detail {
namespace {

using Parameters = std::unordered_map<std::string, std::size_t>;

/// CLBlast's caches are not safe against a first use from two threads. Behind stand-ins a call only
/// plans, so this is held briefly.
std::mutex clblast_mutex;

clblast::Precision precision_of(DType dtype) {
  using enum clblast::Precision;
  if (is_complex(dtype)) return is_double(dtype) ? kComplexDouble : kComplexSingle;
  return is_double(dtype) ? kDouble : kSingle;
}

void check_status(clblast::StatusCode status) {
  check(static_cast<cl_int>(status), "gemm in CLBlast");
}

/// Overrides last for the process, so each device needs them only when they change.
void apply(cl_device_id device, DType dtype, const Settings& settings) {
  static auto& applied = *new std::map<std::pair<cl_device_id, DType>, Settings>;
  auto& current = applied[{device, dtype}];
  if (current == settings) return;
  Parameters kernel;
  Parameters routine;
  for (const auto& [name, value] : settings)
    (name == indirect_threshold ? routine : kernel)[name] = static_cast<std::size_t>(value);
  check_status(clblast::OverrideParameters(device, "Xgemm", precision_of(dtype), kernel));
  check_status(clblast::OverrideParameters(device, "GemmRoutine", precision_of(dtype), routine));
  current = settings;
}

std::size_t leading_dimension(const Tensor& matrices) {
  const int slow = is_row_major(matrices) ? 1 : 2;
  const Dims shape = matrices.shape();
  return static_cast<std::size_t>(shape[slow] == 1 ? shape[3 - slow] : matrices.strides()[slow]);
}

bool is_stored_by(const Tensor& matrices, int fast) {
  const Dims shape = matrices.shape();
  const Dims strides = matrices.strides();
  return (shape[fast] == 1 || strides[fast] == 1) &&
         (shape[3 - fast] == 1 || strides[3 - fast] >= shape[fast]);
}

template <class T>
clblast::StatusCode gemm(const Product& product, cl_command_queue queue) {
  const auto size = [](std::int64_t value) { return static_cast<std::size_t>(value); };
  const auto scalar = [](std::complex<double> value) {
    if constexpr (std::floating_point<T>) {
      return static_cast<T>(value.real());
    } else {
      return T(value);
    }
  };
  const auto& [a, b, c, conjugates_a, conjugates_b, alpha, beta] = product;
  const auto layout = is_row_major(c) ? clblast::Layout::kRowMajor : clblast::Layout::kColMajor;
  const auto op = [&](const Tensor& operand, bool conjugates) {
    if (is_row_major(operand) == is_row_major(product.c)) return clblast::Transpose::kNo;
    return conjugates ? clblast::Transpose::kConjugate : clblast::Transpose::kYes;
  };
  if (product.batch() == 1) {
    return clblast::Gemm<T>(layout, op(a, conjugates_a), op(b, conjugates_b), size(product.m()),
                            size(product.n()), size(product.k()), scalar(alpha), memory_of(a),
                            size(a.offset()), leading_dimension(a), memory_of(b), size(b.offset()),
                            leading_dimension(b), scalar(beta), memory_of(c), size(c.offset()),
                            leading_dimension(c), &queue);
  }
  return clblast::GemmStridedBatched<T>(
      layout, op(a, conjugates_a), op(b, conjugates_b), size(product.m()), size(product.n()),
      size(product.k()), scalar(alpha), memory_of(a), size(a.offset()), leading_dimension(a),
      size(a.strides()[0]), memory_of(b), size(b.offset()), leading_dimension(b),
      size(b.strides()[0]), scalar(beta), memory_of(c), size(c.offset()), leading_dimension(c),
      size(c.strides()[0]), size(product.batch()), &queue);
}

void gemm(const Product& product, const Settings& settings, cl_device_id device,
          cl_command_queue queue) {
  const DType dtype = product.c.dtype();
  const std::scoped_lock lock(clblast_mutex);
  apply(device, dtype, settings);
  switch (dtype) {
    case DType::f32: return check_status(gemm<float>(product, queue));
    case DType::f64: return check_status(gemm<double>(product, queue));
    case DType::c64: return check_status(gemm<std::complex<float>>(product, queue));
    default: return check_status(gemm<std::complex<double>>(product, queue));
  }
}

}  // namespace

Settings clblast_defaults(const Device& device, DType dtype) {
  cl_device_id handle =
      stand_ins_work() ? stand_ins_for(device.id(), "defaults").device : device.id();
  const std::scoped_lock lock(clblast_mutex);
  Settings settings;
  for (const char* kernel : {"Xgemm", "GemmRoutine"}) {
    Parameters parameters;
    check_status(clblast::RetrieveParameters(handle, kernel, precision_of(dtype), parameters));
    for (const auto& [name, value] : parameters) settings[name] = static_cast<std::int64_t>(value);
  }
  return settings;
}

bool is_row_major(const Tensor& matrices) { return is_stored_by(matrices, 2); }

bool is_blas_layout(const Tensor& matrices) {
  return (is_stored_by(matrices, 2) || is_stored_by(matrices, 1)) &&
         (matrices.shape()[0] == 1 || matrices.strides()[0] >= 0);
}

void call_clblast(Stream& stream, const Product& product, const Settings& settings) {
  const std::array reads{history_of(product.a), history_of(product.b)};
  const std::array writes{history_of(product.c)};
  if (!stand_ins_work()) {
    stream.mark({reads, writes}, Completion::untracked);
    gemm(product, settings, stream.device().id(), stream.queue());
    stream.mark({reads, writes}, Completion::untracked);
    return;
  }
  const auto name =
      fmt::format("{}gemm {}", product.batch() > 1 ? "batched " : "", product.c.dtype());
  const auto handles = stand_ins_for(stream.device().id(), to_string(settings));
  replay_on(stream, {reads, writes}, name,
            [&] { gemm(product, settings, handles.device, handles.queue); });
}

void release_clblast_programs() {
  if (stand_ins_work()) return;
  const std::scoped_lock lock(clblast_mutex);
  clblast::ClearCache();
}

std::string clblast_version() { return GPUCOMPUTE_CLBLAST_VERSION; }

}  // namespace gpucompute::detail
