"""What the claims of the slides share."""

from collections.abc import Iterator, Sequence
from functools import partial
from math import comb

from estimators.limits import afford
from verify.harness import SLIDES, claim

slide = partial(claim, source=SLIDES, part="The Kikuchi hierarchy")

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
