#include "bench/harness.hpp"

#include <fmt/chrono.h>

#include "bench/database.hpp"
#include "bench/plot.hpp"
#include "support/process.hpp"
#include "support/progress.hpp"

namespace cltool {
namespace {

std::optional<Seconds> patience_of(const BenchOptions& options) {
  return options.is_serial ? std::nullopt : std::optional(Seconds(options.timeout_seconds));
}

Json describe_chosen_device(const BenchOptions& options) {
  const auto describe = [&](std::size_t) {
    const auto info = detail::select_device(options.context).info;
    return Json{{"gpu", info.name},
                {"platform", info.platform},
                {"driver", info.driver_version},
                {"type", to_string(info.type)}};
  };
  return Worker(1, describe, options.is_serial ? std::nullopt : std::optional(Seconds(120))).next();
}

std::string default_file_name(const std::string& benchmark, std::string device) {
  std::ranges::replace_if(device, std::not_fn(detail::is_identifier_character), '_');
  return fmt::format("cltool-{}-{}-{:%Y-%m-%d-%H%M%S}.sql", benchmark, device,
                     fmt::localtime(std::time(nullptr)));
}

void list_cases(const Sweep& sweep, ReportFormat format) {
  Json names = Json::array();
  for (const auto& [row, measure] : sweep.cases) names.push_back(row.backend + " " + row.name);
  if (format == ReportFormat::json) return print_json({{"cases", names}, {"count", names.size()}});
  for (const auto& name : names) print_line(name);
  print_line(fmt::format("{} cases", names.size()));
}

void check_outcome(const std::vector<Row>& rows, const Report& report,
                   const BenchOptions& options) {
  const auto failed = std::ranges::count_if(rows, std::not_fn(&Row::is_ok));
  if (failed > 0) fail<Error>("{} of {} cases failed", failed, rows.size());
  if (options.compare.empty()) return;
  const auto& percentages = report.percentages();
  if (percentages.empty())
    fail<Error>("{} has no row of the same case, kind and precision to compare with",
                options.compare);
  const auto slow = std::ranges::count_if(
      percentages, [&](double percent) { return percent < options.fail_below.value_or(0); });
  if (slow > 0)
    fail<Error>("{} of {} cases are below {:g}% of the reference", slow, percentages.size(),
                *options.fail_below);
}

}  // namespace

void run_benchmark(const std::string& benchmark, const BenchOptions& options, const Planner& plan,
                   const std::function<void(const std::vector<Row>&)>& finished) {
  const auto plot = [&] {
    return plot_results(benchmark, options.plot,
                        options.plot_prefix.empty() ? "cltool-" + benchmark : options.plot_prefix);
  };
  if (!options.plot.empty() && !options.save) {
    for (const auto& picture : plot()) print_line("wrote " + picture);
    return;
  }
  Report report(options.format, options.compare.empty()
                                    ? std::nullopt
                                    : std::optional(load_results(options.compare)));
  Json device;
  const auto chosen_device = [&]() -> const Json& {
    return device.is_null() ? device = describe_chosen_device(options) : device;
  };
  Rig rig(options.context);
  auto sweep = plan(rig, [&] { return chosen_device()["type"] == "cpu"; });
  if (options.is_dry_run) return list_cases(sweep, options.format);
  if (sweep.cases.empty()) fail("these options leave no case to run");

  std::vector<Row> rows;
  for (auto& [row, measure] : sweep.cases) {
    row.benchmark = benchmark;
    row.device = chosen_device()["gpu"];
    rows.push_back(row);
  }
  std::optional<ResultWriter> writer;
  if (options.save) {
    const auto path =
        options.save->empty() ? default_file_name(benchmark, device["gpu"]) : *options.save;
    for (const char* column : {"gpu", "platform", "driver"}) sweep.config[column] = device[column];
    writer.emplace(path, sweep.config);
    sweep.notes.push_back("saving to " + path);
  }

  const auto measure = [&](std::size_t index) {
    Row row = sweep.cases[index].row;
    sweep.cases[index].measure(row);
    return Json(row);
  };
  Worker worker(rows.size(), measure, patience_of(options));
  Progress progress(rows.size());
  report.begin(device, sweep.notes, rows);
  for (auto& row : rows) {
    progress.begin(row.name);
    try {
      row = worker.next();
    } catch (const std::exception& error) {
      row.status = "failed";
      row.note = error.what();
    }
    progress.end();
    if (writer) writer->add(row);
    report.add(row);
  }
  report.end();
  if (finished) finished(rows);
  if (!options.plot.empty() && std::ranges::any_of(rows, &Row::is_ok)) {
    for (const auto& picture : plot()) report.note("wrote " + picture);
  }
  check_outcome(rows, report, options);
}

}  // namespace cltool
