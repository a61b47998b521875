#pragma once

#include "bench/row.hpp"

namespace cltool {

enum class ReportFormat { table, json, csv };

/// Prints rows as they come, each with its share of a saved reference if there is one.
class Report {
 public:
  Report(ReportFormat format, std::optional<std::vector<Row>> reference)
      : format_(format), reference_(std::move(reference)) {}

  void begin(const Json& device, const std::vector<std::string>& notes,
             const std::vector<Row>& planned);
  void add(const Row& row);
  void end() const;
  /// For people, so it stays out of JSON and CSV.
  void note(const std::string& text) const;

  /// Of the rows that had a reference.
  const std::vector<double>& percentages() const { return percentages_; }

 private:
  struct Comparison {
    std::optional<double> percent;
    std::string text;
  };
  Comparison compare(const Row& row) const;
  void print_table_row(const Row& row, const Comparison& comparison) const;
  std::optional<double> mean_ratio() const;

  ReportFormat format_;
  std::optional<std::vector<Row>> reference_;
  std::size_t name_width_ = 0;
  bool shows_backend_ = false;
  Json document_;
  std::vector<double> percentages_, ratios_;
  std::set<std::string> peers_;
};

}  // namespace cltool
