#include "opencl/ptx.hpp"

#include "support/support.hpp"

using namespace test;
using gc::detail::asks_for_ptx_edits;
using gc::detail::rewrite_ptx;

BOOST_AUTO_TEST_SUITE(ptx, *label("host"))

BOOST_AUTO_TEST_CASE(from_hopper_on_the_target_is_the_chips_own) {
  BOOST_CHECK_EQUAL(rewrite_ptx(".target sm_90, texmode_independent\n", 90, "-w"),
                    ".target sm_90a, texmode_independent\n");
  BOOST_CHECK_EQUAL(rewrite_ptx(".target sm_100, debug\n", 100, ""), ".target sm_100a, debug\n");
  BOOST_CHECK_EQUAL(rewrite_ptx(".target sm_86, debug\n", 86, ""), ".target sm_86, debug\n");
  BOOST_CHECK(!asks_for_ptx_edits(".target sm_90, debug\n", "-w"));
}

BOOST_AUTO_TEST_CASE(every_hidden_instruction_is_revealed_and_other_comments_stay) {
  const std::string hidden =
      "//@sm_90a wgmma.fence;\n// begin inline asm\n//@sm_90a wgmma.commit;\n";
  BOOST_CHECK(asks_for_ptx_edits(hidden, ""));
  BOOST_CHECK_EQUAL(rewrite_ptx(hidden, 90, ""),
                    "wgmma.fence;\n// begin inline asm\nwgmma.commit;\n");
}

BOOST_AUTO_TEST_CASE(resident_groups_reach_each_kernel) {
  const std::string two_kernels = ".entry a()\n.reqntid 64\n.entry b()\n.reqntid 8, 8\n";
  for (const char* flags :
       {"-w -DGPUCOMPUTE_RESIDENT_GROUPS=12", "-DGPUCOMPUTE_RESIDENT_GROUPS=12 -w"}) {
    BOOST_CHECK(asks_for_ptx_edits(two_kernels, flags));
    BOOST_CHECK_EQUAL(rewrite_ptx(two_kernels, 80, flags),
                      ".entry a()\n.minnctapersm 12\n.reqntid 64\n"
                      ".entry b()\n.minnctapersm 12\n.reqntid 8, 8\n");
  }
}

BOOST_AUTO_TEST_SUITE_END()
