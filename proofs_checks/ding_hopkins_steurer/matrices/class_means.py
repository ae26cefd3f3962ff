"""Section 2: the exact means of the classes of Definition 2.6. A class is a shape, with ends i = 0 and j = 1."""

from collections.abc import Iterator
from fractions import Fraction
from functools import cache, partial
from math import prod
from typing import Any

import estimators as est
import verify
from verify.harness import (
    Comparison,
    Erratum,
    equal,
    erratum,
    exhaustive,
    grid,
)

from ..support import notation
from ..support.matrices.pair_sums import PairSums
from ..support.matrices.spikes import (
    uneven,
)
from ..support.matrices.walks import Walk, class_members, from_edges, shared_edges
from .other_sums import CHAINS, LAM, MODELS, POLYNOMIALS
from .pairs import Moment, displayed_moment, unshared_factor


@cache
def every_shape(length: int) -> tuple[verify.Shape, ...]:
    """The classes of Definition 2.6, for walks of this length."""
    return tuple(verify.shapes(est.walk(length)))


def shapes(length: int, n: int) -> list[verify.Shape]:
    """The classes of pairs of walks that fit in n vertices."""
    return [shape for shape in every_shape(length) if shape.vertices <= n]


def disjoint_shape(length: int) -> verify.Shape:
    """The class of two walks that share only their ends."""
    return next(shape for shape in every_shape(length) if shape.vertices == 2 * length)


def moment_in_the_proof(alpha: Walk, beta: Walk, x: Any, lam: Any) -> Any:
    """λ^(2ℓ − 2k) ∏_(D₂) x_u² ∏_(D₄) x_u⁴ ∏_(α ∩ β) (1 + λ x_u² x_v²): as printed, with λ for λ²."""
    shared = prod(1 + lam * x[u] ** 2 * x[v] ** 2 for u, v in shared_edges(alpha, beta))
    return unshared_factor(alpha, beta, x, lam) * shared


def gives_the_class_means(n: int, length: int, *, moment: Moment) -> Iterator[Comparison]:
    """The formula's mean over the members of each class, and their number, are those of the symbolic layer."""
    x, lam = uneven(n), Fraction(1, 2)
    for shape in shapes(length, n):
        members = list(class_members(from_edges(shape.alpha), from_edges(shape.beta), n))
        mean = sum(moment(alpha, beta, x, lam) for alpha, beta in members) / len(members)
        yield equal(mean, shape.moment(x=x, at=(0, 1), lam=lam))
        yield equal(len(members), shape.count(n))


def classes_sum_to_the_moment(polynomial: str, model: str) -> Comparison:
    """Each class's weight, size and mean give E P², for other graphs and in other models too."""
    family, keywords = POLYNOMIALS[polynomial], MODELS[model]
    sums = PairSums(lam=LAM, **keywords)
    n = len(sums.x) if sums.x else keywords["n"]
    law = {name: value for name, value in keywords.items() if name != "n"}
    classes = [shape for shape in verify.shapes(family) if shape.vertices <= n]
    by_classes = sum(shape.weight * shape.count(n) * shape.moment(lam=LAM, **law) for shape in classes)
    return equal(by_classes, sums.product_moment(family, family))


OTHER_CLASSES = tuple(grid(polynomial=CHAINS, model=["a fixed spike", "a random spike", "entries ±1, a fixed spike"]))


def shared_edge_erratum(cases: list[dict[str, int]]) -> Erratum:
    """The proof has λ for λ² on a shared edge."""
    return erratum(
        "proof",
        "typo",
        printed=r"""A shared edge brings $1 + \lambda x_u^2 x_v^2$, and the last display ends in
            $(1 + \lambda \|x\|_\infty^2)^\ell$.""",
        corrected=r"""Both have $\lambda^2$, as in the statement. The exponent may have been lost in extracting the
            text.""",
        effect="None.",
        symbols=notation.of_matrices(
            "Y ℓ", "The shared edge joins $u$ and $v$. A class holds the pairs of walks that overlap in one way."
        ),
        sides=("the printed mean moment of one class, for λ = 1/2 and an uneven spike,", "the true one"),
        refutation=exhaustive(
            "At λ = 1/2, the printed moment against the true one",
            grid(n=[6], length=[3]),
            partial(gives_the_class_means, moment=moment_in_the_proof),
        ),
        repair=exhaustive(
            "The class means, member by member",
            cases,
            partial(gives_the_class_means, moment=displayed_moment),
        ),
    )
