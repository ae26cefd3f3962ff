"""How much of the spike a direction has caught."""

from math import sqrt

import numpy as np

from ...core.inputs import Array
from ..judging.evidence import Judgement
from ..judging.holdout import FOLDS
from .directions import Direction
from .refits import FoldedMatrix

_EVEN_ODDS = 0.08  # the p-value at which a faint spike and none are taken to be equally likely
_MISSED = 1.0  # standard errors by which the part of the spike that was missed is understated


def expected_overlap(winner: Direction, matrix: FoldedMatrix, judgement: Judgement) -> float:
    """What the winner's score implies for entries of one law, unless the held-out entries show that it is less."""
    n = matrix.n
    if winner.method == "sparse" and judgement.evidence:
        # Only its own rows carry noise, but it may have missed some.
        on_its_rows = max(1 - np.count_nonzero(winner.vector) / (n * winner.eigenvalue**2), 0)
        return (winner.overlap + 2 * on_its_rows) / 3
    ceiling = _caught(winner, matrix, matrix.held)
    if winner.transform:
        ceiling = min(ceiling, _caught(winner, matrix, winner.held))
    implied = min(winner.overlap, ceiling)
    if judgement.evidence is not False:
        return implied

    # Without evidence, much of what the best of several candidates scored is luck.
    size = max(winner.eigenvalue, 2)  # a spike of strength s has the eigenvalue s + 1/s
    spectral = 1 - 4 / (size + sqrt(size**2 - 4)) ** 2
    belief = 1 / (1 + (judgement.p_value or 1) / _EVEN_ODDS)
    return max(belief * (min(spectral, implied) + 2 * implied) / 3, 1 / n)


def _caught(winner: Direction, matrix: FoldedMatrix, values: Array) -> float:
    """A ceiling on the overlap q that holds whatever the entries' laws and scales.

    The held-out entries times the vector v have the mean lam sqrt(q) x. The square of its part along v is (lam q)^2,
    and that of the whole is lam^2 q, once each entry's own square is left out. Their ratio is q.
    """
    n = matrix.n
    twins = winner.twins * np.copysign(1, winner.twins @ winner.vector)[:, None]
    product, variances = np.zeros(n), np.zeros(n)
    for twin, pairs, part in zip(twins, matrix.pairs, matrix.folds.parts, strict=True):
        for rows, columns in pairs, pairs[::-1]:
            terms = values[part] * twin[columns]
            product += np.bincount(rows, terms, n)
            variances += np.bincount(rows, terms * terms, n)
    along = (2 * float(winner.pattern @ values)) ** 2
    whole = product @ product - variances.sum() - _MISSED * sqrt(2 * variances @ variances)
    of_twins = along / whole if whole > along else 1.0
    return of_twins + (1 - of_twins) / FOLDS  # the vector has seen one fold more than its twins
