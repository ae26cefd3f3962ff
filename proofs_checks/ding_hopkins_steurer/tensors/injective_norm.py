"""Appendix B.6: the injective norm of the noise, which strong recovery assumes to be small."""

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
    Figure,
    Panel,
    Reading,
    Series,
    Untested,
    at_most,
    close,
    control,
    exhaustive,
    grid,
    limit,
)

from ..support.tensors.injective import injective_lower, injective_upper
from ..support.tensors.sampling import wild_noise
from ..support.tensors.setting import ROUNDING, tensor_claim

NORM_CONSTANT = 4  # the finite form takes 4 √n for the paper's O(√n)
LARGEST_CERTIFIED = 30  # the certificate grows like n^(3/4), so beyond this n it cannot show 4 √n
ENTRY_POWER = 0.245  # the finite form's B = n^0.245, just below the lemma's n^(1/4)
VAST = tuple(10**digits for digits in range(10, 70, 10))  # at tail exponent 12.5 the chance falls only like n^(−1/16)
TELLING_N = 48  # by here the norm of random signs has passed 2 √n, on its way to about 2.9 √n
WEIGHTS = (1.5, -3.25, 0.4, 2.75)  # of a sum of orthogonal rank-one tensors, whose norm is the largest in size

# The control: noise of unit variance in 25 entries of about √(40³/25) = 51, twice the bound of 4 √40.
UNBOUNDED_N = 40
UNBOUNDED_ENTRIES = 25


class NormBounds(NamedTuple):
    """A value that unit vectors attain, and a certified upper bound if n is small enough for one."""

    attained: float
    certified: float | None


def norm_bound(n: int) -> float:
    """4 √n."""
    return NORM_CONSTANT * sqrt(n)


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
    """1 − (1 − B^(−exponent))^(n³) at B = n^0.245: some entry with that Pareto tail exceeds B."""
    of_one_entry = float(n) ** (-ENTRY_POWER * exponent)
    return -expm1(n**3 * log1p(-of_one_entry))


def chance_over_union_bound(n: int) -> float:
    """That chance at tail exponent 12.5, over the union bound n³ B^(−12.5) = n^(−1/16)."""
    return chance_of_large_entry(n, exponent=12.5) * n ** (1 / 16)


def signs_keep_half_the_bound(n: int, *, rng: np.random.Generator) -> Comparison:
    """Wrong: the norm of random signs is at most half the bound."""
    return at_most(injective_lower(signs(n).sample((n, n, n), rng), rng), norm_bound(n) / 2)


def scaled_signs_are_small(n: int, *, rng: np.random.Generator) -> Comparison:
    """Wrong: the bound holds for signs times n^(1/5), which are as small as the lemma asks but lack unit variance."""
    return at_most(injective_lower(n ** (1 / 5) * signs(n).sample((n, n, n), rng), rng), norm_bound(n))


def ends_meet_on_known_norm(rng: np.random.Generator) -> Iterator[Comparison]:
    """For Σ w_k a_k⊗b_k⊗c_k with orthonormal a, b and c, both ends of the bracket are the largest |w_k|."""
    n = len(WEIGHTS)
    a, b, c = np.linalg.qr(rng.standard_normal((3, n, n))).Q
    bounds = norm_bounds(np.einsum("r,ir,jr,kr->ijk", WEIGHTS, a, b, c), rng)
    for end in bounds:
        yield close(end, max(map(abs, WEIGHTS)))


def certificate_follows_definition(n: int, *, rng: np.random.Generator) -> Comparison:
    """On noise the upper end is √(c + ‖Σ W_i ⊗ W_i − c I I'‖), on symmetric matrices, with c = ‖W‖_F² / n²."""
    W = rng.standard_normal((n, n, n))
    c, identity = np.sum(W**2) / n**2, np.eye(n).ravel()
    K = sum(np.kron(slice_, slice_) for slice_ in W) - c * np.outer(identity, identity)
    transposition = np.eye(n * n).reshape(n, n, -1).swapaxes(0, 1).reshape(n * n, -1)
    onto_symmetric = (np.eye(n * n) + transposition) / 2
    return close(injective_upper(W), sqrt(c + np.linalg.norm(onto_symmetric @ K @ onto_symmetric, 2)))


UNIT_VARIANCE = Reading(
    printed=r"The entries of $W$ are bounded by $B = o(n^{1/4})$.",
    read_as="They are also independent, with mean 0 and variance 1.",
    because="The lemma interprets an assumption on the noise of the spiked tensor model, which has those properties.",
)
ROOT_N_IS_SAMPLED = Untested(
    what=r"The bound $O(\sqrt{n})$, beyond the sampled laws and sizes",
    because=r"""It is only sampled. The proof's argument gives $O(B \sqrt{n})$, which suffices for Theorem B.22 when
    $B \le n^{1/4 - \Omega(1)}$, as under a bounded moment of order $12 + \epsilon$.""",
)
QUARTER_IN_THE_BOUND = Untested(
    what=r"The exponent in $B = o(n^{1/4})$",
    because=r"""The proof needs it for $B \sqrt{n} = o(n^{3/4})$. No law with unit variance and a slightly larger $B$
    is known here to break the bound, and at sizes within reach a single entry breaks it only from $4 \sqrt{n}$ on.""",
)


def norm_figure(norms: Norms, sizes: Sequence[int]) -> Figure:
    """Both ends of each bracket, over √n."""
    series = []
    for name in BOUNDED_LAWS:
        attained = [norms[name, n].attained / sqrt(n) for n in sizes]
        series.append(Series("attained", sizes, attained, subject=name))
        certified = {n: upper / sqrt(n) for n in sizes if (upper := norms[name, n].certified) is not None}
        series.append(Series("certified", list(certified), list(certified.values()), dashed=True, subject=name))
    return Figure(
        "The injective norm, from both sides",
        """One tensor a point. The norm is at least the attained value and at most the certified one. Beyond the end of
        a dashed curve only the lower bound is known.""",
        [Panel("Order 3, bounded noise", "n", "norm / √n", series, log_x=True)],
    )


@tensor_claim(
    "lemma-B.23",
    title="The injective norm of bounded noise",
    location="Appendix B.6",
    statement=r"""If the entries of $W$ are bounded by $B = o(n^{1/4})$ with high probability, then its injective norm
    is $O(\sqrt{n})$ with high probability. A bounded moment of order $12 + \epsilon$ gives such a $B$.""",
    hypotheses="From the model, the entries are independent, with mean 0 and variance 1.",
    finite_form=r"""The norm is bracketed between a value that unit vectors attain and a spectral certificate. Both ends
    are at most $4 \sqrt{n}$ for signs and for entries in $\{0, \pm n^{1/4}\}$. The certificate itself grows like
    $n^{3/4}$, so beyond $n = 30$ only the lower end is computed. The chance of an entry above $n^{0.245}$ is exact, for
    a Pareto tail. The power $\sqrt{n}$ is attained: the norm of random signs exceeds $2 \sqrt{n}$ at $n = 48$.""",
    asymptotic=True,
    full={"n": (8, 12, 16, 24, 30, 64, 100, 200)},
    most={"n": 400},
)
def lemma_b_23(rng: np.random.Generator, n: tuple[int, ...] = (8, 12, 16, 48)) -> Iterator[object]:
    norms = sample_norms(n, rng)
    yield exhaustive("The bracket", grid(noise=BOUNDED_LAWS, n=n), partial(bounded_noise_is_small, norms=norms))
    yield control(exhaustive("Unit variance is enough", grid(n=[UNBOUNDED_N]), partial(wild_noise_is_small, rng=rng)))
    telling = [{"n": TELLING_N}]
    rejected = exhaustive("Bounded entries are enough", telling, partial(scaled_signs_are_small, rng=rng))
    yield control(rejected.with_sides("a lower bound on the norm", "the bound"))
    rejected = exhaustive("The norm is at most 2 √n", telling, partial(signs_keep_half_the_bound, rng=rng))
    yield control(rejected.with_sides("a lower bound on the norm", "the bound"))
    yield exhaustive("Both ends, where the norm is known", [{}], partial(ends_meet_on_known_norm, rng))
    yield exhaustive("The certificate", grid(n=[7, 10]), partial(certificate_follows_definition, rng=rng))

    light, heavy = partial(chance_of_large_entry, exponent=12.5), partial(chance_of_large_entry, exponent=12)
    yield limit("The chance of a large entry, with tail exponent 12.5", light, VAST, to=0, within=1e-3)
    yield limit("Its ratio to the union bound", chance_over_union_bound, VAST, to=1, within=1e-3)
    rejected = limit("Tail exponent 12", heavy, VAST, to=0, within=1e-3)
    yield control(rejected.with_sides("the chance of an entry above B", "the claimed limit"))
    yield UNIT_VARIANCE, ROOT_N_IS_SAMPLED, QUARTER_IN_THE_BOUND
    yield norm_figure(norms, n)
