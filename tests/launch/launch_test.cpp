#include <bit>

#include "core/file.hpp"
#include "support/support.hpp"

using namespace test;

BOOST_FIXTURE_TEST_SUITE(launch, Fixture)

BOOST_AUTO_TEST_CASE(i32_two_x_plus_one_on_any_view) {
  const auto kernel = context
                          .build(
                              "kernel void f(global const int* x, global int* y) { "
                              "y[get_global_id(0)] = 2 * x[get_global_id(0)] + 1; }")
                          .kernel("f");
  const auto x = queue.upload(std::array{1, 2, 3, 4});
  const auto y = queue.zeros({2048}, DType::i32);
  queue.launch(kernel, {.global = {4}}, x.slice(0, {}, {}, -1), y.slice(0, 1, 9, 2));
  queue.launch(kernel, {.global = {2}}, x.at(0, 1).broadcast_to({2}), y.slice(0, 1024, 1026));
  queue.launch(kernel, {.global = {0}}, x, y);
  CHECK_VALUES(queue.download<int>(y.slice(0, 0, 9)), {0, 9, 0, 7, 0, 5, 0, 3, 0});
  CHECK_VALUES(queue.download<int>(y.slice(0, 1023, 1027)), {0, 5, 5, 0});
}

BOOST_AUTO_TEST_CASE(arguments_chosen_at_run_time_are_checked_too) {
  const auto kernel =
      context.build("kernel void f(global int* x, int a, char2 b) { *x = a + b.x * b.y; }")
          .kernel("f");
  const auto x = queue.zeros({1}, DType::i32);
  std::vector<gc::AnyArgument> arguments{x, 100L, std::vector{std::byte{3}, std::byte{4}}};
  queue.launch(kernel, {.global = {1}}, arguments);
  BOOST_CHECK_EQUAL(queue.item<int>(x), 112);
  arguments[1] = 0.5;
  BOOST_CHECK_THROW(queue.launch(kernel, {.global = {1}}, arguments), gc::InvalidArgument);
}

BOOST_AUTO_TEST_CASE(a_large_argument_may_change_and_change_back) {
  const auto kernel =
      context.build("kernel void append(global int* x, int4 v) { *x = 10 * *x + v.w; }")
          .kernel("append");
  const auto x = queue.zeros({1}, DType::i32);
  for (const int digit : {1, 1, 2, 1})
    queue.launch(kernel, {.global = {1}}, x, std::array{0, 0, 0, digit});
  BOOST_CHECK_EQUAL(queue.item<int>(x), 1121);
}

BOOST_AUTO_TEST_CASE(a_kernel_may_print) {
  const auto program = queue.context().build(
      R"(kernel void store(global int* x, int value) { printf("%d\n", *x = value); })");
  const auto x = queue.zeros({1}, DType::i32);
  queue.launch(program.kernel("store"), {.global = {1}}, x, 7);
  BOOST_CHECK_EQUAL(queue.item<int>(x), 7);
}

void check_kernels_without_parameters(gc::Queue& queue) {
  const auto program = queue.context().build(
      "kernel void none() {} kernel void neither(void) {} "
      "kernel void store(global int* x, int value) { *x = value; }");
  const auto x = queue.zeros({1}, DType::i32);
  queue.launch(program.kernel("none"), {.global = {1}});
  queue.launch(program.kernel("neither"), {.global = {1}});
  queue.launch(program.kernel("store"), {.global = {1}}, x, 7);
  BOOST_CHECK_EQUAL(queue.item<int>(x), 7);
  BOOST_CHECK_THROW(queue.launch(program.kernel("none"), {.global = {1}}, 7), gc::InvalidArgument);
  BOOST_CHECK_THROW(queue.launch(program.kernel("store"), {.global = {1}}, x, 0.5),
                    gc::InvalidArgument);
}
BOOST_AUTO_TEST_CASE(a_kernel_needs_no_parameter) { check_kernels_without_parameters(queue); }
BOOST_AUTO_TEST_CASE(nor_does_it_for_nvidias_compiler, *label("modest")) {
  check_kernels_without_parameters(queue);
}

BOOST_AUTO_TEST_CASE(f16_doubling_with_an_injected_type_and_group_size) {
  const auto program = context.build(R"(
    kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void twice(global T* x) {
      vstore_half(2 * vload_half(get_global_id(0), x), get_global_id(0), x);
    })",
                                     {.constants = {{"T", DType::f16}, {"GROUP", 4}}});
  const auto x = queue.upload(std::vector(8, gc::half(1.5F)));
  queue.launch(program.kernel("twice"), {.global = {8}}, x);
  BOOST_CHECK_EQUAL(static_cast<float>(queue.download<gc::half>(x)[7]), 3);
  CHECK_FAILS(InvalidArgument, "requires local (4, 1, 1)",
              queue.launch(program.kernel("twice"), {.global = {8}, .local = {2}}, x));
}

BOOST_AUTO_TEST_CASE(one_source_becomes_add_or_multiply_in_either_precision) {
  for (const auto dtype : {DType::f32, DType::f64}) {
    for (const auto& [symbol, expected] : {std::pair{"+", 8.0}, {"*", 15.0}}) {
      const auto program = context.build("kernel void f(global T* x, T y) { *x = *x OP y; }",
                                         {.constants = {{"T", dtype}, {"OP", gc::Token{symbol}}}});
      Host three(Dims{});
      three.values = {3};
      const auto x = to_device(three, dtype);
      queue.launch(program.kernel("f"), {.global = {1}}, x, 5);
      BOOST_CHECK_EQUAL(to_host(x).values[0], expected);
    }
  }
}

BOOST_AUTO_TEST_CASE(constants_are_bit_exact) {
  const std::array singles{0.1F, -0.0F, 1e-42F, -INFINITY, std::bit_cast<float>(0x7FC01234)};
  gc::BuildOptions options{.constants = {{"D", 0.1},
                                         {"LOW", INT64_MIN},
                                         {"HIGH", UINT64_MAX},
                                         {"Z", cfloat(1, -2)},
                                         {"MINUS", -3}}};
  for (std::size_t at = 0; at < singles.size(); ++at)
    options.constants.emplace("F" + std::to_string(at), singles[at]);
  const auto program = context.build(R"(kernel void f(global float* x, global ulong* y) {
    x[0] = F0, x[1] = F1, x[2] = F2, x[3] = F3, x[4] = F4;
    y[0] = as_ulong(D), y[1] = LOW, y[2] = HIGH, y[3] = as_ulong(Z), y[4] = 1-MINUS;
  })",
                                     options);
  const auto x = queue.empty({5}, DType::f32);
  const auto y = queue.empty({5}, DType::u64);
  queue.launch(program.kernel("f"), {.global = {1}}, x, y);
  BOOST_CHECK(std::ranges::equal(queue.download<std::uint32_t>(x.view(DType::u32)),
                                 std::bit_cast<std::array<std::uint32_t, 5>>(singles)));
  CHECK_VALUES(queue.download<std::uint64_t>(y),
               {std::bit_cast<std::uint64_t>(0.1), 1UL << 63, UINT64_MAX,
                std::bit_cast<std::uint64_t>(cfloat(1, -2)), 4});
}

BOOST_AUTO_TEST_CASE(every_kind_of_argument_is_passed_and_checked) {
  const auto kernel = context
                          .build(R"(
    typedef float real;
    typedef struct { int count; float weight; } Pair;
    kernel void f(global real* out, constant float4* table, local float* shared, Pair pair, float4 v, float2 z, real r, uchar small) {
      shared[get_local_id(0)] = pair.count * pair.weight + v.w + z.y + r + small + table->y;
      barrier(CLK_LOCAL_MEM_FENCE);
      out[get_global_id(0)] = shared[1 - get_local_id(0)];
    })")
                          .kernel("f");
  struct Pair {
    int count;
    float weight;
  };
  const auto out = queue.zeros({2}, DType::f32);
  const auto table = queue.upload(std::array{0.F, 1000.F, 0.F, 0.F});
  const std::array v{0.F, 0.F, 0.F, 10.F};
  const gc::LocalMemory shared{8};
  const auto call = [&](const auto& first, const auto& third, const auto& pair, const auto& small) {
    queue.launch(kernel, {.global = {2}, .local = {2}}, first, table, third, pair, v,
                 cdouble(0, 100), 2, small);
  };
  call(out, shared, Pair{3, 0.5}, 4.0);
  CHECK_VALUES(queue.download<float>(out), {1117.5, 1117.5});
  BOOST_CHECK_NO_THROW(call(out.view(DType::u8), shared, Pair{}, true));
  CHECK_FAILS(InvalidArgument, "out`, the tensor holds i32",
              call(out.view(DType::i32), shared, Pair{}, 0));
  CHECK_FAILS(InvalidArgument, "broadcast",
              call(out.at(0, 0).broadcast_to({2}), shared, Pair{}, 0));
  CHECK_FAILS(InvalidArgument, "shared`, pass LocalMemory", call(out, out, Pair{}, 0));
  CHECK_FAILS(InvalidArgument, "bytes of local memory",
              call(out, gc::LocalMemory{1U << 30}, Pair{}, 0));
  CHECK_FAILS(InvalidArgument, "pair`, the kernel takes 8 bytes", call(out, shared, v, 0));
  CHECK_FAILS(InvalidArgument, "small`, 256 does not fit", call(out, shared, Pair{}, 256));
  CHECK_FAILS(InvalidArgument, "small`, 0.5 does not fit", call(out, shared, Pair{}, 0.5));
  CHECK_FAILS(InvalidArgument, "takes 8 arguments", queue.launch(kernel, {.global = {2}}, out));
  CHECK_FAILS(InvalidArgument, "kernels are: g",
              context.build("kernel void g(int x) {}").kernel("f"));
}

BOOST_AUTO_TEST_CASE(spirv_writes_42_or_is_unsupported) {
  const auto bytes = gc::detail::read_file(built_file("answer.spv"));
  std::vector<std::uint32_t> module(bytes.size() / 4);
  std::memcpy(module.data(), bytes.data(), bytes.size());
  if (std::getenv("EXPECT_SPIRV") == nullptr && !context.device().has_spirv) {
    CHECK_FAILS(Unsupported, "takes no SPIR-V", context.build_spirv(module));
    return;
  }
  for (const auto mode : {gc::CacheMode::read_write, gc::CacheMode::require}) {
    const gc::Context fresh({.cache = {.mode = mode}});
    gc::Queue own(fresh);
    const auto out = own.zeros({}, DType::u32);
    own.launch(fresh.build_spirv(module).kernel("answer"), {.global = {1}}, out);
    BOOST_CHECK_EQUAL(own.item<unsigned>(out), 42U);
  }
  CHECK_FAILS(InvalidArgument, "cut short",
              context.build_spirv(std::span(module).first(module.size() - 3)));
}

BOOST_AUTO_TEST_CASE(a_grid_of_primes_can_round_up_and_otherwise_warns_on_a_gpu) {
  const auto kernel = context
                          .build(R"(kernel void mark(global int* x, int width, int height) {
    if (get_global_id(0) >= width || get_global_id(1) >= height) return;
    x[get_global_id(1) * width + get_global_id(0)] = get_local_size(0) * get_local_size(1);
  })")
                          .kernel("mark");
  const auto x = queue.zeros({263, 257}, DType::i32);
  const auto launch = [&](const gc::Grid& grid) {
    return warnings_of([&] { queue.launch(kernel, grid, x, 257, 263); });
  };
  BOOST_CHECK_EQUAL(launch({.global = {257, 263}, .round_up = true}), "");
  BOOST_CHECK_GE(std::ranges::min(queue.download<int>(x)), 64);
  launch({.global = {257, 263}, .local = {4, 2}, .round_up = true});
  CHECK_VALUES(queue.download<int>(x), std::vector(263 * 257, 8));
  BOOST_CHECK_EQUAL(launch({.global = {257, 263}}).find("round_up") != std::string::npos,
                    context.device().type != gc::DeviceType::cpu);
}

BOOST_AUTO_TEST_CASE(kernels_get_complex_arithmetic_from_a_header) {
  const std::string source = R"(
    #include <gpucompute/complex.cl>
    kernel void f(global T* z) { z[0] = cdiv(cmul(z[0], cconj(z[1])), (T)(cabs(z[1]), 0)); })";
  for (const char* bypass : {"", "\nconstant char day[] = __DATE__;"}) {
    const auto z = queue.upload(std::array{cfloat(5, 10), cfloat(3, 4)});
    queue.launch(context
                     .build(source + bypass, {.constants = {{"T", DType::c64}, {"scale", 2}},
                                              .flags = "-D size=3 -Droot=4"})
                     .kernel("f"),
                 {.global = {1}}, z);
    BOOST_CHECK_LT(std::abs(queue.download<cfloat>(z)[0] - cfloat(11, 2)), 1e-5);
  }
}

BOOST_AUTO_TEST_SUITE_END()
