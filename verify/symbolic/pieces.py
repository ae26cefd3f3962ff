"""Connected sets of edges inside templates, numbered by their isomorphism class."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache
from operator import sub

from estimators.families.canonical import Form, canonical

from .overlaps import Summand
from .symmetry import Permutation, generators

Residue = tuple[int, ...]  # for each free vertex of a form, its degree in the rest of the template
Piece = tuple[int, Residue]  # the number of a form, and a residue on it
Trace = tuple[int, ...]  # the slots of a piece, edge after edge, with its vertices numbered as they are reached
# A form's number; and for its free vertices, their numbers in a trace and the slots that they fill.
Labelling = tuple[int, tuple[int, ...], tuple[int, ...]]


class Pieces:
    """The classes met so far. In each form the roots keep their numbers, even those that it does not touch."""

    def __init__(self, like: Summand) -> None:
        self.roots, self.order, self.ordered = like.roots, len(like.edges[0]), like.ordered
        self.forms: list[Form] = []
        self._automorphisms: list[int] = []
        self._numbers: dict[Form, int] = {}
        self._labellings: dict[Trace, Labelling] = {}
        self._moves: dict[int, list[Permutation]] = {}

    def inside(self, summand: Summand) -> Callable[[int], Piece]:
        """A function from a connected set of the template's edges, as a bit mask, to its class and its residue."""
        trace, degrees = _tracer(summand.edges, self.roots), summand.degrees

        @cache
        def piece(mask: int) -> Piece:
            slots, reached = trace(mask, mask.bit_length() - 1)
            if slots not in self._labellings:
                self._label(slots)
            number, names, filled = self._labellings[slots]
            return number, tuple(map(sub, [degrees[reached[name]] for name in names], filled))

        return piece

    def _label(self, slots: Trace) -> None:
        filled = Counter(slots)
        free = range(self.roots, max(slots) + 1)
        if self.ordered and all(filled[v] <= 2 for v in free):
            self._label_by_traces(self._edges(slots), filled)
            return
        tagged = [(0, tuple(zip(edge)) if self.ordered else (edge,)) for edge in self._edges(slots)]
        form, labels, automorphisms = canonical(tagged, self._colors(len(free)))
        order = tuple(sorted(free, key=labels.__getitem__))
        counts = tuple([filled[v] for v in order])
        self._labellings[slots] = self._number(form, automorphisms), order, counts

    def _label_by_traces(self, edges: list[tuple[int, ...]], filled: Counter[int]) -> None:
        """Each vertex leads to one edge at most, so a trace depends only on its first edge. The least is canonical."""
        trace = _tracer(edges, self.roots)
        every_edge = (1 << len(edges)) - 1
        traces = [trace(every_edge, start) for start in range(len(edges))]
        least, order = min(traces)
        form: Form = tuple([(0, tuple(zip(edge))) for edge in self._edges(least)])
        automorphisms = [other for other, _ in traces].count(least)
        number = self._number(form, automorphisms)
        order = order[self.roots :]
        counts = tuple([filled[v] for v in order])
        for other, reached in traces:
            self._labellings[other] = number, tuple(map(reached.index, order)), counts

    def _edges(self, slots: Trace) -> list[tuple[int, ...]]:
        return [slots[k : k + self.order] for k in range(0, len(slots), self.order)]

    def _number(self, form: Form, automorphisms: int) -> int:
        number = self._numbers.setdefault(form, len(self.forms))
        if number == len(self.forms):
            self.forms.append(form)
            self._automorphisms.append(automorphisms)
        return number

    def _colors(self, free: int) -> list[int]:
        return [*range(self.roots), *[self.roots] * free]

    def orbit(self, number: int, residue: Residue) -> tuple[set[Residue], int]:
        """The images of a residue under the automorphisms of its form, and how many automorphisms there are."""
        found, automorphisms = {residue}, self._automorphisms[number]
        if automorphisms > 1 and len(set(residue)) > 1:
            if number not in self._moves:
                moves = generators(self.forms[number], self._colors(len(residue)))
                self._moves[number] = [tuple(v - self.roots for v in move[self.roots :]) for move in moves]
            new = {residue}
            while new:
                new = {tuple(image[v] for v in move) for image in new for move in self._moves[number]} - found
                found |= new
        return found, automorphisms


def _tracer(edges: Sequence[tuple[int, ...]], roots: int) -> Callable[[int, int], tuple[Trace, list[int]]]:
    """A breadth-first search of a connected set of edges from one of them: its trace, and the vertices in order."""
    incident = [0] * (max(map(max, edges)) + 1)
    for e, edge in enumerate(edges):
        for v in edge:
            incident[v] |= 1 << e
    at_first = {v: v for v in range(roots)}

    def trace(mask: int, start: int) -> tuple[Trace, list[int]]:
        names, queue, slots = at_first.copy(), [start], []
        mask ^= 1 << start
        for e in queue:
            for v in edges[e]:
                if v not in names:
                    names[v] = len(names)
                    while onward := incident[v] & mask:
                        queue.append(onward.bit_length() - 1)
                        mask ^= 1 << queue[-1]
                slots.append(names[v])
        return tuple(slots), list(names)

    return trace
