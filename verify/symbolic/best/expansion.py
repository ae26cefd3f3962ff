"""The second moments of multilinear polynomials, with no sum over pairs of templates.

Write each entry as its mean given the latents, plus a centered part. A template becomes a sum over the sets of its
edges that are centered, its cores. Given the latents, different cores are orthogonal. So a second moment is a sum over
the classes of cores, of the mean product of two coefficients. A coefficient is a combination of features: a function of
the latent at each vertex of the core (the head), times a sum over the placements of the other vertices (the tail).
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import combinations, combinations_with_replacement
from typing import NamedTuple

from estimators.families.canonical import canonical
from estimators.families.gluing import Packed, Sum
from estimators.models.model import Sorts

from ..planted.expectations import Counts, Expectations
from ..planted.ring import Element
from .functions import Edges, Functions, Labels, functions_of
from .templates import counts_of

Tail = tuple[tuple[str, int], ...]  # the sort and the function of each vertex outside the core, in order
Features = dict[Labels, dict[Tail, Element]]  # the coefficient of each head and tail

_MICROSECONDS_A_CORE, _MICROSECONDS_A_FEATURE = 600, 20


class Core(NamedTuple):
    """Some edges in canonical form, on the roots and on their own vertices."""

    edges: Edges
    sorts: Sorts


class Expansion:
    def __init__(self, E: Expectations, basis: Sequence[Sum], functions: Functions) -> None:
        self.E, self.basis, self.functions = E, basis, functions
        self.roots = len(E.root_sorts)
        self.automorphisms, self.tails = cache(self._automorphisms), cache(self._tails)
        self.orbits: dict[Core, dict[Labels, list[Labels]]] = defaultdict(dict)

    @classmethod
    def of(cls, E: Expectations, basis: Sequence[Sum]) -> "Expansion | None":
        """The expansion, if it serves this basis and this model."""
        functions = functions_of(E)
        if functions is None or E.gluer.ordered or E.model.channels > 1:
            return None
        powers = {k for member in basis for packed in member for (k,) in E.multigraph(packed)[0].values()}
        return cls(E, basis, functions) if powers == {1} else None

    def microseconds(self) -> float:
        total = 0.0
        for edges, sorts in (self.E.multigraph(packed) for member in self.basis for packed in member):
            features = self.functions.most_terms(tuple(edges), sorts)
            total += 2.0 ** len(edges) * (_MICROSECONDS_A_CORE + _MICROSECONDS_A_FEATURE * features)
        return total

    def gram(self) -> dict[int, dict[int, Element]]:
        by_core: dict[Core, dict[int, Features]] = defaultdict(dict)
        for i, member in enumerate(self.basis):
            for packed, coefficient in member.items():
                for core, terms in self._cores(packed):
                    features = by_core[core].setdefault(i, defaultdict(lambda: defaultdict(int)))
                    for head, tail, c in terms:
                        features[head][tail] += coefficient * c
        rows: dict[int, dict[int, Element]] = {i: defaultdict(int) for i in range(len(self.basis))}
        for core, members in by_core.items():
            for i, j, value in self._products(core, members):
                rows[i][j] += value
                rows[j][i] = rows[i][j]
        return {i: {j: entry for j, entry in row.items() if entry != 0} for i, row in rows.items()}

    def _cores(self, packed: Packed) -> Iterator[tuple[Core, list[tuple[Labels, Tail, Element]]]]:
        """Each core of a hypergraph, with the product of the other edges' means as a sum of features."""
        edges, sorts = self.E.multigraph(packed)
        for size in range(len(edges) + 1):
            for centered in combinations(edges, size):
                means = self.functions.means([edge for edge in edges if edge not in centered], sorts)
                if not means:
                    continue
                core, inside = self._canonical(centered, sorts)
                outside = [v for v in range(len(sorts)) if v not in inside]
                terms = []
                for labels, c in means.items():
                    head = self._orbit(core, tuple([labels[v] for v in inside]))[0]
                    terms.append((head, tuple(sorted([(sorts[v], labels[v]) for v in outside])), c))
                yield core, terms

    def _canonical(self, edges: Edges, sorts: Sequence[str]) -> tuple[Core, list[int]]:
        """The class of some edges, and their vertices with the roots, in the order that the class gives them."""
        vertices = sorted({*range(self.roots), *(v for edge in edges for v in edge)})
        colors = [v if v < self.roots else self.roots + self.E.model.sorts.index(sorts[v]) for v in vertices]
        form = canonical([(0, (tuple(map(vertices.index, edge)),)) for edge in edges], colors)
        inside = [v for _, v in sorted(zip(form.labels, vertices, strict=True))]
        return Core(tuple(edge for _, (edge,) in form.edges), tuple(sorts[v] for v in inside)), inside

    def _automorphisms(self, core: Core) -> list[tuple[int, ...]]:
        """Each as the image of every vertex. They are built up one vertex at a time."""
        edges = set(core.edges)
        degrees = [sum(1 for edge in edges if v in edge) for v in range(len(core.sorts))]
        found = [tuple(range(self.roots))]
        for v in range(self.roots, len(core.sorts)):
            alike = [
                u for u in range(self.roots, len(degrees)) if (core.sorts[u], degrees[u]) == (core.sorts[v], degrees[v])
            ]
            completed = [edge for edge in edges if max(edge) == v]
            longer = ((*image, u) for image in found for u in alike if u not in image)
            found = [
                image for image in longer if all(tuple(sorted(image[w] for w in edge)) in edges for edge in completed)
            ]
        return found

    def _orbit(self, core: Core, head: Labels) -> list[Labels]:
        """The heads that the core's automorphisms make of this one. The first stands for them all."""
        orbits = self.orbits[core]
        if head not in orbits:
            orbit = sorted({tuple([head[v] for v in image]) for image in self.automorphisms(core)})
            orbits.update(dict.fromkeys(orbit, orbit))
        return orbits[head]

    def _products(self, core: Core, members: dict[int, Features]) -> Iterator[tuple[int, int, Element]]:
        """What a class of cores adds to the second moment of members i <= j."""
        placed = counts_of(self.E, core.sorts[self.roots :])
        tails_of: dict[Labels, set[Tail]] = defaultdict(set)
        for features in members.values():
            for head, tails in features.items():
                tails_of[head].update(tails)
        mean = self.functions.with_variances(core.edges, core.sorts)
        scale = self.E.injections(placed)

        @cache
        def partners(head: Labels) -> list[tuple[Labels, Element]]:
            """The mean product with each other head, summed over the isomorphisms between two copies of the core."""
            found = []
            for other in [head] if self.functions.are_orthogonal else tails_of:
                orbit = self._orbit(core, other)
                total = sum(mean(head, image) for image in orbit) * (len(self.automorphisms(core)) // len(orbit))
                if total != 0:
                    found.append((other, scale * total))
            return found

        @cache
        def products(head: Labels, tail: Tail) -> list[tuple[tuple[Labels, Tail], Element]]:
            """The mean product of a feature with each other one."""
            return [((h, t), c * self.tails(tail, t, placed)) for h, c in partners(head) for t in tails_of[h]]

        flat = {i: [((h, t), c) for h in features for t, c in features[h].items()] for i, features in members.items()}
        applied: dict[int, dict[tuple[Labels, Tail], Element]] = {}
        for i, terms in flat.items():
            applied[i] = defaultdict(int)
            for feature, c in terms:
                for other, value in products(*feature):
                    applied[i][other] += c * value
        for i, j in combinations_with_replacement(members, 2):
            yield i, j, sum(c * applied[i][feature] for feature, c in flat[j] if feature in applied[i])

    def _tails(self, ours: Tail, theirs: Tail, placed: Counts) -> Element:
        """The mean product of two tails, where so many places are taken."""
        if not ours:
            return self._tails(theirs, ours, placed) if theirs else 1
        (sort, label), rest = ours[0], ours[1:]
        rank = self.E.model.sorts.index(sort)
        more = (*placed[:rank], placed[rank] + 1, *placed[rank + 1 :])
        places = self.E.injections(counts_of(self.E, [sort])) - placed[rank]
        if places == 0:
            return 0
        # Our first vertex stands alone, or falls on one of theirs.
        total = self.functions.mean(sort, label) * self.tails(rest, theirs, more)
        for k, (their_sort, their_label) in enumerate(theirs):
            if their_sort == sort and (both := self.functions.mean_product(sort, label, their_label)) != 0:
                total += both * self.tails(rest, theirs[:k] + theirs[k + 1 :], more)
        return places * total
