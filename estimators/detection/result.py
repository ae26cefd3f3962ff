"""What `detect` returns."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Detection:
    """A test of "no spike".

    Attributes
    ----------
    statistic : float
        Large values speak for a spike. In the default test it is the linear score on held-out entries, in standard
        errors; for a fit that needs no such entries, the normal deviate of its p-value, or 0 if that is not small.
    p_value : float or None
        None where the data cannot tell, or contradict what the test assumes.
    null : str
        What was assumed of the noise.
    method : str
        The test that was run.
    reason : str
        Why the p-value is withheld, and what else bears on it.

    Examples
    --------
    >>> import numpy as np
    >>> from estimators import detect
    >>> result = detect(np.corrcoef(np.random.default_rng(0).standard_normal((30, 20))))
    >>> result.p_value, "correlation" in result.reason
    (None, True)
    """

    statistic: float
    p_value: float | None
    null: str
    method: str = ""
    reason: str = ""


def null_of(variance: float, tied: bool) -> str:
    """What a test with a known variance assumes. `tied` entries are equal by symmetry."""
    null = f"independent zero-mean entries of variance at most {variance:g}, with any tails"
    return f"{null}, up to symmetry" if tied else null
