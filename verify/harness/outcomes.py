"""What a check returns for one case. A comparison is true, false, or undecided."""

from collections.abc import Callable, Iterator, Mapping
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

import numpy as np
import sympy
from sympy.logic.boolalg import BooleanAtom

_BOOLEANS = (bool, np.bool_, BooleanAtom)

# The undecided comparisons that the running check has used as a bool, as in `not equal(a, b)`.
_used_as_bool: ContextVar[list["Comparison"] | None] = ContextVar("used_as_bool", default=None)


@dataclass(frozen=True)
class Comparison:
    """Two sides, and whether they stand in the claimed relation. `equal`, `at_most`, `at_least` and `close` return one.

    Parameters
    ----------
    passed : bool
        Whether the relation is known to hold.
    left, right : optional
        The two sides, for the report.
    relation : str, optional
        What is claimed of them, such as "<=".
    tightness : float, optional
        The share of a bound that the case uses up. Above 1 it fails.
    doubt : str, optional
        Why it is undecided, if it is.
    witness : dict, optional
        For formulas that are false: the values of the symbols (`at`), and `left`, `right` and `difference`.

    Examples
    --------
    >>> Comparison(False, left=4, relation="divides", right=6).refuted
    True
    >>> Comparison(False, doubt="a side is nan").refuted
    False
    """

    passed: bool
    left: Any = None
    relation: str = ""
    right: Any = None
    tightness: float | None = None
    doubt: str = ""
    witness: Mapping[str, Any] | None = None

    def __post_init__(self) -> None:
        if type(self.passed) is bool:
            return
        if not isinstance(self.passed, _BOOLEANS):
            raise TypeError(f"a comparison has passed or not, so it takes True or False, not {self.passed!r}")
        object.__setattr__(self, "passed", bool(self.passed))

    @property
    def refuted(self) -> bool:
        return not self.passed and not self.doubt

    def __bool__(self) -> bool:
        if self.doubt and (used := _used_as_bool.get()) is not None:
            used.append(self)
        return self.passed


def run_check(check: Callable[..., Any], case: Mapping[str, Any]) -> list[Comparison]:
    """The comparisons that `check` makes on one case; none if the case is outside the hypotheses."""
    undecided: list[Comparison] = []
    token = _used_as_bool.set(undecided)
    try:
        results = _comparisons(check(**case))
    finally:
        _used_as_bool.reset(token)
    # Whatever the check made of an undecided comparison, it is no better known than that one.
    return undecided or results


def _comparisons(outcome: Any) -> list[Comparison]:
    if outcome is None:
        return []
    if isinstance(outcome, Comparison):
        return [outcome]
    if isinstance(outcome, _BOOLEANS):
        return [Comparison(bool(outcome))]
    if isinstance(outcome, list | tuple | Iterator):
        return [comparison for part in outcome for comparison in _comparisons(part)]
    if isinstance(outcome, sympy.Rel):
        return [Comparison(False, doubt="sympy left the relation open: use equal, at_most or at_least")]
    raise TypeError(f"a check returns equal(...), at_most(...), close(...) or a bool, not {outcome!r}")
