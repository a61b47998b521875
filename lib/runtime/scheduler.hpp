// Orders the work of several queues by the memory that it touches.
#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <mutex>
#include <span>
#include <vector>

#include "opencl/opencl.hpp"

namespace gpucompute::detail {

enum class StreamId : std::uint64_t { none };

/// A stream's latest command on some memory.
struct Use {
  StreamId stream = StreamId::none;
  /// Empty while the stream is the only one, because events slow a launch down.
  cl::Event done = {};
  /// The use also covers whatever is enqueued later, as after `native`.
  bool is_open_ended = false;

  bool has_event() const { return done() != nullptr; }
};

struct History {
  Use writer;
  std::vector<Use> readers;  // Since that write, one per stream.
};

/// What a command reads and writes. Memory that it does both to is listed as written.
struct Access {
  std::span<History* const> reads = {};
  std::span<History* const> writes = {};
};

class Scheduler {
 public:
  StreamId add(const cl::CommandQueue& queue);
  /// The stream must have finished its work.
  void remove(StreamId stream);
  bool has_several_streams() const { return has_several_; }

  /// The commands of other streams that must finish first.
  std::vector<cl::Event> dependencies(StreamId stream, const Access& access);
  void record(Use use, const Access& access);

  /// Whether `stream` could write to this memory without waiting for another stream.
  bool is_free_for(StreamId stream, const History& history);
  /// Gives each use an event of its own, so that the history tells by itself when it is over.
  void give_events(History& history) noexcept;
  void finish_all();

 private:
  struct StreamState {
    cl::CommandQueue queue;
    cl::Event end_of_untracked;  // Follows all that it did without events, as the only stream.
  };
  /// What to wait for, or nothing if only a new marker would tell.
  static const cl::Event* end_of(const Use& use, const StreamState& state);

  std::mutex mutex_;
  std::map<StreamId, StreamState> streams_;
  std::uint64_t added_ = 0;
  std::atomic<bool> has_several_ = false;
};

}  // namespace gpucompute::detail
