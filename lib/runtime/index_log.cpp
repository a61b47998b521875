#include "runtime/index_log.hpp"

#include "core/errors.hpp"
#include "core/index_user.hpp"
#include "runtime/index_fault.h"

namespace gpucompute::detail {

IndexLog::IndexLog(const Device& device) : reader_(device.service_queue()) {
  IndexFault none{};
  memory_ = create<cl::Buffer>("an index check", device.context(),
                               cl_mem_flags{CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR}, sizeof none,
                               &none);
}

std::string& IndexLog::fault() {
  if (fault_) return *fault_;
  IndexFault found{};
  check(reader_.enqueueReadBuffer(memory_, CL_TRUE, 0, sizeof found, &found), "an index check");
  if (found.has_happened == 0) return fault_.emplace();
  return fault_.emplace(
      fmt::format("{}: the index {}{} is out of range for an axis of length {}; the modes wrap and "
                  "clip take any",
                  name_of(static_cast<IndexUser>(found.user)), found.index,
                  found.index == INT64_MAX ? " or more" : "", found.length));
}

bool IndexLog::has_fault() {
  const std::lock_guard lock(mutex_);
  return !fault().empty();
}

std::string IndexLog::take_fault() {
  const std::lock_guard lock(mutex_);
  return std::exchange(fault(), {});
}

void report_faults(const IndexLogs& ended) {
  std::string first;
  for (const auto& log : ended) {
    auto fault = log->take_fault();
    if (first.empty()) first = std::move(fault);
  }
  if (!first.empty()) throw InvalidArgument(first);
}

cl_mem OpenIndexLogs::current() {
  if (entries_.empty() || entries_.back().end() != nullptr)
    entries_.push_back({std::make_shared<IndexLog>(device_)});
  return entries_.back().log->memory();
}

IndexLogs OpenIndexLogs::up_to(const cl::Event& end) {
  if (!entries_.empty() && entries_.back().end() == nullptr) entries_.back().end = end;
  drop_needless();
  return logs();
}

IndexLogs OpenIndexLogs::take_all() {
  auto all = logs();
  entries_.clear();
  return all;
}

/// A program that sets marks and never waits must not pile them up. One fault is enough to report.
void OpenIndexLogs::drop_needless() {
  for (auto entry = entries_.begin(); entry != entries_.end() && is_done(entry->end);) {
    const bool is_first_fault = entry == entries_.begin() && entry->log->has_fault();
    entry = is_first_fault ? entry + 1 : entries_.erase(entry);
  }
}

IndexLogs OpenIndexLogs::logs() const {
  IndexLogs all;
  for (const auto& entry : entries_) all.push_back(entry.log);
  return all;
}

}  // namespace gpucompute::detail
