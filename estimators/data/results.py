"""What `recover` returns."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from typing import Any

from ..core.inputs import Array


@dataclass(frozen=True, eq=False)
class Recovery:
    """An estimate of the spike's direction. The fields from `sign` on are filled in by `method="auto"`."""

    vector: Array  # unit norm
    method: str = ""
    diagnostics: Mapping[str, Any] = field(default_factory=dict)  # particular to the method; plain numbers and text
    warnings: tuple[str, ...] = ()
    labels: tuple[Hashable, ...] | None = None  # of a graph's nodes or a DataFrame's rows, in the order of `vector`
    sign: int | None = None  # of the spike
    snr: float | None = None  # lam n^(order / 4) in units of the noise; None without evidence, or without noise
    overlap: float | None = None  # the estimated squared cosine with the spike
    evidence: bool | None = None  # whether the data show a spike at all; None if they cannot tell
    offset: float | None = None  # the constant that was fitted and removed from every entry
