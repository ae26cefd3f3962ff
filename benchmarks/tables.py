"""`recover` on tables of samples by features: beside SVD, clipping and ranks; on independent columns; and at size."""

from collections.abc import Callable, Iterator
from itertools import product
from zlib import crc32

import numpy as np
from scipy.sparse.linalg import svds
from scipy.stats import rankdata

import estimators as est
from estimators.core.inputs import Array

from .measure import Row, peak_bytes, seconds

Shape = tuple[int, int]
Noise = Callable[[np.random.Generator, Shape], Array]

CLIP = 2.5  # standard deviations of a column
TRIALS = 4
NULL_TRIALS = 3
SMALL_TRIALS = 40


def mixed(rng: np.random.Generator, shape: Shape) -> Array:
    """Each column from one of the other laws."""
    laws = [LAWS[name](rng, shape) for name in ("logistic", "student-t(2.2)", "gamma(2)", "poisson(4)")]
    return np.choose(rng.integers(len(laws), size=shape[1]), laws)


LAWS: dict[str, Noise] = {  # of mean 0 and variance 1, where they have those
    "student-t(2.2)": lambda rng, shape: est.StudentT(2.2).sample(shape, rng),
    "pareto(2.3)": lambda rng, shape: est.Pareto(2.3).sample(shape, rng),
    "student-t(1.3)": lambda rng, shape: rng.standard_t(1.3, shape),
    "logistic": lambda rng, shape: rng.logistic(size=shape) * np.sqrt(3) / np.pi,
    "gamma(2)": lambda rng, shape: (rng.gamma(2, size=shape) - 2) / np.sqrt(2),
    "poisson(4)": lambda rng, shape: (rng.poisson(4, shape) - 4) / 2,
    "triangular": lambda rng, shape: rng.triangular(-1, 0, 1, shape) * np.sqrt(6),
    "a law for each column": mixed,
}
HEAVY = ("student-t(2.2)", "pareto(2.3)")
NULL_LAWS: dict[str, Noise] = {
    **LAWS,
    "rare events": lambda rng, shape: rng.binomial(1, chances := rng.uniform(0.01, 0.3, shape[1]), shape) - chances,
    "mostly zero": lambda rng, shape: rng.binomial(1, 0.1, shape) * rng.gamma(3, size=shape) - 0.3,
}


def in_own_units(X: Array, rng: np.random.Generator) -> Array:
    return (X + rng.normal(scale=10, size=X.shape[1])) * rng.lognormal(sigma=3, size=X.shape[1])


def spiked_table(shape: Shape, snr: float, noise: Noise, rng: np.random.Generator) -> tuple[Array, Array]:
    """The table and the signs of its rows."""
    u, v = (rng.choice([-1.0, 1.0], side) for side in shape)
    return snr / np.prod(shape) ** 0.25 * np.outer(u, v) + noise(rng, shape), u


def rivals(X: Array) -> dict[str, Array]:
    """The top left singular vector of the standardized columns, of those clipped, and of their ranks."""

    def standard(Z: Array) -> Array:
        return (Z - Z.mean(axis=0)) / Z.std(axis=0)

    forms = {"SVD": X, "clipping": np.clip(standard(X), -CLIP, CLIP), "ranks": rankdata(X, axis=0)}
    return {name: svds(standard(Z), k=1, tol=1e-4, rng=0)[0][:, 0] for name, Z in forms.items()}


def mean_overlaps(law: str, shape: Shape, snr: float) -> dict[str, float]:
    rng, trials = np.random.default_rng(crc32(f"{law} {shape} {snr}".encode())), []
    for _ in range(TRIALS):
        X, u = spiked_table(shape, snr, LAWS[law], rng)
        X = in_own_units(X, rng)
        vectors = {"auto": est.recover(X).vector, **rivals(X)}
        trials.append({name: est.overlap(vector, u) for name, vector in vectors.items()})
    return {name: float(np.mean([trial[name] for trial in trials])) for name in trials[0]}


def described(overlaps: dict[str, float]) -> str:
    return ", ".join(f"{name} {value:.2f}" for name, value in overlaps.items())


def accuracy() -> Iterator[Row]:
    for law in HEAVY:
        overlaps = mean_overlaps(law, (150, 500), 0.6)
        ratio = overlaps["auto"] / overlaps["SVD"]
        yield Row(f"table 150 by 500, {law}, snr 0.6", ratio, "x SVD's overlap", at_least=2, detail=described(overlaps))
    for law, shape in product(LAWS, [(150, 500), (600, 60)]):
        overlaps = mean_overlaps(law, shape, 2.5 if law == "student-t(1.3)" else 1.5)
        lead = overlaps["auto"] - max(value for name, value in overlaps.items() if name != "auto")
        job = f"table {shape[0]} by {shape[1]}, {law}"
        yield Row(job, lead, "overlap above the best rival", at_least=-0.03, detail=described(overlaps))


def false_evidence() -> Iterator[Row]:
    shapes = (6, 4), (20, 2), (120, 5), (6, 400), (20, 400), (70, 90)
    for uneven in False, True:
        rng, alarms = np.random.default_rng(crc32(f"independent columns {uneven}".encode())), []
        for noise, shape, _ in product(NULL_LAWS.values(), shapes, range(NULL_TRIALS)):
            X = noise(rng, shape) * (rng.lognormal(sigma=0.6, size=(shape[0], 1)) if uneven else 1)
            gaps = rng.random(shape) < (0.15 if uneven else 0)
            alarms.append(est.recover(np.ma.array(in_own_units(X, rng), mask=gaps)).evidence is True)
        job = "evidence on independent columns" + (", with unequal rows and gaps" if uneven else "")
        yield Row(job, float(np.mean(alarms)), "of the trials", at_most=0.02, detail=f"{sum(alarms)} of {len(alarms)}")


def at_size(law: str) -> Iterator[Row]:
    X, _ = spiked_table((5000, 2000), 1.5, LAWS[law], np.random.default_rng(crc32(law.encode())))
    ours, theirs = seconds(lambda: est.recover(X), budget=0), seconds(lambda: svds(X, k=1, rng=0), budget=0)
    job = f"table 5,000 by 2,000, {law}, snr 1.5"
    yield Row(job, ours / theirs, "x the time of svds", at_most=5, detail=f"{ours:.2f} s against {theirs:.2f} s")
    yield Row(job, peak_bytes(lambda: est.recover(X)) / X.nbytes, "x the input's memory", at_most=4)


def short_sides() -> Iterator[Row]:
    rng = np.random.default_rng(crc32(b"short sides"))
    for shape in (20, 2), (12, 4):
        tables = [2 * rng.normal(size=(shape[0], 1)) + rng.normal(size=shape) for _ in range(SMALL_TRIALS)]
        power = float(np.mean([est.recover(X).evidence is True for X in tables]))
        yield Row(f"evidence in {shape[0]} by {shape[1]}, correlations 0.8", power, "of the trials", at_least=0.6)
    X, _ = spiked_table((200_000, 10), 15, LAWS["student-t(2.2)"], rng)
    yield Row("table 200,000 by 10, student-t(2.2)", seconds(lambda: est.recover(X), budget=0), "s", at_most=2)


def rows() -> Iterator[Row]:
    yield from accuracy()
    yield from false_evidence()
    yield from short_sides()
    for law in "logistic", "student-t(2.2)":
        yield from at_size(law)
