"""What the likelihood of Y gives, for all n: the posterior and the low-degree ratio."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from math import comb, factorial
from typing import Any

import numpy as np
import sympy

from verify import Process, Proof, Step, prove
from verify.harness import Comparison, equal, exhaustive, grid, proof

from .set_proofs import counts_orderings, is_negative, same, sign_if
from .support import brute

Formula = Callable[..., Any]

lam = sympy.Symbol("lambda", positive=True)
p = sympy.Symbol("p", integer=True, positive=True)
Y_U, density, exponent, without_x, inner = sympy.symbols("Y_U density exponent without_x inner", real=True)


def orderings(size: Any, *, factor: Formula) -> Any:
    """The number of entries that each Y_U must fill, if `factor` is to be right."""
    return lam / factor(size)


def observations(log_density: Formula, factor: Formula) -> Process:
    """The log-density, λ Σ_U Y_U x^U, a term without x, and ⟨Y, x^⊗p⟩: one set U at a time."""
    x_U = sign_if(1, is_negative)
    one_set = {
        density: density + log_density({(0,): Y_U}, [x_U], lam),
        exponent: exponent + lam * Y_U * x_U,
        without_x: without_x + (Y_U**2 + lam**2) / 2,
        inner: inner + orderings(p, factor=factor) * Y_U * x_U,
    }
    return Process(dict.fromkeys(one_set, 0), [Step(one_set, when=is_negative <= 1)], parameters=[lam, p])


def posterior_is_an_inner_product(log_density: Formula, factor: Formula) -> Iterator[Proof]:
    """Up to a term without x, the log-density is the exponent, and that is a positive multiple of ⟨Y, x^⊗p⟩."""
    yield counts_orderings(partial(orderings, factor=factor))
    process = observations(log_density, factor)
    yield process.prove(same(density, exponent - without_x))
    yield process.prove(same(exponent, factor(p) * inner))
    yield prove(sympy.Gt(factor(p), 0, evaluate=False))


def observations_are_literal(n: int, order: int, *, log_density: Formula, factor: Formula) -> Iterator[Comparison]:
    """For every x, the run over all sets U ends at the log-density, the exponent and the sum over the whole tensor."""
    process, strength = observations(log_density, factor), sympy.Integer(3)
    Y = brute.on_sets(n, order, range(1, comb(n, order) + 1))
    tensor = brute.full_tensor(Y, n)
    for x in brute.spikes(n):
        run = ({Y_U: value, is_negative: (1 - brute.monomial(x, U)) // 2} for U, value in Y.items())
        end = process.run(run, {lam: strength, p: order})
        yield equal(end[density], log_density(Y, x, strength))
        yield equal(end[exponent], strength * brute.score(Y, x))
        yield equal(end[inner], sum(entry * brute.monomial(x, index) for index, entry in np.ndenumerate(tensor)))


def posterior_is_proved(log_density: Formula, factor: Formula, wrong: Formula) -> Iterator[object]:
    """The posterior, and so the most likely spike."""
    yield proof(
        "The log-posterior is λ/p! times ⟨Y, x^⊗p⟩, up to a term without x",
        partial(posterior_is_an_inner_product, log_density, factor),
        scope="""for all n, orders, data and λ > 0, so the two have the same maximizers. At λ = 0 all spikes are
        equally likely. Trusted: Bayes' rule for a uniform prior, the Gaussian density, and that the sums are taken set
        by set, with Y_U once for each ordering of U in the tensor, which is tested on a listed tensor.""",
        covers="whole",
        wrong=partial(posterior_is_an_inner_product, log_density, wrong),
        variant="The factor is λ/(p − 1)!",
    )
    literal = partial(observations_are_literal, log_density=log_density, factor=factor)
    yield exhaustive("Every listed spike is a run of the process", grid(n=[4], order=[3]), literal)


# A squared mean over x is a mean over two independent spikes. They give Y_U these means, and λ²K sums their products.
mean, other_mean, overlap = sympy.symbols("mean other_mean overlap", real=True)
HIGHEST_DEGREE = 6


def hermite_term(a: int) -> sympy.Expr:
    """E[h | x] E[h | x'] / E_noise[h²], for h = He_a(Y_U)."""
    return brute.shifted_hermite(a, mean) * brute.shifted_hermite(a, other_mean) / factorial(a)


def hermite_sums(terms: Sequence[sympy.Symbol]) -> Process:
    """λ²K, and for each degree the sum of the products of `hermite_term` over the sets so far."""
    of_degree = [1, *terms]
    new = [hermite_term(a) for a in range(len(of_degree))]
    one_set = {term: sum(new[a] * of_degree[k - a] for a in range(k + 1)) for k, term in enumerate(terms, 1)}
    one_set[overlap] = overlap + mean * other_mean
    return Process(dict.fromkeys(one_set, 0), [Step(one_set)])


def terms_up_to(degree: int) -> Sequence[sympy.Symbol]:
    """A symbol for the sum at each degree from 1 on."""
    return [sympy.Symbol(f"term{k}", real=True) for k in range(1, degree + 1)]


def terms_are_powers(divisor: Callable[[int], int]) -> Proof:
    """The sum at degree k is (λ²K)^k over the divisor: all are 0 at the start, and a step keeps these equations."""
    terms = terms_up_to(HIGHEST_DEGREE)
    after = hermite_sums(terms).steps[0].update
    before = {term: overlap**k / divisor(k) for k, term in enumerate(terms, 1)}
    return prove([same(after[term].xreplace(before), before[term].xreplace(after)) for term in terms])


def previous_factorial(k: int) -> int:
    """(k − 1)!, which is wrong."""
    return factorial(k - 1)


def hermite_sums_are_literal(n: int, order: int, degree: int) -> Comparison:
    """At λ = 2 the runs average to the sum over all Hermite products. By symmetry, x' may be all ones."""
    terms, strength = terms_up_to(degree), 2
    process = hermite_sums(terms)
    total = 0
    for x in brute.spikes(n):
        end = process.run({mean: strength * brute.monomial(x, U), other_mean: strength} for U in brute.sets(n, order))
        total += 1 + sum(end[term] for term in terms)
    return equal(total / 2**n, brute.hermite_ratio(n, order, degree, strength))


def closed_form_is_proved() -> Iterator[object]:
    """The square of the low-degree ratio."""
    yield proof(
        "The square is the sum of λ^(2k) E[K^k] / k!",
        partial(terms_are_powers, factorial),
        scope=f"""for all n, orders and λ, at degrees up to {HIGHEST_DEGREE}; not the transition. Trusted: that the
        Hermite products are an orthogonal basis under noise, and that their sum is built set by set, which is tested
        against a listing.""",
        wrong=partial(terms_are_powers, previous_factorial),
        variant="(k − 1)! in place of k!",
    )
    listed = grid(n=[3], order=[2], degree=[3])
    yield exhaustive("The runs of the process average to the listed sum", listed, hermite_sums_are_literal)
