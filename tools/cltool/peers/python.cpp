#include "peers/python.hpp"

#include "core/output_file.hpp"
#include "support/process.hpp"

namespace cltool {
namespace {

/// Prints the least median time, or nothing if the library is missing. It batches as
/// time_repetitions does.
constexpr std::string_view script = R"(
import importlib, pathlib, statistics, sys, time
library, card, setup, *statements = sys.argv[1:]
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
def scipy(module):
    if library == "cupy":
        return importlib.import_module("cupyx.scipy." + module)
    names["all_cores"] = importlib.import_module("scipy.fft").set_workers(-1)
    names["all_cores"].__enter__()
    return importlib.import_module("scipy." + module)
names = {file.stem: xp.load(str(file)) for file in pathlib.Path(__file__).parent.glob("*.npy")}
names.update(xp=xp, scipy=scipy)
exec(setup, names)
def batch(code, calls):
    start = time.perf_counter()
    for _ in range(calls):
        exec(code, names)
    finish()
    return (time.perf_counter() - start) / calls
def median_time(statement):
    code = compile(statement, "statement", "exec")
    batch(code, 1)
    if (answer := names.get("answer")) is not None:
        if not abs(names["y"] - answer).max() <= 1e-3 * abs(answer).max():
            sys.exit(f"its answer differs from ours: {statement}")
    calls = min(max(int(0.008 / batch(code, 1)), 1), 1000)
    return statistics.median(batch(code, calls) for _ in range(7))
print(min(map(median_time, statements)))
)";

std::string run_script(Rig& rig, const std::string& library, const PythonJob& job) {
  const detail::TemporaryFolder folder;
  for (const auto& [name, tensor] : job.arrays)
    save_npy(rig.queue(), folder.path() / (name + ".npy"), tensor);
  const auto file = folder.path() / "time_statements.py";
  detail::OutputFile output(file);
  output.append(script);
  output.commit();
  std::vector<std::string> command{"python3", file, library, rig.device().info().name, job.setup};
  command.insert(command.end(), job.statements.begin(), job.statements.end());
  return run_program(command);
}

}  // namespace

void time_in_python(Row& row, Rig& rig, double work, const PythonJob& job) {
  if (!rig.is_nvidia() && !rig.device().is_cpu()) return row.remark("CuPy needs an NVIDIA device");
  const std::string peer = rig.is_nvidia() ? "CuPy" : "NumPy";
  std::string printed;
  try {
    if (detail::environment("GPUCOMPUTE_PEERS") != "none")
      printed = run_script(rig, lowercase(peer), job);
  } catch (const Error& error) {
    return row.remark(fmt::format("{} cannot be timed: {}", peer, error.what()));
  }
  if (printed.empty()) return row.remark(peer + " is not installed");
  row.peer = peer;
  row.peer_rate = work / Json::parse(printed).get<double>();
}

}  // namespace cltool
