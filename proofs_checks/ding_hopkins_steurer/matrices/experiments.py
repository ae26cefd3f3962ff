"""Appendix A.7: the four panels of Figure 2."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from math import inf, sqrt
from typing import Any

import numpy as np

import estimators as est
from estimators.core.inputs import Array
from verify.harness import (
    Comparison,
    Evidence,
    Figure,
    Note,
    Panel,
    Reading,
    Series,
    Untested,
    close,
    control,
    equal,
    exhaustive,
    grid,
    mean_above,
    mean_below,
)
from verify.trials import Ensemble, Estimator, method, overlaps

from ..support.matrices.draws import pure_noise
from ..support.matrices.setting import matrix_claim, need
from ..support.matrices.truncation import example_a_5_values, large_value
from .pca import limiting_overlap

Runs = Mapping[float, Mapping[str, Array]]  # for each point of a panel, each method's overlaps

PCA, SAW, NBW, CLIP = "PCA", "self-avoiding", "non-backtracking", "truncation"
METHOD_OF = {PCA: "pca", SAW: "saw", NBW: "nonbacktracking", CLIP: "truncation"}

# The paper's settings, and points within its ranges.
SNR_AB, DEGREES_AB = 1.5, (0.1, 0.2, 0.4, 1, 3, 8)
SNR_C, DEGREES_C = 1.1, (0.05, 0.1, 0.2, 1, 5)
DEGREE_D, SNRS_D = 30, (1.2, 1.3, 1.4, 1.5, 1.6)
N_D, TAU_D = 2000, 5

# In the quick profile the walks lead by about 0.4 in (c) and in (d), and truncation's mean overlap is about 0.04.
AHEAD_C = 0.05
AHEAD_D = 0.1
FAILS = 0.25
REPEATS = 3  # the comparison with truncation has a single point, and as many trials as the three smallest d of (a)


def mixture_is_as_described(n: int, d: int, *, rng: np.random.Generator) -> Iterator[Comparison | bool]:
    """In a draw of the mixture, the entries with i + j odd are Example A.5's, and the others are Gaussian."""
    W = pure_noise(n, est.MixtureA7(d), rng)
    i, j = np.indices((n, n))
    odd = (i + j) % 2 == 1
    yield close(W[odd], example_a_5_values(W[odd], n, d))
    independent_even_entries = np.count_nonzero(np.triu(~odd))
    yield equal(len(np.unique(W[~odd])), independent_even_entries)
    yield est.MixtureA7(d).law_at((1, 3), x=np.ones(n)) == est.Gaussian()


def scaled_threshold(n: int) -> float:
    """τ = 5 √((n − 30) / (2000 − 30)): the same share of the large noise entries, at d = 30, as 5 is at n = 2000."""
    return TAU_D * sqrt((n - DEGREE_D) / (N_D - DEGREE_D))


def threshold_keeps_its_share(n: int) -> Comparison:
    """τ over a large noise entry is the same at n as in the paper."""
    return close(scaled_threshold(n) / large_value(n, DEGREE_D), TAU_D / large_value(N_D, DEGREE_D))


def compare(
    methods: Mapping[str, Estimator], *, n: int, snr: float, noise: Any, trials: int, rng: np.random.Generator
) -> dict[str, Array]:
    """Each method's overlaps at one point, all on the same instances, with a Gaussian x."""
    return overlaps(methods, Ensemble(n=n, snr=snr, noise=noise, prior="gaussian"), trials=trials, rng=rng)


Compare = Callable[..., dict[str, Array]]  # `compare`, with its trials and its generator given


def run_a_or_b(run: Compare, noise: Callable[[float], Any], *, n: int, length: int, nonbacktracking: int) -> Runs:
    """Panels (a) and (b): both kinds of walks and PCA, against d."""
    methods = {
        NBW: method("nonbacktracking", length=nonbacktracking),
        SAW: method("saw", length=length),
        PCA: method("pca"),
    }
    return {d: run(methods, n=n, snr=SNR_AB, noise=noise(d)) for d in DEGREES_AB}


def run_c(run: Compare, *, n: int, nonbacktracking: int) -> Runs:
    """Panel (c): non-backtracking walks and PCA under Example A.5, against d."""
    methods = {NBW: method("nonbacktracking", length=nonbacktracking), PCA: method("pca")}
    return {d: run(methods, n=n, snr=SNR_C, noise=est.ExampleA5(d)) for d in DEGREES_C}


def run_d(run: Compare, *, n: int) -> Runs:
    """Panel (d): non-backtracking walks, truncation and PCA under Example A.6, against snr."""
    methods = {
        NBW: method("nonbacktracking"),
        CLIP: method("truncation", threshold=scaled_threshold(n)),
        PCA: method("pca"),
    }
    return {snr: run(methods, n=n, snr=snr, noise=est.ExampleA6(DEGREE_D)) for snr in SNRS_D}


def pooled(runs: Runs, name: str, up_to: float = inf) -> Array:
    """One method's overlaps, over the points up to a given one."""
    return np.concatenate([found[name] for point, found in runs.items() if point <= up_to])


def lead(runs: Runs, name: str, *, over: str, up_to: float = inf) -> Array:
    """One method's overlap less another's, instance by instance, over the points up to a given one."""
    return pooled(runs, name, up_to) - pooled(runs, over, up_to)


def lead_over_truncation(run: Compare, *, n: int, length: int, d: float, tau: float) -> Array:
    """The lead of self-avoiding walks over truncation at τ, under Example A.6 at the snr of (a)."""
    methods = {SAW: method("saw", length=length), CLIP: method("truncation", threshold=tau)}
    runs: Runs = {repeat: run(methods, n=n, snr=SNR_AB, noise=est.ExampleA6(d)) for repeat in range(REPEATS)}
    return lead(runs, SAW, over=CLIP)


def exceeds(title: str, leads: Array, margin: float) -> Evidence:
    """The mean of the leads, each between −1 and 1, exceeds the margin."""
    return mean_above(title, leads, margin, bounds=(-1, 1), called="the mean lead in overlap")


def caption_a_or_b(label: str, runs: Runs, *, loss: float, ahead: float) -> Iterator[Evidence]:
    """Non-backtracking walks lose at most `loss` to self-avoiding ones, and at small d both lead PCA by `ahead`."""
    title = f"{label} Non-backtracking walks are no worse than self-avoiding ones"
    yield exceeds(title, lead(runs, NBW, over=SAW), -loss)
    yield control(exceeds(f"{label} They are better, by as much as they may lose", lead(runs, NBW, over=SAW), loss))
    at_small_d = partial(lead, runs, up_to=0.4)
    yield exceeds(f"{label} Non-backtracking walks beat PCA for d ≤ 0.4", at_small_d(NBW, over=PCA), ahead)
    yield exceeds(f"{label} Self-avoiding walks beat PCA for d ≤ 0.4", at_small_d(SAW, over=PCA), ahead)
    yield control(exceeds(f"{label} There PCA is no worse than the walks", at_small_d(PCA, over=SAW), -ahead))


def caption_c(label: str, runs: Runs) -> Iterator[Evidence]:
    """At small d, non-backtracking walks lead PCA."""
    at_small_d = partial(lead, runs, up_to=0.2)
    yield exceeds(f"{label} Non-backtracking walks beat PCA for d ≤ 0.2", at_small_d(NBW, over=PCA), AHEAD_C)
    yield control(exceeds(f"{label} There PCA is no worse than the walks", at_small_d(PCA, over=NBW), -AHEAD_C))


def caption_d(label: str, runs: Runs) -> Iterator[Evidence]:
    """Truncation fails on instances where non-backtracking walks do not."""
    yield mean_below(f"{label} Truncation fails", pooled(runs, CLIP), FAILS)
    yield control(
        mean_below(
            f"{label} So do non-backtracking walks, on the same instances",
            pooled(runs, NBW),
            FAILS,
            called="the mean overlap",
        )
    )
    yield exceeds(f"{label} Non-backtracking walks beat truncation", lead(runs, NBW, over=CLIP), AHEAD_D)


def curves(runs: Runs, snrs: Sequence[float]) -> list[Series]:
    """Each method's mean overlap at each point, and the limit of PCA under Gaussian noise at the points' `snrs`."""
    points = list(runs)
    names = runs[points[0]]
    sampled = [Series.of_means("", points, [runs[at][key] for at in points], subject=METHOD_OF[key]) for key in names]
    return [*sampled, Series("1 − 1/snr²", points, [limiting_overlap(snr) for snr in snrs], dashed=True)]


def against_d(title: str, runs: Runs, snr: float) -> Panel:
    """A panel whose points are values of d, all at one snr."""
    xlabel = "d: smaller is heavier-tailed"
    return Panel(f"{title}, snr {snr}", xlabel, "mean overlap", curves(runs, [snr] * len(runs)), log_x=True)


def rerun(
    panels: Sequence[Runs], *, n: int, largest: int, length: int, nonbacktracking: Sequence[int], trials: int
) -> Figure:
    """The four panels, as the paper draws them."""
    in_a, in_b, in_c, in_d = panels
    title_d = f"(d) Noise of Example A.6, n = {largest}, d = {DEGREE_D}, τ = {scaled_threshold(largest):.2g}"
    curves_d = curves(in_d, SNRS_D)
    mean = {curve.subject: f"{np.mean(curve.y):.2f}" for curve in curves_d}
    return Figure(
        "The paper's Figure 2, rerun",
        f"Mean overlap over {trials} trials a point, with 95% intervals that hold at any sample size. The dashed "
        f"line is the limit of PCA under Gaussian noise. Self-avoiding walks have length {length}; "
        f"non-backtracking ones {nonbacktracking[0]} in (a) and (b), {nonbacktracking[-1]} in (c), and as long as it "
        "takes to settle in (d). The walks' lead over PCA is at small d, and fades as d grows. In (d) the mean overlap "
        f"is {mean['nonbacktracking']} for the walks, {mean['pca']} for PCA and {mean['truncation']} for truncation.",
        [
            against_d(f"(a) Noise of Example A.6, n = {n}", in_a, SNR_AB),
            against_d(f"(b) Mixed noise, n = {n}", in_b, SNR_AB),
            against_d(f"(c) Noise of Example A.5, n = {2 * n}", in_c, SNR_C),
            Panel(title_d, "snr", "mean overlap", curves_d),
        ],
        featured=True,
    )


def need_sizes(*, n: int, largest: int, nonbacktracking: Sequence[int], loss: float, ahead: float) -> None:
    """Refuse matrices smaller than the quick profile's, a negative margin, and a length that no panel would use."""
    need("n", n, least=100)
    need("largest", largest, least=160)
    need("loss", loss, least=0)
    need("ahead", ahead, least=0)
    if len(nonbacktracking) > 2:
        raise ValueError("nonbacktracking takes a length for (a) and (b) and one for (c), or one for all three")


THE_SETTINGS = Untested(
    what=r"The lengths 7, 10 and 17, and the level $\tau = 5$",
    because="""They are settings of the experiment, which the full profile reruns. The caption does not say that
        their neighbors would do worse, and they are not compared with them.""",
)

READINGS = (
    Reading(
        printed="Self-avoiding walks do better than truncation in the experiments.",
        read_as="They do so under noise for which truncation fails, as in panel (d).",
        because=r"""The sentence names no $d$ or $\tau$, and (d) is the only panel whose caption has truncation. A
            control shows that the lead is not general: at $d = 0.4$, clipping at 5 removes nearly all of the noise and
            beats the walks.""",
    ),
    Reading(
        printed="In (a) and (b), both kinds of walks far outdo PCA.",
        read_as=r"They do so at small $d$. The checks take $d \le 0.4$.",
        because=r"""The text points to small $d$ as the heavy-tailed end of the range. By $d = 8$ the three methods are
            alike.""",
    ),
)

WHAT_IS_COMPARED = Note(
    """Both walk matrices are evaluated exactly here, where the paper samples colorings. Only the caption could be
    compared, not the plotted points."""
)


@matrix_claim(
    "figure-2",
    title="The experiments",
    location="Appendix A.7",
    statement=r"""(a, b) Under Example A.6 and under the mixture with Gaussian entries, non-backtracking walks of length
        10 do no worse than self-avoiding walks of length 7, and both far outdo PCA. (c) Under Example A.5,
        non-backtracking walks of length 17 can do much better than PCA. (d) Under Example A.6, truncation at $\tau = 5$
        can fail badly. The text adds that self-avoiding walks outdo truncation.""",
    hypotheses=r"""$x$ is Gaussian. (a, b) $n = 200$, snr 1.5, $0.1 \le d \le 8$. (c) $n = 400$, snr 1.1,
        $0.05 \le d \le 5$. (d) $n = 2000$, $d = 30$, snr from 1.2 to 1.6. Twenty trials a point.""",
    finite_form=r"""Paired differences of overlap, pooled over a panel. The full profile has the paper's sizes
        and trials. There “no worse” allows a mean loss of 0.12, and the lead over PCA on the three smallest $d$ must
        exceed 0.15 in (a) and (b), and 0.05 in (c): about what so few trials resolve under any seed. The quick one has
        smaller matrices and shorter walks, scales $\tau$ with the large noise entries, allows a loss of 0.15, and asks
        for a lead of 0.1 in (a) and (b). Self-avoiding walks meet truncation under the noise of (d), at the size of
        (a).""",
    depends=("example-A.5", "example-A.6", "section-A.5", "fact-A.9"),
    slow=True,
    full={
        "n": 200,
        "length": 7,
        "nonbacktracking": (10, 17),
        "largest": 2000,
        "trials": 20,
        "loss": 0.12,
        "ahead": 0.15,
    },
    most={"n": 300, "length": 8, "nonbacktracking": 20, "largest": 2000, "trials": 500, "loss": 1, "ahead": 0.15},
)
def figure_2(
    rng: np.random.Generator,
    n: int = 100,
    length: int = 5,
    nonbacktracking: tuple[int, ...] = (7, 7),
    largest: int = 160,
    trials: int = 25,
    loss: float = 0.15,
    ahead: float = 0.1,
) -> Iterator[object]:
    need_sizes(n=n, largest=largest, nonbacktracking=nonbacktracking, loss=loss, ahead=ahead)
    title = "The mixture is Example A.5 where i + j is odd, and Gaussian elsewhere"
    yield exhaustive(title, grid(n=[9, 20], d=[1, 4]), partial(mixture_is_as_described, rng=rng))
    yield exhaustive("τ scales with the large entries", grid(n=[largest, N_D]), threshold_keeps_its_share)
    run = partial(compare, trials=trials, rng=rng)
    in_a = run_a_or_b(run, est.ExampleA6, n=n, length=length, nonbacktracking=nonbacktracking[0])
    in_b = run_a_or_b(run, est.MixtureA7, n=n, length=length, nonbacktracking=nonbacktracking[0])
    yield caption_a_or_b(f"(a) n = {n}:", in_a, loss=loss, ahead=ahead)
    yield caption_a_or_b(f"(b) n = {n}:", in_b, loss=loss, ahead=ahead)
    in_c = run_c(run, n=2 * n, nonbacktracking=nonbacktracking[-1])
    yield caption_c(f"(c) n = {2 * n}:", in_c)
    in_d = run_d(run, n=largest)
    yield caption_d(f"(d) n = {largest}:", in_d)

    walks_lead = partial(lead_over_truncation, run, n=n, length=length)
    title = f"Self-avoiding walks beat truncation at d = 30 (n = {n})"
    yield exceeds(title, walks_lead(d=30, tau=scaled_threshold(n)), ahead)
    yield control(exceeds(f"At d = 0.4 and τ = 5 too (n = {n})", walks_lead(d=0.4, tau=5), 0))
    panels = [in_a, in_b, in_c, in_d]
    yield rerun(panels, n=n, largest=largest, length=length, nonbacktracking=nonbacktracking, trials=trials)
    yield READINGS, WHAT_IS_COMPARED, THE_SETTINGS
