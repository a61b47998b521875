// Buffers that the application made over its own memory, which may lie anywhere.
#include <gpucompute/interop.hpp>

#include "support/fft_oracle.hpp"
#include "support/gemm_oracle.hpp"

using namespace test;

namespace {

struct HostMemory : GemmFixture {
  ~HostMemory() { queue.finish(); }

  /// Random values, `shift` bytes into a page.
  Tensor shifted(std::size_t shift, const Dims& shape, DType dtype) {
    const auto values = random_tensor(shape, dtype);
    const auto bytes = static_cast<std::size_t>(values.size()) * size_of(dtype);
    auto* page =
        pages
            .emplace_back(static_cast<char*>(std::aligned_alloc(4096, bytes / 4096 * 4096 + 8192)),
                          std::free)
            .get();
    const std::shared_ptr<_cl_mem> buffer(
        clCreateBuffer(native(context), CL_MEM_USE_HOST_PTR, bytes, page + shift, nullptr),
        clReleaseMemObject);
    auto tensor = adopt(context, buffer.get(), shape, dtype);
    queue.assign(tensor, values);
    return tensor;
  }

  std::vector<std::shared_ptr<char>> pages;
};

}  // namespace

// The mock GPU claims to copy such memory, which the PoCL behind it does not.
BOOST_FIXTURE_TEST_SUITE(host_memory, HostMemory,
                         *needs("a device that is what it says",
                                [](const auto&) { return std::getenv("SPY_GPU") == nullptr; }))

BOOST_AUTO_TEST_CASE(formulas_and_sums) {
  for (const std::size_t shift : {4U, 16U, 32U}) {
    const auto x = shifted(shift, {1024}, DType::f32);
    Host expected = to_host(x);
    for (auto& value : expected.values) value += 1;
    queue.assign(x, x + 1);
    BOOST_CHECK_LT(distance(to_host(x), expected), 1e-6);
    BOOST_CHECK_CLOSE_FRACTION(double{queue.item<float>(queue.sum(x))},
                               std::reduce(expected.values.begin(), expected.values.end()).real(),
                               1e-5);
  }
}

BOOST_AUTO_TEST_CASE(a_kernel_that_takes_vectors) {
  const auto x = shifted(4, {64}, DType::f32);
  const auto before = queue.download<float>(x);
  queue.launch(
      context.build("kernel void f(global float16* x) { x[get_global_id(0)] *= 2; }").kernel("f"),
      {.global = {4}}, x);
  BOOST_CHECK_EQUAL(queue.download<float>(x)[63], 2 * before[63]);
  queue.launch(
      context.build("kernel void f(global float* x) { ((global float16*)x)[3] *= 2; }").kernel("f"),
      {.global = {1}}, x);
  BOOST_CHECK_EQUAL(queue.download<float>(x)[63], 4 * before[63]);
}

BOOST_AUTO_TEST_CASE(a_kernel_that_takes_structs_of_vectors) {
  const auto x = shifted(4, {8}, DType::f32);
  const auto before = queue.download<float>(x);
  const auto program = context.build(R"(
    typedef struct { float4 a, b; } Pair;
    kernel void f(global Pair* pair, global float4* sum) { *sum = pair->a + pair->b; })");
  const auto sum = queue.empty({4}, DType::f32);
  queue.launch(program.kernel("f"), {.global = {1}}, x.view(DType::u8), sum);
  BOOST_CHECK_EQUAL(queue.download<float>(sum)[3], before[3] + before[7]);
}

BOOST_AUTO_TEST_CASE(f16_with_no_packing,
                     *label("slow") * needs_speed() * needs_room_for_tensor_cores()) {
  BOOST_CHECK_LT(gemm_error(shifted(2, {128, 16}, DType::f16), shifted(8, {16, 256}, DType::f16),
                            {.out = shifted(2, {128, 256}, DType::f16),
                             .backend = gc::GemmBackend::direct_f16}),
                 1e-3);
}

BOOST_AUTO_TEST_CASE(products_and_long_real_transforms, *label("slow") * needs_speed()) {
  const auto a = shifted(4, {640, 640}, DType::f32);
  BOOST_CHECK_LT(
      gemm_error(a.transpose(), a, {.out = shifted(4, {640, 640}, DType::f32).transpose()}), 5e-6);
  const auto row = shifted(8, {1 << 14}, DType::f64);
  BOOST_CHECK_LT(
      distance(to_host(queue.rfft(row)), reference(gc::Transform::rfft, to_host(row), {0})), 1e-14);
}

BOOST_AUTO_TEST_CASE(elements_that_no_instruction_could_load_are_refused,
                     *needs("PoCL, which uses such memory in place", [](const auto& device) {
                       return device.platform == "Portable Computing Language";
                     })) {
  CHECK_FAILS(InvalidArgument, "multiple of 16", shifted(8, {4}, DType::c128));
  CHECK_FAILS(InvalidArgument, "multiple of 4", shifted(2, {4}, DType::u8).view(DType::f32));
}

BOOST_AUTO_TEST_SUITE_END()
