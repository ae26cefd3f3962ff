"""The keywords that all the moments share, checked and made exact."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from sympy import Add, Expr, Integer, Symbol

from estimators.inputs import integer

from .algebra import exact
from .priors import Prior

Values = tuple[tuple[Expr, Expr], ...]  # with their multiplicities


@dataclass(frozen=True)
class Spike:
    """A fixed x: its values at the roots, and all the others."""

    roots: tuple[Expr, ...]
    others: Values

    @property
    def signs(self) -> bool:
        return all(value in (1, -1) for value in (*self.roots, *(value for value, _ in self.others)))


@dataclass(frozen=True)
class Setting:
    n: Expr
    lam: Expr
    spike: Prior | Spike
    roots: int  # how many are held fixed
    binary: bool = False
    colors: int | None = None
    diagonal: bool = False  # two roots at one index, where P is zero

    @staticmethod
    def of(
        roots: int,
        *,
        n: Any = None,
        lam: Any = None,
        prior: Any = None,
        x: Any = None,
        at: Any = None,
        model: str = "additive",
        colors: int | None = None,
    ) -> "Setting":
        binary = is_binary(model)
        lam = Symbol("lam") if lam is None else exact("lam", lam)
        places = _places(at, roots)
        spike: Prior | Spike
        if x is None:
            n = symbol_n(lam) if n is None else n
            n, spike = dimension(n, roots), Prior.of("rademacher" if prior is None else prior)
        elif prior is not None:
            raise ValueError("give either a fixed x or a prior, not both")
        else:
            values = _values(x)
            length = Add(*(count for _, count in values))
            if n is not None and (dimension(n, roots) - length).expand() != 0:
                raise ValueError(f"x has {length} entries, but n = {n}")
            n = dimension(length, roots)
        if n.is_number and any(place >= n for place in places):
            raise ValueError(f"at holds indices from 0 to n - 1 = {n - 1}, so it cannot be {at}")
        if x is not None:
            spike = _spike(values, places)
        if binary and lam.is_number and spike.signs and abs(lam) > 1:
            raise ValueError(f"under the binary model lam x_i x_j is the mean of a sign, so lam cannot be {lam}")
        return Setting(n, lam, spike, roots, binary, colors, len(set(places)) < roots)


def is_binary(model: str) -> bool:
    if model not in ("additive", "binary"):
        raise ValueError(f"model must be 'additive' or 'binary', not {model!r}")
    return model == "binary"


def symbol_n(expression: Expr) -> Symbol:
    """The symbol named n in an expression, whatever its assumptions, or else a plain one."""
    return next((symbol for symbol in expression.free_symbols if str(symbol) == "n"), Symbol("n"))


def dimension(n: Any, roots: int) -> Expr:
    """n as a symbolic expression, or as a whole number with room for the roots."""
    n = Symbol("n") if n is None else exact("n", n)
    return Integer(integer("n", n, max(roots, 1))) if n.is_number else n


def _places(at: Any, roots: int) -> tuple[int, ...]:
    if at is None:
        return tuple(range(roots))
    places = tuple(integer("an index in at", i, 0) for i in (at if isinstance(at, Iterable) else [at]))
    if len(places) != roots:
        raise ValueError(f"at needs an index for each of the {roots} fixed roots, but is {at}")
    return places


def _values(x: Any) -> list[tuple[Expr, Expr]]:
    if isinstance(x, str | set | frozenset) or not getattr(x, "shape", isinstance(x, Iterable)):
        raise ValueError(f"x must be a sequence or {{value: multiplicity}}, not {x!r}; a law goes in prior=")
    if not isinstance(x, Mapping):
        return [(exact("an entry of x", value), Integer(1)) for value in x]
    values = [(exact("an entry of x", value), exact("a multiplicity", count)) for value, count in x.items()]
    for _, count in values:
        if count.is_number:
            integer("a multiplicity", count, 0)
    return values


def entries(x: Any, indices: Iterable[Any]) -> dict[int, Expr]:
    """Some entries of a fixed x."""
    values = _values(x)
    return {index: _value_at(values, integer("an index into x", index, 0)) for index in indices}


def _value_at(values: Sequence[tuple[Expr, Expr]], index: int) -> Expr:
    """Indices run through the values as they are listed. A symbolic multiplicity is taken to be large."""
    passed = 0
    for value, count in values:
        if not count.is_number or index < passed + int(count):
            return value
        passed += int(count)
    raise ValueError(f"x has {passed} entries, so it has none at index {index}")


def _spike(values: Sequence[tuple[Expr, Expr]], places: Sequence[int]) -> Spike:
    roots = {place: _value_at(values, place) for place in places}
    others: Counter[Expr] = Counter()
    for value, count in values:
        others[value] += count
    others.subtract(roots.values())
    return Spike(tuple(roots[place] for place in places), tuple(item for item in others.items() if item[1] != 0))
