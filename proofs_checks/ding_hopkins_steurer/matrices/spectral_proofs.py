"""Appendices A.3 and A.4: the proof of Lemma A.8, and the inequalities behind Theorem A.4 and its two examples."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import cache, partial
from typing import Any

import numpy as np
import sympy
from sympy import Eq, Implies

from verify import Process, Step, prove
from verify.harness import Comparison, close, exhaustive, grid, proof
from verify.proofs.outcome import Proof

from ..support.matrices.draws import LARGEST_INTEGER, integer_matrix
from ..support.matrices.spikes import uneven
from ..support.matrices.truncation import large_value, small_value

Formula = Callable[..., Any]

# Lemma A.8. In an orthonormal eigenbasis of M, a direction has the eigenvalue μ and coordinates of ξ and of x.
top, mu, xi_v, x_v, form, norm, overlap = sympy.symbols("top mu xi_v x_v form norm overlap", real=True)
gamma = sympy.Symbol("gamma", positive=True)


@cache
def over_the_eigenbasis() -> Process:
    """ξ′Mξ, ‖ξ‖² and ⟨ξ, x⟩, summed direction by direction. No eigenvalue is above `top`, which is λ_max(M)."""
    step = Step({form: form + mu * xi_v**2, norm: norm + xi_v**2, overlap: overlap + xi_v * x_v}, when=mu <= top)
    return Process({form: 0, norm: 0, overlap: 0}, [step], parameters=[top, gamma])


def rayleigh_quotient(end: Any, strength: Any) -> Any:
    """ξ′Nξ = γ ⟨ξ, x⟩² + ξ′Mξ, which for the top unit eigenvector is λ_max(N)."""
    return strength * end[overlap] ** 2 + end[form]


def gap_gives_an_overlap(bound: Formula) -> Proof:
    """For a unit ξ, ⟨ξ, x⟩² is at least the bound at the gap ξ′Nξ − λ_max(M)."""
    gap = rayleigh_quotient({overlap: overlap, form: form}, gamma) - top
    relation = Implies(Eq(norm, 1), overlap**2 >= bound(gap, gamma))
    return over_the_eigenbasis().prove(relation, invariant=form <= top * norm)


def eigenvector_is_a_run(n: int, strength: float, *, rng: np.random.Generator) -> Iterator[Comparison]:
    """For a random M, the top eigenvector of N is a run that ends with 1, ⟨ξ, x⟩ and λ_max(N)."""
    M, x = integer_matrix(n, rng) / LARGEST_INTEGER, np.array(uneven(n), dtype=float)
    of_m, basis = np.linalg.eigh(M)
    of_n, vectors = np.linalg.eigh(strength * np.outer(x, x) + M)
    xi = vectors[:, -1]
    directions = zip(of_m, xi @ basis, x @ basis, strict=True)
    choices = [dict(zip((mu, xi_v, x_v), map(Fraction, direction), strict=True)) for direction in directions]
    end = over_the_eigenbasis().run(choices, {top: Fraction(of_m[-1]), gamma: Fraction(strength)})
    yield close(float(end[norm]), 1)
    yield close(float(end[overlap] ** 2), (xi @ x) ** 2, scale=1)
    yield close(float(rayleigh_quotient(end, strength)), of_n[-1], scale=1)


def proof_of_lemma_a_8(bound: Formula, *, wrong: Formula, rng: np.random.Generator) -> Iterator[object]:
    """Lemma A.8, by induction over an eigenbasis of M."""
    yield proof(
        "⟨ξ, x⟩² is at least the gap over γ, so a gap of c n γ gives c n",
        partial(gap_gives_an_overlap, bound),
        scope="""for all n, all γ > 0, every x and every symmetric M. Trusted: M has an orthonormal eigenbasis, and
            λ_max(N) = ξ′Nξ. Both are tested on random matrices.""",
        covers="whole",
        wrong=partial(gap_gives_an_overlap, wrong),
        variant="With 1.01 times the gap",
    )
    is_a_run = partial(eigenvector_is_a_run, rng=rng)
    yield exhaustive("The top eigenvector is a run of the proof's process", grid(n=[2, 7], strength=[0.3]), is_a_run)


# Theorem A.4. Clipping leaves the noise a standard deviation σ = 1 − lost.
epsilon = sympy.Symbol("epsilon", positive=True)
lost = sympy.Symbol("lost", nonnegative=True)


def threshold_leaves_a_gap(margin: Formula, threshold: Formula) -> Iterator[Proof]:
    """The margin is not negative: for ε ≤ 1, where min(ε², 1) is ε², and for ε ≥ 1."""
    excess = sympy.Symbol("excess", nonnegative=True)
    left = margin(epsilon, 1 - lost, threshold=partial(threshold, minimum=sympy.Min))
    for least, value in ((epsilon**2, 1 / (1 + excess)), (1, 1 + excess)):
        yield prove(left.subs(sympy.Min(epsilon**2, 1), least).subs(epsilon, value) >= 0)


def proof_of_the_threshold(margin: Formula, threshold: Formula, *, wrong: Formula) -> Iterator[object]:
    """The inequality for which Theorem A.4 chooses its threshold."""
    yield proof(
        "At the printed τ, twice the perturbation 9λn/τ is at most the gap",
        partial(threshold_leaves_a_gap, margin, threshold),
        scope="""for all ε > 0 and every variance up to 1. Trusted: the gap is that of Theorem A.7 as corrected, and the
            perturbation is the proof's. Neither limit theorem is proved here.""",
        wrong=partial(threshold_leaves_a_gap, margin, wrong),
        variant="With 70 in place of 100",
    )


# The examples. In terms of the large value L = √((n − d) / d), nothing has a root.
n, large, tau, lam = sympy.symbols("n L tau lambda", positive=True)
IN_TERMS_OF_L = "d = n/(1 + L²) gives the values −L and 1/L, which is tested against the stated ones"


def small_and_degree(size: Any, L: Any) -> tuple[Any, Any]:
    """The small value 1 / L, and d = n / (1 + L²)."""
    return 1 / L, size / (1 + L**2)


def has_the_stated_values(size: int, d: int) -> Comparison:
    """At L = √((n − d) / d), those are √(d / (n − d)) and d."""
    return close(np.array(small_and_degree(size, large_value(size, d))), np.array([small_value(size, d), d]))


def values_are_tested() -> object:
    """The test of that change of variable."""
    return exhaustive("The proof's values are the stated ones", grid(size=[7, 60], d=[2, 5]), has_the_stated_values)


def is_standard_and_small(share_of_n: Any) -> Iterator[Proof]:
    """The law has mean 0 and variance 1, and for d ≤ n / 2 its squared values are at most `share_of_n` · n / d."""
    small, d = small_and_degree(n, large)
    rare = d / n
    yield prove(Eq((1 - rare) * small, rare * large, evaluate=False))
    yield prove(Eq(rare * large**2 + (1 - rare) * small**2, 1, evaluate=False))
    yield prove([sympy.Le(large**2, share_of_n * n / d, evaluate=False), small <= large], where=large >= 1)


def proof_for_example_a_5() -> Iterator[object]:
    """The noise meets the model's hypotheses, and a threshold of order √n does not reach it."""
    yield proof(
        "The noise has mean 0 and variance 1, and no entry exceeds √(n/d), which is o(√n) as d grows",
        partial(is_standard_and_small, 1),
        scope=f"for all n and all d ≤ n/2. The growth of the norm is not proved. Trusted: {IN_TERMS_OF_L}.",
        wrong=partial(is_standard_and_small, sympy.Rational(9, 10)),
        variant="No entry exceeds √(0.9 n/d)",
    )
    yield values_are_tested()


def h_outweighs_x(share_of_snr: Any) -> Iterator[Proof]:
    """Zeroing keeps just the small entries. In those, h has the larger weight once d ≥ `share_of_snr` · λ² n."""
    small, d = small_and_degree(n, large)
    yield prove([small + lam <= tau, large - lam > tau], where=[tau >= 1, large >= 2 * tau, 2 * lam <= 1])
    yield prove(small**2 > lam**2, where=d / n >= share_of_snr * lam**2)


def proof_for_example_a_6() -> Iterator[object]:
    """Which entries are kept, and which of their two terms is the larger."""
    yield proof(
        "Zeroing keeps just the entries λ xᵢ xⱼ + √(d/(n − d)) hᵢ hⱼ, whose second term is the larger if d ≥ λ² n",
        partial(h_outweighs_x, 1),
        scope=f"""for all n, τ ≥ 1, λ ≤ 1/2 and d ≤ n/(1 + 4τ²), for ±1 spikes. That the eigenvector follows is not
            proved. Trusted: {IN_TERMS_OF_L}.""",
        wrong=partial(h_outweighs_x, sympy.Rational(9, 10)),
        variant="Already at d ≥ 0.9 λ² n",
    )
    yield values_are_tested()
