"""Appendix B.4: weak recovery at order 3."""

from collections.abc import Iterator
from fractions import Fraction
from functools import partial

import numpy as np

import estimators as est
from verify.harness import (
    Comparison,
    Erratum,
    Evidence,
    Figure,
    Panel,
    Reading,
    Series,
    close,
    control,
    erratum,
    exhaustive,
    grid,
    limit,
    symbolic,
)

from ..support import notation
from ..support.tensors.families import open_families
from ..support.tensors.levels import Definition
from ..support.tensors.moment_checks import moments_given_spike, on_longer_chains
from ..support.tensors.moment_proofs import correlation_proof
from ..support.tensors.overlap_checks import every_meeting, second_moments
from ..support.tensors.profile_checks import lies_in_range
from ..support.tensors.profiles import printed_range, wider_range
from ..support.tensors.regimes import (
    FAINTER,
    GAUSSIAN_FOURTH,
    GROWING_CS,
    NEAR,
    PRINTED,
    SHORTER,
    correlation_at_c,
    limit_at_order_3,
    log2,
    loss_times_gamma,
    squared_correlation,
)
from ..support.tensors.sampling import sampled_signal, sampled_variance
from ..support.tensors.setting import ALONG, ORDER_3, ROOM_FOR_GAMMA, SMALL_CONSTANT, length_reading, tensor_claim
from ..support.tensors.width_checks import WIDTHS, correlation_if_narrow, correlation_if_wide


def correlation_at_log_gamma(n: int) -> Fraction:
    """The squared correlation at Γ = log₂ n."""
    return squared_correlation(n, order=3, regime=NEAR, fourth=log2(n))


def correlation_at_linear_gamma(n: int) -> Fraction:
    """The squared correlation at Γ = n, which the hypotheses rule out."""
    return squared_correlation(n, order=3, regime=NEAR, fourth=n)


def limit_without_the_2(c: Fraction) -> Fraction:
    """Wrong: 1 − 1/c⁴."""
    return 1 - 1 / c**4


def needs_its_hypotheses() -> Iterator[Evidence]:
    """The limit 1 − 1/(2c⁴) is reached at Γ = log₂ n and at the paper's own γ, and under no near miss."""
    near = partial(limit, along=NEAR.sizes, to=limit_at_order_3(NEAR.c), within=1e-3)
    at_order_3 = partial(squared_correlation, order=3)
    yield near("At Γ = log₂ n", correlation_at_log_gamma)
    rejected = near("At Γ = n", correlation_at_linear_gamma)
    yield control(rejected.with_sides("the squared correlation", "the claimed limit"))
    rejected = near("The limit is 1 − 1/c⁴", partial(at_order_3, regime=NEAR), to=limit_without_the_2(NEAR.c))
    yield control(rejected.with_sides("the squared correlation", "the claimed limit"))
    rejected = near("The exponent 3/2 + 1/20 of n in γ", partial(at_order_3, regime=FAINTER))
    yield control(rejected.with_sides("the squared correlation", "the claimed limit"))
    rejected = near("A third of the length", partial(at_order_3, regime=SHORTER))
    yield control(rejected.with_sides("the squared correlation", "the claimed limit"))
    as_printed = partial(at_order_3, regime=PRINTED)
    yield limit("At γ = 2.025", as_printed, PRINTED.sizes, to=limit_at_order_3(PRINTED.c), within=1e-9)


def loss_is_half(c: int, power: int) -> Comparison:
    """At n = 2⁴⁰, (1 − the squared correlation) γ^power is 1/2, to 1%."""
    return close(loss_times_gamma(c, order=3, power=power), Fraction(1, 2), tolerance=0.01)


def tends_to_1_with_gamma() -> Iterator[Evidence]:
    """As γ = c² grows at width 1, the squared correlation tends to 1, and its loss is 1/(2γ²)."""
    along_c = partial(limit, along=GROWING_CS, name="c")
    yield along_c("The squared correlation as γ grows", partial(correlation_at_c, order=3), to=1, within=1e-6)
    yield exhaustive("Its loss is 1/(2γ²)", grid(c=GROWING_CS[:3], power=[2]), loss_is_half, kind="limit")
    yield control(exhaustive("Its loss is 1/(2γ³)", grid(c=GROWING_CS[:3], power=[3]), loss_is_half, kind="limit"))


def range_erratum(definition: Definition) -> Erratum:
    """The sum of Lemma B.18 leaves out some overlaps."""
    every = every_meeting(definition)
    as_printed = partial(lies_in_range, definition=definition, profiles=printed_range)
    as_corrected = partial(lies_in_range, definition=definition, profiles=wider_range)
    return erratum(
        "proof",
        "typo",
        printed=r"""Lemma B.18 is applied to every overlap with $2r > 3k$. Its range has $r_0 + 1 \ge k_0$, and
        $r_t \ge \delta(t) \max(k_{t-1}, k_t)$ for $t \in [2\ell - 1]$, with $\delta(t) = 2$ at odd $t$.""",
        corrected=r"""At the two end levels the range must have $2 r_0 + 1 \ge k_0$ and $r_{2\ell-1} \ge k_{2\ell-2}$,
        since a vertex there fills two slots. The printed one leaves out a shared last edge $(u, w, w)$. Lemma C.11
        treats its end levels in the same way. The proof of Lemma B.17 has the right ones, in its factors
        $\binom{2r_0 + 1}{k_0}$ and $\binom{2r_{2\ell-1}}{2k_{2\ell-2}}$.""",
        effect="None: Lemmas B.18 and C.11 pass on the wider range too.",
        symbols=notation.of_tensors("copy k,r k_t,r_t s"),
        sides=("this overlap, which has 2r > 3k,", "in the printed range"),
        refutation=exhaustive("Every overlap lies in the printed range", every, as_printed),
        repair=exhaustive("Every overlap lies in the wider range", every, as_corrected),
    )


def correlation_figure() -> Figure:
    """The squared correlation along n, at a growing length and at three fixed ones."""
    lengths = {"length log₄ n": None, "length 8": 8, "length 4": 4, "length 2": 2}
    series = []
    for name, length in lengths.items():
        values = [squared_correlation(n, order=3, regime=NEAR, length=length) for n in NEAR.sizes]
        series.append(Series(name, NEAR.sizes, values))
    series.append(Series("1 − 1/(2c⁴)", NEAR.sizes, [limit_at_order_3(NEAR.c)] * len(NEAR.sizes), dashed=True))
    return Figure(
        "The exact correlation of the tensor estimator",
        r"""Definition 3.1 at $\lambda = c n^{-3/4}$ with $c = 5/4$, for a $\pm 1$ spike. Every fixed
        length fails once $\sqrt{n}$ outgrows $(2c^4)^\ell$; a logarithmic one does not.""",
        [Panel("Order 3, width 1, any noise of variance 1", "n", "squared correlation", series, log_x=True)],
        featured=True,
    )


@tensor_claim(
    "lemma-B.19",
    title="The open polynomial correlates with the spike",
    location="Appendix B.4",
    statement=r"""For $\ell = O(\log_\gamma n)$,
    $E \langle P, x \rangle / (E \|P\|^2 E \|x\|^2)^{1/2} = \gamma^{-O(1)}$.""",
    hypotheses=ORDER_3 + r" Also $n = \omega(v^2 \Gamma^2 \mathrm{poly}(\ell))$.",
    finite_form=rf"""At width 1 the exact squared correlation tends to $1 - 1/(2 n^3 \lambda^4)$ for $\Gamma = 1$ and
    $\Gamma = \log_2 n$: {ALONG}, and at the paper's own $\gamma$. At length 2 the second moment equals the sum over all
    pairs of copies, as an identity in $n$ and $\lambda$; for a fixed uneven spike it is that of the listed copies. The
    correlation tends to 1 as $\gamma$ grows, and for $\Gamma = 3$ as the width grows to 31 at $n = v^6$.""",
    depends=("lemma-B.14", "lemma-B.15", "lemma-B.16", "lemma-B.17", "lemma-B.18"),
    asymptotic=True,
    full={"n": 8},
    most={"n": 14},
)
def lemma_b_19(rng: np.random.Generator, n: int = 5) -> Iterator[object]:
    families = open_families(order=3, length=2)
    yield correlation_proof(order=3, lengths=[2, 3])
    yield symbolic("The second moment, pair by pair", *second_moments(families))
    yield on_longer_chains(list(grid(order=[3], length=[1, 3, 4, 5])), est.tensor_recovery)
    yield exhaustive("Both moments, for a fixed spike", [{}], partial(moments_given_spike, families))

    yield needs_its_hypotheses()
    yield tends_to_1_with_gamma()
    wide, narrow = (partial(curve, fourth=GAUSSIAN_FOURTH) for curve in (correlation_if_wide, correlation_if_narrow))
    yield limit("At Γ = 3 and a growing width", wide, WIDTHS, to=1, within=0.02, name="v")
    rejected = limit("The exponent 2/3 of v in γ", narrow, WIDTHS, to=1, within=0.02, name="v")
    yield control(rejected.with_sides("an upper bound on the squared correlation", "the claimed limit"))
    yield range_erratum(families.definition)

    yield sampled_signal("The mean of ⟨P, x⟩", families.catalog, n=n, rng=rng)
    yield sampled_variance("The variance of an entry", families.catalog, n=n, rng=rng)
    yield correlation_figure()
    yield length_reading(r"The proof takes $\ell = C \log n$ and asks for a large enough $C$.")
    yield SMALL_CONSTANT, ROOM_FOR_GAMMA
    yield Reading(
        printed=r"The correlation is $\gamma^{-O(1)}$.",
        read_as=r"A lower bound, with a square of at least $1 - O(1/\gamma)$.",
        because="The proof ends with that bound, and the proof of Theorem 1.3 uses it.",
    )
