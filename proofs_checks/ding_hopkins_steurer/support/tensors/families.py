"""Each tensor family built in two independent ways, so that a check can set one against the other."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

import estimators as est
from estimators.families import Family
from verify.harness import Comparison, close, equal

from . import levels
from .levels import Definition, Edge
from .tensor_algorithms import small_integers

OUTLIERS = (5, 10**12)  # an ordinary entry, and one whose square would drown the others in floats
FLOAT_TOLERANCE = 1e-6  # the relative error that an evaluation in floats may have beside such an entry


class Families(NamedTuple):
    """One family, as `estimators` evaluates it and as the paper defines it."""

    catalog: Family
    definition: Definition


def closed_families(order: int, length: int, width: int = 1) -> Families:
    """S_(ℓ,v) of Definitions B.5 and C.5, which detects."""
    return Families(est.tensor_detection(order, length, width), levels.detection(order, length, width))


def open_families(order: int, length: int, width: int = 1) -> Families:
    """S_(ℓ,v,i) of Definition B.13 and S_(ℓ,v,i,j) of Definition C.9, which recover."""
    return Families(est.tensor_recovery(order, length, width), levels.recovery(order, length, width))


def with_room(n: int, definition: Definition) -> int:
    """n, or the vertices of a copy if those are more. Below that there is no copy, and every count is 0."""
    return max(n, definition.vertices)


def lengths_from(shortest: int, lengths: Sequence[int]) -> Sequence[int]:
    """The lengths, if none is below the shortest that a check covers."""
    if min(lengths) < shortest:
        raise ValueError(f"this check takes lengths from {shortest} on, not {min(lengths)}")
    return lengths


def evaluates_to_listed_sum(
    outlier: int, *, at: Sequence[Edge], families: Families, n: int, rng: np.random.Generator
) -> Iterator[Comparison]:
    """With the outlier `at` some entries, `evaluate` gives the sum over the listed copies, exactly and in floats."""
    family, definition = families
    Y = small_integers(n, definition.order, rng)
    for entry in at:
        Y[entry] = outlier
    listed = definition.polynomial(Y)[()]  # a number, if there is no root
    yield equal(est.evaluate(family, Y), listed)
    yield close(est.evaluate(family, Y.astype(float)), listed, tolerance=FLOAT_TOLERANCE)
