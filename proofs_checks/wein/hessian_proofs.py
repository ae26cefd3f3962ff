"""The Hessian of the Bethe free energy on any graph, from the terms of one edge and one spin."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from math import exp
from typing import Any

import numpy as np
import sympy

from estimators.linalg.bethe import bethe_terms
from verify import Proof, prove
from verify.harness import Comparison, close, exhaustive, grid, proof

from .set_proofs import same
from .support import brute

Terms = Callable[[Any], Any]  # t -> what an edge subtracts from H_ij, and what it adds to H_ii

a, b, c = sympy.symbols("a b c", real=True)  # the means of two spins, and their correlation
odds = sympy.Symbol("odds", positive=True)  # exp(2J), for the coupling J = λY


def tanh_of_coupling() -> sympy.Expr:
    """t = tanh J."""
    return (odds - 1) / (odds + 1)


def negative_entropy(chances: list[sympy.Expr]) -> sympy.Expr:
    """Σ q log q."""
    return sum(q * sympy.log(q) for q in chances)


def spin_energy(mean: sympy.Symbol) -> sympy.Expr:
    """A spin's term of the free energy: its negative entropy."""
    return negative_entropy([(1 + mean) / 2, (1 - mean) / 2])


def information() -> sympy.Expr:
    """I, the mutual information of two spins. Their edge's term of the free energy is the least I − Jc over c."""
    joint = [(1 + a * s + b * t + c * s * t) / 4 for s, t in brute.spikes(2)]
    return negative_entropy(joint) - spin_energy(a) - spin_energy(b)


@cache
def derivative(*variables: sympy.Symbol) -> sympy.Expr:
    """A derivative of I, at the uninformative point a = b = 0."""
    found = information()
    for variable in variables:
        found = found.diff(variable)
    return found.xreplace({a: 0, b: 0})


def curvature(first: sympy.Symbol, second: sympy.Symbol) -> sympy.Expr:
    """A second derivative of the edge's term at c = t, with what it loses as the best c follows the means."""
    following = derivative(first, c) * derivative(second, c) / derivative(c, c)
    return (derivative(first, second) - following).xreplace({c: tanh_of_coupling()})


def stated_terms(t: Any) -> tuple[Any, Any]:
    """t / (1 − t²) and t² / (1 − t²), as the estimators compute them."""
    weights, loads = bethe_terms(np.array([t], dtype=object))
    return weights[0], loads[0]


def terms_with_plain_diagonal(t: Any) -> tuple[Any, Any]:
    """t / (1 − t²) and t², which is wrong."""
    return stated_terms(t)[0], t**2


def edge_adds(terms: Terms) -> Iterator[Proof]:
    """An edge adds these terms and a spin adds 1. The best correlation is t: there I has the slope J, and is convex."""
    t = tanh_of_coupling()
    weight, load = terms(t)
    spin = spin_energy(a).diff(a).diff(a).xreplace({a: 0})
    yield prove([same(curvature(a, a), load), same(curvature(a, b), -weight), same(spin, 1)])
    exp_of_4J = sympy.exp(4 * derivative(c)).xreplace({c: t})
    yield prove([same(exp_of_4J, odds**2), sympy.Gt(derivative(c, c).xreplace({c: t}), 0, evaluate=False)])


def curvature_is_literal(J: float) -> Comparison:
    """On one edge, these derivatives are the second differences of the free energy, minimized numerically."""
    edge = [[float(curvature(i, j).xreplace({odds: exp(2 * J)})) for i in (a, b)] for j in (a, b)]
    return close(np.eye(2) + edge, brute.bethe_curvature(np.array([[0, J], [J, 0]])))


def hessian_is_proved() -> Iterator[object]:
    """The stated Hessian."""
    yield proof(
        "Each edge adds −t/(1 − t²) to H_ij and t²/(1 − t²) to H_ii",
        partial(edge_adds, stated_terms),
        scope="""for all couplings, on every graph, and so for all n and levels; not the expansion in λ. Trusted: that
        the free energy is a sum over edges and spins, and its derivatives, which sympy takes with each correlation at
        its best. Both are tested against second differences.""",
        covers="main",
        wrong=partial(edge_adds, terms_with_plain_diagonal),
        variant="An edge adds t² to H_ii",
    )
    yield exhaustive("The derivatives of the proof are second differences", grid(J=[-0.7]), curvature_is_literal)
