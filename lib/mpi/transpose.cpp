#include "transpose.hpp"

namespace gpucompute::mpi::detail {
namespace {

using gpucompute::detail::divide_up;

class Transposer {
 public:
  Transposer(State& state, const Dims& shape, DType dtype, const RowSource& make_rows)
      : state_(state),
        team_(state.team),
        make_rows_(make_rows),
        dtype_(dtype),
        rows_(shape[0]),
        columns_(shape[1]),
        depth_(shape[2]),
        cell_bytes_(depth_ * static_cast<std::int64_t>(size_of(dtype))),
        own_columns_(team_.slab(columns_, team_.rank).count),
        // Chunks of one size share their plans.
        chunk_count_(
            divide_up(team_.slab(rows_, 0).count,
                      std::max<std::int64_t>(state.chunk_bytes / (columns_ * cell_bytes_), 1))),
        chunk_rows_(divide_up(team_.slab(rows_, 0).count, chunk_count_)) {}

  /// No copy may outlive the call, whose buffers the next one reuses.
  ~Transposer() {
    for (const auto* events : {&downloaded_, &uploaded_}) {
      for (const auto& event : *events) {
        try {
          event.wait();
        } catch (const Error&) {
          continue;  // `run` has thrown already.
        }
      }
    }
  }

  Tensor run() {
    team_.together([&] {
      result_ = state_.compute->empty({own_columns_, rows_, depth_}, dtype_);
      const auto reserve = [&](auto& buffers, std::int64_t cells) {
        const auto bytes = static_cast<std::size_t>(cells * cell_bytes_);
        for (auto& buffer : buffers)
          buffer = buffer.size() < bytes
                       ? state_.compute->context().host_buffer<unsigned char>(bytes)
                       : buffer;
      };
      reserve(state_.outgoing, chunk_rows_ * columns_);
      reserve(state_.incoming, chunk_rows_ * team_.size * own_columns_);
      start(0);
    });
    for (std::int64_t chunk = 0; chunk <= chunk_count_; ++chunk) {
      team_.together([&] {
        if (chunk > 0) unpack(chunk - 1);
        if (chunk + 1 < chunk_count_) start(chunk + 1);
        if (chunk < chunk_count_) await(chunk);
      });
      if (chunk < chunk_count_) exchange(chunk);
    }
    return result_;
  }

 private:
  /// The rows that a rank sends in a chunk, counted in the whole array.
  Slab rows_of(int rank, std::int64_t chunk) const {
    const auto slab = team_.slab(rows_, rank);
    const auto first = std::min(chunk * chunk_rows_, slab.count);
    return {slab.start + first, std::min(chunk_rows_, slab.count - first)};
  }
  static std::size_t side(std::int64_t chunk) { return static_cast<std::size_t>(chunk % 2); }
  static Tensor bytes_of(const Tensor& contiguous) {
    return contiguous.reshape({contiguous.size()}).view(DType::u8);
  }

  void start(std::int64_t chunk) {
    const auto count = rows_of(team_.rank, chunk).count;
    if (count == 0) return;
    Tensor made;
    {
      const Stopwatch stopwatch(state_.timings.transform);
      made = make_rows_(chunk * chunk_rows_, count);
      made_[side(chunk)] = state_.compute->mark();
    }
    // With the columns first, each rank's share is one stretch.
    const Stopwatch stopwatch(state_.timings.pack);
    const auto packed = bytes_of(state_.compute->eval(made.transpose({1, 0, 2})));
    const auto host =
        std::span(state_.outgoing[side(chunk)].data(), static_cast<std::size_t>(packed.size()));
    downloaded_[side(chunk)] = state_.downloads->read_async(packed, host);
  }

  void await(std::int64_t chunk) {
    {
      const Stopwatch stopwatch(state_.timings.transform);
      made_[side(chunk)].wait();
    }
    const Stopwatch stopwatch(state_.timings.pack);
    downloaded_[side(chunk)].wait();
    uploaded_[side(chunk)].wait();
  }

  void exchange(std::int64_t chunk) {
    const Stopwatch stopwatch(state_.timings.exchange);
    std::vector<MPI_Request> requests;
    // MPI counts in int, so a long message goes in pieces.
    const auto post = [&](auto call, unsigned char* data, std::int64_t bytes, int peer) {
      const auto piece = std::min<std::int64_t>(state_.chunk_bytes, 1 << 30);
      for (std::int64_t done = 0; done < bytes; done += piece) {
        call(data + done, static_cast<int>(std::min(piece, bytes - done)), MPI_BYTE, peer, 0,
             team_.handle, &requests.emplace_back());
      }
    };
    auto* incoming = state_.incoming[side(chunk)].data();
    const auto column_bytes = rows_of(team_.rank, chunk).count * cell_bytes_;
    for (int peer = 0; peer < team_.size; ++peer) {
      const auto bytes = own_columns_ * rows_of(peer, chunk).count * cell_bytes_;
      post(MPI_Irecv, std::exchange(incoming, incoming + bytes), bytes, peer);
    }
    for (int step = 1; step <= team_.size; ++step) {
      const int peer = (team_.rank + step) % team_.size;
      const auto columns = team_.slab(columns_, peer);
      post(MPI_Isend, state_.outgoing[side(chunk)].data() + columns.start * column_bytes,
           columns.count * column_bytes, peer);
    }
    MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
  }

  void unpack(std::int64_t chunk) {
    const Stopwatch stopwatch(state_.timings.pack);
    std::int64_t received_rows = 0;
    for (int peer = 0; peer < team_.size; ++peer) received_rows += rows_of(peer, chunk).count;
    const auto received = state_.uploads->empty({received_rows * own_columns_ * depth_}, dtype_);
    const auto bytes = bytes_of(received);
    uploaded_[side(chunk)] = state_.uploads->write_async(
        bytes,
        std::span(state_.incoming[side(chunk)].data(), static_cast<std::size_t>(bytes.size())));
    std::int64_t done = 0;
    for (int peer = 0; peer < team_.size; ++peer) {
      const auto rows = rows_of(peer, chunk);
      const auto target = result_.slice(1, rows.start, rows.start + rows.count);
      state_.compute->assign(target,
                             received.slice(0, done, done + target.size()).reshape(target.shape()));
      done += target.size();
    }
  }

  State& state_;
  const Team& team_;
  const RowSource& make_rows_;
  DType dtype_;
  std::int64_t rows_, columns_, depth_, cell_bytes_, own_columns_, chunk_count_, chunk_rows_;
  Tensor result_;
  std::array<Event, 2> made_, downloaded_, uploaded_;
};

}  // namespace

Tensor transpose(State& state, const Dims& shape, DType dtype, const RowSource& make_rows) {
  return Transposer(state, shape, dtype, make_rows).run();
}

}  // namespace gpucompute::mpi::detail
