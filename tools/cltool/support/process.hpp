#pragma once

#include <sys/types.h>

#include "support/common.hpp"

namespace cltool {

/// A forked process whose standard output we read. It is killed with this object, or with us.
class Child {
 public:
  explicit Child(const std::function<void()>& body);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  /// Nothing at the end of its output, or when the time is up.
  std::optional<std::string> read_line(Seconds patience);
  /// After read_line gave nothing: ends the process, and says how it went unless all was well.
  std::optional<std::string> failure();

 private:
  pid_t id_ = 0;
  int output_ = -1;
  std::string unread_;
  std::optional<Seconds> timed_out_;
};

/// Runs numbered jobs in a worker process, and starts another if one crashes or hangs. The caller
/// must not have used OpenCL, whose drivers do not survive a fork.
class Worker {
 public:
  using Job = std::function<Json(std::size_t)>;
  /// With no `patience`, the jobs run in this process.
  Worker(std::size_t count, Job job, std::optional<Seconds> patience)
      : count_(count), job_(std::move(job)), patience_(patience) {}

  /// The next job's result. Throws Error if the job threw, crashed or ran out of time.
  Json next();

 private:
  void serve(std::size_t first) const;

  std::size_t count_, done_ = 0;
  Job job_;
  std::optional<Seconds> patience_;
  std::optional<Child> child_;
};

/// Runs a program with no shell in between, and returns its output. Throws Error if it fails.
std::string run_program(const std::vector<std::string>& arguments,
                        const std::map<std::string, std::string>& variables = {});

}  // namespace cltool
