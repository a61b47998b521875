"""The library on drivers other than Debian's PoCL."""
import unittest

from support import BUILD, SOURCE, Case

POCL_7 = SOURCE / ".deps/pocl7/etc/OpenCL/vendors"


class Oclgrind(Case):
    def check(self, *cases):
        # Oclgrind exits 0 whatever it finds, so its log decides.
        log = self.dir / "log"
        self.run_program("oclgrind", "--data-races", "--local-mem-size", 131072, "--log", log,
                         BUILD / "unit_tests", "-t", ":".join(cases),
                         GPUCOMPUTE_PLATFORM="oclgrind", PROPERTY_ROUNDS=8)
        self.assertEqual(log.read_text()[:2000], "")

    def test_elementwise_kernels(self):
        self.check("properties", "expressions/rank_0*", "expressions/transposed*",
                   "reductions/out_may*", "reductions/extremes*")

    def test_transforms_and_products_without_an_icd_loader(self):
        self.check("dct/type_2_of_34*", "gemm/contexts_come_and_go", "tensor_cores/what_splitting*")


@unittest.skipUnless(POCL_7.exists(), "ci/setup found no micromamba to install PoCL 7.1 with")
class Pocl7(Case):
    def test_spirv(self):
        self.run_program(BUILD / "unit_tests", "-t", "launch/spirv*", OCL_ICD_VENDORS=POCL_7,
                         EXPECT_SPIRV=1)

    def test_a_miscompiled_transform_is_never_returned(self):
        command = "verify fft --shape 3x19 --outofplace"
        process = self.start(BUILD / "cltool", *command.split(), OCL_ICD_VENDORS=POCL_7)
        out = process.communicate()[0]
        self.assertTrue("1 passed" in out or "POCL_WORK_GROUP_METHOD=cbs" in out, out)
        self.cltool(command, OCL_ICD_VENDORS=POCL_7, POCL_WORK_GROUP_METHOD="cbs")
