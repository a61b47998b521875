#include "bench/elementwise_bench.hpp"

#include "bench/array_bench.hpp"
#include "cases/host_array.hpp"

namespace cltool {
namespace {

/// Three matrices on the device, and the two inputs on the host as well.
template <class T>
struct Matrices {
  Matrices(Queue& queue, int power)
      : rows(std::int64_t{1} << (power / 2)),
        columns((std::int64_t{1} << power) / rows),
        a(queue.eval(random_uniform({rows, columns}, dtype_of<T>(), 1))),
        b(queue.eval(random_uniform(a.shape(), a.dtype(), 2))),
        out(queue.zeros(a.shape(), a.dtype())),
        host_a(queue.download<T>(a)),
        host_b(queue.download<T>(b)) {}

  double a_at(std::int64_t row, std::int64_t column) const {
    return host_a[static_cast<std::size_t>(row * columns + column)];
  }
  double b_at(std::int64_t index) const { return host_b[static_cast<std::size_t>(index)]; }

  std::int64_t rows, columns;
  Tensor a, b, out;
  std::vector<T> host_a, host_b;
};

enum class Pattern { add, multiply, broadcast_row, transposed, chain, sum_first, sum_last };
constexpr std::array pattern_names{"add",         "multiply",       "broadcast-row", "transposed",
                                   "chain-of-10", "sum-first-axis", "sum-last-axis"};

/// Ten operations, for tensors and for numbers alike.
template <class Value>
Value chain(const Value& a, const Value& b) {
  return ((a * b + 0.5) * a - b * 0.25) * (a + 2.0) + (b - a) * 3.0;
}

template <class T>
Tensor run(Queue& queue, Pattern pattern, const Matrices<T>& on) {
  switch (pattern) {
    case Pattern::add: queue.assign(on.out, on.a + on.b); break;
    case Pattern::multiply: queue.assign(on.out, on.a * on.b); break;
    case Pattern::broadcast_row: queue.assign(on.out, on.a + on.b.at(0, 0)); break;
    case Pattern::transposed:
      queue.assign(on.out, on.a + on.b.reshape({on.columns, on.rows}).transpose());
      break;
    case Pattern::chain: queue.assign(on.out, chain<Expr>(on.a, on.b)); break;
    default: return queue.sum(on.a, {.axes = {pattern == Pattern::sum_first ? 0 : 1}});
  }
  return on.out;
}

template <class T>
double expected(Pattern pattern, const Matrices<T>& on, std::int64_t at) {
  double sum = 0;
  for (std::int64_t row = 0; pattern == Pattern::sum_first && row < on.rows; ++row)
    sum += on.a_at(row, at);
  for (std::int64_t column = 0; pattern == Pattern::sum_last && column < on.columns; ++column)
    sum += on.a_at(at, column);
  const double a = on.a_at(0, at);
  switch (pattern) {
    case Pattern::add: return a + on.b_at(at);
    case Pattern::multiply: return a * on.b_at(at);
    case Pattern::broadcast_row: return a + on.b_at(at % on.columns);
    case Pattern::transposed: return a + on.b_at(at % on.columns * on.rows + at / on.columns);
    case Pattern::chain: return chain(a, on.b_at(at));
    default: return sum;
  }
}

template <class T>
void measure_pattern(Row& row, Rig& rig, Pattern pattern, int power) {
  auto& queue = rig.queue();
  const Matrices<T> on(queue, power);
  auto actual = queue.download<T>(run(queue, pattern, on));
  double worst = 0;
#pragma omp parallel for reduction(max : worst)
  for (std::size_t at = 0; at < actual.size(); ++at) {
    const double wanted = expected(pattern, on, static_cast<std::int64_t>(at));
    const double error = std::abs(actual[at] - wanted) / std::max(std::abs(wanted), 1.0);
    worst = std::max<double>(worst, std::isnan(error) ? INFINITY : error);
  }
  const double allowed = 16 * std::numeric_limits<T>::epsilon();
  if (worst > allowed) return row.mark_wrong(worst, allowed);
  row.error = worst;

  const auto finish = [&] { queue.finish(); };
  const bool races_the_host = rig.device().is_cpu() && pattern == Pattern::add;
  const auto host_add = [&]([[maybe_unused]] bool uses_threads) {
    const auto add = [&, uses_threads] {
#pragma omp parallel for simd if (parallel : uses_threads)
      for (std::size_t at = 0; at < actual.size(); ++at) actual[at] = on.host_a[at] + on.host_b[at];
    };
    return Workload{add, [] {}};
  };
  const auto time_of = [](const Workload& workload) {
    return detail::median(detail::time_repetitions(workload, 3));
  };
  const Workload ceiling = races_the_host
                               ? host_add(time_of(host_add(true)) < time_of(host_add(false)))
                               : Workload{[&] { queue.assign(on.out, on.a); }, finish};
  const double arrays =
      pattern >= Pattern::sum_first ? 1 : (pattern == Pattern::broadcast_row ? 2 : 3);
  time_beside_peer(row, arrays * static_cast<double>(detail::byte_size(on.a)) / 1e9,
                   {[&] { run(queue, pattern, on); }, finish}, ceiling);
  row.peer = races_the_host ? "OpenMP loop" : "device copy";
  if (!races_the_host) row.peer_rate *= 2 / arrays;
}

void measure_transfer(Row& row, Rig& rig, bool is_upload, bool is_pinned, int power) {
  auto& queue = rig.queue();
  const auto source = HostArray::random(DType::f32, std::int64_t{1} << power, 1).bytes();
  const auto pinned = queue.context().host_buffer<unsigned char>(is_pinned ? source.size() : 0);
  std::vector<unsigned char> pageable(is_pinned ? 0 : source.size());
  const auto host = is_pinned ? std::span<unsigned char>(pinned) : std::span(pageable);
  if (is_upload) std::ranges::copy(source, host.begin());
  const auto tensor = is_upload ? queue.zeros({source.size()}, DType::u8) : queue.upload(source);
  const auto ours = [&] { is_upload ? queue.write(tensor, host) : queue.read(tensor, host); };
  ours();
  if (is_upload ? queue.download<unsigned char>(tensor) != source
                : !std::ranges::equal(host, source))
    return row.mark_wrong(1, 0);
  const auto bare = [&] {
    cl_command_queue handle = rig.stream().queue();
    detail::check(is_upload ? clEnqueueWriteBuffer(handle, detail::memory_of(tensor), CL_TRUE, 0,
                                                   host.size(), host.data(), 0, nullptr, nullptr)
                            : clEnqueueReadBuffer(handle, detail::memory_of(tensor), CL_TRUE, 0,
                                                  host.size(), host.data(), 0, nullptr, nullptr),
                  "transfer");
  };
  const auto finish = [&] { queue.finish(); };
  time_beside_peer(row, static_cast<double>(source.size()) / 1e9, {ours, finish},
                   Workload{bare, finish}, 5);
  row.peer = "driver's own";
}

void measure_call(Row& row, Rig& rig, bool is_fft) {
  auto& queue = rig.queue();
  const auto a = queue.upload(std::vector<std::complex<float>>(64, 1));
  const auto b = queue.eval(a);
  const auto out = queue.zeros(a.shape(), a.dtype());
  const FftOptions options{.out = out};
  const auto ours = [&] {
    is_fft ? static_cast<void>(queue.fft(a, options)) : queue.assign(out, a + b);
  };
  ours();
  if (queue.download<std::complex<float>>(out)[0] != (is_fft ? 64.F : 2.F))
    return row.mark_wrong(1, 0);

  const auto program = queue.context().build(
      "kernel void add(global float2* out, global float2* a, global float2* b) {"
      "  out[get_global_id(0)] = a[get_global_id(0)] + b[get_global_id(0)]; }");
  const auto kernel =
      detail::create<cl::Kernel>("bench", detail::Internals::program(program)->handle, "add");
  const std::array buffers{detail::memory_of(out), detail::memory_of(a), detail::memory_of(b)};
  cl_command_queue handle = rig.stream().queue();
  const auto bare = [&] {
    const std::size_t items = 64;
    for (cl_uint at = 0; at < buffers.size(); ++at)
      clSetKernelArg(kernel.get(), at, sizeof(cl_mem), &buffers[at]);
    detail::check(clEnqueueNDRangeKernel(handle, kernel.get(), 1, nullptr, &items, &items, 0,
                                         nullptr, nullptr),
                  "launch");
  };
  const auto finish = [&] { queue.finish(); };
  time_beside_peer(row, 1e-3, {ours, finish}, Workload{bare, finish}, 60);
  row.peer = "bare launch";
  row.note = fmt::format("costs {:.2f} bare launches, or {:+.2f} us", 1 / row.ratio(),
                         1e3 / row.rate - 1e3 / row.peer_rate);
}

}  // namespace

std::vector<int> powers_of(const std::vector<std::string>& names) {
  constexpr std::string_view first_case = "f32 add 2^";
  std::vector<int> powers;
  for (const auto& name : names) {
    const auto power =
        name.starts_with(first_case) ? parse_integer(name.substr(first_case.size())) : std::nullopt;
    if (power && *power >= 4 && *power <= 34) powers.push_back(static_cast<int>(*power));
  }
  return powers;
}

Sweep elementwise_sweep(Rig& rig, const std::vector<int>& powers) {
  Sweep sweep;
  const auto add = [&](const std::string& name, const char* group, const char* unit,
                       std::function<void(Row&)> measure) {
    sweep.cases.push_back({{.name = name, .group = group, .unit = unit}, std::move(measure)});
  };
  for (const int power : powers) {
    for (std::size_t at = 0; at < pattern_names.size(); ++at) {
      const auto pattern = static_cast<Pattern>(at);
      add(fmt::format("f32 {} 2^{}", pattern_names.at(at), power), "kernels", "GB/s",
          [=, &rig](Row& row) { measure_pattern<float>(row, rig, pattern, power); });
      if (pattern > Pattern::multiply) continue;
      add(fmt::format("f64 {} 2^{}", pattern_names.at(at), power), "kernels", "GB/s",
          [=, &rig](Row& row) { measure_pattern<double>(row, rig, pattern, power); });
    }
  }
  const int power = std::min(std::ranges::max(powers), 26);
  std::ranges::move(rearranging_cases(rig, std::ranges::max(powers)),
                    std::back_inserter(sweep.cases));
  std::ranges::move(statistics_cases(rig, power), std::back_inserter(sweep.cases));
  for (const bool is_upload : {true, false}) {
    for (const bool is_pinned : {true, false}) {
      add(fmt::format("f32 {}-{} 2^{}", is_pinned ? "pinned" : "pageable",
                      is_upload ? "upload" : "download", power),
          "transfers", "GB/s",
          [=, &rig](Row& row) { measure_transfer(row, rig, is_upload, is_pinned, power); });
    }
  }
  for (const bool is_fft : {false, true}) {
    add(is_fft ? "c64 small-fft 2^6" : "c64 small-assign 2^6", "calls", "kcall/s",
        [=, &rig](Row& row) { measure_call(row, rig, is_fft); });
  }
  return sweep;
}

}  // namespace cltool
