"""The choice among candidate estimates, for matrices and tensors alike.

The linear score is honest under any noise, but as noisy as the data. A transform's own score is sharp, but rewards
the false spikes that the transform makes where laws differ by entry. So the first vetoes and the second ranks.
The constants were tuned on the settings of benchmarks/accuracy.py.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from ...core.inputs import Array
from ...data.entries import SAMPLE
from ...data.transforms import Transform, clipping, implied_shift
from .evidence import Scores
from .holdout import Score, coefficient, lead
from .rows import has_mean, without_mean
from .tails import opposing_skewness, without_even_tails

# In standard errors.
CLEAR = 4.0  # pure noise gets an eigenvector this far a few times in a thousand
CREDIBLE = 2.75  # enough to act on
_NEGATIVE = 3.3  # needed to prefer a negative spike, since a faint positive one is the likelier
_VETO = 2.0  # a lead in the linear score that rules a candidate out
_UNDONE = 3.5  # a shortfall of the linear score, against the ordinary entries, that marks a false spike

# In overlap.
_TIE = 0.03  # overlaps this close are left to the linear score
_LEAST_GAIN = 0.002  # for which the plainest candidate is given up,
_GAIN_SHARE = 0.04  # with this share of what the sharpest still misses

_FEWEST_PASSED = 0.1  # the share of entries that are taken to escape clipping, at least


@dataclass(frozen=True, eq=False)
class Candidate:
    method: str
    transform: Transform | None
    vector: Array
    twins: Array  # its refits, a row for each fold that was left out
    held: Array  # the transformed entries that were held out
    pattern: Array  # v_i v_j ... on the held-out entries, each from the twin that did not see it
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


class Contest:
    """Compares candidates on the held-out entries. `typical` and `groups` are as for `coefficient`.

    If `held` are contrasts of entries, `raw` are the entries themselves, to whose law the transforms were fitted.
    """

    def __init__(self, held: Array, typical: float, groups: Array | None = None, raw: Array | None = None) -> None:
        self.held, self.typical, self.groups = held, typical, groups
        self.raw = held if raw is None else raw
        self.clipped = held
        if len(held):
            clip = clipping(held[:SAMPLE])
            clipped = clip.function(held)
            passed = max(float(np.mean(np.abs(clipped) < clip.parameter * (1 - 1e-6))), _FEWEST_PASSED)
            self.clipped = (clipped - clipped.mean()) / passed  # a small shift of the data moves these as much

    def choose(self, candidates: Sequence[C]) -> C:
        """The best of candidates listed from plain to elaborate. A negative spike must be credible to count."""
        eligible = [c for c in candidates if (c.own.value > 0 or c.z > _NEGATIVE) and not self._false(c)]
        if credible := [c for c in eligible if abs(c.linear.z) > CREDIBLE]:
            leader = max(credible, key=lambda c: c.size - c.linear.stderr)
            eligible = [c for c in eligible if c is leader or self.lead(leader, c) <= _VETO]
        sharpest = max(eligible, key=lambda c: c.overlap, default=candidates[0])
        plainest = candidates[0]
        margin = _LEAST_GAIN + _GAIN_SHARE * (1 - sharpest.overlap)
        if plainest in eligible and plainest.overlap > sharpest.overlap - margin:
            return plainest
        close = [c for c in eligible if c.overlap > sharpest.overlap - _TIE]
        # A sharp transform can bend a strong spike, say toward its signs, and only the linear score sees that.
        return max(close, key=lambda c: 1.0 if c is sharpest else self.lead(c, sharpest), default=sharpest)

    def scores(
        self, winner: Candidate, candidates: Sequence[Candidate], pattern_of: Callable[[Array], Array], center: bool
    ) -> Scores:
        """What `judge` needs to know of the winner. With `center`, row effects must not count for it."""
        if not center:
            return self._along(winner.pattern, winner, candidates)
        centered = self._along(pattern_of(without_mean(winner.twins)), winner, candidates)
        if not has_mean(winner.vector):
            return centered
        return replace(centered, uncentered=self._along(winner.pattern, winner, candidates))

    def score(self, pattern: Array, values: Array) -> Score:
        return coefficient(pattern, values, self.typical, self.groups)

    def coefficient(self, candidate: Candidate) -> float:
        """Of its pattern in the data; from the ordinary entries, where they agree with all and are far less noisy."""
        ordinary, linear = self.score(candidate.pattern, self.clipped), candidate.linear
        agrees = abs(ordinary.value - linear.value) < 2 * linear.stderr
        return (ordinary if agrees and ordinary.stderr < linear.stderr / 2 else linear).value

    def lead(self, first: Candidate, second: Candidate) -> float:
        """By how many standard errors the first has the larger linear score."""
        return lead(first.sign * first.pattern, second.sign * second.pattern, self.held, self.typical).z

    def _along(self, pattern: Array, winner: Candidate, candidates: Sequence[Candidate]) -> Scores:
        pattern = winner.sign * pattern
        values = without_even_tails(self.held, pattern)
        linear = self.score(pattern, values)
        skewness = opposing_skewness(pattern * (values - linear.value * pattern))
        # The candidates of one matrix share its held-out entries.
        singled_out = Counter(id(c.held) for c in candidates if c.method != "sparse" and abs(c.own.z) > CLEAR)
        return Scores(
            linear=replace(linear, skewness=skewness),
            own=self.score(pattern, winner.held),
            implied=implied_shift(winner.transform, self.raw, pattern) if winner.transform else None,
            folds=len(winner.twins),
            candidates=len(candidates),
            fixed=max(singled_out.values(), default=1),
        )

    def _false(self, candidate: Candidate) -> bool:
        """A true spike shifts all entries. A false one shifts the ordinary ones and leaves the rare ones to undo it."""
        if abs(candidate.linear.z) > CLEAR or candidate.transform is None:
            return False
        promised = self.score(candidate.pattern, self.clipped).value
        return bool(np.sign(promised) * (promised - candidate.linear.value) > _UNDONE * candidate.linear.stderr)
