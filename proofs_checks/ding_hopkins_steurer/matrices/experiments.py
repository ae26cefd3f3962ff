"""Appendix A.7: the four panels of Figure 2."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from math import sqrt
from typing import Any

import numpy as np

import estimators as est
from estimators.core.inputs import Array
from verify.harness import (
    Figure,
    Note,
    Panel,
    Series,
    close,
    control,
    exhaustive,
    grid,
    interval,
    mean_above,
    mean_below,
)

from ..support.matrices.setting import matrix_claim, need
from ..support.matrices.trials import method, overlaps

Runs = Mapping[float, Mapping[str, Array]]  # for each point of a panel, each method's overlaps

PCA, SAW, NBW, CLIP = "PCA", "self-avoiding", "non-backtracking", "truncation"
DEGREES = (0.1, 0.2, 0.4, 1, 3, 8)
DEGREES_C = (0.05, 0.1, 0.2, 1, 5)
SNRS = (1.2, 1.3, 1.4, 1.5, 1.6)


def lead(runs: Runs, winner: str, loser: str, up_to: float = np.inf) -> Array:
    """The paired differences in overlap, over the points up to a given one."""
    return np.concatenate([run[winner] - run[loser] for point, run in runs.items() if point <= up_to])


def scaled_threshold(n: int) -> float:
    """The same share of the large noise entries, at d = 30, as 5 is at n = 2000."""
    return 5 * sqrt((n - 30) / (2000 - 30))


def panel(title: str, xlabel: str, runs: Runs, snrs: Sequence[float]) -> Panel:
    points, series = list(runs), []
    for name in runs[points[0]]:
        low, high = zip(*(interval(run[name]) for run in runs.values()), strict=True)
        series.append(Series(name, points, [run[name].mean() for run in runs.values()], low, high))
    series.append(Series("1 − 1/snr²", points, [1 - 1 / snr**2 for snr in snrs], dashed=True))
    return Panel(title, xlabel, "mean overlap", series, log_x=xlabel == "d")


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
    need("n", n, 100)
    need("largest", largest, 160)
    need("loss", loss, 0)

    def run(methods: Any, n: int, snr: float, noise: Any) -> Mapping[str, Array]:
        return overlaps(methods, n=n, snr=snr, noise=noise, prior="gaussian", trials=trials, rng=rng)

    def mixture(n: int, d: int) -> Iterator[object]:
        W, odd = est.spiked_matrix(n, 0, est.MixtureA7(d), rng=rng)[0], np.indices((n, n)).sum(axis=0) % 2 == 1
        yield close(W[odd], np.where(W[odd] < 0, -sqrt((n - d) / d), sqrt(d / (n - d))))
        yield len(np.unique(W[~odd])) == np.count_nonzero(np.triu(~odd))

    yield exhaustive(
        "The mixture is Example A.5 where i + j is odd, and continuous elsewhere", grid(n=[9, 20], d=[1, 4]), mixture
    )

    panels = []
    methods = {
        NBW: method("nonbacktracking", length=nonbacktracking[0]),
        SAW: method("saw", length=length),
        PCA: method("pca"),
    }
    for label, name, noise in [("(a)", "Example A.6", est.ExampleA6), ("(b)", "the mixture", est.MixtureA7)]:
        runs = {d: run(methods, n, 1.5, noise(d)) for d in DEGREES}
        yield mean_above(
            f"{label} Non-backtracking walks are no worse than self-avoiding ones",
            lead(runs, NBW, SAW),
            -loss,
            bounds=(-1, 1),
        )
        for walks in (NBW, SAW):
            yield mean_above(
                f"{label} {walks.capitalize()} walks beat PCA for d ≤ 0.4",
                lead(runs, walks, PCA, 0.4),
                ahead,
                bounds=(-1, 1),
            )
        yield control(mean_above(f"{label} PCA beats the walks", lead(runs, PCA, SAW, 0.4), 0, bounds=(-1, 1)))
        panels.append(panel(f"{label} {name}, n = {n}, snr 1.5", "d", runs, [1.5] * len(runs)))

    methods = {NBW: method("nonbacktracking", length=nonbacktracking[-1]), PCA: method("pca")}
    runs = {d: run(methods, 2 * n, 1.1, est.ExampleA5(d)) for d in DEGREES_C}
    yield mean_above("(c) Non-backtracking walks beat PCA for d ≤ 0.2", lead(runs, NBW, PCA, 0.2), 0.05, bounds=(-1, 1))
    panels.append(panel(f"(c) Example A.5, n = {2 * n}, snr 1.1", "d", runs, [1.1] * len(runs)))

    tau = scaled_threshold(largest)
    methods = {NBW: method("nonbacktracking"), CLIP: method("truncation", threshold=tau), PCA: method("pca")}
    runs = {snr: run(methods, largest, snr, est.ExampleA6(30)) for snr in SNRS}
    yield mean_below("(d) Truncation fails", np.concatenate([run[CLIP] for run in runs.values()]), 0.25)
    yield mean_above("(d) Non-backtracking walks beat it", lead(runs, NBW, CLIP), 0.1, bounds=(-1, 1))
    panels.append(panel(f"(d) Example A.6, n = {largest}, d = 30, τ = {tau:.2g}", "snr", runs, SNRS))

    def over_truncation(d: float, tau: float) -> Array:
        rivals = {SAW: method("saw", length=length), CLIP: method("truncation", threshold=tau)}
        return lead({repeat: run(rivals, n, 1.5, est.ExampleA6(d)) for repeat in range(3)}, SAW, CLIP)

    beats = partial(mean_above, bounds=(-1, 1))
    yield beats("Self-avoiding walks beat truncation at d = 30", over_truncation(30, scaled_threshold(n)), ahead)
    yield control(beats("At d = 0.4 and τ = 5 too", over_truncation(0.4, 5), 0))

    yield Figure(
        "Figure 2, rerun",
        f"Mean overlap over {trials} trials a point, with 95% intervals that hold at any sample size. The dashed "
        f"line is the limit of PCA under Gaussian noise. Self-avoiding walks have length {length}; "
        f"non-backtracking ones {nonbacktracking[0]} in (a) and (b), {nonbacktracking[-1]} in (c), and as long as it "
        "takes to settle in (d).",
        panels,
        featured=True,
    )
    yield Note(
        """Both walk matrices are evaluated exactly here, where the paper samples colorings. The lead over PCA belongs
        to small $d$: by $d = 8$ the three methods are alike. The lead over truncation belongs to
        large $d$: at $d = 0.4$, clipping at 5 removes nearly all of the noise and beats the walks. Only the caption
        could be compared, not the plotted points."""
    )
