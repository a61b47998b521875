// The one file that includes CLBlast.
#include "gemm/clblast/library.hpp"

#include <clblast.h>

#include "gemm/clblast/stand_ins.hpp"

namespace gpucompute::detail {
namespace {

using Parameters = std::unordered_map<std::string, std::size_t>;

/// Every call into CLBlast is made under this lock, because its caches are not safe against a first
/// use from two threads. It only plans, so the lock is held briefly.
std::unique_lock<std::mutex> lock_clblast() {
  static std::mutex mutex;
  static std::once_flag once;
  std::call_once(once, redirect_clblast,
                 reinterpret_cast<const void*>(clblast::OverrideParameters));
  return std::unique_lock(mutex);
}

clblast::Precision precision_of(DType dtype) {
  using enum clblast::Precision;
  if (is_complex(dtype)) return is_double(dtype) ? kComplexDouble : kComplexSingle;
  return is_double(dtype) ? kDouble : kSingle;
}

void check_status(clblast::StatusCode status) {
  check(static_cast<cl_int>(status), "gemm in CLBlast");
}

Parameters retrieve(cl_device_id device, const char* kernel, DType dtype) {
  Parameters parameters;
  check_status(clblast::RetrieveParameters(device, kernel, precision_of(dtype), parameters));
  return parameters;
}

/// CLBlast chooses by the device's name, and never looks at its limits. These are the kernels that
/// Settings do not cover.
void fit_small_kernels(cl_device_id stand_in, const Device& device, DType dtype) {
  const auto side = static_cast<std::size_t>(modest_group_side(device));
  const auto fit = [&](const char* kernel, const auto& items_and_elements,
                       const Parameters& modest) {
    auto parameters = retrieve(stand_in, kernel, dtype);
    const auto [items, local_elements] = items_and_elements(parameters);
    if (items <= device.limits().group_size &&
        local_elements * size_of(dtype) <= device.info().local_memory_bytes)
      return;
    for (const auto& [name, value] : modest) parameters[name] = value;
    check_status(clblast::OverrideParameters(stand_in, kernel, precision_of(dtype), parameters));
  };
  using Needs = std::pair<std::size_t, std::size_t>;
  fit("XgemmDirect",
      [](Parameters& of) {
        return Needs{of["MDIMCD"] * of["NDIMCD"],
                     of["WGD"] * (2 * of["WGD"] + of["PADA"] + of["PADB"])};
      },
      {{"WGD", 16},
       {"KWID", 2},
       {"MDIMAD", side},
       {"MDIMCD", side},
       {"NDIMBD", side},
       {"NDIMCD", side},
       {"VWMD", 1},
       {"VWND", 1}});
  fit("Copy",
      [](Parameters& of) {
        return Needs{of["COPY_DIMX"] * of["COPY_DIMY"], 0};
      },
      {{"COPY_DIMX", side}, {"COPY_DIMY", side}});
  fit("Pad",
      [](Parameters& of) {
        return Needs{of["PAD_DIMX"] * of["PAD_DIMY"], 0};
      },
      {{"PAD_DIMX", side}, {"PAD_DIMY", side}});
  for (const auto& [kernel, items, each, padding] :
       {std::array{"Transpose", "TRA_DIM", "TRA_WPT", "TRA_PAD"},
        std::array{"Padtranspose", "PADTRA_TILE", "PADTRA_WPT", "PADTRA_PAD"}}) {
    const auto needs = [items = items, each = each, padding = padding](Parameters& of) {
      return Needs{of[items] * of[items],
                   of[items] * of[each] * of[each] * (of[items] + of[padding])};
    };
    fit(kernel, needs, {{items, side}, {each, 1}});
  }
}

/// Overrides last for the process, and a stand-in has one set of settings, so it needs them once.
void apply(cl_device_id stand_in, const Device& device, DType dtype, const Settings& settings) {
  static auto& applied = *new std::set<std::pair<cl_device_id, DType>>;
  if (applied.contains({stand_in, dtype})) return;
  Parameters kernel;
  Parameters routine;
  for (const auto& [name, value] : settings)
    (name == indirect_threshold ? routine : kernel)[name] = static_cast<std::size_t>(value);
  check_status(clblast::OverrideParameters(stand_in, "Xgemm", precision_of(dtype), kernel));
  check_status(clblast::OverrideParameters(stand_in, "GemmRoutine", precision_of(dtype), routine));
  fit_small_kernels(stand_in, device, dtype);
  applied.emplace(stand_in, dtype);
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
clblast::StatusCode gemm_as(const Product& product, StandInScope& scope, cl_command_queue queue) {
  const auto size = [](std::int64_t value) { return static_cast<std::size_t>(value); };
  const auto scalar = [](std::complex<double> value) {
    if constexpr (std::floating_point<T>) {
      return static_cast<T>(value.real());
    } else {
      return T(value);
    }
  };
  const auto& [a, b, c] = std::tie(product.a, product.b, product.c);
  const T alpha = scalar(product.alpha);
  const T beta = scalar(product.beta);
  cl_mem buffer_a = scope.stand_in_for(as_input(a));
  cl_mem buffer_b = scope.stand_in_for(as_input(b));
  cl_mem buffer_c = scope.stand_in_for(as_output(c));
  const auto layout = is_row_major(c) ? clblast::Layout::kRowMajor : clblast::Layout::kColMajor;
  const auto op = [&](const Tensor& operand, bool conjugates) {
    if (is_row_major(operand) == is_row_major(product.c)) return clblast::Transpose::kNo;
    return conjugates ? clblast::Transpose::kConjugate : clblast::Transpose::kYes;
  };
  const auto op_a = op(a, product.conjugates_a);
  const auto op_b = op(b, product.conjugates_b);
  if (product.batch() == 1) {
    return clblast::Gemm<T>(layout, op_a, op_b, size(product.m()), size(product.n()),
                            size(product.k()), alpha, buffer_a, size(a.offset()),
                            leading_dimension(a), buffer_b, size(b.offset()), leading_dimension(b),
                            beta, buffer_c, size(c.offset()), leading_dimension(c), &queue);
  }
  return clblast::GemmStridedBatched<T>(
      layout, op_a, op_b, size(product.m()), size(product.n()), size(product.k()), alpha, buffer_a,
      size(a.offset()), leading_dimension(a), size(a.strides()[0]), buffer_b, size(b.offset()),
      leading_dimension(b), size(b.strides()[0]), beta, buffer_c, size(c.offset()),
      leading_dimension(c), size(c.strides()[0]), size(product.batch()), &queue);
}

void gemm_of_any_dtype(const Product& product, StandInScope& scope, cl_command_queue queue) {
  switch (product.c.dtype()) {
    case DType::f32: return check_status(gemm_as<float>(product, scope, queue));
    case DType::f64: return check_status(gemm_as<double>(product, scope, queue));
    case DType::c64: return check_status(gemm_as<std::complex<float>>(product, scope, queue));
    default: return check_status(gemm_as<std::complex<double>>(product, scope, queue));
  }
}

}  // namespace

Settings clblast_defaults(const Device& device, DType dtype) {
  const auto lock = lock_clblast();
  const StandInScope scope;
  Settings settings;
  for (const char* kernel : {"Xgemm", "GemmRoutine"}) {
    for (const auto& [name, value] :
         retrieve(stand_ins_for(device.handle().get(), "defaults").device, kernel, dtype))
      settings[name] = static_cast<std::int64_t>(value);
  }
  return settings;
}

std::int64_t modest_group_side(const Device& device) {
  std::size_t side = 8;
  while (side * side > device.limits().group_size) side /= 2;
  return static_cast<std::int64_t>(side);
}

bool is_row_major(const Tensor& matrices) { return is_stored_by(matrices, 2); }

bool is_blas_layout(const Tensor& matrices) {
  return (is_stored_by(matrices, 2) || is_stored_by(matrices, 1)) &&
         (matrices.shape()[0] == 1 || matrices.strides()[0] >= 0);
}

ClblastPlan plan_with_clblast(Device& device, const Product& product, const Settings& settings) {
  // With memory of its own for each operand, the plan holds whichever of them share a buffer.
  Product apart = product;
  for (Tensor* matrices : {&apart.a, &apart.b, &apart.c})
    *matrices = placeholder(layout_of(*matrices));
  const std::array<const Tensor*, 3> slots{&apart.a, &apart.b, &apart.c};
  PlanBuilder builder(device, slots);
  const DType dtype = product.c.dtype();
  const auto handles = stand_ins_for(device.handle().get(), to_string(settings));
  std::string code_digest;
  {
    const auto lock = lock_clblast();
    StandInScope scope(builder,
                       fmt::format("{}gemm {}", product.batch() > 1 ? "batched " : "", dtype));
    apply(handles.device, device, dtype, settings);
    gemm_of_any_dtype(apart, scope, handles.queue);
    code_digest = scope.code_digest;
    if (is_complex(dtype) && scope.has_unknown_source) {
      warn_once("CLBlast's source",
                fmt::format("the kernels of CLBlast {} are not as expected, so its complex "
                            "products are slower than they could be",
                            clblast_version()));
    }
  }
  return {builder.finish(), std::move(code_digest)};
}

std::string clblast_version() { return GPUCOMPUTE_CLBLAST_VERSION; }

}  // namespace gpucompute::detail
