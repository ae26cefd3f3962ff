"""Looking for the argument of a polynomial certificate.

The idea is one step: for x ≥ a, put x = a + m and see that no coefficient is negative. If some are, raise a, and treat
the integers that this passes over one by one. No choice is ever taken back, so a failure is quick.
"""

from collections.abc import Iterator
from fractions import Fraction
from math import ceil
from typing import Any

from .checker import Case, Poly, in_powers_of, scaled

Move = tuple[str, int, Any]

MOST_SPLITS = 14  # along one branch. Doubling and then halving, they take about 100 integers one by one.


def argument(case: Case, splits: int = 0) -> list[Any] | None:
    """An argument that `Case.follows` accepts, if one is found."""
    if case.is_settled():
        return []
    move = next(_changes_of_variable(case), None)
    if move is None and splits < MOST_SPLITS:
        move, splits = _split(case, turn=splits), splits + 1
    if move is None:
        return None
    found: list[Any] = list(move)
    for branch in case.after(*move):
        if (rest := argument(branch, splits)) is None:
            return None
        found.append(rest)
    return found


def _is_nonnegative(case: Case, x: int) -> bool:
    return case.is_evident(case.ring.variables[x], False)


def _changes_of_variable(case: Case) -> Iterator[Move]:
    """The moves that turn a fact into the sign of a variable, and lose no such sign. Simple facts come first."""
    for x, variable in enumerate(case.ring.variables):
        if (variable, False) in case.facts and (scaled(-1, variable), False) in case.facts:
            yield "zero", x, None
    for number, (fact, strict) in sorted(enumerate(case.facts), key=lambda item: len(item[1][0])):
        if case.is_evident(fact, strict):
            continue
        for x, rest, slope in _linear_parts(case, fact):
            is_lower_bound = slope > 0 and case.is_evident(scaled(-1, rest), False)
            if is_lower_bound or not _is_nonnegative(case, x):
                yield "solve", x, number


def _linear_parts(case: Case, fact: Poly) -> list[tuple[int, Poly, int]]:
    """Each way to write the fact as slope · x + rest, with a number for the slope. Positive slopes come first."""
    found: list[tuple[int, Poly, int]] = []
    for x in range(len(case.ring.names)):
        rest, *higher = in_powers_of(x, fact)
        if len(higher) == 1 and list(higher[0]) == list(case.ring.one):
            found.append((x, rest, sum(higher[0].values())))
    return sorted(found, key=lambda part: part[2] < 0)


def _split(case: Case, turn: int) -> Move | None:
    """Turn a real interval into a ray. Or split an integer: at 0, between its two ends, or ever further out."""
    goal, _ = case.goal
    for x in sorted(set(range(len(case.ring.names))) - case.integers):
        if _is_nonnegative(case, x) and _upper_end(case, x) is not None:
            return "invert", x, None
    integers = [x for x in sorted(case.integers) if len(in_powers_of(x, goal)) > 1]
    for x in integers:
        if not _is_nonnegative(case, x):
            return "split", x, 0
        if (end := _upper_end(case, x)) is not None:
            return "split", x, max(1, ceil(end / 2))
    hopeful = [x for x in integers if _ends_positive(goal, x)]
    if hopeful:
        return "split", hopeful[0], 2**turn
    return ("split", integers[turn % len(integers)], 1) if integers and turn < 2 * len(integers) else None


def _upper_end(case: Case, x: int) -> Fraction | None:
    ends = [
        Fraction(sum(rest.values()), -slope)
        for fact, _ in case.facts
        for y, rest, slope in _linear_parts(case, fact)
        if y == x and slope < 0 and set(rest) <= set(case.ring.one)
    ]
    return min(ends, default=None)


def _ends_positive(poly: Poly, x: int) -> bool:
    """Whether a large enough shift of x leaves no negative coefficient."""
    leading: dict[tuple[int, ...], Any] = {}
    for part in in_powers_of(x, poly):
        leading |= part
    return all(coefficient > 0 for coefficient in leading.values())
