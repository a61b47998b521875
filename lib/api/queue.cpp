#include "api/context_state.hpp"
#include "graph/counting.hpp"
#include "graph/graph.hpp"
#include "graph/scatter.hpp"
#include "graph/searching.hpp"
#include "launch/launch.hpp"
#include "ops/map.hpp"
#include "ops/reduce.hpp"
#include "ops/transfer.hpp"

namespace gpucompute {
using namespace detail;
namespace {

template <class... Options>
Tensor transform(Queue& queue, Transform kind, const Expr& x, const Options&... options) {
  auto& stream = Internals::stream(queue);
  return fft_planner_of(queue).run(stream, {kind, resolve(stream, x), options...});
}

template <class Options>
FftInfo explain(Queue& queue, Transform kind, const Expr& x, const Options& options) {
  auto& stream = Internals::stream(queue);
  PlanBuilder never_run(stream.device());
  return fft_planner_of(queue).explain(stream, {kind, resolve(never_run, x), options});
}

Tensor reduction(Stream& stream, Reduction kind, const Expr& x, const ReduceOptions& options) {
  return reduce(stream, kind, resolve(stream, x), options);
}

/// `latest` is the event of the stream's last command, or none.
Event event_of(Stream& stream, const cl::Event& latest) {
  return latest() == nullptr ? Event() : make_event(latest, stream.index_logs().up_to(latest));
}

}  // namespace

Queue Internals::queue(std::unique_ptr<Stream> stream, const Context& context) {
  return {std::move(stream), context};
}

Queue::Queue(const Context& context, const QueueOptions& options)
    : Queue(std::make_unique<Stream>(state_of(context).device, options.profiling), context) {}
Queue::Queue(std::unique_ptr<Stream> stream, const Context& context)
    : context_(context), stream_(std::move(stream)) {}
Queue::Queue(Queue&& other) noexcept = default;
Queue& Queue::operator=(Queue&& other) noexcept = default;
Queue::~Queue() = default;

Stream& Queue::stream() const {
  if (!stream_) fail("this Queue has been moved from");
  refuse_forked_child();
  return *stream_;
}

Tensor Queue::empty(const Dims& shape, DType dtype) { return stream().empty(shape, dtype); }
Tensor Queue::zeros(const Dims& shape, DType dtype) {
  return detail::zeros(stream(), shape, dtype);
}

Tensor Queue::upload_span(HostSource host, const Dims& shape) {
  return detail::upload(stream(), host, shape);
}
void Queue::write_span(const Tensor& to, HostSource host) { detail::write(stream(), to, host); }
void Queue::read_span(const Tensor& from, HostTarget host) { detail::read(stream(), from, host); }
Event Queue::write_span_async(const Tensor& to, HostSource host) {
  return event_of(stream(), detail::write_async(stream(), to, host));
}
Event Queue::read_span_async(const Tensor& from, HostTarget host) {
  return event_of(stream(), detail::read_async(stream(), from, host));
}

Tensor Queue::to_read(const Expr& expr) {
  return in_tensor(stream(), resolve(stream(), expr), "eval");
}
Tensor Queue::eval(const Expr& expr) { return compute(stream(), expr); }
void Queue::assign(const Tensor& out, const Expr& expr) { compute_into(stream(), out, expr); }

Tensor Queue::sum(const Expr& expr, const ReduceOptions& options) {
  return reduction(stream(), Reduction::sum, expr, options);
}
Tensor Queue::mean(const Expr& expr, const ReduceOptions& options) {
  return reduction(stream(), Reduction::mean, expr, options);
}
Tensor Queue::min(const Expr& expr, const ReduceOptions& options) {
  return reduction(stream(), Reduction::min, expr, options);
}
Tensor Queue::max(const Expr& expr, const ReduceOptions& options) {
  return reduction(stream(), Reduction::max, expr, options);
}
Tensor Queue::argmin(const Expr& expr, const ReduceOptions& options) {
  return reduction(stream(), Reduction::argmin, expr, options);
}
Tensor Queue::argmax(const Expr& expr, const ReduceOptions& options) {
  return reduction(stream(), Reduction::argmax, expr, options);
}

void Queue::scatter(const Tensor& out, const Expr& indices, const Expr& values,
                    const ScatterOptions& options) {
  detail::scatter(stream(), out, indices, values, options);
}
TopK Queue::top_k(const Expr& x, std::int64_t k, int axis) {
  return detail::top_k(stream(), x, k, axis);
}
std::vector<Tensor> Queue::nonzero(const Expr& x) { return detail::nonzero(stream(), x); }
Tensor Queue::extract(const Expr& condition, const Expr& x) {
  return detail::extract(stream(), condition, x);
}
Tensor Queue::histogram(const Expr& x, std::int64_t bins, double low, double high) {
  return detail::histogram(stream(), x, bins, low, high);
}
Tensor Queue::bincount(const Expr& x, std::int64_t min_length) {
  return detail::bincount(stream(), x, min_length);
}

Tensor Queue::gemm(const Expr& a, const Expr& b, const GemmOptions& options) {
  return gemm(to_read(a), to_read(b), options);
}
Tensor Queue::gemm(const Tensor& a, const Tensor& b, const GemmOptions& options) {
  return state_of(context_).gemm.run(stream(), a, b, options).c;
}

Tensor Queue::fft(const Expr& x, const FftOptions& options) {
  return transform(*this, Transform::fft, x, options);
}
Tensor Queue::ifft(const Expr& x, const FftOptions& options) {
  return transform(*this, Transform::ifft, x, options);
}
Tensor Queue::rfft(const Expr& x, const FftOptions& options) {
  return transform(*this, Transform::rfft, x, options);
}
Tensor Queue::irfft(const Expr& x, const FftOptions& options) {
  return transform(*this, Transform::irfft, x, options);
}
Tensor Queue::fftn(const Expr& x, const FftOptions& options) {
  return transform(*this, Transform::fft, x, options, DefaultAxes::all);
}
Tensor Queue::ifftn(const Expr& x, const FftOptions& options) {
  return transform(*this, Transform::ifft, x, options, DefaultAxes::all);
}
Tensor Queue::rfftn(const Expr& x, const FftOptions& options) {
  return transform(*this, Transform::rfft, x, options, DefaultAxes::all);
}
Tensor Queue::irfftn(const Expr& x, const FftOptions& options) {
  return transform(*this, Transform::irfft, x, options, DefaultAxes::all);
}
Tensor Queue::dct(const Expr& x, const DctOptions& options) {
  return transform(*this, Transform::dct, x, options);
}
Tensor Queue::idct(const Expr& x, const DctOptions& options) {
  return transform(*this, Transform::idct, x, options);
}
Tensor Queue::dst(const Expr& x, const DstOptions& options) {
  return transform(*this, Transform::dst, x, options);
}
Tensor Queue::idst(const Expr& x, const DstOptions& options) {
  return transform(*this, Transform::idst, x, options);
}

FftInfo Queue::explain_fft(Transform transform, const Expr& x, const FftOptions& options) {
  return explain(*this, transform, x, options);
}

FftInfo Queue::explain_dct(Transform transform, const Expr& x, const DctOptions& options) {
  return explain(*this, transform, x, options);
}

void Queue::launch_arguments(const Kernel& kernel, const Grid& grid,
                             std::span<const Argument> arguments) {
  if (!Internals::kernel(kernel))
    fail("launch: this Kernel is empty; get one from Program::kernel");
  launch_checked(stream(), *Internals::kernel(kernel), grid, arguments);
}

Event Queue::mark() { return event_of(stream(), stream().mark()); }

void Queue::wait_for(const Event& event) {
  if (const auto& state = Internals::event(event)) stream().wait_for(state->handle);
}

void Queue::finish() { stream().finish_and_report(); }

}  // namespace gpucompute
