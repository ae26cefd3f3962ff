"""The partitions of some positions in which given pairs stay apart."""

from collections.abc import Collection, Iterable, Iterator, Sequence

Partition = tuple[int, ...]  # the number of each position's part, with the parts in order of appearance

_COUNTLESS = 1e200  # counts of partitions stop here, so that they stay within the range of floats


def partitions_given(conflicts: Sequence[Collection[int]]) -> Iterator[Partition]:
    """Every partition in which no position shares its part with the earlier ones that `conflicts` lists for it.

    >>> list(partitions_given([[], [0], [1]]))
    [(0, 1, 0), (0, 1, 2)]
    """

    def extend(part: Partition, parts: int) -> Iterator[Partition]:
        if len(part) == len(conflicts):
            yield part
            return
        taken = {part[u] for u in conflicts[len(part)]}
        for k in range(parts + 1):
            if k not in taken:
                yield from extend((*part, k), max(parts, k + 1))

    return extend((), 0)


def fewest_partitions_given(conflicts: Iterable[int]) -> float:
    """A lower bound on their number, from how many conflicts each position has; exact if those are chordal.

    It follows the recurrence for Stirling numbers.
    """
    ways = [1.0]  # by the number of parts
    for earlier in conflicts:
        joined = [count * max(parts - earlier, 0) for parts, count in enumerate(ways)]
        alone = [0.0, *ways]  # the position starts a part of its own
        ways = [min(a + b, _COUNTLESS) for a, b in zip([*joined, 0.0], alone, strict=True)]
    return sum(ways)
