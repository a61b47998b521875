#pragma once

#include <mpi.h>

#include <gpucompute/cache.hpp>
#include <mutex>
#include <thread>

namespace gpucompute::mpi::detail {

bool is_finalized();

/// Cache entries in a window on rank 0. Access is one-sided, because ranks with slabs of different
/// sizes need different programs at different times.
class SharedPrograms : public CacheExchange {
 public:
  /// Collective, as is `close`. After `close`, or where MPI has no windows, each rank compiles
  /// for itself.
  explicit SharedPrograms(MPI_Comm communicator);
  ~SharedPrograms() override { close(); }
  void close();

  std::optional<std::string> fetch_or_claim(std::string_view key) override;
  void publish(std::string_view key, std::string_view entry) override;

 private:
  class Access;
  bool may_call_mpi() const;

  std::mutex mutex_;
  MPI_Win window_ = MPI_WIN_NULL;
  std::thread::id creator_ = std::this_thread::get_id();
};

}  // namespace gpucompute::mpi::detail
