#include "bench/fusion_bench.hpp"

#include "bench/shape_sampler.hpp"
#include "peers/python.hpp"

namespace cltool {
namespace {

struct FusedJob {
  std::function<Expr()> formula;
  std::function<Tensor()> apart;  // The same, with each node's result in memory.
  PythonJob peer;                 // Its array `x` is the input.
};

/// ifftn(fftn(x) * h), over all axes but the first. CuPy's normalisation would be a pass of its
/// own, so the peer's filter takes the factor.
FusedJob filter(Queue& queue, const Dims& shape, DType dtype) {
  const bool is_real = !is_complex(dtype);
  const Dims sides = detail::without(shape, 0);
  const FftOptions options{.sizes = sides};
  const auto there = [=](const Expr& x) { return is_real ? rfftn(x, options) : fftn(x, options); };
  const auto back = [=](const Expr& x) { return is_real ? irfftn(x, options) : ifftn(x, options); };
  const Tensor x = queue.eval(random_normal(shape, dtype, 1));
  const Tensor h = queue.eval(there(random_normal(sides, dtype, 2)));
  return {[=] { return back(there(x) * h); },
          [=, &queue] {
            const Tensor spectrum = queue.eval(there(x));
            queue.assign(spectrum, spectrum * h);
            return queue.eval(back(spectrum));
          },
          {{fmt::format("y = fft.{0}fftn(x, axes=axes); y *= h; "
                        "y = fft.i{0}fftn(y, x.shape[1:], axes, 'forward', overwrite_x=True)",
                        is_real ? "r" : "")},
           {{"x", x}, {"h", h}},
           "fft = scipy('fft'); axes = tuple(range(1, x.ndim)); h /= x[0].size"}};
}

FusedJob complex_filter(Queue& queue, const Dims& shape) {
  return filter(queue, shape, DType::c64);
}
FusedJob real_filter(Queue& queue, const Dims& shape) { return filter(queue, shape, DType::f32); }

FusedJob welch(Queue& queue, const Dims& shape) {
  const auto length = shape[1];
  const Tensor x = queue.eval(random_normal({shape[0]}, DType::f32, 1));
  const Tensor taper = queue.eval(window(Window::hann, length));
  const Tensor frames = x.sliding_window(0, length, length / 2);
  const ReduceOptions over_frames{.axes = {0}};
  const std::string spectra = "z = fft.rfft(frames * taper, overwrite_x=True); ";
  return {[=] { return mean(square(abs(rfft(frames * taper))), over_frames); },
          [=, &queue] {
            return queue.mean(square(abs(queue.rfft(queue.eval(frames * taper)))), over_frames);
          },
          {{spectra + "y = fuse_total(z) / len(z)",
            spectra + "y = xp.full(len(z), 1 / len(z), x.dtype) @ fuse_power(z)"},
           {{"x", x}, {"taper", taper}},
           R"(
fft, n = scipy("fft"), len(taper)
frames = xp.lib.stride_tricks.as_strided(x, ((len(x) - n) // (n // 2) + 1, n), (n // 2 * 4, 4))
fuse = getattr(xp, "fuse", lambda function: function)
@fuse
def fuse_power(z):
    return xp.real(z) * xp.real(z) + xp.imag(z) * xp.imag(z)
@fuse
def fuse_total(z):
    return xp.sum(xp.real(z) * xp.real(z) + xp.imag(z) * xp.imag(z), axis=0)
)"}};
}

FusedJob convolution(Queue& queue, const Dims& shape) {
  const Tensor x = queue.eval(random_normal({shape[0]}, DType::f32, 1));
  const Tensor h = queue.eval(random_normal({shape[1]}, DType::f32, 2));
  const auto full = shape[0] + shape[1] - 1;
  const auto length = 2 * next_fast_len(detail::divide_up(full, 2));
  return {[=] { return convolve(x, h); },
          [=, &queue] {
            const auto spectrum_of = [&](const Tensor& values) {
              return queue.rfft(queue.eval(pad(values, {.after = {length - values.size()}})));
            };
            return queue.irfft(queue.eval(spectrum_of(x) * spectrum_of(h))).slice(0, 0, full);
          },
          {{"y = signal.oaconvolve(x, h)", "y = signal.fftconvolve(x, h)",
            "y = signal.convolve(x, h, method='direct')"},
           {{"x", x}, {"h", h}},
           "signal = scipy('signal')"}};
}

FusedJob blur(Queue& queue, const Dims& shape) {
  const auto side = shape[1], taps = shape[2];
  const Tensor x = queue.eval(random_normal({shape[0], side, side}, DType::f32, 1));
  const Tensor h = queue.eval(random_normal({1, taps, taps}, DType::f32, 2));
  const auto length = 2 * next_fast_len(detail::divide_up(side + taps - 1, 2));
  const auto start = (taps - 1) / 2;
  return {[=] {
            return convolve(x, h, {.axes = {1, 2}, .mode = ConvolveMode::same});
          },
          [=, &queue] {
            const FftOptions options{.sizes = {length, length}};
            const Tensor spectrum = queue.eval(queue.rfftn(x, options) * queue.rfftn(h, options));
            return queue.irfftn(spectrum, options)
                .slice(1, start, start + side)
                .slice(2, start, start + side);
          },
          {{"y = ndimage.convolve(x, h, mode='constant', origin=(0, shift, shift))",
            "y = signal.fftconvolve(x, h, 'same', (1, 2))"},
           {{"x", x}, {"h", h}},
           "signal, ndimage, shift = scipy('signal'), scipy('ndimage'), h.shape[1] % 2 - 1"}};
}

struct Kind {
  std::string_view name;
  FusedJob (*make)(Queue&, const Dims&);
  std::string_view shape_pattern;
  // What is drawn, for a batch:
  DType dtype = DType::f32;
  ShapeSampler::Range sides = {};
  // Or else its one shape:
  Dims fixed = {}, fixed_on_cpu = {};

  int rank() const { return static_cast<int>(split(shape_pattern, 'x').size()); }
};

const std::array<Kind, 6> kinds{{
    {"rows", complex_filter, "BATCHxLENGTH", DType::c64, {100, 8192}},
    {"images", complex_filter, "BATCHxHEIGHTxWIDTH", DType::c64, {200, 1024}},
    {"real-images", real_filter, "BATCHxHEIGHTxWIDTH", DType::f32, {200, 1024}},
    {.name = "welch",
     .make = welch,
     .shape_pattern = "SAMPLESxFRAME",
     .fixed = {1 << 28, 4096},
     .fixed_on_cpu = {1 << 22, 4096}},
    {.name = "convolve",
     .make = convolution,
     .shape_pattern = "SAMPLESxTAPS",
     .fixed = {1 << 26, 500},
     .fixed_on_cpu = {1 << 22, 500}},
    {.name = "blur",
     .make = blur,
     .shape_pattern = "BATCHxSIDExTAPS",
     .fixed = {32, 1000, 7},
     .fixed_on_cpu = {2, 1000, 7}},
}};

const Kind& kind_of(const std::string& job) {
  const auto* kind = std::ranges::find(kinds, job, &Kind::name);
  if (kind == kinds.end()) fail("'{}' is not a job that cltool can run", one_line(job));
  return *kind;
}

void measure(Row& row, Rig& rig, const FusionCase& of_case) {
  constexpr double allowed = 2e-5;  // Of the largest value.
  auto& queue = rig.queue();
  FusedJob job = kind_of(of_case.job).make(queue, of_case.shape);
  const Tensor answer = queue.eval(job.formula());
  const Tensor expected = job.apart();
  row.error = queue.item<float>(max(abs(answer - expected)) / max(abs(expected)));
  if (!(row.error <= allowed)) return row.mark_wrong(row.error, allowed);

  const auto work = static_cast<double>(job.peer.arrays.at("x").size()) / 1e6;
  const auto finish = [&] { queue.finish(); };
  time_beside_peer(row, work, {[&] { queue.assign(answer, job.formula()); }, finish},
                   Workload{job.apart, finish});
  row.passes = std::to_string(queue.explain(job.formula()).size());
  row.remark(fmt::format("{:.2f} x unfused", row.rate / std::exchange(row.peer_rate, 0)));
  job.peer.arrays["answer"] = answer;
  time_in_python(row, rig, work, job.peer);
}

}  // namespace

FusionCase FusionCase::named(const std::string& name) {
  const auto words = split(name, ' ');
  if (words.size() != 2) fail("'{}' is not a job that cltool can run", one_line(name));
  return {words[0], parse_shape(words[1])};
}

std::vector<std::string> fusion_jobs() {
  std::vector<std::string> names;
  for (const auto& kind : kinds) names.emplace_back(kind.name);
  return names;
}

std::vector<FusionCase> sampled_fusion_cases(const std::string& job, bool is_cpu, int count,
                                             std::uint64_t seed) {
  const Kind& kind = kind_of(job);
  if (!kind.fixed.empty()) return {{job, is_cpu ? kind.fixed_on_cpu : kind.fixed}};
  ShapeSampler sampler(seed, kind.dtype, is_cpu);
  std::vector<FusionCase> cases;
  while (std::ssize(cases) < count)
    cases.push_back({job, sampler.next(kind.rank() - 1, kind.sides)});
  return cases;
}

Sweep fusion_sweep(Rig& rig, const std::vector<FusionCase>& cases) {
  Sweep sweep;
  for (const auto& one : cases) {
    const Kind& kind = kind_of(one.job);
    if (rank_of(one.shape) != kind.rank())
      fail("the job {} takes a shape {}, not {}", one.job, kind.shape_pattern,
           format_shape(one.shape));
    if (one.job == "welch" && (one.shape[1] < 2 || one.shape[1] > one.shape[0]))
      fail("the job welch takes frames of 2 to {} samples, not {}", one.shape[0], one.shape[1]);
    sweep.cases.push_back(
        {{.name = one.name(), .group = one.job, .length = one.shape[-1], .unit = "Mvalue/s"},
         [one, &rig](Row& row) { measure(row, rig, one); }});
  }
  return sweep;
}

}  // namespace cltool
