"""The mean of the closed polynomial at order 3, for every length and width (Lemma B.10)."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import verify
from verify.harness import Comparison, equal, exhaustive, grid, proof
from verify.proofs.outcome import Proof

from ..support.tensors import levels
from ..support.tensors.families import closed_families
from ..support.tensors.moment_checks import GENERIC_FOURTH, GENERIC_LAM, GENERIC_N
from ..support.tensors.moment_proofs import LAM
from ..support.tensors.size_proofs import (
    WIDTH,
    Formula,
    closed_size_proofs,
    free_choices,
    holds_at_every_length,
    mean_of_one_copy,
    share_of_copies,
)

Signal = Callable[[Any, Any, Any], Any]  # of λ, the length and the width

SCOPE = """for all ℓ ≥ 2, v ≥ 1, n ≥ 3ℓv and λ > 0, and every spike and noise: the mean over the printed formula lies
between 1 − (3ℓv)²/n and 1. Trusted: that a copy is a choice of disjoint levels and of an order of the slots in each
layer, that its mean factors over its edges and vertices, and that each further period brings the same factors. Their
product is tested against the exact mean."""


def mean_is_near(signal: Signal, size: Formula) -> Iterator[Proof]:
    """Each copy has the mean `signal`, and their number is near the `size`."""
    yield from holds_at_every_length(
        formula=lambda length: signal(LAM, length, WIDTH),
        listed=lambda length: mean_of_one_copy(levels.detection(order=3, length=length, width=WIDTH), LAM),
        where=[],
    )
    yield from closed_size_proofs(size)


def product_is_the_mean(length: int, width: int) -> Comparison:
    """The proof's mean of a copy, times its count of the copies, is E P."""
    family, definition = closed_families(order=3, length=length, width=width)
    copies = free_choices(definition, GENERIC_N) * share_of_copies(definition, GENERIC_N)
    exact = verify.mean(family, n=GENERIC_N, lam=GENERIC_LAM, prior={4: GENERIC_FOURTH})
    return equal(mean_of_one_copy(definition, GENERIC_LAM) * copies, exact)


def ring_mean_proof(signal: Signal, size: Formula, *, wrong_signal: Signal) -> Iterator[object]:
    """The proof, its control, and the test of its encoding."""
    yield proof(
        "The mean is the printed one, up to a factor 1 − (3ℓv)²/n",
        partial(mean_is_near, signal, size),
        scope=SCOPE,
        covers="whole",
        wrong=partial(mean_is_near, wrong_signal, size),
        variant="The closing layer brings no λ",
    )
    yield exhaustive("The proof's product is the mean", grid(length=[2, 3], width=[1, 2, 3]), product_is_the_mean)
