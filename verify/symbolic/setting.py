"""A model of rank one as the fast routes take it: the keywords that all the moments share, checked and made exact."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from sympy import Add, Expr, Integer, Mul, Symbol, ordered

from estimators.core.inputs import integer
from estimators.models.laws import Law
from estimators.models.signals import Spiked, SpikedSigns

from .algebra import exact, with_dimension
from .planted.reading import Reading
from .priors import Prior

Values = tuple[tuple[Expr, Expr], ...]  # with their multiplicities
RankOne = type[Spiked] | type[SpikedSigns]  # the models that the fast routes serve

SHORT_NAMES: dict[str, RankOne] = {"additive": Spiked, "binary": SpikedSigns}


def _slope(kind: RankOne) -> int:
    """The coefficient of mu^2 in the variance of an entry of mean mu. It is all that the fast routes ask of a model."""
    model, mu = kind(lam=1), Symbol("mu")
    variance = Reading(model, n=2).entry_moment((2,), model.kinds[0], latents=[mu, 1]) - mu**2
    return int((variance - 1) / mu**2)


SLOPES = {kind: _slope(kind) for kind in SHORT_NAMES.values()}


@dataclass(frozen=True)
class Spike:
    """A fixed x: its values at the roots, and all the others."""

    roots: tuple[Expr, ...]
    others: Values

    @property
    def signs(self) -> bool:
        return all(value in (1, -1) for value in (*self.roots, *(value for value, _ in self.others)))

    def reached(self, order: int) -> Iterator[tuple[int, Expr]]:
        """As for a `Prior`: the largest |prod x| over `order` distinct indices, among the values that are numbers."""
        sizes = [abs(value) for value in self.roots if value.is_number]
        for value, count in self.others:
            if value.is_number:
                usable = min(int(count), order) if count.is_number else order
                sizes += [abs(value)] * usable
        if len(sizes) >= order:
            yield 1, Mul(*sorted(sizes)[-order:])


@dataclass(frozen=True)
class Setting:
    n: Expr
    lam: Expr
    spike: Prior | Spike
    roots: int  # how many are held fixed
    order: int
    model: RankOne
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
        kind = named_model(model)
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
        else:
            if not all(value.is_Rational and count.is_Rational for value, count in values):
                values = _checked((with_dimension(v, named_n), with_dimension(count, named_n)) for v, count in values)
            length = Add(*(count for _, count in values))
            if (length - n).expand() != 0:
                raise ValueError(f"x has {length} entries, but n = {n}")
            n, spike = length, _spike(values, places)
        kind.check_means(lam, spike.reached(order))
        diagonal = len(set(places)) < roots
        return Setting(
            n=n, lam=lam, spike=spike, roots=roots, order=order, model=kind, colors=colors, diagonal=diagonal
        )

    @property
    def slope(self) -> int:
        """The variance of an entry of mean mu is 1 + slope mu^2."""
        return SLOPES[self.model]

    def moment(self, k: int) -> Expr:
        """Moment k of the prior. Those that a function gives can be held against the model only as they come."""
        assert isinstance(self.spike, Prior)
        moment = self.spike.moment(k)
        if callable(self.spike.source) and not isinstance(self.spike.source, Law):
            self.model.check_means(self.lam, [(k, moment**self.order)])
        return moment


def named_model(name: str) -> RankOne:
    if not isinstance(name, str) or name not in SHORT_NAMES:
        raise ValueError(f"model must be 'additive' or 'binary', or a Model such as Spiked(lam), not {name!r}")
    return SHORT_NAMES[name]


def symbol_n(*expressions: Any) -> Symbol:
    """The first symbol named n in some expressions, whatever its assumptions, or else a plain one."""
    for part in expressions:
        if isinstance(part, Expr) and (namesakes := [symbol for symbol in part.free_symbols if str(symbol) == "n"]):
            return next(ordered(namesakes)) if len(namesakes) > 1 else namesakes[0]
    return Symbol("n")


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
