"""`auto` for a tensor: methods from cheap to dear, on the data and on its transforms, judged on held-out entries."""

from contextlib import suppress
from dataclasses import dataclass
from math import sqrt

import numpy as np

from ..inputs import Array, asymmetry
from ..limits import cost_limits, limits
from ..methods import METHODS
from ..methods.contraction import contract
from ..models import symmetric_layout
from ..results import Recovery
from ..spectral import unit
from .cautions import cautions, spikeless
from .choice import EVIDENCE, Candidate, Judge
from .entries import Entries, tame
from .holdout import Folds, coefficient
from .transforms import Transform, transforms

_LADDER = ("unfolding", "partial-trace", "power", "kikuchi", "saw")
_FOLDS = 3


class Orbits:
    """The free entries of a tensor, grouped by their sorted index. A symmetric tensor has one in each group."""

    def __init__(self, Y: Array, seen: Array | None) -> None:
        index, self.position = symmetric_layout(len(Y), Y.ndim)
        self.index = np.array(index)
        self.symmetric = not asymmetry(Y) and (seen is None or not asymmetry(seen))
        self.of = np.arange(len(index[0])) if self.symmetric else self.position.ravel()

    def free(self, Y: Array) -> Array:
        return Y[tuple(self.index)] if self.symmetric else Y.flatten()

    def tensor(self, values: Array) -> Array:
        """The symmetric tensor that holds the mean of each group."""
        means = values.astype(float) if self.symmetric else np.bincount(self.of, values) / np.bincount(self.of)
        return means[self.position]


@dataclass(frozen=True, eq=False)
class Attempt(Candidate):
    twins: Array  # a row for each fold
    sought: int  # the sign of the spike that was looked for


class Search:
    def __init__(self, orbits: Orbits, entries: Entries, rng: np.random.Generator) -> None:
        self.orbits, self.entries, self.rng = orbits, entries, rng
        self.n, self.order = len(orbits.position), orbits.position.ndim
        self.folds = Folds.draw(entries.seen, _FOLDS, rng, groups=orbits.of)
        self.indices = [orbits.index[:, orbits.of[self.folds.positions[part]]] for part in self.folds.parts]
        self.held = entries.values[self.folds.positions]
        self.typical = float(self.n) ** -self.order

    def attempt(self, method: str, transform: Transform | None, sign: int) -> Attempt:
        values = transform(self.entries) if transform else self.entries.values
        twins = []
        for part in self.folds.parts:
            rest = sign * values
            rest[self.folds.positions[part]] = 0
            T = self.orbits.tensor(rest)
            twins.append(self.climb(T, self.run(method, T)))
        pattern = np.concatenate([v[index].prod(axis=0) for v, index in zip(twins, self.indices, strict=True)])
        linear, own = (coefficient(pattern, data, self.typical) for data in (self.held, values[self.folds.positions]))
        # At a fixed point of power iteration, the overlap q solves q^2 / (1 - q) = g.
        signal = max(sign * own.value, 0) ** 2 * self.typical
        g = signal / max(1 - signal, 1e-9) * self.order * self.entries.count / self.n
        overlap = 2 / (1 + sqrt(1 + 4 / g)) if g else 0.0
        return Attempt(method, transform, twins[0], pattern, linear, own, overlap, np.array(twins), sign)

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


def recover_tensor(Y: Array, seen: Array | None, center: bool, budget: float, rng: np.random.Generator) -> Recovery:
    """Try the methods in turn until one shows evidence of a spike, passing over those that plan beyond `budget`."""
    n, order = len(Y), Y.ndim
    orbits = Orbits(Y, seen)
    entries = tame(orbits.free(Y), n, seen=None if seen is None else orbits.free(seen), center=center)
    if not entries.scale:
        return spikeless(np.ones(n), "unfolding", entries)
    search = Search(orbits, entries, rng)
    shapes = [None, *transforms(entries.sample(rng))[:4]]

    judge = Judge(search.held, search.typical)
    found: list[Attempt] = []
    skipped: dict[str, str] = {}
    for method in _LADDER:
        # Walks need no transform, and the dear methods get only the one that promises most.
        forms = {"saw": shapes[:1], "kikuchi": shapes[-1:]}.get(method, shapes)
        with cost_limits(flops=limits().flops if method == "unfolding" else min(budget, limits().flops)):
            for transform, sign in ((f, s) for f in forms for s in ((1,) if order % 2 else (1, -1))):
                try:
                    found.append(search.attempt(method, transform, sign))
                except ValueError as refusal:  # too large, or undefined on these data
                    skipped[method] = str(refusal)
        if found and judge.evidence(judge.choose(found)):
            break
    if not found:  # too few entries to spare any
        v = search.run("unfolding", T := orbits.tensor(entries.values))
        return spikeless(v * (np.sign(_height(T, v)) or 1), "unfolding", entries)

    # A spike that holds much of the variance needs no transform, which could only bend it.
    plain = [c for c in found if not c.transform and c.z > EVIDENCE and c.linear.value**2 * search.typical > 0.3]
    winner = judge.choose(plain or found)
    evidence, value = judge.evidence(winner), judge.coefficient(winner)
    vector, height = search.finish(winner, center, evidence)
    strength = abs(value) / max(winner.overlap, 0.05) ** (order / 2) if winner.transform else height
    mean = float(vector.mean()) ** order
    noise = sqrt(max(1 - strength**2 * (search.typical - center * mean**2), 1e-12))
    diagnostics = {
        "z": winner.z,
        "transform": winner.transform.name if winner.transform else None,
        "lam": strength * sqrt(search.typical) * entries.scale if evidence else None,
        "wild_entries": entries.wild,
        "candidates": [
            {"method": c.method, "transform": c.transform.name if c.transform else None, "z": c.z, "overlap": c.overlap}
            for c in found
        ],
        "skipped": skipped,
    }
    return Recovery(
        winner.sign * vector if order % 2 else vector,
        winner.method,
        diagnostics,
        cautions(vector, evidence, entries),
        sign=1 if order % 2 else winner.sign,
        snr=strength / noise / n ** (order / 4) if evidence else None,
        overlap=winner.overlap if evidence else 1 / n,
        evidence=evidence,
        offset=entries.offset - (center and evidence) * winner.sign * entries.scale * strength * mean,
    )
