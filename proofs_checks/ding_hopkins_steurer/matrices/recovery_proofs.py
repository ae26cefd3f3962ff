"""Theorem 1.2: the power of δ that the proved forms of Lemma 2.1 and Theorem 1.6 give together."""

from functools import partial

import sympy

from verify import Proof, prove
from verify.harness import Evidence, proof

from .correlation import limiting_correlation
from .rounding import chance_of_good_matrix, good_cosine, least_count, least_share

delta = sympy.Symbol("delta", positive=True)


def guarantee_reaches(divisor: int) -> Proof:
    """chance · share / K ≥ δ⁵ / divisor, for δ ≤ 1/2 and half the limiting correlation."""
    correlation = limiting_correlation(1 + delta) / 2  # what is proved at n = ℓ³, where 1 + 3ℓ³/n is 4
    cosine = good_cosine(correlation)
    most_eigenvectors = least_count(cosine) + 1  # K is rounded up
    overlap = chance_of_good_matrix(correlation) * least_share(cosine) / most_eigenvectors
    return prove(overlap >= delta**5 / divisor, where=2 * delta <= 1)


def proved_guarantee() -> list[Evidence]:
    """The guarantee is δ^O(1) at every δ that the theorem allows."""
    return proof(
        "The proved bounds of Lemma 2.1 and Theorem 1.6 guarantee an overlap of δ⁵/5000",
        partial(guarantee_reaches, 5000),
        scope="for all δ ≤ 1/2, for ±1 spikes, noise with finitely many values and the exact walk matrix, at the n and "
        "ℓ of Lemma 2.1's proof. The overlap is a mean over the noise and the vector. Only the algebra that joins "
        "the two bounds is certified here, and not the running time. Trusted: that a "
        "random unit vector in the span has mean overlap m/K, which is sampled under Theorem 1.6.",
        wrong=partial(guarantee_reaches, 4800),
        variant="An overlap of δ⁵/4800",
    )
