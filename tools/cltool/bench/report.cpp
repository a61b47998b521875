#include "bench/report.hpp"

#include "support/progress.hpp"

namespace cltool {
namespace {

std::string csv_cell(const Json& value) {
  if (!value.is_string()) return value.is_null() || value.dump() == "null" ? "" : value.dump();
  auto text = value.get<std::string>();
  if (text.find_first_of("=+-@\t\r") == 0)
    text.insert(0, "'");  // A spreadsheet would run it as a formula.
  return text.find_first_of(",\"\r\n") == std::string::npos
             ? text
             : '"' + detail::replace_all(text, "\"", "\"\"") + '"';
}

Json record_of(const Row& row, std::optional<double> percent) {
  Json record = row;
  record.erase("repetitions");
  record["ratio"] = row.ratio() > 0 ? Json(row.ratio()) : Json();
  record["percent_of_reference"] = percent ? Json(*percent) : Json();
  return record;
}

std::string format_rate(double rate) {
  return fmt::format("{:.{}f}", rate,
                     std::clamp(3 - static_cast<int>(std::floor(std::log10(rate))), 0, 7));
}

}  // namespace

void Report::begin(const Json& device, const std::vector<std::string>& notes,
                   const std::vector<Row>& planned) {
  document_ = {
      {"version", version()}, {"device", device}, {"notes", notes}, {"rows", Json::array()}};
  for (const auto& row : planned) {
    name_width_ = std::max(name_width_, row.name.size());
    shows_backend_ |= row.backend != "opencl";
  }
  for (const auto& text : notes) note(text);
  if (format_ == ReportFormat::csv) {
    std::vector<std::string> names;
    const auto record = record_of({}, {});
    for (const auto& field : record.items()) names.push_back(field.key());
    print_line(fmt::format("{}", fmt::join(names, ",")));
  } else if (format_ == ReportFormat::table) {
    print_line(fmt::format("{} on {}, {} {}", version(), device.value("gpu", ""),
                           device.value("platform", ""), device.value("driver", "")));
    print_line(fmt::format("{:{}} {:>11} {:>18} {:>8}  {:12} {:>7}  {}", "case",
                           name_width_ + (shows_backend_ ? 7 : 0), "time", "rate", "error",
                           "algorithm", "ratio", "to"));
  }
}

void Report::note(const std::string& text) const {
  fmt::print(format_ == ReportFormat::table ? stdout : stderr, "note: {}\n", text);
}

Report::Comparison Report::compare(const Row& row) const {
  if (!reference_ || !row.is_ok()) return {};
  const Row* match = nullptr;
  const Row* relative = nullptr;
  for (const auto& saved : *reference_) {
    if (saved.benchmark != row.benchmark || !saved.is_ok() || !(saved.rate > 0)) continue;
    if (saved.name == row.name &&
        (match == nullptr || match->backend != row.backend || saved.backend == row.backend))
      match = &saved;
    // The second word of a name is its shape.
    if (const auto words = split(row.name, ' ');
        words.size() > 1 && contains(saved.name, " " + words[1] + " "))
      relative = &saved;
  }
  if (match == nullptr)
    return {{},
            relative != nullptr
                ? fmt::format("not compared: the reference has {}", one_line(relative->name))
                : "no reference"};
  const double percent = 100 * row.rate / match->rate;
  return {percent,
          fmt::format("{:.0f}% of the reference{}", percent,
                      match->backend == row.backend ? "" : " (" + one_line(match->backend) + ")")};
}

void Report::add(const Row& row) {
  const auto comparison = compare(row);
  if (comparison.percent) percentages_.push_back(*comparison.percent);
  if (row.ratio() > 0) {
    ratios_.push_back(row.ratio());
    peers_.insert(row.peer);
  }
  auto& record = document_["rows"].emplace_back(record_of(row, comparison.percent));
  if (!comparison.percent && !comparison.text.empty())
    record["note"] = (row.note.empty() ? "" : row.note + "; ") + comparison.text;
  if (format_ == ReportFormat::table) print_table_row(row, comparison);
  if (format_ == ReportFormat::csv) {
    std::vector<std::string> cells;
    for (const auto& value : record) cells.push_back(csv_cell(value));
    print_line(fmt::format("{}", fmt::join(cells, ",")));
  }
}

void Report::print_table_row(const Row& row, const Comparison& comparison) const {
  auto line = fmt::format("{}{:{}} ", shows_backend_ ? fmt::format("{:7}", row.backend) : "",
                          row.name, name_width_);
  if (!row.is_ok())
    return print_line(fmt::format("{}{}: {}", line, row.status == "wrong" ? "WRONG" : "FAILED",
                                  one_line(row.note)),
                      Colour::red);
  line += fmt::format("{:>11} {:>10} {:7} {:8.1e}  {:12}", format_seconds(row.seconds),
                      format_rate(row.rate), row.unit, row.error,
                      fmt::format("{} {}", row.algorithm, row.passes)
                          .substr(0, std::max<std::size_t>(12, row.algorithm.size())));
  if (row.ratio() > 0)
    line += fmt::format(" {:7.2f}  {} {}", row.ratio(), row.peer, format_rate(row.peer_rate));
  if (row.peer_error > 0) line += fmt::format(", error {:.1e}", row.peer_error);
  if (row.memory_bytes > 0) line += "; needs " + format_bytes(row.memory_bytes);
  for (const auto& remark : {comparison.text, row.note})
    line += remark.empty() ? "" : "; " + remark;
  const double percent = std::round(comparison.percent.value_or(100));
  const Colour gain = percent >= 110 ? Colour::green : Colour::plain;
  print_line(std::string(line.substr(0, line.find_last_not_of(' ') + 1)),
             percent <= 90 ? Colour::red : gain);
}

std::optional<double> Report::mean_ratio() const {
  if (peers_.size() != 1) return std::nullopt;
  double sum = 0;
  for (const double ratio : ratios_) sum += std::log(ratio);
  return std::exp(sum / static_cast<double>(ratios_.size()));
}

void Report::end() const {
  const auto mean = mean_ratio();
  if (format_ == ReportFormat::json) {
    auto document = document_;
    document["geometric_mean_ratio"] = mean ? Json(*mean) : Json();
    print_json(document);
  } else if (format_ == ReportFormat::table && mean && ratios_.size() > 1) {
    print_line(fmt::format("geometric mean: {:.3f} x {} over {} cases", *mean, *peers_.begin(),
                           ratios_.size()));
  }
}

}  // namespace cltool
