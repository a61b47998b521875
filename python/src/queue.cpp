// The Queue's members.
#include <nanobind/ndarray.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/unique_ptr.h>

#include <functional>
#include <gpucompute/interop.hpp>
#include <mutex>
#include <thread>

#include "adapters.hpp"
#include "without_gil.hpp"

namespace gpucompute::python {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

/// No driver's own wait can be interrupted. Sleeps add a sixteenth to the time at most.
bool ends_soon(const Event& event, Clock::time_point start) {
  const WithoutGil released;
  const auto stop = Clock::now() + 50ms;
  while (!event.is_done()) {
    const auto now = Clock::now();
    if (now > stop) return false;
    if (now - start < 1ms) {
      std::this_thread::yield();
    } else {
      std::this_thread::sleep_for(std::min<Clock::duration>((now - start) / 16, 5ms));
    }
  }
  try {
    event.wait();
  } catch (const InvalidArgument& error) {  // Of bad arguments, only an index shows this late.
    throw nb::index_error(error.what());
  }
  return true;
}

/// A Queue that Python's threads take turns at. No call holds the GIL.
class SharedQueue {
 public:
  explicit SharedQueue(Queue queue) : queue_(new Queue(std::move(queue))) {}
  /// A Queue's destructor waits, which after Ctrl-C nobody wants. A plain exit waits by itself.
  ~SharedQueue() {
    if (!is_exiting()) delete queue_;
  }

  template <class Call>
  auto run(const Call& call) {
    const WithoutGil released;
    // This throws in a forked child, where the lock may belong to a thread that is gone.
    native(*queue_);
    const std::scoped_lock lock(mutex_);
    return call(*queue_);
  }

  /// Ctrl-C interrupts it, and other threads may enqueue meanwhile.
  void finish() {
    const Event end = run([](Queue& queue) { return queue.mark(); });
    for (const auto start = Clock::now(); !ends_soon(end, start);) {
      if (PyErr_CheckSignals() != 0) throw nb::python_error();
    }
  }

 private:
  Queue* queue_;
  std::mutex mutex_;
};

enum class Waits { no, yes };

template <class... Args>
auto taking_turns(auto call, Waits waits) {
  return [=](SharedQueue& shared, typename Parameter<Args>::Python... args) {
    if (waits == Waits::yes) shared.finish();
    return shared.run(
        [&](Queue& queue) { return std::invoke(call, queue, Parameter<Args>::from(args)...); });
  };
}
template <class Result, class... Args>
auto in_turn(Result (Queue::*member)(Args...), Waits waits = Waits::no) {
  return taking_turns<Args...>(member, waits);
}
template <class Result, class... Args>
auto in_turn(Result (*function)(Queue&, Args...), Waits waits = Waits::no) {
  return taking_turns<Args...>(function, waits);
}

template <class Byte>
using Bytes = nb::ndarray<Byte, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

Tensor upload(Queue& queue, const Bytes<const std::uint8_t>& host, const Dims& shape, DType dtype) {
  const Tensor tensor = queue.empty(shape, dtype);
  if (tensor.size() != 0)
    queue.write(tensor.reshape({-1}).view(DType::u8), std::span(host.data(), host.size()));
  return tensor;
}

void read(Queue& queue, const Tensor& tensor, const Bytes<std::uint8_t>& host) {
  if (tensor.size() == 0) return;
  const Tensor dense = tensor.is_contiguous() ? tensor : queue.eval(tensor);
  queue.read(dense.reshape({-1}).view(DType::u8), std::span(host.data(), host.size()));
}

std::vector<std::string> explain(Queue& queue, const Expr& expr) {
  std::vector<std::string> names;
  for (const auto& kernel : queue.explain(expr)) names.push_back(kernel.name);
  return names;
}

Tensor matmul(Queue& queue, const Expr& a, const Expr& b) { return queue.gemm(a, b); }

void scatter(Queue& queue, const Tensor& out, const Expr& indices, const Expr& values, int axis,
             Combine combine, IndexMode mode) {
  queue.scatter(out, indices, values, {.axis = axis, .combine = combine, .mode = mode});
}

std::tuple<Tensor, Tensor> top_k(Queue& queue, const Expr& x, std::int64_t k, int axis) {
  const auto [values, indices] = queue.top_k(x, k, axis);
  return {values, indices};
}

std::vector<Tensor> unique(Queue& queue, const Expr& x) {
  const auto [values, indices, inverse, counts] = queue.unique(x);
  return {values, indices, inverse, counts};
}

using PythonArgument = std::variant<Tensor, LocalMemory, std::int64_t, std::uint64_t, double,
                                    std::complex<double>, nb::bytes>;

void launch(SharedQueue& shared, const Kernel& kernel, const std::vector<std::int64_t>& global,
            const std::vector<std::int64_t>& local, bool round_up,
            const std::vector<PythonArgument>& given) {
  const auto convert = []<class T>(const T& value) -> AnyArgument {
    if constexpr (std::same_as<T, nb::bytes>) {
      const auto* first = static_cast<const std::byte*>(value.data());
      return std::vector(first, first + value.size());
    } else {
      return value;
    }
  };
  std::vector<AnyArgument> arguments;
  for (const auto& argument : given) arguments.push_back(std::visit(convert, argument));
  const Grid grid{.global = global, .local = local, .round_up = round_up};
  shared.run([&](Queue& queue) { queue.launch(kernel, grid, arguments); });
}

// OpenCL's handles travel as PyOpenCL's `int_ptr`.
template <class Handle>
auto from_address(std::uintptr_t address) {
  return std::bit_cast<Handle>(address);
}

std::unique_ptr<SharedQueue> adopt_queue(const Context& context, std::uintptr_t queue) {
  return std::make_unique<SharedQueue>(adopt(context, from_address<cl_command_queue>(queue)));
}
Tensor adopt_buffer(Queue& queue, std::uintptr_t buffer, std::int64_t size, DType dtype,
                    std::size_t byte_offset) {
  return adopt(queue.context(), from_address<cl_mem>(buffer), {size}, dtype, byte_offset);
}
void wait_for(Queue& queue, std::uintptr_t event) {
  queue.wait_for(adopt(queue.context(), from_address<cl_event>(event)));
}
std::uintptr_t address_of_queue(Queue& queue) {
  return std::bit_cast<std::uintptr_t>(native(queue));
}
std::uintptr_t address_of_buffer(Queue& queue, const Tensor& tensor) {
  return std::bit_cast<std::uintptr_t>(native(queue, tensor));
}

}  // namespace

void bind_queue(nb::module_& module) {
  nb::class_<SharedQueue>(module, "Queue")
      .def("__init__", [](SharedQueue* self,
                          const Context& context) { new (self) SharedQueue(Queue(context)); })
      .def("finish", &SharedQueue::finish)
      .def("empty", in_turn(&Queue::empty))
      .def("upload", in_turn(upload))
      .def("read", in_turn(read, Waits::yes))
      .def("eval", in_turn(&Queue::eval))
      .def("assign", in_turn(&Queue::assign))
      .def("explain", in_turn(explain))
      .def("matmul", in_turn(matmul))
      .def("scatter", in_turn(scatter))
      .def("top_k", in_turn(top_k))
      .def("histogram", in_turn(&Queue::histogram))
      .def("nonzero", in_turn(&Queue::nonzero, Waits::yes))
      .def("bincount", in_turn(&Queue::bincount, Waits::yes))
      .def("repeat", in_turn(&Queue::repeat, Waits::yes))
      .def("unique", in_turn(unique, Waits::yes))
      .def("launch", launch)
      .def_static("adopt", adopt_queue)
      .def("adopt_buffer", in_turn(adopt_buffer))
      .def("wait_for", in_turn(wait_for))
      .def("address", in_turn(address_of_queue))
      .def("address_of", in_turn(address_of_buffer));
}

}  // namespace gpucompute::python
