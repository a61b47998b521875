import unittest

from support import BUILD, Case


@unittest.skipUnless((BUILD / "cltool-mpi").exists(), "it needs MPI and FFTW-MPI")
class Ranks(Case):
    group = "mpi"

    def mpirun(self, ranks, *command, transport="vader", **options):
        return self.run_program("mpirun", "--allow-run-as-root", "--oversubscribe",
                                "--bind-to", "none",
                                "--mca", "btl", "self," + transport,
                                "--mca", "btl_tcp_if_include", "lo",
                                "--mca", "mpi_yield_when_idle", 1,
                                "--mca", "btl_vader_single_copy_mechanism", "none",
                                "-n", ranks, *command, **options)

    def tool(self, ranks, words, **options):
        return self.mpirun(ranks, BUILD / "cltool-mpi", *words.split(), **options)

    def test_reductions_failures_and_shared_programs(self):
        for ranks in (1, 2, 3):
            self.mpirun(ranks, BUILD / "mpi_checks", self.dir / str(ranks))

    def test_every_variant_on_uneven_slabs(self):
        self.assertEqual(self.tool(3, "verify fft --shape 10x7x12").stdout.count("ok "), 8)

    def test_ranks_with_no_rows_and_messages_in_pieces(self):
        for ranks in (1, 2, 3):
            out = self.tool(ranks, "verify fft --shape 4x3 --precision single",
                            GPUCOMPUTE_MPI_CHUNK_BYTES=12).stdout
            self.assertEqual(out.count("ok "), 4)

    def test_a_cold_shared_cache_with_a_slow_window_and_with_none(self):
        for name, options in (("slow", dict(OMPI_MCA_osc="pt2pt")),
                              ("none", dict(OMPI_MCA_osc="^sm,ucx,pt2pt", transport="tcp"))):
            out = self.tool(2, "verify fft --shape 4x3 --precision single",
                            GPUCOMPUTE_CACHE_DIR=self.dir / name, **options).stdout
            self.assertEqual(out.count("ok "), 4)

    def test_bench_and_bad_input(self):
        self.assertIn("exchange", self.tool(2, "bench fft --shape 4x3").stdout)
        self.assertIn("not a shape", self.tool(2, "verify fft --shape 7", fails=True).stderr)
