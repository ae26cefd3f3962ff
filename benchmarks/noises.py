"""Kinds of pure noise for the evidence benchmark. Each is a function of the size n and a generator."""

from collections.abc import Callable
from itertools import permutations
from typing import Any

import networkx as nx
import numpy as np
from numpy.random import Generator
from scipy.stats import rankdata

from estimators.core.inputs import Array

Kind = Callable[[int, Generator], Any]
SWITCHES_PER_EDGE = 20


def mirrored(entries: Array) -> Array:
    """The symmetric matrix with these entries above a zero diagonal."""
    upper = np.triu(entries, 1)
    return upper + upper.T


def with_gaps(Y: Array, missing: Array) -> Array:
    """Y, masked where `missing` is true above the diagonal, and at the mirror images."""
    return np.ma.masked_array(Y, mirrored(missing))


def centered_gamma(shape: Any, size: tuple[int, ...], rng: Generator) -> Array:
    """Gamma variables of mean 0, variance 1 and skewness 2 / sqrt(shape)."""
    return (rng.gamma(shape, size=size) - shape) / np.sqrt(shape)


# Independent entries of mean zero


def overdispersed_counts(n: int, rng: Generator) -> Array:
    """Negative binomial counts less their means, which are products of the rows' sizes."""
    size = rng.lognormal(0, 0.7, n)
    mean = np.outer(size, size)
    return mirrored(rng.negative_binomial(2, 2 / (2 + mean)) - mean)


def pearson_residuals(n: int, rng: Generator) -> Array:
    """(O - E) / sqrt(E) for Poisson counts whose means span two orders of magnitude."""
    size = np.geomspace(0.2, 3, n)
    mean = np.outer(size, size)
    return mirrored((rng.poisson(mean) - mean) / np.sqrt(mean))


def proportions(n: int, rng: Generator) -> Array:
    """Observed less true proportions, from as many attempts as the less active of two rows makes."""
    activity = rng.integers(1, 40, n)
    attempts = np.minimum.outer(activity, activity)
    return mirrored(rng.binomial(attempts, 0.1) / attempts - 0.1)


def link_residuals(n: int, rng: Generator) -> Array:
    """Coin flips less their chances, which fall with the distance between points of a square."""
    points = rng.random((n, 2))
    distance = np.linalg.norm(points[:, None] - points, axis=2)
    chance = 0.9 * np.exp(-4 * distance)
    return mirrored(rng.binomial(1, chance) - chance)


def opposite_skews(n: int, rng: Generator) -> Array:
    """Unit variance throughout, skewed to the right within two groups and to the left between them."""
    group = rng.choice([-1, 1], n)
    return mirrored(np.outer(group, group) * centered_gamma(0.3, (n, n), rng))


def skewed_corner(n: int, rng: Generator) -> Array:
    """Gaussian entries, but for a fifth of the rows, which have large log-normal ones among themselves."""
    entries = rng.standard_normal((n, n))
    k = n // 5
    entries[:k, :k] = 3 * (rng.lognormal(0, 1.2, (k, k)) - np.exp(1.2**2 / 2))
    return mirrored(entries)


def seasonal_skew(n: int, rng: Generator) -> Array:
    """Gamma entries whose skewness and scale vary with the lag, with a period of 12."""
    lag = np.subtract.outer(np.arange(n), np.arange(n))
    season = np.cos(2 * np.pi * lag / 12)
    return mirrored(2**season * centered_gamma(5**season, (n, n), rng))


def insurance_claims(n: int, rng: Generator) -> Array:
    """A rare exponential loss less its fair premium, with risks that differ by row."""
    risk = rng.uniform(0.1, 0.6, n)
    chance = np.outer(risk, risk)
    loss = rng.binomial(1, chance) * rng.exponential(size=(n, n))
    return mirrored(loss - chance)


def fair_bets(n: int, rng: Generator) -> Array:
    """The profit on a unit stake at fair odds, which are 1 to 1 for some pairs and 24 to 1 for others."""
    form = rng.choice([0.2, 0.7], n)
    chance = np.outer(form, form)
    return mirrored(rng.binomial(1, chance) / chance - 1)


def loud_rows(n: int, rng: Generator) -> Array:
    """Student's t with 3 degrees of freedom, ten times larger on three rows."""
    scale = np.where(np.arange(n) < 3, 10, 1)
    return mirrored(np.outer(scale, scale) * rng.standard_t(3, (n, n)))


def three_instruments(n: int, rng: Generator) -> Array:
    """Uniform, Gumbel or two-point errors, as the pair of rows decides, with a third of them missing."""
    instrument = np.add.outer(np.arange(n), np.arange(n)) % 3
    uniform = rng.uniform(-1, 1, (n, n))
    gumbel = rng.gumbel(-np.euler_gamma, 1, (n, n))
    two_point = rng.choice([-4, 1], (n, n), p=[0.2, 0.8])
    errors = np.choose(instrument, [uniform, gumbel, two_point])
    return with_gaps(mirrored(errors), rng.random((n, n)) < 1 / 3)


def staggered_entry(n: int, rng: Generator) -> Array:
    """Chi-squared errors that grow with the lag, and are missing beyond a lag of n / 3."""
    lag = np.abs(np.subtract.outer(np.arange(n), np.arange(n)))
    errors = np.sqrt(lag) * (rng.chisquare(1, (n, n)) - 1)
    return with_gaps(mirrored(errors), lag > n / 3)


# Row effects


def skewed_row_effects(n: int, rng: Generator) -> Array:
    """a_i + a_j with exponential a, on an offset, under gamma noise."""
    effect = rng.exponential(size=n)
    return mirrored(7 + np.add.outer(effect, effect) + centered_gamma(1, (n, n), rng))


def faint_row_effects(n: int, rng: Generator) -> Array:
    """a_i + a_j about as strong as a spike of snr 1.5, under Laplace noise, with gaps."""
    effect = rng.normal(0, 1.5 / np.sqrt(n), n)
    Y = mirrored(np.add.outer(effect, effect) + rng.laplace(0, np.sqrt(0.5), (n, n)))
    return with_gaps(Y, rng.random((n, n)) < 0.2)


def additive_counts(n: int, rng: Generator) -> Array:
    """Poisson counts of mean a_i + a_j."""
    effect = rng.gamma(2, 1, n)
    return mirrored(rng.poisson(np.add.outer(effect, effect)))


# Dependent entries, from independent variables


def spearman_correlations(n: int, rng: Generator) -> Array:
    """Rank correlations of five-point ratings by 2n people, rounded to one decimal."""
    ratings = rng.integers(1, 6, (n, 2 * n))
    return np.corrcoef(rankdata(ratings, axis=1)).round(1)


def pairwise_complete(n: int, rng: Generator) -> Array:
    """Uncentered correlations, each over those of n samples in which both variables were seen."""
    seen = rng.binomial(1, 0.7, (n, n)).astype(float)
    data = seen * rng.standard_normal((n, n))
    squares = data**2 @ seen.T
    return data @ data.T / np.sqrt(squares * squares.T)


def fisher_transforms(n: int, rng: Generator) -> Array:
    """arctanh of the correlations of skewed variables over 3n samples, with a zero diagonal."""
    return np.arctanh(mirrored(np.corrcoef(rng.exponential(size=(n, 3 * n)))))


def thresholded_correlations(n: int, rng: Generator) -> Array:
    """Correlations over n samples, with those within one standard error of zero left out."""
    R = mirrored(np.corrcoef(rng.standard_normal((n, n))))
    return with_gaps(R, np.abs(R) < 1 / np.sqrt(n))


def partial_correlations(n: int, rng: Generator) -> Array:
    """Partial correlations over 4n samples, to three decimals."""
    precision = np.linalg.inv(np.cov(rng.standard_normal((n, 4 * n))))
    scale = np.sqrt(np.diag(precision))
    return (np.eye(n) - mirrored(precision / np.outer(scale, scale))).round(3)


# Tensors of order 3


def asymmetric_tensor(n: int, rng: Generator) -> Array:
    """Independent gamma entries whose scale is a product over the three indices."""
    scale = rng.lognormal(0, 0.5, n)
    return np.einsum("i,j,k->ijk", scale, scale, scale) * centered_gamma(0.5, (n, n, n), rng)


def symmetric_tensor(n: int, rng: Generator) -> Array:
    """One Poisson residual O / E - 1 for each set of indices, where E falls with their spread."""
    low, middle, high = np.sort(np.indices((n, n, n)), axis=0)
    mean = 4 / (1 + high - low)
    return (rng.poisson(mean) / mean - 1)[low, middle, high]


def nearly_symmetric_tensor(n: int, rng: Generator) -> Array:
    """A symmetrized tensor of skewed entries, each copy of which is measured with an error of 5%."""
    entries = asymmetric_tensor(n, rng)
    symmetric = sum(entries.transpose(axes) for axes in permutations(range(3)))
    return symmetric * rng.normal(1, 0.05, (n, n, n))


# Graphs drawn uniformly with given degrees


def shuffled(graph: nx.Graph, rng: Generator) -> nx.Graph:
    """The switch chain, run from this graph. A refused switch counts as a step, so that its limit is uniform."""
    edges = list(graph.edges)
    present = {frozenset(edge) for edge in edges}
    steps = rng.integers([len(edges), len(edges), 2], size=(SWITCHES_PER_EDGE * len(edges), 3))
    for first, second, flip in steps.tolist():
        a, b = edges[first]
        c, d = reversed(edges[second]) if flip else edges[second]
        new = {frozenset((a, c)), frozenset((b, d))}
        if len({a, b, c, d}) == 4 and present.isdisjoint(new):
            present -= {frozenset((a, b)), frozenset((c, d))}
            present |= new
            edges[first], edges[second] = (a, c), (b, d)
    result = nx.create_empty_copy(graph)
    result.add_edges_from(edges)
    return result


def graph_with_hubs(n: int, rng: Generator) -> nx.Graph:
    """The degrees of preferential attachment."""
    return shuffled(nx.barabasi_albert_graph(n, 2, seed=rng), rng)


def dense_graph(n: int, rng: Generator) -> nx.Graph:
    """Degrees from n / 20 to about n / 3."""
    expected = np.linspace(n / 20, n / 3, n)
    return shuffled(nx.expected_degree_graph(expected, seed=rng, selfloops=False), rng)


def fragmented_graph(n: int, rng: Generator) -> nx.Graph:
    """Geometric degrees of mean 1.7, which leave many small components."""
    expected = rng.geometric(0.6, n)
    return shuffled(nx.expected_degree_graph(expected, seed=rng, selfloops=False), rng)


def weighted_graph(n: int, rng: Generator) -> nx.Graph:
    """Degrees near 8, and independent log-normal weights."""
    graph = nx.gnm_random_graph(n, 4 * n, seed=rng)
    nx.set_edge_attributes(graph, {edge: rng.lognormal(0, 1.5) for edge in graph.edges}, "weight")
    return graph


INDEPENDENT: tuple[Kind, ...] = (
    overdispersed_counts,
    pearson_residuals,
    proportions,
    link_residuals,
    opposite_skews,
    skewed_corner,
    seasonal_skew,
    insurance_claims,
    fair_bets,
    loud_rows,
    three_instruments,
    staggered_entry,
)
ROW_EFFECTS: tuple[Kind, ...] = (skewed_row_effects, faint_row_effects, additive_counts)
CORRELATIONS: tuple[Kind, ...] = (
    spearman_correlations,
    pairwise_complete,
    fisher_transforms,
    thresholded_correlations,
    partial_correlations,
)
TENSORS: tuple[Kind, ...] = (asymmetric_tensor, symmetric_tensor, nearly_symmetric_tensor)
GRAPHS: tuple[Kind, ...] = (graph_with_hubs, dense_graph, fragmented_graph, weighted_graph)
