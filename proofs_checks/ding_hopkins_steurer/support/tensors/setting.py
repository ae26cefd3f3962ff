"""What the claims about tensors have in common."""

from collections.abc import Sequence
from fractions import Fraction
from functools import partial

from verify.harness import claim

from ...source import SOURCE
from .regimes import NEAR

tensor_claim = partial(claim, source=SOURCE, part="Tensors")
log4 = NEAR.length

MODEL = r"""$Y = \lambda x^{\otimes p} + W$. The entries of $x$ and of $W$ are independent, with mean 0 and variance 1,
and $\Gamma = E x_i^4 \le n^{o(1)}$."""
ORDER_3 = MODEL + r" Here $p = 3$ and $\gamma = 0.001 n^{3/2} v^{1/2} \lambda^2 \ge 1 + \Omega(1)$."
EVEN = MODEL + r" Here $p$ is even and $\gamma = c_p n^{p/2} v^{(p-2)/2} \lambda^2 \ge 1 + \Omega(1)$."
ALONG = r"""at $\lambda = c n^{-p/4}$ with $c = 5/4$ and $\ell = \log_4 n$, up to $n = 2^{40} > 10^{12}$"""

BOUNDED_LENGTH = r"$\ell = O(\log_\gamma n)$"
GROWING_LENGTH = r"$\ell = C \log_\gamma n$ for a large enough constant $C$."
LENGTH_EFFECT = r"""None: the proof takes a length of that size, and the words are right if read as “for a suitable
$\ell = O(\log n)$”."""

DECADES = tuple(10**k for k in range(3, 13))
# Widths v for the trade-off, each with n = v^6 and c^4 = 1/v, that is c = n^(-1/24).
WIDTHS = (5, 9, 15, 21, 31)


def even(orders: Sequence[int], most: int) -> Sequence[int]:
    """The orders, if a check of appendix C can take them."""
    if wrong := [order for order in orders if order % 2 or order > most]:
        raise ValueError(f"this check takes even orders up to {most}, not {wrong[0]}")
    return orders


def weak_signal(n: int, order: int, c: float | Fraction) -> float:
    """lam^2 at lam = c n^(-order/4)."""
    return float(c) ** 2 * float(n) ** (-order / 2)
