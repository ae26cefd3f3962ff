"""Proofs along one walk, or along two, for every length: equation (1), the moment of a pair, and Lemma 2.4."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import cache, partial
from typing import Any

import sympy
from sympy import And, Eq, Implies, Piecewise

import verify
from verify import Process, Step, prove
from verify.harness import Comparison, equal, exhaustive, grid, proof
from verify.proofs.outcome import Proof

from ..support.matrices.spikes import uneven
from ..support.matrices.walks import Intersection, Walk, edges, intersection, shared_edges

ell = sympy.Symbol("ell", integer=True)
lam = sympy.Symbol("lambda", positive=True)
x_i, x_u, x_v, w = sympy.symbols("x_i x_u x_v w", real=True)

GENERIC_LAM = Fraction(2, 7)
NOISE_MOMENTS = (1, 0, 1)  # E w⁰, E w and E w²


def entry_moment(power: int, u: Any, v: Any) -> Any:
    """E (λ u v + w)^power, expanded in the noise w, which has mean 0 and variance 1."""
    expansion = sympy.Poly((lam * u * v + w) ** power, w)
    return sum(coefficient * NOISE_MOMENTS[degree] for (degree,), coefficient in expansion.terms())


def one_if(*conditions: Any) -> Any:
    """1 if all the conditions hold, and else 0."""
    return Piecewise((1, And(*conditions)), (0, True))


def are_flags(*flags: Any) -> list[Any]:
    """That each is 0 or 1."""
    return [bound for flag in flags for bound in (flag >= 0, flag <= 1)]


# Equation (1). The walk so far has ℓ edges, and leads from i to j.
mean, inner, x_j, x_1 = sympy.symbols("mean inner x_j x_1", real=True)


@cache
def one_walk() -> Process:
    """The walk goes on from j to v. That edge is new, so its mean is a factor; and j becomes an inner vertex."""
    start = {ell: 1, mean: entry_moment(1, x_i, x_1), inner: 1, x_j: x_1}
    step = Step({ell: ell + 1, mean: mean * entry_moment(1, x_j, x_v), inner: inner * x_j**2, x_j: x_v})
    return Process(start, [step], parameters=[lam, x_i, x_1])


@cache
def one_walk_on_signs() -> Process:
    """The same, where every coordinate is ±1."""
    walk = one_walk()
    steps = [Step(step.update, when=Eq(x_v**2, 1)) for step in walk.steps]
    return Process(walk.start, steps, walk.parameters, where=Eq(x_1**2, 1))


def walk_has_the_mean(power_of_lam: Any) -> Iterator[Proof]:
    """E χ_α = λ^power xᵢ xⱼ ∏ x_v², over the inner vertices v. For signs, that product is 1."""
    yield one_walk().prove(Eq(mean, lam**power_of_lam * x_i * x_j * inner))
    yield one_walk_on_signs().prove([Eq(inner, 1), Eq(x_j**2, 1)])


def walk_is_a_run(length: int) -> Iterator[Comparison]:
    """The run along 0, 1, …, ℓ ends with the symbolic layer's mean of that walk, and its inner squares."""
    x = uneven(length + 1)
    end = one_walk().run([{x_v: value} for value in x[2:]], {lam: GENERIC_LAM, x_i: x[0], x_1: x[1]})
    yield equal(end[mean], verify.pair_moment(tuple(range(length + 1)), [], x, GENERIC_LAM))
    yield equal((end[ell], end[x_j], end[inner]), (length, x[-1], sympy.prod(x[1:-1]) ** 2))


def proof_of_equation_1() -> Iterator[object]:
    """Equation (1), by induction along the walk."""
    yield proof(
        "The mean of a walk is λ^ℓ xᵢ xⱼ ∏ x_v², and for signs λ^ℓ xᵢ xⱼ",
        partial(walk_has_the_mean, ell),
        scope="""for all n, all lengths, all λ > 0 and every spike. Trusted: the edges of a self-avoiding walk are
            distinct, so their means multiply, and the mean of Pᵢⱼ is the sum over its walks. Both are tested against
            sums over every outcome of the noise.""",
        covers="whole",
        wrong=partial(walk_has_the_mean, ell + 1),
        variant="With λ^(ℓ+1)",
    )
    yield exhaustive("The proof's process follows a walk", grid(length=[1, 2, 5]), walk_is_a_run)


# The moment of a pair. Its edges are taken one by one, with an eye on one vertex u, which may be any.
k, size, power_of_lam, power_of_x = sympy.symbols("k size power_of_lambda degree", integer=True)
alpha_at_u, beta_at_u, shared_at_u = sympy.symbols("alpha_at_u beta_at_u shared_at_u", integer=True)
in_alpha, in_beta, at_u = FLAGS = sympy.symbols("in_alpha in_beta at_u", integer=True)


@cache
def edges_of_a_pair() -> Process:
    """An edge of one walk alone has the mean λ x_u x_v, so the power of x_u is u's degree in the symmetric difference.

    `size` is |α| + |β|, which ends as 2ℓ.
    """
    is_shared, is_unshared, is_at_u = Eq(in_alpha + in_beta, 2), Eq(in_alpha + in_beta, 1), Eq(at_u, 1)
    update = {
        size: size + in_alpha + in_beta,
        k: k + one_if(is_shared),
        power_of_lam: power_of_lam + one_if(is_unshared),
        power_of_x: power_of_x + one_if(is_unshared, is_at_u),
        alpha_at_u: alpha_at_u + one_if(Eq(in_alpha, 1), is_at_u),
        beta_at_u: beta_at_u + one_if(Eq(in_beta, 1), is_at_u),
        shared_at_u: shared_at_u + one_if(is_shared, is_at_u),
    }
    return Process(dict.fromkeys(update, 0), [Step(update, when=are_flags(*FLAGS))])


def pair_has_the_moment(shared_factor: Callable[..., Any], lost_edges: Any) -> Iterator[Proof]:
    """λ has the power 2ℓ − `lost_edges`; x_u has 2 on D₂, 4 on D₄ and else 0; and a shared edge has its factor."""
    is_an_end = And(Eq(alpha_at_u, 1), Eq(beta_at_u, 1))
    is_no_end = And(*(Eq(degree, 0) | Eq(degree, 2) for degree in (alpha_at_u, beta_at_u)))
    displayed_power = 2 * one_if(Eq(power_of_x, 2)) + 4 * one_if(Eq(power_of_x, 4))
    of_x = Implies(is_an_end | is_no_end, Eq(power_of_x, displayed_power))
    of_lam = Eq(power_of_lam, size - lost_edges)
    degrees = [Eq(power_of_x, alpha_at_u + beta_at_u - 2 * shared_at_u), power_of_x >= 0, shared_at_u >= 0]
    yield edges_of_a_pair().prove([of_lam, of_x], invariant=[of_lam, *degrees])
    edge = (0, 1)
    yield prove(Eq(entry_moment(2, x_u, x_v), shared_factor(edge, edge, (x_u, x_v), lam), evaluate=False))


def pair_is_a_run(length: int, alpha: Walk, beta: Walk) -> Iterator[Comparison | bool]:
    """For each u the edges are a run. Its powers and the shared edges give the symbolic layer's moment."""
    x, shared = uneven(2 * length), shared_edges(alpha, beta)
    moment = sympy.prod(entry_moment(2, x[u], x[v]).subs(lam, GENERIC_LAM) for u, v in shared)
    for u in {*alpha, *beta}:
        end = edges_of_a_pair().run(
            {in_alpha: int(edge in edges(alpha)), in_beta: int(edge in edges(beta)), at_u: int(u in edge)}
            for edge in {*edges(alpha), *edges(beta)}
        )
        yield equal((end[size], end[k]), (2 * length, len(shared)))
        allowed = [(1, 1)] if u in (alpha[0], alpha[-1]) else [(2, 0), (0, 2), (2, 2)]
        yield (end[alpha_at_u], end[beta_at_u]) in allowed
        moment *= x[u] ** int(end[power_of_x])
    moment *= GENERIC_LAM ** int(end[power_of_lam])
    yield equal(moment, verify.pair_moment(alpha, edges(beta), x, GENERIC_LAM))


def proof_of_the_pair_moment(shared_factor: Callable[..., Any], shapes: list[dict[str, Any]]) -> Iterator[object]:
    """The displayed moment, by induction over the edges of the pair."""
    yield proof(
        "The displayed moment, edge by edge",
        partial(pair_has_the_moment, shared_factor, lost_edges=2 * k),
        scope="""for all n, all lengths, all λ > 0 and every spike. Trusted: the moments of distinct edges multiply; a
            walk has one edge at each end and two at each inner vertex; and E Pᵢⱼ² is the sum over pairs. Every shape
            up to length 3 is tested to be a run with the right moment.""",
        covers="whole",
        wrong=partial(pair_has_the_moment, shared_factor, lost_edges=k),
        variant="With λ^(2ℓ − k)",
    )
    yield exhaustive("Every listed pair is a run of the proof's process", shapes, pair_is_a_run)


# Lemma 2.4. The flags are 1 if that edge or vertex of α is also one of β, and else 0.
r, s, p = sympy.symbols("r s p", integer=True)
first_edge, last_edge, vertex, next_edge = sympy.symbols("first_edge last_edge vertex next_edge", integer=True)


@cache
def along_alpha() -> Process:
    """α gains an inner vertex and the edge after it. Both ends of a shared edge are shared vertices.

    A component is counted where it stops at an inner vertex, so it does not hold j. It holds i if k = ℓ so far.
    """
    start = {ell: 1, k: first_edge, r: 0, s: 0, p: 0, last_edge: first_edge}
    update = {
        ell: ell + 1,
        k: k + next_edge,
        r: r + vertex,
        s: s + one_if(Eq(vertex, 1), Eq(last_edge, 0), Eq(next_edge, 0)),
        p: p + one_if(Eq(last_edge, 1), Eq(next_edge, 0), k < ell),
        last_edge: next_edge,
    }
    step = Step(update, when=[next_edge >= 0, vertex >= next_edge, vertex >= last_edge, vertex <= 1])
    return Process(start, [step], parameters=[first_edge], where=are_flags(first_edge))


def components_are_counted(formula: Callable[[Intersection], Any]) -> Proof:
    """If the walks differ, which is if k < ℓ, the formula gives p. If not, p = s = 0 and r = k − 1."""
    differ = Implies(k < ell, Eq(p, formula(Intersection(k=k, r=r, s=s, p=p))))
    agree = Implies(k >= ell, And(Eq(p, 0), Eq(s, 0), Eq(r, k - 1)))
    flags = [*are_flags(last_edge), k <= ell - 1 + last_edge]
    return along_alpha().prove([differ, agree], invariant=[differ, agree, *flags])


def intersection_is_a_run(length: int, alpha: Walk, beta: Walk) -> Iterator[Comparison]:
    """The flags along α are a run, which ends with the pair's k, r, s and p."""
    edge_flags = [int(edge in edges(beta)) for edge in edges(alpha)]
    inner_vertices = zip(alpha[1:-1], edge_flags[1:], strict=True)
    steps = [{vertex: int(u in beta), next_edge: flag} for u, flag in inner_vertices]
    end = along_alpha().run(steps, {first_edge: edge_flags[0]})
    yield equal(Intersection(k=end[k], r=end[r], s=end[s], p=end[p]), intersection(alpha, beta))
    yield equal((end[ell], bool(end[k] < length)), (length, alpha != beta))


def proof_of_lemma_2_4(
    formula: Callable[[Intersection], Any], wrong: Callable[[Intersection], Any], shapes: list[dict[str, Any]]
) -> Iterator[object]:
    """Lemma 2.4, by induction along α."""
    yield proof(
        "p = r − s − k if the walks differ, and otherwise p = s = 0 and r = k − 1",
        partial(components_are_counted, formula),
        scope="""for all n and all lengths. Trusted: k, r, s and p are read off along α, from which of its edges and
            vertices β has too, and the walks differ just if k < ℓ. Both are tested on every shape up to length 5.""",
        covers="whole",
        wrong=partial(components_are_counted, wrong),
        variant="p = r − k",
    )
    yield exhaustive("Every listed pair is a run of the proof's process", shapes, intersection_is_a_run)
