"""Second moments at width 1 for any fourth moment Γ, summed over the pairs of copies, to test what the proofs take."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping
from fractions import Fraction
from itertools import chain, combinations, compress, permutations, product
from typing import Any

from .levels import Definition, Edge
from .overlaps import meetings, pairs_that_meet

# The number of ordered pairs of copies, by the edges that they share and the number r of shared free vertices.
Pairs = Mapping[tuple[frozenset[Edge], int], Any]


def pairs_with_the_same_roots(definition: Definition, n: int) -> Pairs:
    """From laying one copy on another in every way. At width 1, one edge of each layer stands for all."""
    edges = list(chain(*next(definition.fillings(definition.first_placement))))
    pairs: Counter[Any] = Counter()
    for met in meetings(definition):
        pairs[frozenset(compress(edges, met.edges)), met.r] += pairs_that_meet(definition, met, n)
    return pairs


def pairs_with_any_roots(definition: Definition, n: int) -> Pairs:
    """Every copy in [n], at any roots, against each on the first placement. A root counts as a free vertex."""
    alphas = [frozenset(chain(*copy)) for copy in definition.fillings(definition.first_placement)]
    betas = [beta for at in permutations(range(n), definition.roots) for beta in definition.copies(n, at)]
    in_alpha = set(range(definition.vertices))
    found = Counter((alpha & beta, len(in_alpha.intersection(chain(*beta)))) for alpha, beta in product(alphas, betas))
    return {overlap: count * Fraction(len(betas), len(alphas)) for overlap, count in found.items()}


def summed_over(
    pairs: Pairs,
    *,
    degree: int,
    roots: Collection[int],
    lam: Any,
    fourth: Any,
    weight: Callable[[int], Any] | None = None,
) -> Any:
    """Σ E[χ_α χ_β], each times the `weight` of its r.

    Some of the shared edges bring E W² = 1, and all other edges bring their signal. A shared free vertex on none of the
    former has the power 4, and brings Γ. Every other vertex has the power 2 or 0.
    """
    total = Fraction(0)
    for (shared, r), count in pairs.items():
        for k in range(len(shared) + 1):
            for from_noise in combinations(shared, k):
                touched = set(chain(*from_noise)).difference(roots)
                moment = lam ** (2 * (degree - k)) * fourth ** (r - len(touched))
                total += count * moment * (weight(r) if weight else 1)
    return total
