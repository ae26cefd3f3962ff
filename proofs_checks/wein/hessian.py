"""The Kikuchi Hessian, which the slides only name. The statement follows Wein, El Alaoui and Moore from memory."""

from collections.abc import Callable, Iterator
from functools import partial
from math import comb, sinh

import numpy as np

import estimators as est
from estimators.core.inputs import Array
from estimators.methods.bethe import hessian
from verify.harness import Comparison, close, control, exhaustive, grid, limit, mean_above
from verify.kikuchi import kikuchi_degree
from verify.trials import Ensemble, method

from .support import brute
from .support.draws import gaussian_data, signs
from .support.runs import overlaps_of
from .support.setting import even_levels, slide

PETERSEN = {"n": 5, "order": 4, "level": 2}  # its graph of sets is Petersen's, which is small and not complete
SIGN_SIZES = {"n": [6, 8], "order": [2, 4]}  # small enough to write M out
SIGN_LAM = 0.3  # any λ at which sinh λ differs visibly from λ
INVERSE_LAMS = [10**k for k in range(1, 6)]  # the gap falls like λ,
GAP_TOLERANCE = 1e-3  # so the last of these leaves it well below this
STRONG_SPIKE = Ensemble(n=80, snr=3)  # the overlap of PCA would tend to 1 − 1/3²
GOOD_OVERLAP = 0.6  # far enough below that for 40 trials to show it


def mean_field_hessian(couplings: Array) -> Array:
    """I − λY, which is wrong: it is the Hessian of the naive mean-field energy."""
    return np.eye(len(couplings)) - couplings


def hessian_of_signs(M: Array, lam: float, d: int) -> Array:
    """(1 + d sinh² λ) I − sinh(2λ) M / 2."""
    return (1 + d * sinh(lam) ** 2) * np.eye(len(M)) - sinh(2 * lam) / 2 * M


def is_the_curvature(
    n: int, order: int, level: int, *, H: Callable[[Array], Array], rng: np.random.Generator
) -> Comparison:
    """H, of couplings λY on the graph of l-sets, equals the second differences of the Bethe free energy."""
    values = rng.uniform(-1, 1, comb(n, order))
    couplings = est.kikuchi_operator(values, level, n=n, order=order).toarray()
    return close(H(couplings), brute.bethe_curvature(couplings))


def is_linear_on_signs(n: int, order: int, level: int, *, rng: np.random.Generator) -> Comparison:
    """If every Y_U is ±1, the Hessian is `hessian_of_signs`."""
    M = est.kikuchi_operator(signs(comb(n, order), rng), level, n=n, order=order).toarray()
    return close(hessian(SIGN_LAM * M), hessian_of_signs(M, SIGN_LAM, d=kikuchi_degree(n, order, level)))


def leading_order_gap(inverse_lam: int, *, M: Array) -> float:
    """‖(I − H)/λ − M‖ / ‖M‖, in the Frobenius norm."""
    H = hessian(M / inverse_lam)
    leading_order = inverse_lam * (np.eye(len(M)) - H)
    return float(np.linalg.norm(leading_order - M) / np.linalg.norm(M))


@slide(
    "kikuchi-hessian",
    title="The Bethe and Kikuchi Hessians",
    location="“Our Contributions” and “The Algorithm”",
    statement=r"""With $t = \tanh(\lambda Y)$, the Bethe free energy has at the uninformative point the Hessian
    $H_{ij} = -t_{ij} / (1 - t_{ij}^2)$, $H_{ii} = 1 + \sum_k t_{ik}^2 / (1 - t_{ik}^2)$. The Kikuchi Hessian is the
    same on the graph of $\ell$-sets, and to leading order a multiple of $I$ minus $\lambda M$.""",
    hypotheses="Each edge's correlation is set to minimize the free energy, given the means.",
    finite_form=r"""The formula against second differences of the free energy in 40 digits, on complete graphs and on a
    graph of sets. For $\pm 1$ data it is exactly $(1 + d \sinh^2 \lambda) I - \sinh(2 \lambda) M / 2$; for any data
    $(I - H) / \lambda$ tends to $M$. Its lowest eigenvector recovers a spike. The reduction of Kikuchi's free energy
    over regions to this graph is not checked.""",
    depends=["kikuchi-matrix"],
    printed=False,
    full={"n": (2, 3, 4, 5, 6, 8), "trials": 200},
    most={"n": 14, "trials": 10_000},
)
def bethe(rng: np.random.Generator, n: tuple[int, ...] = (2, 3, 4), trials: int = 40) -> Iterator[object]:
    graphs = [*grid(n=n, order=[2], level=[1]), PETERSEN]
    curvature = partial(is_the_curvature, rng=rng)
    yield exhaustive("The Hessian of the free energy", graphs, partial(curvature, H=hessian))
    yield control(exhaustive("Naive mean field, I − λY", graphs, partial(curvature, H=mean_field_hessian)))
    cases = even_levels(**SIGN_SIZES)
    yield exhaustive("On ±1 data it is a multiple of I minus one of M", cases, partial(is_linear_on_signs, rng=rng))

    M = brute.kikuchi_matrix(gaussian_data(n=8, order=4, rng=rng), n=8, level=3)  # any data will do
    gap = partial(leading_order_gap, M=M)
    yield limit("(I − H)/λ tends to M", gap, INVERSE_LAMS, to=0, within=GAP_TOLERANCE, name="1/λ")

    found = overlaps_of(method("bethe-hessian"), STRONG_SPIKE, trials=trials, rng=rng)
    yield mean_above("The lowest eigenvector recovers a matrix's spike (n = 80, λ√n = 3)", found, GOOD_OVERLAP)
