"""The law of a spike's coordinates m, learned from a field m + noise.

Near the threshold a few hundred rows say little of that law, and a free fit to them is mostly noise. So the free fit
is averaged with a few plain laws, each by its likelihood.
"""

import numpy as np

from ...core.inputs import Array

_EM_STEPS = 30
# A plain law has mean 0, and is that of two values plus a Gaussian. Each row here gives the chance of the higher
# value, the Gaussian's share of the variance, and the law's odds before the data.
_CHANCES, _BLURS, _ODDS = np.transpose(
    [
        [0.5, 0.0, 1.0],
        [0.5, 0.25, 0.3],
        [0.5, 1.0, 1.0],
        [0.3, 0.0, 0.1],
        [0.7, 0.0, 0.1],
        [0.15, 0.0, 0.05],
        [0.85, 0.0, 0.05],
    ]
)
# By fitting noise, the free fit gains about 2.5 in log likelihood, and would lose as much on fresh rows.
_FREE_ODDS = np.exp(-5)
_FINEST = 0.5  # of the atoms' spacing: the least blur, so that a value may lie between two atoms


def learned_prior(likelihood: Array, counts: Array, atoms: Array, mean_square: float) -> Array:
    """The chances of evenly spaced atoms.

    `likelihood` has a row for each value of the field, which occurs `counts` times, and a column for each atom.
    `mean_square` estimates that of m.
    """
    laws = np.vstack([_plain_laws(atoms, mean_square), _free_fit(likelihood, counts)])
    log_odds = counts @ np.log(likelihood @ laws.T) + np.log([*_ODDS, _FREE_ODDS])
    odds = np.exp(log_odds - log_odds.max())
    return odds @ laws / odds.sum()


def _plain_laws(atoms: Array, mean_square: float) -> Array:
    mean_square = max(mean_square, 0)
    spreads = np.sqrt((1 - _BLURS) * mean_square)
    widths = np.maximum(np.sqrt(_BLURS * mean_square), _FINEST * (atoms[1] - atoms[0]))
    ratios = np.sqrt((1 - _CHANCES) / _CHANCES)
    laws = np.full((len(_ODDS), len(atoms)), 1e-12)
    for chances, values in (_CHANCES, spreads * ratios), (1 - _CHANCES, -spreads / ratios):
        distances = (atoms - values[:, None]) / widths[:, None]
        laws += chances[:, None] * np.exp(-0.5 * distances**2)
    return laws / laws.sum(axis=1, keepdims=True)


def _free_fit(likelihood: Array, counts: Array) -> Array:
    """By EM, from even chances."""
    prior = np.ones(likelihood.shape[1])
    for _ in range(_EM_STEPS):  # on arrays so small, `dot` costs half as much as `@`
        prior *= (counts / likelihood.dot(prior)).dot(likelihood)
        prior += 1e-12
    return prior / prior.sum()
