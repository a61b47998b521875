import csv
import io
import math
import os
import pty
import sqlite3
import subprocess

from support import CLTOOL, SOURCE, SPY, Case

SMALL = "bench fft --shape 4x16"
WITH_NUMPY = f"{SOURCE}/.deps/venv/bin:{os.environ['PATH']}"


class Bench(Case):
    def query(self, name, statement):
        with sqlite3.connect(self.dir / name) as database:
            return database.execute(statement).fetchall()

    def old_file(self, gbps, gpu="Old", precision="single"):
        """As pyvkfft-benchmark saved them before it had algo and nb_upload."""
        (self.dir / "old.sql").unlink(missing_ok=True)
        with sqlite3.connect(self.dir / "old.sql") as database:
            database.execute("CREATE TABLE config (backend text, transform text, precision text, "
                             "inplace int, gpu text)")
            database.execute("CREATE TABLE benchmark (epoch int, ndim int, shape text, gbps float)")
            database.execute("INSERT INTO config VALUES ('cuda', 'c2c', ?, 1, ?)", (precision, gpu))
            database.execute("INSERT INTO benchmark VALUES (1, 1, '4x16', ?)", (gbps,))

    def cases(self, flags):
        return [case.split()[2] for case in self.json("bench fft --dry-run " + flags)["cases"]]

    def test_a_row_has_its_peer_and_works_without_one(self):
        row, = self.json(SMALL + " --opencl_platform POCL --gpu pthread")["rows"]
        self.assertEqual((row["peer"], row["algorithm"], row["passes"]), ("FFTW", "r", "1"))
        self.assertAlmostEqual(row["rate"] * row["seconds"] * 1e9, 2 * 64 * 8)
        for kind in ("", " --r2c", " --dct 1", " --dst 3"):
            row, = self.json(SMALL + kind + " --serial", GPUCOMPUTE_PEERS="none")["rows"]
            self.assertTrue(row["ratio"] is None and 0 < row["error"] < 2e-6)

    def test_choosing_cases(self):
        self.assertEqual(len(self.cases("")), 5)
        self.assertEqual(self.cases("--systematic --range 4 5"), ["819200x4x4", "524288x5x5"])
        self.assertEqual(self.cases("--systematic --ndim 1 3 --radix 2 3 --range 7 9 --nbatch 2"),
                         ["2x8", "2x9", "2x8x8x8", "2x9x9x9"])
        common = "--systematic --ndim 1 --minsize-mb 0 --range 16 19 "
        self.assertEqual(self.cases(common + "--radix"), ["1x16", "1x18"])
        self.assertEqual(self.cases(common + "--rader"), ["1x17", "1x19"])
        self.assertEqual(self.cases("--systematic --range-mb 1 1 --range 2 999 --precision double"),
                         ["200x256x256"])
        self.refuses("use opencl", SMALL + " --backend cuda")
        self.refuses("not a shape", "bench fft --shape 4x")
        self.refuses("excludes", SMALL + " --r2c --dct 2")

    def test_back_ends_and_parameters(self):
        rows = self.json(SMALL + " --backend pyfftw gpyfft cupy --nthreads 1", fails=True)["rows"]
        self.assertEqual([(row["backend"], row["status"]) for row in rows],
                         [("fftw", "ok"), ("clfft", "ok"), ("cufft", "failed")])
        out = self.cltool(SMALL + " --save p.sql --aimThreads -1 64 --warpSize 32 --useLUT 1 "
                          "--coalescedMemory 64 --numSharedBanks 32 --performBandwidthBoost -1 "
                          "--registerBoost 1 --registerBoostNonPow2 0 --registerBoost4Step 2 "
                          "--batchedGroup 2 -1 -1 --disableReorderFourStep 1 "
                          "--forceCallbackVersionRealTransforms 0").stdout
        for part in ("ignores warpSize", "ignores registerBoost4Step", "best with"):
            self.assertIn(part, out)
        self.assertEqual(self.query("p.sql", "SELECT aimThreads, useLUT, batchedGroup FROM config"),
                         [(-99, 1, "2x-1x-1")])

    def test_a_crash_a_hang_and_a_wrong_answer_cost_one_row(self):
        rows = self.json("bench fft --shape 4x1024 4x16", fails=True, LD_PRELOAD=SPY,
                         SPY_CRASH_AT=32768)["rows"]
        self.assertEqual([row["status"] for row in rows], ["failed", "ok"])
        self.assertTrue("crashed" in rows[0]["note"] and rows[0]["rate"] is None)
        cold = dict(LD_PRELOAD=SPY, GPUCOMPUTE_CACHE_MODE="off", fails=True)
        self.assertIn("timed out", self.cltool(SMALL + " --timeout 1", SPY_HANG=1, **cold).stdout)
        corrupt = self.cltool(SMALL + " --useLUT 0", SPY_CORRUPT=1, **cold)
        self.assertIn("wrong answer", corrupt.stdout)

    def test_saving_uses_pyvkffts_units_and_never_overwrites(self):
        row, = self.json(SMALL + " --save")["rows"]
        name = next(self.dir.glob("cltool-fft-pthread*.sql")).name
        (shape, gbps), = self.query(name, "SELECT shape, gbps FROM benchmark")
        self.assertEqual(shape, "4x16")
        self.assertAlmostEqual(gbps * 2**30 / 1e9, row["rate"])
        self.refuses("exists already", SMALL + " --save", name)
        self.assertIn("% of the reference", self.cltool(SMALL + " --compare", name).stdout)

    def test_comparing_with_an_old_file(self):
        self.old_file(1000)
        row, = csv.DictReader(io.StringIO(self.cltool(SMALL + " --compare old.sql --csv").stdout))
        self.assertAlmostEqual(float(row["rate"]) / float(row["percent_of_reference"]), 10.73741824)
        self.refuses("below 90%", SMALL + " --compare old.sql --fail-below 90")
        for no_colour, is_red in (("", True), ("1", False)):
            reader, writer = pty.openpty()
            subprocess.run([CLTOOL, *SMALL.split(), "--compare", self.dir / "old.sql"], check=True,
                           stdout=writer, stderr=writer, env={**os.environ, "NO_COLOR": no_colour})
            shown = os.read(reader, 9999)
            self.assertEqual((b"\033[31m" in shown, b"[1/1]" in shown), (is_red, True))
        self.old_file(1000, precision="double")
        self.assertIn("not compared", self.cltool(SMALL + " --compare old.sql", fails=True).stdout)

    def test_a_compared_file_brings_its_own_cases(self):
        self.old_file(1, precision="double")
        self.assertEqual(self.json("bench fft --compare old.sql --dry-run")["cases"],
                         ["opencl c2c 4x16 1D double in-place"])
        self.cltool("bench gemm --dtype f32 --sizes 3x5x7 --batch 2 --op-a t --save gemm.sql")
        self.assertEqual(self.json("bench gemm --compare gemm.sql --dry-run")["cases"],
                         ["opencl f32 3x5x7 TH batch 2"])
        for option in ("--compare old.sql --fail-below", "--timeout"):
            self.refuses("nan is not a number", f"{SMALL} {option} nan")

    def test_a_run_plots_what_it_saves(self):
        self.json(SMALL + " 4x64 --save run.sql --plot run.sql")
        self.assertIn("FFT, c2c 1D single in-place, on pthread",
                      (self.dir / "cltool-fft-1D.svg").read_text())

    def test_a_closed_standard_output_spoils_no_file(self):
        self.run_program("sh", "-c", '"$0" bench gemm --dtype f32 --sizes 4 --runtimes t.tsv >&-',
                         CLTOOL, fails=True)
        self.assertEqual((self.dir / "t.tsv").read_text().splitlines()[0], "4")

    def test_runtimes_never_replace_results_and_shapes_take_no_commas(self):
        self.old_file(5)
        for files in ("--compare old.sql --runtimes ./old.sql", "--save new --runtimes new"):
            self.refuses("--runtimes", "bench gemm --sizes 4 " + files)
        self.refuses("not commas", "bench fft --shape 4x16,4x32")

    def test_plots_keep_names_as_text(self):
        self.old_file(5, gpu="x'; system('touch owned'); `touch owned`\nsystem 'touch owned")
        self.cltool("bench fft --plot old.sql")
        self.assertIn("`touch owned`", (self.dir / "cltool-fft-1D.svg").read_text())
        self.assertEqual((self.dir / "cltool-fft-1D.png").read_bytes()[1:4], b"PNG")
        self.assertFalse((self.dir / "owned").exists())
        self.refuses("not a benchmark", "bench fft --plot", self.write("notes.txt", "hello"))

    def test_the_other_benchmarks_share_the_harness(self):
        gemm = "--dtype f32 --sizes 4 3x5x7 --repetitions 3 --runtimes t.tsv"
        for name, flags in (("gemm", gemm),
                            ("elementwise", "--log2-elements 12"),
                            ("cache", "--workload elementwise")):
            rows = self.json(f"bench {name} {flags} --save {name}.sql")["rows"]
            self.assertGreater(rows[-1]["ratio"], 0)
            self.assertIn("wrote", self.cltool(f"bench {name} --plot {name}.sql").stdout)
        lines = (self.dir / "t.tsv").read_text().splitlines()
        self.assertEqual((lines[0], len(lines)), ("4\t3x5x7", 4))

    def test_sampled_products_are_right_and_meet_their_best_routine(self):
        def cases(flags):
            return self.json(f"bench gemm --dry-run {flags}")["cases"]
        self.assertEqual(cases("--sample 12 --seed 5")[:6], cases("--sample 6 --seed 5"))
        self.assertNotEqual(cases("--sample 6 --seed 5"), cases("--sample 6 --seed 6"))
        rows = self.json("bench gemm --dtype f32 --sample 6 --repetitions 1")["rows"]
        self.assertEqual([row["ratio"] > 0 for row in rows], [True] * 6)
        self.assertIn(" gram", rows[5]["name"])
        self.json("bench gemm --gram --sizes 2x5x5x9 --save gram.sql")
        self.assertEqual(cases("--compare gram.sql"), ["opencl c64 5x5x9 NH gram batch 2"])
        self.refuses("M and N are equal", "bench gemm --gram --sizes 4x5x6")

    def test_sorting_is_timed_beside_numpy_if_that_is_there(self):
        def sort_row(**variables):
            rows = self.json("bench elementwise --log2-elements 12", **variables)["rows"]
            return next(row for row in rows if row["name"] == "f32 sort 2^12")

        self.write("numpy.py", "raise SystemExit('the working directory was searched')")
        row = sort_row(PATH=WITH_NUMPY)
        self.assertEqual((row["peer"], row["ratio"] > 0), ("NumPy", True))
        row = sort_row(GPUCOMPUTE_PEERS="none")
        self.assertEqual((row["status"], row["note"]), ("ok", "NumPy is not installed"))

    def test_whole_jobs_are_timed_beside_scipy_which_agrees(self):
        for job, shape in (("rows", "3x16"), ("real-images", "2x16x16"), ("welch", "999x16"),
                           ("convolve", "30x3"), ("blur", "2x12x4")):
            row, = self.json(f"bench fusion --job {job} --shape {shape} --save {job}.sql",
                             PATH=WITH_NUMPY)["rows"]
            self.assertEqual((row["name"], row["peer"]), (f"{job} {shape}", "NumPy"), row["note"])
        row, = self.json("bench fusion --compare rows.sql", GPUCOMPUTE_PEERS="none")["rows"]
        self.assertEqual((row["name"], row["passes"]), ("rows 3x16", "1"))
        self.assertEqual(self.json("bench fusion --sample 3 --dry-run")["count"], 12)
        self.refuses("BATCHxHEIGHTxWIDTH", "bench fusion --job images --shape 16x16")
        self.refuses("frames of 2 to 10", "bench fusion --job welch --shape 10x16")

    def test_either_engine_can_be_forced(self):
        rows = self.json("bench fft --shape 3x17 --backend native vkfft opencl")["rows"]
        self.assertEqual([(row["backend"], row["algorithm"]) for row in rows],
                         [("native", "r"), ("vkfft", "R"), ("opencl", "r")])
        mixed = self.cltool("bench fft --shape 3x17 --backend native --useLUT 1", fails=True)
        self.assertIn("cannot be native", mixed.stdout)
        self.assertIn("4 passed", self.cltool("verify fft --backend native --lengths 17 --ndim 1 "
                                              "--precision single").stdout)

    def test_sampled_shapes_follow_their_seed_and_their_rules(self):
        def draw(options):
            return self.json("bench fft --dry-run --sample 240 " + options)["cases"]
        self.assertEqual(draw("--seed 5"), draw("--seed 5"))
        self.assertNotEqual(draw("--seed 5"), draw("--seed 6"))
        for options, element_bytes in (("", 8), ("--r2c", 4), ("--precision double", 16)):
            shapes = [[int(n) for n in name.split()[2].split("x")] for name in draw(options)]
            self.assertEqual([len(shape) - 1 for shape in shapes], 80 * [1, 2, 3])
            self.assertTrue(all(1e6 <= math.prod(shape) * element_bytes <= 2e7 for shape in shapes))
            self.assertEqual(sum(210 ** 64 % math.prod(shape[1:]) != 0 for shape in shapes), 30)

    def test_a_sum_that_overflows_f16_is_right_to_be_infinite(self):
        # The diagonal is about a third of the depth.
        command = "bench gemm --dtype f16 --gram --repetitions 1 --sizes"
        self.assertNotIn("WRONG", self.cltool(f"{command} 2x2x300000").stdout)
        store = "WRITE(at, value);"
        report = self.cltool(f"{command} 2x2x30000", fails=True, LD_PRELOAD=SPY, SPY_REPLACE=store,
                             SPY_WITH="WRITE(at, value > 5000 ? INFINITY : value);",
                             GPUCOMPUTE_CACHE_DIR=self.dir / "spoilt").stdout
        self.assertIn("WRONG", report)

    def verify_gemm_with_fault(self, fault):
        """`fault` comes before the store of each result, whose address is `{place}`."""
        place = "c + row * job.row_stride + column * job.column_stride"
        store = f"update({place}, sum, alpha, beta);"
        return self.cltool("verify gemm --dtype f32", fails=True, LD_PRELOAD=SPY,
                           SPY_REPLACE=store, SPY_WITH=f"{fault.format(place=place)} {store}",
                           GPUCOMPUTE_CACHE_DIR=self.dir / "spoilt").stdout

    def test_verify_notices_a_product_that_ignores_alpha_and_beta(self):
        # At one depth only, or the library's own check would refuse the kernel.
        report = self.verify_gemm_with_fault("if (job.depth == 20011) *({place}) = sum; else")
        self.assertIn(" 1 failed", report)

    def test_verify_notices_a_product_that_writes_beside_its_result(self):
        # Only where rows are padded, which they never are in the library's own check.
        report = self.verify_gemm_with_fault(
            "if (job.row_stride == 48 && job.b.lines == 45 && column == 44) ({place})[1] *= 2;")
        self.assertIn("padded with beta: it wrote beside the result", report)
        self.assertIn(" 1 failed", report)

    def test_verify_and_tune(self):
        self.assertIn("2 passed", self.cltool("verify fft --dct 2 --range 5 6 --precision single "
                                              "--ndim 1 --inplace").stdout)
        self.assertIn(" 0 failed", self.cltool("verify gemm --dtype f32").stdout)
        self.assertIn("27 passed, 0 failed", self.cltool("verify gemm --integers").stdout)
        self.assertIn("stored", self.cltool("tune gemm --dtype f32 --size 64 --seconds 1",
                                            GPUCOMPUTE_CACHE_DIR=self.dir / "tuned").stdout)
