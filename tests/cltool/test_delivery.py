import os
import re
import shutil
import unittest

from support import BUILD, SOURCE, Case

CONSUMER = """cmake_minimum_required(VERSION 3.25)
project(consumer CXX)
{}
add_executable(first {}/examples/first_program.cpp)
target_link_libraries(first PRIVATE gpucompute::gpucompute)
"""

# What the manual's samples take for granted.
PRELUDE = """#include <gpucompute/gpucompute.hpp>
#include <iostream>
namespace gc = gpucompute;
using gc::DType;
"""
INTEROP = """#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#include <CL/opencl.hpp>
#include <gpucompute/interop.hpp>
"""

# A sample, and the output that the page shows right below it, if it does.
SAMPLE = r"```{}\n(.*?)```(?:\s*```text\n(.*?)```)?"


def samples(page, language):
    return re.findall(SAMPLE.format(language), page.read_text(), re.S)


class Delivery(Case):
    group = "delivery"

    def install(self):
        self.run_program("cmake", "--install", BUILD, "--prefix", self.dir / "prefix")
        return self.dir / "prefix"

    def configure(self, how, *flags):
        self.write("consumer/CMakeLists.txt", CONSUMER.format(how, SOURCE))
        self.run_program("cmake", "-S", "consumer", "-B", "build", "-G", "Ninja", *flags)

    def test_the_installed_package_and_the_manuals_samples(self):
        prefix = self.install()
        self.configure("find_package(gpucompute 0.1 REQUIRED)", f"-DCMAKE_PREFIX_PATH={prefix}")
        self.run_program("cmake", "--build", "build")
        self.run_program("build/first")
        library = next(prefix.rglob("libgpucompute.so"))
        self.assertNotIn("detail5Store", self.run_program("nm", "-D", library).stdout)
        flags = self.run_program("pkg-config", "--cflags", "--libs", "gpucompute",
                                 PKG_CONFIG_PATH=library.parent / "pkgconfig").stdout.split()
        self.check_samples([SOURCE / "README.md", *SOURCE.glob("docs/*.md")], flags, library.parent)

    def check_samples(self, pages, flags, library_folder):
        """Fragments must compile. Whole programs must run, and print what the page shows."""
        fragments = PRELUDE + INTEROP + "int main() {}\n"
        for page in pages:
            outputs = sum(bool(shown) for _, shown in samples(page, "python"))
            for number, (code, shown) in enumerate(samples(page, "cpp")):
                if "int main" not in code:
                    fragments += (f"void {page.stem}_{number}(gc::Context& context, "
                                  f"gc::Queue& queue) {{\n{code}}}\n")
                elif "mpi.hpp" in code:
                    self.run_program("mpicxx", "-fsyntax-only", self.write("a.cpp", code), *flags)
                else:
                    self.run_program("g++", self.write("a.cpp", code), *flags)
                    printed = self.run_program("./a.out", LD_LIBRARY_PATH=library_folder).stdout
                    if shown:
                        self.assertEqual(printed, shown, f"sample {number} of {page.name}")
                        outputs += 1
            self.assertEqual(outputs, page.read_text().count("```text"),
                             f"unchecked output in {page.name}")
        self.run_program("g++", self.write("a.cpp", fragments), *flags, "-lOpenCL")

    def repository(self):
        origin = self.dir / "origin"
        shutil.copytree(SOURCE, origin, ignore=shutil.ignore_patterns(".*", "build*"))
        for words in ("init", "add .", "-c user.name=test -c user.email=test commit -m test"):
            self.run_program("git", "-C", origin, *words.split())
        return f"file://{origin}"

    def test_a_wheel_from_a_git_url_runs_the_manuals_python(self):
        self.run_program("/usr/bin/python3", "-m", "venv", "venv")
        self.run_program("venv/bin/pip", "wheel", "--no-deps", f"git+{self.repository()}",
                         "--config-settings=cmake.build-type=None", CXX="clang++")  # To save time.
        shutil.rmtree(self.dir / "origin")
        self.run_program("venv/bin/pip", "install", *self.dir.glob("gpucompute-*.whl"), "scipy")
        package = next(self.dir.glob("venv/lib/*/site-packages/gpucompute"))
        self.assertLessEqual({"py.typed", "_core.pyi"}, {file.name for file in package.iterdir()})
        module = next(package.glob("_core*.so"))
        self.assertIn(f"{package}/libgpucompute.so", self.run_program("ldd", module).stdout)
        for page in SOURCE / "README.md", SOURCE / "docs/python.md":
            self.assertTrue(samples(page, "python"))
            for code, shown in samples(page, "python"):
                printed = self.run_program("venv/bin/python", "-I", "-c", code).stdout
                if shown:
                    self.assertEqual(printed, shown, code)

    def fetch_content(self):
        self.configure("include(FetchContent)\n"
                       f"FetchContent_Declare(gpucompute GIT_REPOSITORY {self.repository()} "
                       "GIT_TAG HEAD)\n"
                       "FetchContent_MakeAvailable(gpucompute)",
                       "-DGPUCOMPUTE_MPI=OFF")

    def test_fetch_content_gives_the_same_target_and_no_tests(self):
        self.fetch_content()
        self.assertNotIn("unit_tests", (self.dir / "build/build.ninja").read_text())
        self.run_program("ninja", "-C", "build", f"{SOURCE}/examples/first_program.cpp^")

    @unittest.skipUnless("LONG_BUILDS" in os.environ, "it compiles the whole library again")
    def test_fetch_content_builds_the_library(self):
        self.fetch_content()
        self.run_program("cmake", "--build", "build", "--target", "first")
        self.run_program("build/first")

    def test_a_result_in_a_condition_draws_a_warning(self):
        code = PRELUDE + "bool f(gc::Queue& q, gc::Tensor x) { return x && q.max(isnan(x)); }"
        result = self.run_program("g++", "-std=c++20", "-fsyntax-only", f"-I{SOURCE}/include",
                                  self.write("a.cpp", code))
        self.assertEqual(result.stderr.count("warning"), 1)
        self.assertIn("item<bool>", result.stderr)

    def test_an_old_vkfft_is_rejected(self):
        self.write("old/vkFFT.h", "\treturn 10226; //X.XX.XX format\n")
        result = self.run_program("cmake", "-S", SOURCE, "-B", "build", "-DBUILD_TESTING=OFF",
                                  f"-DVKFFT_INCLUDE_DIR={self.dir}/old", fails=True)
        self.assertIn("ci/setup", result.stderr)

    def test_the_deb_runs_outside_the_checkout(self):
        self.run_program("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", self.dir)
        package = next(self.dir.glob("gpucompute_*.deb"))
        self.assertIn("libclblast1", self.run_program("dpkg", "-f", package, "Depends").stdout)
        self.run_program("dpkg", "-x", package, "root")
        self.assertIn("(default)", self.run_program("root/usr/bin/cltool", "list-devices").stdout)
        self.assertTrue((self.dir / "root/usr/share/bash-completion/completions/cltool").exists())
