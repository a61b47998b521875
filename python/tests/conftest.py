import numpy as np
import pytest


@pytest.fixture
def random():
    """Makes NumPy arrays of a shape, the same in every run."""
    generator = np.random.default_rng(1)

    def draw(*shape, dtype="float32"):
        values = generator.uniform(-9, 9, shape)
        if np.dtype(dtype).kind == "c":
            values = values + 1j * generator.uniform(-9, 9, shape)
        return np.asarray(values).astype(dtype)

    return draw
