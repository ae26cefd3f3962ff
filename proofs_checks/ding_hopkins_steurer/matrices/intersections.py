"""Section 2: how two walks intersect."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial

import estimators as est
import verify
from verify.harness import (
    Comparison,
    Reading,
    control,
    equal,
    exhaustive,
    grid,
)

from ..support.matrices.setting import matrix_claim
from ..support.matrices.walks import (
    Intersection,
    Walk,
    from_edges,
    intersection,
    pair_classes,
)
from .pairs import classes
from .walk_proofs import proof_of_lemma_2_4

COMPONENTS = Reading(
    printed=r"$p$ counts components of $\alpha \cap \beta$.",
    read_as="The intersection is a set of edges, so a shared vertex on no shared edge is no component.",
    because=r"The proof counts such vertices apart, as $s$, and ends with $r - k = p + s$.",
)


def printed_p(shared: Intersection) -> int:
    """r − s − k."""
    return shared.r - shared.s - shared.k


def p_without_s(shared: Intersection) -> int:
    """r − k, which is wrong."""
    return shared.r - shared.k


def relation_holds(length: int, alpha: Walk, beta: Walk, *, p: Callable[[Intersection], int] = printed_p) -> Comparison:
    """If the walks differ, the formula gives p. If not, p = s = 0, r = ℓ − 1 and k = ℓ."""
    shared = intersection(alpha, beta)
    if alpha == beta:
        return equal((shared.p, shared.s, shared.r, shared.k), (0, 0, length - 1, length))
    return equal(shared.p, p(shared))


def same_shapes_are_listed(length: int) -> Iterator[Comparison]:
    """The symbolic layer's shapes intersect as the listed pairs do, and it reports their k and r."""
    shapes = list(verify.shapes(est.walk(length)))
    of_shapes = [intersection(from_edges(shape.alpha), from_edges(shape.beta)) for shape in shapes]
    of_pairs = [intersection(alpha, beta) for alpha, beta in pair_classes(length)]
    yield equal(Counter(of_shapes), Counter(of_pairs))
    reported = [(shape.shared_edges, shape.shared_vertices) for shape in shapes]
    yield equal([(shared.k, shared.r) for shared in of_shapes], reported)


@matrix_claim(
    "lemma-2.4",
    title="Shared vertices, edges and segments",
    location="Section 2; proof in appendix A.1",
    statement=r"""Let two self-avoiding walks from $i$ to $j$ share $k$ edges and $r$ inner vertices, $s$ of which lie
        on no shared edge, and let $p$ components of their intersection hold neither $i$ nor $j$. If the walks differ,
        then $p \le r - s - k$; if not, $p = s = 0$ and $r = k - 1$.""",
    hypotheses=r"Both walks have length $\ell$.",
    finite_form="""The inequality is always an equality, as the proof shows. It is also checked on every shape, segments
        that the walks run in opposite directions included.""",
    full={"length": tuple(range(1, 8))},
    most={"length": 8},
)
def lemma_2_4(length: tuple[int, ...] = (1, 2, 3, 4, 5, 6)) -> Iterator[object]:
    yield proof_of_lemma_2_4(printed_p, wrong=p_without_s, shapes=classes([1, 2, 3, 4, 5]))
    yield exhaustive("p = r − s − k, on every shape", classes(length), relation_holds)
    yield COMPONENTS
    yield exhaustive("The symbolic layer lists these same shapes", grid(length=length), same_shapes_are_listed)
    yield control(exhaustive("p = r − k", classes([4]), partial(relation_holds, p=p_without_s)))
