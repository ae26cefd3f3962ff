"""Ding, Hopkins and Steurer, "Estimating Rank-One Spikes from Heavy-Tailed Noise via Self-Avoiding Walks"."""

from . import matrices, tensors

CLAIMS = (*matrices.CLAIMS, *tensors.CLAIMS)
