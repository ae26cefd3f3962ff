"""The keywords that all the moments share, checked and made exact."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from sympy import Add, Expr, Integer, Mul, Symbol, ordered

from estimators.core.inputs import integer

from .algebra import exact, with_dimension
from .priors import Prior, check_binary_mean

Values = tuple[tuple[Expr, Expr], ...]  # with their multiplicities


@dataclass(frozen=True)
class Spike:
    """A fixed x: its values at the roots, and all the others."""

    roots: tuple[Expr, ...]
    others: Values

    @property
    def signs(self) -> bool:
        return all(value in (1, -1) for value in (*self.roots, *(value for value, _ in self.others)))

    def largest_product(self, order: int) -> Expr:
        """The largest |prod x| over `order` distinct indices, among the values that are numbers; 0 if too few are."""
        sizes = [abs(value) for value in self.roots if value.is_number]
        for value, count in self.others:
            if value.is_number:
                usable = min(int(count), order) if count.is_number else order
                sizes += [abs(value)] * usable
        return Mul(*sorted(sizes)[-order:]) if len(sizes) >= order else Integer(0)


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
        order: int,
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
        if x is not None and prior is not None:
            raise ValueError("give either a fixed x or a prior, not both")
        values = None if x is None else _values(x)
        n, named_n = _dimension_and_name(n, lam=lam, prior=prior, values=values, roots=roots)
        if n.is_number and any(place >= n for place in places):
            raise ValueError(f"at holds indices from 0 to n - 1 = {n - 1}, so it cannot be {at}")

        lam = exact("lam", with_dimension(lam, named_n))
        spike: Prior | Spike
        if values is None:
            spike = Prior.of("rademacher" if prior is None else prior, named_n)
            if binary:
                spike = spike.in_binary_model(lam, order)
        else:
            if not all(value.is_Rational and count.is_Rational for value, count in values):
                values = _checked((with_dimension(v, named_n), with_dimension(count, named_n)) for v, count in values)
            length = Add(*(count for _, count in values))
            if (length - n).expand() != 0:
                raise ValueError(f"x has {length} entries, but n = {n}")
            n, spike = length, _spike(values, places)
            if binary:
                check_binary_mean(lam * spike.largest_product(order))
        diagonal = len(set(places)) < roots
        return Setting(n=n, lam=lam, spike=spike, roots=roots, binary=binary, colors=colors, diagonal=diagonal)


def is_binary(model: str) -> bool:
    if model not in ("additive", "binary"):
        raise ValueError(f"model must be 'additive' or 'binary', not {model!r}")
    return model == "binary"


def symbol_n(*expressions: Any) -> Symbol:
    """The first symbol named n in some expressions, whatever its assumptions, or else a plain one."""
    symbols = (symbol for part in expressions if isinstance(part, Expr) for symbol in ordered(part.free_symbols))
    return next((symbol for symbol in symbols if str(symbol) == "n"), Symbol("n"))


def _dimension_and_name(n: Any, *, lam: Expr, prior: Any, values: Values | None, roots: int) -> tuple[Expr, Expr]:
    """The dimension, and what the name n stands for in lam and the spike.

    That is the dimension too, unless it is itself written in terms of n, as in n=2*n.
    """
    if n is None and values is not None:
        n = Add(*(count for _, count in values))
    elif n is None:
        n = symbol_n(lam, *(prior.values() if isinstance(prior, Mapping) else ()))
    size = dimension(n, roots)
    if any(str(symbol) == "n" for symbol in size.free_symbols):
        return dimension(with_dimension(size, symbol_n(size)), roots), symbol_n(size)
    return size, size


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


def _values(x: Any) -> Values:
    has_entries = x.shape != () if hasattr(x, "shape") else isinstance(x, Iterable)
    if isinstance(x, str | set | frozenset) or not has_entries:
        raise ValueError(f"x must be a sequence or {{value: multiplicity}}, not {x!r}; a law goes in prior=")
    return _checked(x.items() if isinstance(x, Mapping) else ((value, Integer(1)) for value in x))


def _checked(pairs: Iterable[tuple[Any, Any]]) -> Values:
    values = tuple((exact("an entry of x", value), exact("a multiplicity", count)) for value, count in pairs)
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
