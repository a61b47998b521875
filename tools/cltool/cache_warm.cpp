#include "commands.hpp"

namespace cltool {
namespace {

struct WarmArguments {
  ContextOptions context;
  FftCaseOptions transforms;
  GemmCase product;
  std::vector<std::string> sizes, files;
  SourceOptions source;
  bool as_json = false;
};

void warm_transform(Rig& rig, const FftCase& one) {
  const auto calls = FftCalls::on_placeholders(one);
  for (const auto direction : {Direction::forward, Direction::inverse})
    detail::fft_planner_of(rig.queue())
        .warm(rig.stream(), calls.call(direction, calls.source(direction)));
  rig.queue().finish();
}

void warm_product(Rig& rig, GemmCase one) {
  const auto operands = one.operands();
  OurGemm engine(rig, one, operands);
  engine.multiply();
  engine.finish();
  if (one.backend != GemmBackend::automatic || engine.backend_used() == GemmBackend::clblast)
    return;
  one.backend = GemmBackend::clblast;  // It takes the sizes whose kernels are missing.
  warm_product(rig, one);
}

CacheStats run_cases(const WarmArguments& arguments, const ContextOptions& options) {
  Rig rig(options);
  const auto& context = rig.queue().context();
  for (const auto& file : arguments.files)
    context.build_file(file, arguments.source.build_options());
  for (auto one : arguments.transforms.cases()) {
    warm_transform(rig, one);
    one.is_in_place = false;
    if (!arguments.transforms.is_in_place) warm_transform(rig, one);
  }
  for (const auto& size : arguments.sizes) warm_product(rig, arguments.product.with_size(size));
  return context.cache_stats();
}

/// Under a limit that the cache is already past, the first new entry would evict the others.
void check_room(const detail::CacheSettings& settings) {
  if (settings.mode != CacheMode::read_write || settings.dir.empty()) return;
  const auto held =
      total_bytes(detail::Folder(settings.dir, settings.max_bytes).list(detail::Shelf::kernels));
  if (held > settings.max_bytes) {
    fail<IoError>(
        "cache warm: {} holds {}, over its limit of {}; raise GPUCOMPUTE_CACHE_SIZE, or prune it "
        "first",
        settings.dir.string(), format_bytes(held), format_bytes(settings.max_bytes));
  }
}

void warm(const WarmArguments& arguments) {
  if (arguments.transforms.shapes.empty() && arguments.sizes.empty() && arguments.files.empty())
    fail("cache warm: name something to build, with --fft, --gemm or --cl");
  const auto settings = detail::resolve(arguments.context.cache);
  check_room(settings);
  const auto stats = run_cases(arguments, arguments.context);
  // The proof is that a second run compiles nothing.
  auto strict = arguments.context;
  if (settings.mode != CacheMode::off) strict.cache.mode = CacheMode::require;
  try {
    if (run_cases(arguments, strict).source_builds > 0) throw CacheMiss("it is off");
  } catch (const CacheMiss& miss) {
    fail<IoError>(
        "cache warm: a kernel could not be stored: {} (the cache '{}' has mode {} and a limit of "
        "{})",
        detail::replace_all(miss.what(), ", whose mode is `require`", ""), settings.dir.string(),
        to_string(settings.mode), format_bytes(settings.max_bytes));
  }
  if (arguments.as_json)
    return print_json({{"built", stats.source_builds}, {"already_cached", stats.disk_hits}});
  fmt::print("built {} programs; {} were cached already\n", stats.source_builds, stats.disk_hits);
}

}  // namespace

void add_cache_warm(CLI::App& cache) {
  const auto arguments = std::make_shared<WarmArguments>();
  arguments->product.op_b = Op::none;
  auto& command = *cache.add_subcommand(
      "warm", "Build kernels ahead of time; transforms both ways, and in both placements");
  command.add_option("--dir", arguments->context.cache.dir, "The cache folder");
  command.add_flag("--json", arguments->as_json, "Print JSON");
  add_device_options(command, arguments->context);
  arguments->transforms.add_to(command, "--fft");
  add_fft_backend_option(command, arguments->transforms.backend, "--fft-backend");
  command.add_option("--gemm", arguments->sizes, "Sizes of products, each N, MxNxK or BxMxNxK");
  add_gemm_case_options(command, arguments->product);
  command.add_option("--cl", arguments->files, "Source files");
  arguments->source.add_to(command);
  command.footer(
      "Example:\n  cltool cache warm --fft 100x1024 --gemm 512 --cl blur.cl -D RADIUS=3");
  command.callback([arguments] { warm(*arguments); });
}

}  // namespace cltool
