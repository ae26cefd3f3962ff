"""The direction that one method finds in a transform of a tensor, with its twins, each found without a fold."""

from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from math import sqrt

import numpy as np

from ...core.inputs import Array
from ...data.entries import Entries
from ...data.orbits import Orbits
from ...data.transforms import Transform
from ...linalg.spectral import unit
from ...methods import METHODS
from ...methods.contraction import contract
from ..judging.choice import Candidate, Contest
from ..judging.holdout import FOLDS, Folds

_FEW_FOLDS = 3  # a tensor has so many entries that a few folds judge a direction
_CLIMB = 12  # steps of power iteration, which converges quadratically once it has any hold
_MOST_STEPS = 200  # of least squares
_SETTLED = 1e-6  # a step shorter than this is the last


@dataclass(frozen=True, eq=False)
class Attempt(Candidate):
    sought: int  # the sign of the spike that was looked for


class FoldedTensor:
    """One tensor, with the same folds for every method and transform."""

    def __init__(self, orbits: Orbits, entries: Entries, rng: np.random.Generator, all_folds: bool = False) -> None:
        self.orbits, self.entries, self.rng = orbits, entries, rng
        self.n, self.order = len(orbits.position), orbits.position.ndim
        self.folds = Folds.draw(entries.seen, FOLDS if all_folds else _FEW_FOLDS, rng, groups=orbits.of)
        self.indices = [orbits.index[:, orbits.of[self.folds.positions[part]]] for part in self.folds.parts]
        self.typical = float(self.n) ** -self.order
        # The entries of an orbit may be copies of each other, exactly or nearly, so they count as one.
        groups = None if orbits.symmetric else np.unique(orbits.of[self.folds.positions], return_inverse=True)[1]
        self.contest = Contest(entries.values[self.folds.positions], self.typical, groups)

    def values(self, transform: Transform | None) -> Array:
        return transform(self.entries) if transform else self.entries.values

    def pattern(self, twins: Array) -> Array:
        """v_i v_j ... on the held-out entries, each from the twin that did not see it."""
        return np.concatenate([v[index].prod(axis=0) for v, index in zip(twins, self.indices, strict=True)])

    def attempt(self, method: str, transform: Transform | None, sign: int) -> Attempt:
        values = self.values(transform)
        twins = []
        for part in self.folds.parts:
            rest = sign * values
            rest[self.folds.positions[part]] = 0
            T = self.orbits.tensor(rest)
            twins.append(self.climb(T, self.run(method, T)))
        pattern, held = self.pattern(np.array(twins)), values[self.folds.positions]
        own = self.contest.score(pattern, held)
        # At a fixed point of power iteration, the overlap q solves q^2 / (1 - q) = g, the squared z-score of a row.
        g = max(sign * own.z, 0) ** 2 * self.entries.count / max(len(held), 1) * self.order / self.n
        return Attempt(
            method=method,
            transform=transform,
            vector=twins[0],
            twins=np.array(twins),
            held=held,
            pattern=pattern,
            linear=self.contest.score(pattern, self.contest.held),
            own=own,
            overlap=2 / (1 + sqrt(1 + 4 / g)) if g else 0.0,
            sought=sign,
        )

    def run(self, method: str, T: Array, **options: object) -> Array:
        return unit(METHODS[method].load()(T, rng=self.rng, **options).vector)

    def climb(self, T: Array, start: Array) -> Array:
        """Power iteration, which turns a weak estimate into a strong one."""
        return self.run("power", T, start=start * (np.sign(height(T, start)) or 1), steps=_CLIMB)

    def finish(self, winner: Attempt, center: bool, polish: bool) -> tuple[Array, float]:
        """The winner on all the entries, and its coefficient there."""
        T = self.orbits.tensor(winner.sought * self.values(winner.transform))
        starts = list(winner.twins)
        with suppress(ValueError):
            starts.append(self.run(winner.method, T))
        v = max((self.climb(T, start) for start in starts), key=partial(height, T))
        if not polish:
            return v, height(T, v)
        return self._least_squares(T, v, centered=center or winner.transform is not None)

    def _least_squares(self, T: Array, v: Array, centered: bool) -> tuple[Array, float]:
        """Give back what centering and the gaps took from the spike, until that changes nothing."""
        seen = self.entries.seen
        gaps = None if seen.all() else 1 - self.orbits.tensor(seen)
        strength, constant = height(T, v), 0.0
        for _ in range(_MOST_STEPS):
            pull = _pull(T, v) + constant * v.sum() ** (self.order - 1)
            mean = v.mean() ** self.order
            if gaps is not None:
                lost = _pull(gaps, v)
                pull += strength * _pull(gaps, v**2) * v - constant * lost
                mean = (mean - lost @ v / T.size) / (1 - gaps.mean())
            strength = float(pull @ v)
            constant = strength * mean if centered else 0.0
            previous, v = v, unit(pull)
            if np.linalg.norm(v - previous) < _SETTLED:
                break
        return v, strength


def height(T: Array, v: Array) -> float:
    """T(v, ..., v)."""
    return float(_pull(T, v) @ v)


def _pull(T: Array, v: Array) -> Array:
    """T(., v, ..., v)."""
    return contract(T, v[None])[0]
