"""Monte Carlo evidence that stays valid when the noise has no moment beyond the second."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from estimators.core.inputs import Array

from .evidence import Case, Evidence, Status, control
from .intervals import interval, median_of_means_design
from .ranges import Range
from .values import LARGEST_FLOAT, as_float, is_finite_real, is_sound

CLAIM_FALSE_ALARM = 1e-8  # the budget of a whole claim
FALSE_ALARM = 1e-10  # what one test spends of it
DOUBT = 1e-3  # a one-sided comparison passes at this level
_BATCH = 8192  # samples in one call of `draw`, which bounds the memory that their matrices take
_RESOLUTION = 1e-12  # the least relative gap that a mean of floats can show
_LEAST_DISTANCE, _MOST_DISTANCE = 1e-140, 1e140  # between these, a square is still a float


def sampled_mean(
    title: str,
    draw: Callable[[int], Array],
    *,
    exact: Any,
    variance: Any,
    wrong: Any,
    variant: str,
    most: int = 5_000_000,
    at: Case | None = None,
) -> list[Evidence]:
    """Test that i.i.d. samples of a known variance have the exact mean, however heavy their tails.

    The median of means is sized to tell `exact` from `wrong`, which takes about
    1400 variance / (exact - wrong)^2 samples.

    Parameters
    ----------
    title : str
        What is checked.
    draw : callable
        `draw(count)` returns that many samples. It is called in batches.
    exact : number
        The mean that is claimed.
    variance : number
        The exact variance of one sample, or a bound on it.
    wrong : number
        The mean under a plausible wrong variant.
    variant : str
        The title of the control, which says what is wrong.
    most : int, optional
        The most samples to draw. If more are needed, the test is inconclusive.
    at : dict, optional
        The values of the parameters at which it draws, which the report gives as its range.

    Returns
    -------
    list of Evidence
        The test and its control; or if it cannot be run, one inconclusive piece with the reason.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> found = sampled_mean("Exponential", rng.standard_exponential, exact=1, variance=1, wrong=2, variant="Twice")
    >>> [(evidence.kind, evidence.status) for evidence in found]
    [('monte-carlo', 'passed'), ('control', 'passed')]
    """
    if doubt := _unusable(exact=exact, wrong=wrong, variance=variance):
        return [_undecided(title, doubt)]
    if variance < 0:
        raise ValueError(f"a variance is not negative, but this one is {variance}")
    distance = abs(float(exact - wrong)) / 2
    if exact == wrong:
        return [_undecided(title, "the wrong variant has the same mean")]
    resolution = _RESOLUTION * max(abs(float(exact)), float(variance) ** 0.5)
    if not max(resolution, _LEAST_DISTANCE) < distance < _MOST_DISTANCE:
        return [_undecided(title, "floats cannot tell the mean from its wrong variant")]
    groups, size = median_of_means_design(float(variance), distance, FALSE_ALARM)
    count = groups * size
    if count > most:
        reason = f"telling the mean from its wrong variant needs {count:.2g} samples, and at most {most:.2g} are drawn"
        return [_undecided(title, reason)]
    batches = [draw(min(_BATCH, count - done)) for done in range(0, count, _BATCH)]
    if doubt := next(filter(None, map(_unusable_samples, batches)), ""):
        return [_undecided(title, doubt)]
    samples = np.concatenate(batches).astype(float, copy=False)
    if samples.shape != (count,):
        raise ValueError(f"draw(count) must return count numbers, but the draws add up to shape {samples.shape}")
    value = float(np.median(samples.reshape(groups, size).mean(axis=1)))
    estimate = {"value": value, "low": value - distance, "high": value + distance}
    method = f"median of {groups} means"
    tests = _against(title, {**estimate, "method": method}, count=count, exact=exact, wrong=wrong, variant=variant)
    setting = Range()
    setting.add(at or {})
    return [replace(test, range=str(setting)) for test in tests]


def bounded_mean(
    title: str, samples: Any, *, bounds: tuple[float, float] = (0, 1), exact: Any, wrong: Any, variant: str
) -> list[Evidence]:
    """Test that bounded i.i.d. samples have the exact mean.

    Parameters
    ----------
    title : str
        What is checked.
    samples : array_like
        Real numbers or booleans.
    bounds : (float, float), optional
        Between which every sample is certain to lie.
    exact : number
        The mean that is claimed.
    wrong : number
        The mean under a plausible wrong variant.
    variant : str
        The title of the control, which says what is wrong.

    Returns
    -------
    list of Evidence
        The test and its control. Both pass if the interval holds `exact` and not `wrong`.

    Examples
    --------
    >>> heads = np.random.default_rng(0).random(4000) < 0.5
    >>> [found.status for found in bounded_mean("A coin", heads, exact=0.5, wrong=0.25, variant="A biased coin")]
    ['passed', 'passed']
    """
    if doubt := _unusable(exact=exact, wrong=wrong) or _unusable_samples(samples):
        return [_undecided(title, doubt)]
    low, high = interval(samples, bounds, FALSE_ALARM)
    estimate = {"value": float(np.mean(samples)), "low": low, "high": high, "method": "mean of bounded samples"}
    return _against(title, estimate, count=int(np.size(samples)), exact=exact, wrong=wrong, variant=variant)


def _unusable(**numbers: Any) -> str:
    """Why samples cannot be held against these numbers, if so."""
    for name, number in numbers.items():
        if not is_finite_real(number) or abs(as_float(number)) == LARGEST_FLOAT:
            return f"`{name}` is not a real number within the range of floats"
    return ""


def _unusable_samples(samples: Any) -> str:
    samples = np.asanyarray(samples)
    if not samples.size:
        return "there is no sample"
    return "a sample is not a finite real number" if np.iscomplexobj(samples) or not is_sound(samples) else ""


def _undecided(title: str, reason: str) -> Evidence:
    return Evidence("monte-carlo", title, status="inconclusive", cases=0, reason=reason)


def _against(
    title: str, estimate: dict[str, Any], *, count: int, exact: Any, wrong: Any, variant: str
) -> list[Evidence]:
    def test(title: str, mean: float, **shown: float) -> Evidence:
        inside = estimate["low"] <= mean <= estimate["high"]
        outside = {"case": {"samples": count}, "left": estimate["value"], "relation": "estimates", "right": mean}
        return Evidence(
            "monte-carlo",
            title,
            status="passed" if inside else "failed",
            cases=count,
            counterexample=None if inside else outside,
            estimate={**estimate, **shown} if shown else None,
            false_alarm=FALSE_ALARM,
        )

    main = test(title, float(exact), exact=float(exact), wrong=float(wrong))
    rejection = test(variant, float(wrong))
    if main.passed and rejection.passed:
        main = replace(main, status="inconclusive", reason="the interval also holds the wrong variant")
    return [main, control(rejection)]


def mean_above(
    title: str, samples: Any, threshold: Any, *, bounds: tuple[float, float] = (0, 1), called: str = ""
) -> Evidence:
    """Test that the mean of bounded i.i.d. samples, such as overlaps or their differences, exceeds a threshold.

    Parameters
    ----------
    title : str
        What is checked.
    samples : array_like
        Real numbers or booleans.
    threshold : number
        What the mean is compared with.
    bounds : (float, float), optional
        Between which every sample is certain to lie.
    called : str, optional
        What the report calls the mean, such as "the rate of false alarms".

    Returns
    -------
    Evidence
        It passes if that holds with confidence 99.9%, fails if the opposite holds but for a chance of 1e-10, and is
        inconclusive in between.

    Examples
    --------
    >>> uniform = np.random.default_rng(0).random(400)
    >>> mean_above("Uniform numbers", uniform, 0.2).status, mean_above("Too few", uniform[:2], 0.2).status
    ('passed', 'inconclusive')
    """
    return _one_sided(title, samples, threshold, bounds, above=True, called=called)


def mean_below(
    title: str, samples: Any, threshold: Any, *, bounds: tuple[float, float] = (0, 1), called: str = ""
) -> Evidence:
    """Test that the mean of bounded i.i.d. samples, such as overlaps or their differences, is below a threshold.

    Parameters
    ----------
    title : str
        What is checked.
    samples : array_like
        Real numbers or booleans.
    threshold : number
        What the mean is compared with.
    bounds : (float, float), optional
        Between which every sample is certain to lie.
    called : str, optional
        What the report calls the mean, such as "the rate of false alarms".

    Returns
    -------
    Evidence
        It passes if that holds with confidence 99.9%, fails if the opposite holds but for a chance of 1e-10, and is
        inconclusive in between.

    Examples
    --------
    >>> uniform = np.random.default_rng(0).random(400)
    >>> mean_below("Uniform numbers", uniform, 0.8).status, mean_below("Too few", uniform[:2], 0.8).status
    ('passed', 'inconclusive')
    """
    return _one_sided(title, samples, threshold, bounds, above=False, called=called)


def _one_sided(
    title: str, samples: Any, threshold: Any, bounds: tuple[float, float], above: bool, called: str
) -> Evidence:
    if doubt := _unusable(threshold=threshold) or _unusable_samples(samples):
        return _undecided(title, doubt)
    threshold = float(threshold)

    def is_supported(low: float, high: float) -> bool:
        return low > threshold if above else high < threshold

    def is_contradicted(low: float, high: float) -> bool:
        return high < threshold if above else low > threshold

    # An interval spends half of its chance to miss on each side.
    low, high = interval(samples, bounds, miss=2 * DOUBT)
    status: Status
    if is_supported(low, high):
        status = "passed"
    elif is_contradicted(*interval(samples, bounds, miss=2 * FALSE_ALARM)):
        status = "failed"
    else:
        status = "inconclusive"
    contradicted = is_contradicted(low, high)
    count, value = int(np.size(samples)), float(np.mean(samples))
    outcome = {"case": {"samples": count}, "left": value, "relation": ">" if above else "<", "right": threshold}
    if called:
        outcome["sides"] = [called, "the threshold"]
    return Evidence(
        "monte-carlo",
        title,
        status=status,
        cases=count,
        counterexample=outcome if contradicted else None,
        estimate={"value": value, "low": low, "high": high, "threshold": threshold, "method": "99.9% one-sided bounds"},
        false_alarm=FALSE_ALARM,
        contradicted=contradicted,
        reason="the samples are too few to tell" if status == "inconclusive" else "",
    )
