#pragma once

#include <array>
#include <gpucompute/context.hpp>
#include <gpucompute/error.hpp>
#include <gpucompute/event.hpp>
#include <gpucompute/expr.hpp>
#include <gpucompute/fft.hpp>
#include <gpucompute/gemm.hpp>
#include <memory>
#include <ranges>
#include <span>
#include <vector>

namespace gpucompute {

struct QueueOptions {
  DesignatedOnly _ = {};
  bool profiling = false;
};

template <class R>
concept HostRange = std::ranges::contiguous_range<R> && Element<std::ranges::range_value_t<R>>;

namespace detail {

class Stream;

/// A host range without its C++ type.
template <class Void>
struct HostSpan {
  template <HostRange R>
  explicit HostSpan(R&& range)
      : data(std::ranges::data(range)),
        size(std::ranges::distance(range)),
        dtype(dtype_of<std::ranges::range_value_t<R>>()) {}
  HostSpan(Void* first, std::int64_t count, DType type) : data(first), size(count), dtype(type) {}

  Void* data;
  std::int64_t size;
  DType dtype;
};
using HostSource = HostSpan<const void>;
using HostTarget = HostSpan<void>;

}  // namespace detail

/// All device work goes through a Queue, asynchronously and in order. Queues of one Context may
/// share tensors: results are as if the calls had run in the order the host made them. Only calls
/// that touch one allocation, one of them writing, wait for each other. Use one Queue per thread.
/// Inputs may be any view, and are never changed unless named as `out`.
class GPUCOMPUTE_API Queue {
 public:
  explicit Queue(const Context& context, const QueueOptions& options = {});
  Queue(Queue&& other) noexcept;
  Queue& operator=(Queue&& other) noexcept;
  /// Waits for the queue's work.
  ~Queue();
  const Context& context() const { return context_; }

  Tensor empty(const Dims& shape, DType dtype);
  Tensor zeros(const Dims& shape, DType dtype);

  // `host` may be reused as soon as these return.
  template <HostRange R>
  Tensor upload(const R& host) {
    return upload(host, Dims(std::ranges::distance(host)));
  }
  template <HostRange R>
  Tensor upload(const R& host, const Dims& shape) {
    return upload_span(detail::HostSource(host), shape);
  }
  template <HostRange R>
  void write(const Tensor& to, const R& host) {
    write_span(to, detail::HostSource(host));
  }
  template <HostRange R>
  void read(const Tensor& from, R&& host) {
    read_span(from, detail::HostTarget(host));
  }
  /// T must match the dtype.
  template <Element T>
  std::vector<T> download(const Tensor& from) {
    // The device's copy comes first: unlike the host, it refuses a size that it cannot hold.
    const Tensor dense = from.is_contiguous() ? from : eval(from);
    try {
      // std::vector<bool> packs its bits, so booleans arrive as bytes.
      std::vector<std::conditional_t<std::same_as<T, bool>, char, T>> host(
          static_cast<std::size_t>(dense.size()));
      read_span(dense, {host.data(), dense.size(), dtype_of<T>()});
      if constexpr (std::same_as<T, bool>) {
        return std::vector<bool>(host.begin(), host.end());
      } else {
        return host;
      }
    } catch (const std::bad_alloc&) {
      throw OutOfMemory("download: the host has no room for a tensor of shape " +
                        to_string(from.shape()));
    }
  }
  template <Element T>
  T item(const Tensor& from) {
    T value{};
    read_span(from, {&value, 1, dtype_of<T>()});
    return value;
  }

  // `host` must stay alive until the event is done. A HostBuffer sees to that itself.
  template <HostRange R>
  requires std::ranges::borrowed_range<R> Event write_async(const Tensor& to, R&& host) {
    return write_span_async(to, detail::HostSource(host));
  }
  template <HostRange R>
  requires std::ranges::borrowed_range<R> Event read_async(const Tensor& from, R&& host) {
    return read_span_async(from, detail::HostTarget(host));
  }

  Tensor eval(const Expr& expr);
  /// `expr` may overlap `out`.
  void assign(const Tensor& out, const Expr& expr);

  Tensor sum(const Expr& expr, const ReduceOptions& options = {});
  Tensor mean(const Expr& expr, const ReduceOptions& options = {});
  Tensor min(const Expr& expr, const ReduceOptions& options = {});
  Tensor max(const Expr& expr, const ReduceOptions& options = {});
  /// i64; the first of equals. Over several axes, the position among them in C order.
  Tensor argmin(const Expr& expr, const ReduceOptions& options = {});
  Tensor argmax(const Expr& expr, const ReduceOptions& options = {});

  /// alpha * op(a) * op(b) + beta * out, over the last two axes; leading axes broadcast.
  Tensor gemm(const Tensor& a, const Tensor& b, const GemmOptions& options = {});

  Tensor fft(const Expr& x, const FftOptions& options = {});
  Tensor ifft(const Expr& x, const FftOptions& options = {});
  Tensor rfft(const Expr& x, const FftOptions& options = {});
  Tensor irfft(const Expr& x, const FftOptions& options = {});
  // As above, but over all axes by default.
  Tensor fftn(const Expr& x, const FftOptions& options = {});
  Tensor ifftn(const Expr& x, const FftOptions& options = {});
  Tensor rfftn(const Expr& x, const FftOptions& options = {});
  Tensor irfftn(const Expr& x, const FftOptions& options = {});

  Tensor dct(const Expr& x, const DctOptions& options = {});
  Tensor idct(const Expr& x, const DctOptions& options = {});
  Tensor dst(const Expr& x, const DstOptions& options = {});
  Tensor idst(const Expr& x, const DstOptions& options = {});

  /// Plans a transform without running it, and says what it would do.
  FftInfo explain_fft(Transform transform, const Expr& x, const FftOptions& options = {});
  FftInfo explain_dct(Transform transform, const Expr& x, const DctOptions& options = {});

  /// Arguments are checked against the kernel's signature, and errors name the parameter.
  /// A number converts to the parameter's type if it is in range and no fraction is lost.
  /// A tensor binds to a pointer to its element type or to vectors of it; u8 binds to any pointer.
  /// A view that a pointer cannot express is staged, and copied back unless the pointer is const.
  /// Views may overlap, as long as no element is written through two different ones.
  template <KernelArgument... Args>
  void launch(const Kernel& kernel, const Grid& grid, const Args&... args) {
    const std::array<detail::Argument, sizeof...(Args)> arguments{detail::to_argument(args)...};
    launch_arguments(kernel, grid, arguments);
  }

  Event mark();
  void wait_for(const Event& event);
  void finish();

 private:
  friend detail::Internals;
  Queue(std::unique_ptr<detail::Stream> stream, const Context& context);
  detail::Stream& stream() const;

  Tensor upload_span(detail::HostSource host, const Dims& shape);
  void write_span(const Tensor& to, detail::HostSource host);
  void read_span(const Tensor& from, detail::HostTarget host);
  Event write_span_async(const Tensor& to, detail::HostSource host);
  Event read_span_async(const Tensor& from, detail::HostTarget host);
  void launch_arguments(const Kernel& kernel, const Grid& grid,
                        std::span<const detail::Argument> arguments);

  Context context_;
  std::unique_ptr<detail::Stream> stream_;
};

}  // namespace gpucompute
