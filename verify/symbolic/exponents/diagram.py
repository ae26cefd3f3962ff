"""The regions in the space of exponents on which one term, shape or template dominates."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from sympy import Add, Expr, Rational, Symbol
from sympy.core.relational import Relational

from estimators.families import Family

from ..algebra import exact
from ..asymptotics import growing_symbols
from ..shape import shape_shares
from .cells import Cell, Form, Point, Vector, joined, negated, whole
from .formula import is_zero, max_of_mins
from .names import summary
from .pieces import Leads, Piece, vanishes
from .space import Space, the_one

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MOMENTS = ("variance", "second_moment")


@dataclass(frozen=True)
class Region:
    """An open convex set of exponents on which the same terms dominate. `regions` lists them.

    Attributes
    ----------
    inequalities : tuple of sympy relations
        They define the region, and none follows from the others.
    corners : tuple of tuples of sympy.Rational
        Its vertices; in the plane, counterclockwise. If it `is_bounded`, they are its polygon.
    is_bounded : bool
        Whether the ranges of the symbols close it.
    exponent : sympy.Expr
        The power of n there, which is linear in the symbols.
    leading : sympy.Expr
        The leading term there.
    dominant : tuple
        The shapes, templates or keys whose terms have the highest order. For one expression, its leading term.
    cancels : bool
        Whether those terms cancel, so that their sum has a lower order than each. `exponent` is always the sum's.
    cell : Cell
        The region's closure, as a polyhedron with exact walls and generators.
    form : tuple of Fraction
        The constant of `exponent`, and then its slope in each symbol.

    Examples
    --------
    >>> from sympy import symbols
    >>> n, a = symbols("n a")
    >>> small, large = regions({"signal": n**a, "noise": n}, where={a: (0, 2)})
    >>> large.inequalities, large.corners, large.exponent, large.dominant
    ((a > 1, a < 2), ((1,), (2,)), a, ('signal',))
    """

    inequalities: tuple[Relational, ...]
    corners: tuple[tuple[Rational, ...], ...]
    is_bounded: bool
    exponent: Expr
    leading: Expr
    dominant: tuple[Any, ...]
    cancels: bool
    cell: Cell = field(repr=False)
    form: Form = field(repr=False)

    def __str__(self) -> str:
        place = ", ".join(map(str, self.inequalities)) or "everywhere"
        return f"{place}: exponent {self.exponent}, from {summary(self.dominant, self.cancels)}"


@dataclass(frozen=True, repr=False)
class Regions:
    """A phase diagram: a sequence of `Region`, which fill the range of the exponents but for their boundaries.

    Attributes
    ----------
    parts : tuple of Region
        The regions.
    space : Space
        What grows, as its `n`, and the range of the symbols, as its `domain`.
    symbols : tuple of sympy.Symbol
        The coordinates, in the order of their names.
    exponent : sympy.Expr
        The power of n on the whole range, as `exponent` gives it.
    threshold : tuple of tuples of sympy relations
        Where the exponent reaches 0, inside the range. Each part is an equation, and the inequalities that end it.

    Examples
    --------
    >>> from sympy import symbols
    >>> n, a, b = symbols("n a b", positive=True)
    >>> found = regions(n ** (1 - a) + n ** (1 - 2 * b))
    >>> len(found), found.threshold
    (2, ((Eq(a, 1), a - 2*b <= 0), (Eq(b, 1/2), a - 2*b >= 0)))
    """

    parts: tuple[Region, ...]
    space: Space

    def __len__(self) -> int:
        return len(self.parts)

    def __getitem__(self, position: int) -> Region:
        return self.parts[position]

    def __iter__(self) -> Iterator[Region]:
        return iter(self.parts)

    def __repr__(self) -> str:
        return "\n".join(map(str, self.parts))

    @property
    def symbols(self) -> tuple[Symbol, ...]:
        return self.space.symbols

    @cached_property
    def exponent(self) -> Expr:
        return max_of_mins([(region.cell, region.form) for region in self], self.space)

    @cached_property
    def threshold(self) -> tuple[tuple[Relational, ...], ...]:
        parts = []
        for region in self:
            if side := zero_side(region.cell, region.form, self.space.domain):
                cell, wall = side
                ends = (self.space.relation(end, ">=") for end in cell.facets(on=wall))
                parts.append((self.space.relation(wall, "=="), *ends))
        return tuple(dict.fromkeys(parts))

    def plot(self, ax: "Axes | None" = None) -> "Figure":
        """Draw the regions of one or two symbols, with their exponents, what dominates in each, and the threshold.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            Where to draw; by default in a new figure.

        Returns
        -------
        matplotlib.figure.Figure
            Save it with `savefig`, or show it in a notebook.

        Examples
        --------
        >>> from sympy import symbols
        >>> n, a = symbols("n a")
        >>> regions(1 + n ** (1 - 2 * a)).plot().axes[0].get_xlabel()
        '$a$'
        """
        from .plot import draw

        return draw(self, ax)


def zero_side(cell: Cell, form: Form, domain: Cell) -> tuple[Cell, Vector] | None:
    """A part of the cell that has a facet on which a form changes sign in the domain; and the wall of that facet."""
    if not (domain.satisfies(form) or domain.satisfies(negated(form))):
        for wall in (whole(form), whole(negated(form))):
            part = cell.where([wall])
            if part and wall in part.facets():
                return part, wall
    return None


class _Verdict(NamedTuple):
    """What makes two cells parts of one region."""

    form: Form
    coefficient: Expr
    dominant: tuple[Any, ...]
    cancels: bool


def regions(subject: Any, n: Any = None, *, where: Any = (), of: str | None = None, **setting: Any) -> Regions:
    """The regions of the symbols in exponents of n, each with its power of n and with what dominates there.

    The geometry is exact. The regions are open: see `exponent` for their boundaries.

    Parameters
    ----------
    subject : sympy.Expr, dict, Family, or the result of `advantage`
        An expression, in which a term dominates; {key: term}, for a sum in which some keys do; a family, in whose
        variance some shapes do; or an advantage, in which some templates do.
    n : sympy.Symbol or dict, optional
        What grows; by default the symbol named n. For a family in a model with sorts it is {sort: size}, with every
        size in terms of n, as in ``{"row": n, "column": n**g}``.
    where : relation, list of relations, or dict, optional
        The ranges of the symbols, as in `exponent`.
    of : {"variance", "second_moment"}, optional
        For a family: whose shapes to rank. By default the variance.
    **setting
        For a family: `model`, `lam`, `prior` and the other keywords of `dominant_shapes`.

    Returns
    -------
    Regions
        From left to right.

    Examples
    --------
    >>> from estimators import cycle
    >>> from sympy import symbols
    >>> n, b = symbols("n b")
    >>> regions(cycle(3), lam=n**-b, where=b > 0, of="second_moment")
    b > 0, b < 1/2: exponent 6 - 6*b, from disjoint copies
    b > 1/2: exponent 3, from equal copies
    """
    if isinstance(subject, Family):
        if of not in (None, *MOMENTS):
            raise ValueError(f"of must be {' or '.join(map(repr, MOMENTS))}, not {of!r}")
        growing = the_one(growing_symbols(subject, n=n, **setting))
        subject, n = dict(shape_shares(subject, n=n, centered=of != "second_moment", **setting)), growing
    elif of is not None or setting:
        raise ValueError(f"{next(iter(setting), 'of')}= goes with a family, whose shapes are to be ranked")
    terms = getattr(subject, "terms", subject)
    if isinstance(terms, Mapping):
        terms = {key: exact("a term", term) for key, term in terms.items()}
        space = Space.of(list(set(terms.values())), n, where)
        verdicts = _among_terms(terms, space)
    else:
        expression = exact("the expression", subject)
        space = Space.of([expression], n, where)
        verdicts = _within_expression(expression, space)

    by_verdict: dict[_Verdict, list[Cell]] = defaultdict(list)
    for cell, verdict in verdicts:
        by_verdict[verdict].append(cell)
    found = [_region(cell, verdict, space) for verdict, cell in joined(by_verdict, space.domain)]
    return Regions(tuple(sorted(found, key=lambda region: _inner_point(region.cell))), space)


def _within_expression(expression: Expr, space: Space) -> Iterator[tuple[Cell, _Verdict]]:
    for cell, (coefficient, form) in _not_zero(Leads(space).pieces(space.read(expression), space.domain)):
        yield cell, _Verdict(form, coefficient, (coefficient * space.n ** space.linear(form),), cancels=False)


def _among_terms(terms: Mapping[Hashable, Expr], space: Space) -> Iterator[tuple[Cell, _Verdict]]:
    # Thousands of terms are multiples of a few, and each of those is analyzed once.
    keys: dict[Expr, list[Hashable]] = defaultdict(list)
    multiples: dict[Expr, Expr] = defaultdict(int)
    for key, term in terms.items():
        multiple, rest = term.as_coeff_Mul()
        if multiple != 0:
            keys[rest].append(key)
            multiples[rest] += multiple
    distinct, summands = list(keys), [space.read(rest) for rest in keys]
    leads = Leads(space)
    for cell, form, coefficients in leads.largest(summands, space.domain):
        dominant = tuple(key for position in coefficients for key in keys[distinct[position]])
        total = Add(*(multiples[distinct[position]] * c for position, c in coefficients.items()))
        if not vanishes(total):
            yield cell, _Verdict(form, total, dominant, cancels=False)
            continue
        whole_sum = Add(*(multiples[rest] * summand for rest, summand in zip(distinct, summands, strict=True)))
        for part, lead in _not_zero(leads.pieces(whole_sum, cell)):
            yield part, _Verdict(lead.form, lead.coefficient, dominant, cancels=True)


def _not_zero(pieces: Sequence[Piece]) -> Sequence[Piece]:
    if is_zero(pieces):
        raise ValueError("this is 0, so nothing dominates in it")
    return pieces


def _region(cell: Cell, verdict: _Verdict, space: Space) -> Region:
    power = space.linear(verdict.form)
    walls = sorted(cell.facets(), key=_reading_order)
    return Region(
        inequalities=tuple(space.relation(wall, ">") for wall in walls),
        corners=tuple(tuple(map(Rational, corner)) for corner in ([] if cell.lines else cell.corners())),
        is_bounded=cell.is_bounded,
        exponent=power,
        leading=verdict.coefficient * space.n**power,
        dominant=verdict.dominant,
        cancels=verdict.cancels,
        cell=cell,
        form=verdict.form,
    )


def _reading_order(wall: Vector) -> tuple[Any, ...]:
    """Bounds on one symbol come first, and a lower bound before an upper one."""
    slopes = wall[1:]
    involved = [axis for axis, slope in enumerate(slopes) if slope]
    return len(involved), involved, [-slope for slope in slopes]


def _inner_point(cell: Cell) -> Point:
    """The mean of the corners, moved along every direction to infinity."""
    corners, directions = cell.corners(), [direction for t, *direction in cell.rays if t == 0]
    center = [sum(coordinates) / len(corners) for coordinates in zip(*corners, strict=True)]
    return tuple(Fraction(sum(steps)) for steps in zip(center, *directions, strict=True))
