// As an application would use OpenCL-CLHPP: after our header, and with other settings than ours.
#include <gpucompute/interop.hpp>

#include "support/support.hpp"

#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#include <CL/opencl.hpp>

using namespace test;

BOOST_FIXTURE_TEST_SUITE(clhpp, Fixture)

BOOST_AUTO_TEST_CASE(the_applications_objects_are_adopted) {
  const auto device = gc::native<cl::Context>(context).getInfo<CL_CONTEXT_DEVICES>().at(0);
  const cl::Context theirs(device);
  const cl::CommandQueue their_queue(theirs, device);
  const cl::Buffer buffer(theirs, CL_MEM_READ_WRITE, 4 * sizeof(int));
  cl::Event filled;
  their_queue.enqueueFillBuffer(buffer, 7, 0, 4 * sizeof(int), nullptr, &filled);
  their_queue.flush();

  const auto ours = gc::adopt(theirs, device);
  gc::Queue other(ours);
  other.wait_for(adopt(ours, filled));
  const auto tail = adopt(ours, buffer, {3}, DType::i32, sizeof(int));
  other.write(tail, std::array{1, 2, 3});
  CHECK_VALUES(adopt(ours, their_queue).download<int>(adopt(ours, buffer, {4}, DType::i32)),
               {7, 1, 2, 3});
}

BOOST_AUTO_TEST_CASE(ours_are_given_with_a_reference_of_their_own) {
  const auto buffer = gc::native<cl::Buffer>(queue, queue.upload(std::array{4, 5}));
  queue.upload(std::array{0, 0});  // Would reuse the tensor's memory, were that free.
  gc::native<cl::Event>(queue.mark()).wait();
  std::vector<int> host(2);
  gc::native<cl::CommandQueue>(queue).enqueueReadBuffer(buffer, CL_TRUE, 0, 2 * sizeof(int),
                                                        host.data());
  CHECK_VALUES(host, {4, 5});
  BOOST_CHECK(gc::native<cl::Event>(gc::Event())() == nullptr);
}

BOOST_AUTO_TEST_SUITE_END()
