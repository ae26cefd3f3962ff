"""What `recover` returns."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..core.inputs import Array


@dataclass(frozen=True, eq=False)
class Component:
    """One of the directions in `Recovery.components`. The fields that `Recovery` has too mean the same here.

    Attributes
    ----------
    vector : ndarray
        The direction of the rows, of unit norm.
    column_vector : ndarray or None
        That of a table's columns.
    sign : int or None
        Of its spike.
    snr : float or None
        Its strength, in units of the threshold of PCA.
    overlap : float or None
        The estimated squared cosine with its spike; if it is `tied`, with the span of the tied spikes.
    evidence : bool or None
        Whether the data show it, beside the directions before it.
    p_value : float or None
        Behind `evidence`.
    tied : bool
        Whether a neighboring direction is so near in strength that only their span is determined.
    confidence : ndarray or None
        For each row, the chance that its sign in `vector` is right.

    Examples
    --------
    >>> from estimators import recover, spiked_matrix
    >>> (first,) = recover(spiked_matrix(100, snr=4, rng=0)[0]).components
    >>> first.evidence, first.tied
    (True, False)
    """

    vector: Array
    column_vector: Array | None = None
    sign: int | None = None
    snr: float | None = None
    overlap: float | None = None
    evidence: bool | None = None
    p_value: float | None = None
    tied: bool = False
    confidence: Array | None = None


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
    p_value : float or None
        Behind `evidence`.
    components : tuple of Component
        Each direction, strongest first, with its own strength and evidence. The fields above are those of the first.
        Empty if `components="auto"` finds none; `vector` is then only the best guess.
    column_labels : tuple or None
        Of a table's columns.
    groups : ndarray or None
        For a graph, the number of each node's community; -1 for a node that was left out.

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
    p_value: float | None = None
    components: tuple[Component, ...] = ()
    column_labels: tuple[Hashable, ...] | None = None
    groups: Array | None = None

    @property
    def vectors(self) -> Array:
        """A column for each of `components`."""
        found = [component.vector for component in self.components]
        return np.column_stack(found) if found else np.zeros((len(self.vector), 0))

    @property
    def column_vectors(self) -> Array | None:
        """The same for the columns of a table; None for other data, or if there is no direction."""
        found = [c.column_vector for c in self.components if c.column_vector is not None]
        return np.column_stack(found) if found else None

    @property
    def loadings(self) -> Array | None:
        """`column_vectors` in standard deviations of each column, so that columns can be compared; of unit norm."""
        if (vectors := self.column_vectors) is None:
            return None
        scales = np.array(self.diagnostics.get("column_scales", [1.0]))
        vectors = vectors / np.where(scales > 0, scales, 1)[:, None]
        vectors /= np.abs(vectors).max(axis=0)
        return vectors / np.linalg.norm(vectors, axis=0)

    @property
    def confidence(self) -> Array | None:
        """For each row, the chance that its sign in `vector` is right; None where that cannot be told."""
        return self.components[0].confidence if self.components else None
