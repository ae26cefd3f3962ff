"""Lemma B.16 for every length and width.

Given x, a shared edge e has the moment 1 + λ² x_e², and any other edge λ x_e. So E[χ_α χ_β] has a term for each set T
of shared edges that give their second summand: a power of λ, times Γ for each vertex whose x has the power 4.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import chain
from typing import Any

import sympy
from sympy import Eq, Implies, Max, Piecewise

from verify import Process, Proof, Step, prove
from verify.harness import Comparison, equal

from ..support.tensors.levels import Edge
from .level_proofs import subsets

ORDER = 3
ROOT = 0  # its name in a listed pair
FREE_SLOTS, ROOT_SLOTS = 2, 1  # that a vertex fills in one copy

# The slots that a vertex fills in the shared edges and in T; the same for the root; and their totals so far.
IN_SHARED, IN_T, ROOT_IN_SHARED, ROOT_IN_T = sympy.symbols("in_shared in_T root_in_shared root_in_T", integer=True)
SHARED_SLOTS, T_SLOTS, R, FOURTHS = sympy.symbols("shared_slots T_slots r fourths", integer=True)
K, T, EDGES, POWER, GAP = sympy.symbols("k t edges power gap", integer=True, nonnegative=True)
LAM, GAMMA, Y = sympy.symbols("lam Gamma y", positive=True)
PRODUCT, KY = sympy.symbols("product ky", real=True)


def power_of_x(slots: int, *, in_shared: Any, in_t: Any) -> Any:
    """Of a shared vertex: each copy gives its slots outside the shared edges, and T gives its slots twice."""
    return 2 * (slots - in_shared) + 2 * in_t


def has_fourth_power(slots: int, *, in_shared: Any, in_t: Any) -> Any:
    """1 if that power is above 2, and else 0. It is even and at most 4, and E x² = 1."""
    return Piecewise((1, power_of_x(slots, in_shared=in_shared, in_t=in_t) > 2), (0, True))


def term(*, edges: Any, k: Any, t: Any, fourths: Any, Gamma: Any, lam: Any) -> Any:
    """The term of a set T of t edges: λ for each edge of one copy alone, λ² for each in T, and Γ for each x⁴."""
    return lam ** (2 * (edges - k)) * lam ** (2 * t) * Gamma**fourths


@cache
def shared_vertices() -> Process:
    """The root, and then the shared vertices one by one. Any other vertex has the power 2."""
    at_the_root = has_fourth_power(ROOT_SLOTS, in_shared=ROOT_IN_SHARED, in_t=ROOT_IN_T)
    start = {R: 0, SHARED_SLOTS: ROOT_IN_SHARED, T_SLOTS: ROOT_IN_T, FOURTHS: at_the_root}
    update = {
        R: R + 1,
        SHARED_SLOTS: SHARED_SLOTS + IN_SHARED,
        T_SLOTS: T_SLOTS + IN_T,
        FOURTHS: FOURTHS + has_fourth_power(FREE_SLOTS, in_shared=IN_SHARED, in_t=IN_T),
    }
    step = Step(update, when=[IN_T >= 0, IN_T <= IN_SHARED, IN_SHARED <= FREE_SLOTS])
    where = [ROOT_IN_T >= 0, ROOT_IN_T <= ROOT_IN_SHARED, ROOT_IN_SHARED <= ROOT_SLOTS]
    return Process(start, [step], parameters=[ROOT_IN_SHARED, ROOT_IN_T, K, T], where=where)


def pair_moment_proofs(power: Callable[[Any, Any], Any], bound: Callable[..., Any]) -> Iterator[Proof]:
    """E[χ_α χ_β] is at most the `bound` with Γ^max(power, 0), whose first factor is at most 1 + 2kΓ²λ²."""
    # 1. The term of T has at most max(power, 0) + 2t fourth powers.
    all_slots_are_filled = sympy.And(Eq(SHARED_SLOTS, ORDER * K), Eq(T_SLOTS, ORDER * T))
    few_fourths = Max(power(K, R), 0) + 2 * T >= FOURTHS
    invariant = 2 * FOURTHS <= 2 * R + 1 - SHARED_SLOTS + T_SLOTS
    yield shared_vertices().prove([Implies(all_slots_are_filled, few_fourths), invariant])

    # 2. So it is at most y^t / (1 + y)^k times the bound, where y = Γ²λ², since no power of Γ is below 1.
    y, y_to_the_t = GAMMA**2 * LAM**2, GAMMA ** (2 * T) * LAM ** (2 * T)
    of_t = term(edges=EDGES, k=K, t=T, fourths=POWER + 2 * T - GAP, Gamma=GAMMA, lam=LAM)
    allowed = bound(k=K, power=POWER, Gamma=GAMMA, lam=LAM, edges=EDGES) * y_to_the_t / (1 + y) ** K
    powers_of_gamma = Process({PRODUCT: 1}, [Step({PRODUCT: PRODUCT * GAMMA})], parameters=[GAMMA], where=GAMMA >= 1)
    yield powers_of_gamma.prove(PRODUCT >= 1)
    yield prove(sympy.Le(of_t, allowed, evaluate=False), where=GAMMA**GAP >= 1)

    # 3. Each shared edge is in T or not, so the y^t add up to (1 + y)^k. That is at most 1 + 2ky.
    one_more_edge = Step({PRODUCT: PRODUCT * (1 + Y), KY: KY + Y}, when=2 * KY <= 1)
    yield Process({PRODUCT: 1, KY: 0}, [one_more_edge], parameters=[Y]).prove(PRODUCT <= 1 + 2 * KY)


def slots_by_vertex(edges: Sequence[Edge]) -> Counter[int]:
    """The slots that each vertex fills in these edges."""
    return Counter(chain(*edges))


def runs(alpha: Sequence[Edge], beta: Sequence[Edge]) -> Iterator[tuple[int, Any]]:
    """For each set T of shared edges, its size and the end of its run."""
    shared = [edge for edge in alpha if edge in beta]
    in_shared = slots_by_vertex(shared)
    vertices = (set(chain(*alpha)) & set(chain(*beta))) - {ROOT}
    for chosen in subsets(shared, most=len(shared)):
        in_t = slots_by_vertex(chosen)
        parameters = {ROOT_IN_SHARED: in_shared[ROOT], ROOT_IN_T: in_t[ROOT], K: len(shared), T: len(chosen)}
        choices = [{IN_SHARED: in_shared[v], IN_T: in_t[v]} for v in vertices]
        yield len(chosen), shared_vertices().run(choices, parameters)


def terms_are_runs(alpha: Sequence[Edge], beta: Sequence[Edge], *, k: int, r: int) -> Iterator[Comparison]:
    """Each run has r steps, and fills the 3k slots of the shared edges and the 3t of T."""
    for t, end in runs(alpha, beta):
        yield equal([end[R], end[SHARED_SLOTS], end[T_SLOTS]], [r, ORDER * k, ORDER * t])


def expanded_moment(alpha: Sequence[Edge], beta: Sequence[Edge], *, Gamma: int, lam: Any) -> Any:
    """The sum of the terms, each with the fourth powers that its run counts."""
    sizes = {"edges": len(alpha), "k": len(set(alpha) & set(beta))}
    return sum(term(**sizes, t=t, fourths=int(end[FOURTHS]), Gamma=Gamma, lam=lam) for t, end in runs(alpha, beta))


PAIR_MOMENT_SCOPE = """for all n, lengths, widths, λ > 0 and Γ ≥ 1, if 2kΓ²λ² ≤ 1. Under the hypotheses k < 2ℓv makes
kΓ²λ² at most n^(−1) for large n. Trusted: the expansion of the moment over the sets of shared edges, the adding up of
its terms' bounds by the binomial theorem, and the mean of one copy (Lemma B.14). The expansion is tested against exact
moments at length 2 and width 1."""
