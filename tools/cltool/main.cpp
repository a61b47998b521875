#include <fcntl.h>
#include <unistd.h>

#include "bench/cache_bench.hpp"
#include "commands.hpp"

namespace {

constexpr auto examples = R"(Examples:
  cltool list-devices
  cltool bench fft --device h100 --save
  cltool bench fft --platform pocl --shape 100x1024
  cltool tune fft --shape 10x2560x2160 --seconds 30
  cltool fft image.npy spectrum.npy --r2c --axes 0 1
  cltool compile blur.cl -D RADIUS=3 -I include
  cltool cache export kernels.bundle)";

/// The next file that anyone opens would otherwise take a closed stream's number, and get its text.
/// Writing to these stand-ins fails, as it would have.
void occupy_closed_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (::fcntl(stream, F_GETFD) < 0) ::open("/dev/null", O_RDONLY);
  }
}

bool is_help_command(int argc, char** argv) { return argc > 1 && argv[1] == std::string("help"); }

/// In the reverse order, as CLI11 takes them. `help bench fft` means `bench fft --help`.
std::vector<std::string> arguments_of(int argc, char** argv) {
  std::vector<std::string> words(argv + 1, argv + argc);
  if (is_help_command(argc, argv)) {
    words.erase(words.begin());
    words.emplace_back("--help");
  }
  return {words.rbegin(), words.rend()};
}

void run(int argc, char** argv) {
  using namespace cltool;
  CLI::App app("Lists, checks, tunes and benchmarks OpenCL devices with gpucompute.", "cltool");
  app.set_version_flag("--version", version());
  app.require_subcommand(0, 1);
  for (const auto add : {add_list_devices, add_doctor, add_bench, add_verify, add_tune, add_cache,
                         add_compile, add_fft, add_gemm})
    add(app);
  app.footer(examples);

  ContextOptions options;
  std::string workload;
  auto* first_result = app.add_subcommand("first-result")->group("");
  first_result->add_option("workload", workload)->required();
  add_device_options(*first_result, options);
  first_result->callback([&] { print_json(time_first_result(options, workload)); });

  allow_commas_in_number_lists(app);
  try {
    app.parse(arguments_of(argc, argv));
    if (app.get_subcommands().empty()) fail("name a subcommand; `cltool --help` lists them");
  } catch (const CLI::Success& request) {
    if (is_help_command(argc, argv) && app.remaining_size(true) > 0)
      throw CLI::ExtrasError(app.remaining(true));
    app.exit(request);
  }
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)
    throw IoError("cannot write to standard output");
}

}  // namespace

int main(int argc, char** argv) {
  const auto report = [](const std::string& message) {
    std::fflush(stdout);
    std::fputs(("cltool: " + message + '\n').c_str(), stderr);
  };
  occupy_closed_streams();
  try {
    run(argc, argv);
    return 0;
  } catch (const CLI::ParseError& error) {
    report(cltool::one_line(error.what()) + "; see --help");
    return 2;
  } catch (const gpucompute::BuildError& error) {
    report(error.what());  // With the compiler's log.
  } catch (const std::bad_alloc&) {
    report("the host is out of memory");
  } catch (const std::exception& error) {
    report(cltool::one_line(error.what()));
  }
  return 1;
}
