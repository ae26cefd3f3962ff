"""What `detect` returns."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Detection:
    """A test of "no spike". Large statistics, and small p-values, speak for a spike."""

    statistic: float
    p_value: float | None  # None where the data contradict what the test assumes; `reason` then says how
    null: str  # what was assumed of the noise
    method: str = ""
    reason: str = ""
