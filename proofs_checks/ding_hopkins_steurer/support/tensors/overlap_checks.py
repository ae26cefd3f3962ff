"""Cases and checks that the lemmas on pairs of copies have in common, at order 3 and at even orders."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import partial
from itertools import combinations
from math import ceil, comb, exp, factorial
from typing import Any

import numpy as np
import sympy

import verify
from estimators.core.limits import TooLarge
from verify.harness import Comparison, Evidence, at_most, equal, exhaustive, grid

from .families import Families
from .levels import Definition, beside_each_level
from .overlaps import edge_subsets, meetings, pair_counts, pairs_that_meet, second_moment_by_pairs
from .setting import LAM, N
from .widths import log_share

_MOST_EDGES = 16  # a copy with this many has 65,536 sets of edges

PER_SHARED_VERTEX = 4  # the finite forms of Lemmas B.8, B.17 and C.10 take 4^r for the paper's exp(O(r))
ROOM = 5  # those lemmas are asymptotic, so n is raised to at least this many times the vertices of a copy

# The power of v is followed through odd widths up to the finite forms' 10⁴, on families of one short length.
WIDTHS_FOR_POWER = (1, 3, 11, 101, 10001)
LENGTH_FOR_POWER = 3


def every_meeting(definition: Definition) -> list[dict[str, Any]]:
    """A case for each way in which two copies meet, small ones first."""
    return [{"met": met} for met in meetings(definition)]


def every_edge_set(
    definitions: Iterable[Definition], *, trials: int, rng: np.random.Generator
) -> Iterator[dict[str, Any]]:
    """A case for each distinct meeting that `edge_subsets` finds on `trials` random copies of each family."""
    for definition in definitions:
        if definition.degree > _MOST_EDGES:
            raise TooLarge(
                f"the edge sets of a copy are listed up to {_MOST_EDGES} edges: use a smaller length or width"
            )
        found = {met for _ in range(trials) for met in edge_subsets(definition, rng)}
        for met in sorted(found):
            yield {"levels": len(definition.blocks), "width": definition.width, "met": met}


def second_moments(families: Families) -> tuple[Any, Any]:
    """E P² in the symbols n and λ: from the symbolic layer, and as the sum over all pairs of copies."""
    return verify.second_moment(families.catalog, n=N, lam=LAM), second_moment_by_pairs(families.definition, N, LAM)


def pair_counts_agree(n: int, *, families: Families) -> Comparison:
    """The symbolic layer counts the pairs with each (k, r) as laying copies on each other does."""
    symbolically = verify.pair_counts(families.catalog, n)
    by_levels = pair_counts(families.definition, n)
    return equal(_nonzero(symbolically), _nonzero(by_levels))


def _nonzero(counts: Mapping[tuple[int, int], Any]) -> dict[tuple[int, int], int]:
    """The counts that are not zero, as integers."""
    return {key: int(count) for key, count in counts.items() if count}


# A lemma's bound on the pairs with one profile is a function of size = |S|, n, v, length, k and r. It is given SymPy's
# numbers, which stay exact under negative and half powers, and whose floats do not overflow.
PairBound = Callable[..., Any]


def over_n_per_edge(bound: PairBound, **values: Any) -> Any:
    """Too small: the bound times n^(−k)."""
    return bound(**values) / values["n"] ** values["k"]


def over_v_per_edge(bound: PairBound, **values: Any) -> Any:
    """Too small: the bound times v^(−k)."""
    return bound(**values) / values["v"] ** values["k"]


def _evaluate(bound: PairBound, **values: float) -> Any:
    """The bound, in SymPy's numbers."""
    return bound(**{name: sympy.sympify(value) for name, value in values.items()})


# The whole bound, at width 1.


def pairs_are_within(
    n: int,
    edges: Sequence[int],
    vertices: Sequence[int],
    pairs: Fraction,
    *,
    definition: Definition,
    bound: PairBound,
) -> Comparison:
    """The `pairs` with the profile (k_t, r_t) = (`edges`, `vertices`) number at most the bound."""
    k, r = sum(edges), sum(vertices)
    allowed = _evaluate(bound, size=definition.size(n), n=n, v=definition.width, length=definition.length, k=k, r=r)
    return at_most(pairs, Fraction(allowed.p, allowed.q))


def on_every_profile(title: str, definition: Definition, sizes: Sequence[int], *, bound: PairBound) -> Evidence:
    """Count the pairs of each profile with r ≥ 1, and hold each count against the bound.

    At r = 0 the bound is |S|², the number of all pairs. An n below 5 times the vertices of a copy is raised to that.
    """
    cases = []
    for n in sorted({max(n, ROOM * definition.vertices) for n in sizes}):
        counts: Counter[Any] = Counter()
        for met in meetings(definition):
            if met.r > 0:
                counts[met.edges, met.vertices] += pairs_that_meet(definition, met, n)
        for (edges, vertices), pairs in counts.items():
            cases.append({"n": n, "edges": edges, "vertices": vertices, "pairs": pairs})
    return exhaustive(title, cases, partial(pairs_are_within, definition=definition, bound=bound))


# The power of the width in that bound.


def fewest_vertices(definition: Definition, edges: Sequence[int]) -> list[int]:
    """The smallest r_t that go with the k_t: enough vertices to fill δ(t) max(k_(t−1), k_t) slots of level t."""
    vertices = []
    for t, beside in enumerate(beside_each_level(edges, closed=definition.closed)):
        slots = definition.blocks[t] * max(beside)
        if t in definition.rooted_ends and slots > 0:
            slots -= 1  # the root fills one
        vertices.append(ceil(slots / definition.slots_per_vertex(t)))
    return vertices


def share_has_power(
    width: int,
    shared: int,
    start: int,
    stop: int,
    *,
    build: Callable[..., Definition],
    order: int,
    bound: PairBound,
) -> Comparison | None:
    """If the layers start..stop−1 share `shared` edges each, then (share / bound)^(1/r) ≤ 1.

    The share is (n − roots)_r times the mean number of edge sets with this profile that two random copies both hold, in
    the same layers. It is free of |S| and n, and no edge moves to another layer, so the bound has |S| = n = ℓ = 1.
    """
    definition = build(order, LENGTH_FOR_POWER, width)
    layer_count = len(definition.joins)
    if stop > layer_count or shared > width:
        return None
    edges = [shared if start <= t < stop else 0 for t in range(layer_count)]
    vertices = fewest_vertices(definition, edges)
    k, r = sum(edges), sum(vertices)
    allowed = _evaluate(bound, size=1, n=1, v=float(width), length=1, k=k, r=r)
    log_ratio = log_share(definition, edges, vertices) - float(sympy.log(allowed))
    return at_most(exp(log_ratio / r), 1)


def on_runs_of_layers(title: str, build: Callable[..., Definition], *, order: int, bound: PairBound) -> Evidence:
    """Check the power of v on every run of layers that share 1, 2, half or all of their edges."""
    runs = list(combinations(range(2 * LENGTH_FOR_POWER + 1), 2))
    cases = (
        {"width": v, "shared": shared, "start": start, "stop": stop}
        for v in WIDTHS_FOR_POWER
        for shared in sorted({1, 2, v // 2 + 1, v})
        for start, stop in runs
    )
    return exhaustive(title, cases, partial(share_has_power, build=build, order=order, bound=bound))


# The count of intersections, in the proofs of Lemmas B.17 and C.10.


def printed_block(definition: Definition, t: int) -> int:
    """As printed, an edge takes p₁ vertices of an odd level and p₂ of an even one."""
    return definition.blocks[t - 1]


def corrected_block(definition: Definition, t: int) -> int:
    """An edge takes p₂ vertices of an odd level and p₁ of an even one."""
    return definition.blocks[t]


def intersection_bound(definition: Definition, n: int, layers: int, *, block: Callable[[Definition, int], int]) -> int:
    """N_(α∩β), when the first `layers` layers are shared whole: k_t = v in those, and r_t is all of a level.

    Each level gives C(n, r_t). An end gives C(2r_t + 1, δ(t) v), or C(2r_t, δ(t) v) if it has no root. An inner level
    gives C(r_t, block · v) for each shared layer beside it. Each layer gives (p₁v)! (p₂v)! / v!.
    """
    v = definition.width
    bound = 1
    for t, r in enumerate(definition.free[: layers + 1]):
        bound *= comb(n, r)
        if t in definition.ends:
            slots = 2 * r + 1 if t in definition.rooted_ends else 2 * r
            bound *= comb(slots, definition.blocks[t] * v)
        else:
            shared_layers_beside = 2 if t < layers else 1
            bound *= comb(r, block(definition, t) * v) ** shared_layers_beside
    p1, p2 = definition.blocks[:2]
    per_layer = factorial(p1 * v) * factorial(p2 * v) // factorial(v)
    return bound * per_layer**layers


def paths_are_within(
    n: int, layers: int, *, definition: Definition, block: Callable[[Definition, int], int]
) -> Comparison:
    """The sets of edges that the first `layers` layers of a copy can be number at most N_(α∩β)."""
    paths = {copy[:layers] for placed in definition.placements(n) for copy in definition.fillings(placed)}
    return at_most(len(paths), intersection_bound(definition, n, layers, block=block))


def on_paths_from_root(title: str, definition: Definition, *, block: Callable[[Definition, int], int]) -> Evidence:
    """Check the count of intersections on the paths from a root, longest first, in as few vertices as hold a copy."""
    cases = grid(n=[definition.vertices], layers=range(len(definition.joins), 0, -1))
    return exhaustive(title, cases, partial(paths_are_within, definition=definition, block=block))
