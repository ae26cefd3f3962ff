"""Timing and peak memory, and the row in which a benchmark reports them."""

import time
import tracemalloc
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple


@dataclass(frozen=True)
class Row:
    """One figure beside its target. A benchmark module has a function `rows()` that yields these."""

    job: str
    value: float
    unit: str  # such as "x u-stats", "products" or "GB"
    at_least: float | None = None
    at_most: float | None = None
    detail: str = ""  # the raw times behind a ratio

    @property
    def met(self) -> bool:
        return (self.at_least is None or self.value >= self.at_least) and (
            self.at_most is None or self.value <= self.at_most
        )


class Job(NamedTuple):
    """One line of the survey."""

    name: str
    sizes: tuple[int, int, int]
    make: Callable[[int], Any]  # the input, from its size
    run: Callable[[Any], object]
    baseline: tuple[str, Callable[[Any], object]]


def seconds(job: Callable[[], object], budget: float = 1.0) -> float:
    """The best time of a call. Calls repeat for `budget` seconds, and twice at least, so caches are warm."""
    times: list[float] = []
    while len(times) < 2 or (sum(times[1:]) < budget and len(times) < 1000):
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return min(times)


def peak_bytes(job: Callable[[], object]) -> int:
    """The most memory that the call holds at once, as NumPy and Python report it."""
    tracemalloc.start()
    try:
        job()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
