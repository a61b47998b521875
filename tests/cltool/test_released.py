"""What users stored with release 0.1, and how they called its cltool. See tests/released."""
import json
import re

import numpy as np

from support import SOURCE, SPY, Case

RELEASED = SOURCE / "tests/released/0.1"


class Released(Case):
    def test_a_benchmark_database_opens_whole(self):
        saved = self.dir / "fft.sql"
        saved.write_bytes((RELEASED / "fft.sql").read_bytes())
        printed = json.loads((RELEASED / "fft.json").read_text())["rows"]
        rows = self.json("bench fft --compare fft.sql")["rows"]
        self.assertEqual([row["name"] for row in rows], [row["name"] for row in printed])
        for row, then in zip(rows, printed, strict=True):
            self.assertAlmostEqual(row["percent_of_reference"], 100 * row["rate"] / then["rate"])
        self.assertEqual(saved.read_bytes(), (RELEASED / "fft.sql").read_bytes())

    def test_a_bundle_imports_whole_and_its_tuning_still_applies(self):
        # The bundle was made under the spy, whose names for the device are the same everywhere.
        same = dict(LD_PRELOAD=SPY, SPY_ANONYMOUS=1, GPUCOMPUTE_CACHE_DIR=self.dir / "cache")
        listed = json.loads((RELEASED / "bundle.json").read_text())
        self.cltool("cache import", RELEASED / "tuned.bundle", **same)

        def contents(entries):
            return sorted((entry["key"], entry["kind"], entry["name"]) for entry in entries)
        self.assertEqual(contents(self.json("cache list", **same)), contents(listed))
        for tuning in ("fft --shape 4x16", "gemm --dtype f32 --size 32"):
            stored = (RELEASED / f"tune-{tuning.split()[0]}.txt").read_text().split("stored ")[1]
            first_trial = self.cltool(f"tune {tuning} --seconds 0.001 --verbose", **same).stdout
            self.assertIn(stored.strip(), first_trial.splitlines()[0])

    def test_a_saved_array_loads(self):
        self.cltool("fft --inverse", RELEASED / "spectrum.npy", "signal.npy")
        np.testing.assert_allclose(np.load(self.dir / "signal.npy"), [1, 2, 3, 4], atol=1e-6)

    def test_every_option_is_still_there(self):
        for line in (RELEASED / "options.txt").read_text().splitlines():
            command, options = line.split(":")
            words = re.split(r"[\s,]+", self.cltool(command + " --help").stdout)
            self.assertEqual([option for option in options.split() if option not in words], [])
