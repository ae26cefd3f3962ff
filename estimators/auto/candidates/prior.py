"""The law of a spike's coordinates m, learned from a field m + noise.

Near the threshold a few hundred rows say little of that law, and a free fit to them is mostly noise. So the free fit
is averaged with a few plain laws, each by its likelihood.
"""

import numpy as np

from ...core.inputs import Array

_EM_STEPS = 30
# A plain law is that of +-a plus a Gaussian. These are the Gaussian's shares of the variance, and the laws' odds.
_BLURS = np.array([0.0, 0.25, 1.0])
_ODDS = np.array([1.0, 0.3, 1.0])
_FREE_ODDS = 0.05  # of the free fit, which gains about this much in likelihood by fitting noise
_FINEST = 0.5  # of the atoms' spacing: the least blur, so that +-a may lie between two atoms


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
    centers = np.sqrt((1 - _BLURS) * mean_square)
    widths = np.maximum(np.sqrt(_BLURS * mean_square), _FINEST * (atoms[1] - atoms[0]))
    distances = (np.abs(atoms) - centers[:, None]) / widths[:, None]
    mirrored = (np.abs(atoms) + centers[:, None]) / widths[:, None]
    laws = np.exp(-0.5 * distances**2) + np.exp(-0.5 * mirrored**2) + 1e-12
    return laws / laws.sum(axis=1, keepdims=True)


def _free_fit(likelihood: Array, counts: Array) -> Array:
    """By EM, from even chances."""
    prior = np.ones(likelihood.shape[1])
    for _ in range(_EM_STEPS):
        prior = prior * (counts / (likelihood @ prior) @ likelihood) + 1e-12
    return prior / prior.sum()
