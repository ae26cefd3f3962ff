"""The limits on time and memory beyond which a request is refused before any work is done."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from .inputs import real


class TooLarge(ValueError):
    """A request whose planned cost is beyond the limits. The message gives the cost and an alternative."""


@dataclass(frozen=True)
class Limits:
    flops: float = 1e13  # a few minutes of matrix products on a laptop
    memory: float = 4 * 2.0**30  # bytes

    def allow(self, flops: float = 0, memory: float = 0) -> bool:
        return flops <= self.flops and memory <= self.memory


_limits: ContextVar[Limits | None] = ContextVar("limits", default=None)


def limits() -> Limits:
    """The limits in force."""
    return _limits.get() or Limits()


@contextmanager
def cost_limits(*, flops: float | None = None, memory: float | None = None) -> Iterator[None]:
    """Change the limit on floating-point operations, or on bytes of memory, inside a `with` block."""
    token = _limits.set(
        Limits(
            limits().flops if flops is None else real("flops", flops, above=0),
            limits().memory if memory is None else real("memory", memory, above=0),
        )
    )
    try:
        yield
    finally:
        _limits.reset(token)


def afford(job: str, *, flops: float = 0, memory: float = 0, instead: str) -> None:
    """Raise `TooLarge` if `job` is beyond the limits; `instead` says what would fit."""
    limit = limits()
    if limit.allow(flops, memory):
        return
    flops, memory = min(flops, 1e300), min(memory, 1e300)  # counts may be integers too large for a float
    over = []
    if flops > limit.flops:
        over.append(f"{flops:.2g} operations (limit {limit.flops:.2g})")
    if memory > limit.memory:
        over.append(f"{memory / 2**30:.3g} GiB of memory (limit {limit.memory / 2**30:.3g} GiB)")
    raise TooLarge(f"{job} needs {' and '.join(over)}: {instead}, or raise the limit with estimators.cost_limits")


def most_steps(by_default: int) -> float:
    """A limit on preparation in plain Python. It rises with the limit on operations, and never falls."""
    return by_default * max(limits().flops / Limits.flops, 1)
