"""One-token changes of the code, made by Cosmic Ray's operators."""

import random
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from cosmic_ray.ast import ast_nodes, get_ast
from cosmic_ray.mutating import mutate_code
from cosmic_ray.plugins import get_operator

from .scope import Module, Position

# The slips that a person makes. Cosmic Ray's other operators, such as + to <<, mostly crash, and would flatter a score.
_ARITHMETIC = ("Add_Sub", "Sub_Add", "Mul_Div", "Mul_Add", "Div_Mul", "FloorDiv_Mul", "Pow_Mul", "Mod_FloorDiv")
_COMPARISONS = ("Lt_LtE", "LtE_Lt", "Gt_GtE", "GtE_Gt", "Eq_NotEq", "NotEq_Eq")
OPERATORS = (
    *(f"ReplaceBinaryOperator_{change}" for change in _ARITHMETIC),
    *(f"ReplaceComparisonOperator_{change}" for change in _COMPARISONS),
    "ReplaceUnaryOperator_Delete_USub",
    "ReplaceUnaryOperator_Delete_Not",
    "ReplaceAndWithOr",
    "ReplaceOrWithAnd",
    "ReplaceTrueWithFalse",
    "ReplaceFalseWithTrue",
    "NumberReplacer",  # by one more, or one less
)


@dataclass(frozen=True)
class Mutant:
    """A module with one token changed."""

    path: str
    line: int
    before: str  # that line
    after: str
    source: str  # the whole module, changed
    lines: range | None  # one of these must run for the change to matter; None if it is made on import

    def __str__(self) -> str:
        return f"{self.path}:{self.line}\n    - {self.before}\n    + {self.after}"


@dataclass(frozen=True)
class Site:
    """A token that can be changed, with each change as an operator and the number of its occurrence."""

    path: str
    line: int
    lines: range | None
    changes: tuple[tuple[str, int], ...]


Draw = tuple[Site, tuple[str, int]]  # a site and one of its changes


def sites(root: Path, paths: Iterable[str]) -> list[Site]:
    """Every token of these modules that is in the scope."""
    return [site for path in paths for site in _sites(path, (root / path).read_text(encoding="utf-8"))]


def _sites(path: str, source: str) -> Iterator[Site]:
    module, lines = Module(path, source), source.split("\n")
    nodes = list(ast_nodes(get_ast(source)))
    changes: dict[Position, list[tuple[str, int]]] = defaultdict(list)
    for name in OPERATORS:
        operator = get_operator(f"core/{name}")()
        starts = (start for node in nodes for start, _ in operator.mutation_positions(node))
        for occurrence, (line, column) in enumerate(starts):
            in_bytes = len(lines[line - 1][:column].encode())
            changes[line, in_bytes].append((name, occurrence))
    for position in sorted(filter(module.includes, changes)):
        yield Site(path, line=position[0], lines=module.lines(position), changes=tuple(changes[position]))


def drawn(population: Sequence[Site], seed: int) -> list[Draw]:
    """A change of each site, in random order. Every site is as likely to come next, however many changes it has."""
    rng = random.Random(seed)
    return [(site, rng.choice(site.changes)) for site in rng.sample(population, len(population))]


def made(root: Path, draw: Draw) -> Mutant:
    site, (name, occurrence) = draw
    source = (root / site.path).read_text(encoding="utf-8")
    changed = mutate_code(source, get_operator(f"core/{name}")(), occurrence)
    before, after = (" ".join(text.split("\n")[site.line - 1].split()) for text in (source, changed))
    return Mutant(site.path, line=site.line, before=before, after=after, source=changed, lines=site.lines)
