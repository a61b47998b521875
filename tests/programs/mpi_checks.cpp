// Run under mpirun, with a cache folder for each rank. `cltool-mpi verify` covers the transforms.
#include <gpucompute/mpi.hpp>
#include <iostream>

namespace {

namespace gc = gpucompute;
int failures = 0;

void check(bool holds, const char* what) {
  if (holds) return;
  ++failures;
  std::cerr << "failed: " << what << '\n';
}

template <class Exception, class Action>
bool throws(const Action& action) {
  try {
    action();
  } catch (const Exception&) {
    return true;
  }
  return false;
}

void check_all(const std::filesystem::path& cache) {
  gc::mpi::Communicator world(MPI_COMM_WORLD, {.cache = {.dir = cache}});
  auto& queue = world.queue();
  world.context().build("kernel void nothing(int unused) {}");
  auto builds = world.context().cache_stats().source_builds;
  MPI_Allreduce(MPI_IN_PLACE, &builds, 1, MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD);
  check(builds == 1, "one rank compiles for all");

  // Four rows leave the third of three ranks without any.
  const auto [start, count] = world.slab(4);
  const auto x = queue.upload(std::array{3.F, 1.F, 9.F, 4.F, -2.F, 9.F, 9.F, -2.F}, {4, 2})
                     .slice(0, start, start + count);
  check(queue.item<float>(world.sum(x)) == 31, "sum");
  check(queue.download<float>(world.mean(x, {.axes = {0}})) == std::vector{4.75F, 3.F}, "mean");
  check(queue.item<float>(world.min(x)) == -2, "min");
  check(queue.item<std::int64_t>(world.argmin(x)) == 4, "argmin");
  check(queue.download<std::int64_t>(world.argmax(x, {.axes = {-2}})) == std::vector{1L, 2L},
        "argmax");
  check(world.max(x, {.axes = {1}}).shape() == gc::Dims{count}, "max within slabs");

  const bool is_odd_one = world.rank() == world.size() - 1;
  check(throws<gc::InvalidArgument>([&] {
          world.fftn(is_odd_one ? queue.empty({7, 2}, gc::DType::f32) : x, {4, 2});
        }),
        "a wrong slab on one rank");
  check(throws<gc::InvalidArgument>([&] {
          world.fftn(x, {4, is_odd_one ? 3 : 2});
        }),
        "another shape on one rank");
  constexpr std::int64_t huge = 1L << 45;
  const auto row = queue.zeros({}, gc::DType::c64).broadcast_to({world.slab(huge).count, 1});
  check(throws<gc::OutOfMemory>([&] { world.fftn(row, {huge, 1}); }), "no memory on rank 0");
  check(throws<gc::DeviceNotFound>(
            [&] { gc::mpi::Communicator(MPI_COMM_WORLD, {.device = is_odd_one ? "abacus" : ""}); }),
        "no device on one rank");

  const auto spectrum = world.rfftn(x, {4, 2}, {.norm = gc::Norm::ortho, .transposed = true});
  const auto back = world.irfftn(spectrum, {4, 2}, {.norm = gc::Norm::ortho, .transposed = true});
  check(queue.item<float>(world.max(abs(back - x))) < 1e-5, "a transform after the failures");
  check(std::abs(queue.item<float>(world.max(abs(spectrum))) - 31 / std::sqrt(8)) < 1e-4, "ortho");
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  check_all(std::filesystem::path(argv[1]) / std::to_string(rank));
  MPI_Finalize();
  return failures;
}
