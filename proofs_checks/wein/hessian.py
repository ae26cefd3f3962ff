"""The Kikuchi Hessian, which the slides only name. The statement follows Wein, El Alaoui and Moore from memory."""

from collections.abc import Callable, Iterator
from functools import partial
from math import comb, cosh, log, sinh, sqrt, tanh

import numpy as np
import scipy.linalg

import estimators as est
from estimators.core.inputs import Array
from estimators.linalg.bethe import walk_extremes, walk_weights
from estimators.methods.bethe import hessian
from verify.harness import Comparison, Evidence, close, control, exhaustive, grid, limit
from verify.kikuchi import kikuchi_degree
from verify.trials import method

from .hessian_proofs import hessian_is_proved
from .support import brute
from .support.draws import gaussian_data, signs
from .support.runs import GAUSSIAN, SIGNS, Runs, same_direction
from .support.setting import LANCZOS_TOLERANCE, even_levels, slide

PETERSEN = {"n": 5, "order": 4, "level": 2}  # its graph of sets is Petersen's, which is small and not complete
SIGN_SIZES = {"n": [6, 8], "order": [2, 4]}  # small enough to write M out
SIGN_LAM = 0.3  # any λ at which sinh λ differs visibly from λ
INVERSE_LAMS = [10**k for k in range(1, 6)]  # the gap falls like λ,
GAP_TOLERANCE = 1e-3  # so the last of these leaves it well below this
SAMPLED_N = 100
WEAK_SNR, STRONG_SNR = 0.9, 2  # λ √n, on the two sides of the threshold 1; PCA's overlap would tend to 0 and to 3/4


def hessian_to_second_order(couplings: Array) -> Array:
    """H_ij = −J_ij and H_ii = 1 + Σ_k J_ik², which is wrong from the third order in J = λY on."""
    return np.diag(1 + (couplings**2).sum(axis=1)) - couplings


def hessian_with_plain_diagonal(couplings: Array) -> Array:
    """H_ii = 1 + Σ_k t_ik², which is wrong: the denominators 1 − t_ik² are left out."""
    H = hessian(couplings)
    np.fill_diagonal(H, 1 + (np.tanh(couplings) ** 2).sum(axis=1))
    return H


def hessian_of_signs(M: Array, lam: float, d: int) -> Array:
    """(1 + d sinh² λ) I − sinh(2λ) M / 2."""
    return (1 + d * sinh(lam) ** 2) * np.eye(len(M)) - sinh(2 * lam) / 2 * M


def signs_without_the_cosh(M: Array, lam: float, d: int) -> Array:
    """(1 + d sinh² λ) I − sinh(λ) M, which is wrong, though right to leading order."""
    return hessian_of_signs(M / np.cosh(lam), lam, d)


def is_the_curvature(
    n: int, order: int, level: int, *, H: Callable[[Array], Array], rng: np.random.Generator
) -> Comparison:
    """H, of couplings λY on the graph of l-sets, equals the second differences of the Bethe free energy."""
    values = rng.uniform(-1, 1, comb(n, order))
    couplings = est.kikuchi_operator(values, level, n=n, order=order).toarray()
    return close(H(couplings), brute.bethe_curvature(couplings))


def is_exact_on_one_spin(h: float) -> Comparison:
    """Under the law exp(h x) / Z, the free energy at the true mean m, less h m, is −log Z."""
    m = tanh(h)
    energy = brute.bethe_free_energy(np.zeros((1, 1)), [m])
    return close(float(energy) - h * m, -log(2 * cosh(h)))


def is_linear_on_signs(
    n: int, order: int, level: int, *, H: Callable[..., Array], rng: np.random.Generator
) -> Comparison:
    """If every Y_U is ±1, the Hessian is H."""
    M = est.kikuchi_operator(signs(comb(n, order), rng), level, n=n, order=order).toarray()
    return close(hessian(SIGN_LAM * M), H(M, SIGN_LAM, d=kikuchi_degree(n, order, level)))


def leading_order_gap(inverse_lam: int, *, M: Array) -> float:
    """‖(I − H)/λ − M‖ / ‖M‖, in the Frobenius norm."""
    H = hessian(M / inverse_lam)
    leading_order = inverse_lam * (np.eye(len(M)) - H)
    return float(np.linalg.norm(leading_order - M) / np.linalg.norm(M))


def gap_is_the_diagonal(inverse_lam: int, *, M: Array) -> Comparison:
    """The gap is λ ‖(Σ_T M_(S, T)²)_S‖ / ‖M‖, up to a relative error of order λ²."""
    expected = np.linalg.norm((M**2).sum(axis=1)) / np.linalg.norm(M)
    return close(inverse_lam * leading_order_gap(inverse_lam, M=M), expected, GAP_TOLERANCE)


# Two estimators rest on the Hessian: the method bethe-hessian, and the default one, which takes t in proportion to Y.
METHOD_CASES = list(grid(n=[9], lam=[None, 0.17, 1.3]))  # the default, a weak one, and one at which the cap acts
DEVIATION = 2.5  # of the data; any but 1
STRONGEST_COUPLING = 3
PENCIL_CASES = list(grid(n=[8, 30], outlier=[0, 200, -200]))  # with an outlier, the weights are capped in every round
LARGEST_WEIGHT = 0.85
RESCALINGS = 3
SINGLE_PRECISION = 1e-4  # on results that pass through float32


def method_takes_the_lowest_eigenvector(n: int, lam: float | None, *, rng: np.random.Generator) -> Iterator[Comparison]:
    """The method returns the lowest eigenpair of H, for λY capped at ±3. By default 1/λ = √n · rms(Y) = ‖Y‖ / √n."""
    Y = DEVIATION * brute.full_tensor(gaussian_data(n, order=2, rng=rng), n)
    found = est.recover(Y + np.diag(rng.standard_normal(n)), "bethe-hessian", lam=lam)  # the diagonal is not read
    if lam is None:
        lam = sqrt(n) / float(np.linalg.norm(Y))
    eigenvalues, vectors = np.linalg.eigh(hessian(np.clip(lam * Y, -STRONGEST_COUPLING, STRONGEST_COUPLING)))
    yield close(found.diagnostics["eigenvalue"], eigenvalues[0], scale=1)
    yield same_direction(found.vector, vectors[:, 0], LANCZOS_TOLERANCE)


def capped_weights(Y: Array) -> Array:
    """t in proportion to Y, with t² summing to 1 along the average row, and then capped; three times over."""
    t = Y
    for _ in range(RESCALINGS):
        t = t / np.sqrt((t**2).sum(axis=1).mean())
        t = np.clip(t, -LARGEST_WEIGHT, LARGEST_WEIGHT)
    return t


def pencil_is_the_hessians(n: int, outlier: float, *, rng: np.random.Generator) -> Iterator[bool]:
    """With H = D − A at the capped weights, `walk_extremes` finds both ends of the spectrum of Av = μ Dv."""
    values = DEVIATION * rng.standard_normal(comb(n, 2))
    values[0] += outlier
    H = hessian(np.arctanh(capped_weights(brute.full_tensor(brute.on_sets(n, 2, values), n))))
    D = np.diag(H.diagonal())
    expected, expected_vectors = scipy.linalg.eigh(D - H, D)

    weights, loads = (brute.full_tensor(brute.on_sets(n, 2, terms), n) for terms in walk_weights(values, n))
    product = weights.astype(np.float32).dot
    found, vectors = walk_extremes(product, loads.sum(axis=1), start=rng.standard_normal(n), steps=n)
    # Only the outcomes are kept, since the last digits of float32 differ between machines.
    yield close(found[[0, -1]], expected[[-1, 0]], SINGLE_PRECISION).passed
    yield close(float(np.linalg.norm(vectors[0])), 1, SINGLE_PRECISION).passed
    yield close(est.overlap(vectors[0], expected_vectors[:, -1]), 1, SINGLE_PRECISION).passed


def sampled_recovery(trials: int, rng: np.random.Generator) -> Iterator[Evidence]:
    """The lowest eigenvector finds a matrix's spike above the threshold λ √n = 1, and not just below it."""
    unit = 1 / sqrt(SAMPLED_N)
    for noise in (GAUSSIAN, SIGNS):
        runs = Runs(method("bethe-hessian"), SAMPLED_N, order=2, trials=trials, noise=noise)
        yield runs.succeed(f"The lowest eigenvector finds the spike at λ√n = {STRONG_SNR}", STRONG_SNR * unit, rng)
        yield control(runs.succeed(f"So it does at λ√n = {WEAK_SNR}", WEAK_SNR * unit, rng))


@slide(
    "kikuchi-hessian",
    title="The Bethe and Kikuchi Hessians",
    location="“Our Contributions” and “The Algorithm”, which name the Hessians and print neither",
    statement=r"""With $t = \tanh(\lambda Y)$, the Bethe free energy has at the uninformative point the Hessian
    $H_{ij} = -t_{ij} / (1 - t_{ij}^2)$, $H_{ii} = 1 + \sum_k t_{ik}^2 / (1 - t_{ik}^2)$. The Kikuchi Hessian is the
    same on the graph of $\ell$-sets, and to leading order a multiple of $I$ minus $\lambda M$.""",
    hypotheses="Each edge's correlation is set to minimize the free energy, given the means.",
    finite_form=r"""The formula against second differences of the free energy in 40 digits, on complete graphs and on a
    graph of sets. For $\pm 1$ data it is exactly $(1 + d \sinh^2 \lambda) I - \sinh(2 \lambda) M / 2$; for any data
    $(I - H) / \lambda$ tends to $M$. The methods that rest on it find its extreme eigenvectors, and
    the lowest recovers a spike. The reduction of Kikuchi's free energy over regions to this graph is not checked.""",
    depends=["kikuchi-matrix"],
    printed=False,
    full={"n": (2, 3, 4, 5, 6, 8), "trials": 200},
    most={"n": 14, "trials": 10_000},
)
def bethe(rng: np.random.Generator, n: tuple[int, ...] = (2, 3, 4), trials: int = 40) -> Iterator[object]:
    yield from hessian_is_proved()
    yield exhaustive("The free energy is exact on one spin", grid(h=[0.5]), is_exact_on_one_spin)
    graphs = [*grid(n=n, order=[2], level=[1]), PETERSEN]
    curvature = partial(is_the_curvature, rng=rng)
    yield exhaustive("The Hessian of the free energy", graphs, partial(curvature, H=hessian))
    yield control(exhaustive("Its expansion to second order", graphs, partial(curvature, H=hessian_to_second_order)))
    yield control(exhaustive("No 1 − t² on the diagonal", graphs, partial(curvature, H=hessian_with_plain_diagonal)))
    cases = even_levels(**SIGN_SIZES)
    on_signs = partial(is_linear_on_signs, rng=rng)
    yield exhaustive("On ±1 data it is a multiple of I minus one of M", cases, partial(on_signs, H=hessian_of_signs))
    yield control(exhaustive("sinh λ in place of sinh(2λ)/2", cases, partial(on_signs, H=signs_without_the_cosh)))

    M = brute.kikuchi_matrix(gaussian_data(n=8, order=4, rng=rng), n=8, level=3)  # any data will do
    gap = partial(leading_order_gap, M=M)
    yield limit("(I − H)/λ tends to M", gap, INVERSE_LAMS, to=0, within=GAP_TOLERANCE, name="1/λ")
    yield exhaustive("The gap is of order λ", grid(inverse_lam=[1000]), partial(gap_is_the_diagonal, M=M))

    lowest = partial(method_takes_the_lowest_eigenvector, rng=rng)
    yield exhaustive("The method bethe-hessian takes its lowest eigenvector", METHOD_CASES, lowest)
    yield exhaustive("The default method's pencil", PENCIL_CASES, partial(pencil_is_the_hessians, rng=rng))
    yield from sampled_recovery(trials, rng)
