"""Transforms: the array API standard's `fft` extension, and more of scipy.fft."""
import operator
from collections.abc import Callable
from typing import Literal, Protocol

from numpy.typing import DTypeLike

from . import _core
from ._arguments import Ints, as_ints, choice
from ._array import Array, as_array, result
from ._core import next_fast_len
from ._device import DeviceLike, as_device
from ._dtypes import as_dtype
from ._fusing import Value

__all__ = ["dct", "dctn", "dst", "dstn", "fft", "fft2", "fftfreq", "fftn", "fftshift", "hfft",
           "hfft2", "hfftn", "idct", "idctn", "idst", "idstn", "ifft", "ifft2", "ifftn",
           "ifftshift", "ihfft", "ihfft2", "ihfftn", "irfft", "irfft2", "irfftn", "next_fast_len",
           "rfft", "rfft2", "rfftfreq", "rfftn"]

Norm = Literal["backward", "ortho", "forward"] | None
Fourier = Callable[[Value, tuple[int, ...], tuple[int, ...], _core.Norm], _core.Expr]
_OPPOSITE = {_core.Norm.backward: _core.Norm.forward, _core.Norm.forward: _core.Norm.backward}


class Transform1D(Protocol):
    def __call__(self, x: Array, /, *, n: int | None = None, axis: int = -1,
                 norm: Norm = "backward") -> Array: ...


class TransformND(Protocol):
    def __call__(self, x: Array, /, *, s: Ints | None = None, axes: Ints | None = ...,
                 norm: Norm = "backward") -> Array: ...


class Trigonometric1D(Protocol):
    def __call__(self, x: Array, /, *, type: int = 2, n: int | None = None, axis: int = -1,
                 norm: Norm = "backward") -> Array: ...


class TrigonometricND(Protocol):
    def __call__(self, x: Array, /, *, type: int = 2, s: Ints | None = None,
                 axes: Ints | None = None, norm: Norm = "backward") -> Array: ...


def _transform(function: Fourier, x: Array, s: Ints | None, axes: Ints | None, norm: Norm) -> Array:
    x = as_array(x)
    sizes = () if s is None else as_ints(s)
    count = x.ndim if s is None else len(sizes)
    chosen = tuple(range(-count, 0)) if axes is None else as_ints(axes)
    if not chosen:
        raise ValueError(f"there is no axis to transform in an array of shape {x.shape}")
    if s is not None and len(sizes) != len(chosen):
        raise ValueError(f"the lengths {sizes} and the axes {chosen} must pair up")
    scaling = choice(_core.Norm, "backward" if norm is None else norm, "norm")
    return result(function(x._value, chosen, sizes, scaling), x.device)


def _length(n: int | None) -> int | None:
    if n is not None and n < 1:
        raise ValueError(f"n is {n}, and must be at least 1")
    return n


def _name(name: str, doc: str, *forms: tuple[Callable[..., Array], str, str]) -> None:
    for form, suffix, where in forms:
        form.__name__ = form.__qualname__ = name + suffix
        form.__doc__ = f"{doc}, {where}, as in scipy.fft."


def _fourier(name: str, function: Fourier, doc: str
             ) -> tuple[Transform1D, TransformND, TransformND]:
    def one(x: Array, /, *, n: int | None = None, axis: int = -1, norm: Norm = "backward") -> Array:
        return _transform(function, x, _length(n), operator.index(axis), norm)

    def two(x: Array, /, *, s: Ints | None = None, axes: Ints | None = (-2, -1),
            norm: Norm = "backward") -> Array:
        return _transform(function, x, s, axes, norm)

    def many(x: Array, /, *, s: Ints | None = None, axes: Ints | None = None,
             norm: Norm = "backward") -> Array:
        return _transform(function, x, s, axes, norm)

    _name(name, doc, (one, "", "along one axis"), (two, "2", "along two axes"),
          (many, "n", "by default along all axes"))
    return one, two, many


def _trigonometric(core: Callable[[Value, _core.DctOptions], _core.Expr], doc: str
                   ) -> tuple[Trigonometric1D, TrigonometricND]:
    def many(x: Array, /, *, type: int = 2, s: Ints | None = None, axes: Ints | None = None,
             norm: Norm = "backward") -> Array:
        return _transform(lambda values, *how: core(values, _core.DctOptions.of(type, *how)),
                          x, s, axes, norm)

    def one(x: Array, /, *, type: int = 2, n: int | None = None, axis: int = -1,
            norm: Norm = "backward") -> Array:
        return many(x, type=type, s=_length(n), axes=operator.index(axis), norm=norm)

    _name(core.__name__, doc, (one, "", "along one axis"), (many, "n", "by default along all axes"))
    return one, many


def _plain(core: Callable[[Value, _core.FftOptions], _core.Expr]) -> Fourier:
    return lambda x, axes, sizes, norm: core(x, _core.FftOptions.of(axes, sizes, norm))


def _hfft(x: Value, axes: tuple[int, ...], sizes: tuple[int, ...], norm: _core.Norm) -> _core.Expr:
    return _plain(_core.irfft)(_core.conj(x), axes, sizes, _OPPOSITE.get(norm, norm))


def _ihfft(x: Value, axes: tuple[int, ...], sizes: tuple[int, ...], norm: _core.Norm) -> _core.Expr:
    return _core.conj(_plain(_core.rfft)(x, axes, sizes, _OPPOSITE.get(norm, norm)))


fft, fft2, fftn = _fourier("fft", _plain(_core.fft), "The Fourier transform")
ifft, ifft2, ifftn = _fourier("ifft", _plain(_core.ifft), "The inverse Fourier transform")
rfft, rfft2, rfftn = _fourier("rfft", _plain(_core.rfft), "Half the spectrum of real values")
irfft, irfft2, irfftn = _fourier("irfft", _plain(_core.irfft), "Real values from half a spectrum")
hfft, hfft2, hfftn = _fourier("hfft", _hfft, "The real spectrum of half a Hermitian signal")
ihfft, ihfft2, ihfftn = _fourier("ihfft", _ihfft, "Half the Hermitian signal of a real spectrum")
dct, dctn = _trigonometric(_core.dct, "The cosine transform")
idct, idctn = _trigonometric(_core.idct, "The inverse cosine transform")
dst, dstn = _trigonometric(_core.dst, "The sine transform")
idst, idstn = _trigonometric(_core.idst, "The inverse sine transform")


def fftfreq(n: int, /, *, d: float = 1.0, dtype: DTypeLike | None = None,
            device: DeviceLike = None) -> Array:
    """The frequency of each bin of fft(), for `n` samples that lie `d` apart."""
    device = as_device(device)
    return result(_core.fftfreq(n, d, device._real if dtype is None else as_dtype(dtype)), device)


def rfftfreq(n: int, /, *, d: float = 1.0, dtype: DTypeLike | None = None,
             device: DeviceLike = None) -> Array:
    """The same for the bins of rfft()."""
    device = as_device(device)
    return result(_core.rfftfreq(n, d, device._real if dtype is None else as_dtype(dtype)), device)


def _shift(core: Callable[[Value, tuple[int, ...]], _core.Expr], x: Array,
           axes: Ints | None) -> Array:
    x = as_array(x)
    chosen = tuple(range(x.ndim)) if axes is None else as_ints(axes)
    return result(core(x._value, chosen) if chosen else _core.cast(x._value, x.dtype), x.device)


def fftshift(x: Array, /, *, axes: Ints | None = None) -> Array:
    """Moves frequency 0 to the middle of the axes, by default of all."""
    return _shift(_core.fftshift, x, axes)


def ifftshift(x: Array, /, *, axes: Ints | None = None) -> Array:
    """Undoes fftshift(), for odd lengths too."""
    return _shift(_core.ifftshift, x, axes)
