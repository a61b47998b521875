// CTest runs each case as a process of its own, and most of these are about how that process ends.
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <fstream>
#include <gpucompute/interop.hpp>

#include "opencl/vendors.hpp"
#include "support/support.hpp"

using namespace test;

namespace {

#ifdef __SANITIZE_ADDRESS__
constexpr bool is_under_asan = true;
#elif defined(__clang__)
constexpr bool is_under_asan = __has_feature(address_sanitizer);
#else
constexpr bool is_under_asan = false;
#endif

/// No cache has it, so that the driver compiles it, on PoCL at the launch too.
void start_a_new_kernel(gc::Queue& queue, const Tensor& x = {}) {
  const auto program =
      queue.context().build("kernel void f(global float* x) { *x = sin(*x + SALT); }",
                            {.constants = {{"SALT", std::random_device()()}}});
  queue.launch(program.kernel("f"), {.global = {1}}, x ? x : queue.zeros({}, DType::f32));
}

/// Oclgrind frees a thread_local of its own when `main` returns, and every later call writes to it.
auto needs_calls_at_exit() {
  return needs("a driver that takes calls during exit", std::not_fn(is_simulator));
}

}  // namespace

BOOST_AUTO_TEST_SUITE(process)

BOOST_AUTO_TEST_CASE(a_child_inherits_the_whole_list_of_drivers, *label("host")) {
  gc::list_devices();  // The real loader reads the real list.
  const ScopedVariable drivers("OCL_ICD_FILENAMES", "first.so:second.so");
  const ScopedVariable loader("SPY_CUTS_LIST", "1");
  gc::list_devices();
  BOOST_CHECK_EQUAL(std::getenv("OCL_ICD_FILENAMES"), "first.so:second.so");
}

BOOST_AUTO_TEST_CASE(a_static_queue_ends_cleanly_with_work_in_flight, *needs_calls_at_exit()) {
  static gc::Queue queue{gc::Context()};
  static const auto pinned = queue.context().host_buffer<float>(16);
  static const auto tensor = queue.zeros({16}, DType::f32);
  BOOST_CHECK_NO_THROW(start_a_new_kernel(queue));
  queue.read_async(tensor, pinned);
}

BOOST_AUTO_TEST_CASE(so_does_one_whose_driver_no_longer_answers_for_its_events,
                     *needs_calls_at_exit()) {
  static gc::Queue queue{gc::Context()};
  BOOST_CHECK_EQUAL(queue.item<std::int64_t>(queue.sum(gc::arange(4))), 6);
  ::setenv("SPY_REFUSE_QUERY", std::to_string(CL_EVENT_COMMAND_EXECUTION_STATUS).c_str(), 1);
  CHECK_FAILS(DeviceError, "CL_OUT_OF_RESOURCES", queue.mark().is_done());
}

BOOST_AUTO_TEST_CASE(so_does_a_queue_that_is_never_destroyed, *needs_calls_at_exit()) {
  static auto& queue = *new gc::Queue(gc::Context());
  BOOST_CHECK_NO_THROW(start_a_new_kernel(queue));
}

BOOST_AUTO_TEST_CASE(the_end_of_a_thread_leaves_no_compile_running,
                     *needs("PoCL", [](const gc::DeviceInfo& device) {
                       return gc::detail::is_pocl(device);
                     })) {
  gc::Queue queue(shared_context());
  alignas(4096) std::array<float, 1024> host{2};
  cl_mem memory = clCreateBuffer(gc::native(queue.context()), CL_MEM_USE_HOST_PTR, sizeof host,
                                 host.data(), nullptr);
  const auto x = gc::adopt(queue.context(), memory, {}, DType::f32);
  clReleaseMemObject(memory);
  std::thread([&] { start_a_new_kernel(queue, x); }).join();
  BOOST_CHECK_LE(host[0], 1);  // A sine by now.
  queue.finish();
}

BOOST_AUTO_TEST_CASE(exit_gives_up_on_a_queue_that_can_never_finish,
                     *needs("PoCL", [](const gc::DeviceInfo& device) {
                       return gc::detail::is_pocl(device);
                     })) {
  static auto& queue = *new gc::Queue(gc::Context());
  cl_event never = clCreateUserEvent(gc::native(queue.context()), nullptr);
  BOOST_CHECK_EQUAL(clEnqueueMarkerWithWaitList(gc::native(queue), 1, &never, nullptr), CL_SUCCESS);
}

BOOST_AUTO_TEST_CASE(the_destructors_of_statics_still_have_the_pool, *needs_calls_at_exit()) {
  static struct Late {
    gc::Queue queue{gc::Context()};
    ~Late() {
      for (int round = 0; round < 3; ++round) queue.empty({1000}, DType::f32);
      if (queue.context().memory_stats().driver_allocations != 1) std::abort();
    }
  } late;
  BOOST_CHECK_EQUAL(late.queue.context().memory_stats().driver_allocations, 0);
}

BOOST_AUTO_TEST_CASE(a_new_kernel_in_such_a_destructor_is_refused, *needs_calls_at_exit()) {
  static struct Late {
    gc::Queue queue{gc::Context()};
    ~Late() {
      const auto refusal = message_of<gc::Unsupported>([&] { start_a_new_kernel(queue); });
      if (!refusal.ends_with("before main returns")) std::abort();
    }
  } late;
  BOOST_CHECK_NO_THROW(start_a_new_kernel(late.queue));
}

BOOST_AUTO_TEST_CASE(a_forked_child_gets_errors_and_exits_cleanly, *needs_calls_at_exit()) {
  static gc::Queue queue{gc::Context()};
  static const auto x = queue.upload(std::array{1, 2});
  start_a_new_kernel(queue);
  const auto mark = queue.mark();
  // A child would inherit the locks of ASan's allocator as the compiling thread holds them.
  if (is_under_asan) queue.finish();
  std::fflush(nullptr);
  const pid_t child = ::fork();
  if (child == 0) {
    ::alarm(60);
    const std::vector<std::function<void()>> uses{
        [] { gc::Context(); }, [] { gc::Queue(queue.context()).finish(); },
        [] { queue.download<int>(x); }, [] { queue.context().build(""); }, [&] { mark.wait(); }};
    std::exit(std::ranges::all_of(
                  uses, [](const auto& use) { return !message_of<gc::Unsupported>(use).empty(); })
                  ? 0
                  : 1);
  }
  int status = -1;
  ::waitpid(child, &status, 0);  // PoCL waits for a child too, its linker.
  BOOST_CHECK_EQUAL(status, 0);
  CHECK_VALUES(queue.download<int>(x), {1, 2});
}

BOOST_AUTO_TEST_CASE(a_limit_on_the_address_space_gives_out_of_memory,
                     *needs("a CPU, and no sanitizer", [](const gc::DeviceInfo& device) {
                       return device.type == gc::DeviceType::cpu && !is_under_asan;
                     })) {
  gc::Queue queue(shared_context());
  const auto fits_the_device = queue.zeros({200 << 20}, DType::u8);
  queue.finish();
  rlim_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  rlimit limit{};
  ::getrlimit(RLIMIT_AS, &limit);
  const rlimit tight{pages * static_cast<rlim_t>(::getpagesize()) + (100 << 20), limit.rlim_max};
  ::setrlimit(RLIMIT_AS, &tight);
  CHECK_FAILS(OutOfMemory, "cannot allocate", queue.zeros({500 << 20}, DType::u8));
  CHECK_FAILS(OutOfMemory, "the host has no room", queue.download<std::uint8_t>(fits_the_device));
  ::setrlimit(RLIMIT_AS, &limit);
  BOOST_CHECK_EQUAL(queue.item<int>(queue.zeros({}, DType::i32)), 0);
}

BOOST_AUTO_TEST_SUITE_END()
