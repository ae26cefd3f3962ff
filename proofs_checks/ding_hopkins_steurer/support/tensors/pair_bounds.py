"""The bounds of Lemmas B.8, B.17 and C.10 on the pairs with one profile: as a whole, then power by power."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import lru_cache, partial
from itertools import combinations
from math import ceil, e, exp, log
from typing import Any

import sympy

from verify.harness import Comparison, Evidence, at_most, control, equal, exhaustive, grid

from .levels import Definition, beside_each_level
from .overlaps import meetings, pairs_that_meet
from .runs import share_of_run, vertices_of_run
from .widths import log_share

# A lemma's bound is a function of size = |S|, n, v, length, k and r. It is given SymPy's numbers or symbols, which
# stay exact under negative and half powers.
PairBound = Callable[..., Any]
Build = Callable[..., Definition]  # the family of a `length` and a `width`

PER_SHARED_VERTEX = 4  # the finite forms take 4^r for the paper's exp(O(r))

HOW_PAIRS_ARE_CHECKED = r"""The whole bound, with $4^r$ for $\exp(O(r))$: at width 1, every profile with $r \ge 1$ is
counted exactly, also beyond $k, r \le \ell v$. At $r = 0$ the bound is the number of all pairs. An $n$ below 5 times
the vertices of a copy is raised to that. The power of $\ell$: from length 16 to 32, on the pairs that share a run of
up to two layers. It has room to spare, since only half of it is attained. The power of $v$: at length 3 up to
$v = 10^6$, on the edge sets that both copies hold in the same layers. One shared vertex attains it, and so does a
whole shared copy."""


@lru_cache(maxsize=16)
def log_of(bound: PairBound) -> Callable[..., float]:
    """The log of the bound at |S| = n = 1, as a function of v, length, k and r.

    It is what the bound allows for n^r / |S|² times the number of pairs. The bound itself would overflow a float.
    """
    symbols = {name: sympy.Symbol(name, positive=True) for name in ("v", "length", "k", "r")}
    logarithm = sympy.expand_log(sympy.log(bound(size=1, n=1, **symbols)))
    return sympy.lambdify(list(symbols.values()), logarithm, modules="math")


def nearest_half(power: float) -> Fraction:
    """The power, rounded to a multiple of 1/2."""
    return Fraction(power).limit_denominator(2)


def power_between(logs: Sequence[float], points: Sequence[int]) -> Fraction:
    """The a, to the nearest half, for which a quantity with these logs at two points x grows like x^a."""
    return nearest_half((logs[1] - logs[0]) / log(points[1] / points[0]))


def power_in(bound: PairBound, base: str, *, k: int, r: int) -> float:
    """The power of the `base`, "v" or "length", in the bound: what its log gains as the base goes from 1 to e."""
    at_1 = {"v": 1, "length": 1, "k": k, "r": r}
    return log_of(bound)(**at_1 | {base: e}) - log_of(bound)(**at_1)


# The whole bound, at width 1.

ROOM = 5  # the lemmas are asymptotic, so n is raised to at least this many times the vertices of a copy


def roomy(sizes: Sequence[int], definition: Definition) -> list[int]:
    """The sizes, each raised to 5 times the vertices of a copy if it is smaller."""
    return sorted({max(n, ROOM * definition.vertices) for n in sizes})


def over_n(bound: PairBound, **values: Any) -> Any:
    """Too small: n^(−r − 1) for n^(−r)."""
    return bound(**values) / values["n"]


def without_constant(bound: PairBound, **values: Any) -> Any:
    """Too small: 1 for exp(O(r))."""
    return bound(**values) / PER_SHARED_VERTEX ** values["r"]


def every_profile_counted(definition: Definition, sizes: Sequence[int]) -> Iterator[dict[str, Any]]:
    """A case for each n and each profile with r ≥ 1, with the exact number of its pairs."""
    for n in roomy(sizes, definition):
        counts: Counter[Any] = Counter()
        for met in meetings(definition):
            if met.r > 0:
                counts[met.edges, met.vertices] += pairs_that_meet(definition, met, n)
        for (edges, vertices), pairs in counts.items():
            yield {"n": n, "edges": edges, "vertices": vertices, "pairs": pairs}


def pairs_are_within(
    n: int, edges: Sequence[int], vertices: Sequence[int], pairs: Fraction, *, definition: Definition, bound: PairBound
) -> Comparison:
    """The `pairs` with the profile (k_t, r_t) = (`edges`, `vertices`) number at most the bound."""
    values = {"n": n, "v": definition.width, "length": definition.length, "k": sum(edges), "r": sum(vertices)}
    allowed = bound(size=definition.size(n), **{name: sympy.Integer(value) for name, value in values.items()})
    return at_most(pairs, Fraction(allowed.p, allowed.q))


def the_whole_bound(bound: PairBound, definition: Definition, sizes: Sequence[int]) -> Iterator[Evidence]:
    """The bound holds on every profile, and neither its power of n nor its exp(O(r)) can be spared."""
    cases = list(every_profile_counted(definition, sizes))
    where = f"at order {definition.order} and length {definition.length}"
    within = partial(pairs_are_within, definition=definition)
    yield exhaustive(f"The bound on every profile, {where}", cases, partial(within, bound=bound))
    for wrong, near_miss in {"One more factor 1/n": over_n, "No factor exp(O(r))": without_constant}.items():
        rejected = exhaustive(f"{wrong}, {where}", cases, partial(within, bound=partial(near_miss, bound)))
        yield control(rejected.with_sides("the number of pairs", "the bound"))


# The power of the length. Between two lengths exp(O(r)) cancels, so no constant has to be chosen.

TWO_LENGTHS = (16, 32)  # long enough that ℓ − 2 grows like ℓ^1.1, which rounds to ℓ
# Runs of k layers from a level at the start, from an even inner level, and from an odd one.
RUNS = ({"start": 0, "k": 1}, {"start": 0, "k": 2}, *grid(start=[2, 3], k=[0, 1, 2]))
# Those that begin and end in a level of one vertex, so that 2r − pk is the least that it can be.
TIGHT_RUNS = ({"start": 0, "k": 2}, {"start": 2, "k": 0}, {"start": 2, "k": 2})


def with_root_of_length(bound: PairBound, *, length: Any, **values: Any) -> Any:
    """Half of the power: √ℓ for ℓ."""
    return bound(length=sympy.sqrt(length), **values)


def with_constant_length(bound: PairBound, *, length: Any, **values: Any) -> Any:
    """Too small: 2 for ℓ."""
    return bound(length=2, **values)


def over_length_per_edge(bound: PairBound, **values: Any) -> Any:
    """Too small: the bound times ℓ^(−k)."""
    return bound(**values) / values["length"] ** values["k"]


def over_length_per_vertex(bound: PairBound, **values: Any) -> Any:
    """Too small: the bound times ℓ^(−r/2)."""
    return bound(**values) / values["length"] ** (values["r"] / 2)


def powers_of_length(
    start: int, k: int, *, build: Build, bound: PairBound, relation: Callable[..., Comparison]
) -> Comparison:
    """The power of ℓ in the pairs that share k layers from the level `start` on, against that in the bound."""
    definitions = [build(length=length, width=1) for length in TWO_LENGTHS]
    r = vertices_of_run(definitions[0], start, k)
    counted = [log(share_of_run(definition, start, k)) for definition in definitions]
    return relation(power_between(counted, TWO_LENGTHS), nearest_half(power_in(bound, "length", k=k, r=r)))


def the_power_of_length(bound: PairBound, build: Build) -> Iterator[Evidence]:
    """The pairs grow with ℓ no faster than the bound, at best like its square root, and faster than its near misses."""
    within = partial(powers_of_length, build=build, relation=at_most)
    yield exhaustive("The power of the length, on runs of layers", RUNS, partial(within, bound=bound))
    attained = partial(powers_of_length, build=build, bound=partial(with_root_of_length, bound), relation=equal)
    yield exhaustive("Half of that power is attained", TIGHT_RUNS, attained)
    near_misses = {
        "2 in place of ℓ": with_constant_length,
        "One more factor 1/ℓ for each shared edge": over_length_per_edge,
        "One more factor 1/√ℓ for each shared vertex": over_length_per_vertex,
    }
    for wrong, near_miss in near_misses.items():
        yield control(exhaustive(wrong, RUNS, partial(within, bound=partial(near_miss, bound))))


# The power of the width, through odd widths up to the finite forms' 10⁶, on families of one short length.

WIDTHS_FOR_POWER = (1, 3, 11, 1001, 10**6 + 1)  # at the last, even v^(1/6) outweighs the constant 4
TWO_WIDTHS = WIDTHS_FOR_POWER[-2:]
LENGTH_FOR_POWER = 3


def over_v_per_edge(bound: PairBound, **values: Any) -> Any:
    """Too small: the bound times v^(−k/2)."""
    return bound(**values) / values["v"] ** (values["k"] / 2)


def over_v_per_vertex(bound: PairBound, **values: Any) -> Any:
    """Too small: the bound times v^(−r/2)."""
    return bound(**values) / values["v"] ** (values["r"] / 2)


def fewest_vertices(definition: Definition, edges: Sequence[int]) -> list[int]:
    """The smallest r_t that go with the k_t: enough vertices to fill δ(t) max(k_(t−1), k_t) slots of level t."""
    vertices = []
    for t, beside in enumerate(beside_each_level(edges, closed=definition.closed)):
        slots = definition.blocks[t] * max(beside)
        if t in definition.rooted_ends and slots > 0:
            slots -= 1  # the root fills one
        vertices.append(ceil(slots / definition.slots_per_vertex(t)))
    return vertices


def every_wide_run(build: Build) -> Iterator[dict[str, Any]]:
    """A case for each run of layers that share 1, 2, half or all of their edges, at each width."""
    for v in WIDTHS_FOR_POWER:
        layer_count = len(build(length=LENGTH_FOR_POWER, width=v).joins)
        for shared in sorted({1, min(2, v), ceil(v / 2), v}):
            for start, stop in combinations(range(layer_count + 1), 2):
                yield {"width": v, "edges": [shared if start <= t < stop else 0 for t in range(layer_count)]}


def share_is_within(width: int, edges: Sequence[int], *, build: Build, bound: PairBound) -> Comparison:
    """(share / bound)^(1/r) ≤ 1, if layer t shares `edges[t]` edges.

    The share is (n − roots)_r times the mean number of edge sets with this profile that two random copies both hold, in
    the same layers. No edge moves to another layer, so the bound has ℓ = 1.
    """
    definition = build(length=LENGTH_FOR_POWER, width=width)
    vertices = fewest_vertices(definition, edges)
    k, r = sum(edges), sum(vertices)
    log_ratio = log_share(definition, edges, vertices) - log_of(bound)(v=width, length=1, k=k, r=r)
    return at_most(exp(log_ratio / r), 1)


def one_vertex_attains(*, build: Build, bound: PairBound) -> Comparison:
    """A vertex of level 2 of α, laid on any free vertex of β: the ways to do so have the bound's power of v."""
    definitions = [build(length=LENGTH_FOR_POWER, width=v) for v in TWO_WIDTHS]
    counted = [log(definition.free[2] * sum(definition.free)) for definition in definitions]
    return equal(power_between(counted, TWO_WIDTHS), nearest_half(power_in(bound, "v", k=0, r=1)))


def whole_copy_attains(*, build: Build, bound: PairBound) -> Comparison:
    """The k-th root of the share of the pairs α = β has the power of v that the k-th root of the bound has."""
    definitions = [build(length=LENGTH_FOR_POWER, width=v) for v in TWO_WIDTHS]
    counted = [log_share(each, [each.width] * len(each.joins), each.free) / each.degree for each in definitions]
    k, r = definitions[-1].degree, sum(definitions[-1].free)
    return equal(power_between(counted, TWO_WIDTHS), nearest_half(power_in(bound, "v", k=k, r=r) / k))


def the_power_of_width(bound: PairBound, build: Build) -> Iterator[Evidence]:
    """The bound holds at every width, its power of v is attained at both extremes, and half a power less fails."""
    cases = list(every_wide_run(build))
    where = f"at order {build(length=LENGTH_FOR_POWER, width=1).order}"
    within = partial(share_is_within, build=build)
    yield exhaustive(f"The power of the width, {where}", cases, partial(within, bound=bound))
    for shared, attains in {"One shared vertex": one_vertex_attains, "A whole shared copy": whole_copy_attains}.items():
        yield exhaustive(f"{shared} attains it, {where}", [{}], partial(attains, build=build, bound=bound))
    for each, near_miss in {"edge": over_v_per_edge, "vertex": over_v_per_vertex}.items():
        wrong = f"One more factor 1/√v for each shared {each}, {where}"
        rejected = exhaustive(wrong, reversed(cases), partial(within, bound=partial(near_miss, bound)))
        yield control(rejected.with_sides("(share / bound)^(1/r)", "the bound"))
