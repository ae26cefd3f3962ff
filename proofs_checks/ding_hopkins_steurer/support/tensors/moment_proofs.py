"""The second moment over the squared mean, for all n, λ and Γ (Lemmas B.12, B.19, B.25, C.7 and C.12).

The bound has the three parts of the paper's proofs. Two copies that share k edges and r vertices add about
λ^(−2k) n^(−r). The tight overlaps have 2r = pk, the loose ones have 2r > pk, and a copy overlaps itself.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from math import factorial, perm
from typing import Any

import sympy

import verify
from verify.harness import Comparison, Evidence, equal, exhaustive, grid, proof
from verify.harness.evidence import Covers
from verify.proofs.outcome import Proof

from .families import Families, closed_families, open_families
from .levels import Definition
from .moment_checks import GENERIC_FOURTH, GENERIC_LAM, GENERIC_N
from .pair_sums import pairs_with_any_roots, pairs_with_the_same_roots, summed_over

N = sympy.Symbol("n", integer=True, positive=True)
LAM, GAMMA = sympy.symbols("lambda Gamma", positive=True)
MODEL: Mapping[str, Any] = {"n": N, "lam": LAM, "prior": {4: GAMMA}}

NEARLY = sympy.Rational(9, 10)  # the controls' share of 1/D


def at_generic_values(expression: Any, n: int = GENERIC_N) -> Any:
    """The expression at numbers with no coincidence among them."""
    return expression.xreplace({N: sympy.Integer(n), LAM: sympy.S(GENERIC_LAM), GAMMA: sympy.S(GENERIC_FOURTH)})


# The exact ratios.


def exact_ratio(families: Families, *, projected: bool) -> Any:
    """E P² / (E P)² for a closed family. For an open one, the same for ⟨P, x⟩, or 1 over the squared correlation."""
    family, definition = families
    if definition.closed or projected:
        setting = {**MODEL, "projected": projected}
        return verify.second_moment(family, **setting) / verify.mean(family, **setting) ** 2
    return 1 / verify.correlation(family, **MODEL) ** 2


def ratio_matches_pairs(families: Families, *, projected: bool) -> Comparison:
    """At generic numbers, the exact ratio is that of the sum over all pairs. Each copy has the mean λ^degree."""
    definition = families.definition
    if projected:
        n, roots = definition.vertices + 1, range(0)  # every copy is listed, so n is small
        pairs, copies = pairs_with_any_roots(definition, n), perm(n, definition.roots) * definition.size(n)
    else:
        n, roots = GENERIC_N, range(definition.roots)
        pairs, copies = pairs_with_the_same_roots(definition, n), definition.size(n)
    moment = summed_over(pairs, degree=definition.degree, roots=roots, lam=GENERIC_LAM, fourth=GENERIC_FOURTH)
    listed = moment / (copies * GENERIC_LAM**definition.degree) ** 2
    if len(roots) == 2:  # P has n(n − 1) entries, and E ‖x‖⁴ is nΓ more than that
        listed *= 1 + GENERIC_FOURTH / (n - 1)
    return equal(at_generic_values(exact_ratio(families, projected=projected), n), listed)


# The bound.


def paths_from_the_roots(definition: Definition) -> Any:
    """The tight overlaps of two copies with the same roots. In a ring there is only the empty one, which gives 1.

    From a lone root they are the paths of 2j edges, which give ρ^j with ρ = 1 / ((p − 1)! n^p λ⁴). From the second root
    of order 4 they are the empty path and those of 2j + 1 edges, where the first gives 1 / (3n²λ²).
    """
    if definition.closed:
        return 1
    p = definition.order
    rho = 1 / (factorial(p - 1) * N**p * LAM**4)
    from_first_root = sum(rho**j for j in range(definition.length))
    if definition.roots == 1:
        return from_first_root
    return from_first_root * (1 + from_first_root / (3 * N**2 * LAM**2))


def loose_overlaps(definition: Definition) -> Any:
    """2K²Γ Σ λ^(−2k) n^(−⌊pk/2⌋ − 1), over the k below the degree, for copies of K vertices."""
    fewest_vertices = {k: definition.order * k // 2 + 1 for k in range(definition.degree)}
    return 2 * definition.vertices**2 * GAMMA * sum(1 / (LAM ** (2 * k) * N**r) for k, r in fewest_vertices.items())


def copies_in_the_sum(families: Families, *, projected: bool) -> Any:
    """|S|, and n times that in ⟨P, x⟩, where a lone root is summed over."""
    return verify.size(families.catalog, N) * (N if projected else 1)


def bound_by_power(families: Families, *, projected: bool, share: Any) -> list[Any]:
    """The coefficients of λ^(−2k) in the bound: the tight overlaps, the loose ones, and that `share` of 1/D.

    Here D = Σ (E χ_α)². In ⟨P, x⟩ the root is summed over, so that no overlap is tight but the empty one. Two
    paths with more edges than a copy has are left out, which only lowers the bound. Two roots bring E ‖x‖⁴ / (n)₂.
    """
    definition = families.definition
    tight = 1 if projected else paths_from_the_roots(definition)
    partial_overlaps = sympy.expand(tight + loose_overlaps(definition))
    terms = [partial_overlaps.coeff(LAM, -2 * k) for k in range(definition.degree + 1)]
    terms[-1] += share / copies_in_the_sum(families, projected=projected)
    return [term * (N - 1 + GAMMA) / (N - 1) for term in terms] if definition.roots == 2 else terms


def by_power(expression: Any, degree: int) -> list[Any]:
    """The coefficients of λ^(−2k), for k up to the degree. Each must be a polynomial in n and Γ, and none is left."""
    ring, lam, _, _ = sympy.ring([LAM, N, GAMMA], sympy.QQ)
    top, bottom = map(ring, sympy.fraction(expression * LAM ** (2 * degree)))
    polynomial = top.exquo(bottom)
    powers = [2 * (degree - k) for k in range(degree + 1)]
    if any(monomial[0] not in powers for monomial in polynomial):
        raise ValueError(f"this is no polynomial of degree {degree} in 1/λ²")
    return [polynomial.coeff_wrt(lam, power).as_expr() for power in powers]


def ratio_is_bounded(
    order: int, length: int, *, build: Callable[..., Families], projected: bool, share: Any = 1
) -> Proof:
    """For Γ ≥ 1 and n ≥ K²Γ, each power of λ has at most the bound's coefficient in the exact ratio.

    Both sides are multiplied by the ratio's denominator, which is positive. That keeps the certificate's degree low.
    """
    families = build(order, length)
    definition = families.definition
    denominator = copies_in_the_sum(families, projected=projected) * (N - 1 if definition.roots == 2 else 1)
    exact = by_power(exact_ratio(families, projected=projected) * denominator, definition.degree)
    bound = bound_by_power(families, projected=projected, share=share)
    goals = [sympy.Le(left, right * denominator, evaluate=False) for left, right in zip(exact, bound, strict=True)]
    return verify.prove(goals, where=[GAMMA >= 1, definition.vertices**2 * GAMMA <= N])


# The evidence.

LOOSE = """L = 2K²Γ Σ λ^(−2k) n^(−⌊pk/2⌋ − 1), over the k below the number of edges. Each term of that sum is at most
1/√n once n^(p/2) λ² ≥ 1."""
TRUSTED = """Each power of λ is bounded by itself. Lengths that grow with n are not covered, so neither is the limit
near the threshold. Trusted: the exact moments of the symbolic layer. At the shortest length the ratio is tested against
the sum over all pairs of copies."""


def ratio_proof(
    title: str,
    bound: str,
    *,
    build: Callable[..., Families],
    order: int,
    lengths: Sequence[int],
    projected: bool = False,
    covers: Covers = "main",
) -> Iterator[object]:
    """The proof at these lengths, its control, and the test of its encoding. The `bound` is in words."""
    is_bounded = partial(ratio_is_bounded, build=build, projected=projected)
    listed = " or ".join(map(str, lengths))
    scope = f"""for all λ > 0, Γ ≥ 1 and n ≥ K²Γ, where a copy has K vertices, at order {order}, width 1 and
    ℓ = {listed}: {bound} Here D = Σ (E χ_α)² = λ^(2 edges) |S|, and {LOOSE} {TRUSTED}"""
    yield proof(
        title,
        is_bounded,
        cases=grid(order=[order], length=lengths),
        scope=scope,
        covers=covers,
        wrong=partial(is_bounded, share=NEARLY),
        variant="Nine tenths of 1/D in that bound",
    )
    yield its_encoding(build(order, min(lengths)), projected=projected)


def its_encoding(families: Families, *, projected: bool) -> Evidence:
    """The ratio that the prover is given is that of the definition."""
    matches = partial(ratio_matches_pairs, families, projected=projected)
    return exhaustive(f"The ratio in that proof, pair by pair, at order {families.definition.order}", [{}], matches)


def concentration_proof(*, order: int, lengths: Sequence[int], covers: Covers = "main") -> Iterator[object]:
    """The closed polynomial concentrates if D is large."""
    title, bound = f"The second moment at order {order}, for all n", "E P² / (E P)² ≤ 1 + 1/D + L."
    return ratio_proof(title, bound, build=closed_families, order=order, lengths=lengths, covers=covers)


def projection_proof(*, lengths: Sequence[int]) -> Iterator[object]:
    """At order 3, ⟨P, x⟩ concentrates if D is large."""
    title, bound = "The second moment, for all n", "E ⟨P, x⟩² / (E ⟨P, x⟩)² ≤ 1 + 1/(nD) + L."
    return ratio_proof(title, bound, build=open_families, order=3, lengths=lengths, projected=True)


CORRELATION_BOUNDS = {
    3: "R + 1/D + L, where R is the sum of (2n³λ⁴)^(−j) over j < ℓ.",
    4: "(1 + Γ/(n − 1)) (R + R²/(3n²λ²) + 1/D + L), where R is the sum of (6n⁴λ⁴)^(−j) over j < ℓ.",
}


def correlation_proof(*, order: int, lengths: Sequence[int]) -> Iterator[object]:
    """At order 3 or 4, the open polynomial correlates with the spike if D is large."""
    bound = f"1 over the squared correlation is at most {CORRELATION_BOUNDS[order]}"
    return ratio_proof("The correlation, for all n", bound, build=open_families, order=order, lengths=lengths)
