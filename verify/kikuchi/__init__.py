"""Exact quantities of the spiked tensor model: Y_U = lam x^U + N(0, 1) for each set U."""

from .low_degree import low_degree_ratio, squared_low_degree_ratio
from .spectrum import kikuchi_degree, kikuchi_spectrum

__all__ = ["kikuchi_degree", "kikuchi_spectrum", "low_degree_ratio", "squared_low_degree_ratio"]
