#include <fmt/chrono.h>

#include "commands.hpp"
#include "core/file.hpp"

namespace cltool {
namespace {

struct Inspected {
  detail::StoredFile file;
  std::optional<detail::Entry> entry = {};
  std::string damage = {};
};

/// A subcommand's findings, for programs and for people.
struct Outcome {
  Json json;
  std::string text;
  std::string failure = {};
};

class CacheTool {
 public:
  explicit CacheTool(const CacheOptions& options)
      : settings_(detail::resolve(options)), folder_(settings_.dir, settings_.max_bytes) {
    if (settings_.dir.empty())
      throw IoError("there is no cache folder; set HOME or GPUCOMPUTE_CACHE_DIR, or pass --dir");
    folder_.check_private();
  }

  Outcome stats() const {
    const auto kernels = folder_.list(detail::Shelf::kernels);
    const auto tunings = folder_.list(detail::Shelf::tuning).size();
    return {{{"dir", settings_.dir},
             {"mode", to_string(settings_.mode)},
             {"entries", kernels.size()},
             {"bytes", bytes_of(kernels)},
             {"max_bytes", settings_.max_bytes},
             {"tuning_results", tunings},
             {"bundles", settings_.bundles}},
            fmt::format("folder   {}\nmode     {}\nentries  {}\nsize     {} of {}\ntuning   {} "
                        "results\nbundles  {}",
                        settings_.dir.string(), to_string(settings_.mode), kernels.size(),
                        format_bytes(bytes_of(kernels)), format_bytes(settings_.max_bytes), tunings,
                        settings_.bundles.size())};
  }

  Outcome list() const {
    Outcome outcome{Json::array(), ""};
    inspect([&](const Inspected& found) {
      const auto used = std::chrono::system_clock::to_time_t(
          std::chrono::file_clock::to_sys(found.file.last_use));
      const auto entry = found.entry.value_or(detail::Entry{.name = found.damage});
      const auto kind = found.entry ? to_string(entry.kind) : "damaged";
      outcome.json.push_back({{"key", found.file.key.hex},
                              {"kind", kind},
                              {"name", entry.name},
                              {"bytes", found.file.bytes},
                              {"last_use", used},
                              {"manifest", entry.manifest}});
      outcome.text += fmt::format(
          "{:.12}  {:7}  {:>9}  {:%F %R}  {}{}\n", found.file.key.hex, kind,
          format_bytes(found.file.bytes), fmt::localtime(used), one_line(entry.name),
          entry.kind == detail::EntryKind::tuning ? ": " + one_line(entry.payload) : "");
    });
    outcome.text += fmt::format("{} entries", outcome.json.size());
    return outcome;
  }

  Outcome verify(bool repairs, bool is_folder_named) const {
    if (is_folder_named && !std::filesystem::exists(settings_.dir))
      fail<IoError>("the cache folder {} does not exist", settings_.dir.string());
    Outcome outcome{{{"checked", 0}, {"damaged", Json::array()}}, ""};
    std::size_t checked = 0;
    inspect([&](const Inspected& found) {
      ++checked;
      if (found.entry) return;
      outcome.json["damaged"].push_back({{"path", found.file.path}, {"reason", found.damage}});
      outcome.text += fmt::format("{}: {}\n", found.file.path.string(), found.damage);
      if (repairs) std::filesystem::remove(found.file.path);
    });
    outcome.json["checked"] = checked;
    const auto damaged = outcome.json["damaged"].size();
    outcome.text += fmt::format("{} checked, {} damaged{}", checked, damaged,
                                repairs && damaged > 0 ? " and removed" : "");
    if (damaged > 0 && !repairs)
      outcome.failure = "damaged kernels are rebuilt at their next use; --repair removes them now";
    return outcome;
  }

  Outcome prune(std::optional<std::uint64_t> max_bytes) const {
    const auto removed = folder_.prune(max_bytes.value_or(settings_.max_bytes));
    return {{{"removed", removed.size()}, {"removed_bytes", bytes_of(removed)}},
            fmt::format("removed {} entries, {}", removed.size(), format_bytes(bytes_of(removed)))};
  }

  Outcome export_to(const std::string& path) const {
    if (std::filesystem::exists(path) && std::filesystem::file_size(path) > 0)
      detail::Bundle{path}.keys();  // Replaces a bundle, and nothing else.
    detail::BundleWriter writer(path);
    std::array<std::size_t, 2> counts{};
    inspect([&](const Inspected& found) {
      if (found.entry) writer.add(found.file.key, serialize(*found.entry));
      ++counts.at(found.entry ? 0 : 1);
    });
    if (counts[0] == 0) {
      fail<IoError>(
          "there is nothing to export: the cache folder {} {}", settings_.dir.string(),
          std::filesystem::exists(settings_.dir) ? "holds no whole entry" : "does not exist");
    }
    writer.commit();
    return moved("exported", counts);
  }

  Outcome import_from(const std::string& path) const {
    const detail::Bundle bundle(path);
    std::map<detail::Key, detail::Shelf> whole;
    std::uint64_t kernel_bytes = 0;
    std::array<std::size_t, 2> counts{};
    for (const auto& key : bundle.keys()) {
      try {
        const auto bytes = bundle.find(key).value_or("");
        const auto shelf = shelf_of(detail::parse_entry(bytes, key).kind);
        whole[key] = shelf;
        kernel_bytes += shelf == detail::Shelf::kernels ? bytes.size() : 0;
        ++counts[0];
      } catch (const detail::DamagedEntry&) {
        ++counts[1];
      }
    }
    if (kernel_bytes > settings_.max_bytes) {
      fail<IoError>(
          "the kernels of {} take {}, and the cache may hold {}; raise GPUCOMPUTE_CACHE_SIZE", path,
          format_bytes(kernel_bytes), format_bytes(settings_.max_bytes));
    }
    // One eviction at the end takes only older entries, where one on the way might take new ones.
    const detail::Folder unlimited(settings_.dir, UINT64_MAX);
    for (const auto& [key, shelf] : whole)
      unlimited.write(shelf, key, bundle.find(key).value_or(""));
    folder_.prune(settings_.max_bytes);
    auto outcome = moved("imported", counts);
    if (counts[1] > 0)
      outcome.failure = fmt::format("{} entries of {} are damaged", counts[1], path);
    return outcome;
  }

 private:
  static std::uint64_t bytes_of(const std::vector<detail::StoredFile>& files) {
    return std::transform_reduce(files.begin(), files.end(), std::uint64_t{0}, std::plus<>(),
                                 std::mem_fn(&detail::StoredFile::bytes));
  }

  static Outcome moved(const char* verb, const std::array<std::size_t, 2>& counts) {
    return {{{verb, counts[0]}, {"damaged", counts[1]}},
            fmt::format("{} {} entries, and left out {} damaged ones", verb, counts[0], counts[1])};
  }

  /// Most recently used first.
  void inspect(const std::function<void(const Inspected&)>& visit) const {
    for (const auto shelf : {detail::Shelf::kernels, detail::Shelf::tuning}) {
      auto files = folder_.list(shelf);
      std::ranges::sort(files, std::greater<>(), &detail::StoredFile::last_use);
      for (const auto& file : files) {
        Inspected found{file};
        try {
          found.entry = detail::parse_entry(detail::read_file(file.path), file.key);
        } catch (const IoError& error) {
          found.damage = error.what();
        }
        visit(found);
      }
    }
  }

  detail::CacheSettings settings_;
  detail::Folder folder_;
};

}  // namespace

void add_cache(CLI::App& app) {
  auto& cache = *app.add_subcommand("cache", "Inspect, fill, move and empty the kernel cache")
                     ->require_subcommand(1);
  const auto options = std::make_shared<CacheOptions>();
  const auto add = [&](const std::string& name, const std::string& help,
                       const std::function<Outcome(const CacheTool&, CLI::App&)>& action) {
    auto* command = cache.add_subcommand(name, help);
    command->add_option("--dir", options->dir, "The cache folder");
    command->add_flag("--json")->description("Print JSON");
    return command->callback([=] {
      const auto outcome = action(CacheTool(*options), *command);
      fmt::print("{}\n", command->count("--json") > 0 ? dump(outcome.json, 2) : outcome.text);
      if (!outcome.failure.empty()) throw IoError(outcome.failure);
    });
  };
  const auto text = [](CLI::App& command, const char* name) {
    return command[name]->as<std::string>();
  };
  add("stats", "Show the folder, its size and its limit",
      [](auto& tool, auto&) { return tool.stats(); });
  add("list", "Show every entry", [](auto& tool, auto&) { return tool.list(); });
  add("verify", "Check every entry's checksum",
      [](auto& tool, auto& command) {
        return tool.verify(command.count("--repair") > 0, command.count("--dir") > 0);
      })
      ->add_flag("--repair")
      ->description("Remove damaged entries");
  add("prune", "Evict the least recently used kernels down to a size",
      [=](auto& tool, auto& command) {
        return tool.prune(
            command.count("--max-size") > 0
                ? std::optional(detail::parse_bytes(text(command, "--max-size"), "--max-size"))
                : std::nullopt);
      })
      ->add_option("--max-size", "Such as 500M (default: the cache's limit)");
  add("clear", "Remove all kernels, and keep the tuning results",
      [](auto& tool, auto&) { return tool.prune(0); });
  add("export", "Write all entries to one bundle file",
      [=](auto& tool, auto& command) { return tool.export_to(text(command, "file")); })
      ->add_option("file", "The bundle")
      ->required();
  add("import", "Copy a bundle's entries into the folder",
      [=](auto& tool, auto& command) { return tool.import_from(text(command, "file")); })
      ->add_option("file", "The bundle")
      ->required();
  add_cache_warm(cache);
}

}  // namespace cltool
