"""Connected sets of edges inside templates, numbered by their isomorphism class."""

from collections import Counter
from collections.abc import Sequence

from estimators.families.canonical import Blocks, Form, canonical

from .overlaps import Pattern
from .symmetry import Permutation, generators

Residue = tuple[int, ...]  # for each free vertex of a form, its degree in the rest of the template
Piece = tuple[int, Residue]  # the number of a form, and a residue on it


class Pieces:
    """The classes met so far. In each form the roots keep their numbers, even those that it does not touch."""

    def __init__(self, roots: int) -> None:
        self.roots = roots
        self.forms: list[Form] = []
        self._automorphisms: list[int] = []
        self._numbers: dict[Form, int] = {}
        self._labelled: dict[tuple[Blocks, ...], tuple[int, Sequence[int], Sequence[int]]] = {}
        self._moves: dict[int, list[Permutation]] = {}

    @staticmethod
    def traceable(pattern: Pattern) -> bool:
        return False

    def of(self, pattern: Pattern, chosen: Sequence[int]) -> Piece:
        """The class of some connected edges of a template, and what the template's other edges leave on it."""
        names = {v: v for v in range(self.roots)}  # numbered as they appear, so that equal pieces are labelled once
        edges = tuple(
            [tuple([tuple([names.setdefault(v, len(names)) for v in b]) for b in pattern.blocks[e]]) for e in chosen]
        )
        if edges not in self._labelled:
            self._labelled[edges] = self._label(edges, len(names))
        number, order, used = self._labelled[edges]
        originals = list(names)
        return number, tuple([pattern.degrees[originals[v]] - used[v] for v in order])

    def _label(self, edges: tuple[Blocks, ...], size: int) -> tuple[int, Sequence[int], Sequence[int]]:
        """The number of the form, the free vertices in its order, and the degree of each vertex."""
        form = canonical([(0, edge) for edge in edges], self._colors(size))
        if form.edges not in self._numbers:
            self._numbers[form.edges] = len(self.forms)
            self.forms.append(form.edges)
            self._automorphisms.append(form.automorphisms)
        used = Counter(v for edge in edges for block in edge for v in block)
        order = sorted(range(self.roots, size), key=form.labels.__getitem__)
        return self._numbers[form.edges], order, [used[v] for v in range(size)]

    def _colors(self, size: int) -> list[int]:
        return [min(v, self.roots) for v in range(size)]

    def orbit(self, number: int, residue: Residue) -> tuple[set[Residue], int]:
        """The images of a residue under the automorphisms of its form, and how many automorphisms there are."""
        found, automorphisms = {residue}, self._automorphisms[number]
        if automorphisms > 1:
            if number not in self._moves:
                moves = generators(self.forms[number], self._colors(self.roots + len(residue)))
                self._moves[number] = [tuple(v - self.roots for v in move[self.roots :]) for move in moves]
            new = {residue}
            while new := {tuple(image[v] for v in move) for image in new for move in self._moves[number]} - found:
                found |= new
        return found, automorphisms
