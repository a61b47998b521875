#include "runtime/scheduler.hpp"

#include <algorithm>
#include <gpucompute/error.hpp>

namespace gpucompute::detail {
namespace {

cl::Event mark(const cl::CommandQueue& queue) {
  cl::Event event;
  check(queue.enqueueMarkerWithWaitList(nullptr, &event), "ordering queues");
  check(queue.flush(), "ordering queues");
  return event;
}

}  // namespace

StreamId Scheduler::add(const cl::CommandQueue& queue) {
  const std::scoped_lock lock(mutex_);
  if (streams_.size() == 1)
    streams_.begin()->second.end_of_untracked = mark(streams_.begin()->second.queue);
  const StreamId stream{++added_};
  streams_[stream].queue = queue;
  has_several_ = streams_.size() > 1;
  return stream;
}

void Scheduler::remove(StreamId stream) {
  const std::scoped_lock lock(mutex_);
  streams_.erase(stream);
  has_several_ = streams_.size() > 1;
}

const cl::Event* Scheduler::end_of(const Use& use, const StreamState& state) {
  if (use.is_open_ended) return nullptr;
  return use.has_event() ? &use.done : &state.end_of_untracked;
}

std::vector<cl::Event> Scheduler::dependencies(StreamId stream, const Access& access) {
  std::vector<cl::Event> events;
  if (!has_several_) return events;
  const std::scoped_lock lock(mutex_);
  const auto follow = [&](Use& use) {
    const auto state = streams_.find(use.stream);
    if (use.stream == stream || state == streams_.end()) return;
    if (use.is_open_ended) use = {use.stream, mark(state->second.queue)};
    events.push_back(*end_of(use, state->second));
  };
  for (History* history : access.reads) follow(history->writer);
  for (History* history : access.writes) {
    follow(history->writer);
    for (auto& reader : history->readers) follow(reader);
  }
  return events;
}

void Scheduler::record(Use use, const Access& access) {
  const std::scoped_lock lock(mutex_);
  // A second stream arrived while this command was being enqueued, perhaps ahead of it.
  use.is_open_ended |= has_several_ && !use.has_event();
  for (History* history : access.reads) {
    std::erase_if(history->readers, [&](const Use& reader) {
      return reader.stream == use.stream || !streams_.contains(reader.stream);
    });
    history->readers.push_back(use);
  }
  for (History* history : access.writes) {
    history->writer = use;
    history->readers.clear();
  }
}

bool Scheduler::is_free_for(StreamId stream, const History& history) {
  if (!has_several_) return true;
  const std::scoped_lock lock(mutex_);
  const auto is_over = [&](const Use& use) {
    const auto state = streams_.find(use.stream);
    if (use.stream == stream || state == streams_.end()) return true;
    const auto* end = end_of(use, state->second);
    return end != nullptr && is_done(*end);
  };
  return is_over(history.writer) && std::ranges::all_of(history.readers, is_over);
}

void Scheduler::give_events(History& history) noexcept {
  const std::scoped_lock lock(mutex_);
  const auto give_event = [&](Use& use) {
    const auto state = streams_.find(use.stream);
    if (state == streams_.end() || (use.has_event() && !use.is_open_ended)) return;
    try {
      use = {use.stream, mark(state->second.queue)};
    } catch (const Error&) {
      state->second.queue.finish();
      use = {};
    }
  };
  give_event(history.writer);
  std::ranges::for_each(history.readers, give_event);
}

void Scheduler::finish_all() {
  std::unique_lock lock(mutex_);
  const auto streams = streams_;
  lock.unlock();
  for (const auto& [stream, state] : streams) state.queue.finish();
}

}  // namespace gpucompute::detail
