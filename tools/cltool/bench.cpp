#include "bench/cache_bench.hpp"
#include "bench/database.hpp"
#include "bench/elementwise_bench.hpp"
#include "bench/fft_bench.hpp"
#include "bench/fusion_bench.hpp"
#include "bench/gemm_bench.hpp"
#include "commands.hpp"
#include "core/output_file.hpp"

namespace cltool {
namespace {

/// The values that an option was given. CLI11 reports a bare option as one empty value.
std::vector<std::string> values_of(const std::vector<std::string>& given) {
  auto values = given;
  std::erase_if(values, [](const std::string& value) { return value.empty() || value == "{}"; });
  return values;
}

bool has_any(const CLI::App& command, std::initializer_list<const char*> options) {
  return std::ranges::any_of(options, [&](const char* name) { return command.count(name) > 0; });
}

/// The distinct cases of `benchmark` in the file that is compared with, if there is one.
std::vector<std::string> reference_cases(const std::string& benchmark,
                                         const BenchOptions& options) {
  std::vector<std::string> names;
  if (options.compare.empty()) return names;
  for (const auto& row : load_results(options.compare)) {
    if (row.benchmark == benchmark && std::ranges::count(names, row.name) == 0)
      names.push_back(row.name);
  }
  return names;
}

CLI::App& add_benchmark(CLI::App& bench, const std::string& name, const std::string& help,
                        BenchOptions& options) {
  auto& command = *bench.add_subcommand(name, help);
  add_device_options(command, options.context);
  command
      .add_flag_callback(
          "--csv", [&] { options.format = ReportFormat::csv; }, "Print CSV")
      ->excludes(command.add_flag_callback(
          "--json", [&] { options.format = ReportFormat::json; }, "Print JSON"));
  command
      .add_option_function<std::vector<std::string>>(
          "--save",
          [&](const auto& given) { options.save = values_of(given).empty() ? "" : given[0]; },
          "Save to a new SQLite file (default name: the device and the date)")
      ->expected(0, 1)
      ->allow_extra_args(false);
  command
      .add_option("--fail-below", options.fail_below,
                  "Fail if a case is under this percentage of the reference")
      ->check(number_from_to(0, 1e9))
      ->needs(command.add_option(
          "--compare", options.compare,
          "Show each case as a percentage of this saved file; with no cases named, run its cases"));
  command.add_option("--plot", options.plot, "Plot these saved files; without --save, run nothing");
  command.add_option("--plot-prefix", options.plot_prefix, "The start of the pictures' names");
  command.add_flag("--dry-run", options.is_dry_run, "List the cases, and run nothing");
  command.add_flag("--serial", options.is_serial,
                   "Run all cases in this process, with no time limit");
  command
      .add_option("--timeout", options.timeout_seconds,
                  "Seconds allowed for one case (default 300)")
      ->check(number_from_to(1e-3, 1e6));
  return command;
}

struct FftArguments {
  BenchOptions common;
  FftCaseOptions cases;
  FftBenchOptions fft;
  Systematic systematic;
  int sample_count = 0;
  std::uint64_t seed = 1;
  bool is_systematic = false;
  bool names_cases = false;

  Sweep plan(Rig& rig, const std::function<bool()>& is_cpu) const {
    auto chosen = cases.cases();
    if (!names_cases)
      std::ranges::transform(reference_cases("fft", common), std::back_inserter(chosen),
                             FftCase::named);
    const bool is_standard = !is_systematic && chosen.empty();
    for (const int ndim : cases.ndims.empty() ? std::vector{2} : cases.ndims) {
      if (is_systematic)
        std::ranges::copy(systematic.cases(cases.pattern(false), ndim), std::back_inserter(chosen));
    }
    if (is_standard) {
      chosen = sample_count > 0 ? sampled_cases(cases.pattern(true), is_cpu(), sample_count, seed)
                                : standard_cases(cases.pattern(true), is_cpu());
      std::erase_if(chosen, [&](const FftCase& one) {
        return !cases.ndims.empty() && std::ranges::count(cases.ndims, one.ndim) == 0;
      });
    }
    auto sweep = fft_sweep(rig, chosen, fft);
    sweep.config["radix"] = systematic.radix_name();
    if (is_standard && sample_count == 0 && is_cpu())
      sweep.notes.push_back(fmt::format(
          "a CPU runs the {} quickest of the 14 standard shapes; --shape runs any", chosen.size()));
    return sweep;
  }
};

/// Gives the option --sample, which --seed needs.
CLI::Option* add_sample_options(CLI::App& command, auto& arguments, const std::string& help) {
  auto* seed = command.add_option("--seed", arguments.seed, "Decides which shapes (default 1)");
  auto* sample =
      command.add_option("--sample", arguments.sample_count, help)->check(CLI::Range(1, 100'000));
  seed->needs(sample);
  return sample;
}

void add_systematic_options(CLI::App& command, FftArguments& arguments) {
  auto& systematic = arguments.systematic;
  auto* flag = command
                   .add_flag("--systematic", arguments.is_systematic,
                             "Sweep a range of lengths, with --ndim 1 2 3 (default 2)")
                   ->excludes("--shape");
  const auto set_radix = [&](const std::vector<std::string>& given) {
    systematic.radix.emplace();
    for (const auto& text : values_of(given)) {
      const auto prime = parse_integer(text).value_or(0);
      if (!detail::has({2, 3, 5, 7, 11, 13}, prime))
        fail("--radix takes 2, 3, 5, 7, 11 and 13, not {}", text);
      systematic.radix->push_back(prime);
    }
  };
  const auto megabytes = CLI::Range(0, 1 << 24);
  for (auto* option :
       {command
            .add_option("--range", systematic.range,
                        "The least and the greatest length (default 2 256)")
            ->expected(2)
            ->check(CLI::PositiveNumber),
        command
            .add_option("--range-mb", systematic.range_mb,
                        "Limits on one unbatched array (default 0 128)")
            ->expected(2)
            ->check(megabytes),
        command
            .add_option_function<std::vector<std::string>>(
                "--radix", set_radix, "Only lengths made of these primes (bare: 2 3 5 7 11 13)")
            ->type_name("INT")
            ->expected(0, 6),
        command
            .add_flag("--bluestein,--rader", systematic.is_bluestein,
                      "Only lengths with a larger prime factor")
            ->excludes("--radix"),
        command
            .add_option("--minsize-mb", systematic.minsize_mb,
                        "Batch up to this size (default 100)")
            ->check(megabytes),
        command.add_option("--nbatch", systematic.nbatch, "A fixed batch instead; -1 is automatic")
            ->check(CLI::Range(-1, INT32_MAX))}) {
    option->group("Systematic")->needs(flag);
  }
}

void add_fft_benchmark(CLI::App& bench) {
  const auto arguments = std::make_shared<FftArguments>();
  auto& command = add_benchmark(
      bench, "fft", "Time transforms beside cuFFT or FFTW; takes pyvkfft-benchmark's flags",
      arguments->common);
  arguments->cases.add_to(command);
  command.add_option(
      "--backend", arguments->fft.backends,
      "One or more of opencl (this library), its engines native and vkfft, cufft, fftw, clfft");
  command
      .add_option("--nthreads", arguments->fft.threads,
                  "Threads for FFTW (default: the fastest number)")
      ->check(CLI::Range(0, 4096));
  add_systematic_options(command, *arguments);
  add_sample_options(
      command, *arguments,
      "Draw this many shapes of 1, 2 and 3 axes, of 100 to 500 MB (on a CPU, 1 to 20 MB)")
      ->excludes("--shape", "--systematic", "--ndim");
  const std::string group =
      "VkFFT's parameters (-1 is automatic; of several values, the best is kept)";
  for (const std::string name :
       {"disableReorderFourStep", "coalescedMemory", "numSharedBanks", "aimThreads",
        "performBandwidthBoost", "registerBoost", "registerBoostNonPow2", "registerBoost4Step",
        "warpSize", "useLUT", "forceCallbackVersionRealTransforms"}) {
    command.add_option("--" + name, arguments->fft.parameters[name])->group(group);
  }
  command
      .add_option("--batchedGroup", arguments->fft.batched_group,
                  "One value for each axis, from the last")
      ->expected(3)
      ->group(group);
  command.footer(
      "Examples:\n  cltool bench fft --shape 100x1024 10x512x512\n  cltool bench fft --systematic "
      "--ndim 1 --radix 2 3 --range 2 4096 --save a.sql\n"
      "  cltool bench fft --compare before.sql --fail-below 90\n  cltool bench fft --plot a.sql "
      "b.sql");
  command.callback([arguments, &command] {
    arguments->names_cases =
        has_any(command, {"--shape", "--sample", "--systematic", "--ndim", "--precision",
                          "--inplace", "--outofplace", "--r2c", "--dct", "--dst"});
    run_benchmark("fft", arguments->common, std::bind_front(&FftArguments::plan, arguments));
  });
}

void add_fusion_benchmark(CLI::App& bench) {
  struct Arguments {
    BenchOptions common;
    std::vector<std::string> jobs = fusion_jobs();
    std::vector<std::string> shapes;
    int sample_count = 4;
    std::uint64_t seed = 1;
  };
  const auto arguments = std::make_shared<Arguments>();
  auto& command = add_benchmark(
      bench, "fusion", "Time formulas around transforms beside CuPy or SciPy", arguments->common);
  auto* jobs = command.add_option("--job", arguments->jobs, "Default: all")
                   ->check(CLI::IsMember(fusion_jobs()));
  command
      .add_option("--sample", arguments->sample_count,
                  "Draw this many shapes for each job that has a batch (default 4)")
      ->check(CLI::Range(1, 100'000));
  command.add_option("--seed", arguments->seed, "Decides which shapes (default 1)");
  command
      .add_option("--shape", arguments->shapes,
                  "The batch and the sides, or the samples and the frame or the taps")
      ->needs(jobs)
      ->excludes("--sample", "--seed");
  command.footer(
      "Examples:\n  cltool bench fusion --job rows --sample 30\n"
      "  cltool bench fusion --job convolve --shape 1000000x33");
  command.callback([arguments, &command] {
    run_benchmark("fusion", arguments->common, [&](Rig& rig, const std::function<bool()>& is_cpu) {
      const auto& [common, chosen_jobs, shapes, count, seed] = *arguments;
      std::vector<FusionCase> cases;
      const auto add = std::back_inserter(cases);
      if (!has_any(command, {"--job", "--sample", "--seed"}))
        std::ranges::transform(reference_cases("fusion", common), add, FusionCase::named);
      if (!cases.empty()) return fusion_sweep(rig, cases);
      for (const auto& job : chosen_jobs) {
        for (const auto& shape : shapes) cases.push_back({job, parse_shape(shape)});
        if (shapes.empty())
          std::ranges::copy(sampled_fusion_cases(job, is_cpu(), count, seed), add);
      }
      return fusion_sweep(rig, cases);
    });
  });
}

void check_holds_no_results(const std::filesystem::path& runtimes, const BenchOptions& options) {
  const auto place_of = [](const std::filesystem::path& file) {
    return weakly_canonical("." / file);
  };
  const bool is_saved_to = options.save && place_of(*options.save) == place_of(runtimes);
  if (is_saved_to ||
      (is_regular_file(runtimes) && detail::read_file(runtimes).starts_with("SQLite format 3")))
    fail("--runtimes would replace the database {}; name another file", runtimes.string());
}

void add_gemm_benchmark(CLI::App& bench) {
  struct Arguments {
    BenchOptions common;
    GemmCase pattern;
    std::vector<std::string> sizes;
    int repetitions = 10;
    std::string runtimes;
    int sample_count = 0;
    std::uint64_t seed = 1;
  };
  const auto arguments = std::make_shared<Arguments>();
  auto& command =
      add_benchmark(bench, "gemm", "Time C = A * B^H beside cuBLAS or OpenBLAS", arguments->common);
  add_gemm_case_options(command, arguments->pattern);
  command.add_option("--sizes", arguments->sizes,
                     "Each N, MxNxK or BxMxNxK (default: 2, 4, ... 8192, and to 512 on a CPU)");
  command.add_flag("--gram", arguments->pattern.is_gram, "Time A * A^H")
      ->excludes("--op-a", "--op-b");
  add_sample_options(command, *arguments,
                     "Draw this many small, tall, flat, deep, vector and Gram products of "
                     "100 to 500 MB (on a CPU, 1 to 20 MB), in c64 and f32")
      ->excludes("--sizes", "--batch", "--op-a", "--op-b", "--gram");
  command.add_option("--repetitions", arguments->repetitions, "Default: 10")
      ->check(CLI::Range(1, 1'000'000));
  command.add_option("--runtimes", arguments->runtimes,
                     "Write every repetition's seconds to this file, tab-separated");
  command.footer("Example:\n  cltool bench gemm --dtype f32 --sizes 1024 3000x200x512 --op-b none");
  command.callback([arguments, &command] {
    std::optional<detail::OutputFile> runtimes;
    if (!arguments->runtimes.empty()) {  // Fails before the run, not after it.
      check_holds_no_results(arguments->runtimes, arguments->common);
      runtimes.emplace(arguments->runtimes);
    }
    const auto plan = [&](Rig& rig, const std::function<bool()>& is_cpu) {
      std::vector<GemmCase> cases;
      for (const auto& size : arguments->sizes) cases.push_back(arguments->pattern.with_size(size));
      if (arguments->sample_count > 0) {
        const auto& [dtype, backend] =
            std::tie(arguments->pattern.dtype, arguments->pattern.backend);
        cases =
            sampled_gemm_cases(has_any(command, {"--dtype"}) ? std::vector{dtype}
                                                             : std::vector{DType::c64, DType::f32},
                               backend, is_cpu(), arguments->sample_count, arguments->seed);
      }
      if (!has_any(command, {"--sizes", "--dtype", "--op-a", "--op-b", "--batch", "--backend",
                             "--gram", "--sample"}))
        std::ranges::transform(reference_cases("gemm", arguments->common),
                               std::back_inserter(cases), GemmCase::named);
      if (cases.empty()) {
        for (int size = 2; size <= (is_cpu() ? 512 : 8192); size *= 2)
          cases.push_back(arguments->pattern.with_size(std::to_string(size)));
      }
      return gemm_sweep(rig, cases, arguments->repetitions);
    };
    run_benchmark("gemm", arguments->common, plan, [&](const std::vector<Row>& rows) {
      if (!runtimes) return;
      runtimes->append(format_runtimes(rows));
      runtimes->commit();
    });
  });
}

void add_elementwise_benchmark(CLI::App& bench) {
  const auto common = std::make_shared<BenchOptions>();
  const auto powers = std::make_shared<std::vector<int>>();
  auto& command = add_benchmark(
      bench, "elementwise",
      "Time expressions, indexing, sorting, transfers and calls beside their peers", *common);
  command.add_option("--log2-elements", *powers, "Default: 23 28, and 23 on a CPU")
      ->check(CLI::Range(4, 34));
  command.callback([=] {
    run_benchmark("elementwise", *common, [&](Rig& rig, const std::function<bool()>& is_cpu) {
      if (powers->empty()) *powers = powers_of(reference_cases("elementwise", *common));
      if (powers->empty()) *powers = is_cpu() ? std::vector{23} : std::vector{23, 28};
      return elementwise_sweep(rig, *powers);
    });
  });
}

void add_cache_benchmark(CLI::App& bench) {
  const auto common = std::make_shared<BenchOptions>();
  const auto workloads = std::make_shared<std::vector<std::string>>(first_result_workloads);
  auto& command =
      add_benchmark(bench, "cache", "Time a new process's first result with each cache", *common);
  command.add_option("--workload", *workloads, "Default: all")
      ->check(CLI::IsMember(first_result_workloads));
  command.callback([=, &command] {
    if (const auto names = reference_cases("cache", *common);
        !names.empty() && command.count("--workload") == 0) {
      std::erase_if(*workloads, [&](const std::string& workload) {
        return std::ranges::none_of(
            names, [&](const std::string& name) { return name.starts_with(workload + " "); });
      });
    }
    const detail::TemporaryFolder scratch;
    run_benchmark("cache", *common, [&](Rig&, const auto&) {
      return cache_sweep(common->context, *workloads, scratch.path());
    });
  });
}

}  // namespace

void add_bench(CLI::App& app) {
  auto& bench =
      *app.add_subcommand("bench", "Measure speed beside a peer, with every answer checked")
           ->require_subcommand(1);
  for (const auto add : {add_fft_benchmark, add_fusion_benchmark, add_gemm_benchmark,
                         add_elementwise_benchmark, add_cache_benchmark})
    add(bench);
}

}  // namespace cltool
