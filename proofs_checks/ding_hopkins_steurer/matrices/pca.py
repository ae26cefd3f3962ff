"""Appendix A.4: the top eigenvalue and eigenvector of a spiked matrix."""

from collections.abc import Iterator
from fractions import Fraction
from math import exp, sqrt
from typing import Any

import numpy as np
from scipy.stats import binom

import estimators as est
from verify import strategies
from verify.harness import (
    Figure,
    Note,
    Panel,
    Series,
    at_least,
    at_most,
    close,
    control,
    erratum,
    exhaustive,
    fuzz,
    grid,
    interval,
    limit,
    mean_above,
    mean_below,
)

from ..support.matrices.setting import SIZES, matrix_claim, need
from ..support.matrices.trials import integer_matrix, method, overlaps
from ..support.matrices.truncation import outlier_norm, rare_outliers


@matrix_claim(
    "theorem-A.7",
    title="The top eigenvalue, and the thresholds for PCA",
    location="Appendix A.4, restating a cited result; section 1",
    statement=r"""With high probability $\lambda_{\max}(Y) \ge (1 - o(1)) (\lambda n + 1 / \lambda)$. The introduction
        adds that with five bounded moments recovery is impossible for $\lambda \sqrt{n} < 1$, and PCA succeeds for
        $\lambda \sqrt{n} > 1$; with four, for $\lambda \sqrt{n} > 2$.""",
    hypotheses=r"$\|x\|^2 = n$; the noise is i.i.d. with mean 0, variance $\sigma^2 \le 1$ and a bounded fifth moment.",
    finite_form=r"""With $\theta = \lambda \sqrt{n}$, most samples of $\lambda_{\max} / \sqrt{n}$ lie within 10% of
        $\theta + \sigma^2 / \theta$ if $\theta > \sigma$, and of $2 \sigma$ otherwise. PCA's mean overlap is set
        against $1 - 1 / \theta^2$.""",
    asymptotic=True,
    full={"n": 800, "trials": 60},
    most={"n": 1500, "trials": 5000},
)
def theorem_a_7(rng: np.random.Generator, n: int = 150, trials: int = 50) -> Iterator[object]:
    need("n", n, 150)

    def sample(snr: float, sigma: float = 1, noise: str = "gaussian") -> tuple[Any, Any]:
        Ys, xs = est.spiked_matrix(n, snr / sigma, noise, rng=rng, size=trials)
        found = [est.recover(sigma * Y, "pca") for Y in Ys]
        values = np.array([one.diagnostics["eigenvalue"] for one in found]) / sqrt(n)
        return values, np.array([est.overlap(one, x) for one, x in zip(found, xs, strict=True)])

    def near(values: Any, target: float) -> Any:
        return abs(values / target - 1) < 0.1

    snrs = (0.5, 1.0, 1.5, 2.0, 3.0)
    runs = {snr: sample(snr) for snr in snrs}
    quiet = sample(1.5, sigma=0.5, noise="rademacher")[0]
    yield mean_above("At snr 2 and variance 1, the printed value", near(runs[2][0], 2.5), 0.5)
    yield mean_above(
        "The same under Student's t with 8 degrees of freedom", near(sample(2, 1, "student-t(8)")[0], 2.5), 0.5
    )
    yield erratum(
        "statement",
        "substantive",
        printed=r"For entries of variance bounded by 1, $\lambda_{\max}(Y) \ge (1 - o(1)) (\lambda n + 1 / \lambda)$.",
        corrected=r"For variance $\sigma^2$ it is $\lambda n + \sigma^2 / \lambda$.",
        effect=r"""None on the main theorems. Theorem A.4 applies it to truncated noise, whose variance is below 1, and
            survives: it needs only the gap above the noise's top eigenvalue $2 \sigma \sqrt{n}$, which is
            $(\theta - \sigma)^2 \sqrt{n} / \theta$ and widens as $\sigma$ falls.""",
        refutation=limit(
            "With W = 0 and snr 2, the top eigenvalue λn over the printed bound",
            lambda n: (lam := Fraction(2, round(sqrt(n)))) * n / (lam * n + 1 / lam),
            SIZES,
            to=1,
            within=0.01,
        ),
        repair=mean_above("At snr 1.5 and σ = 1/2, the corrected value", near(quiet, 1.5 + 0.25 / 1.5), 0.5),
    )
    yield control(mean_above("At σ = 1/2, the printed value", near(quiet, 1.5 + 1 / 1.5), 0.5))
    yield erratum(
        "statement",
        "substantive",
        printed=r"For $Y = \lambda x x^\top + W$, $\lambda_{\max}(Y) \ge (1 - o(1)) (\lambda n + 1 / \lambda)$.",
        corrected=r"""No condition on $\lambda$ is stated, and it needs $\lambda \sqrt{n} \ge \sigma$.
            Below that the top eigenvalue is
            $(2 + o(1)) \sigma \sqrt{n}$.""",
        effect=r"None: it is used only for $\lambda \sqrt{n} > 1$.",
        refutation=limit(
            "With W = ±1 and λ = 1/n², the largest possible eigenvalue λn + n over the printed bound",
            lambda n: (Fraction(1, n) + n) / (Fraction(1, n) + n**2),
            SIZES,
            to=1,
            within=0.01,
        ),
        repair=mean_above("At snr 1/2, the edge of the noise", near(runs[0.5][0], 2), 0.5),
    )
    yield control(mean_above("At snr 1/2, the printed value", near(runs[0.5][0], 2.5), 0.5))

    yield mean_above("PCA recovers at snr 1.5", runs[1.5][1], 0.25)
    yield mean_above("At snr 3 its overlap exceeds 1 - 2/snr, as Lemma A.8 gives", runs[3][1], 1 / 3)
    yield mean_below("Under Gaussian noise it fails at snr 1/2", runs[0.5][1], 0.35)

    def hidden(n: int, snr: float) -> object:
        Y, x = est.spiked_matrix(n, snr, "rademacher", rng=rng)
        return at_most(round(est.overlap(est.recover(Y - np.sign(Y), "pca"), x), 9), 0.99)

    def likelihood_ratio_squared(n: int, snr: float = 0.5) -> float:
        """Its mean under pure Gaussian noise above the diagonal, for a uniform x of signs."""
        agree = np.arange(n + 1)
        return float(np.exp(binom.logpmf(agree, n, 0.5) + snr**2 / (2 * n) * ((2 * agree - n) ** 2 - n)).sum())

    yield erratum(
        "statement",
        "substantive",
        printed=r"""With five bounded moments, recovery is information-theoretically impossible for
            $\lambda \sqrt{n} < 1$.""",
        corrected=r"""This sentence of section 1 is true of Gaussian noise, as section 1.1 says. Other laws can be
            easier: under noise $\pm 1$,
            subtracting the sign of each entry leaves $\lambda x x^\top$ exactly, however small $\lambda$ is.""",
        effect="None: the threshold of Theorem 1.2 is optimal over its class of laws, which includes the Gaussian.",
        refutation=exhaustive(
            "Under noise ±1, the overlap of PCA on Y − sign(Y) falls short of 1", grid(n=[4], snr=[0.1]), hidden
        ),
        repair=limit(
            "Under Gaussian noise at snr 1/2, the second moment of the likelihood ratio stays bounded",
            likelihood_ratio_squared,
            [10, 30, 100, 300, 1000, 3000],
            to=exp(-1 / 8) / sqrt(1 - 1 / 4),
            within=1e-3,
        ),
    )
    norms = np.abs(np.linalg.eigvalsh(est.spiked_matrix(n, 0, "student-t(5)", rng=rng, size=trials)[0])).max(axis=1)
    yield erratum(
        "statement",
        "substantive",
        printed=r"""If $E |W_{ij}|^4 \le O(1)$, then $E \|W\| \le 2 \sqrt{n}$, so PCA estimates $x$ when
            $\lambda \sqrt{n} > 2$.""",
        corrected=r"""This sentence of section 1 is true, with $2 + o(1)$, of one fixed law, which may be what is meant.
            A law that depends on $n$, as the paper's examples do, needs more, such as a bounded fifth moment. Take
            signs, but $\pm 4 \sqrt{n}$ with probability $10 / n^2$, rescaled to variance 1: the fourth moment is at
            most 2561, and $\|W\| \ge (4 - o(1)) \sqrt{n}$ with a probability that tends to $1 - e^{-5}$.""",
        effect="None: the sentence is background, and no proof uses it.",
        refutation=limit("For that law, a lower bound on E‖W‖/√n", outlier_norm, SIZES, to=2, within=1),
        repair=mean_above(
            "Under one fixed law with no fifth moment, the norm is near 2√n", near(norms / sqrt(n), 2), 0.5
        ),
    )

    def fourth_moment(n: int) -> object:
        law = rare_outliers(n)
        fourth = sum(p * atom**4 for atom, p in zip(law.atoms, law.probabilities, strict=True))
        return at_most(fourth * law.scale_squared**2, 2561)

    yield exhaustive(
        "The law with rare outliers has a bounded fourth moment", grid(n=SIZES), fourth_moment, kind="limit"
    )
    yield limit("Its bound on E‖W‖/√n tends to 4(1 − e^-5)", outlier_norm, SIZES, to=4 * (1 - exp(-5)), within=1e-6)
    spoiled = overlaps({"pca": method("pca")}, n=400, snr=2.2, noise=rare_outliers(400), trials=40, rng=rng)["pca"]
    yield mean_below("Under it PCA fails at snr 2.2 and n = 400", spoiled, 0.45)

    low, high = zip(*(interval(runs[snr][1]) for snr in snrs), strict=True)
    fine = np.linspace(0.5, 3, 26)
    yield Figure(
        "The transition of PCA",
        f"Gaussian noise, n = {n}, {trials} trials a point, with 95% intervals for the overlap.",
        [
            Panel(
                "Top eigenvalue",
                "snr",
                "eigenvalue / √n",
                [
                    Series("sampled", snrs, [runs[snr][0].mean() for snr in snrs]),
                    Series("printed bound", list(fine), list(fine + 1 / fine), dashed=True),
                ],
            ),
            Panel(
                "Top eigenvector",
                "snr",
                "overlap",
                [
                    Series("sampled", snrs, [runs[snr][1].mean() for snr in snrs], low, high),
                    Series("1 − 1/snr²", list(fine), list(np.maximum(1 - 1 / fine**2, 0)), dashed=True),
                ],
            ),
        ],
    )
    yield Note("The errata concern the paper's restatement. The result that it cites was not consulted.")


@matrix_claim(
    "lemma-A.8",
    title="From an eigenvalue gap to an overlap",
    location="Appendix A.4",
    statement=r"""If the top eigenvalue of $N = \gamma x x^\top + M$ exceeds that of $M$ by $\Omega(n \gamma)$, then its
        unit eigenvector $\xi$ has $\langle \xi, x \rangle^2 = \Omega(n)$.""",
    hypotheses=r"$M$ is symmetric, $\gamma > 0$ and $\|x\|^2 = n$.",
    finite_form=r"""$\gamma \langle \xi, x \rangle^2 \ge \lambda_{\max}(N) - \lambda_{\max}(M)$, up to rounding of
        $10^{-9} \|N\|_F$, with $\xi$ from PCA and the eigenvalues from an independent solver.""",
    full={"n": (2, 3, 5, 8, 30, 100, 350), "examples": 500},
    most={"n": 2000, "examples": 10_000},
)
def lemma_a_8(rng: np.random.Generator, n: tuple[int, ...] = (2, 3, 5, 8, 30), examples: int = 40) -> Iterator[object]:
    def bound(M: Any, x: Any, gamma: float, top: Any = lambda N: est.recover(N, "pca").vector) -> object:
        N = gamma * np.outer(x, x) + M
        gap = np.linalg.eigvalsh(N)[-1] - np.linalg.eigvalsh(M)[-1]
        return at_least(float(gamma * (top(N) @ x) ** 2), float(gap - 1e-9 * np.linalg.norm(N)))

    def drawn(n: int, gamma: float, shift: float) -> object:
        return bound(integer_matrix(n, rng) / 1e4 + shift * np.eye(n), rng.choice([-1.0, 1.0], n), gamma)

    def under(noise: Any, x: Any) -> object:
        x = np.array(x, dtype=float)
        return bound(est.spiked_matrix(len(x), 0, noise, x, rng=0)[0], x, 0.5)

    yield exhaustive("The bound", grid(n=n, gamma=[0.01, 0.1, 1.0, 10.0], shift=[0, -1000]), drawn)
    yield fuzz(
        "The bound, for any noise", under, rng=rng, examples=examples, noise=strategies.noises(), x=strategies.spikes(6)
    )
    yield exhaustive(
        "It is an equality for a multiple of the identity",
        grid(n=n),
        lambda n: close(est.recover(np.ones((n, n)) - 3 * n * np.eye(n), "pca").vector.sum() ** 2, n),
    )

    def largest_in_magnitude(N: Any) -> Any:
        values, vectors = np.linalg.eigh(N)
        return vectors[:, np.argmax(abs(values))]

    yield control(
        exhaustive(
            "The eigenvalue of largest magnitude in place of the largest",
            grid(gamma=[1]),
            lambda gamma: bound(np.diag([0.0, -9.0]), np.array([sqrt(2), 0]), gamma, largest_in_magnitude),
        )
    )
