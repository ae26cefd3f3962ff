"""`auto` for a tensor: methods from cheap to dear, on the data and on its transforms, judged on held-out entries."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from math import sqrt

import numpy as np

from ..core.inputs import Array
from ..core.limits import cost_limits, limits
from ..data.entries import Entries, tame
from ..data.orbits import Orbits
from ..data.transforms import Transform, transforms
from ..linalg.spectral import unit
from ..methods import METHODS
from ..methods.contraction import contract
from .candidates.factors import unequal_factors
from .judging.background import beside_background
from .judging.choice import CLEAR, CREDIBLE, Candidate, Contest
from .judging.estimate import Estimate
from .judging.evidence import Judgement, Scores, judge
from .judging.holdout import Folds
from .judging.rows import without_mean

_LADDER = ("unfolding", "partial-trace", "power", "kikuchi", "saw")
_FOLDS = 3
_DOMINANT = 0.3  # of the variance


@dataclass(frozen=True, eq=False)
class Attempt(Candidate):
    sought: int  # the sign of the spike that was looked for


class Search:
    def __init__(self, orbits: Orbits, entries: Entries, rng: np.random.Generator) -> None:
        self.orbits, self.entries, self.rng = orbits, entries, rng
        self.n, self.order = len(orbits.position), orbits.position.ndim
        self.folds = Folds.draw(entries.seen, _FOLDS, rng, groups=orbits.of)
        self.indices = [orbits.index[:, orbits.of[self.folds.positions[part]]] for part in self.folds.parts]
        self.typical = float(self.n) ** -self.order
        # The entries of an orbit may be copies of each other, exactly or nearly, so they count as one.
        groups = None if orbits.symmetric else np.unique(orbits.of[self.folds.positions], return_inverse=True)[1]
        self.contest = Contest(entries.values[self.folds.positions], self.typical, groups)

    def pattern(self, twins: Array) -> Array:
        """v_i v_j ... on the held-out entries, each from the twin that did not see it."""
        return np.concatenate([v[index].prod(axis=0) for v, index in zip(twins, self.indices, strict=True)])

    def scores(self, winner: Attempt, found: list[Attempt], center: bool) -> Scores:
        pattern = self.pattern(without_mean(winner.twins)) if center else winner.pattern
        return self.contest.scores(winner, pattern, found)

    def attempt(self, method: str, transform: Transform | None, sign: int) -> Attempt:
        values = transform(self.entries) if transform else self.entries.values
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
        return self.run("power", T, start=start * (np.sign(_height(T, start)) or 1), steps=12)

    def finish(self, winner: Attempt, center: bool, evidence: bool) -> tuple[Array, float]:
        """The winner on all the entries, and its coefficient there."""
        values = winner.transform(self.entries) if winner.transform else self.entries.values
        T = self.orbits.tensor(winner.sought * values)
        starts = list(winner.twins)
        with suppress(ValueError):
            starts.append(self.run(winner.method, T))
        v = max((self.climb(T, start) for start in starts), key=lambda v: _height(T, v))
        if not evidence:
            return v, _height(T, v)
        # Least squares: give back what centering and the gaps took from the spike, until that changes nothing.
        gaps = 1 - self.orbits.tensor(self.entries.seen) if self.entries.count < len(values) else None
        height, shift = _height(T, v), 0.0
        for _ in range(200):
            pull = contract(T, v[None])[0] + shift * v.sum() ** (self.order - 1)
            mean = v.mean() ** self.order
            if gaps is not None:
                pull += height * contract(gaps, v[None] ** 2)[0] * v - shift * (lost := contract(gaps, v[None])[0])
                mean = (mean - lost @ v / T.size) / (1 - gaps.mean())
            last, v, height = v, unit(pull), float(pull @ v)
            shift = (center or winner.transform is not None) * height * mean
            if np.linalg.norm(v - last) < 1e-6:
                break
        return v, height


def _height(T: Array, v: Array) -> float:
    return float(contract(T, v[None])[0] @ v)


def estimate_tensor(Y: Array, seen: Array | None, center: bool, budget: float, rng: np.random.Generator) -> Estimate:
    """`seen` marks the entries that are not missing, if any are."""
    orbits = Orbits(Y, seen)
    entries = tame(orbits.free(Y), len(Y), seen=None if seen is None else orbits.free(seen), center=center)
    search = partial(_search, orbits=orbits, center=center, budget=budget, rng=rng)
    return beside_background(search, entries, orbits, center)


def _search(entries: Entries, orbits: Orbits, center: bool, budget: float, rng: np.random.Generator) -> Estimate:
    n, order = len(orbits.position), orbits.position.ndim
    if not entries.scale:
        return Estimate(np.ones(n), "unfolding", Judgement.at(1), offset=entries.offset)
    search = Search(orbits, entries, rng)
    found, skipped = _attempts(search, center, budget)
    if not found:  # too few entries to spare any
        T = orbits.tensor(entries.values)
        v = search.run("unfolding", T)
        return Estimate(v * (np.sign(_height(T, v)) or 1), "unfolding", Judgement.at(1), offset=entries.offset)

    winner = _winner(search, found)
    scores = search.scores(winner, found, center)
    judgement = judge(scores)
    vector, height = search.finish(winner, center, bool(judgement.evidence))
    estimate = Estimate(
        winner.sign * vector if order % 2 else vector,
        winner.method,
        judgement,
        sign=1 if order % 2 else winner.sign,
        overlap=1 / n,
        offset=entries.offset,
        diagnostics={
            "z": scores.linear.z,
            "transform": _name(winner.transform),
            "lam": None,
            "candidates": [
                {"method": c.method, "transform": _name(c.transform), "z": c.z, "overlap": c.overlap} for c in found
            ],
            "skipped": skipped,
        },
    )
    if judgement.evidence:
        if winner.transform:  # the height is that of the transformed entries
            height = abs(search.contest.coefficient(winner)) / max(winner.overlap, 0.05) ** (order / 2)
        estimate = _with_strength(replace(estimate, overlap=winner.overlap), height, search, center)
    if orbits.symmetric or scores.linear.z < CREDIBLE:
        return estimate
    values = winner.transform(entries) if winner.transform else entries.values
    return unequal_factors(estimate, values.reshape(orbits.position.shape))


def _attempts(search: Search, center: bool, budget: float) -> tuple[list[Attempt], dict[str, str]]:
    """Try the methods in turn until one finds something. Also return why any were passed over."""
    shapes = [None, *transforms(search.entries.sample(search.rng))[:4]]
    signs = (1,) if search.order % 2 else (1, -1)
    found: list[Attempt] = []
    skipped: dict[str, str] = {}
    for method in _LADDER:
        # Walks need no transform, and the dear methods get only the one that promises most.
        forms = {"saw": shapes[:1], "kikuchi": shapes[-1:]}.get(method, shapes)
        with cost_limits(flops=limits().flops if method == "unfolding" else min(budget, limits().flops)):
            for transform, sign in product(forms, signs):
                try:
                    found.append(search.attempt(method, transform, sign))
                except ValueError as refusal:  # too large, or undefined on these data
                    skipped[method] = str(refusal)
        if found and judge(search.scores(_winner(search, found), found, center)).evidence:
            break
    return found, skipped


def _winner(search: Search, found: list[Attempt]) -> Attempt:
    """A spike that holds much of the variance needs no transform, which could only bend it."""
    plain = [c for c in found if not c.transform and c.z > CLEAR and c.linear.value**2 * search.typical > _DOMINANT]
    return search.contest.choose(plain or found)


def _with_strength(estimate: Estimate, size: float, search: Search, center: bool) -> Estimate:
    entries, strength = search.entries, estimate.sign * size
    # Centering also removed the spike's own mean.
    own_mean = strength * float(estimate.vector.mean()) ** search.order if center else 0.0
    noise = sqrt(max(1 - strength**2 * search.typical + own_mean**2, 1e-12))
    return replace(
        estimate,
        strength=strength,
        snr=size / noise / search.n ** (search.order / 4),
        offset=entries.offset - entries.scale * own_mean,
        diagnostics={**estimate.diagnostics, "lam": size * sqrt(search.typical) * entries.scale},
    )


def _name(transform: Transform | None) -> str | None:
    return transform.name if transform else None
