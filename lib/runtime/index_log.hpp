// How a bad index that a kernel meets becomes an exception at the next wait.
#pragma once

#include <mutex>

#include "runtime/device.hpp"

namespace gpucompute::detail {

/// A buffer for the first bad index of some stretch of a queue's work. Threads may share it.
class IndexLog {
 public:
  explicit IndexLog(const Device& device);
  cl_mem memory() const { return memory_.get(); }

  /// These two need that work to have ended.
  bool has_fault();
  /// The message, for the first caller only. Empty if there is none.
  std::string take_fault();

 private:
  std::string& fault();

  cl::CommandQueue reader_;  // Not the queue that wrote, which may be busy with later work.
  cl::Buffer memory_;
  std::mutex mutex_;
  std::optional<std::string> fault_;
};

using IndexLogs = std::vector<std::shared_ptr<IndexLog>>;

/// Throws InvalidArgument for the first fault that nobody has been told of, and drops the others.
void report_faults(const IndexLogs& ended);

/// The logs of one queue that nobody has looked into yet.
class OpenIndexLogs {
 public:
  explicit OpenIndexLogs(const Device& device) : device_(device) {}

  /// For the next launch.
  cl_mem current();
  /// The logs of all work up to `end`, the queue's latest command. Later work gets a new one.
  IndexLogs up_to(const cl::Event& end);
  /// For a queue that is idle.
  IndexLogs take_all();

 private:
  struct Entry {
    std::shared_ptr<IndexLog> log;
    cl::Event end = {};  // None while launches still use it.
  };
  void drop_needless();
  IndexLogs logs() const;

  const Device& device_;
  std::vector<Entry> entries_;
};

}  // namespace gpucompute::detail
