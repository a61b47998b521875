#include "commands.hpp"

namespace cltool {

void add_compile(CLI::App& app) {
  struct Arguments {
    ContextOptions context;
    std::string file;
    SourceOptions source;
  };
  const auto arguments = std::make_shared<Arguments>();
  auto& command =
      *app.add_subcommand("compile", "Build a .cl file through the cache, and show its kernels");
  command.add_option("file", arguments->file, "The source")->required();
  arguments->source.add_to(command);
  add_device_options(command, arguments->context);
  command.callback([arguments] {
    const Context context(arguments->context);
    const auto built = context.build_file(arguments->file, arguments->source.build_options());
    auto& program = *detail::Internals::program(built);
    fmt::print("{}: {} for {}\n", arguments->file,
               context.cache_stats().source_builds > 0 ? "compiled" : "found in the cache",
               context.device().name);
    if (!program.metadata.log.empty()) fmt::print("{}\n", program.metadata.log);
    for (const auto& [name, signature] : program.metadata.signatures) {
      std::vector<std::string> declarations;
      for (const auto& parameter : signature) declarations.push_back(declaration_of(parameter));
      const auto limits = program.kernel(name)->limits();
      const auto group = limits.required_group[0] != 0 ? format_shape(Dims(limits.required_group))
                                                       : fmt::format("up to {}", limits.max_group);
      fmt::print("kernel void {}({})\n  work-group {}, local memory {}, private memory {}\n", name,
                 fmt::join(declarations, ", "), group, format_bytes(limits.local_bytes),
                 format_bytes(limits.private_bytes));
    }
  });
}

}  // namespace cltool
