"""The route through edge subsets: E[P Q] is the sum, over edge sets S, of the product of their coefficients of W^S.

A set S is classed by its connected pieces (roots join nothing), so only connected sets are ever labelled. A piece
inside a template also has a residue: how many slots each of its vertices fills in the template's other edges.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import cache
from itertools import groupby
from math import lcm

from estimators.core.limits import afford_steps
from estimators.families import Family

from .overlaps import Census, Overlap, Profile, Summand, profile, squares, summands, union, whole
from .pieces import Pieces, Residue
from .symmetry import Permutation, generators, subset_orbits

# All that S leaves of a template: residues of its pieces, of the roots, the vertices outside S, edges, free vertices.
Remainder = tuple[tuple[Residue, ...], tuple[int, ...], Profile, int, int]
# Terms of a product: {(further pairs of edges that carry signal, what they add at the roots, inner profile): count}.
Expansion = dict[tuple[int, tuple[int, ...], Profile], int]

_TABULATED = 14  # sets whose unions go in one table, of 2^14 entries

# Rough costs in microseconds, for choosing a route and for refusing a job at once.
_SUBSET_OF_A_CHAIN, _SUBSET_OF_ANY = 20, 150  # to class one; a template with degrees up to 2 has few kinds of piece
_ORBIT = 4  # for each subset of a symmetric template, to find its orbit
_SIGNED_SUBSET = 10  # where the variances differ, for each subset of each subset
_PRODUCT, _EXPANDED_PRODUCT = 10, 200  # of two remainders
_MOST_EDGES = 500  # so that 3^edges is still a float


def cost(side: Sequence[Summand], slope: int) -> float:
    """The planned microseconds for the subsets of some templates."""
    total = 0.0
    for summand in side:
        edges = min(len(summand.blocks), _MOST_EDGES)
        subsets = 2.0**edges
        orbits = subsets / min(summand.automorphisms, subsets)
        total += orbits * (_SUBSET_OF_A_CHAIN if max(summand.degrees) <= 2 else _SUBSET_OF_ANY)
        if summand.automorphisms > 1:
            total += subsets * _ORBIT
        if slope:
            total += _SIGNED_SUBSET * 3.0**edges / summand.automorphisms
    return total


def census(family: Family, other: Family, projected: bool, slope: int) -> Census:
    """The variance 1 + slope mu^2 on each edge of S is multiplied out."""
    firsts, seconds = summands(family, projected), summands(other, projected)
    afford_steps(
        f"summing over the edge subsets of {family}",
        cost(firsts if other == family else firsts + seconds, slope),
        "use about 20 edges at most; walks, cycles and the tensor families of width 1 have closed forms",
    )
    pieces = Pieces(firsts[0])
    scale = lcm(*((p.weight / p.automorphisms).denominator for p in firsts + seconds))
    ours = _classes(firsts, pieces, scale)
    theirs = ours if other == family else _classes(seconds, pieces, scale)
    products = _Products(pieces, slope)
    common = ours.keys() & theirs.keys()
    pairs = sum(len(ours[forms]) * len(theirs[forms]) for forms in common)
    afford_steps(
        f"pairing the edge subsets of {family}",
        pairs * (_EXPANDED_PRODUCT if slope else _PRODUCT),
        "use a smaller or more regular template",
    )
    found: dict[Overlap, int] = defaultdict(int)
    for forms in common:
        edges = sum(len(pieces.forms[form]) for form in forms)
        for (residues, roots, left, signal, free), weight in ours[forms].items():
            for (residues2, roots2, right, signal2, free2), weight2 in theirs[forms].items():
                for (t, raised, inner), count in products(forms, residues, residues2).items():
                    at_roots = tuple(map(sum, zip(roots, roots2, raised, strict=True)))
                    signals, sizes = signal + signal2 + 2 * t, (free, free2)
                    term = Overlap(signals, edges, at_roots, inner, left, right, sizes)  # keywords would slow this loop
                    found[term] += weight * weight2 * count
    return {term: whole(Fraction(weight, scale**2)) for term, weight in found.items()}


def _classes(side: Sequence[Summand], pieces: Pieces, scale: int) -> dict[tuple[int, ...], dict[Remainder, int]]:
    """For each class of S, the total coefficient (times `scale`) of the ways it lies in the templates, by remainder."""
    classes: dict[tuple[int, ...], dict[Remainder, int]] = defaultdict(lambda: defaultdict(int))
    for summand in side:
        coefficient = int(summand.weight * scale / summand.automorphisms)
        for forms, remainder, orbit in _subsets(summand, pieces):
            classes[forms][remainder] += coefficient * orbit
    return classes


def _subsets(summand: Summand, pieces: Pieces) -> Iterator[tuple[tuple[int, ...], Remainder, int]]:
    """For each orbit of edge sets: the forms of its pieces, its remainder, and the size of the orbit."""
    edges, roots, degrees, free = summand.edges, summand.roots, summand.degrees, summand.free
    piece = pieces.inside(summand)
    # Sets are bit masks. For each edge: its free vertices, and the edges that share one with it.
    touches = [sum(1 << v for v in set(edge) if v >= roots) for edge in edges]
    neighbors = [sum(1 << f for f, theirs in enumerate(touches) if ours & theirs) for ours in touches]
    covered, adjacent = _unions(touches), _unions(neighbors)
    at_roots = sum(1 << e for e, edge in enumerate(edges) if min(edge) < roots)

    @cache
    def outside(vertices: int) -> Profile:
        return profile(degrees[v] for v in range(roots, len(degrees)) if not vertices >> v & 1)

    @cache
    def root_residue(mask: int) -> tuple[int, ...]:
        return tuple(sum(edge.count(v) for e, edge in enumerate(edges) if not mask >> e & 1) for v in range(roots))

    for mask, orbit in subset_orbits(len(edges), _edge_moves(summand)):
        parts, rest = [], mask
        while rest:
            component = rest & -rest  # its lowest edge
            while (larger := component | (adjacent(component) & rest)) != component:
                component = larger
            parts.append(piece(component))
            rest ^= component
        forms, residues = zip(*sorted(parts), strict=True) if parts else ((), ())
        signal = len(edges) - mask.bit_count()
        remainder = (residues, root_residue(mask & at_roots), outside(covered(mask)), signal, free)
        yield forms, remainder, orbit


def _edge_moves(summand: Summand) -> list[Permutation]:
    """Generators of the template's automorphisms, as permutations of its edges."""
    if summand.automorphisms == 1:
        return []
    position = {edge: e for e, edge in enumerate(summand.blocks)}
    moves = []
    for move in generators(summand.tagged, summand.colors):
        images = (tuple(tuple(sorted(move[v] for v in block)) for block in edge) for edge in summand.blocks)
        moves.append(tuple(position[image] for image in images))
    return moves


def _unions(sets: Sequence[int]) -> Callable[[int], int]:
    """A function from a choice among some sets to their union, all as bit masks."""
    table = [0]
    for members in sets[:_TABULATED]:
        table += [earlier | members for earlier in table]
    if len(sets) <= _TABULATED:
        return table.__getitem__
    others = _unions(sets[_TABULATED:])
    return lambda mask: table[mask % len(table)] | others(mask >> _TABULATED)


class _Products:
    """Sums, over the automorphisms of S, what two residues leave on its vertices together."""

    def __init__(self, pieces: Pieces, slope: int) -> None:
        self.pieces, self.slope = pieces, slope
        self.one: Expansion = {(0, (0,) * pieces.roots, ()): 1}
        self._alike, self._single = cache(self._alike), cache(self._single)  # type: ignore[method-assign]

    def __call__(self, forms: tuple[int, ...], ours: tuple[Residue, ...], theirs: tuple[Residue, ...]) -> Expansion:
        result, start = None, 0
        for form, group in groupby(forms):
            stop = start + len(list(group))
            factor = self._alike(form, ours[start:stop], theirs[start:stop])
            result = factor if result is None else _times(result, factor)
            start = stop
        return self.one if result is None else result

    def _alike(self, form: int, ours: tuple[Residue, ...], theirs: tuple[Residue, ...]) -> Expansion:
        """Isomorphic pieces can be paired off in any way."""
        if not ours:
            return self.one
        result: Expansion = defaultdict(int)
        for residue, choices in Counter(theirs).items():
            k = theirs.index(residue)
            rest = self._alike(form, ours[1:], theirs[:k] + theirs[k + 1 :])
            for key, count in _times(self._single(form, ours[0], residue), rest).items():
                result[key] += choices * count
        return result

    def _single(self, form: int, ours: Residue, theirs: Residue) -> Expansion:
        roots = self.pieces.roots
        orbit, automorphisms = self.pieces.orbit(form, theirs)
        edges = [sum(blocks, ()) for _, blocks in self.pieces.forms[form]] if self.slope else []
        result: Expansion = defaultdict(int)
        for image in orbit:
            exponents = (0,) * roots + tuple(map(sum, zip(ours, image, strict=True)))
            for (t, powers), count in squares(edges, exponents, self.slope).items():
                result[t, powers[:roots], profile(powers[roots:])] += count * (automorphisms // len(orbit))
        return result


def _times(first: Expansion, second: Expansion) -> Expansion:
    result: Expansion = defaultdict(int)
    for (t, roots, inner), count in first.items():
        for (u, roots2, inner2), count2 in second.items():
            raised = tuple(map(sum, zip(roots, roots2, strict=True))) if u else roots
            result[t + u, raised, union(inner, inner2)] += count * count2
    return result
