#include "runtime/host_copy.hpp"

#include <cstring>
#include <deque>
#include <future>

#include "runtime/pinned.hpp"

namespace gpucompute::detail {
namespace {

constexpr std::size_t chunk_bytes = 16 << 20;
constexpr std::size_t bytes_per_thread = 2 << 20;

/// One core copies far more slowly than the bus.
void parallel_copy(void* to, const void* from, std::size_t bytes) {
  const auto threads = std::clamp<std::size_t>(
      std::min<std::size_t>(bytes / bytes_per_thread, std::thread::hardware_concurrency()), 1, 4);
  const auto copy_share = [&](std::size_t share) {
    const auto start = bytes * share / threads;
    std::memcpy(static_cast<char*>(to) + start, static_cast<const char*>(from) + start,
                bytes * (share + 1) / threads - start);
  };
  std::vector<std::future<void>> helpers;
  for (std::size_t share = 1; share < threads; ++share)
    helpers.push_back(std::async(copy_share, share));
  copy_share(0);
  for (auto& helper : helpers) helper.get();
}

/// The bytes from `start` on, as many as are staged at a time.
Tensor chunk_of(const Tensor& tensor, std::size_t start) {
  auto layout = contiguous_layout({std::min(chunk_bytes, byte_size(tensor) - start)}, DType::u8);
  layout.offset = static_cast<std::int64_t>(byte_offset(tensor) + start);
  return with_layout(tensor, layout);
}

bool is_reached_directly(Stream& stream, const void* host) {
  return stream.device().is_cpu() || find_pinned(host).context == stream.device().context().get();
}

}  // namespace

cl::Event start_copy_to_device(Stream& stream, const Tensor& to, const void* host) {
  return stream.submit({"copy", "upload"}, {.writes = std::array{history_of(to)}},
                       Completion::tracked, [&](const Ordering& ordering) {
                         return clEnqueueWriteBuffer(stream.queue(), memory_of(to), CL_FALSE,
                                                     byte_offset(to), byte_size(to), host,
                                                     ordering.wait_count, ordering.waits,
                                                     ordering.done);
                       });
}

cl::Event start_copy_to_host(Stream& stream, const Tensor& from, void* host) {
  return stream.submit({"copy", "download"}, {.reads = std::array{history_of(from)}},
                       Completion::tracked, [&](const Ordering& ordering) {
                         return clEnqueueReadBuffer(stream.queue(), memory_of(from), CL_FALSE,
                                                    byte_offset(from), byte_size(from), host,
                                                    ordering.wait_count, ordering.waits,
                                                    ordering.done);
                       });
}

void copy_to_device(Stream& stream, const Tensor& to, const void* host) {
  // Small uploads are always staged, so that they do not wait for the work ahead of them.
  if (byte_size(to) >= Staging::large_piece_bytes && is_reached_directly(stream, host)) {
    wait(start_copy_to_device(stream, to, host));
    return;
  }
  for (std::size_t start = 0; start < byte_size(to); start += chunk_bytes) {
    const auto chunk = chunk_of(to, start);
    const auto piece = stream.staging().take(byte_size(chunk));
    parallel_copy(piece.memory, static_cast<const char*>(host) + start, byte_size(chunk));
    *piece.done = start_copy_to_device(stream, chunk, piece.memory);
  }
}

void copy_to_host(Stream& stream, const Tensor& from, void* host) {
  const auto bytes = byte_size(from);
  if (bytes < Staging::large_piece_bytes || is_reached_directly(stream, host)) {
    wait(start_copy_to_host(stream, from, host));
  } else {
    std::deque<Staging::Piece> in_flight;
    for (std::size_t asked = 0, copied = 0; copied < bytes; copied += chunk_bytes) {
      for (; asked < bytes && in_flight.size() < Staging::large_pieces; asked += chunk_bytes) {
        const auto chunk = chunk_of(from, asked);
        const auto piece = in_flight.emplace_back(stream.staging().take(byte_size(chunk)));
        *piece.done = start_copy_to_host(stream, chunk, piece.memory);
      }
      wait(*in_flight.front().done);
      parallel_copy(static_cast<char*>(host) + copied, in_flight.front().memory,
                    std::min(chunk_bytes, bytes - copied));
      in_flight.pop_front();
    }
  }
  stream.finish();
}

}  // namespace gpucompute::detail
