#include <dlfcn.h>

#include "commands.hpp"
#include "core/file.hpp"
#include "program/source_lines.hpp"
#include "support/process.hpp"
#include "support/progress.hpp"

namespace cltool {
namespace {

namespace fs = std::filesystem;

/// Anything that touches a driver runs in a process of its own, which may crash or hang.
Json isolated(const std::function<Json()>& job) {
  return Worker(
             1, [&](std::size_t) { return job(); }, Seconds(300))
      .next();
}

/// Why a library does not load, or "".
std::string load_failure(const std::string& library) {
  try {
    return isolated(
        [&] { return ::dlopen(library.c_str(), RTLD_LAZY) != nullptr ? "" : ::dlerror(); });
  } catch (const Error& error) {
    return error.what();
  }
}

Json self_test(std::size_t index) {
  Queue queue{Context(list_devices().at(index))};
  constexpr int length = 19;  // Needs Rader's algorithm, which some drivers miscompile.
  const auto x = queue.eval(cast(arange(length), DType::c64) + 1).reshape({1, length});
  const auto require = [&](const char* what, const Tensor& result, float expected) {
    const auto first = queue.download<std::complex<float>>(result).front();
    if (!(std::abs(first - expected) < 1e-4F * expected))
      fail<Error>("{} gave {} in place of {}", what, first.real(), expected);
  };
  require("an expression", x, 1);
  require("an FFT", queue.fft(x), 190);
  require("a matrix product", queue.gemm(x, x, {.op_b = Op::adjoint}), 2470);
  return {};
}

class Doctor {
 public:
  void examine() {
    check_loader();
    const auto devices = isolated([] {
      Json found = Json::array();
      for (const auto& info : list_devices())
        found.push_back({{"name", info.name}, {"platform", info.platform}});
      return found;
    });
    const bool has_nvidia = std::ranges::any_of(devices, [](const Json& device) {
      return contains(device["platform"].get<std::string>(), "NVIDIA");
    });
    if (!has_nvidia && load_failure("libnvidia-opencl.so.1").empty()) {
      problem(is_nvidia_registered_
                  ? "NVIDIA's driver is registered but finds no GPU; check nvidia-smi, and that a "
                    "container has --gpus"
                  : "NVIDIA's OpenCL library is installed but not registered; run: mkdir -p "
                    "/etc/OpenCL/vendors && "
                    "echo libnvidia-opencl.so.1 > /etc/OpenCL/vendors/nvidia.icd");
    }
    if (devices.empty()) problem(isolated(detail::why_there_is_no_device));
    check_cache();
    for (std::size_t index = 0; index < devices.size(); ++index) {
      const auto name = devices[index]["name"].get<std::string>();
      try {
        isolated([&] { return self_test(index); });
        fine(name + " passes the self-test");
      } catch (const Error& error) {
        problem(fmt::format("{} fails the self-test: {}", name, error.what()));
      }
    }
    if (problems_ > 0) fail<Error>("found {} problem{}", problems_, problems_ == 1 ? "" : "s");
  }

 private:
  static void fine(const std::string& text) { print_line("ok       " + text); }
  void problem(const std::string& text) {
    ++problems_;
    print_line("PROBLEM  " + one_line(text), Colour::red);
  }

  void check_library(const std::string& source, const std::string& library) {
    ++libraries_;
    is_nvidia_registered_ |= contains(library, "nvidia");
    const auto failure = library.empty() ? "the name is empty" : load_failure(library);
    if (!failure.empty())
      return problem(fmt::format("{} names {}, which fails to load: {}", source, library, failure));
    fine(fmt::format("{} names {}, which loads", source, library));
  }

  void check_loader() {
    for (const auto& library : split(detail::environment("OCL_ICD_FILENAMES"), ':'))
      check_library("OCL_ICD_FILENAMES", library);
    const fs::path vendors = detail::environment("OCL_ICD_VENDORS").empty()
                                 ? "/etc/OpenCL/vendors"
                                 : detail::environment("OCL_ICD_VENDORS");
    std::set<fs::path> entries;
    std::error_code missing;
    if (fs::is_regular_file(vendors, missing)) entries.insert(vendors);
    for (const auto& entry : fs::directory_iterator(vendors, missing)) {
      if (entry.path().extension() == ".icd") entries.insert(entry);
    }
    for (const auto& entry : entries) {
      try {
        // The loader drops a final line feed and nothing else, so show what it would look for.
        auto library = entry.extension() == ".icd" ? detail::read_file(entry) : entry.string();
        if (library.ends_with('\n')) library.pop_back();
        if (library != detail::trim(detail::without_byte_order_mark(library)))
          problem(
              entry.string() +
              " has a byte order mark, blanks or a Windows line ending; save it as one plain line");
        check_library(entry.string(), library);
      } catch (const IoError& error) {
        problem(error.what());
      }
    }
    if (libraries_ == 0)
      problem(fmt::format("the OpenCL loader has no entry: there is no .icd file in {}",
                          vendors.string()));
  }

  void check_cache() {
    try {
      const auto settings = detail::resolve({});
      for (const auto& path : settings.bundles)
        fine(fmt::format("the bundle {} has {} entries", path.string(),
                         detail::Bundle(path).keys().size()));
      if (settings.mode == CacheMode::off) return fine("the cache is off");
      if (settings.dir.empty())
        return problem("kernels cannot be cached: HOME and GPUCOMPUTE_CACHE_DIR are not set");
      const detail::Folder folder(settings.dir, settings.max_bytes);
      folder.check_private();
      if (settings.mode == CacheMode::read_write) {
        const detail::Entry probe{.kind = detail::EntryKind::verdict,
                                  .name = "cltool doctor",
                                  .manifest = {{"check", "the folder can be written to"}}};
        folder.write(detail::Shelf::kernels, detail::key_of(probe.manifest), serialize(probe));
      }
      fine(fmt::format("the cache in {} works, in mode {}", settings.dir.string(),
                       to_string(settings.mode)));
    } catch (const Error& error) {
      problem(fmt::format("the cache: {}", error.what()));
    }
  }

  int problems_ = 0, libraries_ = 0;
  bool is_nvidia_registered_ = false;
};

}  // namespace

void add_doctor(CLI::App& app) {
  app.add_subcommand("doctor", "Explain a missing device, check the cache, and test each device")
      ->callback([] { Doctor().examine(); });
}

}  // namespace cltool
