"""Drivers that the unit tests do not run on as a whole."""
import unittest

from support import BUILD, SOURCE, Case

POCL_7 = SOURCE / ".deps/pocl7/etc/OpenCL/vendors"


class Oclgrind(Case):
    group = "oclgrind"

    def test_products_without_an_icd_loader_and_with_room_for_tensor_cores(self):
        log = self.dir / "log"  # Oclgrind exits 0 whatever it finds.
        self.run_program("oclgrind", "--data-races", "--local-mem-size", 131072, "--log", log,
                         BUILD / "unit_tests", "-t", "gemm/contexts_come_and_go",
                         "-t", "tensor_cores,direct_f16,direct_f64/one_block*",
                         GPUCOMPUTE_PLATFORM="oclgrind")
        self.assertEqual(log.read_text()[:2000], "")


@unittest.skipUnless(POCL_7.exists(), "ci/setup found no micromamba to install PoCL 7.1 with")
class Pocl7(Case):
    group = "pocl7"

    def test_spirv(self):
        self.run_program(BUILD / "unit_tests", "-t", "launch/spirv*", OCL_ICD_VENDORS=POCL_7,
                         EXPECT_SPIRV=1)

    def test_a_miscompiled_transform_is_never_returned(self):
        command = "verify fft --shape 3x19 --outofplace --backend vkfft"
        process = self.start(BUILD / "cltool", *command.split(), OCL_ICD_VENDORS=POCL_7)
        out = process.communicate()[0]
        self.assertTrue("1 passed" in out or "POCL_WORK_GROUP_METHOD=cbs" in out, out)
        self.cltool(command, OCL_ICD_VENDORS=POCL_7, POCL_WORK_GROUP_METHOD="cbs")

    def test_native_transforms(self):
        self.run_program(BUILD / "unit_tests", "-t", "native_fft/seeded*,a_prime*",
                         OCL_ICD_VENDORS=POCL_7, NATIVE_ROUNDS=8)
