"""The one runner of trials: draw spiked matrices or tensors, and run several methods on each.

The seeding rule: a trial has a seed and a name. Its instance is drawn from those two alone, and a method's own random
numbers from those two and the method's label. So adding, removing or reordering a method changes no instance and no
other method's result, and more trials leave the earlier ones as they were.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

import estimators as est
from estimators.core.inputs import Array, Rng, generator, integer, real

from .parallel import seeded

__all__ = ["Detector", "Ensemble", "Estimator", "Trial", "detector", "method", "overlaps", "plan_trials", "rejections"]

Estimator = Callable[[Array, np.random.Generator], Any]  # (Y, rng) -> a vector or a `Recovery`
Detector = Callable[[Array, np.random.Generator], "est.Detection"]  # quoted, so that `detect` loads on first use

_SEEDS = 2**63  # a run's seed is any non-negative int64


@dataclass(frozen=True, kw_only=True, eq=False)
class Ensemble:
    """The law of an instance Y = lam x^(order) + W, with lam = snr n^(-order/4).

    Parameters
    ----------
    n : int
        The side of Y.
    snr : float
        lam n^(order/4), which for a matrix is lam sqrt(n). Zero gives pure noise.
    order : int, default 2
        The number of indices.
    noise : str, Law or Noise, default "gaussian"
        The law of the entries of W.
    prior : str, Law or array, default "rademacher"
        The law of the coordinates of x, or a fixed x.
    symmetric : bool, optional
        Whether W is symmetric. By default a matrix is, and a tensor has independent entries.

    Examples
    --------
    >>> Ensemble(n=16, order=3, snr=2).lam
    0.25
    """

    n: int
    snr: float
    order: int = 2
    noise: Any = "gaussian"
    prior: Any = "rademacher"
    symmetric: bool | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "n", integer("n", self.n))
        object.__setattr__(self, "order", integer("order", self.order, minimum=2))
        object.__setattr__(self, "snr", real("snr", self.snr))

    @property
    def lam(self) -> float:
        """The strength of the spike, snr n^(-order/4)."""
        return self.snr * self.n ** (-self.order / 4)


@dataclass(frozen=True)
class Trial:
    """One instance, and the random numbers of each method that runs on it.

    Parameters
    ----------
    ensemble : Ensemble
        The law of the instance.
    seed : int
        The seed of the whole run.
    name : tuple of str and numbers
        What tells this trial from the others of the run.

    Examples
    --------
    >>> trial = Trial(Ensemble(n=50, snr=4), seed=0, name=("first",))
    >>> Y, x = trial.draw()
    >>> est.overlap(est.recover(Y, "power", rng=trial.rng_for("power")), x) > 0.8
    True
    """

    ensemble: Ensemble
    seed: int
    name: tuple[object, ...]

    def draw(self) -> tuple[Array, Array]:
        """Draw the instance, which is the same at every call.

        Returns
        -------
        Y, x : ndarray
            The data and the spike.
        """
        ensemble = self.ensemble
        symmetric = ensemble.order == 2 if ensemble.symmetric is None else ensemble.symmetric
        return est.spiked_tensor(
            ensemble.n,
            ensemble.order,
            ensemble.lam,
            noise=ensemble.noise,
            prior=ensemble.prior,
            symmetric=symmetric,
            rng=seeded(self.seed, *self.name),
        )

    def rng_for(self, label: str) -> np.random.Generator:
        """Give a method its own random numbers.

        Parameters
        ----------
        label : str
            The method's label.

        Returns
        -------
        numpy.random.Generator
            A new generator, which starts in the same state at every call.
        """
        return seeded(self.seed, label, *self.name)


def plan_trials(ensemble: Ensemble, *, trials: int, rng: Rng = 0) -> list[Trial]:
    """List the independent trials of one run, without drawing their instances.

    Parameters
    ----------
    ensemble : Ensemble
        The law of the instances.
    trials : int
        How many.
    rng : int or numpy.random.Generator, default 0
        Exactly one number is taken from it, the seed of the run.

    Returns
    -------
    list of Trial
        The trials, each named by its number.

    Examples
    --------
    >>> [trial.draw()[0].shape for trial in plan_trials(Ensemble(n=5, order=3, snr=1), trials=2)]
    [(5, 5, 5), (5, 5, 5)]
    """
    count = integer("trials", trials)
    seed = int(generator(rng).integers(_SEEDS))
    return [Trial(ensemble, seed, name=(number,)) for number in range(count)]


def method(name: str, **options: Any) -> Estimator:
    """Make an estimator of a method of `recover`.

    Parameters
    ----------
    name : str
        The method.
    **options
        Its options.

    Returns
    -------
    callable
        The function (Y, rng) -> Recovery.

    Examples
    --------
    >>> Y, _ = est.spiked_matrix(20, snr=3)
    >>> method("saw", length=3)(Y, np.random.default_rng(0)).method
    'saw'
    """
    return partial(_with_options, est.recover, name, options)


def detector(name: str = "auto", **options: Any) -> Detector:
    """Make a detector of a test of `detect`.

    Parameters
    ----------
    name : str, default "auto"
        The test.
    **options
        Its options, `variance` among them.

    Returns
    -------
    callable
        The function (Y, rng) -> Detection.

    Examples
    --------
    >>> Y, _ = est.spiked_matrix(30, snr=4)
    >>> detector("saw", variance=1, length=3)(Y, np.random.default_rng(0)).p_value < 0.05
    True
    """
    return partial(_with_options, est.detect, name, options)


def _with_options(
    run: Callable[..., Any], name: str, options: Mapping[str, Any], Y: Array, rng: np.random.Generator
) -> Any:
    return run(Y, name, rng=rng, **options)


def overlaps(methods: Mapping[str, Estimator], ensemble: Ensemble, *, trials: int, rng: Rng = 0) -> dict[str, Array]:
    """Run every estimator on the same instances, and measure its overlap with the spike.

    Parameters
    ----------
    methods : mapping of str to callable
        For each label, `method(name, **options)` or any function (Y, rng) that returns a vector or a `Recovery`.
    ensemble : Ensemble
        The law of the instances.
    trials : int
        The number of instances.
    rng : int or numpy.random.Generator, default 0
        Exactly one number is taken from it, the seed of the run.

    Returns
    -------
    dict of str to ndarray
        For each label, the squared cosine with the spike in each trial.

    Examples
    --------
    >>> methods = {"PCA": method("pca"), "first row": lambda Y, rng: Y[0]}
    >>> found = overlaps(methods, Ensemble(n=60, snr=3), trials=5)
    >>> (found["PCA"] > found["first row"]).tolist()
    [True, True, True, True, True]
    """
    return _run(methods, est.overlap, plan_trials(ensemble, trials=trials, rng=rng))


def rejections(
    detectors: Mapping[str, Detector], ensemble: Ensemble, *, trials: int, rng: Rng = 0, significance: float = 0.05
) -> dict[str, Array]:
    """Run every detector on the same instances, and record whether it rejects "no spike".

    Parameters
    ----------
    detectors : mapping of str to callable
        For each label, `detector(name, **options)` or any function (Y, rng) that returns a `Detection`.
    ensemble : Ensemble
        The law of the instances. At snr 0 the rejections are false alarms.
    trials : int
        The number of instances.
    rng : int or numpy.random.Generator, default 0
        Exactly one number is taken from it, the seed of the run.
    significance : float, default 0.05
        The largest p-value that rejects. A p-value that is withheld does not.

    Returns
    -------
    dict of str to ndarray
        For each label, a boolean for each trial.

    Examples
    --------
    >>> cycles = {"cycles": detector("saw", variance=1, length=3)}
    >>> rejections(cycles, Ensemble(n=30, snr=4), trials=3)["cycles"].tolist()
    [True, True, True]
    """
    if not 0 < real("significance", significance) < 1:
        raise ValueError(f"significance must lie between 0 and 1, not {significance!r}")

    def rejects(result: "est.Detection", x: Array) -> bool:
        return result.p_value is not None and result.p_value <= significance

    return _run(detectors, rejects, plan_trials(ensemble, trials=trials, rng=rng))


def _run(methods: Mapping[str, Estimator], score: Callable[[Any, Array], Any], trials: list[Trial]) -> dict[str, Array]:
    """For each label, `score(result, x)` in each trial."""
    if not isinstance(methods, Mapping) or not all(map(callable, methods.values())):
        raise ValueError(
            f'expected a function (Y, rng) for each label, as in {{"PCA": method("pca")}}, not {methods!r}'
        )
    scores: dict[str, list[Any]] = {label: [] for label in methods}
    for trial in trials:
        Y, x = trial.draw()
        for label, run in methods.items():
            result = run(Y.copy(), trial.rng_for(label))  # a copy, since a user's function may write to it
            scores[label].append(score(result, x))
    return {label: np.array(values) for label, values in scores.items()}
