"""Fixed spikes of any size, and exact averages over their distinct coordinates.

A spike is a sequence, or a mapping from each value to its multiplicity, which is how n reaches 10^12.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import accumulate, chain, islice, product, repeat
from math import comb, factorial, perm
from typing import Any

Spike = Sequence[Any] | Mapping[Any, int]


def spiky(n: int, height: int, peaks: int = 2) -> dict[int, int]:
    """A spike of squared norm n: first `peaks` entries of the given height, then ones, then zeros.

    >>> spiky(16, 2)
    {2: 2, 1: 8, 0: 6}
    """
    if peaks * height**2 > n:
        raise ValueError(f"{peaks} entries of {height} exceed the squared norm n = {n}")
    counts = Counter({height: peaks}) + Counter({1: n - peaks * height**2, 0: peaks * (height**2 - 1)})
    return dict(counts)


def uneven(n: int) -> tuple[Fraction, ...]:
    """A rational spike of squared norm n, with no two magnitudes alike, the largest first.

    >>> [str(value) for value in uneven(3)]
    ['7/5', '-1', '1/5']
    """
    sizes = [Fraction(1)] * (n % 2)
    for m in range(2, 2 + n // 2):  # turn (1, 1) by the angle of a Pythagorean triple
        a, b, c = 2 * m - 1, 2 * m * (m - 1), 2 * m * (m - 1) + 1
        sizes += [Fraction(b + a, c), Fraction(b - a, c)]
    return tuple(size * (-1) ** v for v, size in enumerate(sorted(sizes, reverse=True)))


def root_pairs(x: Mapping[Any, int]) -> Iterator[tuple[tuple[int, int], Fraction]]:
    """An ordered pair of distinct indices for each pair of values, and the share of all pairs that are like it."""
    n, starts = sum(x.values()), accumulate(x.values(), initial=0)
    for (i, first), (j, second) in product(list(zip(starts, x.values(), strict=False)), repeat=2):
        if count := first * (second - (i == j)):
            yield (i, j + (i == j)), Fraction(count, n * (n - 1))


def leading(x: Spike, count: int) -> list[Any]:
    """The first few entries."""
    return list(islice(chain.from_iterable(map(repeat, x, x.values())) if isinstance(x, Mapping) else x, count))


def peak(x: Spike) -> Any:
    """The largest squared entry."""
    return max(value**2 for value in x)


def without(x: Spike, first: int) -> Counter[Any]:
    """The entries that remain when the first few are taken away."""
    return Counter(x) - Counter(leading(x, first))


def moment_table(x: Spike, most: int) -> dict[tuple[int, int], Fraction]:
    """S[t1, t2] of Lemma 2.2 for t1 + t2 <= `most`: the mean of t1 squares times t2 fourth powers of distinct entries.

    The sums are the coefficients of the product of 1 + a x_v^2 + b x_v^4. Cost: most^4 for each distinct value.

    >>> moment_table([1, 2, 3], 2)[2, 0]
    Fraction(49, 3)
    """
    counts = Counter(x)
    sums: Counter[tuple[int, int]] = Counter({(0, 0): 1})
    for value, count in counts.items():
        sums, before = Counter(), sums
        for (t1, t2), total in before.items():
            for size in range(min(count, most - t1 - t2) + 1):
                for b in range(size + 1):
                    sums[t1 + size - b, t2 + b] += total * comb(count, size) * comb(size, b) * value ** (2 * (size + b))
    return {
        (t1, t2): Fraction(total * factorial(t1) * factorial(t2), perm(counts.total(), t1 + t2))
        for (t1, t2), total in sums.items()
    }


def elementary(x: Spike, degree: int) -> Any:
    """The elementary symmetric polynomial of the squared entries.

    >>> elementary([1, 2, 3], 2)
    49
    """
    e = [1] + [0] * degree
    for value, count in Counter(x).items():
        powers = [comb(count, t) * value ** (2 * t) for t in range(degree + 1)]
        e = [sum(e[d - t] * powers[t] for t in range(d + 1)) for d in range(degree + 1)]
    return e[degree]


def segment_mean(x: Spike, lam_squared: Any, steps: int, ends: tuple[int, int]) -> Fraction:
    """The averages of Lemma 2.5: over self-avoiding walks on x's entries, the product of 1 + lam^2 x_u^2 x_v^2.

    `ends` says, with 1 or 0, whether the first and the last vertex bring a factor x^2 of their own.
    """
    if Counter(x).total() <= steps:
        raise ValueError(f"a walk of {steps} steps needs more than {steps} vertices")
    # Expand edge by edge. A state is (squares so far, fourth powers so far, the squares owed by the current vertex).
    terms: dict[tuple[int, int, int], Any] = {(0, 0, ends[0]): 1}
    for step in range(steps + 1):
        choices = [(0, 1), (1, lam_squared)] if step < steps else [(ends[1], 1)]
        terms, before = Counter(), terms
        for (t1, t2, owed), coefficient in before.items():
            for taken, factor in choices:
                terms[t1 + (owed + taken == 1), t2 + (owed + taken == 2), taken] += coefficient * factor
    S = moment_table(x, steps + 1)
    return sum((coefficient * S[t1, t2] for (t1, t2, _), coefficient in terms.items()), Fraction())
