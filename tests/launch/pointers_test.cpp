// How views reach the pointers of a user's kernel.
#include "support/support.hpp"

using namespace test;

namespace {

/// The first kernel can be called with offsets, and the second, with its local variable, cannot.
constexpr auto adders = R"(
  #define ADD(first, second) a[get_global_id(0)] += first, b[get_global_id(0)] += second
  kernel void plain(global int* a, global int* b) { ADD(1, 10); }
  kernel void staged(global int* a, global int* b) {
    local volatile int steps[2];
    if (get_local_id(0) == 0) steps[0] = 1, steps[1] = 10;
    barrier(CLK_LOCAL_MEM_FENCE);
    ADD(steps[0], steps[1]);
  })";

}  // namespace

BOOST_FIXTURE_TEST_SUITE(pointers, Fixture)

BOOST_AUTO_TEST_CASE(one_view_passed_twice_is_one_memory) {
  for (const char* name : {"plain", "staged"}) {
    const auto kernel = context.build(adders).kernel(name);
    const auto x = queue.zeros({3, 10}, DType::i32);
    for (int row = 0; row < 3; ++row)
      queue.launch(kernel, {.global = {10}}, x.at(0, row), x.at(0, row));
    CHECK_VALUES(queue.download<int>(x), std::vector(30, 11));
    queue.launch(kernel, {.global = {3}}, x.at(1, 4), x.at(1, 4));
    CHECK_VALUES(queue.download<int>(x.at(1, 4)), {22, 22, 22});
  }
}

BOOST_AUTO_TEST_CASE(also_if_only_one_of_its_pointers_needs_a_copy) {
  const auto program = context.build(
      "kernel void f(global int* a, global int4* b) { ++*a; barrier(CLK_GLOBAL_MEM_FENCE); "
      "++(*b).x; }");
  const auto x = queue.zeros({5}, DType::i32).slice(0, 1, {});
  queue.launch(program.kernel("f"), {.global = {1}}, x, x);
  CHECK_VALUES(queue.download<int>(x), {2, 0, 0, 0});
}

BOOST_AUTO_TEST_CASE(overlapping_views_keep_every_write) {
  for (const char* name : {"plain", "staged"}) {
    const auto kernel = context.build(adders).kernel(name);
    const auto x = queue.zeros({8}, DType::i32);
    queue.launch(kernel, {.global = {1}}, x, x.slice(0, 1, {}));
    queue.launch(kernel, {.global = {2}}, x.slice(0, 2, {}), x.slice(0, {}, {}, -2));
    CHECK_VALUES(queue.download<int>(x), {1, 10, 1, 1, 0, 10, 0, 10});
  }
}

BOOST_AUTO_TEST_CASE(the_parts_of_a_complex_value_are_kept_apart) {
  const auto kernel =
      context
          .build("kernel void f(global float2* a, global float2* b) { a[1].x = -0.f, b[1].y = 2; }")
          .kernel("f");
  const auto z = queue.upload(std::vector<cfloat>(3, {0, 1}));
  queue.launch(kernel, {.global = {1}}, z, z.slice(0, {}, {}, -1));
  const auto middle = queue.download<cfloat>(z)[1];
  BOOST_CHECK(std::signbit(middle.real()) && middle.imag() == 2);
}

BOOST_AUTO_TEST_CASE(a_contiguous_view_takes_no_copy) {
  const auto x = queue.zeros({3, 10}, DType::i32);
  context.release_pooled_memory();
  const auto allocations = context.memory_stats().driver_allocations;
  queue.launch(context.build(adders).kernel("plain"), {.global = {10}}, x.at(0, 1), x.at(0, 2));
  BOOST_CHECK_EQUAL(context.memory_stats().driver_allocations, allocations);
  CHECK_VALUES(queue.download<int>(x.at(1, 9)), {0, 1, 10});
}

BOOST_AUTO_TEST_CASE(a_kernel_that_casts_its_pointer_still_gets_an_aligned_one) {
  for (const char* source :
       {"kernel void f(global int* x) { *(global int16 *)x += 1; }",
        "#define P global ulong *\nkernel void f(global int* x) { for (int i = 0; i < 8; ++i) "
        "((P)x)[i] += 0x100000001; }",
        "kernel void f(global int* x) { for (int i = 0; i < 8; ++i) ((global ulong *\n)x)[i] += "
        "0x100000001; }",
        "typedef global int16* P; kernel void f(global int* x) { *(P)x += 1; }",
        "kernel void f(global int* x) { global int16* v = (global void* __restrict__)x; *v += 1; "
        "}"}) {
    const auto x = queue.zeros({18}, DType::i32);
    queue.launch(context.build(source).kernel("f"), {.global = {1}}, x.slice(0, 1, 17));
    CHECK_VALUES(queue.download<int>(x.slice(0, 15, {})), {1, 1, 0});
  }
}

BOOST_AUTO_TEST_CASE(so_does_one_that_loads_aligned_halves) {
  const auto program = context.build(
      "kernel void f(global const half* x, global float4* out) { *out = vloada_half4(0, x); }");
  const auto out = queue.empty({4}, DType::f32);
  queue.launch(program.kernel("f"), {.global = {1}},
               queue.eval(gc::arange(5, DType::f16)).slice(0, 1, {}), out);
  CHECK_VALUES(queue.download<float>(out), {1, 2, 3, 4});
}

BOOST_AUTO_TEST_CASE(each_group_keeps_its_one_byte_of_local_memory) {
  const auto program = context.build(R"(
    kernel void f(global int* x) {
      local volatile uchar group;
      if (get_local_id(0) == 0) group = get_group_id(0);
      barrier(CLK_LOCAL_MEM_FENCE);
      for (int round = 0; round < 100; ++round) x[get_global_id(0)] += group != get_group_id(0);
    })");
  const auto x = queue.zeros({1 + 64 * 32}, DType::i32);
  const auto allocations = [&] { return context.memory_stats().driver_allocations; };
  context.release_pooled_memory();
  const auto before = allocations();
  queue.launch(program.kernel("f"), {.global = {64 * 32}, .local = {32}}, x.slice(0, 1, {}));
  // PoCL would share the byte between groups, which shows only now and then. So look for the copy.
  BOOST_CHECK(allocations() > before || context.device().platform == "NVIDIA CUDA");
  CHECK_VALUES(queue.download<int>(x), std::vector(1 + 64 * 32, 0));
}

BOOST_AUTO_TEST_CASE(an_input_can_be_shifted_onto_itself) {
  const auto program = context.build(
      "kernel void f(global int* to, global const int* from) { for (int i = 0; i < 3; ++i) to[i] = "
      "from[i]; }");
  for (const int start : {0, 1}) {
    const auto x = queue.upload(std::array{0, 1, 2, 3, 4});
    queue.launch(program.kernel("f"), {.global = {1}}, x.slice(0, start + 1, {}),
                 x.slice(0, start, {}));
    CHECK_VALUES(queue.download<int>(x.slice(0, start + 1, start + 4)),
                 {start, start + 1, start + 2});
  }
}

BOOST_AUTO_TEST_CASE(a_programs_variables_are_the_same_for_every_view,
                     *needs("OpenCL C 2.0", [](const gc::DeviceInfo& device) {
                       return device.platform == "Intel(R) OpenCL";
                     })) {
  const auto program =
      context.build("global int calls; kernel void f(global int* x) { *x = ++calls; }",
                    {.flags = "-cl-std=CL2.0"});
  const auto x = queue.zeros({2}, DType::i32);
  for (const int at : {0, 1}) queue.launch(program.kernel("f"), {.global = {1}}, x.at(0, at));
  CHECK_VALUES(queue.download<int>(x), {1, 2});
}

BOOST_AUTO_TEST_CASE(any_row_of_a_large_tensor_can_be_constant) {
  const auto kernel =
      context.build("kernel void f(constant int* row, global int* out) { *out = row[1]; }")
          .kernel("f");
  std::vector<int> numbers(1000 * 100);
  std::iota(numbers.begin(), numbers.end(), 0);
  const auto table = queue.upload(numbers, {1000, 100});
  const auto out = queue.empty({}, DType::i32);
  for (const int row : {0, 1, 256}) {
    queue.launch(kernel, {.global = {1}}, table.at(0, row), out);
    BOOST_CHECK_EQUAL(queue.item<int>(out), 100 * row + 1);
  }
  if (is_simulator(context.device()))
    CHECK_FAILS(InvalidArgument, "65536 bytes of constant memory",
                queue.launch(kernel, {.global = {1}}, table, out));
}

BOOST_AUTO_TEST_SUITE_END()
