"""Cases and checks that the lemmas on overlaps have in common at order 3 and at even orders."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import combinations
from math import exp, log
from typing import Any

import numpy as np

import verify
from estimators.core.limits import TooLarge
from estimators.families import Family, tensor_detection, tensor_recovery
from verify.harness import Comparison, Evidence, at_most, close, control, equal, exhaustive, grid, limit

from .levels import Definition, detection, recovery
from .overlaps import beginnings, beginnings_bound, edge_subsets, overlaps, pair_counts, pairs
from .profiles import open_profiles
from .regimes import NEAR
from .widths import log_share, ratio_bracket

_MOST_EDGES = 16


def both(kind: str, order: int, length: int, width: int = 1) -> tuple[Family, Definition]:
    """The "detection" or "recovery" family from the catalog, and the same one built level by level."""
    family, definition = {"detection": (tensor_detection, detection), "recovery": (tensor_recovery, recovery)}[kind]
    return family(order, length, width), definition(order, length, width)


def bracket_holds(kind: str, cases: Iterable[Mapping[str, int]]) -> Evidence:
    """`ratio_bracket` against the exact moments, wherever the symbolic layer reaches."""

    def check(n: int, order: int, length: int, width: int = 1) -> list[Comparison]:
        (family, definition), lam = both(kind, order, length, width), NEAR.lam(order, n)
        exact = float(verify.second_moment(family, n=n, lam=lam) / verify.mean(family, n=n, lam=lam) ** 2)
        low, high = ratio_bracket(definition, n, lam**2)
        return [at_most(low, exact * (1 + 1e-9)), at_most(exact, high * (1 + 1e-9))]

    sized = [{"n": n, **case} for case in cases for n in NEAR.sizes[::2]]
    return exhaustive("The bracket holds the exact ratio of moments", sized, check)


def every_overlap(definition: Definition) -> list[dict[str, Any]]:
    """A case for each overlap that two copies attain, small ones first."""
    return [{"met": met} for met in overlaps(definition)]


def wide_overlaps(definitions: Iterable[Definition], trials: int, rng: np.random.Generator) -> Iterator[dict[str, Any]]:
    """A case for each distinct overlap that `edge_subsets` finds on `trials` random copies of each family."""
    for definition in definitions:
        if len(definition.joins) * definition.width > _MOST_EDGES:
            raise TooLarge(
                f"the edge sets of a copy are listed up to {_MOST_EDGES} edges: use a smaller length or width"
            )
        found = {met for _ in range(trials) for met in edge_subsets(definition, rng)}
        yield from ({"levels": len(definition.blocks), "width": definition.width, "met": met} for met in sorted(found))


def pair_totals(definition: Definition, family: Family, n: int) -> Comparison:
    """The pairs by (k, r): laid on each other level by level, and from the symbolic layer."""
    routes = (verify.pair_counts(family, n), pair_counts(definition, n))
    return equal(*({key: int(count) for key, count in counts.items() if count} for counts in routes))


def pair_bound(
    title: str, definition: Definition, length: int, sizes: Sequence[int], *, constant: int, tighter: int = 0
) -> Evidence:
    """At width 1, the pairs that meet, by profile, are at most |S|^2 n^-r length^(2r - pk) constant^r / n^(tighter k).

    The lemmas are asymptotic, so an n below five times the vertices of a copy is raised to that.
    """
    cases = []
    for n in sorted({max(n, 5 * definition.vertices) for n in sizes}):
        counts: Counter[Any] = Counter()
        for met in overlaps(definition):
            counts[met.edges, met.vertices] += pairs(definition, met, n)
        cases += [{"n": n, "edges": k, "vertices": r, "pairs": count} for (k, r), count in counts.items() if any(r)]

    def check(n: int, edges: Sequence[int], vertices: Sequence[int], pairs: Fraction) -> Comparison:
        k, r = sum(edges), sum(vertices)
        share = Fraction(constant, n) ** r * Fraction(length) ** (2 * r - definition.order * k) / n ** (tighter * k)
        return at_most(pairs, definition.size(n) ** 2 * share)

    return exhaustive(title, cases, check)


def width_bound(
    title: str, build: Callable[[int, int, int], Definition], order: int, *, constant: int, tighter: int = 0
) -> Evidence:
    """Runs of layers that share 1, 2, half or all of their edges, and as few vertices as they can, at length 3.

    The r-th root of `log_share` over v^(2r - (3p - 2)k/2 - tighter k) is at most `constant`.
    """

    def check(width: int, shared: int, start: int, stop: int) -> Comparison | None:
        definition = build(order, 3, width)
        layers = len(definition.joins)
        if stop > layers or shared > width:
            return None
        edges = [shared * (start <= t < stop) for t in range(layers)]
        sides = [0, *edges, 0] if definition.roots else [edges[-1], *edges]
        slots = [block * max(sides[t : t + 2]) for t, block in enumerate(definition.blocks)]
        rooted = definition.ends[: definition.roots]
        vertices = [(s + (t not in rooted)) // 2 if t in definition.ends else s for t, s in enumerate(slots)]
        k, r = sum(edges), sum(vertices)
        power = 2 * r - (3 * order - 2) * k / 2 - tighter * k
        return at_most(exp((log_share(definition, edges, vertices) - power * log(width)) / r), constant)

    cases = (
        {"width": v, "shared": shared, "start": start, "stop": stop}
        for v in (1, 3, 11, 101, 10001)
        for shared in sorted({1, 2, v // 2 + 1, v})
        for start, stop in combinations(range(7), 2)
    )
    return exhaustive(title, cases, check)


def beginnings_fit(title: str, definition: Definition, *, swapped: bool) -> Evidence:
    """The first layers of a copy, as an intersection, against the proofs' count of intersections."""
    n = definition.vertices
    return exhaustive(
        title,
        grid(n=[n], layers=range(len(definition.joins), 0, -1)),
        lambda n, layers: at_most(
            beginnings(definition, n, layers), beginnings_bound(definition, n, layers, swapped=swapped)
        ),
    )


def in_range(title: str, definition: Definition, *, printed: bool) -> Evidence:
    """Every overlap with 2r > pk is a term of the sum in Lemma B.18 or C.11, as printed or widened."""
    first, second = definition.blocks[:2]
    profiles = open_profiles(first, second, len(definition.blocks) // 2, definition.width, printed=printed)
    return exhaustive(
        title,
        every_overlap(definition),
        lambda met: profiles.allows(met.edges, met.vertices) if 2 * met.r > definition.order * met.k else None,
    )


def open_sum(order: int, lengths: Sequence[int], widths: Sequence[int], constant: int) -> list[Evidence]:
    """The evidence for Lemma B.18 or C.11: at eta = length^-10 and psi = 1/2, the sum is at most constant sqrt(eta)."""

    first, second = recovery(order, 2).blocks[:2]

    def total(length: int, width: int = 1, printed: bool = False, psi: float = 0.5) -> float:
        return open_profiles(first, second, length, width, printed=printed).total(float(length) ** -10, psi)

    def listed(printed: bool) -> Comparison:
        small = open_profiles(first, second, 2, 1, printed=printed)
        return close(small.total(0.2, 0.5), small.total_by_listing(0.2, 0.5))

    def bounded(length: int, width: int, printed: bool) -> Comparison | None:
        return at_most(total(length, width, printed), constant / length**5) if length > 1 else None

    along = [2, 4, 8, 16, 64]
    return [
        exhaustive(f"Term by term, at order {order}", grid(printed=[True, False]), listed),
        exhaustive(
            f"The bound, at order {order}", grid(length=[2, *lengths], width=widths, printed=[True, False]), bounded
        ),
        limit(f"The sum, at order {order}", total, along, to=0, within=1e-6, name="length"),
        control(limit("ψ may exceed 1", lambda k: total(k, psi=1.5), along, to=0, within=1e-6, name="length")),
    ]
