// Other libraries, to time and to compare with. Each is loaded at first use, so cltool needs none
// of them. The factories throw Unsupported if the library is missing or lacks the case.
#pragma once

#include "cases/fft_case.hpp"
#include "core/shared_library.hpp"
#include "peers/blas.hpp"

namespace cltool {

enum class FftwPlanning { estimate, measure };

bool has_fftw();
/// 0 threads means one for each core.
std::unique_ptr<FftLibrary> make_fftw(const FftCase& of_case, const HostArray& input, int threads,
                                      FftwPlanning planning);
std::unique_ptr<FftLibrary> make_cufft(Rig& rig, const FftCase& of_case, const HostArray& input);
std::unique_ptr<FftLibrary> make_clfft(Rig& rig, const FftCase& of_case, const HostArray& input);

/// The operands must outlive the engine.
std::unique_ptr<GemmLibrary> make_openblas(const GemmCase& of_case, const GemmOperands& operands,
                                           BlasRoutine routine);
std::unique_ptr<GemmLibrary> make_cublas(Rig& rig, const GemmCase& of_case,
                                         const GemmOperands& operands, BlasRoutine routine);

/// A peer's functions by name. The arguments' types must be the function's own.
class PeerLibrary {
 public:
  /// GPUCOMPUTE_PEERS=none acts as if no peer were installed.
  PeerLibrary(std::string name, const std::vector<std::string>& files)
      : name_(std::move(name)),
        library_(detail::environment("GPUCOMPUTE_PEERS") == "none" ? std::vector<std::string>()
                                                                   : files) {}
  explicit operator bool() const { return static_cast<bool>(library_); }

  template <class Function>
  Function* find(const std::string& function) const {
    auto*& address =
        functions_[function];  // Looked up once, so that the peer's timing does not pay.
    if (address == nullptr) address = library_.find<void>(function);
    if (address == nullptr) fail<Unsupported>("{} is not installed", name_);
    return reinterpret_cast<Function*>(address);
  }

  template <class Result = void, class... Args>
  Result call(const std::string& function, Args... args) const {
    return find<Result(Args...)>(function)(args...);
  }

  /// For functions that return 0 on success.
  template <class... Args>
  void run(const std::string& function, Args... args) const {
    if (const int status = call<int>(function, args...); status != 0)
      fail<Unsupported>("{} reports error {} in {}", name_, status, function);
  }

 private:
  std::string name_;
  detail::SharedLibrary library_;
  mutable std::map<std::string, void*> functions_;
};

}  // namespace cltool
