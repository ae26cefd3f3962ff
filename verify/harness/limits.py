"""Evidence from an exact sequence, followed along n."""

import math
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

import sympy

from .comparisons import at_least, at_most
from .evidence import Evidence, shown
from .outcomes import Comparison
from .plain import plain
from .ranges import span
from .values import as_float, as_sympy, is_finite_real, native

_ROUNDING = sympy.Rational(1, 10**14)  # how far, relative to the limit, rounding alone may move a float
_FEWEST_POINTS = 3  # two steps, the least that shows a trend


def limit(
    title: str,
    f: Callable[[Any], Any],
    along: Sequence[Any],
    *,
    to: Any,
    within: float | None = None,
    beyond: float | None = None,
    name: str = "n",
) -> Evidence:
    """An exact sequence heads for its limit: over the later half of the points it never moves away, and it ends near.

    Parameters
    ----------
    title : str
        What is checked.
    f : callable
        The sequence, as a function of one point.
    along : sequence
        Three points or more, in the order in which the limit is approached.
    to : number
        The limit, or `math.inf`.
    within : float, optional
        For a finite limit, the largest distance from it at the last point.
    beyond : float, optional
        For an infinite one, the least value at the last point. The sequence must grow over the later half.
    name : str, optional
        What the report calls the points.

    Returns
    -------
    Evidence
        With the sequence as its `curve`. Inconclusive if a term is not a finite real number.

    Examples
    --------
    >>> from fractions import Fraction
    >>> limit("(n - 2)/n", lambda n: Fraction(n - 2, n), [10, 10**3, 10**6], to=1, within=1e-5).status
    'passed'
    """
    goal = beyond if to == math.inf else within
    if len(set(along)) < _FEWEST_POINTS or goal is None:
        raise ValueError("a limit needs three points or more, and `within` (or `beyond`, if it is infinite)")
    if to == -math.inf or not is_finite_real(goal):
        raise ValueError("`within` and `beyond` must be finite; for a limit of minus infinity, negate the sequence")
    values = [native(f(point)) for point in along]
    covered = span(name, list(along))
    if not all(map(is_finite_real, values if to == math.inf else [*values, to])):
        reason = "a term of the sequence, or its limit, is not a finite real number"
        return Evidence("limit", title, status="inconclusive", cases=len(along), range=covered, reason=reason)

    start = min(len(along) // 2, len(along) - _FEWEST_POINTS)
    later = values[start:]
    if to == math.inf:
        steps, relation = _grows(later, goal), f"exceeds {goal:g} and grows to"
    else:
        steps, relation = _nears(later, to, goal), f"is within {goal:g} of, and nears,"
    passed = all(step.passed for step in steps)
    if not passed and not any(step.refuted for step in steps):
        reason = next(step.doubt for step in steps if step.doubt)
        return Evidence("limit", title, status="inconclusive", cases=len(along), range=covered, reason=reason)

    curve = {"name": name, "x": list(map(as_float, along)), "y": list(map(as_float, values))}
    end = shown({name: along[-1]}, Comparison(passed, as_float(values[-1]), relation, to))
    return Evidence(
        "limit",
        title,
        status="passed" if passed else "failed",
        cases=len(along),
        range=covered,
        example=end if passed else None,
        counterexample=None if passed else end,
        curve=plain({**curve, "to": math.inf if to == math.inf else as_float(to)}),
    )


def _grows(values: Sequence[Any], beyond: float) -> list[Comparison]:
    stalls = [at_most(after, before) for before, after in pairwise(values)]
    return [*(Comparison(stall.refuted, doubt=stall.doubt) for stall in stalls), at_least(values[-1], beyond)]


def _nears(values: Sequence[Any], to: Any, within: float) -> list[Comparison]:
    distances = [abs(as_sympy(value) - as_sympy(to)) for value in values]
    is_rounded = any(isinstance(value, float | sympy.Float) for value in (*values, to))
    rounding = _ROUNDING * abs(as_sympy(to)) if is_rounded else 0
    steps = [at_most(after, before + rounding) for before, after in pairwise(distances)]
    return [*steps, at_most(distances[-1], within)]
