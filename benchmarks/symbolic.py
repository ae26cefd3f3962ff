"""Exact moments and shapes from cold caches, and beside the plain sum over pairs of copies."""

import gc
from collections import Counter
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial

import networkx as nx
import sympy

import estimators as est
import verify
from verify.brute.copies import copies

from .measure import Row, seconds

HUGE = 10**12
LAM = Fraction(3, 2 * 10**6)  # snr 1.5 at that n
FOURTH = {4: sympy.Symbol("Gamma")}


def cold(job: Callable[[], object]) -> float:
    """The best time of a call that finds nothing cached by the symbolic layer or by sympy."""
    job()
    caches = [f for f in gc.get_objects() if type(f).__name__ == "_lru_cache_wrapper"]
    caches = [
        f for f in caches if (f.__module__ or "").startswith(("verify.symbolic", "estimators.families", "sympy.core"))
    ]

    def afresh() -> None:
        for cache in caches:
            cache.cache_clear()
        job()

    return seconds(afresh, 0)


def over_pairs(family: est.Family, n: int, lam: Fraction) -> Fraction:
    """E[P^2] at x = 1, from every pair of copies in [n]."""
    every = list(copies(family, n))
    shared = Counter(len(alpha & beta) for alpha in every for beta in every)
    return sum(
        (pairs * lam ** (2 * (family.degree - k)) * (1 + lam**2) ** k for k, pairs in shared.items()), Fraction()
    )


def any_noise(k: int) -> sympy.Expr:
    """Mean 0, variance 1, and a symbol for every higher moment."""
    return sympy.Integer(k - 1) if k <= 2 else sympy.Symbol(f"m{k}")


def in_other_models() -> list[tuple[str, Callable[[], object], float | None]]:
    """Every parameter is a symbol, and so is n."""
    inside, across, lam = sympy.symbols("p_in p_out lam")
    blocks = est.BlockModel([[inside if a == b else across for b in range(3)] for a in range(3)])
    any_blocks = est.BlockModel([[sympy.Symbol(f"B{min(a, b)}{max(a, b)}") for b in range(3)] for a in range(3)])
    spiked, null = est.Spiked(lam, noise=any_noise), est.Spiked(0, noise=any_noise)
    variance, moment, walks = verify.variance, verify.second_moment, est.nonbacktracking_walk
    return [
        ("variance of the 6-cycle, three blocks", partial(variance, est.cycle(6), model=blocks), 2),
        ("the same with a symbol for each two blocks", partial(variance, est.cycle(6), model=any_blocks), 2),
        ("variance of the 8-cycle, three blocks", partial(variance, est.cycle(8), model=blocks), 60),
        ("fourth cumulant of the 4-cycle, spiked", partial(verify.cumulant, est.cycle(4), 4, model=spiked), 10),
        ("the same, three blocks", partial(verify.cumulant, est.cycle(4), 4, model=blocks), 10),
        ("non-backtracking second moment, spiked, length 6", lambda: moment(walks(6), model=spiked), 60),
        ("the same, null, length 8", lambda: moment(walks(8), model=null), 60),
    ]


def rows() -> Iterator[Row]:
    moment, walk = verify.second_moment, est.walk(50)
    tensor = partial(moment, n=HUGE, lam=Fraction(1, 10**9), prior="gaussian")
    tree = est.Family(nx.random_labeled_tree(11, seed=1))
    jobs: list[tuple[str, Callable[[], object], float | None]] = [
        ("second moment, length 50, symbolic", partial(moment, walk), 1),
        ("the same with a symbolic fourth moment", partial(moment, walk, prior=FOURTH), 1),
        ("the same, colored", partial(moment, walk, colored=True), 1),
        ("the same, fixed x, n = 10^12", partial(moment, walk, x={1: HUGE - 5, 1000: 5}, lam=LAM), 1),
        ("shape counts, length 50", partial(verify.shape_counts, walk), 1),
        ("every shape, length 8", lambda: list(verify.shapes(est.walk(8))), 1),
        ("correlation, length 300, n = 10^12", partial(verify.correlation, est.walk(300), n=HUGE, lam=LAM), None),
        ("second moment, Definition 3.1, length 20", partial(tensor, est.tensor_recovery(3, 20)), None),
        ("second moment, Definition B.5, length 20", partial(tensor, est.tensor_detection(3, 20)), None),
        ("second moment, detection, width 2", partial(tensor, est.tensor_detection(3, 2, 2)), None),
        ("second moment, recovery, width 3", partial(tensor, est.tensor_recovery(3, 2, 3)), None),
        ("variance of a tree on 11 vertices, sparse prior", partial(verify.variance, tree, prior="sparse"), None),
    ]
    for job, call, most in jobs + in_other_models():
        yield Row(job, cold(call), "s", at_most=most)

    for family, n in (est.walk(4), 12), (est.Family(nx.bull_graph()), 7):
        ours, plain = partial(moment, family, x=[1] * n, lam=LAM), partial(over_pairs, family, n, LAM)
        assert ours() == plain()
        fast, slow = cold(ours), seconds(plain, 0)
        job = f"second moment, {family.degree} edges, n = {n}"
        yield Row(job, slow / fast, "x a sum over pairs", 2, detail=f"{fast * 1e3:.2f} ms against {slow * 1e3:.0f} ms")
