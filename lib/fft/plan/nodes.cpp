// Transforms as nodes of a formula.
#include <gpucompute/transforms.hpp>

#include "expr/node.hpp"
#include "fft/plan/request.hpp"

namespace gpucompute {
using namespace detail;
namespace {

template <class... Options>
Expr lazily(Transform transform, const Expr& x, const Options&... options) {
  const FftCall call(transform, x, options...);
  if (call.out) fail("{0}: a formula has no `out`; write queue.assign(out, {0}(...))", call.name());
  return as_node(call);
}

}  // namespace

Expr detail::as_node(const FftCall& call) {
  const FftRequest request(call);
  return computed(Operation::transform, request.output_dtype, request.output_shape, {call.x},
                  std::make_shared<const TransformSpec>(request.spec()));
}

Expr fft(const Expr& x, const FftOptions& options) { return lazily(Transform::fft, x, options); }
Expr ifft(const Expr& x, const FftOptions& options) { return lazily(Transform::ifft, x, options); }
Expr rfft(const Expr& x, const FftOptions& options) { return lazily(Transform::rfft, x, options); }
Expr irfft(const Expr& x, const FftOptions& options) {
  return lazily(Transform::irfft, x, options);
}
Expr fftn(const Expr& x, const FftOptions& options) {
  return lazily(Transform::fft, x, options, DefaultAxes::all);
}
Expr ifftn(const Expr& x, const FftOptions& options) {
  return lazily(Transform::ifft, x, options, DefaultAxes::all);
}
Expr rfftn(const Expr& x, const FftOptions& options) {
  return lazily(Transform::rfft, x, options, DefaultAxes::all);
}
Expr irfftn(const Expr& x, const FftOptions& options) {
  return lazily(Transform::irfft, x, options, DefaultAxes::all);
}
Expr dct(const Expr& x, const DctOptions& options) { return lazily(Transform::dct, x, options); }
Expr idct(const Expr& x, const DctOptions& options) { return lazily(Transform::idct, x, options); }
Expr dst(const Expr& x, const DstOptions& options) { return lazily(Transform::dst, x, options); }
Expr idst(const Expr& x, const DstOptions& options) { return lazily(Transform::idst, x, options); }

}  // namespace gpucompute
