"""Mean overlap of `method="auto"` beside PCA, truncation and non-backtracking walks, on the same instances."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import product
from typing import Any
from zlib import crc32

import numpy as np
from joblib import Parallel, delayed
from scipy.stats import t as student

import estimators as est
from estimators.core.inputs import Array

from .measure import Row

RIVALS = ("pca", "truncation", "nonbacktracking")
AUTO, WALKS, ESTIMATE, EVIDENCE = 0, 3, 4, 5  # columns of a table of trials; the rivals' overlaps are in 1 to 3


@dataclass(frozen=True)
class Setting:
    name: str
    n: int
    snr: float
    noise: Any = "gaussian"
    prior: Any = "rademacher"
    trials: int = 12

    def __str__(self) -> str:
        return f"{self.name}, n = {self.n}, snr {self.snr:g}"

    def run(self) -> Array:
        """A row for each trial. The seeds follow from the setting's name."""
        random, table = np.random.default_rng(crc32(str(self).encode())), []
        for _ in range(self.trials):
            Y, x = est.spiked_matrix(self.n, self.snr, self.noise, self.prior, random)
            results = [est.recover(Y, method) for method in ("auto", *RIVALS)]
            claims = results[0].overlap, results[0].evidence is True
            table.append([*(est.overlap(result, x) for result in results), *claims])
        return np.array(table, dtype=float)


def run(settings: list[Setting]) -> list[Array]:
    return Parallel(n_jobs=-1)(delayed(setting.run)() for setting in settings)


def interval(values: Array) -> str:
    """The mean with its 95% interval."""
    radius = student.ppf(0.975, len(values) - 1) * values.std(ddof=1) / np.sqrt(len(values))
    return f"{values.mean():.2f} ± {radius:.2f}"


def gaps(table: Array) -> Array:
    """In each trial, auto's overlap less that of the rival with the best mean."""
    return table[:, AUTO] - table[:, 1 + table[:, 1:4].mean(axis=0).argmax()]


def compared(job: str, table: Array) -> Row:
    overlaps = ", ".join(f"{name} {interval(table[:, k])}" for k, name in enumerate(("auto", *RIVALS)))
    detail = f"{overlaps}; paired difference {interval(gaps(table))}"
    return Row(job, float(gaps(table).mean()), "overlap above the best rival", at_least=-0.05, detail=detail)


def opposing(n: int, strength: float) -> est.ByEntry:
    """Noise whose ordinary entries are -strength x_i x_j / sqrt(n): they cancel or reverse a spike of that snr."""
    rare = Fraction(strength**2 / (n + strength**2)).limit_denominator(10**9)
    law = est.FiniteLaw([0, 1], [1 - rare, rare])
    return est.ByEntry([law, -law], lambda index, x: x[..., index[0]] * x[..., index[1]] < 0)


def on_rows(n: int, rows: int) -> Array:
    return np.sqrt(n / rows) * (np.arange(n) < rows) * (-1.0) ** np.arange(n)


def other_settings() -> list[Setting]:
    heavy = "student-t(2.2)", "student-t(3)", "student-t(8)", "pareto(2.05)", "pareto(4)", "log-normal(0.4)"
    laws: dict[str, Any] = {name: name for name in (*heavy, "log-normal(2)", "rademacher", "sparse(0.02)")}
    laws["a lopsided law on four points"] = est.FiniteLaw([-7, 0, 1, 30], [0.05, 0.6, 0.345, 0.005])
    laws["a nearly uniform law"] = est.FiniteLaw(range(200))
    laws["laws that differ by row"] = est.ByEntry(
        [est.Gaussian(), est.Pareto(2.3), -est.FiniteLaw([0, 1], [0.97, 0.03])], lambda index, x: index[0] % 3
    )
    laws["laws that differ by block"] = est.ByEntry(
        [est.LogNormal(1.5), est.StudentT(2.5)], lambda index, x: (index[0] < 100) != (index[1] < 100)
    )
    laws["a law that depends on x_i"] = est.ByEntry(
        [est.Pareto(2.2), est.Gaussian()], lambda index, x: x[..., index[0]] > 0
    )
    laws |= {"noise that cancels the spike": opposing(300, 1.3), "noise that reverses the spike": opposing(300, 2.6)}
    settings = [Setting(name, 300, 1.3, law, trials=8) for name, law in laws.items()]
    settings += [Setting("gaussian", n, snr, trials=12_000 // n) for n, snr in product((200, 400), (1.1, 1.3, 1.5, 2))]
    for noise in "gaussian", "student-t(3)", "example-A.6(4)":
        settings.append(Setting(f"{noise}, Gaussian spike", 300, 1.5, noise, "gaussian"))
        settings += [Setting(f"{noise}, spike on {k} rows", 300, 1.5, noise, on_rows(300, k)) for k in (5, 10, 30)]
    return settings


def rows() -> Iterator[Row]:
    paper = [
        Setting(f"{law}({d})", n, snr, f"{law}({d})", trials={200: 5, 400: 3, 1000: 2}[n])
        for law, n, d, snr in product(
            ("example-A.5", "example-A.6", "mixture-A.7"), (200, 400, 1000), (1, 4, 8), (1.1, 1.3, 1.5)
        )
    ]
    tables = run(paper)
    pooled = np.array([table.mean(axis=0) for table in tables])
    detail = f"auto {interval(pooled[:, AUTO])}, walks {interval(pooled[:, WALKS])}, over {len(paper)} settings"
    ratio = float(pooled[:, AUTO].mean() / pooled[:, WALKS].mean())
    yield Row("auto, pooled over the paper's laws", ratio, "x the overlap of walks", at_least=2, detail=detail)
    worst = min(range(len(paper)), key=lambda k: gaps(tables[k]).mean())
    yield compared(f"the least gain there: {paper[worst]}", tables[worst])

    others = other_settings()
    tables += run(others)
    yield from (compared(str(setting), table) for setting, table in zip(others, tables[len(paper) :], strict=True))

    faint = [Setting(law, 300, 0.6, law, trials=6) for law in ("pareto(2.5)", "log-normal", "example-A.6(4)")]
    for setting, table in zip(faint, run(faint), strict=True):
        detail = f"auto {interval(table[:, AUTO])}, walks {interval(table[:, WALKS])}"
        yield Row(f"below the threshold: {setting}", float(table[:, AUTO].mean()), "overlap", 0.5, detail=detail)

    laws = "gaussian", "student-t(2.2)", "pareto(2.05)", "example-A.5(2)", "example-A.6(4)", "mixture-A.7(4)"
    noise = np.vstack(run([Setting(law, 200, 0, law, trials=25) for law in laws]))
    trials = np.vstack([*tables, noise])  # a low estimate has to serve a faint spike and no spike alike
    for low, high in (0, 0.2), (0.2, 0.4), (0.4, 0.6), (0.6, 0.8), (0.8, 1):
        inside = trials[(low < trials[:, ESTIMATE]) & (trials[:, ESTIMATE] <= high)]
        bias = abs(float((inside[:, ESTIMATE] - inside[:, AUTO]).mean()))
        detail = f"estimated {inside[:, ESTIMATE].mean():.2f}, true {interval(inside[:, AUTO])}, {len(inside)} trials"
        yield Row(f"calibration where the estimate is {low} to {high}", bias, "overlap", at_most=0.15, detail=detail)

    alarms = noise[:, EVIDENCE]
    detail = f"{alarms.sum():.0f} of {len(alarms)}"
    yield Row("evidence claimed on pure noise", float(alarms.mean()), "of the trials", at_most=0.03, detail=detail)
