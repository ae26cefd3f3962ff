"""Appendix B.6: strong recovery at order 3, and the norm of the noise that it assumes."""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from functools import partial
from math import expm1, log1p, sqrt
from typing import NamedTuple

import numpy as np

import estimators as est
from estimators.core.inputs import Array
from verify.harness import (
    Comparison,
    Erratum,
    Figure,
    Note,
    Panel,
    Series,
    at_most,
    close,
    control,
    erratum,
    exhaustive,
    grid,
    limit,
    mean_above,
)
from verify.trials import Ensemble, method, overlaps

from ..support.tensors.injective import injective_lower, injective_upper
from ..support.tensors.regimes import NEAR, squared_correlation
from ..support.tensors.sampling import HALF, wild_noise
from ..support.tensors.setting import DECADES, ORDER_3, ROUNDING, tensor_claim

NORM_CONSTANT = 4  # the finite forms take 4 √n for the paper's O(√n)
LIGHT_NOISE = "student-t(13)"  # it has the moment of order 12 + ε that Lemma B.23 asks for

WEAK_AND_STRONG = {"weak": method("saw", length=2, amplify=False), "strong": method("saw", length=2, amplify=True)}
STRONG_C = 1.75  # as in the finite form

# The control: a signal too faint for weak recovery, with trials enough to show the overlap below its target.
FAINT_SPIKES = Ensemble(n=24, order=3, snr=0.5, noise=LIGHT_NOISE)
FAINT_SPIKE_TRIALS = 25


def power_step(Y: Array, y: Array) -> Array:
    """x̂_i = Σ_(j,k) Y_ijk y_j y_k."""
    return np.einsum("ijk,j,k->i", Y, y, y)


def norm_bound(n: int) -> float:
    """4 √n."""
    return NORM_CONSTANT * sqrt(n)


def sine_after_step(n: int, length: int | None = None) -> float:
    """Lemma B.24's ‖W‖ / (λ cos² ‖x‖³), with ‖W‖ = 4 √n, ‖x‖² = n and the exact squared correlation for cos²."""
    signal = NEAR.lam(3, n) * squared_correlation(n, order=3, regime=NEAR, length=length)
    return norm_bound(n) / float(signal) / n**1.5


def target_overlap(n: int) -> float:
    """1 − 2/√n."""
    return 1 - 2 / sqrt(n)


def recover_takes_the_step(n: int, *, rng: np.random.Generator) -> Comparison:
    """At c = 2, the vector that `recover` returns is parallel to the power step from the walk polynomial."""
    Y, _ = est.spiked_tensor(n, order=3, lam=2 * n**-0.75, noise=LIGHT_NOISE, rng=rng)
    y = est.evaluate(est.tensor_recovery(order=3, length=2), Y)
    return close(est.overlap(est.recover(Y, "saw", length=2), power_step(Y, y)), 1)


@tensor_claim(
    "theorem-B.22",
    title="Strong recovery by one power step",
    location="Appendix B.6",
    statement=r"""Let $y$ be the walk estimator of length $\ell = O(\log_\gamma n)$. If the injective norm of $W$ is
    $n^{3/4 - \Omega(1)}$ with high probability, then so is it that $\hat{x}_i = \sum_{j,k} Y_{ijk} y_j y_k$ has cosine
    $1 - n^{-\Omega(1)}$ with $x$.""",
    hypotheses=ORDER_3 + "  The width is constant.",
    finite_form=r"""With the exact correlation and a norm of $4 \sqrt{n}$, Lemma B.24's bound on the sine tends to 0 at
    length $\log_4 n$. The vector that recover returns is that power step. At length 2 and $\lambda = 1.75 n^{-3/4}$
    under Student t(13) noise the step raises the overlap, and leaves less than $2 / \sqrt{n}$ of it missing on
    average.""",
    depends=("lemma-B.19", "lemma-B.23", "lemma-B.24", "lemma-B.25"),
    asymptotic=True,
    full={"n": (24, 32, 48, 64, 100), "trials": 150},
    most={"n": 160, "trials": 2000},
)
def theorem_b_22(rng: np.random.Generator, n: tuple[int, ...] = (24, 32), trials: int = 50) -> Iterator[object]:
    yield limit("The bound on the sine", sine_after_step, NEAR.sizes, to=0, within=0.01)
    yield control(limit("The same at length 2", partial(sine_after_step, length=2), NEAR.sizes, to=0, within=0.01))
    yield Note(r"""The theorem inherits its length from Lemma B.19, and is checked with the corrected one. At a constant
    length the bound on the sine grows like $n^{1/4}$. That refutes the argument and not the amplified vector, whose
    moments are not computed, so no erratum is repeated here.""")
    yield exhaustive("The estimator is the power step", grid(n=n), partial(recover_takes_the_step, rng=rng))

    ensembles = {size: Ensemble(n=size, order=3, snr=STRONG_C, noise=LIGHT_NOISE) for size in n}
    for size, ensemble in ensembles.items():
        found = overlaps(WEAK_AND_STRONG, ensemble, trials=trials, rng=rng)
        yield mean_above(f"The step raises the overlap, at n = {size}", found["strong"] > found["weak"], HALF)
        yield mean_above(f"The overlap after it, at n = {size}", found["strong"], target_overlap(size))
    faint = overlaps({"strong": WEAK_AND_STRONG["strong"]}, FAINT_SPIKES, trials=FAINT_SPIKE_TRIALS, rng=rng)
    target = target_overlap(FAINT_SPIKES.n)
    yield control(mean_above("The step needs no weak recovery: λ = 0.5 n^(-3/4)", faint["strong"], target))


LARGEST_CERTIFIED = 30  # the certificate grows like n^(3/4), so beyond this n it cannot show 4 √n
ENTRY_POWER = 0.24  # the finite form's B = n^0.24, just below the lemma's n^(1/4)

# The control: noise of unit variance in 25 entries of about √(40³/25) = 51, twice the bound of 4 √40.
UNBOUNDED_N = 40
UNBOUNDED_ENTRIES = 25


class NormBounds(NamedTuple):
    """A value that unit vectors attain, and a certified upper bound if n is small enough for one."""

    attained: float
    certified: float | None


def norm_bounds(W: Array, rng: np.random.Generator) -> NormBounds:
    """The injective norm from below, and up to n = 30 from above."""
    certified = injective_upper(W) if len(W) <= LARGEST_CERTIFIED else None
    return NormBounds(injective_lower(W, rng), certified)


def ends_are_within(bounds: NormBounds, most: float) -> Iterator[object]:
    """The two ends are in order, and the highest one that is known is at most `most`."""
    highest = bounds.attained if bounds.certified is None else bounds.certified
    yield bounds.attained * (1 - ROUNDING) <= highest
    yield at_most(highest, most)


def signs(n: int) -> est.Law:
    """Entries ±1."""
    return est.Rademacher()


def sparse_signs(n: int) -> est.Law:
    """Entries 0 and ±n^(1/4), of variance 1."""
    return est.Sparse(Fraction(1, round(sqrt(n))))


BOUNDED_LAWS = {"signs": signs, "sparse": sparse_signs}
Norms = Mapping[tuple[str, int], NormBounds]


def sample_norms(sizes: Sequence[int], rng: np.random.Generator) -> Norms:
    """The bounds on the norm of one tensor for each bounded law and each n."""
    norms = {}
    for name, law in BOUNDED_LAWS.items():
        for n in sizes:
            norms[name, n] = norm_bounds(law(n).sample((n, n, n), rng), rng)
    return norms


def bounded_noise_is_small(noise: str, n: int, *, norms: Norms) -> Iterator[object]:
    """The norm of the sampled tensor is at most 4 √n."""
    return ends_are_within(norms[noise, n], norm_bound(n))


def wild_noise_is_small(n: int, *, rng: np.random.Generator) -> Iterator[object]:
    """Wrong: so is the norm of noise that has all of its variance in a few entries."""
    W = wild_noise(n, entries=UNBOUNDED_ENTRIES).sample((n, n, n), rng)
    return ends_are_within(norm_bounds(W, rng), norm_bound(n))


def chance_of_large_entry(n: int, *, exponent: float) -> float:
    """1 − (1 − B^(−exponent))^(n³) at B = n^0.24: some entry with that Pareto tail exceeds B."""
    of_one_entry = n ** (-ENTRY_POWER * exponent)
    return -expm1(n**3 * log1p(-of_one_entry))


def fiber_length(n: int) -> float:
    """B √n at B = n^(1/8): the length of one fiber of signs times B, and so a lower bound on their norm."""
    return n ** (1 / 8) * sqrt(n)


def fiber_over_printed_bound(n: int) -> float:
    """B √n / (√n log n), which would vanish if the norm were O(√n)."""
    return fiber_length(n) / sqrt(n) / np.log(float(n))


def scaled_signs_have_scaled_norm(n: int, *, rng: np.random.Generator) -> Iterator[object]:
    """The norm of random signs times B = n^(1/8) lies between B √n and 4 B √n."""
    W = n ** (1 / 8) * est.Rademacher().sample((n, n, n), rng)
    bounds = norm_bounds(W, rng)
    yield at_most(fiber_length(n), bounds.attained)
    yield from ends_are_within(bounds, NORM_CONSTANT * fiber_length(n))


def lost_factor_erratum(rng: np.random.Generator) -> Erratum:
    """The proof's bound has a factor B."""
    vast = [10**digits for digits in range(10, 60, 10)]  # n^(1/8) passes log n only near 10¹²
    have_scaled_norm = partial(scaled_signs_have_scaled_norm, rng=rng)
    return erratum(
        "proof",
        "substantive",
        printed=r"""From independent, centered entries of size at most $B$, the proof is to give $O(\sqrt{n})$.""",
        corrected=r"""It gives $O(B \sqrt{n})$, which is $n^{3/4 - \Omega(1)}$ for $B = n^{1/4 - \Omega(1)}$, as its
        last lines say. Random signs times $B$ show that those properties give no more. The sharper bound would have to
        use the unit variance, and nothing here contradicts it.""",
        effect=r"None: Theorem B.22 needs only $n^{3/4 - \Omega(1)}$.",
        refutation=limit(
            "For signs times n^(1/8), a fiber's length over √n log n vanishes",
            fiber_over_printed_bound,
            vast,
            to=0,
            within=1,
        ),
        repair=exhaustive("Signs times B lie between B√n and 4B√n", grid(n=[8, 12]), have_scaled_norm),
    )


def norm_figure(norms: Norms, sizes: Sequence[int]) -> Figure:
    """Both ends of each bracket, over √n."""
    series = []
    for name in BOUNDED_LAWS:
        attained = [norms[name, n].attained / sqrt(n) for n in sizes]
        series.append(Series(f"{name}, attained", sizes, attained))
        certified = {n: upper / sqrt(n) for n in sizes if (upper := norms[name, n].certified) is not None}
        series.append(Series(f"{name}, certified", list(certified), list(certified.values()), dashed=True))
    return Figure(
        "The injective norm, from both sides",
        "One tensor a point. The norm lies between the two curves of its noise.",
        [Panel("Bounded noise", "n", "norm / √n", series, log_x=True)],
    )


@tensor_claim(
    "lemma-B.23",
    title="The injective norm of bounded noise",
    location="Appendix B.6",
    statement=r"""If the entries of $W$ are bounded by $B = o(n^{1/4})$ with high probability, then its injective norm
    is $O(\sqrt{n})$ with high probability. A bounded moment of order $12 + \epsilon$ gives such a $B$.""",
    hypotheses="""We supply, from the model, that the entries are independent, with mean 0 and variance 1; the lemma
    does not repeat it.""",
    finite_form=r"""The norm is bracketed between a value that unit vectors attain and a spectral certificate. Both ends
    are at most $4 \sqrt{n}$ for signs and for entries in $\{0, \pm n^{1/4}\}$. The certificate itself grows like
    $n^{3/4}$, so beyond $n = 30$ only the lower end is computed. The chance of an entry above $n^{0.24}$ is exact, for
    a Pareto tail.""",
    asymptotic=True,
    full={"n": (8, 12, 16, 24, 30, 64, 100, 200)},
    most={"n": 400},
)
def lemma_b_23(rng: np.random.Generator, n: tuple[int, ...] = (8, 12, 16, 48)) -> Iterator[object]:
    norms = sample_norms(n, rng)
    yield exhaustive("The bracket", grid(noise=BOUNDED_LAWS, n=n), partial(bounded_noise_is_small, norms=norms))
    yield control(exhaustive("Unit variance is enough", grid(n=[UNBOUNDED_N]), partial(wild_noise_is_small, rng=rng)))

    light, heavy = partial(chance_of_large_entry, exponent=14), partial(chance_of_large_entry, exponent=12)
    yield limit("The chance of a large entry, with tail exponent 14", light, DECADES, to=0, within=1e-3)
    yield control(limit("Tail exponent 12", heavy, DECADES, to=0, within=1e-3))
    yield lost_factor_erratum(rng)
    yield norm_figure(norms, n)
