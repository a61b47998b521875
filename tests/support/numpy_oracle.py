"""Runs the steps that a NumPy fixture has written down, and prints where NumPy disagrees."""

import json
import sys
import warnings
from pathlib import Path

import numpy as np

folder = Path(sys.argv[1])
names = {"np": np}


def load(view):
    stored = np.load(folder / view["file"])
    strides = [stride * stored.itemsize for stride in view["strides"]]
    return np.lib.stride_tricks.as_strided(stored[view["offset"]:], view["shape"], strides)


def agree(actual, expected, ulps, floor):
    """With no ulps, even the signs of zeros must."""
    if expected.dtype.kind not in "fc":
        return actual == expected
    size = np.abs(np.nan_to_num(expected, posinf=0, neginf=0).astype(np.clongdouble))
    limits = np.finfo(expected.dtype)
    allowed = ulps * (limits.eps * np.maximum(size, floor) + limits.smallest_subnormal)
    good = np.ones(expected.shape, bool)
    for part in (np.real, np.imag):
        a, b = part(actual), part(expected)
        close = np.abs(a - b) <= allowed if ulps else np.False_
        same = (a == b) & (np.signbit(a) == np.signbit(b))
        good &= close | same | (np.isnan(a) & np.isnan(b))
    return good


def objection(step):
    try:
        expected = eval(step["python"], names)
    except (TypeError, ValueError, IndexError, OverflowError) as error:
        return None if "refusal" in step else f"NumPy refuses it: {error}"
    if "refusal" in step:
        return f"only the library refuses it: {step['refusal']}"
    if "text" in step:
        return None if step["text"] == expected else f"it is\n{step['text']}\nand not\n{expected}"
    actual, expected = load(step["actual"]), np.asarray(expected)
    if (actual.dtype, actual.shape) != (expected.dtype, expected.shape):
        return f"it is {actual.dtype} {actual.shape}, and not {expected.dtype} {expected.shape}"
    wrong = np.argwhere(~agree(actual, expected, step["ulps"], step["floor"]))
    if len(wrong) == 0:
        return None
    first = [f"{at.tolist()} is {actual[tuple(at)]!r}, and not {expected[tuple(at)]!r}"
             for at in wrong[:3]]
    return f"{len(wrong)} of {actual.size} differ: " + "; ".join(first)


warnings.simplefilter("ignore")
assert int(np.__version__.split(".")[0]) >= 2, "the oracle is NumPy 2, which ci/setup installs"
failures = 0
for step in json.loads((folder / "steps.json").read_text()):
    if "name" in step:
        names[step["name"]] = load(step["value"])
    elif "statement" in step:
        exec(step["statement"], names)
    elif problem := objection(step):
        failures += 1
        used = compile(step["python"], "", "eval").co_names
        inputs = [f"{name}: {value.dtype} {value.shape}" for name, value in names.items()
                  if isinstance(value, np.ndarray) and name in used]
        print(f"{step['python']} with {', '.join(inputs)}: {problem}")
sys.exit(failures != 0)
