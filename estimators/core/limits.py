"""The limits on time and memory beyond which a request is refused before any work is done."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from .inputs import real

GIB = 2**30
_LARGEST_SHOWN = 1e300
# Limits are stated in floating-point operations of a matrix product; this many take as long as a microsecond of Python.
FLOPS_PER_MICROSECOND = 1e5
_MOST_MICROSECONDS = 1e290  # so that the flops are still a float


def capped(count: float) -> float:
    """A count that can be formatted as a float, even if it is an integer too large for one."""
    return min(count, _LARGEST_SHOWN)


class TooLarge(ValueError):
    """A request whose planned cost is beyond the limits, which `cost_limits` changes.

    It is a `ValueError`, and its message gives the cost and an alternative.

    Examples
    --------
    >>> from estimators import spiked_tensor
    >>> try:
    ...     spiked_tensor(1000, 5, lam=1)
    ... except TooLarge as refusal:
    ...     print(str(refusal).split(" needs ")[0])
    a tensor with 1000^5 entries
    """


@dataclass(frozen=True)
class Limits:
    flops: float = 1e13  # a few minutes of matrix products on a laptop
    memory: float = 4.0 * GIB  # bytes

    def allow(self, flops: float = 0, memory: float = 0) -> bool:
        return flops <= self.flops and memory <= self.memory


_limits: ContextVar[Limits | None] = ContextVar("limits", default=None)


def limits() -> Limits:
    """The limits in force."""
    return _limits.get() or Limits()


@contextmanager
def cost_limits(*, flops: float | None = None, memory: float | None = None) -> Iterator[None]:
    """Change the limits beyond which a request raises `TooLarge`, inside a `with` block.

    Parameters
    ----------
    flops : float, optional
        The most floating-point operations. By default the limit in force stays, which is at first 1e13.
    memory : float, optional
        The most bytes of memory. By default the limit in force stays, which is at first 4 GiB.

    Returns
    -------
    context manager
        It restores the earlier limits on leaving.

    Examples
    --------
    >>> from estimators import plan, walk
    >>> with cost_limits(flops=1e6):
    ...     plan(walk(3), 1000).fits
    False
    >>> plan(walk(3), 1000).fits
    True
    """
    flops = limits().flops if flops is None else real("flops", flops, above=0)
    memory = limits().memory if memory is None else real("memory", memory, above=0)
    token = _limits.set(Limits(flops, memory))
    try:
        yield
    finally:
        _limits.reset(token)


def afford(job: str, *, flops: float = 0, memory: float = 0, instead: str) -> None:
    """Raise `TooLarge` if `job` is beyond the limits; `instead` says what would fit."""
    limit = limits()
    if limit.allow(flops, memory):
        return
    flops, memory = capped(flops), capped(memory)
    over = []
    if flops > limit.flops:
        over.append(f"{flops:.2g} operations (limit {limit.flops:.2g})")
    if memory > limit.memory:
        over.append(f"{memory / GIB:.3g} GiB of memory (limit {limit.memory / GIB:.3g} GiB)")
    raise TooLarge(f"{job} needs {' and '.join(over)}: {instead}, or raise the limit with estimators.cost_limits")


def afford_steps(job: str, microseconds: float, instead: str) -> None:
    """Refuse a job by the time that it is planned to take in the interpreter."""
    afford(job, flops=min(microseconds, _MOST_MICROSECONDS) * FLOPS_PER_MICROSECOND, instead=instead)


def most_steps(by_default: int) -> float:
    """A limit on preparation in plain Python. It rises with the limit on operations, and never falls."""
    return by_default * max(limits().flops / Limits.flops, 1)
