// What every benchmark shares: isolation, progress, saving, comparing and printing.
#pragma once

#include "bench/report.hpp"

namespace cltool {

struct BenchCase {
  Row row;                            // With the fields that name the case.
  std::function<void(Row&)> measure;  // Fills in the rest.
};

struct Sweep {
  std::vector<BenchCase> cases = {};
  std::vector<std::string> notes = {};
  Json config = Json::object();  // For pyvkfft's table.
};

struct BenchOptions {
  ContextOptions context = {};
  ReportFormat format = ReportFormat::table;
  bool is_serial = false;
  bool is_dry_run = false;
  double timeout_seconds = 300;
  std::optional<std::string> save = {};  // Empty: named after the device and the date.
  std::string compare = {};
  std::optional<double> fail_below = {};
  std::vector<std::string> plot = {};
  std::string plot_prefix = {};
};

/// Plans a sweep. It may ask whether the device is a CPU, and must not use the rig yet.
using Planner = std::function<Sweep(Rig& rig, const std::function<bool()>& is_cpu)>;

/// Throws at the end if a row failed or fell below the gate; `finished` has had the rows by then.
void run_benchmark(const std::string& benchmark, const BenchOptions& options, const Planner& plan,
                   const std::function<void(const std::vector<Row>&)>& finished = nullptr);

}  // namespace cltool
