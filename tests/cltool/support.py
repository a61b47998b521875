"""Tests of whole programs. CTest passes the build and source folders in the environment."""
import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

BUILD = Path(os.environ["BUILD_DIR"])
SOURCE = Path(os.environ["SOURCE_DIR"])
CLTOOL = BUILD / "cltool"
SPY = str(BUILD / "libopencl_spy.so")


def environment(variables):
    merged = {**os.environ, **variables}
    return {name: str(value) for name, value in merged.items() if value is not None}


class Case(unittest.TestCase):
    group = "cltool"  # The label in CTest.

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.dir = Path(folder.name)

    def start(self, *command, **variables):
        return subprocess.Popen([str(word) for word in command], cwd=self.dir, text=True,
                                env=environment(variables), stdin=subprocess.DEVNULL,
                                stdout=subprocess.PIPE, stderr=subprocess.PIPE)

    def run_program(self, *command, fails=False, **variables):
        process = self.start(*command, **variables)
        out, err = process.communicate(timeout=1200)
        self.assertEqual(process.returncode > 0, fails, out + err)
        self.assertGreaterEqual(process.returncode, 0, out + err)
        return subprocess.CompletedProcess(command, process.returncode, out, err)

    def cltool(self, words, *more, **options):
        return self.run_program(CLTOOL, *words.split(), *more, **options)

    def json(self, words, *more, **options):
        return json.loads(self.cltool(words, *more, "--json", **options).stdout)

    def refuses(self, part, words, *more, **variables):
        lines = self.cltool(words, *more, fails=True, **variables).stderr.splitlines()
        self.assertEqual(len(lines), 1, lines)
        self.assertIn(part, lines[0])

    def write(self, name, text):
        path = self.dir / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path
