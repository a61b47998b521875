#pragma once

#include "support/common.hpp"

namespace cltool {

/// One case's result, in every benchmark. A figure of 0 means that there is none.
struct Row {
  std::string benchmark = {};
  std::string name = {};
  std::string backend = "opencl";
  std::string device = {};
  std::string group = {};   // Rows that share a plot: "2D".
  std::int64_t length = 0;  // Its place on that plot.
  std::string status = "ok";
  double seconds = 0;
  double rate = 0;
  std::string unit = {};
  double error = 0;
  std::string algorithm = {};
  std::string passes = {};
  std::string peer = {};
  double peer_rate = 0;
  double peer_error = 0;
  std::uint64_t memory_bytes = 0;
  std::string note = {};
  std::vector<double> repetitions = {};  // Seconds.

  bool is_ok() const { return status == "ok"; }
  double ratio() const { return peer_rate > 0 ? rate / peer_rate : 0; }
  void remark(const std::string& text) { note += (note.empty() ? "" : "; ") + text; }
  /// A wrong answer is never a figure.
  void mark_wrong(double found, double allowed);
  /// `work` is in the unit's terms: gigabytes for GB/s.
  void set_times(double work, const std::vector<Seconds>& times);
};

void to_json(Json& json, const Row& row);
void from_json(const Json& json, Row& row);

/// Times ours and the peer's in turns, so that a change in the machine's speed meets both.
void time_beside_peer(Row& row, double work, const Workload& ours,
                      const std::optional<Workload>& peer, int repetitions = 15);

}  // namespace cltool
