"""A faint spike in weighted entries, whose plain eigenvector is safer than what a search makes of it.

Weights even out the variances, but neither the skews nor the spike's share in each group of rows. So a transform may
follow the profile, and message passing may keep one group and drop the others. Near the threshold the held-out entries
are too few to refute either.
"""

from dataclasses import replace

import numpy as np

from ...data.entries import Entries
from ...data.rectangle import Rectangle
from ...data.triangle import Triangle
from ...linalg.lanczos import steps_for
from ..candidates.refits import FoldedMatrix
from ..judging.estimate import Estimate

SUGGESTIVE = 2.0  # standard errors of a linear score
_AS_GOOD = 0.75  # of the best linear score

# In overlap.
_MEASURABLE = 0.7  # from which held-out entries can measure what a refinement gains
_SAME = 0.25  # from which evidence for one vector is evidence for the other


def plain_if_faint(
    found: Estimate, entries: Entries, layout: Triangle | Rectangle, rng: np.random.Generator
) -> Estimate:
    """With the eigenvector of these entries, if the spike is faint and the linear score prefers no other candidate."""
    has_evidence = bool(found.judgement.evidence)
    candidates = [c for c in found.diagnostics.get("candidates", ()) if c["z"] > SUGGESTIVE]
    eigenvectors = [c for c in candidates if c["method"] == "pca"]
    if not eigenvectors or (has_evidence and (found.overlap or 0) > _MEASURABLE):
        return found
    plain = max(eigenvectors, key=lambda c: c["z"])
    if abs(plain["score"]) < _AS_GOOD * max(abs(c["score"]) for c in candidates):
        return found

    matrix = FoldedMatrix(entries, layout, rng)
    layout.fill(matrix.values(None))
    vector = matrix.extremes(steps_for(layout.n))[1][0 if plain["sign"] > 0 or layout.is_mirrored else -1].astype(float)
    cosine = float(vector @ found.vector)
    if has_evidence and cosine**2 < _SAME:
        return found
    vector *= np.copysign(1, cosine)

    confidence = found.confidence
    if confidence is not None:
        is_flipped = (vector * found.vector < 0)[: len(confidence)]
        confidence = np.where(is_flipped, 1 - confidence, confidence)
    z = found.diagnostics["z"] if has_evidence else plain["z"]
    return replace(
        found,
        vector=vector,
        method="pca",
        sign=plain["sign"],
        overlap=min(found.overlap or 0, plain["overlap"]),
        confidence=confidence,
        diagnostics={**found.diagnostics, "z": z, "transform_parameter": None, "denoised": False},
    )
