#include <clblast.h>

#include <gpucompute/interop.hpp>

#include "opencl/device_list.hpp"
#include "support/support.hpp"

using namespace test;
using namespace gc::detail;

namespace {

/// An application with OpenCL objects of its own.
struct Application {
  cl_device_id device = select_device({}).handle.get();
  cl::Context context{clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr)};
  cl::CommandQueue queue{clCreateCommandQueue(context.get(), device, 0, nullptr)};
  std::array<float, 8> numbers{1, 2, 3, 4, 0, 0, 0, 0};
  cl::Buffer buffer{
      clCreateBuffer(context.get(), CL_MEM_COPY_HOST_PTR, sizeof numbers, numbers.data(), nullptr)};
  gc::Context ours = gc::adopt(context.get(), device);
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(interop, Application)

BOOST_AUTO_TEST_CASE(our_gemm_and_the_applications_own_clblast_take_turns, *label("slow")) {
  auto adopted = adopt(ours, queue.get());
  gc::Queue other(ours);
  const auto a = adopt(ours, buffer.get(), {2, 2}, DType::f32);
  const auto c = adopt(ours, buffer.get(), {2, 2}, DType::f32, 16);
  cl_command_queue raw_queue = queue.get();
  queue = cl::CommandQueue();  // Ours holds a reference of its own.
  buffer = cl::Buffer();
  for (int round = 0; round < 2; ++round) {
    other.gemm(a, a, {.out = c});
    cl_mem memory = native(adopted, c);
    BOOST_CHECK(clblast::Gemm<float>(clblast::Layout::kRowMajor, clblast::Transpose::kNo,
                                     clblast::Transpose::kNo, 2, 2, 2, 1, memory, 0, 2, memory, 0,
                                     2, 1, memory, 4, 2,
                                     &raw_queue) == clblast::StatusCode::kSuccess);
    CHECK_VALUES(other.download<float>(c), {14, 20, 30, 44});
  }
  BOOST_CHECK(native(ours) == context.get() && native(adopted) == raw_queue &&
              native(other.mark()) != nullptr);
  clblast::ClearCache();
  CHECK_VALUES(other.download<float>(other.gemm(a, a)), {7, 10, 15, 22});
}

BOOST_AUTO_TEST_CASE(handles_that_do_not_fit_are_refused) {
  CHECK_FAILS(InvalidArgument, "the cl_mem has 32", adopt(ours, buffer.get(), {8}, DType::f32, 4));
  CHECK_FAILS(InvalidArgument, "multiple of 4", adopt(ours, buffer.get(), {1}, DType::f32, 2));
  CHECK_FAILS(InvalidArgument, "another cl_context", adopt(shared_context(), queue.get()));
  CHECK_FAILS(InvalidArgument, "null", adopt(ours, cl_event{}));
  const cl::CommandQueue unordered(
      clCreateCommandQueue(context.get(), device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, nullptr));
  CHECK_FAILS(InvalidArgument, "in-order", adopt(ours, unordered.get()));
}

BOOST_AUTO_TEST_CASE(a_query_that_the_driver_refuses_throws) {
  CHECK_FAILS(DeviceError, "CL_INVALID_MEM_OBJECT", query<CL_MEM_SIZE>(cl::Buffer()));
}

BOOST_AUTO_TEST_CASE(a_buffer_of_ours_comes_back_as_the_same_memory) {
  gc::Queue own(ours);
  constexpr int count = 5000;
  auto original = own.eval(gc::arange(count, DType::i32));
  const auto adopted = adopt(ours, native(own, original), {count}, DType::i32);
  own.assign(adopted, original.slice(0, {}, {}, -1));
  original = Tensor();
  own.zeros({count}, DType::i32);  // Would take the buffer, if the pool had it back.
  std::vector<int> reversed(count);
  std::iota(reversed.rbegin(), reversed.rend(), 0);
  BOOST_CHECK(own.download<int>(adopted) == reversed);
}

BOOST_FIXTURE_TEST_CASE(a_buffer_that_the_application_retains_never_goes_back_to_the_pool,
                        Fixture) {
  cl_mem memory = nullptr;
  {
    const auto ours = queue.upload(std::array{1, 2});
    clRetainMemObject(memory = gc::native(queue, ours));
  }
  const auto kept = gc::adopt(context, memory, {2}, DType::i32);
  clReleaseMemObject(memory);
  queue.upload(std::array{5, 5});
  CHECK_VALUES(queue.download<int>(kept), {1, 2});
}

BOOST_AUTO_TEST_SUITE_END()
