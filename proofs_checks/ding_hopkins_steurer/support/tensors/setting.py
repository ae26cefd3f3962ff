"""What the claims about tensors have in common."""

from collections.abc import Sequence
from functools import partial

import sympy

from verify.harness import Reading, Untested, claim

from ...source import SOURCE

tensor_claim = partial(claim, source=SOURCE, part="Tensors")

MODEL = r"""$Y = \lambda x^{\otimes p} + W$. The entries of $x$ and of $W$ are independent, with mean 0 and variance 1,
and $\Gamma = E x_i^4 \le n^{o(1)}$."""
ORDER_3 = MODEL + r" Here $p = 3$ and $\gamma = 0.001 n^{3/2} v^{1/2} \lambda^2 = 1 + \Omega(1)$."
EVEN = MODEL + r" Here $p$ is even and $\gamma = c_p n^{p/2} v^{(p-2)/2} \lambda^2 = 1 + \Omega(1)$."
ALONG = r"""at $\lambda = c n^{-p/4}$ with $c = 5/4$ and $\ell = \log_4 n$, up to $n = 2^{40} > 10^{12}$"""
NARROW = r" Also $v = O(n^{1/2 - \Omega(1)})$."

SMALL_CONSTANT = Untested(
    what=r"The constant 0.001 in $\gamma$",
    because=r"""It is sufficient and far from sharp, so none of its near misses is false. The checks use the exact
    growth rate in its place, which is $2 n^3 \lambda^4$ for two layers at width 1.""",
)
ROOM_FOR_GAMMA = Untested(
    what=r"The power of $\Gamma$ in the condition that $n$ outgrows $v^2 \Gamma^2$",
    because=r"""It is sufficient, not sharp: two copies that share a vertex add about $(\Gamma - 1) (3 \ell v)^2 / n$,
    with the first power. A control rejects $\Gamma = n$, and one of Theorem B.4 rejects $v = \sqrt{n}$.""",
)
WIDTH_BELOW_ROOT_N = Untested(
    what=r"The exponent $1/2$ in the limit of about $n^{1/2}$ on the width $v$",
    because=r"""The moments of this claim are within reach only at widths far below $\sqrt{n}$. At order 3, Theorems B.4
    and 1.4 follow the term that the spike's fourth moment adds: it vanishes at $v = n^{4/9}$, and not at $n^{1/2}$.""",
)

N, LAM = sympy.symbols("n lam")

# The sizes along which a ratio of two counts is followed. Its error falls like 1/n, up to logarithms.
DECADES = tuple(10**k for k in range(3, 13))
# A size at which a limit is read off at one point: the finite forms say "at n = 10¹²".
LARGE_N = 10**12
# The relative error that rounding may leave in a float that is compared with an exact value.
ROUNDING = 1e-9


def length_reading(because: str) -> Reading:
    """The paper's O(log n) names a choice of length, and does not range over all shorter ones."""
    return Reading(
        printed=r"$\ell = O(\log_\gamma n)$",
        read_as=r"$\ell = C \log_\gamma n$, for a large enough constant $C$.",
        because=because,
    )


def even_orders(orders: Sequence[int], *, most: int) -> Sequence[int]:
    """The orders, if a check of appendix C can take them."""
    for order in orders:
        if order % 2 == 1 or order > most:
            raise ValueError(f"this check takes even orders up to {most}, not {order}")
    return orders
