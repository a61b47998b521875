import json
import shlex

from support import BUILD, Case


class Folders(Case):
    group = "delivery"

    def includes(self, folder, header, fails=False):
        """Preprocesses an #include of `header` with the include path that lib/`folder` gets."""
        commands = json.loads((BUILD / "compile_commands.json").read_text())
        objects = f"/lib_{folder.replace('/', '_')}.dir/"
        command = next(one["command"] for one in commands if objects in one["command"].split()[-3])
        paths = [word for word in shlex.split(command) if word.startswith("-I")]
        result = self.run_program("g++", "-std=c++20", "-M", *paths,
                                  self.write("a.cpp", f'#include "{header}"\n'), fails=fails)
        if fails:
            self.assertIn(f"{header}: No such file", result.stderr)
        return result.stdout

    def test_a_folder_sees_only_the_folders_that_it_declares(self):
        self.includes("ops", "runtime/stream.hpp")
        self.includes("runtime", "ops/map.hpp", fails=True)
        self.includes("fft", "fft/vkfft/engine.hpp", fails=True)
        self.includes("gemm/tensor_cores", "gemm/clblast/engine.hpp", fails=True)

    def test_fft_planning_sees_no_opencl(self):
        self.assertNotIn("/CL/", self.includes("fft/plan", "fft/plan/schedule.hpp"))
        self.includes("fft/plan", "opencl/opencl.hpp", fails=True)
