"""Exact evaluation, beside a matrix product, u-stats, opt_einsum and a Python loop."""

import os
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import chain, pairwise, permutations
from math import log
from tempfile import TemporaryDirectory

import numpy as np
import opt_einsum

from estimators import Family, evaluate, plan, spiked_matrix, spiked_tensor, tensor_recovery, walk
from estimators.core.inputs import Array
from estimators.exact.kernels import zero_diagonals
from estimators.exact.mobius import partitions
from estimators.exact.networks import Network

from .measure import Row, peak_bytes, seconds


def rows() -> Iterator[Row]:
    return chain(
        against_u_stats(), against_products(), wild_entries(), memory(), tensors(), monte_carlo(), first_call()
    )


def against_u_stats(n: int = 200) -> Iterator[Row]:
    import u_stats

    Y, _ = spiked_matrix(n, 1.5, rng=1)
    for length in (6, 7):
        ours, total = seconds(partial(evaluate, walk(length), Y)), evaluate(walk(length), Y).sum()
        edges, times = [[t, t + 1] for t in range(length)], {}
        for backend in ("numpy", "torch"):
            u_stats.set_backend(backend)
            job = partial(u_stats.ustat, [Y] * length, edges, average=False)
            start = time.perf_counter()
            if not np.isclose(float(job()), total, rtol=1e-6):
                raise RuntimeError("u-stats computes another sum")
            once = time.perf_counter() - start
            times[backend] = once if once > 2 else seconds(job)
        best = min(times, key=times.__getitem__)
        detail = f"{ours * 1e3:.1f} ms for the matrix; u-stats on {best} {times[best] * 1e3:.0f} ms for its sum"
        yield Row(f"exact walks, n = {n}, length {length}", times[best] / ours, "x u-stats", at_least=50, detail=detail)


def against_products(n: int = 1000) -> Iterator[Row]:
    Y, _ = spiked_matrix(n, 1.5, rng=2)
    product, ours = seconds(partial(np.matmul, Y, Y + 1)), seconds(partial(evaluate, walk(6), Y), 2)
    detail = f"{ours * 1e3:.0f} ms; one product {product * 1e3:.1f} ms"
    yield Row(f"exact walks, n = {n}, length 6", ours / product, "products", at_most=20, detail=detail)


def wild_entries(n: int = 1000) -> Iterator[Row]:
    Y, _ = spiked_matrix(n, 1.5, rng=3)
    ordinary = seconds(partial(evaluate, walk(6), Y))
    for count, entries in ((1, "one entry"), (3, "three entries"), (50, "50 entries")):
        for k in range(count):
            Y[2 * k, 2 * k + 1] = Y[2 * k + 1, 2 * k] = 1e9
        start = time.perf_counter()
        evaluate(walk(6), Y)
        ours = time.perf_counter() - start
        job, detail = f"exact walks, n = {n}, length 6, {entries} of 1e9", f"{ours:.2f} s against {ordinary:.2f} s"
        yield Row(job, ours / ordinary, "x the ordinary time", at_most=50, detail=detail)


def memory(n: int = 200) -> Iterator[Row]:
    Y, _ = spiked_matrix(n, 1.5, rng=4)
    peak, planned = peak_bytes(partial(evaluate, walk(8), Y)), plan(walk(8), n).memory
    detail = f"planned {planned / 1e9:.3f} GB; {seconds(partial(evaluate, walk(8), Y), 0):.2f} s"
    yield Row(f"exact walks, n = {n}, length 8", peak / 1e9, "GB", at_most=2, detail=detail)


def _term_by_term(family: Family, T: Array, sample: int) -> tuple[float, int]:
    """The time of one opt_einsum call for each Möbius term of each template, from a random sample; and their number.

    Terms that vanish are skipped, and the paths are found outside the timing.
    """
    tensors = {3: zero_diagonals(T[None].copy())[0], 2: zero_diagonals(np.einsum("ijj->ij", T)[None].copy())[0]}
    terms = []
    for template, _ in family.templates:
        edges = [tuple(Counter(edge)) for edge in template.edges]
        parts = partitions(Network(tuple((0, (edge,)) for edge in edges), family.roots))
        terms += [[[part[v] for v in edge] for edge in edges] for part in parts]
    total = 0.0
    for k in np.random.default_rng(0).choice(len(terms), sample, replace=False):
        operands = [tensors[len(edge)] for edge in terms[k]]
        subscripts = ",".join("".join(map(opt_einsum.get_symbol, edge)) for edge in terms[k]) + "->a"
        expression = opt_einsum.contract_expression(subscripts, *(a.shape for a in operands), optimize="optimal")
        start = time.perf_counter()
        expression(*operands)
        total += time.perf_counter() - start
    return total * len(terms) / sample, len(terms)


def tensors(n: int = 100, sample: int = 150) -> Iterator[Row]:
    family, job = tensor_recovery(3, 3), f"exact Definition 3.1, n = {n}, length 3"
    T, _ = spiked_tensor(n, 3, 0.1, rng=5)
    ours, (theirs, terms) = seconds(partial(evaluate, family, T)), _term_by_term(family, T, sample)
    detail = f"{ours:.2f} s; opt_einsum {theirs:.0f} s, scaled up from {sample} of its {terms:,} terms"
    yield Row(job, theirs / ours, "x opt_einsum", at_least=20, detail=detail)
    detail = f"planned {plan(family, n).memory / 1e9:.3f} GB"
    yield Row(job, peak_bytes(partial(evaluate, family, T)) / 1e9, "GB", at_most=2, detail=detail)

    larger = seconds(partial(evaluate, family, spiked_tensor(2 * n, 3, 0.1, rng=6)[0]), 0)
    exponent, planned = plan(family, n).exponent, log(plan(family, 2 * n).flops / plan(family, n).flops, 2)
    detail = f"planned flops grow as n^{planned:.2f} here, and as n^{exponent} in the limit"
    job = f"exact Definition 3.1, length 3, n = {n} to {2 * n}"
    yield Row(job, log(larger / ours, 2), "exponent", at_least=planned - 0.5, at_most=exponent + 0.25, detail=detail)


def _loop_over_walks(Y: list[list[float]], length: int) -> list[list[float]]:
    P = [[0.0] * len(Y) for _ in Y]
    for path in permutations(range(len(Y)), length + 1):
        value = 1.0
        for u, v in pairwise(path):
            value *= Y[u][v]
        P[path[0]][path[-1]] += value
    return P


def monte_carlo(n: int = 8, size: int = 10_000) -> Iterator[Row]:
    Y, _ = spiked_matrix(n, 1.5, "student-t(2.5)", rng=7, size=size)
    for length in (3, 5):
        ours = seconds(partial(evaluate, walk(length), Y)) / size
        loop = seconds(partial(_loop_over_walks, Y[0].tolist(), length), 0.3)
        job, detail = f"batched walks, n = {n}, length {length}", f"{ours * 1e6:.1f} us against {loop * 1e6:.0f} us"
        yield Row(f"{job}, Student t(2.5)", loop / ours, "x a Python loop", at_least=100, detail=detail)


def first_call() -> Iterator[Row]:
    """Planning in a new process, with no stored program."""
    path = [(v, v + 1) for v in range(7)]
    for name, family, most in (
        ("walk(7)", "walk(7)", 1.0),
        ("walk(8)", "walk(8)", 1.5),
        ("walk(9)", "walk(9)", 1.0),
        ("walk(10)", "walk(10)", 10.0),
        ("a path on 9 vertices", f"Family({[*path, (7, 8)]})", 0.5),
        ("a tree on 9 vertices without symmetries", f"Family({[*path, (2, 8)]})", 0.5),
        ("tensor_recovery(3, 3)", "tensor_recovery(3, 3)", 1.0),
    ):
        code = (
            "import time; from estimators import Family, plan, tensor_recovery, walk; start = time.perf_counter(); "
            f"plan({family}, 100); print(time.perf_counter() - start)"
        )
        with TemporaryDirectory() as empty:
            taken = subprocess.check_output([sys.executable, "-c", code], env={**os.environ, "XDG_CACHE_HOME": empty})
        yield Row(f"planning {name} in a new process", float(taken), "s", at_most=most)
