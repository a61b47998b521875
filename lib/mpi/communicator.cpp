#include <cstdlib>

#include "state.hpp"

namespace gpucompute::mpi {
namespace detail {
namespace {

/// The errors that keep their type on other ranks, most specific first.
template <class... Errors>
struct ErrorKinds {
  static char index_of(const std::exception& error) {
    const std::array matches{(dynamic_cast<const Errors*>(&error) != nullptr)...};
    return static_cast<char>(std::ranges::find(matches, true) - matches.begin());
  }
  [[noreturn]] static void raise(char index, const std::string& message) {
    char at = 0;
    ((at++ == index ? throw Errors(message) : void()), ...);
    throw Error(message);
  }
};
using Kinds = ErrorKinds<InvalidArgument, DeviceNotFound, Unsupported, OutOfMemory, IoError,
                         CacheMiss, BuildError, DeviceError>;

/// Ranks share only the devices that are as good as the best one.
DeviceInfo device_for(int rank_on_node, const ContextOptions& options) {
  auto devices = matching_devices(options);
  const auto best = devices.front();
  std::erase_if(devices, [&](const DeviceInfo& device) {
    return device.type != best.type || device.platform != best.platform;
  });
  if (options.index < 0)
    fail("Communicator: the index is {}, and must not be negative", options.index);
  return devices[static_cast<std::size_t>(rank_on_node + options.index) % devices.size()];
}

}  // namespace

Team::Team(MPI_Comm communicator) {
  int is_initialized = 0;
  MPI_Initialized(&is_initialized);
  if (is_initialized == 0 || communicator == MPI_COMM_NULL)
    fail("Communicator: call MPI_Init first, and pass a communicator that is not null");
  MPI_Comm_dup(communicator, &handle);
  MPI_Comm_set_errhandler(handle, MPI_ERRORS_ARE_FATAL);
  MPI_Comm_rank(handle, &rank);
  MPI_Comm_size(handle, &size);
}

Team::~Team() {
  if (!is_finalized()) MPI_Comm_free(&handle);
}

Slab Team::slab(std::int64_t length, int of_rank) const {
  const auto block = gpucompute::detail::divide_up(length, size);
  const auto start = std::min(block * of_rank, length);
  return {start, std::min(block, length - start)};
}

std::string Team::broadcast(std::string text, int from) const {
  auto length = static_cast<int>(text.size());
  MPI_Bcast(&length, 1, MPI_INT, from, handle);
  text.resize(static_cast<std::size_t>(length));
  MPI_Bcast(text.data(), length, MPI_CHAR, from, handle);
  return text;
}

void Team::together(const std::function<void()>& action) const {
  std::string failure;
  try {
    action();
  } catch (const std::exception& error) {
    failure = fmt::format("{}on rank {}: {}", Kinds::index_of(error), rank, error.what());
  }
  int first = failure.empty() ? size : rank;
  MPI_Allreduce(MPI_IN_PLACE, &first, 1, MPI_INT, MPI_MIN, handle);
  if (first == size) return;
  failure = broadcast(failure, first);
  Kinds::raise(failure.front(), failure.substr(1));
}

void Team::require_same(const std::string& call) const {
  const auto first = broadcast(call, 0);
  together([&] {
    if (call != first) fail("the call is `{}`, but on rank 0 it is `{}`", call, first);
  });
}

State::State(MPI_Comm communicator, const ContextOptions& options)
    : team(communicator), programs(std::make_shared<SharedPrograms>(team.handle)) {
  MPI_Comm node = MPI_COMM_NULL;
  int rank_on_node = 0;
  MPI_Comm_split_type(team.handle, MPI_COMM_TYPE_SHARED, team.rank, MPI_INFO_NULL, &node);
  MPI_Comm_rank(node, &rank_on_node);
  MPI_Comm_free(&node);
  team.together([&] {
    auto cache = options.cache;
    cache.exchange = programs;
    const Context context(device_for(rank_on_node, options), cache);
    for (auto* queue : {&compute, &downloads, &uploads}) queue->emplace(context);
    if (const char* given = std::getenv("GPUCOMPUTE_MPI_CHUNK_BYTES"))
      chunk_bytes = std::strtoll(given, nullptr, 10);
    if (chunk_bytes < 1) fail("GPUCOMPUTE_MPI_CHUNK_BYTES must be a positive number");
  });
  MPI_Bcast(&chunk_bytes, 1, MPI_INT64_T, 0, team.handle);
}

State::~State() { programs->close(); }

}  // namespace detail

Communicator::Communicator(MPI_Comm communicator, const ContextOptions& options)
    : state_(std::make_unique<detail::State>(communicator, options)) {}
Communicator::Communicator(Communicator&& other) noexcept = default;
Communicator::~Communicator() = default;

const Context& Communicator::context() const { return checked(state_).compute->context(); }
Queue& Communicator::queue() { return *checked(state_).compute; }
int Communicator::rank() const { return checked(state_).team.rank; }
int Communicator::size() const { return checked(state_).team.size; }
Slab Communicator::slab(std::int64_t length) const {
  return checked(state_).team.slab(length, rank());
}
Timings Communicator::timings() const { return checked(state_).timings; }

}  // namespace gpucompute::mpi
