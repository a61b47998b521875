// The window holds the number of entry bytes in use, a hash table of slots, and then the entries.
#include "shared_programs.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <cstring>

namespace gpucompute::mpi::detail {
namespace {

enum class Status : std::int64_t { free, claimed, published, failed };

struct Slot {
  std::array<char, 32> key;
  Status status;
  std::int64_t offset, size;
};

constexpr std::int64_t slot_count = 8192;
constexpr std::int64_t table_start = sizeof(std::int64_t);
constexpr std::int64_t entries_start = table_start + slot_count * std::int64_t{sizeof(Slot)};
constexpr std::int64_t window_bytes = 48
                                      << 20;  // Fits a container's default 64 MiB of shared memory.

}  // namespace

bool is_finalized() {
  int finalized = 0;
  MPI_Finalized(&finalized);
  return finalized != 0;
}

/// Sole use of the window, and of the slot of one key.
class SharedPrograms::Access {
 public:
  Access(SharedPrograms& programs, std::string_view key)
      : lock_(programs.mutex_), window_(programs.window_) {
    std::array<char, 32> wanted{};
    key.copy(wanted.data(), wanted.size());
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, window_);
    const auto home = static_cast<std::int64_t>(std::hash<std::string_view>()(key) % slot_count);
    for (std::int64_t probe = 0; probe < 64 && place_ < 0; ++probe) {
      const auto place = table_start + (home + probe) % slot_count * std::int64_t{sizeof(Slot)};
      read(place, &slot, sizeof slot);
      if (slot.status == Status::free || slot.key == wanted) place_ = place;
    }
    slot.key = wanted;
    if (place_ < 0) slot.status = Status::failed;
  }
  Access(const Access&) = delete;
  Access& operator=(const Access&) = delete;
  ~Access() { MPI_Win_unlock(0, window_); }

  void read(std::int64_t place, void* into, std::size_t size) const {
    MPI_Get(into, static_cast<int>(size), MPI_BYTE, 0, place, static_cast<int>(size), MPI_BYTE,
            window_);
    MPI_Win_flush(0, window_);
  }
  void write(std::int64_t place, const void* from, std::size_t size) const {
    MPI_Put(from, static_cast<int>(size), MPI_BYTE, 0, place, static_cast<int>(size), MPI_BYTE,
            window_);
    MPI_Win_flush(0, window_);
  }
  void set_status(Status status) {
    slot.status = status;
    if (place_ >= 0) write(place_, &slot, sizeof slot);
  }

  Slot slot{};

 private:
  std::scoped_lock<std::mutex> lock_;
  MPI_Win window_;
  std::int64_t place_ = -1;
};

SharedPrograms::SharedPrograms(MPI_Comm communicator) {
  int rank = 0;
  int size = 0;
  MPI_Comm_rank(communicator, &rank);
  MPI_Comm_size(communicator, &size);
  if (size == 1) return;
  void* memory = nullptr;
  // Some transports have no one-sided part, such as Open MPI over TCP with Debian's settings.
  MPI_Comm_set_errhandler(communicator, MPI_ERRORS_RETURN);
  const int status = MPI_Win_allocate(rank == 0 ? window_bytes : 0, 1, MPI_INFO_NULL, communicator,
                                      &memory, &window_);
  MPI_Comm_set_errhandler(communicator, MPI_ERRORS_ARE_FATAL);
  int all_have_it = status == MPI_SUCCESS ? 1 : 0;
  MPI_Allreduce(MPI_IN_PLACE, &all_have_it, 1, MPI_INT, MPI_LAND, communicator);
  if (all_have_it == 0) {
    window_ = MPI_WIN_NULL;  // Freeing it would take all ranks.
    return;
  }
  if (rank == 0) {
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, window_);
    std::memset(memory, 0, entries_start);
    MPI_Win_unlock(0, window_);
  }
  MPI_Barrier(communicator);
}

void SharedPrograms::close() {
  if (window_ != MPI_WIN_NULL && !is_finalized()) MPI_Win_free(&window_);
  window_ = MPI_WIN_NULL;
}

bool SharedPrograms::may_call_mpi() const {
  if (window_ == MPI_WIN_NULL || is_finalized()) return false;
  int level = MPI_THREAD_SINGLE;
  MPI_Query_thread(&level);
  return level == MPI_THREAD_MULTIPLE || std::this_thread::get_id() == creator_;
}

std::optional<std::string> SharedPrograms::fetch_or_claim(std::string_view key) {
  using namespace std::chrono_literals;
  for (const auto deadline = std::chrono::steady_clock::now() + 2min;
       may_call_mpi() && std::chrono::steady_clock::now() < deadline;
       std::this_thread::sleep_for(10ms)) {
    Access access(*this, key);
    if (access.slot.status == Status::claimed) continue;
    if (access.slot.status == Status::free) access.set_status(Status::claimed);
    if (access.slot.status != Status::published) break;
    std::string entry(static_cast<std::size_t>(access.slot.size), '\0');
    access.read(access.slot.offset, entry.data(), entry.size());
    return entry;
  }
  return std::nullopt;
}

void SharedPrograms::publish(std::string_view key, std::string_view entry) {
  if (!may_call_mpi()) return;
  Access access(*this, key);
  if (access.slot.status != Status::claimed) return;
  std::int64_t used = 0;
  access.read(0, &used, sizeof used);
  access.slot.offset = entries_start + used;
  access.slot.size = std::ssize(entry);
  if (entry.empty() || access.slot.offset + access.slot.size > window_bytes)
    return access.set_status(Status::failed);
  access.write(access.slot.offset, entry.data(), entry.size());
  used += access.slot.size;
  access.write(0, &used, sizeof used);
  access.set_status(Status::published);
}

}  // namespace gpucompute::mpi::detail
