#pragma once

#include "bench/harness.hpp"
#include "cases/fft_case.hpp"

namespace cltool {

/// pyvkfft-benchmark's 14 shapes, as cases of this kind. A CPU gets the quick ones.
std::vector<FftCase> standard_cases(const FftCase& like, bool is_cpu);

/// `count` shapes that `seed` decides, as cases of this kind, with 1, 2 and 3 axes in turn. A
/// CPU gets smaller ones.
std::vector<FftCase> sampled_cases(const FftCase& like, bool is_cpu, int count, std::uint64_t seed);

/// pyvkfft-benchmark's --systematic, with its defaults and its arithmetic.
struct Systematic {
  std::vector<std::int64_t> range = {2, 256};
  std::vector<std::int64_t> range_mb = {0, 128};
  std::optional<std::vector<std::int64_t>> radix = {};
  bool is_bluestein = false;
  std::int64_t minsize_mb = 100;
  std::int64_t nbatch = -1;

  std::vector<FftCase> cases(const FftCase& like, int ndim) const;
  /// For pyvkfft's table.
  std::string radix_name() const;
};

struct FftBenchOptions {
  std::vector<std::string> backends = {"opencl"};
  int threads = 0;
  /// By pyvkfft-benchmark's names, and with its values: -1 is automatic.
  std::map<std::string, std::vector<std::int64_t>> parameters = {};
  std::vector<std::int64_t> batched_group = {-1, -1, -1};
};

Sweep fft_sweep(Rig& rig, const std::vector<FftCase>& cases, const FftBenchOptions& options);

}  // namespace cltool
