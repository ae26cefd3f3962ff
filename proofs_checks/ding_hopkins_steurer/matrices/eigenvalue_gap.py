"""Appendix A.4: a spike that raises the top eigenvalue draws the top eigenvector toward itself."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import partial
from math import sqrt
from typing import Any

import numpy as np

import estimators as est
from estimators.core.inputs import Array
from verify import strategies
from verify.harness import Comparison, Evidence, Reading, at_least, close, control, exhaustive, fuzz, grid

from ..support.matrices.draws import LARGEST_INTEGER, integer_matrix
from ..support.matrices.setting import matrix_claim
from ..support.matrices.spikes import uneven
from .spectral_proofs import proof_of_lemma_a_8

ROUNDING = 1e-9  # of the eigenvalues, as a share of the Frobenius norm of N


def top_eigenvector(N: Array) -> Array:
    """ξ, the unit eigenvector of the largest eigenvalue, from PCA."""
    return est.recover(N, "pca").vector


def dominant_eigenvector(N: Array) -> Array:
    """The unit eigenvector of the eigenvalue of largest magnitude, which is the wrong one."""
    values, vectors = np.linalg.eigh(N)
    return vectors[:, np.argmax(abs(values))]


def eigenvalue_gap(N: Array, M: Array) -> float:
    """λ_max(N) − λ_max(M)."""
    return float(np.linalg.eigvalsh(N)[-1] - np.linalg.eigvalsh(M)[-1])


def squared_product(xi: Array, x: Array) -> float:
    """⟨ξ, x⟩² for a unit ξ and ‖x‖² = n, which is n times the overlap."""
    return len(x) * est.overlap(xi, x)


def agrees_with_the_definitions(n: int, *, rng: np.random.Generator) -> Iterator[Comparison]:
    """PCA gives the top eigenvalue and its vector, and n times the overlap is ⟨ξ, x⟩², at any scale of ξ."""
    N = integer_matrix(n, rng) / LARGEST_INTEGER
    x = np.array(uneven(n), dtype=float)
    found = est.recover(N, "pca")
    xi, top = found.vector, np.linalg.eigvalsh(N)[-1]
    yield close(found.diagnostics["eigenvalue"], top, scale=1)
    yield close(N @ xi, top * xi, scale=1)
    for scale in (1, -3, 1e200, 1e-200):
        yield close(squared_product(scale * xi, x), (xi @ x) ** 2, scale=1)


def printed_bound(gap: Any, gamma: Any) -> Any:
    """(λ_max(N) − λ_max(M)) / γ, the proof's lower bound on ⟨ξ, x⟩²."""
    return gap / gamma


def larger_constant(gap: Any, gamma: Any) -> Any:
    """1.01 times that bound, which is wrong."""
    return printed_bound(gap, gamma) * 101 / 100


def smaller_power_of_gamma(gap: float, gamma: float) -> float:
    """That bound with √γ in place of γ, which is wrong."""
    return printed_bound(gap, gamma) * sqrt(gamma)


def gap_bounds_the_overlap(
    M: Array, x: Array, gamma: float, *, eigenvector: Callable[[Array], Array] = top_eigenvector
) -> Comparison:
    """γ ⟨ξ, x⟩² ≥ λ_max(N) − λ_max(M) for N = γ x x′ + M, up to rounding."""
    N = gamma * np.outer(x, x) + M
    xi = eigenvector(N)
    gap = eigenvalue_gap(N, M) - ROUNDING * float(np.linalg.norm(N))
    return at_least(squared_product(xi, x), printed_bound(gap, gamma))


def holds_for_random_entries(n: int, gamma: float, shift: float, *, rng: np.random.Generator) -> Comparison:
    """The bound holds for random signs x, and M with random entries between −1 and 1 plus `shift` on its diagonal."""
    M = integer_matrix(n, rng) / LARGEST_INTEGER + shift * np.eye(n)
    x = rng.choice([-1.0, 1.0], n)
    return gap_bounds_the_overlap(M, x, gamma)


def holds_for_noise(noise: Any, x: Sequence[Fraction]) -> Comparison:
    """The bound holds at γ = 1/2, where M is a draw of the noise, whose law may depend on x."""
    M, spike = est.spiked_matrix(len(x), snr=0, noise=noise, prior=np.array(x, dtype=float), rng=0)
    return gap_bounds_the_overlap(M, spike, gamma=0.5)


def is_tight_for_the_identity(n: int, gamma: float, *, bound: Callable[[float, float], float]) -> Comparison:
    """For M = −3n I, the eigenvector is x itself and ⟨ξ, x⟩² equals the bound."""
    M, x = -3 * n * np.eye(n), np.array(uneven(n), dtype=float)
    N = gamma * np.outer(x, x) + M
    return close(squared_product(top_eigenvector(N), x), bound(eigenvalue_gap(N, M), gamma))


def is_attained(title: str, sizes: Sequence[int], bound: Callable[[float, float], float]) -> Evidence:
    """The bound is an equality there, for a γ below 1 and for one above."""
    return exhaustive(title, grid(n=sizes, gamma=[0.3, 5.0]), partial(is_tight_for_the_identity, bound=bound))


NORM_OF_X = Reading(
    printed=r"$x \in \mathbb{R}^n$ is said to have $\sqrt{n}$.",
    read_as=r"Its norm is $\sqrt{n}$.",
    because="That is the paper's standing normalization, and Theorem A.7 has it just before.",
)

SYMMETRY = Reading(
    printed=r"$M \in \mathbb{R}^{n \times n}$, with no further condition.",
    read_as=r"$M$ is symmetric.",
    because=r"""The proof bounds $\xi^\top M \xi$ by $\lambda_{\max}(M)$, and the lemma is applied only to symmetric
        matrices.""",
)


@matrix_claim(
    "lemma-A.8",
    title="From an eigenvalue gap to an overlap",
    location="Appendix A.4",
    statement=r"""If the top eigenvalue of $N = \gamma x x^\top + M$ exceeds that of $M$ by $\Omega(n \gamma)$, then its
        unit eigenvector $\xi$ has $\langle \xi, x \rangle^2 = \Omega(n)$.""",
    hypotheses=r"$M$ is symmetric, $\gamma > 0$ and $\|x\|^2 = n$.",
    finite_form=r"""$\gamma \langle \xi, x \rangle^2 \ge \lambda_{\max}(N) - \lambda_{\max}(M)$, up to rounding of
        $10^{-9} \|N\|_F$, with $\xi$ from PCA and the eigenvalues from an independent solver.""",
    full={"n": (2, 3, 5, 8, 30, 100, 350), "examples": 500},
    most={"n": 2000, "examples": 10_000},
)
def lemma_a_8(rng: np.random.Generator, n: tuple[int, ...] = (2, 3, 5, 8, 30), examples: int = 40) -> Iterator[object]:
    yield proof_of_lemma_a_8(printed_bound, wrong=larger_constant, rng=rng)
    yield exhaustive("The eigenpair and the overlap", grid(n=n), partial(agrees_with_the_definitions, rng=rng))
    cases = grid(n=n, gamma=[0.01, 0.1, 1.0, 10.0], shift=[0, -1000])
    yield exhaustive("The bound", cases, partial(holds_for_random_entries, rng=rng))
    any_noise = {"noise": strategies.noises(), "x": strategies.spikes(6)}
    yield fuzz("The bound, for any noise", holds_for_noise, rng=rng, examples=examples, **any_noise)

    yield is_attained("It is an equality for a multiple of the identity", n, printed_bound)
    yield control(is_attained("With 1.01 times the gap", n, larger_constant))
    yield control(is_attained("With √γ in place of γ", n, smaller_power_of_gamma))

    M, x = np.diag([0.0, -9.0]), np.array([sqrt(2), 0])
    dominant = partial(gap_bounds_the_overlap, M, x, eigenvector=dominant_eigenvector)
    yield control(exhaustive("The eigenvalue of largest magnitude in place of the largest", grid(gamma=[1]), dominant))
    yield NORM_OF_X, SYMMETRY
