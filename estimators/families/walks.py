"""Sums over walks that may revisit a vertex. Each partition of a walk's positions gives a template."""

from collections import Counter
from collections.abc import Mapping
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import Any

from ..core.inputs import integer
from ..core.limits import TooLarge, capped, most_steps
from .catalog import checked_length, walk
from .family import Family
from .partitions import fewest_partitions_given, partitions_given
from .template import Template
from .terms import Terms, merged

MOST_PARTITIONS = 150_000  # some seconds: closed walks of length 11, and non-backtracking ones of length 10


def nonbacktracking_walk(length: int, k: int = 2) -> Family:
    """Walks between two roots in which positions at most k steps apart hold different vertices.

    Parameters
    ----------
    length : int
        The number of steps.
    k : int, default 2
        With 1 a walk only never stays put, with 2 it never turns straight back, and with 3 it closes no triangle.
        From length - 1 on, it is self-avoiding.

    Returns
    -------
    Family
        An unordered family with two roots. Every walk counts once, so a template's weight is the number of walks
        that traverse it.

    Examples
    --------
    >>> [template.edges for template, _ in nonbacktracking_walk(4).templates if not template.is_multilinear]
    [((0, 1), (0, 1), (0, 2), (1, 2))]
    >>> nonbacktracking_walk(4, k=3) == walk(4)
    True
    """
    length, k = checked_length(length), integer("k", k)
    if k >= length - 1:
        return walk(length)
    return Walks.of(length, k, closed=False, name=f"nonbacktracking_walk({length}{'' if k == 2 else f', k={k}'})")


def closed_walk(length: int) -> Family:
    """The trace of Y^length, for symmetric Y with its diagonal taken as zero.

    Parameters
    ----------
    length : int
        The number of steps, at least 2.

    Returns
    -------
    Family
        An unordered family without roots.

    Examples
    --------
    >>> from estimators import cycle
    >>> closed_walk(3) == 6 * cycle(3)
    True
    """
    length = checked_length(length, minimum=2)
    return Walks.of(length, 1, closed=True, name=f"closed_walk({length})")


class Walks(Family):
    """A sum over walks, whose templates are listed only on demand."""

    length: int
    memory: int  # positions at most so many steps apart hold different vertices
    closed: bool

    @classmethod
    @lru_cache(maxsize=64)
    def of(cls, length: int, memory: int, closed: bool, name: str) -> Family:
        walks = cls._blank(order=2, roots=0 if closed else 2, ordered=False, name=name)
        walks.length, walks.memory, walks.closed = length, memory, closed
        return walks

    @property
    def vertices(self) -> int:
        return self.length if self.closed else self.length + 1

    @property
    def degree(self) -> int:
        return self.length

    @property
    def root_sorts(self) -> None:
        return None

    @cached_property
    def unusual(self) -> str | None:
        return None if self.closed and self.length == 3 else "a repeated edge"

    @cached_property
    def factored(self) -> Terms:
        conflicts = [set(range(max(t - self.memory, 0), t)) for t in range(self.vertices)]
        count = fewest_partitions_given(map(len, conflicts))
        if count > most_steps(MOST_PARTITIONS):
            raise TooLarge(
                f"{self} revisits its vertices in about {capped(count):.2g} ways, too many to list "
                f"(limit {most_steps(MOST_PARTITIONS):,.0f}): use a length of at most 10"
            )
        conflicts[-1].add(0)  # the roots differ, and so do the ends of a closed walk's last step
        traversed: Counter[tuple[tuple[tuple[int, ...], ...], int]] = Counter()
        for part in partitions_given(conflicts):
            traversed[self._steps(part), max(part) + 1] += 1
        return merged(
            (Template.of([(edge,) for edge in edges], vertices, self.roots), Fraction(walks))
            for (edges, vertices), walks in traversed.items()
        )

    def subs(self, values: Mapping[Any, Any]) -> Family:
        return self  # without listing its templates

    def _steps(self, part: tuple[int, ...]) -> tuple[tuple[int, ...], ...]:
        """The edges of the walk through these parts, with the roots numbered first."""
        if self.closed:
            visited = [*part, part[0]]
        else:
            exchanged = {1: part[-1], part[-1]: 1}
            visited = [exchanged.get(v, v) for v in part]
        return tuple(sorted(tuple(sorted(step)) for step in zip(visited, visited[1:], strict=False)))
