"""Appendix B.4, second half: weak recovery at order 3."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import Any

import numpy as np
import sympy
from hypothesis import strategies as st

import estimators as est
import verify
from verify import strategies
from verify.brute import outcomes
from verify.harness import (
    Figure,
    Note,
    Panel,
    Series,
    at_most,
    control,
    equal,
    erratum,
    exhaustive,
    fuzz,
    limit,
    symbolic,
)

from ..support.tensors import levels, overlaps
from ..support.tensors.overlap_checks import in_range
from ..support.tensors.regimes import NEAR, PRINTED
from ..support.tensors.setting import ALONG, BOUNDED_LENGTH, GROWING_LENGTH, LENGTH_EFFECT, MODEL, ORDER_3, tensor_claim
from ..support.tensors.trials import sampled_signal, sampled_variance

N, LAM = sympy.symbols("n lam")
Edges = tuple[tuple[int, ...], ...]


@tensor_claim(
    "lemma-B.16",
    title="The moment of a pair of open hypergraphs",
    location="Appendix B.4",
    statement=r"""If two copies share $k$ edges and $r$ vertices besides their root $i$, then
    $$E[\chi_\alpha \chi_\beta] \le (1 + n^{-\Omega(1)}) \lambda^{-2k} \Gamma^{2r - 3k}
    E[\chi_\alpha x_i] E[\chi_\beta x_i].$$""",
    hypotheses=MODEL
    + r""" Here $p = 3$, $\ell = O(\log n)$ and $v \le n^{1/2 - \Omega(1)}$. We supply $\lambda \le n^{-\Omega(1)}$ from
    the section.""",
    finite_form=r"""With $(1 + \Gamma^2 \lambda^2)^k$ for the first factor, on every shape of pair at length 2, for
    $\Gamma$ from 1 to 100. The pair moments are fuzzed against the sum over every outcome of the noise.""",
    asymptotic=True,
    full={"examples": 200},
    most={"examples": 1000},
)
def pair_moment(rng: np.random.Generator, examples: int = 10) -> Iterator[object]:
    listed = sorted(verify.shapes(est.tensor_recovery(3, 2)), key=lambda shape: shape.vertices)
    shapes = {(shape.alpha, shape.beta): shape for shape in listed}

    def bounded(power: Callable[[int], int]) -> Callable[..., object]:
        def check(alpha: Edges, beta: Edges, gamma: int, lam: Fraction) -> object:
            shape = shapes[alpha, beta]
            k, r = shape.shared_edges, shape.shared_vertices
            bound = (1 + gamma**2 * lam**2) ** k * lam ** (6 - 2 * k) * Fraction(gamma) ** power(2 * r - 3 * k)
            return at_most(shape.moment(lam=lam, prior={4: gamma}), bound)

        return check

    def by_outcomes(pair: tuple[Edges, Edges], x: tuple[Fraction, ...], noise: Any) -> object:
        exact = outcomes.pair_moment(*pair, x=x, lam=Fraction(1, 2), noise=noise)
        return equal(verify.pair_moment(*pair, x, Fraction(1, 2)), exact)

    def cases(*gammas: int) -> list[dict[str, Any]]:
        return [{"alpha": a, "beta": b, "gamma": g, "lam": Fraction(1, 1000)} for g in gammas for a, b in shapes]

    yield erratum(
        "statement",
        "typo",
        printed=r"$\Gamma^{2r - 3k}$",
        corrected=r"""$\Gamma^{\max(2r - 3k, 0)}$. For $\alpha = \beta$ the printed factor is $1/\Gamma$, while
        $E \chi_\alpha^2 \ge 1$ however small $\lambda$ is.""",
        effect=r"""None: such pairs share an edge in every layer, and their total is $n^{-\Omega(1)}$ even after another
        factor $\Gamma = n^{o(1)}$.""",
        refutation=exhaustive("The moment, against the printed bound", cases(3), bounded(lambda excess: excess)),
        repair=exhaustive("Every shape", cases(1, 3, 100), bounded(lambda excess: max(excess, 0))),
    )
    yield control(exhaustive("Γ plays no part", cases(3), bounded(lambda excess: 0)))
    yield fuzz(
        "The pair moment, over every outcome",
        by_outcomes,
        rng=rng,
        examples=examples,
        pair=st.sampled_from(list(shapes)),
        x=strategies.spikes(9),
        noise=strategies.noises(finite=True, atoms=2),
    )
    alone = est.Family([(0, 1, 2), (1, 2, 3), (3, 4, 4)], roots=(0,), ordered=True)
    yield sampled_variance("The covariances of one template's pairs, summed", alone, 5, rng, wrong=1.3)


@tensor_claim(
    "lemma-B.19",
    title="The open polynomial correlates with the spike",
    location="Appendix B.4",
    statement=r"""For $\ell = O(\log_\gamma n)$,
    $E \langle P, x \rangle / \sqrt{E \|P\|^2 E \|x\|^2} = \gamma^{-O(1)}$.""",
    hypotheses=ORDER_3 + r" Also $n = \omega(v^2 \Gamma^2 \mathrm{poly}(\ell))$.",
    finite_form=rf"""At width 1 the exact squared correlation tends to $1 - 1/(2 n^3 \lambda^4)$ for $\Gamma = 1$ and
    $\Gamma = \log_2 n$: {ALONG}, and at the paper's own $\gamma$. At length 2 the second moment equals the sum over all
    pairs of copies, as an identity in $n$ and $\lambda$. Theorem 1.4 covers larger widths.""",
    depends=("lemma-B.14", "lemma-B.15", "lemma-B.16", "lemma-B.17", "lemma-B.18"),
    asymptotic=True,
    full={"n": 8},
    most={"n": 14},
)
def correlation(rng: np.random.Generator, n: int = 5) -> Iterator[object]:
    family, small = est.tensor_recovery(3, 2), levels.recovery(3, 2)
    near, far = (1 - 1 / (2 * regime.c**4) for regime in (NEAR, PRINTED))
    by_pairs = overlaps.second_moment(small, N, LAM)
    yield symbolic("The second moment, pair by pair", verify.second_moment(family, n=N, lam=LAM), by_pairs)
    yield limit(
        "At Γ = log₂ n", lambda n: NEAR.overlap(3, n, fourth=n.bit_length() - 1), NEAR.sizes, to=near, within=1e-3
    )
    yield control(limit("At Γ = n", lambda n: NEAR.overlap(3, n, fourth=n), NEAR.sizes, to=near, within=1e-3))
    yield control(
        limit("The limit is 1 − 1/c⁴", lambda n: NEAR.overlap(3, n), NEAR.sizes, to=2 * near - 1, within=1e-3)
    )
    yield erratum(
        "statement",
        "typo",
        printed=BOUNDED_LENGTH,
        corrected=GROWING_LENGTH + " At a constant length the correlation falls like $n^{-1/4}$.",
        effect=LENGTH_EFFECT,
        refutation=limit(
            "The squared correlation at γ = 2.025 and length 2",
            lambda n: PRINTED.overlap(3, n, 2),
            PRINTED.sizes,
            to=far,
            within=0.5,
        ),
        repair=limit(
            "The same at a growing length", lambda n: PRINTED.overlap(3, n), PRINTED.sizes, to=far, within=1e-9
        ),
    )
    yield erratum(
        "proof",
        "typo",
        printed=r"""Lemma B.18, whose range has $r_0 + 1 \ge k_0$ and $r_{2\ell-1} \ge 2 k_{2\ell-2}$, bounds every
        overlap with $2r > 3k$.""",
        corrected=r"""The range must have $2 r_0 + 1 \ge k_0$ and $r_{2\ell-1} \ge k_{2\ell-2}$, since a vertex of an
        end level fills two slots. The printed one leaves out a shared last edge $(u, w, w)$.""",
        effect="None: Lemma B.18 passes on the wider range too.",
        refutation=in_range("Every overlap lies in the printed range", small, printed=True),
        repair=in_range("Every overlap lies in the wider range", small, printed=False),
    )
    yield sampled_signal("The mean of ⟨P, x⟩", family, n, rng)
    yield sampled_variance("The variance of an entry", family, n, rng)
    lengths = {"length log₄ n": None, "length 8": 8, "length 4": 4, "length 2": 2}
    series = [Series(name, NEAR.sizes, [NEAR.overlap(3, n, k) for n in NEAR.sizes]) for name, k in lengths.items()]
    series.append(Series("1 − 1/(2c⁴)", NEAR.sizes, [near] * len(NEAR.sizes), dashed=True))
    yield Figure(
        "The exact correlation of the tensor estimator",
        r"""Definition 3.1 at $\lambda = c n^{-3/4}$ with $c = 5/4$, for a $\pm 1$ spike and any noise. Every fixed
        length fails once $\sqrt{n}$ outgrows $(2c^4)^\ell$; a logarithmic one does not.""",
        [Panel("Order 3, width 1", "n", "squared correlation", series, log_x=True)],
        featured=True,
    )
    yield Note(r"""The proof shows more than is stated: a squared correlation of $1 - O(1/\gamma)$, which is what
    Theorem 1.3 uses.""")
