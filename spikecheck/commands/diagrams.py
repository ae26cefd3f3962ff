"""Exponents and their regions, for a command whose parameters are powers of n with symbolic exponents."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import sympy
from sympy import Expr, Symbol
from sympy.core.relational import Relational

import verify
from verify.symbolic.exponents.names import name, summary
from verify.symbolic.exponents.space import exponent_symbols

from ..files.output import prepare, replacing
from . import notation
from .printout import Table

_PICTURES = (".png", ".svg", ".pdf")
_DPI = 150
SYMBOLIC_EXPONENT = "a symbol in an exponent of n, as in rho = n^-a"


@dataclass(frozen=True)
class Diagram:
    """The options --where and --plot, and whether the output may be as long as the answer."""

    sizes: object  # as --n gives them
    where: str | None = None
    plot: Path | None = None
    in_full: bool = False

    def __post_init__(self) -> None:
        if self.where is not None:
            notation.ranges(self.where)  # before the work
        if self.plot and self.plot.suffix.lower() not in _PICTURES:
            raise ValueError(f"--plot takes a file that ends in .png, .svg or .pdf, not {self.plot}")

    @property
    def n(self) -> Symbol:
        """What grows."""
        return self.sizes if isinstance(self.sizes, Symbol) else Symbol("n")

    def applies(self, values: Iterable[Expr]) -> bool:
        """Whether some exponent of n is a symbol. If none is, the options are refused."""
        if exponent_symbols(values, self.n):
            return True
        self.refuse(SYMBOLIC_EXPONENT)
        return False

    def refuse(self, lacking: str) -> None:
        if self.where is not None or self.plot:
            raise ValueError(f"{'--plot' if self.plot else '--where'} needs {lacking}")

    def ranges(self, values: Iterable[Expr]) -> list[Relational]:
        """The stated conditions. A symbol that none of them bounds or fixes by itself is positive."""
        symbols = exponent_symbols(values, self.n)
        stated = [] if self.where is None else notation.ranges(self.where)
        if strays := {symbol for relation in stated for symbol in relation.free_symbols} - symbols:
            raise ValueError(f"--where speaks of {min(map(str, strays))}, which stands in no exponent of n")
        free = [symbol for symbol in sympy.ordered(symbols) if not any(_settles(r, symbol) for r in stated)]
        return [*stated, *(symbol > 0 for symbol in free)]

    def tables(self, terms: dict[object, Expr]) -> tuple[list[Table], list[str]]:
        """The regions of a sum, and the notes that go with them. The plot is written here."""
        ranges = self.ranges(terms.values())
        regions = verify.regions(terms, self.n, where=ranges)
        if self.plot:
            figure = regions.plot()
            prepare(self.plot)
            with replacing(self.plot) as scratch:
                figure.savefig(scratch, format=self.plot.suffix[1:].lower(), dpi=_DPI)
        rows = [
            (list(region.inequalities), region.exponent, self._dominant(region), region.leading) for region in regions
        ]
        tables = [
            Table.of_values("asymptotics", {"exponent": regions.exponent}),
            Table("regions", ("region", "exponent", "dominant", "leading_term"), rows),
        ]
        if regions.threshold:
            parts = [(equation, ends) for equation, *ends in regions.threshold]
            tables.append(Table("threshold", ("exponent_zero", "where"), parts))
        return tables, [range_note(self.n, ranges)]

    def _dominant(self, region: verify.Region) -> str | list[str]:
        return list(map(name, region.dominant)) if self.in_full else summary(region.dominant, region.cancels)


def range_note(n: Symbol, ranges: Iterable[Relational]) -> str:
    return (
        f"Exponents of {n} as it grows, for {', '.join(map(str, ranges))}. "
        "On a boundary between regions, leading terms may cancel."
    )


def _settles(relation: Relational, symbol: Symbol) -> bool:
    """Whether a condition fixes a symbol, bounds it from below by a number, or makes it at most 0."""
    if relation.is_Equality:
        return relation.lhs == symbol
    if relation.gts == symbol:
        return bool(relation.lts.is_number)
    return relation.lts == symbol and bool(relation.gts.is_nonpositive)
