/// @file
/// The Queue, which runs all device work.
#pragma once

#include <array>
#include <gpucompute/context.hpp>
#include <gpucompute/error.hpp>
#include <gpucompute/event.hpp>
#include <gpucompute/expr.hpp>
#include <gpucompute/fft.hpp>
#include <gpucompute/gemm.hpp>
#include <gpucompute/indexing.hpp>
#include <gpucompute/statistics.hpp>
#include <gpucompute/transforms.hpp>
#include <memory>
#include <ranges>
#include <span>
#include <vector>

namespace gpucompute {

/// Options of a Queue.
struct QueueOptions {
  DesignatedOnly _ = {};  ///< Leave it out, and name the other fields.
  /// Records device times, which elapsed() needs.
  bool profiling = false;
};

/// One launch, copy or fill, as Queue::explain reports it.
struct KernelInfo {
  /// What it computes, as in the trace.
  std::string name;
  /// Of its tensors. An element counts once however often it is read, and tables do not count.
  std::uint64_t bytes_read;
  /// Likewise.
  std::uint64_t bytes_written;
};

/// Contiguous host memory of an Element type, such as a `std::vector`, `std::array`, `std::span` or
/// HostBuffer.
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
/// Inputs may be any view, and are never changed unless named as `out`. A result is a new
/// contiguous tensor, or the options' `out` if that is set.
///
/// Besides what its own comment says, any call may throw:
/// - InvalidArgument for a tensor that refers to nothing or belongs to another Context, an output
///   that is a broadcast view, or a Queue that was moved from;
/// - InvalidArgument, if it waits, for a bad index that earlier work met (see IndexMode::check);
/// - OutOfMemory;
/// - Unsupported for f64 or c128 arithmetic on a device without it, or in a forked child;
/// - what Context::build throws, such as CacheMiss, if it needs a new kernel;
/// - DeviceError if the driver fails, perhaps in earlier work.
class GPUCOMPUTE_API Queue {
 public:
  /// A new queue on the context's device. It keeps the context alive.
  explicit Queue(const Context& context, const QueueOptions& options = {});
  /// Takes over the work of `other`.
  Queue(Queue&& other) noexcept;
  /// Waits for this queue's work, and takes over that of `other`.
  Queue& operator=(Queue&& other) noexcept;
  /// Waits for the queue's work. A failure there is a warning on stderr; finish() throws it.
  ~Queue();
  /// The Context that the queue was made on.
  const Context& context() const { return context_; }

  /// A tensor whose values are undefined. Throws InvalidArgument for a negative length, or a size
  /// that overflows.
  Tensor empty(const Dims& shape, DType dtype);
  /// A tensor of zeros. Throws as empty() does.
  Tensor zeros(const Dims& shape, DType dtype);

  /// Copies host values to a new tensor with one axis. `host` may be reused as soon as this
  /// returns.
  template <HostRange R>
  Tensor upload(const R& host) {
    return upload(host, Dims(std::ranges::distance(host)));
  }
  /// The same with a shape, in C order; one length may be -1. Throws InvalidArgument unless the
  /// shape holds as many elements as `host`.
  template <HostRange R>
  Tensor upload(const R& host, const Dims& shape) {
    return upload_span(detail::HostSource(host), shape);
  }
  /// Copies host values into a view, in C order. `host` may be reused as soon as this returns.
  /// Throws InvalidArgument unless both have the same dtype and number of elements.
  template <HostRange R>
  void write(const Tensor& to, const R& host) {
    write_span(to, detail::HostSource(host));
  }
  /// Copies a view to the host in C order, and waits for it. Throws as write() does.
  template <HostRange R>
  void read(const Tensor& from, R&& host) {
    read_span(from, detail::HostTarget(host));
  }
  /// read() of a formula's values.
  template <HostRange R>
  void read(const Expr& from, R&& host) {
    read_span(to_read(from), detail::HostTarget(host));
  }
  /// As read(), into a new vector. Throws InvalidArgument unless `T` matches the dtype.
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
  /// download() of a formula's values.
  template <Element T>
  std::vector<T> download(const Expr& from) {
    return download<T>(to_read(from));
  }
  /// Waits for the value of a tensor with one element. Throws InvalidArgument for another size, or
  /// unless `T` matches the dtype.
  template <Element T>
  T item(const Tensor& from) {
    T value{};
    read_span(from, {&value, 1, dtype_of<T>()});
    return value;
  }
  /// item() of a formula.
  template <Element T>
  T item(const Expr& from) {
    return item<T>(to_read(from));
  }

  /// As write(), without waiting. `host` must stay unchanged and alive until the event is done. A
  /// HostBuffer sees to the latter itself.
  template <HostRange R>
  requires std::ranges::borrowed_range<R> Event write_async(const Tensor& to, R&& host) {
    return write_span_async(to, detail::HostSource(host));
  }
  /// As read(), without waiting: `host` holds the values once the event is done, and must stay
  /// alive until then. A HostBuffer sees to that itself.
  template <HostRange R>
  requires std::ranges::borrowed_range<R> Event read_async(const Tensor& from, R&& host) {
    return read_span_async(from, detail::HostTarget(host));
  }
  /// read_async() of a formula's values.
  template <HostRange R>
  requires std::ranges::borrowed_range<R> Event read_async(const Expr& from, R&& host) {
    return read_span_async(to_read(from), detail::HostTarget(host));
  }

  /// Computes a formula into a new tensor. Of a plain tensor, it makes a contiguous copy.
  Tensor eval(const Expr& expr);
  /// Computes a formula into `out`, which it may overlap. Throws InvalidArgument unless it
  /// broadcasts to the shape of `out`, and converts within its kind or to a wider one: boolean,
  /// unsigned, signed, floating, complex. An integer scalar suits any integer type that holds it.
  void assign(const Tensor& out, const Expr& expr);

  /// What eval() would enqueue, in order. Compiles it, and runs none of it.
  std::vector<KernelInfo> explain(const Expr& expr);

  /// The sum, in a fixed order, and 0 of no elements. Booleans and signed integers give i64, and
  /// unsigned ones u64. Throws InvalidArgument for an axis that is out of range or named twice, or
  /// an `out` that does not suit the result.
  Tensor sum(const Expr& expr, const ReduceOptions& options = {});
  /// The mean, and NaN of no elements. Booleans and integers give f64. Throws as sum() does.
  Tensor mean(const Expr& expr, const ReduceOptions& options = {});
  /// The smallest value, or NaN if any is NaN. Throws as sum() does, and InvalidArgument if a
  /// reduced axis is empty.
  Tensor min(const Expr& expr, const ReduceOptions& options = {});
  /// The largest value, or NaN if any is NaN. Throws as min() does.
  Tensor max(const Expr& expr, const ReduceOptions& options = {});
  /// The position of min(), as i64; the first of equals. Over several axes, the position among them
  /// in C order. Throws as min() does.
  Tensor argmin(const Expr& expr, const ReduceOptions& options = {});
  /// The position of max(), in the way of argmin().
  Tensor argmax(const Expr& expr, const ReduceOptions& options = {});

  /// The reverse of take(): combines `out[..., indices, ...]` with the values, which broadcast to
  /// that shape and convert as in assign(). Equal indices all count, and both may read `out`.
  /// Throws InvalidArgument as take() and assign() do, and Unsupported for adding f64 or c128 on a
  /// device without 64-bit atomics.
  void scatter(const Tensor& out, const Expr& indices, const Expr& values,
               const ScatterOptions& options = {});
  /// The `k` last values of sort() along an axis, so a NaN is the largest. Of equal ones, the first
  /// come first. Throws InvalidArgument for an axis out of range, or unless `k` is from 0 to its
  /// length.
  TopK top_k(const Expr& x, std::int64_t k, int axis = -1);
  /// For each axis, the i64 indices of the values that are not zero, in C order. Waits for their
  /// number. Throws InvalidArgument if there are no axes.
  std::vector<Tensor> nonzero(const Expr& x);
  /// The values of `x` where the condition is not zero, in C order along one axis. Waits for their
  /// number. Throws InvalidArgument unless both have the same size.
  Tensor extract(const Expr& condition, const Expr& x);
  /// The distinct values, among which each NaN is one. Waits for their number.
  Unique unique(const Expr& x);
  /// Repeats each element along an axis as often as its count says. Waits for their sum. Throws
  /// InvalidArgument for an axis out of range, or unless the counts are integers that are not
  /// negative, and broadcast to the length of that axis.
  Tensor repeat(const Expr& x, const Expr& counts, int axis);
  /// How many values lie in each of equal bins, as i64. A bin includes its lower edge, and the last
  /// its upper one too; other values and NaN are left out. Booleans and integers are compared in
  /// f64. Throws InvalidArgument for complex values, no bins, or a range that falls, is not finite,
  /// or is too narrow for the dtype to tell the edges apart.
  Tensor histogram(const Expr& x, std::int64_t bins, double low, double high);
  /// How often each of 0, 1, ... occurs, as i64, up to the largest value and at least `min_length`.
  /// Waits for that value. Throws InvalidArgument unless all are integers that are not negative.
  Tensor bincount(const Expr& x, std::int64_t min_length = 0);

  /// `alpha * op(a) * op(b) + beta * out`, over the last two axes; leading axes broadcast, and
  /// dtypes promote. As in numpy.matmul, a vector is a row of `a` or a column of `b`, and the
  /// result lacks that axis.
  ///
  /// Throws InvalidArgument for an operand with no axes, shapes that do not match, integers with
  /// eight axes, or options that break the rules of GemmOptions. With one of our own back ends
  /// forced, throws Unsupported if the device, its driver, the dtype or the values do not suit it.
  /// Throws DeviceError if CLBlast gives a wrong answer on this driver.
  Tensor gemm(const Tensor& a, const Tensor& b, const GemmOptions& options = {});
  /// gemm() of formulas. Unless the product has a vector or integers, they first go to memory.
  Tensor gemm(const Expr& a, const Expr& b, const GemmOptions& options = {});

  /// The discrete Fourier transform, by default along the last axis. f16, f32 and c64 give c64; all
  /// else gives c128.
  ///
  /// Throws InvalidArgument for an axis that is out of range or named twice, sizes that do not pair
  /// with the axes, a length outside 1 to 2^32, an `out` of another shape or dtype than the result,
  /// bad tuning, or tuning with FftBackend::native. Throws DeviceError if no plan gives the right
  /// answer on this driver.
  Tensor fft(const Expr& x, const FftOptions& options = {});
  /// The inverse of fft(), which takes and throws the same.
  Tensor ifft(const Expr& x, const FftOptions& options = {});
  /// As fft() for real input: n values along the last of the axes give the n / 2 + 1 bins that are
  /// not redundant. Also throws InvalidArgument for complex input.
  Tensor rfft(const Expr& x, const FftOptions& options = {});
  /// The inverse of rfft(). m bins give 2 * (m - 1) real values, so an odd length needs `sizes`.
  /// Throws as fft() does.
  Tensor irfft(const Expr& x, const FftOptions& options = {});
  /// As fft(), but over all axes by default.
  Tensor fftn(const Expr& x, const FftOptions& options = {});
  /// As ifft(), but over all axes by default.
  Tensor ifftn(const Expr& x, const FftOptions& options = {});
  /// As rfft(), but over all axes by default.
  Tensor rfftn(const Expr& x, const FftOptions& options = {});
  /// As irfft(), but over all axes by default.
  Tensor irfftn(const Expr& x, const FftOptions& options = {});

  /// The discrete cosine transform, by default along the last axis. f16 gives f32, integers and
  /// booleans give f64, and complex values are transformed part by part. Throws as fft() does, and
  /// InvalidArgument for a type outside 1 to 4, or type 1 of fewer than two values. Throws
  /// Unsupported for FftBackend::native.
  Tensor dct(const Expr& x, const DctOptions& options = {});
  /// The inverse of dct(), which takes and throws the same.
  Tensor idct(const Expr& x, const DctOptions& options = {});
  /// The discrete sine transform, in the way of dct(). Type 1 takes a single value too.
  Tensor dst(const Expr& x, const DstOptions& options = {});
  /// The inverse of dst(), which takes and throws the same.
  Tensor idst(const Expr& x, const DstOptions& options = {});

  /// Plans a Fourier transform without running it, and says what it would do. Throws as that
  /// transform does, and InvalidArgument for a cosine or sine transform.
  FftInfo explain_fft(Transform transform, const Expr& x, const FftOptions& options = {});
  /// The same for a cosine or sine transform. Throws InvalidArgument for a Fourier transform.
  FftInfo explain_dct(Transform transform, const Expr& x, const DctOptions& options = {});

  /// Runs a kernel. Arguments are checked against its signature, and errors name the parameter. A
  /// number converts to the parameter's type if it is in range and no fraction is lost. A tensor
  /// binds to a pointer to its element type or to vectors of it; u8 binds to any pointer. A view
  /// that a pointer cannot express is staged, and copied back unless the pointer is const. Views
  /// may overlap, as long as no element is written through two different ones.
  ///
  /// Throws InvalidArgument for a kernel that is empty or of another Context, arguments that do not
  /// match, too much local or constant memory, or a grid that the kernel or the device does not
  /// allow.
  template <KernelArgument... Args>
  void launch(const Kernel& kernel, const Grid& grid, const Args&... args) {
    const std::array<detail::Argument, sizeof...(Args)> arguments{detail::to_argument(args)...};
    launch_arguments(kernel, grid, arguments);
  }
  /// launch(), for arguments whose number and types are known only at run time.
  void launch(const Kernel& kernel, const Grid& grid, const std::vector<AnyArgument>& arguments);

  /// An event that is done once all work enqueued here so far is.
  Event mark();
  /// Holds later work of this queue until the event is done. The host waits only if the event is of
  /// another OpenCL context.
  void wait_for(const Event& event);
  /// Blocks until all work enqueued here is done.
  void finish();

 private:
  friend detail::Internals;
  Queue(std::unique_ptr<detail::Stream> stream, const Context& context);
  detail::Stream& stream() const;

  /// The tensor that the formula is, or else a new one.
  Tensor to_read(const Expr& expr);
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
