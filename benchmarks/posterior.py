"""How near `recover` comes to the posterior of one who knows the model, and whether its `confidence` is honest."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise, product
from math import sqrt

import numpy as np
from scipy import stats

import estimators as est
from estimators.core.inputs import Array

from .accuracy import interval
from .gibbs import posterior_directions
from .measure import Row

N = 600
MULTIPLES = (1.25, 1.35, 1.45, 1.6)  # of a law's threshold
TRIALS = 3
MIXED = 0.8  # the overlap from which two chains agree
BINS = (0, 0.6, 0.7, 0.8, 0.9, 0.97, 1)
SMOOTH_LAWS = {
    "logistic": stats.logistic(),
    "Student t(5)": stats.t(5),
    "Student t(2.2)": stats.t(2.2),
    "hyperbolic secant": stats.hypsecant(),
    "skew normal": stats.skewnorm(4),
    "exp(-y^4)": stats.gennorm(4),
}

Sampler = Callable[[np.random.Generator, int], Array]
PRIORS: dict[str, Sampler] = {
    "+-1": lambda rng, n: rng.choice([-1.0, 1.0], n),
    "Gaussian": lambda rng, n: rng.standard_normal(n),
    "Student t(6)": lambda rng, n: rng.standard_t(6, n),
    "four values": lambda rng, n: rng.choice([-2.0, -0.5, 1.0, 1.5], n),
}


def symmetric(W: Array) -> Array:
    return np.triu(W) + np.triu(W, 1).T


def gap_rows(rng: np.random.Generator) -> Iterator[Row]:
    """The oracle has mixed if its two chains agree: one from the spike itself, and one from random signs."""
    gaps, agreements = [], []
    for name, law in SMOOTH_LAWS.items():
        W = law.rvs(200_000, random_state=rng)
        information = np.mean(((law.logpdf(W + 1e-4) - law.logpdf(W - 1e-4)) / 2e-4) ** 2)
        ours, oracles = [], []
        for multiple, _ in product(MULTIPLES, range(TRIALS)):
            x, start = rng.choice([-1.0, 1.0], (2, N))
            lam = multiple / sqrt(information * N)
            Y = lam * np.outer(x, x) + symmetric(law.rvs((N, N), random_state=rng))
            informed, blind = posterior_directions(Y, lam, law.logpdf, [x, start], rng)
            agreements.append(est.overlap(informed, blind))
            oracles.append(max(est.overlap(informed, x), est.overlap(blind, x)))  # any doubt goes to the oracle
            ours.append(est.overlap(est.recover(Y), x))
        gaps.append(np.subtract(oracles, ours))
        detail = f"recover {np.mean(ours):.2f}, posterior {np.mean(oracles):.2f}, gap {interval(gaps[-1])}"
        yield Row(f"gap to the posterior: {name}", float(gaps[-1].mean()), "overlap", detail=detail)
    pooled = np.concatenate(gaps)
    detail = f"standard error {stats.sem(pooled):.3f}, {len(pooled)} trials"
    yield Row("gap to the posterior, over all laws", float(pooled.mean()), "overlap", at_most=0.03, detail=detail)
    mixed = float(np.mean(np.array(agreements) > MIXED))
    detail = f"their median overlap is {np.median(agreements):.3f}"
    yield Row("the oracle's two chains agree", mixed, "of the trials", at_least=0.9, detail=detail)


@dataclass(frozen=True)
class Setting:
    """Rows that are `uneven` differ: by the share of their entries that are missing, or by their noise's scale."""

    is_table: bool
    uneven: str  # "gaps", "noise" or ""

    def __str__(self) -> str:
        kind = "tables" if self.is_table else "symmetric matrices"
        return f"{kind}, rows of unequal {self.uneven}" if self.uneven else kind

    def trial(self, prior: Sampler, law: stats.rv_continuous, snr: float, rng: np.random.Generator) -> Array:
        """A column for each row of the data: its stated confidence, and whether its sign is right."""
        rows, columns = (350, 200) if self.is_table else (300, 300)
        x = prior(rng, rows)
        x = (x - x.mean()) / x.std() if self.is_table else x / sqrt(np.mean(x**2))  # a table's columns are centered
        y = rng.standard_normal(columns) if self.is_table else x
        W = law.rvs((rows, columns), random_state=rng) / law.std()
        chances = rng.random((rows, columns))
        of_rows = rng.uniform(0.15, 1, rows)
        unevenness = np.outer(of_rows, np.ones(columns) if self.is_table else of_rows) ** 0.5
        if not self.is_table:
            W, chances = symmetric(W), symmetric(chances)
        if self.uneven == "noise":
            W /= unevenness
        Y = snr * (rows * columns) ** -0.25 * np.outer(x, y) + W
        result = est.recover(np.ma.array(Y, mask=chances > unevenness) if self.uneven == "gaps" else Y)
        if result.confidence is None:
            return np.zeros((2, 0))
        return np.array([result.confidence, result.vector * x * (result.vector @ x) > 0])


def calibration_rows(rng: np.random.Generator) -> Iterator[Row]:
    pooled = []
    for setting in (Setting(*kind) for kind in product((False, True), ("", "gaps", "noise"))):
        snrs = (2.0, 2.8) if setting.uneven else (1.5, 2.0)
        cases = product(PRIORS.values(), (stats.logistic(), stats.t(2.8)), snrs)
        pooled.append(np.hstack([setting.trial(prior, law, snr, rng) for prior, law, snr in cases]))
        bins = list(_bins(*pooled[-1]))
        error = np.average([abs(stated - right) for _, _, stated, right in bins], weights=[b[1] for b in bins])
        detail = "stated and right: " + ", ".join(f"{stated:.2f} {right:.2f}" for _, _, stated, right in bins)
        yield Row(f"confidence: {setting}", float(error), "mean error over bins", at_most=0.03, detail=detail)
    for name, count, stated, right in _bins(*np.hstack(pooled)):
        detail = f"stated {stated:.3f}, right {right:.3f}, {count} rows"
        yield Row(f"confidence of {name}", abs(stated - right), "error", at_most=0.03, detail=detail)


def _bins(stated: Array, right: Array) -> Iterator[tuple[str, int, float, float]]:
    """Each bin's name, its number of rows, their mean confidence and their share of right signs."""
    for low, high in pairwise(BINS):
        inside = (low < stated) & (stated <= high)
        if inside.any():
            yield f"{low} to {high}", int(inside.sum()), float(stated[inside].mean()), float(right[inside].mean())


def rows() -> Iterator[Row]:
    yield from gap_rows(np.random.default_rng(600))
    yield from calibration_rows(np.random.default_rng(601))
