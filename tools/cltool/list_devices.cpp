#include "commands.hpp"

namespace cltool {
namespace {

void list(bool as_json) {
  std::optional<cl::Device> chosen;
  try {
    chosen = detail::select_device({}).handle;
  } catch (const DeviceNotFound& error) {
    if (!detail::all_devices().empty())
      fmt::print(stderr, "cltool: there is no default device: {}\n", error.what());
  }
  Json devices = Json::array();
  for (const auto& [handle, info] : detail::all_devices()) {
    devices.push_back({{"platform", info.platform},
                       {"name", info.name},
                       {"type", to_string(info.type)},
                       {"vendor", info.vendor},
                       {"driver", info.driver_version},
                       {"compute_units", info.compute_units},
                       {"memory_bytes", info.memory_bytes},
                       {"f16", info.has_f16},
                       {"f64", info.has_f64},
                       {"spirv", info.has_spirv},
                       {"default", handle == chosen},
                       {"unusable_because",
                        info.unusable_because.empty() ? Json() : Json(info.unusable_because)}});
    if (as_json) continue;
    const auto answer = [](bool has) { return has ? "yes" : "no"; };
    fmt::print(
        "{}{}\n  platform  {}\n  type      {}, {} compute units\n  driver    {}\n  memory    {}\n  "
        "f16 {}, f64 {}, SPIR-V {}\n",
        info.name, handle == chosen ? " (default)" : "", info.platform, to_string(info.type),
        info.compute_units, info.driver_version, format_bytes(info.memory_bytes),
        answer(info.has_f16), answer(info.has_f64), answer(info.has_spirv));
    if (!info.unusable_because.empty()) fmt::print("  unusable  {}\n", info.unusable_because);
  }
  if (as_json) print_json(devices);
  if (devices.empty())
    fail<DeviceNotFound>("{}. `cltool doctor` looks closer", detail::why_there_is_no_device());
}

}  // namespace

void add_list_devices(CLI::App& app) {
  auto* command = app.add_subcommand("list-devices", "Show the OpenCL devices, best first");
  const auto* json = command->add_flag("--json")->description("Print JSON");
  command->callback([json] { list(json->as<bool>()); });
}

}  // namespace cltool
