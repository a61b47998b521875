#include "bench/fft_bench.hpp"

#include <thread>

#include "fft/vkfft/engine.hpp"
#include "peers/peers.hpp"

namespace cltool {
namespace {

constexpr std::int64_t automatic = -1;
constexpr std::int64_t tuned = -99;

std::string library_behind(const std::string& backend) {
  const std::map<std::string, std::string> libraries{
      {"opencl", "opencl"}, {"automatic", "opencl"}, {"native", "native"}, {"vkfft", "vkfft"},
      {"cufft", "cufft"},   {"cupy", "cufft"},       {"skcuda", "cufft"},  {"fftw", "fftw"},
      {"pyfftw", "fftw"},   {"clfft", "clfft"},      {"gpyfft", "clfft"}};
  const auto found = libraries.find(lowercase(backend));
  if (found == libraries.end())
    fail(
        "there is no back end '{}'; use opencl (this library), its engines native or vkfft, or "
        "cufft, fftw or clfft",
        backend);
  return found->second;
}

/// Every combination of the values given.
std::vector<FftTuning> combinations(const FftBenchOptions& options) {
  std::vector<FftTuning> all(1);
  for (std::size_t axis = 0; axis < options.batched_group.size(); ++axis) {
    if (options.batched_group[axis] != automatic)
      all[0][fmt::format("groupedBatch{}", axis)] = options.batched_group[axis];
  }
  for (const auto& [name, values] : options.parameters) {
    if (values.empty() || detail::is_ignored_by_vkfft(name)) continue;
    std::vector<FftTuning> longer;
    for (const auto& tuning : all) {
      for (const auto value : values) {
        auto& next = longer.emplace_back(tuning);
        // VkFFT turns its tables off with -1. For the others, 0 is its default anyway.
        if (name == "useLUT" && value == 0) next[name] = -1;
        if (value != automatic && value != 0) next[name] = value;
      }
    }
    all = std::move(longer);
  }
  return all;
}

/// pyvkfft's tolerance.
double tolerance_of(const FftCase& of_case) {
  const double digits = std::log10(static_cast<double>(product(of_case.lengths())));
  return of_case.is_double ? 5e-15 + 5e-16 * digits : 2e-6 + 5e-7 * digits;
}

Workload round_trips(FftLibrary& engine) {
  return {[&] {
            engine.forward();
            engine.inverse();
          },
          [&] { engine.finish(); }};
}

void check_and_time(Row& row, const FftCase& of_case, const HostArray& input, FftLibrary& engine,
                    FftLibrary* peer, bool is_in_order = true) {
  const auto errors = measure_errors(engine, of_case, input);
  row.error = is_in_order ? errors.forward : errors.round_trip;
  const double tolerance = tolerance_of(of_case);
  if (!(row.error <= tolerance)) return row.mark_wrong(row.error, tolerance);
  if (!(errors.round_trip <= 2 * tolerance))
    return row.mark_wrong(errors.round_trip, 2 * tolerance);
  time_beside_peer(row, 2 * of_case.nominal_bytes() / 1e9, round_trips(engine),
                   peer != nullptr ? std::optional(round_trips(*peer)) : std::nullopt);
  row.seconds /= 2;
}

/// Small transforms are many times faster on one thread than on all.
std::unique_ptr<FftLibrary> make_fastest_fftw(const FftCase& of_case, const HostArray& input) {
  const int cores = static_cast<int>(std::thread::hardware_concurrency());
  std::map<Seconds, int> threads_by_time;
  for (const int threads : std::set{1, std::min(4, cores), std::max(cores / 2, 1), cores}) {
    const auto engine = make_fftw(of_case, input, threads, FftwPlanning::measure);
    threads_by_time[detail::median(detail::time_repetitions(round_trips(*engine), 9))] = threads;
  }
  // FFTW remembers its plans, so this costs only fresh data.
  return make_fftw(of_case, input, threads_by_time.begin()->second, FftwPlanning::measure);
}

std::unique_ptr<FftLibrary> make_other(Rig& rig, const std::string& backend, const FftCase& of_case,
                                       const HostArray& input, int threads) {
  if (backend == "fftw")
    return threads > 0 ? make_fftw(of_case, input, threads, FftwPlanning::measure)
                       : make_fastest_fftw(of_case, input);
  return backend == "cufft" ? make_cufft(rig, of_case, input) : make_clfft(rig, of_case, input);
}

void measure_ours(Row& row, Rig& rig, FftCase of_case, const FftBenchOptions& options) {
  const auto tunings = combinations(options);
  if (row.backend != "opencl") {
    of_case.backend = fft_backend_names.at(row.backend);
  } else if (tunings.size() > 1) {
    of_case.backend = FftBackend::vkfft;  // Its defaults are one of the candidates.
  }
  const auto input = of_case.random_input();
  std::unique_ptr<FftLibrary> peer;
  if (rig.is_nvidia() || rig.device().is_cpu()) {
    try {
      peer = make_other(rig, rig.is_nvidia() ? "cufft" : "fftw", of_case, input, options.threads);
      row.peer = rig.is_nvidia() ? "cuFFT" : "FFTW";
    } catch (const Error& error) {
      row.note = error.what();
    }
  }
  std::vector<Row> tries;
  for (const auto& tuning : tunings) {
    Row& attempt = tries.emplace_back(row);
    try {
      OurFft ours(rig, of_case, input, tuning);
      bool is_in_order = true;
      for (const auto& planned : ours.steps()) {
        const auto& info = planned.compiled->info();
        attempt.algorithm.insert(0, 1, "-rRB"[static_cast<int>(info.algorithm)]);
        attempt.passes.insert(0, std::to_string(info.passes));
        is_in_order &= info.passes == 1 || !tuning.contains("disableReorderFourStep");
      }
      if (tunings.size() > 1)
        attempt.note = "best with " + (tuning.empty() ? "the defaults" : to_string(tuning));
      if (!is_in_order) attempt.note = "output out of order, so checked by the round trip only";
      check_and_time(attempt, of_case, input, ours, peer.get(), is_in_order);
    } catch (const DeviceError& error) {
      attempt.status = "failed";
      attempt.note = error.what();
    }
  }
  row = std::ranges::max(tries, {}, &Row::rate);
}

}  // namespace

Sweep fft_sweep(Rig& rig, const std::vector<FftCase>& cases, const FftBenchOptions& options) {
  Sweep sweep;
  for (const auto& of_case : cases) {
    for (const auto& given : options.backends) {
      const Row row{.name = of_case.name(),
                    .backend = library_behind(given),
                    .group = fmt::format("{}D", of_case.ndim),
                    .length = of_case.shape[-1],
                    .unit = "GB/s"};
      sweep.cases.push_back(
          {row, [&rig, of_case, options](Row& result) {
             rig.queue().context().release_pooled_memory();
             if (result.backend == "opencl" || fft_backend_names.contains(result.backend))
               return measure_ours(result, rig, of_case, options);
             const auto input = of_case.random_input();
             check_and_time(result, of_case, input,
                            *make_other(rig, result.backend, of_case, input, options.threads),
                            nullptr);
           }});
    }
  }
  if (cases.empty()) return sweep;
  sweep.config = {{"backend", library_behind(options.backends.front())},
                  {"transform", to_string(cases[0].kind)},
                  {"precision", cases[0].is_double ? "double" : "single"},
                  {"inplace", cases[0].is_in_place ? 1 : 0},
                  {"batchedGroup", fmt::format("{}", fmt::join(options.batched_group, "x"))}};
  for (const auto& [name, values] : options.parameters) {
    if (values.empty() || values == std::vector{automatic}) continue;
    sweep.config[name] = values.size() > 1 ? tuned : values[0];
    const bool is_unused = name.starts_with("registerBoost") ? cases[0].kind != StepKind::c2c
                                                             : name.starts_with("forceCallback") &&
                                                                   cases[0].kind == StepKind::c2c;
    if (detail::is_ignored_by_vkfft(name) || is_unused) {
      sweep.notes.push_back(
          fmt::format("VkFFT {} ignores {}{}", detail::vkfft_version(), name,
                      detail::is_ignored_by_vkfft(name) ? "" : " for this kind of transform"));
    }
  }
  return sweep;
}

}  // namespace cltool
