"""The values that the arguments of a check took, in a few words."""

from collections import defaultdict
from collections.abc import Mapping
from numbers import Real
from typing import Any

from .plain import plain
from .values import as_float

# A range should fit on a line of the report.
_MOST_NUMBERS, _MOST_WORDS = 4, 8  # listed one by one
_LONGEST_NUMBER = 7  # characters; a longer one is rounded


class Range:
    """What the cases of a check have covered: numbers and words by value, lists by length, and the rest by count.

    >>> seen = Range()
    >>> for n in 3, 4:
    ...     seen.add({"n": n, "x": [1] * n, "law": complex(n)})
    >>> print(seen)
    n = 3, 4; x: lists of 3 to 4 entries; law: 2 choices
    """

    def __init__(self) -> None:
        self._values: dict[str, dict[Any, None]] = defaultdict(dict)
        self._lengths: dict[str, set[int]] = defaultdict(set)
        self._others: dict[str, set[Any]] = defaultdict(set)

    def add(self, case: Mapping[str, Any]) -> None:
        for name, value in case.items():
            if isinstance(value, Real | str):
                self._values[name][value] = None
            elif isinstance(value, list | tuple) or getattr(value, "ndim", 0) == 1:
                self._lengths[name].add(len(value))
            else:
                self._others[name].add(_identity(value))

    def __str__(self) -> str:
        spans = [span(name, list(values)) for name, values in self._values.items()]
        for name, lengths in self._lengths.items():
            ends = " to ".join(map(str, sorted({min(lengths), max(lengths)})))
            spans.append(f"{name}: lists of {ends} {'entry' if lengths == {1} else 'entries'}")
        for name, others in self._others.items():
            spans.append(f"{name}: {len(others)} {'choice' if len(others) == 1 else 'choices'}")
        return "; ".join(spans)


def _identity(value: Any) -> Any:
    """The value if a set can hold it, and otherwise its text."""
    try:
        hash(value)
    except TypeError:
        return str(plain(value))
    return value


def span(name: str, values: list[Any]) -> str:
    """The values that a parameter took, in a few words."""

    def text(value: Any) -> str:
        short = str(plain(value))
        return f"{as_float(value):.4g}" if isinstance(value, Real) and len(short) > _LONGEST_NUMBER else short

    if len(values) > _MOST_NUMBERS and not any(isinstance(value, str) for value in values):
        return f"{name} from {text(min(values))} to {text(max(values))}"
    listed = [text(value) for value in values[:_MOST_WORDS]]
    if len(values) > _MOST_WORDS:
        listed.append("…")
    return f"{name} = {', '.join(listed)}"
