#include "commands.hpp"

namespace cltool {
namespace {

struct Arguments {
  ContextOptions context;
  FftCaseOptions transforms;
  GemmCase product;
  std::vector<std::string> sizes, files;
  SourceOptions source;
  bool as_json = false;
};

void warm_transform(Rig& rig, const FftCase& one) {
  OurFft engine(rig, one, one.random_input());
  engine.forward();
  engine.inverse();
  engine.finish();
}

void warm_product(Rig& rig, GemmCase one) {
  const auto operands = one.operands();
  OurGemm engine(rig, one, operands);
  engine.multiply();
  engine.finish();
  if (one.backend != GemmBackend::automatic || engine.backend_used() != GemmBackend::tensor_cores)
    return;
  one.backend = GemmBackend::clblast;  // Other data may need the fall-back.
  warm_product(rig, one);
}

void warm(const Arguments& arguments) {
  if (arguments.transforms.shapes.empty() && arguments.sizes.empty() && arguments.files.empty())
    fail("cache warm: name something to build, with --fft, --gemm or --cl");
  Rig rig(arguments.context);
  const auto& context = rig.queue().context();
  for (const auto& file : arguments.files)
    context.build_file(file, arguments.source.build_options());
  for (auto one : arguments.transforms.cases()) {
    warm_transform(rig, one);
    one.is_in_place = false;
    if (!arguments.transforms.is_in_place) warm_transform(rig, one);
  }
  for (const auto& size : arguments.sizes) warm_product(rig, arguments.product.with_size(size));

  const auto stats = context.cache_stats();
  const auto& store = rig.device().programs().store();
  if (stats.source_builds > 0 && (stats.failed_writes > 0 || !store.is_writable())) {
    fail<IoError>("cache warm: the kernels could not be stored in '{}', whose mode is {}",
                  store.settings().dir.string(), to_string(store.settings().mode));
  }
  if (arguments.as_json)
    return print_json({{"built", stats.source_builds}, {"already_cached", stats.disk_hits}});
  fmt::print("built {} programs; {} were cached already\n", stats.source_builds, stats.disk_hits);
}

}  // namespace

void add_cache_warm(CLI::App& cache) {
  const auto arguments = std::make_shared<Arguments>();
  arguments->product.op_b = Op::none;
  auto& command = *cache.add_subcommand(
      "warm", "Build kernels ahead of time; transforms both ways, and in both placements");
  command.add_option("--dir", arguments->context.cache.dir, "The cache folder");
  command.add_flag("--json", arguments->as_json, "Print JSON");
  add_device_options(command, arguments->context);
  arguments->transforms.add_to(command, "--fft");
  command.add_option("--gemm", arguments->sizes, "Sizes of products, each N or MxNxK");
  add_gemm_case_options(command, arguments->product);
  command.add_option("--cl", arguments->files, "Source files");
  arguments->source.add_to(command);
  command.footer(
      "Example:\n  cltool cache warm --fft 100x1024 --gemm 512 --cl blur.cl -D RADIUS=3");
  command.callback([arguments] { warm(*arguments); });
}

}  // namespace cltool
