"""What the claims of the slides share."""

from collections.abc import Iterator, Sequence
from functools import partial, reduce
from math import comb

import numpy as np

import estimators as est
from estimators.core.limits import afford
from verify.harness import Evidence, claim, close, exhaustive

from ..source import SOURCE

slide = partial(claim, source=SOURCE, part="The Kikuchi hierarchy")

DEGREE = r"$d = \binom{\ell}{p/2} \binom{n-\ell}{p/2}$"
EVEN = r"$p$ is even and $p/2 \le \ell \le n - p/2$."


def levels(n: Sequence[int], order: Sequence[int], odd: bool = False) -> Iterator[dict[str, int]]:
    """Every size, order of the given parity, and level at which the matrix is defined."""
    for size in n:
        entries = comb(size, size // 2) ** 2
        afford(f"writing out every level at n = {size}", flops=500_000 * entries, instead="use n up to 14")
        for p in order:
            if p % 2 == odd:
                yield from ({"n": size, "order": p, "level": k} for k in range(p // 2, size - (p + 1) // 2 + 1))


def finds_the_spike(rng: np.random.Generator, n: Sequence[int], order: Sequence[int], odd: bool = False) -> Evidence:
    """Without noise the method returns x, at every level and down to the least n that the hypotheses allow."""

    def check(n: int, order: int, level: int) -> object:
        x = rng.choice([-1.0, 1.0], n)
        found = est.recover(reduce(np.multiply.outer, [x] * order), "kikuchi", rng, level=level)
        return close(est.overlap(found, x), 1)

    cases = [case for case in levels(n, order, odd) if case["n"] > case["order"]]
    return exhaustive("Without noise, every level finds the spike", cases, check)
