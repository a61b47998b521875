import shutil

from support import BUILD, SOURCE, SPY, CLTOOL, Case


class Devices(Case):
    def test_listing_help_and_version(self):
        device = self.json("list-devices")[0]
        self.assertTrue(device["default"] and device["f64"])
        self.assertIn(device["name"] + " (default)", self.cltool("list-devices").stdout)
        self.assertIn("Examples:", self.cltool("--help").stdout)
        self.assertIn("--systematic", self.cltool("help bench fft").stdout)
        self.assertIn("VkFFT 1.3.4", self.cltool("--version").stdout)
        self.refuses(device["name"], "bench fft --device abacus")
        self.refuses("type gpu", "bench fft", GPUCOMPUTE_DEVICE_TYPE="GPU")
        self.refuses("not expected", "frobnicate")
        self.refuses("not expected: frobnicate", "help bench frobnicate")

    def test_no_driver(self):
        self.refuses("pocl-opencl-icd", "list-devices", OCL_ICD_VENDORS=self.dir)
        report = self.cltool("doctor", fails=True, OCL_ICD_VENDORS=self.dir).stdout
        self.assertIn("no .icd file", report)

    def test_an_empty_platform_is_skipped_and_a_broken_driver_explained(self):
        self.write("a.icd", f"{BUILD}/libempty_driver.so\n")
        self.write("b.icd", "libabsent.so\n")
        shutil.copy("/etc/OpenCL/vendors/pocl.icd", self.dir)
        self.assertEqual(len(self.json("list-devices", OCL_ICD_VENDORS=self.dir)), 1)
        shutil.copy(BUILD / "libempty_driver.so", self.dir / "libnvidia-opencl.so.1")
        report = self.cltool("doctor", fails=True, OCL_ICD_VENDORS=self.dir,
                             LD_LIBRARY_PATH=self.dir).stdout
        for part in ("libabsent.so, which fails to load", "not registered", "passes the self-test"):
            self.assertIn(part, report)

    def test_a_device_without_f64_refuses_double_precision(self):
        self.refuses("no double precision", "cache warm --fft 8 --precision double",
                     LD_PRELOAD=SPY, SPY_NO_F64=1)

    def test_a_device_with_opencl_1_1_is_listed_and_never_chosen(self):
        old = dict(LD_PRELOAD=SPY, SPY_OPENCL_1_1=1)
        device, = self.json("list-devices", **old)
        self.assertFalse(device["default"])
        self.assertIn("needs 1.2", device["unusable_because"])
        self.refuses("unusable: it has OpenCL 1.1", "cache warm --fft 8", **old)

    def test_a_long_transform_runs_on_the_smallest_default_stack(self):
        self.run_program("sh", "-c", 'ulimit -s 2048 && "$0" bench fft --shape 100000', CLTOOL)

    def test_completion(self):
        def complete(*words):
            script = (f"source {SOURCE}/tools/cltool/completion.bash; COMP_WORDS=(\"$@\"); "
                      "COMP_CWORD=$(($# - 1)); _cltool; echo ${COMPREPLY[*]}")
            return self.run_program("bash", "-c", script, "-", CLTOOL, *words).stdout.split()
        self.assertEqual(complete("ca"), ["cache"])
        self.assertEqual(complete("bench", "g"), ["gemm"])
        self.assertEqual(complete("bench", "fft", "--sys"), ["--systematic"])

    def test_a_device_whose_driver_refuses_a_question_is_listed_as_unusable(self):
        for name in (0x103D, 0x1035):  # Its OpenCL C version, and whether its memory is the host's.
            devices = self.json("list-devices", LD_PRELOAD=SPY, SPY_REFUSE_QUERY=name)
            self.assertIn(hex(name), devices[0]["unusable_because"])
            self.assertTrue(devices[0]["name"])
