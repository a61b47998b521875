#include "peers/python.hpp"

#include "core/output_file.hpp"
#include "support/process.hpp"

namespace cltool {
namespace {

/// Prints the median time, or nothing if the library is missing. It batches as time_repetitions
/// does.
constexpr std::string_view script = R"(
import importlib, pathlib, statistics, sys, time
library, card, statement = sys.argv[1:]
try:
    xp = importlib.import_module(library)
except ImportError:
    sys.exit()
finish = lambda: None
if library == "cupy":
    cuda = xp.cuda.runtime
    cuda.setDevice(max(range(cuda.getDeviceCount()),
                       key=lambda at: cuda.getDeviceProperties(at)["name"].decode() == card))
    finish = cuda.deviceSynchronize
names = {file.stem: xp.load(str(file)) for file in pathlib.Path(__file__).parent.glob("*.npy")}
names["xp"] = xp
code = compile(statement, "statement", "exec")
def batch(calls):
    start = time.perf_counter()
    for _ in range(calls):
        exec(code, names)
    finish()
    return (time.perf_counter() - start) / calls
batch(1)
calls = min(max(int(0.008 / batch(1)), 1), 1000)
print(statistics.median(batch(calls) for _ in range(7)))
)";

}  // namespace

PythonTime time_in_python(Rig& rig, const std::string& statement,
                          const std::map<std::string, Tensor>& arrays) {
  if (!rig.is_nvidia() && !rig.device().is_cpu()) fail<Unsupported>("CuPy needs an NVIDIA device");
  const std::string peer = rig.is_nvidia() ? "CuPy" : "NumPy";
  std::string printed;
  if (detail::environment("GPUCOMPUTE_PEERS") != "none") {
    const detail::TemporaryFolder folder;
    for (const auto& [name, tensor] : arrays)
      save_npy(rig.queue(), folder.path() / (name + ".npy"), tensor);
    const auto file = folder.path() / "time_statement.py";
    detail::OutputFile output(file);
    output.append(script);
    output.commit();
    try {
      printed =
          run_program({"python3", file, lowercase(peer), rig.device().info().name, statement});
    } catch (const Error& error) {
      fail<Unsupported>("{} cannot be timed: {}", peer, error.what());
    }
  }
  if (printed.empty()) fail<Unsupported>("{} is not installed", peer);
  return {peer, Seconds(Json::parse(printed).get<double>())};
}

}  // namespace cltool
