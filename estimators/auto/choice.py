"""The choice among candidate estimates, for matrices and tensors alike.

The linear score is honest under any noise, but as noisy as the data. A transform's own score is sharp, but rewards
the false spikes that the transform makes where laws differ by entry. So the first vetoes and the second ranks.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from ..inputs import Array
from .holdout import Score, coefficient, lead
from .transforms import Transform, clipping

EVIDENCE = 4.0  # standard errors: pure noise gets an eigenvector this far a few times in a thousand
CREDIBLE = 2.75  # enough to act on
_NEGATIVE = 3.3  # needed to prefer a negative spike, since a faint positive one is the likelier
_VETO = 2.0
_TIE = 0.03  # in overlap


@dataclass(frozen=True, eq=False)
class Candidate:
    method: str
    transform: Transform | None
    vector: Array
    pattern: Array  # v_i v_j ... on the held-out entries, each from a refit that did not see it
    linear: Score  # of the pattern in the data
    own: Score  # of the pattern in the transformed data
    overlap: float  # with whatever the transformed data hold, as `own` implies

    @property
    def sign(self) -> int:
        decisive = self.linear if abs(self.linear.z) > CREDIBLE else self.own
        return -1 if decisive.z < -CREDIBLE else 1

    @property
    def z(self) -> float:
        return max(self.sign * self.linear.z, self.sign * self.own.z)

    @property
    def size(self) -> float:
        return self.sign * self.linear.value


C = TypeVar("C", bound=Candidate)


class Judge:
    """Compares candidates on the held-out entries. `typical` is the mean square of an evenly spread pattern."""

    def __init__(self, held: Array, typical: float) -> None:
        self.held, self.typical = held, typical
        self.clipped = held
        if len(held):
            clip = clipping(held[: 2**18])
            clipped = clip.function(held)
            passed = max(float(np.mean(np.abs(clipped) < clip.parameter * (1 - 1e-6))), 0.1)
            self.clipped = (clipped - clipped.mean()) / passed  # a small shift of the data moves these as much

    def choose(self, candidates: Sequence[C]) -> C:
        """The best of candidates listed from plain to elaborate. A negative spike must be credible to count."""
        eligible = [c for c in candidates if (c.own.value > 0 or c.z > _NEGATIVE) and not self._false(c)]
        if credible := [c for c in eligible if abs(c.linear.z) > CREDIBLE]:
            leader = max(credible, key=lambda c: c.size - c.linear.stderr)
            eligible = [c for c in eligible if c is leader or self.lead(leader, c) <= _VETO]
        sharpest = max(eligible, key=lambda c: c.overlap, default=candidates[0])
        plainest, margin = candidates[0], 0.002 + 0.04 * (1 - sharpest.overlap)
        if plainest in eligible and plainest.overlap > sharpest.overlap - margin:
            return plainest
        close = [c for c in eligible if c.overlap > sharpest.overlap - _TIE]
        # A sharp transform can bend a strong spike, say toward its signs, and only the linear score sees that.
        return max(close, key=lambda c: 1.0 if c is sharpest else self.lead(c, sharpest), default=sharpest)

    def evidence(self, candidate: Candidate) -> bool:
        # There are several transforms, and each is one more chance for noise to score well.
        return candidate.z > EVIDENCE + 0.75 * (candidate.transform is not None) and not self._false(candidate)

    def coefficient(self, candidate: Candidate) -> float:
        """Of its pattern in the data; from the ordinary entries, where they agree with all and are far less noisy."""
        ordinary, linear = coefficient(candidate.pattern, self.clipped, self.typical), candidate.linear
        agrees = abs(ordinary.value - linear.value) < 2 * linear.stderr
        return (ordinary if agrees and ordinary.stderr < linear.stderr / 2 else linear).value

    def _false(self, candidate: Candidate) -> bool:
        """A true spike shifts all entries. A false one shifts the ordinary ones and leaves the rare ones to undo it."""
        if abs(candidate.linear.z) > EVIDENCE or candidate.transform is None:
            return False
        promised = coefficient(candidate.pattern, self.clipped, self.typical).value
        return bool(np.sign(promised) * (promised - candidate.linear.value) > 3.5 * candidate.linear.stderr)

    def lead(self, first: Candidate, second: Candidate) -> float:
        """By how many standard errors the first has the larger linear score."""
        return lead(first.sign * first.pattern, second.sign * second.pattern, self.held, self.typical).z
