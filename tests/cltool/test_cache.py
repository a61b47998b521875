import json
import os
import random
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
        for part in ("cache hit", "upload", "download", "scale", "map", "Xgemm", "c2c f32"):
            self.assertIn(part, names)

    def test_eight_processes_compile_once(self):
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
        self.assertIn("stored", self.cltool("tune fft --shape 4x16 --seconds 2").stdout)
        self.cltool("cache clear")
        self.assertEqual([entry["kind"] for entry in self.json("cache list")], ["tuning"])
        self.cltool("cache warm --fft 4x16 --inplace --cl a.cl -I include -D GAIN=2")
        count = self.json("cache export all.bundle")["exported"]
        strict = dict(GPUCOMPUTE_CACHE_DIR=self.dir / "other", GPUCOMPUTE_CACHE_MODE="require")
        self.cltool(self.command, fails=True, **strict)
        self.cltool("bench fft --shape 4x16", GPUCOMPUTE_CACHE_BUNDLES="all.bundle", **strict)
        self.assertEqual(self.json("cache import all.bundle --dir other")["imported"], count)
        self.assertIn("found in the cache", self.cltool(self.command, **strict).stdout)
        self.assertEqual(self.json("cache stats --dir other")["tuning_results"], 1)
        self.refuses("not a cache bundle", "cache import a.cl")
        self.refuses("not a cache bundle", "cache export a.cl")

    def test_verify_and_prune(self):
        self.cltool(self.command)
        self.assertEqual(self.json("cache prune")["removed"], 0)
        next((self.dir / "cache").glob("kernels/*/*.entry")).write_text("cut")
        self.assertEqual(len(self.json("cache verify", fails=True)["damaged"]), 1)
        self.assertEqual(self.json("cache prune --max-size 1")["removed"], 1)
