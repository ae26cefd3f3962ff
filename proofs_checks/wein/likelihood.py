"""The posterior of tensor PCA, and the maximum likelihood estimate."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from math import factorial
from typing import Any

import numpy as np
import sympy

import estimators as est
from verify.harness import Comparison, Erratum, Evidence, close, control, equal, erratum, exhaustive, grid

from .support import brute
from .support.draws import gaussian_data
from .support.setting import slide

LAM = sympy.Symbol("lambda", positive=True)
SMALLEST = [{"n": 3, "order": 3}]  # the first case in which p and p! differ
SEARCHED = list(grid(n=[5, 7, 8], order=[2, 3, 4, 5]))  # small enough to list every x
SEARCHED_LAM = 0.5  # the most likely x is the same for every λ > 0


def log_density(Y: brute.Data, x: Sequence[Any], lam: Any) -> Any:
    """−Σ_U (Y_U − λ x^U)² / 2, the logarithm of the density of Y given x, up to a constant."""
    return -sum((Y_U - lam * brute.monomial(x, U)) ** 2 for U, Y_U in Y.items()) / 2


def posterior_exponent(Y: brute.Data, x: Sequence[Any]) -> sympy.Expr:
    """λ Σ_U Y_U x^U."""
    return LAM * brute.score(Y, x)


def printed_factor(order: int) -> sympy.Expr:
    """λ / p."""
    return LAM / order


def corrected_factor(order: int) -> sympy.Expr:
    """λ / p!."""
    return LAM / factorial(order)


def undivided_factor(order: int) -> sympy.Expr:
    """λ, which is wrong: it takes each set for one entry of the tensor."""
    return LAM


def symbolic_instance(n: int, order: int) -> tuple[brute.Data, Sequence[sympy.Symbol]]:
    """A symbol for each Y_U and each x_i, counted from 1."""
    Y = {U: sympy.Symbol("Y" + "_".join(str(i + 1) for i in U)) for U in brute.sets(n, order)}
    return Y, sympy.symbols(f"x1:{n + 1}")


def posterior_has_that_exponent(n: int, order: int) -> Comparison:
    """Where every x_i² is 1, the log-density is λ Σ_U Y_U x^U less a term without x."""
    Y, x = symbolic_instance(n, order)
    on_signs = sympy.expand(log_density(Y, x, LAM)).xreplace({x_i**2: 1 for x_i in x})
    without_x = sum(Y_U**2 + LAM**2 for Y_U in Y.values()) / 2
    return equal(on_signs + without_x, posterior_exponent(Y, x))


def exponent_is_an_inner_product(n: int, order: int, *, factor: Callable[[int], sympy.Expr]) -> Comparison:
    """`factor` times ⟨Y, x^⊗p⟩, summed over all entries of the tensor, is λ Σ_U Y_U x^U."""
    Y, x = symbolic_instance(n, order)
    tensor = brute.full_tensor(Y, n)
    terms = [entry * brute.monomial(x, index) for index, entry in np.ndenumerate(tensor) if entry != 0]
    return equal(factor(order) * sympy.Add(*terms), posterior_exponent(Y, x))


def factor_erratum(refutation: Evidence, repair: Evidence) -> Erratum:
    """The factor before the inner product lacks its factorial."""
    return erratum(
        "statement",
        "typo",
        printed=r"$\sum_U \lambda Y_U x^U = \frac{\lambda}{p} \langle Y, x^{\otimes p} \rangle$",
        corrected=r"$\sum_U \lambda Y_U x^U = \frac{\lambda}{p!} \langle Y, x^{\otimes p} \rangle$",
        effect="""None: the two agree for matrices, and the maximizer is the same for any positive factor. The factorial
        sign may have been lost in extraction.""",
        refutation=refutation,
        repair=repair,
    )


def estimate_is_most_likely(n: int, order: int, *, rng: np.random.Generator) -> Comparison:
    """The method mle returns an x whose density is the highest of all 2^n."""
    Y = gaussian_data(n, order, rng)
    estimate = np.sign(est.recover(brute.full_tensor(Y, n), "mle").vector)
    highest = max(log_density(Y, x, SEARCHED_LAM) for x in brute.spikes(n))
    return close(log_density(Y, estimate.tolist(), SEARCHED_LAM), highest)


@slide(
    "tensor-likelihood",
    title="The posterior and the maximum likelihood estimate",
    location="“Algorithms for Tensor PCA”",
    statement=r"""The posterior of $x$ is proportional to $\exp(\lambda \sum_U Y_U x^U)$, whose exponent is a multiple
    of $\langle Y, x^{\otimes p} \rangle$. So the most likely $x$ maximizes that inner product over $\{\pm 1\}^n$.""",
    hypotheses=r"""$x$ is uniform on $\{\pm 1\}^n$ and $Y_U = \lambda x^U + N(0, 1)$ for each $p$-set $U$; as a
    tensor, $Y$ is symmetric and zero where an index repeats.""",
    finite_form=r"""For symbolic $x$, $Y$ and $\lambda$, the Gaussian log-density differs from that exponent
    by a constant. The method mle finds the $x$ of highest density.""",
    full={"n": (4, 5, 6), "order": (2, 3, 4, 5)},
    most={"n": 9, "order": 9},
)
def likelihood(
    rng: np.random.Generator, n: tuple[int, ...] = (4,), order: tuple[int, ...] = (2, 3, 4)
) -> Iterator[object]:
    cases = [case for case in grid(n=n, order=order) if case["n"] >= case["order"]]
    yield exhaustive("The posterior", cases, posterior_has_that_exponent, kind="symbolic")

    printed = partial(exponent_is_an_inner_product, factor=printed_factor)
    corrected = partial(exponent_is_an_inner_product, factor=corrected_factor)
    undivided = partial(exponent_is_an_inner_product, factor=undivided_factor)
    yield factor_erratum(
        refutation=exhaustive("The factor λ/p", SMALLEST, printed, kind="symbolic"),
        repair=exhaustive("The factor λ/p!", cases, corrected, kind="symbolic"),
    )
    yield control(exhaustive("The factor λ", SMALLEST, undivided, kind="symbolic"))
    yield exhaustive("The estimate has the highest density", SEARCHED, partial(estimate_is_most_likely, rng=rng))
