import re
import shutil

from support import SOURCE, Case

SCRIPT = SOURCE / "tools/api-reference"

ADDED = """
namespace gpucompute {
void bare_function();
/// Documented.
void overloaded(int);
void overloaded(float);
struct BareStruct {};
template <class T>
concept BareConcept = true;
/// Documented.
enum class Choice {
  good,  ///< Documented.
  bare_enumerator
};
/// Documented.
class GPUCOMPUTE_API Holder {
 public:
  int good,  ///< Documented.
      bare_field;

 private:
  struct Hidden { int inside; };
  int hidden_;
};
namespace detail {
struct Helper { int inside; };
void helper();
}
}
"""


class Reference(Case):
    group = "delivery"

    def build_with(self, text):
        """The messages about a copy of the headers with `text` added, which must fail."""
        headers = shutil.copytree(SOURCE / "include/gpucompute", self.dir / "a copy/gpucompute")
        with open(headers / "npy.hpp", "a") as header:
            header.write(text)
        return self.run_program(SCRIPT, headers, "out", fails=True).stderr

    def test_the_headers_are_documented(self):
        self.run_program(SCRIPT, SOURCE / "include/gpucompute", "out")
        pages = self.dir / "out/html"
        self.assertIn("irfftn", (pages / "classgpucompute_1_1Queue.html").read_text())
        self.assertEqual(list(pages.glob("*detail*")), [])

    def test_an_undocumented_function_fails(self):
        self.assertRegex(self.build_with("namespace gpucompute {\nvoid bare();\n}\n"),
                         r"npy.hpp:\d+: gpucompute::bare is not documented")

    def test_every_kind_of_public_name_counts_and_no_other(self):
        names = re.findall(r"gpucompute::(\S+) is not documented", self.build_with(ADDED))
        self.assertCountEqual(names, ["bare_function", "overloaded", "BareStruct", "BareConcept",
                                      "Choice::bare_enumerator", "Holder::bare_field"])

    def test_a_broken_reference_fails(self):
        self.assertIn("missing", self.build_with("/// See @ref missing.\nvoid pointer();\n"))
