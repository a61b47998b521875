#include "api/context_state.hpp"
#include "expr/reductions.hpp"
#include "graph/counting.hpp"
#include "graph/runs.hpp"
#include "graph/scatter.hpp"
#include "graph/searching.hpp"
#include "launch/launch.hpp"
#include "ops/map.hpp"
#include "ops/reduce.hpp"
#include "ops/transfer.hpp"

namespace gpucompute {
using namespace detail;
namespace {

/// The call as a node, with its `out` checked.
Expr node_for(const Stream& stream, const FftCall& call) {
  Expr node = as_node(call);
  if (call.out) stream.check_output(call.out, node.shape(), node.dtype(), call.name());
  return node;
}

template <class... Options>
Tensor transform(Queue& queue, Transform kind, const Expr& x, const Options&... options) {
  const auto [stream, planner] = evaluator_of(queue);
  const FftCall call(kind, x, options...);
  if (as_tensor(x) != nullptr) {
    if (auto result = planner.fft().run_unless_fusing_gains(stream, call)) return result;
  }
  return planner.run(stream, node_for(stream, call), call.out, call.name());
}

FftInfo explain_call(Queue& queue, const FftCall& call) {
  const auto [stream, planner] = evaluator_of(queue);
  const auto plan = planner.plan(stream, node_for(stream, call), call.out, call.name());
  const FftRequest request(call);
  FftInfo info{{}, plan->commands.scratch_bytes()};
  for (int at = 0; at < rank_of(request.axes); ++at) {
    auto& axis = info.axes.emplace_back(FftAxisInfo{static_cast<int>(request.axes[at]),
                                                    request.lengths[at], FftAlgorithm::none, 0});
    // The input's own transforms come earlier.
    for (const auto& running : plan->transformed_axes) {
      if (running.axis == axis.axis && running.length == axis.length) axis = running;
    }
  }
  return info;
}

Tensor reduction(Queue& queue, Reduction kind, const Expr& x, const ReduceOptions& options) {
  const auto evaluator = evaluator_of(queue);
  if (!node_of(x).has_sources) return reduce(evaluator.stream, kind, x, options);
  const Expr node = reduction_of(kind, x, {.axes = options.axes, .keepdims = options.keepdims});
  if (!options.out) return evaluator.compute(node, name_of(kind));
  evaluator.stream.check_output(options.out, node.shape(), options.out.dtype(), name_of(kind));
  evaluator.compute_into(options.out, node, name_of(kind));
  return options.out;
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
  return in_tensor(stream(), evaluator_of(*this).without_sources(expr), "eval");
}
Tensor Queue::eval(const Expr& expr) { return evaluator_of(*this).compute(expr); }
void Queue::assign(const Tensor& out, const Expr& expr) {
  evaluator_of(*this).compute_into(out, expr);
}
std::vector<KernelInfo> Queue::explain(const Expr& expr) {
  const auto [stream, planner] = evaluator_of(*this);
  return planner.plan(stream, expr, {}, "explain")->commands.explain();
}

Tensor Queue::sum(const Expr& expr, const ReduceOptions& options) {
  return reduction(*this, Reduction::sum, expr, options);
}
Tensor Queue::mean(const Expr& expr, const ReduceOptions& options) {
  return reduction(*this, Reduction::mean, expr, options);
}
Tensor Queue::min(const Expr& expr, const ReduceOptions& options) {
  return reduction(*this, Reduction::min, expr, options);
}
Tensor Queue::max(const Expr& expr, const ReduceOptions& options) {
  return reduction(*this, Reduction::max, expr, options);
}
Tensor Queue::argmin(const Expr& expr, const ReduceOptions& options) {
  return reduction(*this, Reduction::argmin, expr, options);
}
Tensor Queue::argmax(const Expr& expr, const ReduceOptions& options) {
  return reduction(*this, Reduction::argmax, expr, options);
}

void Queue::scatter(const Tensor& out, const Expr& indices, const Expr& values,
                    const ScatterOptions& options) {
  detail::scatter(evaluator_of(*this), out, indices, values, options);
}
TopK Queue::top_k(const Expr& x, std::int64_t k, int axis) {
  return detail::top_k(evaluator_of(*this), x, k, axis);
}
std::vector<Tensor> Queue::nonzero(const Expr& x) {
  return detail::nonzero(evaluator_of(*this), x);
}
Tensor Queue::extract(const Expr& condition, const Expr& x) {
  return detail::extract(evaluator_of(*this), condition, x);
}
Unique Queue::unique(const Expr& x) { return detail::unique(evaluator_of(*this), x); }
Tensor Queue::repeat(const Expr& x, const Expr& counts, int axis) {
  return detail::repeat(evaluator_of(*this), x, counts, axis);
}
Tensor Queue::histogram(const Expr& x, std::int64_t bins, double low, double high) {
  return detail::histogram(evaluator_of(*this), x, bins, low, high);
}
Tensor Queue::bincount(const Expr& x, std::int64_t min_length) {
  return detail::bincount(evaluator_of(*this), x, min_length);
}

Tensor Queue::gemm(const Expr& a, const Expr& b, const GemmOptions& options) {
  const auto evaluator = evaluator_of(*this);
  const Expr left = evaluator.without_sources(a), right = evaluator.without_sources(b);
  return state_of(context_).gemm.run(stream(), left, right, options).c;
}
Tensor Queue::gemm(const Tensor& a, const Tensor& b, const GemmOptions& options) {
  for (const auto* operand : {&a, &b}) stream().check_input(*operand, "gemm");
  return gemm(Expr(a), Expr(b), options);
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
  return explain_call(*this, {transform, x, options});
}

FftInfo Queue::explain_dct(Transform transform, const Expr& x, const DctOptions& options) {
  return explain_call(*this, {transform, x, options});
}

void Queue::launch(const Kernel& kernel, const Grid& grid,
                   const std::vector<AnyArgument>& arguments) {
  const auto convert = []<class T>(const T& value) -> Argument {
    if constexpr (KernelArgument<T>) {
      return to_argument(value);
    } else {
      return std::span(value);
    }
  };
  std::vector<Argument> converted;
  for (const auto& argument : arguments) converted.push_back(std::visit(convert, argument));
  launch_arguments(kernel, grid, converted);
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
