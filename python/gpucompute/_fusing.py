"""Within `fuse`, a result stays a formula until something needs its values."""
import functools
import weakref
from collections.abc import Callable
from contextvars import ContextVar
from typing import TYPE_CHECKING, ParamSpec, TypeVar

from . import _core

if TYPE_CHECKING:
    from ._array import Array

Value = _core.Tensor | _core.Expr
View = Callable[[Value], Value]  # Of a tensor it gives a formula only where it has to copy.
Parameters = ParamSpec("Parameters")
Returned = TypeVar("Returned")


class Pending:
    """A formula, and the arrays that are views of its result. They keep it alive."""

    def __init__(self, formula: _core.Expr, queue: _core.Queue) -> None:
        self.formula = formula
        self.queue = queue
        self.arrays: list[tuple[weakref.ref[Array], View]] = []

    def compute(self) -> None:
        alive = [(array, view) for held, view in self.arrays if (array := held()) is not None]
        # Several must share memory, as they would have outside `fuse`. One needs only its part.
        whole = self.queue.eval(self.formula) if len(alive) > 1 else self.formula
        for array, view in alive:
            value = view(whole)
            array._value = self.queue.eval(value) if isinstance(value, _core.Expr) else value
            array._pending = None
        self.arrays = []


scope: ContextVar[weakref.WeakSet[Pending] | None] = ContextVar("gpucompute.fuse", default=None)


def compute_pending() -> None:
    """Call before any write, which must not change a result that came before it."""
    for pending in list(scope.get() or ()):
        pending.compute()


def fuse(function: Callable[Parameters, Returned]) -> Callable[Parameters, Returned]:
    """Runs a function's array operations as one graph, in few trips through memory.

    Its results are the same but for rounding. Only arrays that outlive the call are computed, each
    by itself. A write to any array first computes those that exist then.
    """

    @functools.wraps(function)
    def fused(*args: Parameters.args, **kwargs: Parameters.kwargs) -> Returned:
        if scope.get() is not None:
            return function(*args, **kwargs)
        token = scope.set(weakref.WeakSet())
        try:
            return function(*args, **kwargs)
        finally:
            try:
                compute_pending()
            finally:
                scope.reset(token)

    return fused
