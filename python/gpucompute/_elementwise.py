"""Functions of each element."""
import math
from collections.abc import Callable

from numpy.typing import DTypeLike

from . import _core
from ._array import Array, Binary, Operand, as_array, device_of, result, value_of
from ._dtypes import as_dtype
from ._fusing import Value

__all__ = ["abs", "acos", "acosh", "add", "angle", "apply", "asin", "asinh", "atan", "atan2",
           "atanh", "bitwise_and", "bitwise_invert", "bitwise_left_shift", "bitwise_or",
           "bitwise_right_shift", "bitwise_xor", "ceil", "clip", "conj", "copysign", "cos", "cosh",
           "divide", "equal", "exp", "expm1", "floor", "floor_divide", "greater", "greater_equal",
           "hypot", "imag", "isfinite", "isinf", "isnan", "less", "less_equal", "log", "log10",
           "log1p", "log2", "logaddexp", "logical_and", "logical_not", "logical_or", "logical_xor",
           "maximum", "minimum", "multiply", "negative", "nextafter", "not_equal", "positive",
           "pow", "real", "reciprocal", "remainder", "round", "sign", "signbit", "sin", "sinh",
           "sqrt", "square", "subtract", "tan", "tanh", "trunc", "where"]

_RANGES = {"b": (False, True), "i": (-2**63, 2**63 - 1), "u": (0, 2**64 - 1)}


def _unary(core: Callable[[Value], _core.Expr], doc: str) -> Callable[[Operand], Array]:
    def function(x: Operand, /) -> Array:
        x = as_array(x)
        return result(core(x._value), x._device)

    function.__name__ = function.__qualname__ = core.__name__
    function.__doc__ = doc
    return function


def _binary(core: Binary, doc: str) -> Callable[[Operand, Operand], Array]:
    def function(x1: Operand, x2: Operand, /) -> Array:
        device = device_of(x1, x2)
        return result(core(value_of(x1, device), value_of(x2, device)), device)

    function.__name__ = function.__qualname__ = core.__name__
    function.__doc__ = doc
    return function


abs = _unary(_core.abs, "The magnitude.")
acos = _unary(_core.acos, "The inverse cosine.")
acosh = _unary(_core.acosh, "The inverse hyperbolic cosine.")
angle = _unary(_core.angle, "The phase in radians, from -pi to pi.")
asin = _unary(_core.asin, "The inverse sine.")
asinh = _unary(_core.asinh, "The inverse hyperbolic sine.")
atan = _unary(_core.atan, "The inverse tangent.")
atanh = _unary(_core.atanh, "The inverse hyperbolic tangent.")
bitwise_invert = _unary(_core.bitwise_invert, "`~x`.")
ceil = _unary(_core.ceil, "Rounds up.")
conj = _unary(_core.conj, "The complex conjugate.")
cos = _unary(_core.cos, "The cosine.")
cosh = _unary(_core.cosh, "The hyperbolic cosine.")
exp = _unary(_core.exp, "e to the power `x`.")
expm1 = _unary(_core.expm1, "`exp(x) - 1`, accurate near 0.")
floor = _unary(_core.floor, "Rounds down.")
imag = _unary(_core.imag, "The imaginary part, as a new array.")
isfinite = _unary(_core.isfinite, "Whether no part is infinite or NaN.")
isinf = _unary(_core.isinf, "Whether a part is infinite.")
isnan = _unary(_core.isnan, "Whether a part is NaN.")
log = _unary(_core.log, "The natural logarithm.")
log10 = _unary(_core.log10, "The logarithm to the base 10.")
log1p = _unary(_core.log1p, "`log(1 + x)`, accurate near 0.")
log2 = _unary(_core.log2, "The logarithm to the base 2.")
logical_not = _unary(_core.logical_not, "Whether the value is zero.")
negative = _unary(_core.negative, "`-x`.")
positive = _unary(_core.positive, "`+x`.")
real = _unary(_core.real, "The real part, as a new array.")
reciprocal = _unary(_core.reciprocal, "`1 / x`, in the same dtype.")
round = _unary(_core.round, "Rounds to a whole number, halves to an even one.")
sign = _unary(_core.sign, "-1, 0 or 1, and `x / abs(x)` of a complex value.")
signbit = _unary(_core.signbit, "Whether the sign is negative, as that of -0.0 is.")
sin = _unary(_core.sin, "The sine.")
sinh = _unary(_core.sinh, "The hyperbolic sine.")
sqrt = _unary(_core.sqrt, "The square root.")
square = _unary(_core.square, "`x * x`.")
tan = _unary(_core.tan, "The tangent.")
tanh = _unary(_core.tanh, "The hyperbolic tangent.")
trunc = _unary(_core.trunc, "Rounds towards zero.")

add = _binary(_core.add, "`x1 + x2`.")
atan2 = _binary(_core.atan2, "The angle of the point with y = `x1` and x = `x2`.")
bitwise_and = _binary(_core.bitwise_and, "`x1 & x2`.")
bitwise_left_shift = _binary(_core.bitwise_left_shift, "`x1 << x2`.")
bitwise_or = _binary(_core.bitwise_or, "`x1 | x2`.")
bitwise_right_shift = _binary(_core.bitwise_right_shift, "`x1 >> x2`.")
bitwise_xor = _binary(_core.bitwise_xor, "`x1 ^ x2`.")
copysign = _binary(_core.copysign, "The magnitude of `x1` with the sign of `x2`.")
divide = _binary(_core.divide, "`x1 / x2`.")
equal = _binary(_core.equal, "`x1 == x2`.")
floor_divide = _binary(_core.floor_divide, "`x1 // x2`.")
greater = _binary(_core.greater, "`x1 > x2`.")
greater_equal = _binary(_core.greater_equal, "`x1 >= x2`.")
hypot = _binary(_core.hypot, "`sqrt(x1**2 + x2**2)`, with no overflow on the way.")
less = _binary(_core.less, "`x1 < x2`.")
less_equal = _binary(_core.less_equal, "`x1 <= x2`.")
logaddexp = _binary(_core.logaddexp, "`log(exp(x1) + exp(x2))`, with no overflow on the way.")
logical_and = _binary(_core.logical_and, "Whether neither is zero.")
logical_or = _binary(_core.logical_or, "Whether either is not zero.")
logical_xor = _binary(_core.logical_xor, "Whether just one is not zero.")
maximum = _binary(_core.maximum, "The larger, or NaN if either is.")
minimum = _binary(_core.minimum, "The smaller, or NaN if either is.")
multiply = _binary(_core.multiply, "`x1 * x2`.")
nextafter = _binary(_core.nextafter, "The value next to `x1` on the side of `x2`.")
not_equal = _binary(_core.not_equal, "`x1 != x2`.")
pow = _binary(_core.pow, "`x1 ** x2`.")
remainder = _binary(_core.remainder, "`x1 % x2`, which takes the sign of `x2`.")
subtract = _binary(_core.subtract, "`x1 - x2`.")


def where(condition: Operand, x1: Operand, x2: Operand, /) -> Array:
    """`x1` where the condition is true, and `x2` elsewhere."""
    device = device_of(condition, x1, x2)
    return result(_core.where(*(value_of(one, device) for one in (condition, x1, x2))), device)


def clip(x: Array, /, min: Operand | None = None, max: Operand | None = None) -> Array:
    """Moves values into a range, which may be open. Bounds of the same kind keep the dtype."""
    x = as_array(x)
    lowest, highest = _RANGES.get(x.dtype.kind, (-math.inf, math.inf))
    clipped = _core.clip(x._value, lowest if min is None else value_of(min, x.device),
                         highest if max is None else value_of(max, x.device))
    if x.dtype.kind == "f" or clipped.dtype.kind in "iu":
        clipped = _core.cast(clipped, x.dtype)
    return result(clipped, x.device)


def apply(formula: str, /, *arguments: Operand, dtype: DTypeLike) -> Array:
    """An OpenCL C expression over `$0`, `$1`, ... for each element. It fuses as any other does."""
    device = device_of(*arguments)
    values = [value_of(argument, device) for argument in arguments]
    return result(_core.apply(formula, as_dtype(dtype), values), device)
