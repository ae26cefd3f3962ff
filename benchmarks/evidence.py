"""False alarms, overstated overlaps and power of the default `recover` and `detect`, on unfamiliar noise."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any
from zlib import crc32

import networkx as nx
import numpy as np
from joblib import Parallel, delayed

import estimators as est

from . import noises
from .measure import Row
from .noises import Kind

SEED = 1
EVIDENCE_LEVEL = 0.004  # `recover` reports evidence where `detect` gives a p-value of at most this
DETECT_EVERY = 4  # `detect` repeats the search of `recover`, so it sees only some of the trials

# The number of trials at each size
MATRIX_TRIALS = {30: 128, 100: 56, 300: 16}
TENSOR_TRIALS = {8: 64, 12: 28, 18: 8}
GRAPH_TRIALS = {30: 64, 100: 28, 300: 8}
SPIKED_TRIALS = {30: 8, 100: 8, 300: 4}
POWER_TRIALS = {300: 8}

SPIKES = {"weak": 1.0, "clear": 2.5}  # snr, in units of the noise's root mean square
POWER_LAWS = "student-t(3)", "pareto(2.5)", "log-normal", "rademacher", "sparse(0.05)"
POWER_SNRS = 0.5, 0.7, 0.9


@dataclass(frozen=True)
class Trial:
    n: int
    evidence: bool | None
    claimed: float | None  # the overlap that `recover` reports
    true: float  # the overlap with the spike, or 0 without one
    tested: bool  # whether `detect` ran
    p_value: float | None

    @property
    def contradictory(self) -> bool:
        if not self.tested:
            return False
        if self.p_value is None:
            return self.evidence is not None
        return self.evidence != (self.p_value <= EVIDENCE_LEVEL)


@dataclass(frozen=True)
class Setting:
    name: str
    draw: Callable[[int, np.random.Generator], tuple[Any, Any]]  # gives the data, and the spike or None
    trials: dict[int, int]

    def run(self, seed: int) -> list[Trial]:
        return [self.trial(seed, n, index) for n, count in self.trials.items() for index in range(count)]

    def trial(self, seed: int, n: int, index: int) -> Trial:
        """One trial, on a stream of its own so that it can be repeated alone."""
        Y, x = self.draw(n, np.random.default_rng([seed, crc32(self.name.encode()), n, index]))
        result = est.recover(Y)
        tested = index % DETECT_EVERY == 0
        return Trial(
            n=n,
            evidence=result.evidence,
            claimed=result.overlap,
            true=0.0 if x is None else est.overlap(result, x),
            tested=tested,
            p_value=est.detect(Y).p_value if tested else None,
        )


def title(kind: Kind) -> str:
    return kind.__name__.replace("_", " ")


def pure(kind: Kind, trials: dict[int, int]) -> Setting:
    def draw(n: int, rng: np.random.Generator) -> tuple[Any, None]:
        noise = kind(n, rng)
        return est.from_graph(noise) if isinstance(noise, nx.Graph) else noise, None

    return Setting(title(kind), draw, trials)


def spiked(kind: Kind, strength: str) -> Setting:
    def draw(n: int, rng: np.random.Generator) -> tuple[Any, Any]:
        noise = kind(n, rng)
        x = rng.choice([-1.0, 1.0], n)
        root_mean_square = np.sqrt((noise[np.triu_indices(n, 1)] ** 2).mean())
        return noise + SPIKES[strength] * root_mean_square / np.sqrt(n) * np.outer(x, x), x

    return Setting(f"{title(kind)}, {strength} spike", draw, SPIKED_TRIALS)


def faint(law: str, snr: float) -> Setting:
    return Setting(f"{law}, snr {snr:g}", lambda n, rng: est.spiked_matrix(n, snr, law, rng=rng), POWER_TRIALS)


def run(settings: list[Setting]) -> dict[str, list[Trial]]:
    results = Parallel(n_jobs=-1)(delayed(setting.run)(SEED) for setting in settings)
    return {setting.name: trials for setting, trials in zip(settings, results, strict=True)}


def with_evidence(trials: list[Trial]) -> list[Trial]:
    return [trial for trial in trials if trial.evidence]


def rejections(trials: list[Trial], level: float) -> list[Trial]:
    return [trial for trial in trials if trial.p_value is not None and trial.p_value <= level]


def counts_by_size(trials: list[Trial]) -> str:
    counts = []
    for n in sorted({trial.n for trial in trials}):
        of_size = [trial for trial in trials if trial.n == n]
        counts.append(f"{len(with_evidence(of_size))} of {len(of_size)} at n = {n}")
    return ", ".join(counts)


def undecided(trials: list[Trial]) -> str:
    return f"cannot tell in {np.mean([trial.evidence is None for trial in trials]):.0%}"


def false_alarms(name: str, trials: list[Trial]) -> Row:
    tested = [trial for trial in trials if trial.tested]
    withheld = np.mean([trial.p_value is None for trial in tested])
    claims = [trial.claimed for trial in trials if trial.claimed is not None]
    details = [
        counts_by_size(trials),
        undecided(trials),
        f"detect rejects {len(rejections(tested, 0.05))} of {len(tested)} at 0.05 and withholds {withheld:.0%}",
        f"mean claimed overlap {np.mean(claims):.2f}" if claims else "no overlap claimed",
    ]
    share = len(with_evidence(trials)) / len(trials)
    return Row(f"evidence on pure noise: {name}", share, "of the trials", at_most=0.01, detail="; ".join(details))


def level_held(trials: list[Trial], level: float) -> Row:
    """Withheld p-values are left out, since counting them would flatter the test."""
    given = [trial for trial in trials if trial.p_value is not None]
    rejected = len(rejections(given, level))
    job = f"detect rejects pure noise at level {level}"
    return Row(job, rejected / len(given), "of its p-values", at_most=level, detail=f"{rejected} of {len(given)}")


def overstatement(name: str, trials: list[Trial]) -> Row:
    job = f"claimed less true overlap: {name}"
    pairs = [(trial.claimed, trial.true) for trial in trials if trial.claimed is not None]
    if not pairs:
        return Row(job, 0, "overlap", detail="no overlap claimed")
    claimed, true = np.mean(pairs, axis=0)
    detail = f"claimed {claimed:.2f}, true {true:.2f}; evidence in {counts_by_size(trials)}; {undecided(trials)}"
    return Row(job, float(claimed - true), "overlap", at_most=0.15, detail=detail)


def power(name: str, trials: list[Trial]) -> Row:
    true = np.mean([trial.true for trial in trials])
    detail = f"{counts_by_size(trials)}; {undecided(trials)}; true overlap {true:.2f}"
    share = len(with_evidence(trials)) / len(trials)
    return Row(f"evidence below the threshold: {name}", share, "of the trials", detail=detail)


def pooled(results: dict[str, list[Trial]]) -> list[Trial]:
    return [trial for trials in results.values() for trial in trials]


def rows() -> Iterator[Row]:
    matrices = (*noises.INDEPENDENT, *noises.ROW_EFFECTS, *noises.CORRELATIONS)
    settings = [pure(kind, TENSOR_TRIALS) for kind in noises.TENSORS]
    settings += [pure(kind, GRAPH_TRIALS) for kind in noises.GRAPHS]
    settings += [pure(kind, MATRIX_TRIALS) for kind in matrices]
    nulls = run(settings)
    yield from (false_alarms(name, trials) for name, trials in nulls.items())
    yield from (level_held(pooled(nulls), level) for level in (0.01, 0.05))

    spikes = run([spiked(kind, strength) for kind in noises.INDEPENDENT for strength in SPIKES])
    yield from (overstatement(name, trials) for name, trials in spikes.items())

    faint_spikes = run([faint(law, snr) for law in POWER_LAWS for snr in POWER_SNRS])
    yield from (power(name, trials) for name, trials in faint_spikes.items())

    tested = [trial for trial in pooled(nulls | spikes | faint_spikes) if trial.tested]
    contradictions = [trial for trial in tested if trial.contradictory]
    yield Row("recover and detect disagree", len(contradictions), "trials", at_most=0, detail=f"of {len(tested)}")
