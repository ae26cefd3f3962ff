"""What `detect` returns."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Detection:
    """A test of "no spike". Large statistics, and small p-values, speak for a spike."""

    statistic: float
    p_value: float | None  # None where the data cannot tell, or contradict what the test assumes
    null: str  # what was assumed of the noise
    method: str = ""
    reason: str = ""  # why the p-value is withheld, and what else bears on it
