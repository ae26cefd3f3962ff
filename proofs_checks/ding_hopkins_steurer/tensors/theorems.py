"""Theorems 1.3 and 1.4, which section 3 and appendix B prove: recovery at order 3."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import partial

import numpy as np

import estimators as est
import verify
from estimators.core.inputs import symmetrize
from verify.harness import (
    Comparison,
    Evidence,
    Figure,
    Panel,
    Reading,
    Series,
    Table,
    at_least,
    at_most,
    close,
    control,
    exhaustive,
    grid,
    limit,
    mean_above,
    mean_below,
)
from verify.trials import Ensemble, method, overlaps

from ..support.tensors import levels
from ..support.tensors.estimator_checks import (
    LIGHT_TAILS,
    LOUD,
    WALKS,
    is_parallel,
    overlaps_under,
    recover_follows_definition,
    sampled_recovery,
    top_eigenvector,
)
from ..support.tensors.families import open_families
from ..support.tensors.levels import odd_width
from ..support.tensors.regimes import FAINTER, GAUSSIAN_FOURTH, NEAR, limit_at_order_3, squared_correlation
from ..support.tensors.sampling import HALF, SAMPLED_N, sampled_signal, wild_noise
from ..support.tensors.setting import ALONG, LARGE_N, MODEL, tensor_claim
from ..support.tensors.width_checks import (
    WIDEST_TRADE_OFF,
    WIDTHS,
    correlation_if_narrow,
    correlation_if_wide,
    eighth_root_is_the_limit,
    on_known_ratios,
    trade_off,
    trade_off_length,
)
from ..support.tensors.widths import bracket_at

SMALLEST_WIDE = {"order": 2, "length": 2, "width": 3}  # the smallest open family with two layers and a width above 1

DELTA = 0.9  # the correlation that the finite form of Theorem 1.3 asks for
WEAK_CS = (Fraction(1), Fraction(3, 4), Fraction(3, 5), Fraction(1, 2))  # width 1 misses δ at each of these
LONG = 60  # a length of about 2 log n, at n = 10¹²

WALKS_AND_UNFOLDING = {**WALKS, "unfolding": method("unfolding")}
WILD_ENTRIES = 8  # as in the finite form

# The runs that decide a verdict have their own sizes, with trials enough to tell a mean overlap from 1/2.
WILD_TENSORS = Ensemble(n=48, order=3, snr=1.5, noise=wild_noise(48, entries=WILD_ENTRIES))
WILD_TRIALS = 50
LIGHT_TENSORS = Ensemble(n=24, order=3, snr=2)
LIGHT_TRIALS = 30
# Their control has the exponent 1 in place of 3/4: λ = 2/n.
FAINT_TENSORS = Ensemble(n=24, order=3, snr=2 * 24**-0.25)
FAINT_TRIALS = 60

DEVIATIONS = (2.5, 1e-200, 1e200)  # of the noise. Floats cannot hold the squares of the last two.
RIVAL_N = 5

PLOTTED_CS = (0.5, 0.75, 1, 1.25, 1.5, 2, 2.5, 3, 4, 5)  # from where both methods fail to where both work
LARGEST_DENOMINATOR = 10**6  # of the rational λ at which the figure's exact curve is computed


def width_for_c(c: Fraction) -> int:
    """v = 2/c⁴, rounded up to an odd integer."""
    return odd_width(2 / c**4)


def width_is_the_least(c: Fraction) -> bool:
    """The width is the first odd v with c⁴v ≥ 2: a constant, so that the time is polynomial."""
    v = width_for_c(c)
    return v % 2 == 1 and c**4 * (v - 2) < 2 <= c**4 * v


def reaches_delta(c: Fraction, width: int) -> Comparison:
    """At n = 10¹², λ = c n^(−3/4) and Γ = 3, a lower bound on the correlation is at least δ = 0.9."""
    definition = levels.recovery(order=3, length=LONG, width=width)
    return at_least(bracket_at(definition, n=LARGE_N, c=c, fourth=GAUSSIAN_FOURTH).high ** -0.5, DELTA)


def unfolding_follows_definition(order: int, deviation: float, *, rng: np.random.Generator) -> Comparison:
    """Unfolding flattens the symmetrized tensor to n^⌊p/2⌋ rows, and then its top vector to n rows."""
    Y = symmetrize(rng.standard_normal((RIVAL_N,) * order))
    flat = Y.reshape(RIVAL_N ** (order // 2), -1)
    top = top_eigenvector(flat if order % 2 == 0 else flat @ flat.T).reshape(RIVAL_N, -1)
    return is_parallel(est.recover(deviation * Y, "unfolding").vector, top_eigenvector(top @ top.T))


def partial_trace_follows_definition(order: int, deviation: float, *, rng: np.random.Generator) -> Comparison:
    """The partial trace takes the top eigenvector of Σ_k Y_kkij, or at order 3 of Σ_k trace(Y_k) Y_k."""
    Y = symmetrize(rng.standard_normal((RIVAL_N,) * order))
    T = np.einsum("kk...->...", Y) if order > 3 else Y
    M = np.einsum("kaa,kij->ij", T, T) if T.ndim == 3 else T
    return is_parallel(est.recover(deviation * Y, "partial-trace").vector, top_eigenvector(M))


def rivals_follow_definitions(rng: np.random.Generator) -> Iterator[Evidence]:
    """The two spectral methods of earlier work, which need light tails, are run as they are defined."""
    cases = list(grid(order=[3, 4, 5], deviation=DEVIATIONS))
    yield exhaustive("Unfolding, against its definition", cases, partial(unfolding_follows_definition, rng=rng))
    yield exhaustive("The partial trace, likewise", cases, partial(partial_trace_follows_definition, rng=rng))


def sampled_walks(rng: np.random.Generator) -> Iterator[object]:
    """Walks recover under light tails, and under wild noise where unfolding fails. The control has λ = 2/n."""
    yield sampled_recovery(LIGHT_TAILS, LIGHT_TENSORS, trials=LIGHT_TRIALS, rng=rng)
    faint = overlaps_under(LOUD, WALKS, FAINT_TENSORS, trials=FAINT_TRIALS, rng=rng)
    title = f"They do so at λ = 2/n in place of 2 n^(-3/4) (n = {FAINT_TENSORS.n})"
    yield control(mean_above(title, faint["walks"], HALF, called="the mean overlap"))
    wild = overlaps(WALKS_AND_UNFOLDING, WILD_TENSORS, trials=WILD_TRIALS, rng=rng)
    yield mean_above("Walks recover under wild noise, at n = 48 and c = 1.5", wild["walks"], HALF)
    yield mean_below("Unfolding fails on the same tensors, at n = 48", wild["unfolding"], HALF)


def walks_beside_unfolding(n: int, trials: int, rng: np.random.Generator) -> Figure:
    """The mean overlap of both methods as the signal grows, under Gaussian noise and under wild noise."""
    family = est.tensor_recovery(order=3, length=2)
    lams = [Fraction(c * n**-0.75).limit_denominator(LARGEST_DENOMINATOR) for c in PLOTTED_CS]
    exact = [verify.correlation(family, n=n, lam=lam) ** 2 for lam in lams]
    noises = {"Gaussian noise": "gaussian", "Wild noise": wild_noise(n, entries=WILD_ENTRIES)}
    panels = []
    for name, noise in noises.items():
        ensembles = [Ensemble(n=n, order=3, snr=c, noise=noise) for c in PLOTTED_CS]
        runs = [overlaps(WALKS_AND_UNFOLDING, ensemble, trials=trials, rng=rng) for ensemble in ensembles]
        series = [
            Series.of_means("", PLOTTED_CS, [run["walks"] for run in runs], subject="saw"),
            Series.of_means("", PLOTTED_CS, [run["unfolding"] for run in runs], subject="unfolding"),
            Series("exact, before the power step", PLOTTED_CS, exact, dashed=True, subject="saw"),
        ]
        panels.append(Panel(f"{name}, n = {n}", "λ n^(3/4)", "overlap", series))
    return Figure(
        "Under wild noise, walks recover where tensor unfolding fails",
        f"""Mean overlap over {trials} tensors of order 3 a point, with 95% intervals. Under Gaussian noise it is the
        other way round: unfolding is the better method. Wild noise has the same mean and variance, all of it in about
        {WILD_ENTRIES} entries, which unfolding follows until the spike outweighs them. The walks have length 2, and
        one power step follows. The dashed curve, their exact squared correlation before that step, is the same under
        both laws.""",
        panels,
        featured=True,
        lead=1,
    )


@tensor_claim(
    "theorem-1.3",
    title="Tensor recovery under heavy tails",
    location="Section 1.1; Definition 3.1; proved in appendix B.5.2",
    statement=r"""For all constants $c > 0$ and $\delta < 1$, some polynomial-time estimator has
    $E \langle x, \hat{x} \rangle \ge \delta \cdot (E \|x\|_2^2)^{1/2} \cdot (E \|\hat{x}\|_2^2)^{1/2}$ whenever
    $\lambda \ge c n^{-3/4}$.""",
    hypotheses=MODEL + " Here $p = 3$.",
    finite_form=rf"""At width 1 the exact squared correlation, {ALONG}, tends to $1 - 1/(2c^4)$. For smaller $c$ and a
    Gaussian spike, a width of about $2/c^4$ lifts a lower bound on the correlation above $\delta = 0.9$ at
    $n = 10^{{12}}$. The estimator is run under Gaussian and $\pm 1$ noise and, beside tensor unfolding, on noise that
    keeps all of its variance in about 8 entries.""",
    depends=("lemma-B.19", "lemma-B.21"),
    asymptotic=True,
    main=True,
    slow=True,
    full={"n": 100, "trials": 80},
    most={"n": 150, "trials": 500},
)
def theorem_1_3(rng: np.random.Generator, n: int = 48, trials: int = 12) -> Iterator[object]:
    goal = limit_at_order_3(NEAR.c)
    at_width_1, fainter = (partial(squared_correlation, order=3, regime=regime) for regime in (NEAR, FAINTER))
    yield limit("The squared correlation at width 1", at_width_1, NEAR.sizes, to=goal, within=1e-3)
    rejected = limit("The exponent 3/4 + 1/40 serves too", fainter, NEAR.sizes, to=goal, within=1e-3)
    yield control(rejected.with_sides("the squared correlation", "the claimed limit"))

    yield on_known_ratios([{"order": 3, "length": 8}, SMALLEST_WIDE], open_families)
    wide = [{"c": c, "width": width_for_c(c)} for c in WEAK_CS]
    yield exhaustive("Width makes up for a smaller c", wide, reaches_delta, kind="limit")
    yield exhaustive("That width is about 2/c⁴", grid(c=WEAK_CS), width_is_the_least)
    narrow = [{"c": min(WEAK_CS), "width": odd_width(min(WEAK_CS) ** -3)}]
    yield control(exhaustive("So does a width of 1/c³", narrow, reaches_delta, kind="limit"))
    yield sampled_signal("The mean of ⟨P, x⟩", est.tensor_recovery(order=3, length=2), n=SAMPLED_N, rng=rng)

    cases = grid(order=[3], length=[2], width=[1], deviation=DEVIATIONS)
    yield exhaustive("recover, against the listed copies", cases, partial(recover_follows_definition, rng=rng))
    yield rivals_follow_definitions(rng)
    yield sampled_walks(rng)
    yield walks_beside_unfolding(n, trials, rng)


# Theorem 1.4 is followed along v = 1/c⁴. Then c = n^(−1/24) means n = v⁶, and c = n^(−1/16) means n = v⁴.

MORE_WIDTHS = (*WIDTHS, 45, 65)  # at c = n^(−1/16) the limit comes more slowly


def checked_widths(widths: Sequence[int]) -> list[int]:
    """The standard widths and the given ones, if the trade-off can be followed along them."""
    for v in widths:
        if v % 2 == 0 or v < min(WIDTHS):
            raise ValueError(f"the trade-off is followed along odd widths from {min(WIDTHS)} on, not {v}")
    return sorted({*WIDTHS, *widths})


def short_paths(v: int) -> float:
    """What the shortest shared paths add to the ratio of moments, at c⁴ = 1/v and n = v⁶.

    Two vertices of a level stay together in a layer with chance 1/(2v − 1). So the edge at the root gives 1/(c²√n), a
    last edge (u, w, w) gives (v/(2v − 1))² times that, and each pair of edges from the root a factor 1/(2c⁴(2v − 1)²).
    """
    together = 1 / (2 * v - 1)
    root_edge = v**-2.5
    last_edge = (v * together) ** 2 * root_edge
    two_edges = v * together**2 / 2
    return root_edge + last_edge + two_edges / (1 - two_edges)


def loss_comes_from_short_paths(v: int) -> Iterator[Comparison]:
    """Those paths are the lower end of the bracket to 1%, and half of its upper end at least. 4^ℓ is about 16n."""
    paths = short_paths(v)
    yield close(trade_off(v, build=levels.recovery).low - 1, paths, tolerance=0.01)
    yield at_most(correlation_if_wide(v), 1 / (1 + paths))
    yield at_least(correlation_if_wide(v), 1 / (1 + 2 * paths))
    yield 16 * v**6 <= 4 ** trade_off_length(v**6) < 64 * v**6


def trade_off_table(widths: Sequence[int]) -> Table:
    """Both bounds at each width."""
    rows = []
    for v in widths:
        n, c = v**6, v**-0.25
        low, high = trade_off(v, build=levels.recovery)
        rows.append([n, round(c, 3), v, trade_off_length(n), round(1 / high, 4), round(1 / low, 4)])
    columns = ["n", "c", "width", "length", "at least", "at most"]
    return Table("The squared correlation at c = n^(-1/24)", columns, rows)


TIME_AT_LARGE_C = Reading(
    printed=r"The time is $n^{O(1/c^4)}$.",
    read_as=r"$n^{O(1 + 1/c^4)}$, which differs only for a large $c$.",
    because="The theorem extends Theorem 1.3 to small $c$, and the width is at least 1.",
)


@tensor_claim(
    "theorem-1.4",
    title="Trading time for signal",
    location="Section 1.1; appendix B.4",
    statement=r"""For $c \ge n^{-1/8 + \Omega(1)}$ and $\lambda \ge c n^{-3/4}$, any correlation $\delta < 1$ can be
    reached in time $n^{O(1/c^4)}$.""",
    hypotheses=MODEL + " Here $p = 3$.",
    finite_form=r"""Take $c = n^{-1/24}$, width $v = 1/c^4$, length $2 + \log_4 n$ and a $\pm 1$ spike. Two transfer
    matrices bracket the exact squared correlation, and the lower end tends to 1; so it does, more slowly, at
    $c = n^{-1/16}$. The bracket is itself checked against exact moments, and the vector that recover returns at width
    3 against the listed copies. Lemma B.19 takes a Gaussian spike. The time $n^{O(v)}$ is that of Lemma B.21.""",
    depends=("lemma-B.19", "lemma-B.21"),
    asymptotic=True,
    main=True,
    full={"width": (*WIDTHS, 45, 65, 101), "length": (3, 4, 6, 10, 20), "exact_width": (1, 3)},
    most={"width": 251, "length": 45, "exact_width": 3},
)
def theorem_1_4(
    rng: np.random.Generator,
    width: tuple[int, ...] = WIDTHS,
    length: tuple[int, ...] = (3, 8),
    exact_width: tuple[int, ...] = (1,),
) -> Iterator[object]:
    long_ones, wide_ones = grid(order=[3], length=length), grid(order=[3], length=[2], width=exact_width)
    yield on_known_ratios([*long_ones, *wide_ones, SMALLEST_WIDE], open_families)

    widths = checked_widths(width)
    tends_to_1 = partial(limit, to=1, within=0.02, name="1/c⁴")
    yield tends_to_1("The squared correlation, from below", correlation_if_wide, widths)
    yield exhaustive("What it lacks is about 1/(8v)", grid(v=WIDTHS[2:]), loss_comes_from_short_paths, kind="limit")
    yield tends_to_1("The same at c = n^(-1/16)", partial(correlation_if_wide, power=4), MORE_WIDTHS, within=0.1)
    rejected = tends_to_1("Width 1/c³, even from above", correlation_if_narrow, WIDTHS)
    yield control(rejected.with_sides("an upper bound on the squared correlation", "the claimed limit"))
    yield eighth_root_is_the_limit(levels.recovery)

    one_wide_layer = est.tensor_recovery(order=3, length=1, width=3)
    yield sampled_signal("The mean of ⟨P, x⟩ at width 3", one_wide_layer, n=SAMPLED_N, rng=rng)
    cases = grid(order=[3], length=[1], width=[3], deviation=DEVIATIONS[:1])
    yield exhaustive("recover at width 3", cases, partial(recover_follows_definition, rng=rng))
    yield trade_off_table(widths)
    yield WIDEST_TRADE_OFF, TIME_AT_LARGE_C
