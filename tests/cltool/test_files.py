import os

import numpy as np
import scipy.fft

from support import Case


class Files(Case):
    def setUp(self):
        super().setUp()
        self.x = np.random.default_rng(1).standard_normal((4, 6))

    def save(self, array, name="in.npy", version=None):
        with open(self.dir / name, "wb") as file:
            np.lib.format.write_array(file, np.asanyarray(array), version)

    def check(self, words, expected):
        self.assertEqual(self.cltool(words).stdout, "")
        actual = np.load(self.dir / "out.npy")
        self.assertEqual((actual.dtype, actual.shape), (expected.dtype, expected.shape))
        np.testing.assert_allclose(actual, expected, atol=1e-5)

    def test_every_way_that_numpy_stores_an_array(self):
        z = (self.x + 2j).astype("c8")
        for array, version in ((z, (1, 0)), (z, (2, 0)), (z, (3, 0)), (z.astype(">c8"), None),
                               (np.asfortranarray(z), None), (z.real.astype(">f2"), None),
                               ((9 * self.x).astype(">i2"), None), (self.x > 0, None),
                               (z[:0], None)):
            self.save(array, version=version)
            self.check("fft in.npy out.npy", scipy.fft.fft(array.astype(array.dtype.name)))

    def test_transforms_are_scipys(self):
        self.save(self.x)
        for flags, expected in (
                ("--r2c --axes -1 0 --sizes 5 3", scipy.fft.rfftn(self.x, (5, 3), (-1, 0))),
                ("--r2c --axes -1,0 --sizes 5,3", scipy.fft.rfftn(self.x, (5, 3), (-1, 0))),
                ("--r2c --inverse --norm forward", scipy.fft.irfft(self.x, norm="forward")),
                ("--dct 1 --norm ortho", scipy.fft.dct(self.x, 1, norm="ortho")),
                ("--dct 2 --norm ortho", scipy.fft.dct(self.x, 2, norm="ortho")),
                # Debian's SciPy is too old for an orthogonal DST of type 2 or 3.
                ("--dst 2 --inverse", scipy.fft.idst(self.x, 2))):
            self.check("fft in.npy out.npy " + flags, expected)

    def test_a_trace_to_a_pipe_that_nobody_reads_costs_a_warning(self):
        self.save(self.x)
        os.mkfifo(self.dir / "pipe")
        result = self.cltool("fft in.npy out.npy", GPUCOMPUTE_TRACE="pipe")
        self.assertIn("GPUCOMPUTE_TRACE is ignored", result.stderr)

    def test_products_are_numpys(self):
        a = self.x.astype("f4")
        self.save(a)
        self.save(a[0], "vector.npy")
        self.check("gemm in.npy in.npy out.npy --op-a transpose", a.T @ a)
        self.check("gemm in.npy vector.npy out.npy", a @ a[0])
        self.save(np.arange(4).reshape(2, 2), "whole.npy")
        self.check("gemm whole.npy whole.npy out.npy", np.array([[2, 3], [6, 11]]))
        self.refuses("inner sizes 6 and 4", "gemm in.npy in.npy out.npy")

    def test_refusals_name_the_cause(self):
        for array, cause in ((np.array([{}]), "Python objects"),
                             (np.zeros(1, "f4,f4"), "structured"),
                             (np.array(["text"]), "<U4"), (np.zeros((1,) * 9), "more than 8")):
            self.save(array)
            self.refuses(cause, "fft in.npy out.npy")
        np.savez(self.dir / "in.npz", self.x)
        self.refuses(".npz archive", "fft in.npz out.npy")
        self.assertFalse((self.dir / "out.npy").exists())
