// A program written against release 0.1, which must keep compiling and passing as it stands. It
// names every public function of that release. The folder 0.1 holds files that its cltool wrote.
#include <cmath>
#include <gpucompute/interop.hpp>
#include <iostream>

namespace {

namespace gc = gpucompute;
using gc::DType;
using gc::Expr;
using gc::Tensor;

int failures = 0;

void check(bool holds, const char* what) {
  if (holds) return;
  ++failures;
  std::cerr << "failed: " << what << '\n';
}

bool is_close(gc::Queue& queue, const Expr& a, const Expr& b) {
  return queue.item<float>(queue.max(cast(abs(a - b), DType::f32))) < 1e-4;
}

void use_devices(const gc::Context& context) {
  const gc::DeviceInfo& info = context.device();
  check(!gc::version().empty() && !gc::list_devices().empty() && !to_string(info.type).empty(),
        "lists");
  check(gc::matching_devices(
            {.platform = info.platform, .device = info.name, .type = info.type, .index = 0})
                .at(0)
                .vendor == info.vendor,
        "matching");
  check(info.compute_units > 0 && info.memory_bytes >= info.max_allocation_bytes &&
            info.local_memory_bytes > 0,
        "sizes");
  const gc::Context same(info, {.dir = "elsewhere",
                                .mode = gc::CacheMode::require,
                                .max_bytes = 1 << 20,
                                .bundles = {},
                                .exchange = nullptr});
  try {
    same.build("kernel void never_cached(int x) {}");
    check(false, "require");
  } catch (const gc::CacheMiss&) {
    const auto [memory_hits, disk_hits, source_builds, rejected, failed_writes] =
        same.cache_stats();
    check(memory_hits + disk_hits + source_builds + rejected + failed_writes == 0, "cache_stats");
  }
  same.release_pooled_memory();
  const auto [active, pooled, peak, allocations] = same.memory_stats();
  check(active + pooled + peak + allocations == 0, "memory_stats");
}

void use_tensors(gc::Queue& queue) {
  const Tensor x = queue.upload(std::vector{1.F, 2.F, 3.F, 4.F}, {2, 2});
  check(x && !x.transpose().is_contiguous() && x.size() == 4 && x.strides() == gc::Dims{2, 1} &&
            to_string(x.shape()) == "(2, 2)",
        "layout");
  check(x.reshape({-1}).slice(0, 1, {}, 2).offset() == 1 &&
            x.view(DType::u8).dtype() == gc::dtype_of<std::uint8_t>(),
        "views");
  check(queue.download<float>(x.at(0, 1).broadcast_to({1, 2})) == std::vector{3.F, 4.F},
        "download");
  const gc::HostBuffer<float> host = queue.context().host_buffer<float>(4);
  const gc::Event start = queue.mark();
  queue.wait_for(queue.read_async(x, host));
  queue.finish();
  const Tensor y = queue.empty({4}, DType::f32);
  queue.write_async(y, host).wait();
  queue.write(y.slice(0, 0, 1), std::array{float(gc::half(9))});
  queue.read(y, host);
  check(
      host[0] == 9 && host[3] == 4 && start.is_done() && elapsed(start, queue.mark()).count() >= 0,
      "transfers");
  gc::save_npy(queue, "x.npy", x);
  check(is_close(queue, gc::load_npy(queue, "x.npy"), x), "npy");
}

void use_expressions(gc::Queue& queue) {
  const Tensor x = queue.eval(gc::arange(4, DType::f32) + 1);
  const Tensor n = queue.eval(gc::arange(4));
  // Building a formula runs nothing, so naming all of them is cheap.
  const std::vector<Expr> formulas{-x / x,
                                   ~n & (n | (n ^ (n << 1 >> 1))),
                                   x<x, x <= x, x>
                                       x,
                                   x >= x,
                                   x == x,
                                   x != x,
                                   sqrt(exp(log(x))),
                                   sin(cos(tan(tanh(x)))),
                                   floor(ceil(round(x))),
                                   isnan(x),
                                   isfinite(x),
                                   real(conj(x)),
                                   imag(x),
                                   angle(make_complex(x, x)),
                                   pow(x, 2),
                                   atan2(x, x),
                                   hypot(x, x),
                                   minimum(x, maximum(x, x)),
                                   floor_divide(n, 2),
                                   mod(n, 2),
                                   where(x > 1, x, 0),
                                   gc::fftfreq(4),
                                   gc::rfftfreq(6, 0.5, DType::f32),
                                   fftshift(x),
                                   ifftshift(x, {0}),
                                   roll(x, {1}, {0}),
                                   gc::random_uniform({4}, DType::f32, 1),
                                   gc::random_normal({4}, DType::f32, 1)};
  check(std::ranges::all_of(formulas,
                            [](const Expr& formula) { return formula.shape() == gc::Dims{4}; }),
        "formulas");
  queue.assign(x, gc::apply("$0 * $1", DType::f32, {x, 2}));
  check(queue.item<float>(queue.sum(
            x, {.axes = {0}, .keepdims = true, .out = queue.zeros({1}, DType::f32)})) == 20 &&
            queue.item<float>(queue.mean(x)) == 5 && queue.item<float>(queue.min(x)) == 2,
        "reductions");
  check(queue.item<std::int64_t>(queue.argmin(x)) == 0 &&
            queue.item<std::int64_t>(queue.argmax(x)) == 3,
        "places");
}

void use_transforms_and_products(gc::Queue& queue) {
  const Tensor x = queue.upload(std::array{1.F, 2.F, 4.F, 8.F});
  const gc::FftOptions options{
      .axes = {0}, .sizes = {4}, .norm = gc::Norm::backward, .out = {}, .tuning = {{"useLUT", 1}}};
  check(is_close(queue, queue.ifftn(queue.fftn(queue.ifft(queue.fft(x, options), options))), x),
        "fft");
  check(is_close(queue, queue.irfftn(queue.rfftn(queue.irfft(queue.rfft(x)))), x), "rfft");
  check(is_close(queue,
                 queue.idst(queue.dst(queue.idct(queue.dct(x, {.type = 2})), gc::DstOptions{})), x),
        "dct");
  const gc::FftInfo info = queue.explain_fft(gc::Transform::rfft, x);
  check(info.axes.at(0).algorithm == gc::FftAlgorithm::radix && info.scratch_bytes == 0 &&
            queue.explain_dct(gc::Transform::dct, x).axes.at(0).passes == 1,
        "explain");
  const Tensor row = x.reshape({1, 4});
  check(queue.item<float>(queue.gemm(row, row,
                                     {.op_a = gc::Op::none,
                                      .op_b = gc::Op::transpose,
                                      .alpha = 2,
                                      .beta = 0,
                                      .out = {},
                                      .backend = gc::GemmBackend::clblast})) == 170,
        "gemm");
}

void use_kernels_and_raw_handles(gc::Queue& queue) {
  const gc::Context& context = queue.context();
  const gc::Program program = context.build(
      "kernel void f(global T* x, local T* unused, T y) { x[get_global_id(0)] = GAIN OP y; }",
      {.constants = {{"T", DType::i32}, {"GAIN", 3}, {"OP", gc::Token{"*"}}},
       .include_dirs = {},
       .flags = "-w"});
  const Tensor x = queue.zeros({2}, DType::i32);
  const gc::Kernel kernel = program.kernel("f");
  queue.launch(kernel, {.global = {2}, .local = {1}}, x, gc::LocalMemory{4}, 5);
  [[maybe_unused]] const auto others =
      std::pair(&gc::Context::build_file, &gc::Context::build_spirv);

  cl_device_id device = nullptr;
  clGetCommandQueueInfo(native(queue), CL_QUEUE_DEVICE, sizeof(cl_device_id), &device, nullptr);
  const gc::Context adopted = gc::adopt(native(context), device);
  gc::Queue second = adopt(adopted, native(queue));
  second.wait_for(adopt(adopted, native(queue.mark())));
  check(second.item<int>(adopt(adopted, native(queue, x), {1}, DType::i32, size_of(DType::i32))) ==
            15,
        "kernels");
}

}  // namespace

int main() {
  gc::Queue queue(gc::Context(), {.profiling = true});
  use_devices(queue.context());
  use_tensors(queue);
  use_expressions(queue);
  use_transforms_and_products(queue);
  use_kernels_and_raw_handles(queue);
  return failures;
}
