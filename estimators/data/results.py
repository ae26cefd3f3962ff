"""What `recover` returns."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from typing import Any

from ..core.inputs import Array


@dataclass(frozen=True, eq=False)
class Recovery:
    """An estimate of the spike's direction. The fields from `sign` on are filled in by `method="auto"`.

    Attributes
    ----------
    vector : ndarray
        The estimate, of unit norm.
    method : str
        The method that made it; for "auto", the candidate that won.
    diagnostics : mapping
        Plain numbers and text, particular to the method.
    warnings : tuple of str
        Why there is no evidence, if there is none, and what else the data hold.
    labels : tuple or None
        Of a graph's nodes or a DataFrame's rows, in the order of `vector`.
    sign : int or None
        Of the spike.
    snr : float or None
        lam n^(order / 4) in units of the noise; None without evidence, or without noise.
    overlap : float or None
        The estimated squared cosine with the spike; None where the data cannot tell.
    evidence : bool or None
        Whether the data show a spike at all; None where they cannot tell.
    offset : float or None
        The constant that was fitted and removed from every entry.

    Examples
    --------
    >>> from estimators import recover, spiked_matrix
    >>> result = recover(5 - spiked_matrix(100, snr=4, rng=0)[0])
    >>> result.evidence, result.sign, round(result.offset)
    (True, -1, 5)
    """

    vector: Array
    method: str = ""
    diagnostics: Mapping[str, Any] = field(default_factory=dict)
    warnings: tuple[str, ...] = ()
    labels: tuple[Hashable, ...] | None = None
    sign: int | None = None
    snr: float | None = None
    overlap: float | None = None
    evidence: bool | None = None
    offset: float | None = None
