#pragma once

#include <functional>
#include <gpucompute/mpi.hpp>
#include <utility>

#include "core/errors.hpp"
#include "core/shape.hpp"
#include "shared_programs.hpp"

namespace gpucompute::mpi::detail {

using gpucompute::detail::fail;

/// A communicator of our own, so that our messages never meet the application's.
class Team {
 public:
  explicit Team(MPI_Comm communicator);
  Team(const Team&) = delete;
  Team& operator=(const Team&) = delete;
  ~Team();

  Slab slab(std::int64_t length, int of_rank) const;

  /// Runs `action` on every rank. If it throws on any, all throw the lowest such rank's error.
  void together(const std::function<void()>& action) const;
  /// Throws on all ranks unless they all pass the same text.
  void require_same(const std::string& call) const;

  MPI_Comm handle = MPI_COMM_NULL;
  int rank = 0, size = 0;

 private:
  std::string broadcast(std::string text, int from) const;
};

struct State {
  State(MPI_Comm communicator, const ContextOptions& options);
  State(const State&) = delete;
  State& operator=(const State&) = delete;
  ~State();

  Team team;
  std::shared_ptr<SharedPrograms> programs;
  std::optional<Queue> compute, downloads, uploads;
  /// Two chunks are in flight in each direction.
  std::array<HostBuffer<unsigned char>, 2> outgoing, incoming;
  std::int64_t chunk_bytes = 32 << 20;
  Timings timings{};
};

inline State& checked(const std::unique_ptr<State>& state) {
  if (!state) fail("this Communicator has been moved from");
  return *state;
}

}  // namespace gpucompute::mpi::detail
