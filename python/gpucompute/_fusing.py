"""Within `fuse`, a result stays a formula until something needs its values."""
import contextlib
import functools
import math
import threading
import weakref
from collections.abc import Callable
from contextvars import ContextVar
from typing import TYPE_CHECKING, ParamSpec, TypeVar

from . import _core

if TYPE_CHECKING:
    from ._array import Array

Value = _core.Tensor | _core.Expr
View = Callable[[Value], Value]  # Of a tensor it gives a formula only where it has to copy.
Path = tuple[View, ...]  # From a result to a view of a view of it.
Parameters = ParamSpec("Parameters")
Returned = TypeVar("Returned")


class Pending:
    """A formula, and the arrays that are views of its result. They keep it alive."""

    def __init__(self, formula: _core.Expr, queue: _core.Queue) -> None:
        self.formula = formula
        self.queue = queue
        self.arrays: list[tuple[weakref.ref[Array], Path]] = []
        self.lock = threading.RLock()  # Any thread's write computes what a failed call left.

    def compute(self) -> None:
        """If that fails, the arrays are lost, since a write may now change what they stood for."""
        with self.lock:
            alive = [(array, path) for held, path in self.arrays if (array := held()) is not None]
            try:
                tensors = self._tensors_for(alive)
            except Exception as error:
                for array, _ in alive:
                    array._lose(type(error)(f"a fused array could not be computed: {error}"))
                self.arrays = []
                raise
            for (array, _), tensor in zip(alive, tensors, strict=True):
                array._value, array._pending = tensor, None
            self.arrays = []

    def _tensors_for(self, alive: list[tuple["Array", Path]]) -> list[_core.Tensor]:
        # One needs only its part. Several share memory, as they would have outside `fuse`.
        if len(alive) == 1 and alive[0][0].size <= math.prod(self.formula.shape):
            return [self.queue.eval(alive[0][0]._value)]
        made: dict[Path, _core.Tensor] = {}
        for _, path in alive:
            for steps in (path[:length] for length in range(len(path) + 1)):
                if steps not in made:
                    value = steps[-1](made[steps[:-1]]) if steps else self.formula
                    made[steps] = self.queue.eval(value) if isinstance(value, _core.Expr) else value
        return [made[path] for _, path in alive]


class Scope:
    """The outermost call of a fused function. A task that starts in it sees it even afterwards."""

    def __init__(self) -> None:
        self.formulas = weakref.WeakSet[Pending]()
        self.is_open = True

    def compute(self) -> None:
        for pending in list(self.formulas):
            pending.compute()


scope: ContextVar[Scope | None] = ContextVar("gpucompute.fuse", default=None)

# Of calls that raised. Most are temporaries, which only the traceback keeps alive.
_left_over = weakref.WeakSet[Pending]()
_left_over_lock = threading.Lock()


def compute_pending() -> None:
    """Call before any write, which must not change a result that came before it."""
    if _left_over:
        with _left_over_lock:
            for pending in list(_left_over):
                with contextlib.suppress(Exception):  # Its arrays raise it, if anyone uses them.
                    pending.compute()
            _left_over.clear()
    if (current := scope.get()) is not None:
        current.compute()


def fuse(function: Callable[Parameters, Returned]) -> Callable[Parameters, Returned]:
    """Runs a function's array operations as one graph, in few trips through memory.

    Its results are the same but for rounding. Only arrays that outlive the call are computed, each
    by itself. A write to any array first computes those that exist then.
    """

    @functools.wraps(function)
    def fused(*args: Parameters.args, **kwargs: Parameters.kwargs) -> Returned:
        if (outer := scope.get()) is not None and outer.is_open:
            return function(*args, **kwargs)
        token = scope.set(current := Scope())
        try:
            returned = function(*args, **kwargs)
            current.compute()
            return returned
        except BaseException:
            with _left_over_lock:
                _left_over.update(current.formulas)
            raise
        finally:
            current.is_open = False
            current.formulas.clear()
            scope.reset(token)

    return fused
