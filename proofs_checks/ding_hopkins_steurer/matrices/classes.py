"""Section 2: classes of pairs of walks, their mean moments and their sizes."""

from collections import Counter
from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from math import perm, prod
from typing import Any

import numpy as np

import estimators as est
import verify
from verify import strategies
from verify.harness import Note, Table, at_most, control, equal, erratum, exhaustive, fuzz, grid, limit, sampled_mean

from ..support.matrices.setting import SIZES, matrix_claim, peaked, strength
from ..support.matrices.spikes import Spike, leading, peak, root_pairs, spiky, uneven
from ..support.matrices.trials import matrices
from ..support.matrices.walks import class_members, from_edges, intersection, pair_classes, pair_counts
from .pairs import displayed


@matrix_claim(
    "lemma-2.7",
    title="The mean moment of a class of pairs",
    location="Section 2; proof in appendix A.1",
    statement=r"""Over a class of pairs from $i$ to $j$ that share $k$ edges and $r$ inner vertices, the mean of
        $E[\chi_\alpha \chi_\beta]$ is at most $1 + n^{-\Omega(1)}$ times
        $$B = \lambda^{2\ell - 2k} \|x\|_\infty^{2 \max(r - k, 0)} (1 + \lambda^2 \|x\|_\infty^2)^k.$$""",
    hypotheses=r"Those of Lemma 2.1, with $\lambda = O(n^{-1/2})$.",
    finite_form=r"""For each $i$ and $j$, the mean is at most
        $(n / (n - 2))^{2\ell - 2} \max(1, x_i^2) \max(1, x_j^2) B$. Averaged over $i$ and $j$ too, it is at most
        $B$.""",
    depends=("pair-moment", "lemma-2.2", "lemma-2.4", "lemma-2.5"),
    asymptotic=True,
    full={"n": (6, 7, 8), "length": (1, 2, 3, 4, 5), "examples": 200},
    most={"n": 30, "length": 6, "snr": 10_000, "examples": 5000},
)
def lemma_2_7(
    rng: np.random.Generator,
    n: tuple[int, ...] = (6,),
    length: tuple[int, ...] = (1, 2, 3),
    snr: Fraction = Fraction(3, 2),
    examples: int = 15,
) -> Iterator[object]:
    shapes = {steps: list(verify.shapes(est.walk(steps))) for steps in {1, 2, 3, *length}}
    disjoint = next(shape for shape in shapes[2] if not shape.shared_edges)

    def B(shape: Any, x: Spike, lam: Fraction) -> Fraction:
        k, r, M = shape.shared_edges, shape.shared_vertices, peak(x)
        return lam ** (2 * len(shape.alpha) - 2 * k) * M ** max(r - k, 0) * (1 + lam**2 * M) ** k

    def each(x: Spike, lam: Fraction, length: int, power: int = 1) -> Iterator[object]:
        n = Counter(x).total()
        ends = prod(max(1, value**2) for value in leading(x, 2))
        for shape in (shape for shape in shapes[length] if shape.vertices <= n):
            bound = Fraction(n, n - 2) ** (2 * length - 2) * ends**power * B(shape, x, lam)
            yield at_most(shape.moment(x=x, at=(0, 1), lam=lam), bound)

    def averaged(n: int, length: int) -> Iterator[object]:
        x, lam = peaked(n), strength(n, snr)
        for shape in shapes[length]:
            yield at_most(
                sum(share * shape.moment(x=x, at=at, lam=lam) for at, share in root_pairs(x)), B(shape, x, lam)
            )

    def excess(n: int) -> Any:
        x, lam = peaked(n), strength(n, snr)
        return disjoint.moment(x=x, at=(0, 1), lam=lam) / B(disjoint, x, lam)

    yield erratum(
        "statement",
        "substantive",
        printed=r"For any class of pairs from $i$ to $j$, the mean is at most $(1 + n^{-\Omega(1)}) B$.",
        corrected=r"""It needs the factor $\max(1, x_i^2) \max(1, x_j^2)$, since the ends are not averaged over. Two
            disjoint walks have mean moment about $\lambda^{2\ell} x_i^2 x_j^2$, and $B = \lambda^{2\ell}$.""",
        effect=r"""They stand. The proof of Lemma 2.1 inherits the gap in its bound on each $E P_{ij}^2$, but uses only
            the sum over $i$ and $j$, and on that average the printed bound holds.""",
        refutation=limit(
            "The mean over the printed bound, for disjoint walks of length 2 and xᵢ = xⱼ = n^(1/4)",
            excess,
            SIZES,
            to=1,
            within=1,
        ),
        repair=exhaustive(
            "The corrected bound on every shape, for xᵢ = xⱼ = n^(1/4)",
            grid(n=SIZES[::2], length=length),
            lambda n, length: each(peaked(n), strength(n, snr), length),
            kind="limit",
        ),
    )
    yield limit("The excess over the printed bound is about n", lambda n: excess(n) / n, SIZES, to=1, within=1e-3)
    yield exhaustive(
        "The printed bound, on average over i and j", grid(n=SIZES[::3], length=length), averaged, kind="limit"
    )
    yield fuzz(
        "The corrected bound, for any spike",
        partial(each, lam=Fraction(1, 2), length=3),
        rng=rng,
        examples=examples,
        x=strategies.spikes(6),
    )
    yield control(
        exhaustive("No factor for the ends", grid(n=[64]), lambda n: each(spiky(n, 2), Fraction(1, 8), 2, power=0))
    )

    # Two disjoint walks in a random place: their product is multilinear, so its variance exists under any law.
    x, pair = leading(spiky(16, 2), 16), ((0, 2, 1), (0, 3, 1))
    exact = disjoint.moment(x=x, at=(0, 1), lam=2)
    squares = [displayed(a, a, x, 2) * displayed(b, b, x, 2) for a, b in class_members(*pair, 16)]

    def draw(count: int) -> Any:
        Y, (u, v) = matrices(x, 2, "pareto(2.1)", rng, count), rng.random((14, count)).argsort(axis=0)[:2] + 2
        return prod(Y[range(count), end, inner] for end in (0, 1) for inner in (u, v))

    yield sampled_mean(
        "The sampled class mean of disjoint walks, for xᵢ = xⱼ = 2 under Pareto noise",
        draw,
        exact=exact,
        variance=Fraction(sum(squares), len(squares)) - exact**2,
        wrong=B(disjoint, x, Fraction(2)),
        variant="The printed bound",
    )

    def by_members(n: int, length: int, power: int = 2) -> Iterator[object]:
        x, lam = uneven(n), Fraction(1, 2)
        for shape in (shape for shape in shapes[length] if shape.vertices <= n):
            members = list(class_members(from_edges(shape.alpha), from_edges(shape.beta), n))
            mean = sum(displayed(*pair, x, lam, power=power) for pair in members) / len(members)
            yield equal(mean, shape.moment(x=x, at=(0, 1), lam=lam))
            yield equal(len(members), shape.count(n))

    yield erratum(
        "proof",
        "typo",
        printed=r"""A shared edge brings $1 + \lambda x_u^2 x_v^2$, and the last display ends in
            $(1 + \lambda \|x\|_\infty^2)^\ell$.""",
        corrected=r"""Both have $\lambda^2$, as in the statement. The exponent may have been lost in extracting the
            text.""",
        effect="None.",
        refutation=exhaustive(
            "At λ = 1/2, the printed moment against the true one", grid(n=[2], length=[1]), partial(by_members, power=1)
        ),
        repair=exhaustive(
            "The class means, member by member", grid(n=n, length=[k for k in length if k < 5]), by_members
        ),
    )


@matrix_claim(
    "pair-count",
    title="The number of pairs with a given overlap",
    location="Section 2, proof of Lemma 2.1",
    statement=r"""At most $n^{2(\ell - 1) - r} \ell^{O(r - k)}$ pairs of self-avoiding walks from $i$ to $j$ share $k$
        edges and $r$ inner vertices.""",
    hypotheses=r"$r \ge k$; the walks differ.",
    finite_form=r"""At most $(k + 1) (2 \ell^3)^{r - k}$ shapes have these $k$ and $r$, each with
        $(n - 2)_{2(\ell - 1) - r}$ pairs. For $r = k \le \ell - 2$ there are exactly $k + 1$.""",
    depends=("lemma-2.4",),
    full={"n": (4, 5, 6, 7, 8), "length": (*range(1, 13), 20, 35, 50)},
    most={"n": 16, "length": 200},
)
def pair_count(n: tuple[int, ...] = (4, 6), length: tuple[int, ...] = (1, 2, 3, 4, 5, 6, 12, 25)) -> Iterator[object]:
    def shapes_bounded(length: int, base: int | None = None) -> Iterator[object]:
        counts = verify.shape_counts(est.walk(length))
        yield from (
            at_most(count, (k + 1) * (base or 2 * length**3) ** (r - k)) for (k, r), count in counts.items() if r >= k
        )
        yield from (equal(counts[k, k], k + 1) for k in range(length - 1))

    yield erratum(
        "statement",
        "substantive",
        printed=r"For fixed $i$, $j$, $r$ and $k$ there are at most $n^{2(\ell - 1) - r} \ell^{O(r - k)}$ pairs.",
        corrected=r"""There is a further factor $k + 1$: the $k$ shared edges can be split between the two ends in that
            many ways. At $r = k$ the printed bound is $n^{2(\ell - 1) - k}$, with no room for it.""",
        effect=r"""They stand. In Lemma 2.1 the series $\sum q^k$, with $q = 1 / (\lambda^2 n)$, becomes
            $\sum (k + 1) q^k = (1 - q)^{-2}$, which is still $\delta^{-O(1)}$ and gives the exact limit $1 - q$.""",
        refutation=exhaustive(
            "The pairs with r = k = 1, counted one by one, against the printed n³",
            grid(n=[15], length=[3]),
            lambda n, length: at_most(pair_counts(n, length)[1, 1], n**3),
        ),
        repair=exhaustive("The corrected bound on the number of shapes", grid(length=length), shapes_bounded),
    )
    yield limit(
        "At length 6 and r = k = 4, the pairs outnumber the printed bound five to one",
        lambda n: verify.pair_counts(est.walk(6), n)[4, 4] / n**6,
        SIZES,
        to=5,
        within=1e-6,
    )

    def by_shape(length: int) -> object:
        listed = Counter((one.k, one.r) for one in (intersection(*pair) for pair in pair_classes(length)))
        return equal(dict(verify.shape_counts(est.walk(length))), dict(listed))

    def by_pair(n: int, length: int) -> Iterator[object]:
        if length < min(n, 5):
            counted, walk = pair_counts(n, length), est.walk(length)
            formula = {
                (k, r): count * perm(n - 2, 2 * length - 2 - r) for (k, r), count in verify.shape_counts(walk).items()
            }
            yield equal(+Counter(formula), Counter(counted))
            yield equal(+Counter(verify.pair_counts(walk, n)), Counter(counted))

    yield exhaustive("The counts of shapes, against a listing", grid(length=[k for k in length if k < 8]), by_shape)
    yield exhaustive("The counts of pairs, against a listing", grid(n=n, length=length), by_pair)
    yield control(
        exhaustive("A constant in place of the power of ℓ", grid(length=[12]), partial(shapes_bounded, base=10))
    )
    counts = verify.shape_counts(est.walk(6))
    yield Table(
        "Shapes of length 6, by shared edges k and shared inner vertices r",
        ["k", *(f"r = {r}" for r in range(6))],
        [[k, *(counts.get((k, r), 0) for r in range(6))] for k in range(7)],
    )
    yield Note(r"The proof introduces this case as $k < r$; its final sum rightly starts at $r = k$.")
