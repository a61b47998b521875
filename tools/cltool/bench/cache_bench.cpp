#include "bench/cache_bench.hpp"

#include "support/process.hpp"

namespace cltool {
namespace {

struct Mode {
  std::string name;
  bool uses_ours;
  bool keeps_drivers;  // Otherwise the driver's cache starts empty.
  int runs;
  std::string yardstick;
};

/// The first and the third fill the caches that the others use.
const std::vector<Mode> modes{{"no-cache", false, true, 1, ""},
                              {"driver-only", false, true, 5, "no-cache"},
                              {"miss", true, false, 1, "no-cache"},
                              {"ours-only", true, false, 5, "no-cache"},
                              {"both", true, true, 5, "driver-only"}};

}  // namespace

double time_first_result(const ContextOptions& options, const std::string& workload) {
  Queue queue{Context(options)};
  const std::vector<std::complex<float>> ones(4096, 1);
  const auto start = std::chrono::steady_clock::now();
  const auto x = queue.upload(ones, {64, 64});
  const auto compute = [&] {
    if (workload == "fft") return std::pair(queue.fft(x.reshape({4, 1024})), 1024.F);
    return workload == "cgemm" ? std::pair(queue.gemm(x, x, {.op_b = Op::adjoint}), 64.F)
                               : std::pair(queue.eval(x * x + 1), 2.F);
  };
  const auto [result, expected] = compute();
  const auto first = queue.download<std::complex<float>>(result).front();
  const Seconds time = std::chrono::steady_clock::now() - start;
  if (!(std::abs(first - expected) < 1e-3))
    fail<Error>("{} gave {}, and not {}", workload, first.real(), expected);
  return time.count();
}

Sweep cache_sweep(const ContextOptions& options, const std::vector<std::string>& workloads,
                  const std::filesystem::path& scratch) {
  Sweep sweep;
  const auto rates = std::make_shared<std::map<std::string, double>>();
  for (const auto& workload : workloads) {
    for (const auto& mode : modes) {
      const auto measure = [=](Row& row) {
        std::vector<Seconds> times;
        for (int run = 0; run < mode.runs; ++run) {
          const auto drivers =
              scratch /
              (mode.keeps_drivers ? workload : fmt::format("{}-{}-{}", workload, mode.name, run));
          std::filesystem::create_directories(drivers);
          std::map<std::string, std::string> variables{
              {"GPUCOMPUTE_CACHE_DIR", scratch / (workload + "-ours")},
              {"GPUCOMPUTE_CACHE_BUNDLES", ""},
              {"GPUCOMPUTE_CACHE_MODE", mode.uses_ours ? "read_write" : "off"},
              {"CUDA_CACHE_DISABLE", "0"}};
          for (const char* name : {"POCL_CACHE_DIR", "CUDA_CACHE_PATH", "NEO_CACHE_DIR",
                                   "AMD_COMGR_CACHE_DIR", "MESA_SHADER_CACHE_DIR"})
            variables[name] = drivers;
          times.emplace_back(
              Json::parse(run_program({"/proc/self/exe", "first-result", workload, "--platform",
                                       options.platform, "--device", options.device, "--index",
                                       std::to_string(options.index)},
                                      variables))
                  .get<double>());
        }
        row.set_times(1, times);
        (*rates)[workload + mode.name] = row.rate;
        row.peer = mode.yardstick;
        row.peer_rate = (*rates)[workload + mode.yardstick];
      };
      sweep.cases.push_back(
          {{.name = workload + " " + mode.name, .group = "starts", .unit = "start/s"}, measure});
    }
  }
  return sweep;
}

}  // namespace cltool
