"""Communities, signed graphs and sparse tables. SPIKECHECK_DATA names a folder with the public files, if any."""

import csv
import os
import time
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import networkx as nx
import numpy as np
from scipy.cluster.vq import kmeans2
from scipy.sparse import coo_array, csr_array

import estimators as est
from estimators.core.inputs import Array

from .measure import Row

SEED = 2718
TRIALS = 4
NULL_TRIALS = 25
RESTARTS = 20  # of the rival's k-means

# The groups' sizes, the chances of an edge within and between them, and the tail index of the degrees.
BLOCKS = {
    "18 groups of 9": ([9] * 18, 0.75, 0.02, None),
    "8 groups of 10 to 45": (range(10, 50, 5), 0.5, 0.03, None),
    "5 groups of 150, Pareto degrees": ([150] * 5, 0.09, 0.008, 2.5),
    "3 groups that avoid themselves": ([90, 120, 150], 0.01, 0.1, None),
    "6 components": ([20, 25, 30, 35, 40, 45], 0.35, 0.0, None),
}


def rand_index(first: Array, second: Array) -> float:
    """Adjusted for chance (Hubert and Arabie)."""

    def pairs(*partitions: Array) -> float:
        sizes = np.unique(partitions, axis=1, return_counts=True)[1]
        return float(sizes @ (sizes - 1) / 2)

    expected = pairs(first) * pairs(second) / pairs(np.zeros(len(first)))
    return (pairs(first, second) - expected) / ((pairs(first) + pairs(second)) / 2 - expected)


def block_graph(
    sizes: Sequence[int], within: float, between: float, tail: float | None, rng: np.random.Generator
) -> tuple[Array, Array]:
    """A symmetric adjacency matrix, and each node's group."""
    groups = np.repeat(np.arange(len(sizes)), sizes)
    activity = np.ones(len(groups)) if tail is None else 1 + rng.pareto(tail, len(groups))
    chances = np.where(groups[:, None] == groups, within, between) * np.outer(activity, activity) / activity.mean() ** 2
    upper = np.triu(rng.random(chances.shape) < chances, 1)
    return (upper | upper.T).astype(float), groups


def factions(
    sizes: Sequence[int], degree: float, flipped: float, rng: np.random.Generator, hostile: float = 0.0
) -> tuple[Array, Array]:
    """Positive edges within the groups and negative ones between, but for flips and a share of hostile nodes."""
    density = degree / sum(sizes)
    A, groups = block_graph(sizes, density, density, None, rng)
    signs = np.where(groups[:, None] == groups, 1, -1) * np.where(rng.random(A.shape) < flipped, -1, 1)
    is_hostile = rng.random(len(A)) < hostile
    signs[(is_hostile[:, None] | is_hostile) & (rng.random(A.shape) < 0.75)] = -1
    upper = np.triu(A * signs)
    return upper + upper.T, groups


def word_counts(shape: tuple[int, int], topics: int, lift: float, rng: np.random.Generator) -> tuple[Any, Array]:
    """Documents of unequal lengths, in which the words of their own topic are `lift` times as frequent."""
    of_documents, of_words = (rng.integers(topics, size=size) for size in shape)
    rates = np.where(of_documents[:, None] == of_words, lift, 1.0) / np.arange(3, shape[1] + 3)
    rates *= rng.gamma(3, 10, (shape[0], 1)) / rates.sum(axis=1, keepdims=True)
    return csr_array(rng.poisson(rates)), of_documents


def spectral_clustering(A: Array, count: int, rng: np.random.Generator) -> Array:
    """Told the number of groups (Ng, Jordan and Weiss), with the eigenvalues that are largest in size."""
    roots = np.sqrt(np.maximum(np.abs(A).sum(axis=0), 1))
    values, vectors = np.linalg.eigh(A / np.outer(roots, roots))
    points = vectors[:, np.argsort(-np.abs(values))[:count]]
    return _best_kmeans(points / np.maximum(np.linalg.norm(points, axis=1, keepdims=True), 1e-12), count, rng)


def _best_kmeans(points: Array, count: int, rng: np.random.Generator) -> Array:
    with warnings.catch_warnings(action="ignore"):  # of an empty group, in a fit that loses
        fits = [kmeans2(points, count, minit="++", rng=rng) for _ in range(RESTARTS)]
    return min(fits, key=lambda fit: np.sum((points - fit[0][fit[1]]) ** 2))[1]


def _recovered(job: str, samples: list[tuple[Any, Array]], rival: float | None = None) -> Row:
    found = [np.asarray(est.recover(data, components="auto").groups) for data, _ in samples]
    index = np.mean([rand_index(groups, truth) for groups, (_, truth) in zip(found, samples, strict=True)])
    detail = "groups found: " + ", ".join(str(groups.max() + 1) for groups in found)
    if rival is not None:
        detail += f"; spectral clustering told their number: {rival:.2f}"
    return Row(job, float(index), "adjusted Rand index", at_least=0.85, detail=detail)


def _synthetic(rng: np.random.Generator) -> Iterator[Row]:
    for job, law in BLOCKS.items():
        samples = [block_graph(*law, rng) for _ in range(TRIALS)]
        rival = np.mean([rand_index(spectral_clustering(A, len(law[0]), rng), truth) for A, truth in samples])
        yield _recovered(job, [(est.from_graph(A), truth) for A, truth in samples], float(rival))
    for sizes in [200, 100], [70, 90, 110]:
        samples = [factions(sizes, 24, 0.12, rng, hostile=0.05) for _ in range(TRIALS)]
        yield _recovered(f"signed, factions of {sizes}", [(est.from_graph(A), truth) for A, truth in samples])
    yield _recovered("sparse counts, 5 topics", [word_counts((600, 900), 5, 8, rng) for _ in range(TRIALS)])

    nulls = {
        "random graph, Pareto degrees": lambda: est.from_graph(block_graph([200], 0.04, 0, 2.5, rng)[0]),
        "random signs, hostile nodes": lambda: est.from_graph(factions([200], 30, 0.2, rng, hostile=0.2)[0]),
        "sparse counts, one topic": lambda: word_counts((150, 250), 1, 1, rng)[0],
    }
    for job, draw in nulls.items():
        false = sum(bool(est.recover(draw(), components="auto").evidence) for _ in range(NULL_TRIALS))
        yield Row(f"false evidence: {job}", false, f"of {NULL_TRIALS}", at_most=1)


def _large(rng: np.random.Generator) -> Iterator[Row]:
    n, count, edges = 100_000, 5, 1_000_000
    tails, heads = rng.integers(n, size=(2, edges))
    heads = np.where(rng.random(edges) < 0.6, heads - heads % count + tails % count, heads)
    graph = est.from_graph(coo_array((np.ones(edges), (tails, heads)), (n, n)))
    for components in 1, "auto":
        start = time.process_time()
        groups = np.asarray(est.recover(graph, components=components).groups)
        detail = f"{groups.max() + 1} groups, index {rand_index(groups, np.arange(n) % count):.2f}"
        yield Row(f"10^6 edges, 5 groups, components={components}", time.process_time() - start, "s", detail=detail)


def _records(path: Path) -> list[list[str]]:
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.reader(file))[1:]


def _public(folder: Path, rng: np.random.Generator) -> Iterator[Row]:
    games = nx.Graph(_records(folder / "football_edges.csv"))
    conference = {team: int(label) for team, label in _records(folder / "football_labels.csv")}
    truth = np.array([conference[team] for team in games])
    rival = rand_index(spectral_clustering(nx.to_numpy_array(games), len(set(truth)), rng), truth)
    yield _recovered("football", [(games, truth)], rival)

    tribes = nx.Graph((a, b, {"weight": int(sign)}) for a, b, sign in _records(folder / "tribes_signed_edges.csv"))
    A, result = nx.to_numpy_array(tribes), est.recover(tribes)
    ours, pca = (
        100 * float(np.mean((A * np.outer(vector, vector))[A != 0] > 0))
        for vector in (result.vector, np.linalg.eigh(A)[1][:, -1])
    )
    detail = f"{ours:.1f}%; PCA {pca:.1f}%; evidence {result.evidence}, p = {result.p_value:.2g}"
    yield Row("tribes: signs explained by the split", round(ours), "%", at_least=88, detail=detail)


def rows() -> Iterator[Row]:
    if folder := os.environ.get("SPIKECHECK_DATA"):
        yield from _public(Path(folder), np.random.default_rng(SEED))
    rng = np.random.default_rng(SEED)
    yield from _synthetic(rng)
    yield from _large(rng)
