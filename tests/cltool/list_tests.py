"""Prints a line for each test in this folder: its name in CTest, and its name in unittest."""
import unittest
from pathlib import Path


def cases(suite):
    for test in suite:
        yield from cases(test) if isinstance(test, unittest.TestSuite) else [test]


for case in cases(unittest.defaultTestLoader.discover(str(Path(__file__).parent))):
    module, _, method = case.id().split(".")  # A file that fails to import stops it here.
    print(f"{case.group}/{module}/{method.removeprefix('test_')} {case.id()}")
