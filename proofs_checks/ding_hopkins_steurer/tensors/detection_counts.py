"""Appendix B.3, first half: counting the closed hypergraphs of Definition B.5 and their overlaps."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from math import comb, exp, factorial, lgamma, perm

import numpy as np

import estimators as est
import verify
from verify.harness import Note, at_least, at_most, close, control, equal, erratum, exhaustive, grid, limit

from ..support.tensors import levels
from ..support.tensors.overlap_checks import every_overlap, pair_bound, pair_totals, wide_overlaps, width_bound
from ..support.tensors.overlaps import Overlap
from ..support.tensors.profiles import closed_profiles
from ..support.tensors.setting import DECADES, log4, tensor_claim


def printed_size(n: int, length: int, width: int) -> int:
    return (comb(n, width) * comb(n, 2 * width) * factorial(2 * width) ** 2) ** length


@tensor_claim(
    "lemma-B.6",
    title="The size of the closed family",
    location="Appendix B.3; Definition B.5",
    statement=r"$$|S_{\ell,v}| = (1 - o(1)) \left( \binom{n}{v} \binom{n}{2v} ((2v)!)^2 \right)^\ell.$$",
    hypotheses=r"""Levels of $v$ and $2v$ vertices alternate around a ring of $2\ell \ge 4$. The layer that closes it
    lists level 0 first, which rules out rotations.""",
    finite_form=r"""The size is exactly $(n)_{3\ell v} ((2v)!/v!)^\ell$, as listed level by level. Its ratio to the
    printed value lies between $1 - (3\ell v)^2/n$ and 1.""",
    asymptotic=True,
    full={"n": (6, 7, 8, 9), "length": (2, 3, 4, 10, 40), "width": (1, 2, 3, 4)},
    most={"n": 12, "length": 1000, "width": 4},
)
def size(
    n: tuple[int, ...] = (6, 7), length: tuple[int, ...] = (2, 3, 10), width: tuple[int, ...] = (1, 2, 3)
) -> Iterator[object]:
    def listed(n: int) -> object:
        return equal(verify.size(est.tensor_detection(3, 2), n), len(levels.detection(3, 2).copies(n)))

    def exact(length: int, width: int, n: int) -> Iterator[object]:
        count, vertices = int(verify.size(est.tensor_detection(3, length, width), n)), 3 * length * width
        yield equal(count, levels.detection(3, length, width).size(n))
        yield equal(count, perm(n, vertices) * perm(2 * width, width) ** length)
        yield at_most(1 - Fraction(count, printed_size(n, length, width)), Fraction(vertices**2, n))
        yield at_most(count, printed_size(n, length, width))

    def ratio(n: int) -> Fraction:
        return Fraction(est.tensor_detection(3, log4(n), 2).size(n), printed_size(n, log4(n), 2))

    yield exhaustive("Every copy, listed", grid(n=n), listed)
    yield exhaustive("The exact size", grid(length=length, width=width, n=[10**3, 10**6]), exact)
    yield limit("The ratio at width 2 and length log₄ n", ratio, DECADES, to=1, within=1e-6)
    yield control(limit("The ℓ rotations are one copy", lambda n: ratio(n) / log4(n), DECADES, to=1, within=1e-6))
    yield Note(r"The factor $1 - o(1)$ needs $\ell v = o(\sqrt{n})$, which the theorems assume.")


@tensor_claim(
    "lemma-B.7",
    title="How two closed hypergraphs can overlap",
    location="Appendix B.3",
    statement=r"""If two copies share $k$ edges and $r$ vertices, $s$ of which lie on at most one shared edge, then
    $2r - s \ge 3k$. If $2r = 3k$, then either they are disjoint or they share the same number of edges, at least one,
    in every layer.""",
    hypotheses=r"Both copies belong to $S_{\ell,v}$.",
    finite_form="""Every way to lay one copy on another at width 1 and length 2. For longer and wider families, every
    set of edges of a random copy, with at most one more vertex, which includes overlaps that no pair attains.""",
    full={"length": (2, 3), "trials": 8},
    most={"length": 4, "width": 4, "trials": 1000},
)
def overlaps(
    rng: np.random.Generator, length: tuple[int, ...] = (2,), width: tuple[int, ...] = (1, 2), trials: int = 1
) -> Iterator[object]:
    def lemma(met: Overlap, **_: object) -> Iterator[object]:
        yield at_least(2 * met.r - met.loose, 3 * met.k)
        if 2 * met.r == 3 * met.k:
            yield met.r == 0 or min(met.edges) == max(met.edges) >= 1

    if min(length) < 2:
        raise ValueError("the family needs a length of at least 2, or its closing layer can repeat an edge")
    every = every_overlap(levels.detection(3, 2))
    yield exhaustive("Every overlap", every, lemma)
    wide = [levels.detection(3, *size.values()) for size in grid(length=length, width=width)]
    yield exhaustive(
        "Every edge set of wider copies", wide_overlaps([*wide, levels.detection(3, 4)], trials, rng), lemma
    )
    yield control(exhaustive("The bound is an equality", every, lambda met: equal(2 * met.r - met.loose, 3 * met.k)))


@tensor_claim(
    "lemma-B.8",
    title="Counting pairs of closed hypergraphs",
    location="Appendix B.3",
    statement=r"""The pairs that share $r_t$ vertices in level $t$ and $k_t$ edges in layer $t$ of the first copy number
    at most $$|S_{\ell,v}|^2 n^{-r} v^{2r - 4k} \ell^{2r - 3k} v^{k/2} e^{O(r)}.$$""",
    hypotheses=r"$\ell = O(\log n)$, $v \le n^{1 - \Omega(1)}$, and the totals $k$ and $r$ are at most $\ell v$.",
    finite_form=r"""With $4^r$ for $e^{O(r)}$. At width 1 every profile is counted exactly, also beyond
    $k, r \le \ell v$, since Lemma B.12 sums over those too. The power of $v$ is checked up to $v = 10^4$, on the edge
    sets that both copies hold in the same layers.""",
    depends=("lemma-B.6", "lemma-B.7"),
    asymptotic=True,
    most={"n": 10**100},
)
def pair_count(n: tuple[int, ...] = (30, 10**3, 10**12)) -> Iterator[object]:
    small, family = levels.detection(3, 2), est.tensor_detection(3, 2)
    yield exhaustive("The pairs by k and r, counted two ways", grid(n=n), lambda n: pair_totals(small, family, n))
    yield pair_bound("The bound on every profile", small, 2, n, constant=4)
    yield control(pair_bound("One more factor 1/n for each shared edge", small, 2, n, constant=4, tighter=1))
    in_width = width_bound("The power of the width", levels.detection, 3, constant=4)
    yield control(width_bound("One more factor 1/v for each shared edge", levels.detection, 3, constant=4, tighter=1))
    yield erratum(
        "proof",
        "typo",
        printed=r"The last display multiplies by $\prod_t r_t!/k_t!$ and bounds that by $v^{k/2} e^{O(r)}$.",
        corrected=r"The factor that the choice of $\alpha \cap \beta$ contributes is $\prod_t (2k_t)!/r_t!$.",
        effect="None: the lemma's bound is right.",
        refutation=limit(
            "With k = 0 and r = r₀ = v, the r-th root of the factor is o(v)",
            lambda v: exp(lgamma(v + 1) / v) / v,
            DECADES[:4],
            to=0,
            within=0.1,
            name="v",
        ),
        repair=in_width,
    )


@tensor_claim(
    "lemma-B.11",
    title="The sum over closed profiles",
    location="Appendix B.3",
    statement=r"""Sum $\eta^{3k/2 - r} \psi^k$ over all $k_t, r_t \in \{0, \ldots, 2v\}$ around a ring of $2\ell$ levels
    with $r_t \ge \delta(t) \max(k_{t-1}, k_t)$ and $2r \ge 3k + 1$. The result is $o(1)$.""",
    hypotheses=r"$\eta = \omega(\ell^2)$, $\psi < 1$ is constant, and $\delta(t)$ is 1 for even $t$ and 2 for odd $t$.",
    finite_form=r"""By transfer matrices, checked against the sum term by term. At $\eta = \ell^2 \log_2 \ell$ and
    $\psi \le 3/4$ the sum is at most $8 \ell / \eta$ from $\ell = 16$ on, so $\eta = \omega(\ell)$ would do.""",
    asymptotic=True,
    full={"width": (1, 2, 3, 5, 8), "length": (16, 32, 64, 256, 1024, 4096)},
    most={"length": 10**6, "width": 40},
)
def profile_sum(length: tuple[int, ...] = (16, 64, 256), width: tuple[int, ...] = (1, 2)) -> Iterator[object]:
    def total(length: int, width: int = 2, psi: float = 0.75) -> float:
        return closed_profiles(length, width).total(1 / (length**2 * np.log2(length)), psi)

    def bounded(length: int, width: int, psi: float) -> object:
        return at_most(total(length, width, psi), 8 / (length * np.log2(length))) if length >= 16 else None

    def choices(levels: int) -> Callable[..., object]:
        return lambda edges, r: at_most(small.choices(edges, r) ** 2, Fraction(levels) ** (2 * r - 3 * sum(edges)))

    small, lengths = closed_profiles(2, 1), [4, 8, 16, 64, 256]
    yield exhaustive("Term by term", [{}], lambda: close(small.total(0.2, 0.75), small.total_by_listing(0.2, 0.75)))
    yield exhaustive("The sum is of order ℓ/η", grid(length=[*length, 16], width=width, psi=[0.25, 0.75]), bounded)
    yield limit("The sum", total, lengths, to=0, within=0.01, name="length")
    yield control(limit("ψ may exceed 1", lambda k: total(k, psi=1.05), lengths, to=0, within=0.01, name="length"))
    profiles = list(grid(edges=[(0, 0, 0, 0), (1, 0, 0, 0), (1, 1, 0, 0), (1, 0, 1, 0), (1, 1, 1, 1)], r=range(9)))
    yield erratum(
        "proof",
        "typo",
        printed=r"Given the $k_t$, there are $\ell^{r - 3k/2}$ choices of the $r_t$.",
        corrected=r"There are at most $(2\ell)^{r - 3k/2}$, since the ring has $2\ell$ levels.",
        effect=r"None: $\eta$ absorbs the constant.",
        refutation=exhaustive("The choices against the printed count, both squared, at length 2", profiles, choices(2)),
        repair=exhaustive("The choices of the shared vertices, squared, at length 2", profiles, choices(4)),
    )
