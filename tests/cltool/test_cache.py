import json
import os
import random
import select
import signal
import time

from support import BUILD, CLTOOL, SPY, Case

KERNEL = '#include "n.h"\nkernel void fill(global float* x, int n) { x[n] = N * GAIN; }\n'


class Cache(Case):
    def setUp(self):
        super().setUp()
        os.environ["GPUCOMPUTE_CACHE_DIR"] = str(self.dir / "cache")
        self.write("a.cl", KERNEL)
        self.write("include/n.h", "#define N 1\n")
        self.log = self.write("log", "")
        self.spy = dict(LD_PRELOAD=SPY, SPY_LOG=self.log)
        self.command = "compile a.cl -I include -D GAIN=2"

    def builds(self):
        return len(self.log.read_text().split())

    def test_a_second_process_makes_no_source_build_and_needs_no_driver_cache(self):
        self.run_program(BUILD / "first_program", **self.spy)
        self.assertGreaterEqual(self.builds(), 4)
        self.log.write_text("")
        fresh = self.dir / "pocl"
        again = self.run_program(BUILD / "first_program", POCL_CACHE_DIR=fresh, **self.spy,
                                 POCL_DEBUG="llvm", GPUCOMPUTE_TRACE="trace.json")
        self.assertIn(" 0 source builds", again.stdout)
        self.assertEqual(self.builds(), 0)
        self.assertNotIn("llvm_codegen", again.stderr)
        events = json.loads((self.dir / "trace.json").read_text())
        names = " ".join(event["name"] for event in events if event["ph"] == "X")
        for part in ("cache hit", "upload", "download", "scale", "map: ", "gemm tiles", "c2c f32"):
            self.assertIn(part, names)

    def test_a_miss_makes_no_machine_code_for_kernels_that_are_never_launched(self):
        def generated(**variables):
            return "llvm_codegen" in self.cltool(self.command, POCL_DEBUG="llvm", **variables,
                                                 POCL_CACHE_DIR=self.dir / "pocl").stderr
        self.assertFalse(generated())
        # Launches then take the generic code, so it belongs in the entry.
        self.assertTrue(generated(POCL_WORK_GROUP_SPECIALIZATION=0))

    def test_eight_processes_compile_once_even_on_nfs(self):
        self.spy["LD_PRELOAD"] = f"{SPY} {BUILD}/libstale_names.so"
        processes = [self.start(CLTOOL, *self.command.split(), **self.spy) for _ in range(8)]
        for process in processes:
            self.assertIn("fill(global float* x, int n)", process.communicate()[0])
        self.assertEqual(self.builds(), 1)

    def test_killed_writers_block_nobody_and_leave_nothing_bad(self):
        holder = self.start(CLTOOL, *self.command.split(), SPY_HANG=1, **self.spy)
        while self.builds() == 0:
            time.sleep(0.01)
        waiter = self.start(CLTOOL, *self.command.split())
        holder.kill()
        holder.communicate()
        self.assertIn("compiled", waiter.communicate(timeout=60)[0])
        delays = random.Random(1)
        for _ in range(15):
            self.cltool("cache clear")
            writer = self.start(CLTOOL, *self.command.split())
            time.sleep(delays.uniform(0.03, 0.15))
            writer.kill()
            writer.communicate()
            self.assertEqual(self.json("cache verify")["damaged"], [])

    def test_a_stopped_holder_is_reported_within_seconds(self):
        holder = self.start(CLTOOL, *self.command.split(), SPY_HANG=1, **self.spy)
        while self.builds() == 0:
            time.sleep(0.01)
        holder.send_signal(signal.SIGSTOP)
        waiter = self.start(CLTOOL, *self.command.split())
        has_warned = select.select([waiter.stderr], [], [], 30)[0]
        holder.kill()
        holder.communicate()
        self.assertIn("waits up to 120 s", waiter.communicate()[1])
        self.assertTrue(has_warned)

    def test_gemm_under_layers_and_require_compiles_nothing(self):
        command = "bench gemm --dtype f32 --sizes 4 --serial"
        strict = dict(GPUCOMPUTE_CACHE_MODE="require", OPENCL_LAYERS="absent.so", **self.spy)
        self.assertIn("not in the cache", self.cltool(command, fails=True, **strict).stdout)
        self.cltool(command)
        self.cltool(command, **strict)
        self.assertEqual(self.builds(), 0)

    def test_pocls_own_folder_is_named_when_it_cannot_be_written(self):
        for folder in ("/proc/sys", "/proc/absent"):  # It cannot be written to, or created.
            for command in (self.command, "cache warm --fft 8"):
                self.refuses(f"its own folder {folder} ", command, POCL_CACHE_DIR=folder)
        self.refuses("/proc/.cache/pocl/kcache", "list-devices", HOME="/proc", POCL_CACHE_DIR=None,
                     XDG_CACHE_HOME=None)

    def test_no_command_reports_success_for_what_it_lost(self):
        warm = "cache warm --cl a.cl -I include -D GAIN=2"
        self.refuses("could not be stored", warm, GPUCOMPUTE_CACHE_SIZE="1K")
        self.cltool(warm)
        self.cltool("cache export good.bundle")
        good = (self.dir / "good.bundle").read_bytes()
        self.refuses("does not exist", "cache export --dir typo good.bundle")
        self.refuses("no whole entry", "cache export --dir include good.bundle")
        self.assertEqual((self.dir / "good.bundle").read_bytes(), good)
        self.refuses("raise GPUCOMPUTE_CACHE_SIZE", "cache import good.bundle",
                     GPUCOMPUTE_CACHE_SIZE="1K")
        self.refuses("over its limit", "cache warm --fft 8", GPUCOMPUTE_CACHE_SIZE="1K")
        self.refuses("does not exist", "cache verify --dir typo")
        self.assertEqual(self.json("cache stats")["entries"], 1)

    def test_each_miss_is_explained(self):
        def reason(*more, **variables):
            return self.cltool(self.command, *more, GPUCOMPUTE_LOG="cache", **variables).stderr
        self.assertIn("new source", reason())
        self.assertEqual(reason(), "")
        self.assertIn("constant GAIN changed (3, was 2)", reason("-D", "GAIN=3"))
        self.assertIn("another driver (9.9", reason(LD_PRELOAD=SPY, SPY_DRIVER="9.9"))
        self.assertIn("POCL_EXTRA_BUILD_FLAGS", reason(POCL_EXTRA_BUILD_FLAGS="-DX"))
        self.write("include/n.h", "#define N 2\n")
        self.assertIn("header n.h changed", reason())

    def test_an_unusable_folder_costs_one_warning(self):
        for home in (None, "/proc", self.log):
            result = self.cltool(self.command, HOME=home, XDG_CACHE_HOME=None,
                                 GPUCOMPUTE_CACHE_DIR=None)
            self.assertEqual(result.stderr.count("warning"), 1, result.stderr)
        self.refuses("not a size", self.command, GPUCOMPUTE_CACHE_SIZE="lots")

    def test_bundles_carry_kernels_and_tuning_to_a_deployment(self):
        self.assertRegex(self.cltool("tune fft --shape 4x16 --seconds 2").stdout,
                         "vkfft: .* stored .*\n.*native: .* stored .*\n.*automatic now takes")
        self.cltool("cache clear")
        self.assertEqual([entry["kind"] for entry in self.json("cache list")], 3 * ["tuning"])
        self.cltool("cache warm --fft 4x16 --inplace --cl a.cl -I include -D GAIN=2")
        count = self.json("cache export all.bundle")["exported"]
        strict = dict(GPUCOMPUTE_CACHE_DIR=self.dir / "other", GPUCOMPUTE_CACHE_MODE="require")
        self.cltool(self.command, fails=True, **strict)
        self.cltool("bench fft --shape 4x16", GPUCOMPUTE_CACHE_BUNDLES="all.bundle", **strict)
        self.assertEqual(self.json("cache import all.bundle --dir other")["imported"], count)
        self.assertIn("found in the cache", self.cltool(self.command, **strict).stdout)
        self.assertEqual(self.json("cache stats --dir other")["tuning_results"], 3)
        self.refuses("not a cache bundle", "cache import a.cl")
        self.refuses("not a cache bundle", "cache export a.cl")

    def test_verify_and_prune(self):
        self.cltool(self.command)
        self.assertEqual(self.json("cache prune")["removed"], 0)
        next((self.dir / "cache").glob("kernels/*/*.entry")).write_text("cut")
        self.assertEqual(len(self.json("cache verify", fails=True)["damaged"]), 1)
        self.assertEqual(self.json("cache prune --max-size 1")["removed"], 1)
