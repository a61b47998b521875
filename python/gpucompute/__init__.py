"""Arrays on any OpenCL device, after the array API standard. `fuse` makes them fast."""
# ruff: noqa: F401, F403
from math import e as e
from math import inf as inf
from math import nan as nan
from math import pi as pi

from . import _core, _dtypes
from . import fft as fft
from . import scipy_fft as scipy_fft
from ._array import API_VERSIONS as _API_VERSIONS
from ._array import Array as Array
from ._creation import *
from ._device import *
from ._elementwise import *
from ._fusing import fuse as fuse
from ._inspection import *
from ._kernels import *
from ._manipulation import *
from ._products import *
from ._pyopencl import *
from ._searching import *
from ._statistics import *

__version__ = _core.version().split()[1]
__array_api_version__ = _API_VERSIONS[-1]
newaxis = None

(bool, int8, int16, int32, int64, uint8, uint16, uint32, uint64,
 float16, float32, float64, complex64, complex128) = _dtypes.ALL
