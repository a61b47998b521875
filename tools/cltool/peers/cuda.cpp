// cuFFT and cuBLAS, on the card behind the chosen OpenCL device.
#include "peers/peers.hpp"

namespace cltool {
namespace {

/// libcuda, with the context of the chosen card current.
const detail::SharedLibrary& cuda_of(Rig& rig, std::string_view peer) {
  if (!rig.is_nvidia())
    fail<Unsupported>("{} needs an NVIDIA device, and {} is chosen", peer,
                      rig.device().info().name);
  static const detail::SharedLibrary cuda({"libcuda.so.1"});
  static const bool is_current = [&] {
    const auto wanted = detail::query<CL_DEVICE_UUID_KHR>(rig.device().handle());
    int card = 0;
    for (int ordinal = 0;
         cuda.succeeds("cuInit", 0U) && cuda.succeeds("cuDeviceGet", &card, ordinal); ++ordinal) {
      std::array<cl_uchar, CL_UUID_SIZE_KHR> uuid{};
      void* context = nullptr;
      if (!cuda.succeeds("cuDeviceGetUuid_v2", &uuid, card) || uuid != wanted) continue;
      return cuda.succeeds("cuDevicePrimaryCtxRetain", &context, card) &&
             cuda.succeeds("cuCtxSetCurrent", context);
    }
    return false;
  }();
  if (!is_current) fail<Unsupported>("{} cannot reach the card through CUDA", peer);
  return cuda;
}

class CudaArray {
 public:
  CudaArray(const detail::SharedLibrary& cuda, std::size_t bytes) : cuda_(cuda) {
    if (!cuda.succeeds("cuMemAlloc_v2", &address_, std::max<std::size_t>(bytes, 1)))
      fail<OutOfMemory>("CUDA cannot allocate {}", format_bytes(bytes));
  }
  CudaArray(const detail::SharedLibrary& cuda, const HostArray& values)
      : CudaArray(cuda, values.bytes().size()) {
    require(
        cuda.succeeds("cuMemcpyHtoD_v2", address_, values.bytes().data(), values.bytes().size()));
  }
  CudaArray(const CudaArray&) = delete;
  CudaArray& operator=(const CudaArray&) = delete;
  ~CudaArray() { cuda_.succeeds("cuMemFree_v2", address_); }

  void* address() const { return address_; }
  void finish() const { require(cuda_.succeeds("cuCtxSynchronize")); }
  HostArray download(DType dtype, std::int64_t count) const {
    HostArray values(dtype, count);
    require(
        cuda_.succeeds("cuMemcpyDtoH_v2", values.bytes().data(), address_, values.bytes().size()));
    return values;
  }

 private:
  static void require(bool succeeded) {
    if (!succeeded) throw DeviceError("a CUDA call failed");
  }
  const detail::SharedLibrary& cuda_;
  void* address_ = nullptr;
};

class Cufft : public FftLibrary {
 public:
  Cufft(const detail::SharedLibrary& cuda, const FftCase& of_case, const HostArray& input)
      : case_(of_case),
        input_(cuda, input),
        separate_(cuda, case_.is_in_place
                            ? 0
                            : static_cast<std::size_t>(product(case_.output_shape()) *
                                                       detail::item_bytes(case_.output_dtype()))),
        output_(case_.is_in_place ? input_ : separate_) {
    const Dims given = case_.lengths();
    std::vector<int> lengths(given.begin(), given.end());
    const bool is_real = case_.kind == StepKind::r2c;
    // cufftType: C2C, R2C and C2R, and 0x40 more in double precision.
    const std::array types{is_real ? 0x2a : 0x29, is_real ? 0x2c : 0x29};
    functions_ = case_.is_double ? std::array<std::string, 2>{"cufftExecD2Z", "cufftExecZ2D"}
                                 : std::array<std::string, 2>{"cufftExecR2C", "cufftExecC2R"};
    if (!is_real) functions_.fill(case_.is_double ? "cufftExecZ2Z" : "cufftExecC2C");
    for (std::size_t at = 0; at < 2; ++at) {
      library_.run("cufftPlanMany", &plans_.at(at), case_.ndim, lengths.data(), nullptr, 1, 0,
                   nullptr, 1, 0, types.at(at) + (case_.is_double ? 0x40 : 0),
                   static_cast<int>(case_.batch()));
    }
  }
  ~Cufft() override {
    for (const int plan : plans_) library_.call<int>("cufftDestroy", plan);
  }

  void forward() override { run(0, input_, output_); }
  void inverse() override { run(1, output_, input_); }
  void finish() override { input_.finish(); }
  HostArray input() override {
    return input_.download(case_.input_dtype(), product(case_.stored_input_shape()));
  }
  HostArray output() override {
    return output_.download(case_.output_dtype(), product(case_.output_shape()));
  }

 private:
  void run(std::size_t direction, const CudaArray& from, const CudaArray& to) {
    if (case_.kind == StepKind::r2c)
      return library_.run(functions_.at(direction), plans_.at(direction), from.address(),
                          to.address());
    library_.run(functions_.at(direction), plans_.at(direction), from.address(), to.address(),
                 direction == 0 ? -1 : 1);
  }

  PeerLibrary library_{"cuFFT",
                       {"libcufft.so.12", "libcufft.so.11", "libcufft.so.10", "libcufft.so"}};
  FftCase case_;
  CudaArray input_, separate_;
  const CudaArray& output_;
  std::array<int, 2> plans_ = {};
  std::array<std::string, 2> functions_;
};

std::string cublas_function(BlasRoutine routine, const GemmCase& of_case) {
  if (of_case.dtype == DType::f16) return "cublasGemmStridedBatchedEx";
  const auto name = blas_name(routine, of_case.dtype);
  const auto* single = routine == BlasRoutine::gemm3m ? "" : "_v2";
  const bool is_batched =
      of_case.batch > 1 && routine != BlasRoutine::herk && routine != BlasRoutine::gemm_each;
  return fmt::format("cublas{:c}{}{}", std::toupper(name[0]), name.substr(1),
                     is_batched ? "StridedBatched" : single);
}

/// cuBLAS stores by columns, so it computes the transpose: op(B)^T op(A)^T.
class Cublas : public GemmLibrary {
 public:
  Cublas(const detail::SharedLibrary& cuda, const GemmCase& of_case, const GemmOperands& operands,
         BlasRoutine routine)
      : case_(of_case),
        routine_(routine),
        scalars_(case_.dtype),
        a_(cuda, operands.a),
        b_(cuda, second_operand(routine, of_case, operands)),
        c_(cuda, static_cast<std::size_t>(case_.batch * case_.m * case_.n *
                                          detail::item_bytes(case_.dtype))),
        function_(cublas_function(routine, of_case)) {
    library_.run("cublasCreate_v2", &handle_);
  }
  ~Cublas() override { library_.call<int>("cublasDestroy_v2", handle_); }

  void multiply() override {
    if (routine_ == BlasRoutine::herk) return herk();
    if (routine_ == BlasRoutine::gemv) return gemv();
    gemm();
  }
  void finish() override { c_.finish(); }
  HostArray result() override {
    return whole_result(routine_, case_, c_.download(case_.dtype, case_.batch * case_.m * case_.n));
  }

 private:
  void* element(const CudaArray& array, std::int64_t index) const {
    return static_cast<std::byte*>(array.address()) + index * detail::item_bytes(case_.dtype);
  }

  void gemm() {
    const auto sizes = case_.blas_sizes();
    const auto run = [&](auto... rest) {
      library_.run(function_, handle_, static_cast<int>(case_.op_b), static_cast<int>(case_.op_a),
                   sizes.n, sizes.m, sizes.k, scalars_.alpha(), rest...);
    };
    const auto [m, n, k] = std::array{case_.m, case_.n, case_.k};
    const auto batch = static_cast<int>(case_.batch);
    const void* b = (case_.is_gram ? a_ : b_).address();
    if (case_.dtype == DType::f16) {
      constexpr int f16 = 2;
      constexpr int computes_in_f32 = 68;
      run(b, f16, sizes.ldb, n * k, a_.address(), f16, sizes.lda, m * k, scalars_.beta(),
          c_.address(), f16, sizes.n, m * n, batch, computes_in_f32, -1);
    } else if (batch > 1 && routine_ != BlasRoutine::gemm_each) {
      run(b, sizes.ldb, n * k, a_.address(), sizes.lda, m * k, scalars_.beta(), c_.address(),
          sizes.n, m * n, batch);
    } else {
      for (std::int64_t entry = 0; entry < batch; ++entry) {
        run(element(case_.is_gram ? a_ : b_, entry * n * k), sizes.ldb, element(a_, entry * m * k),
            sizes.lda, scalars_.beta(), element(c_, entry * m * n), sizes.n);
      }
    }
  }

  void gemv() {
    const auto sizes = case_.blas_sizes();
    const auto run = [&](auto... rest) {
      library_.run(function_, handle_, case_.op_a == Op::none ? 1 : 0, sizes.lda, sizes.a_rows,
                   scalars_.alpha(), a_.address(), sizes.lda, rest...);
    };
    if (case_.batch == 1) return run(b_.address(), 1, scalars_.beta(), c_.address(), 1);
    run(case_.m * case_.k, b_.address(), 1, case_.k, scalars_.beta(), c_.address(), 1, case_.m,
        static_cast<int>(case_.batch));
  }

  /// It has no batched form.
  void herk() {
    constexpr int lower = 0;
    const auto op = is_complex(case_.dtype) ? Op::adjoint : Op::transpose;
    const auto sizes = case_.blas_sizes();
    for (std::int64_t entry = 0; entry < case_.batch; ++entry) {
      library_.run(function_, handle_, lower, static_cast<int>(op), sizes.n, sizes.k,
                   scalars_.alpha(), element(a_, entry * case_.m * case_.k), sizes.lda,
                   scalars_.beta(), element(c_, entry * case_.m * case_.n), sizes.n);
    }
  }

  PeerLibrary library_{"cuBLAS",
                       {"libcublas.so.13", "libcublas.so.12", "libcublas.so.11", "libcublas.so"}};
  GemmCase case_;
  BlasRoutine routine_;
  UnitScalars scalars_;
  CudaArray a_, b_, c_;
  std::string function_;
  void* handle_ = nullptr;
};

}  // namespace

std::unique_ptr<FftLibrary> make_cufft(Rig& rig, const FftCase& of_case, const HostArray& input) {
  if (of_case.last_axis().is_trigonometric()) throw Unsupported("cuFFT has no DCT or DST");
  return std::make_unique<Cufft>(cuda_of(rig, "cuFFT"), of_case, input);
}

std::unique_ptr<GemmLibrary> make_cublas(Rig& rig, const GemmCase& of_case,
                                         const GemmOperands& operands, BlasRoutine routine) {
  return std::make_unique<Cublas>(cuda_of(rig, "cuBLAS"), of_case, operands, routine);
}

}  // namespace cltool
