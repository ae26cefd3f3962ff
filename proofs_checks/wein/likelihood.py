"""The posterior of tensor PCA, and the maximum likelihood estimate."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from math import comb
from typing import Any

import numpy as np
import sympy

import estimators as est
from verify.harness import Comparison, Erratum, Evidence, Reading, close, equal, erratum, exhaustive, grid

from .posterior_proofs import posterior_is_proved
from .support import brute
from .support.draws import gaussian_data, signs
from .support.runs import tensor_power
from .support.setting import slide

LAM = sympy.Symbol("lambda", positive=True)
SMALLEST = [{"n": 3, "order": 3}]  # the first case in which p and p! differ
SEARCHED = list(grid(n=[5, 7, 8], order=[2, 3, 4, 5]))  # small enough to list every x
LARGE = list(grid(n=[21], order=[2, 3], draw=range(3)))  # the method then scores its candidates in several slices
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


def corrected_factor(order: Any) -> sympy.Expr:
    """λ / p!."""
    return LAM / sympy.factorial(order)


def factor_with_one_index_fewer(order: Any) -> sympy.Expr:
    """λ / (p − 1)!, which is wrong: it belongs to the gradient."""
    return corrected_factor(order - 1)


def symbolic_instance(n: int, order: int) -> tuple[brute.Data, Sequence[sympy.Symbol]]:
    """A symbol for each Y_U and each x_i, counted from 1."""
    Y = {U: sympy.Symbol("Y" + "_".join(str(i + 1) for i in U)) for U in brute.sets(n, order)}
    return Y, sympy.symbols(f"x1:{n + 1}")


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
        printed=r"""$\exp \left(\sum_{|U|=p} \lambda Y_U \prod_{i \in U} x_i \right)
        = \exp \left(\frac{\lambda}{p} \langle Y, x^{\otimes p} \rangle \right)$""",
        corrected=r"The right side is $\exp \left(\frac{\lambda}{p!} \langle Y, x^{\otimes p} \rangle \right)$.",
        effect="""None: the two agree for matrices, and the maximizer is the same for any positive factor. The factorial
        sign may have been lost in extraction.""",
        harmless=True,
        symbols="$Y$ is the symmetric tensor observed, of order $p$ and side $n$, with spike $x$ and strength "
        r"$\lambda$. $U$ runs over the sets of $p$ indices.",
        sides=("the printed exponent on the right", "the exponent on the left"),
        refutation=refutation,
        repair=repair,
    )


def estimate_is_most_likely(n: int, order: int, *, rng: np.random.Generator) -> Iterator[Comparison]:
    """The method mle returns an x whose density is the highest of all 2^n, and reports its Σ_U Y_U x^U."""
    Y = gaussian_data(n, order, rng)
    found = est.recover(brute.full_tensor(Y, n), "mle")
    estimate = np.sign(found.vector).tolist()
    highest = max(log_density(Y, x, SEARCHED_LAM) for x in brute.spikes(n))
    yield close(log_density(Y, estimate, SEARCHED_LAM), highest)
    yield close(found.diagnostics["value"], brute.score(Y, estimate))


def noiseless_estimate_is_the_spike(n: int, order: int, draw: int, *, rng: np.random.Generator) -> Iterator[Comparison]:
    """For Y = λ x^⊗p and a fresh x at each draw, the estimate is ±x, and its sum is λ C(n, p)."""
    x = np.array(signs(n, rng), dtype=float)
    found = est.recover(SEARCHED_LAM * tensor_power(x, order), "mle")
    yield close(est.overlap(found, x), 1)
    yield close(found.diagnostics["value"], SEARCHED_LAM * comb(n, order))


@slide(
    "tensor-likelihood",
    title="The posterior and the maximum likelihood estimate",
    location="“Algorithms for Tensor PCA”",
    statement=r"""$\Pr[x|Y] \propto \exp \left(\sum_{|U|=p} \lambda Y_U \prod_{i \in U} x_i \right)$, and the
    exponent is a multiple of $\langle Y, x^{\otimes p} \rangle$. So the most likely spike is
    $\hat{x} = \operatorname{argmax}_{v \in \{\pm 1\}^n} \langle Y, v^{\otimes p} \rangle$.""",
    hypotheses=r"""$x$ is uniform on $\{\pm 1\}^n$ and $Y_U = \lambda x^U + N(0, 1)$ for each $p$-set $U$.""",
    finite_form=r"""For symbolic $x$, $Y$ and $\lambda$, the inner product is summed over every entry of the tensor.
    The method mle finds the $x$ of highest density.""",
    full={"n": (4, 5, 6), "order": (2, 3, 4, 5)},
    most={"n": 9, "order": 9},
)
def likelihood(
    rng: np.random.Generator, n: tuple[int, ...] = (4,), order: tuple[int, ...] = (2, 3, 4)
) -> Iterator[object]:
    yield from posterior_is_proved(log_density, corrected_factor, wrong=factor_with_one_index_fewer)
    cases = [case for case in grid(n=n, order=order) if case["n"] >= case["order"]]
    printed = partial(exponent_is_an_inner_product, factor=printed_factor)
    corrected = partial(exponent_is_an_inner_product, factor=corrected_factor)
    yield factor_erratum(
        refutation=exhaustive("The factor λ/p", SMALLEST, printed, kind="symbolic"),
        repair=exhaustive("The factor λ/p!", cases, corrected, kind="symbolic"),
    )
    yield exhaustive("The estimate has the highest density", SEARCHED, partial(estimate_is_most_likely, rng=rng))
    yield exhaustive("Without noise it is the spike", LARGE, partial(noiseless_estimate_is_the_spike, rng=rng))
    yield Reading(
        printed=r"$\langle Y, x^{\otimes p} \rangle$, where $Y = \lambda x^{\otimes p} + Z$.",
        read_as="The symmetric tensor $Y$ is zero wherever an index repeats.",
        because="The model observes one number for each set of $p$ indices, and the posterior sums over those.",
    )
