"""Fixed spikes of any size, and exact averages over their distinct coordinates.

A spike is a sequence, or a mapping from each value to its multiplicity, which is how n reaches 10^12.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import partial
from itertools import accumulate, chain, islice, product, repeat
from math import comb, factorial, isqrt, perm
from typing import Any

Spike = Sequence[Any] | Mapping[Any, int]


def spiky(n: int, height: int, peaks: int = 2) -> dict[int, int]:
    """A spike of squared norm n: first `peaks` entries of the given height, then ones, then zeros.

    >>> spiky(16, 2)
    {2: 2, 1: 8, 0: 6}
    """
    ones = n - peaks * height**2
    if ones < 0:
        raise ValueError(f"{peaks} entries of {height} exceed the squared norm n = {n}")
    zeros = n - peaks - ones
    # Adding counters drops a value that never occurs, and counts peaks of height 1 among the ones.
    return dict(Counter({height: peaks}) + Counter({1: ones, 0: zeros}))


def uneven(n: int) -> tuple[Fraction, ...]:
    """A rational spike of squared norm n, with no two magnitudes alike, the largest first.

    >>> [str(value) for value in uneven(3)]
    ['7/5', '-1', '1/5']
    """
    magnitudes = [Fraction(1)] if n % 2 else []
    for m in range(2, 2 + n // 2):
        # Turning (1, 1) by the angle of a Pythagorean triple keeps it rational, and of squared norm 2.
        a = 2 * m - 1
        b = 2 * m * (m - 1)
        c = b + 1
        magnitudes += [Fraction(b + a, c), Fraction(b - a, c)]
    magnitudes.sort(reverse=True)
    return tuple((-1) ** v * magnitude for v, magnitude in enumerate(magnitudes))


def flat(n: int) -> dict[int, int]:
    """The spike of n ones."""
    return {1: n}


def peaked(n: int) -> dict[int, int]:
    """A spike whose first two entries are n^(1/4): far from flat, and well within the hypothesis of Lemma 2.1."""
    return spiky(n, height=isqrt(isqrt(n)))


def too_peaked(n: int) -> dict[int, int]:
    """A spike whose first entry is √n / 2, which breaks the hypothesis ‖x‖∞² = n^(1 − Ω(1))."""
    return spiky(n, height=isqrt(n) // 2, peaks=1)


def half_in_one(n: int) -> dict[int, int]:
    """A spike whose first entry holds up to half of the squared norm."""
    return spiky(n, height=isqrt(n // 2), peaks=1)


# Of squared norm n = 18. With V its zeros, it attains the upper bounds of Lemmas 2.2 and 2.5.
FLAT_OUTSIDE_V: dict[Any, int] = {0: 10, Fraction(3, 2): 8}

NAMED_SPIKES: dict[str, Callable[[int], Spike]] = {"flat": flat, "uneven": uneven, "spiky": half_in_one}


def for_spike(spike: Callable[[int], Spike], function: Callable[..., Any]) -> Callable[..., Any]:
    """A function of x as a function of n, through x = spike(n). Its other arguments stay as they are.

    >>> for_spike(peaked, largest_square)(10**4)
    100
    """
    return partial(_at_spike, spike, function)


def _at_spike(spike: Callable[[int], Spike], function: Callable[..., Any], n: int, **others: Any) -> Any:
    """The function at x = spike(n)."""
    return function(spike(n), **others)


def for_named_spike(function: Callable[..., Any]) -> Callable[..., Any]:
    """A function of x as a function of n and `spike`, which is one of the names in NAMED_SPIKES."""
    return partial(_at_named_spike, function)


def _at_named_spike(function: Callable[..., Any], n: int, spike: str, **others: Any) -> Any:
    """The function at the spike of that name and size."""
    return function(NAMED_SPIKES[spike](n), **others)


def dimension(x: Spike) -> int:
    """n, the number of entries of x."""
    return sum(x.values()) if isinstance(x, Mapping) else len(x)


def root_pairs(x: Mapping[Any, int]) -> Iterator[tuple[tuple[int, int], Fraction]]:
    """An ordered pair of distinct indices for each pair of values, and the share of all pairs that are like it."""
    n = dimension(x)
    starts = accumulate(x.values(), initial=0)
    runs = list(zip(starts, x.values(), strict=False))  # for each value, its first index and its multiplicity
    for (i, like_i), (j, like_j) in product(runs, repeat=2):
        if i != j:
            yield (i, j), Fraction(like_i * like_j, n * (n - 1))
        elif like_i > 1:
            yield (i, i + 1), Fraction(like_i * (like_i - 1), n * (n - 1))


def leading(x: Spike, count: int) -> list[Any]:
    """The first `count` entries of x."""
    if isinstance(x, Mapping):
        entries = chain.from_iterable(repeat(value, multiplicity) for value, multiplicity in x.items())
        return list(islice(entries, count))
    return list(x[:count])


def largest_square(x: Spike) -> Any:
    """‖x‖∞², the largest squared entry."""
    return max(value**2 for value in x)


def without(x: Spike, first: int) -> Counter[Any]:
    """The entries of x outside V, where V holds the `first` indices."""
    return Counter(x) - Counter(leading(x, first))


def moment_table(x: Spike, most: int) -> dict[tuple[int, int], Fraction]:
    """S[t1, t2] of Lemma 2.2 for t1 + t2 <= `most`: the mean of t1 squares times t2 fourth powers of distinct entries.

    The sums are the coefficients of the product of 1 + a x_v^2 + b x_v^4. Cost: most^4 for each distinct value.

    >>> moment_table([1, 2, 3], 2)[2, 0]
    Fraction(49, 3)
    """
    sums: Counter[tuple[int, int]] = Counter({(0, 0): 1})
    for value, count in Counter(x).items():
        before, sums = sums, Counter()
        for (t1, t2), total in before.items():
            room = min(count, most - t1 - t2)
            for chosen in range(room + 1):  # so many entries of this value enter the product
                for fourths in range(chosen + 1):
                    squares = chosen - fourths
                    ways = comb(count, chosen) * comb(chosen, fourths)
                    sums[t1 + squares, t2 + fourths] += total * ways * value ** (2 * squares + 4 * fourths)

    n = dimension(x)
    table = {}
    for (t1, t2), total in sums.items():
        orders = factorial(t1) * factorial(t2)
        table[t1, t2] = Fraction(total * orders, perm(n, t1 + t2))
    return table


def elementary(x: Spike, degree: int) -> Any:
    """e_degree(x₁², …, xₙ²), the elementary symmetric polynomial of the squared entries.

    >>> elementary([1, 2, 3], 2)
    49
    """
    e = [1] + [0] * degree  # the coefficients of the product of 1 + z x_v², over the entries so far
    for value, count in Counter(x).items():
        factor = [comb(count, t) * value ** (2 * t) for t in range(degree + 1)]  # (1 + z value²)^count
        e = [sum(e[d - t] * factor[t] for t in range(d + 1)) for d in range(degree + 1)]
    return e[degree]


def mean_of_squares(x: Spike, t: int) -> Fraction:
    """e_t / C(n, t): the mean of the product of t squares of distinct entries.

    >>> mean_of_squares([1, 2, 3], 2)
    Fraction(49, 3)
    """
    return Fraction(elementary(x, t), comb(dimension(x), t))


def segment_mean(x: Spike, lam_squared: Any, steps: int, ends: tuple[int, int]) -> Fraction:
    """The averages of Lemma 2.5: over self-avoiding walks ξ, the mean of x_first^(2a) x_last^(2b) ∏ (1 + λ² x_u² x_v²).

    `ends` holds the exponents (a, b), each 0 or 1.
    """
    if dimension(x) <= steps:
        raise ValueError(f"a walk of {steps} steps needs more than {steps} vertices")
    a, b = ends
    # Expand vertex by vertex. The factors before and after a vertex each give it x² to the power 0 or 1.
    edge = {0: 1, 1: lam_squared}
    end = {b: 1}
    # A term is known by (squares so far, fourth powers so far, the power that the factor before gives).
    terms: dict[tuple[int, int, int], Any] = {(0, 0, a): 1}
    for factor in [edge] * steps + [end]:
        expanded: dict[tuple[int, int, int], Any] = Counter()
        for (t1, t2, before), coefficient in terms.items():
            for after, weight in factor.items():
                if before + after == 2:
                    term = (t1, t2 + 1, after)
                elif before + after == 1:
                    term = (t1 + 1, t2, after)
                else:
                    term = (t1, t2, after)
                expanded[term] += coefficient * weight
        terms = expanded
    S = moment_table(x, steps + 1)
    return sum((coefficient * S[t1, t2] for (t1, t2, _), coefficient in terms.items()), Fraction())
