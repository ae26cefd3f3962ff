"""Moments of any polynomial in the entries, by equations (1) and (2): copy by copy, and pair by pair."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from itertools import permutations, product
from math import prod
from typing import Any

from estimators.families import Family
from verify.brute.copies import Copy, copies
from verify.brute.outcomes import RawLaw

from .walks import colorful_probability

SIGNS = RawLaw([-1, 1])

# A law with no symmetry, of which no moment is 0 or 1, so that no power of x can pass for another.
LOPSIDED = RawLaw([Fraction(-1, 2), Fraction(3, 2)], [Fraction(1, 3), Fraction(2, 3)])

_copies = cache(copies)


@dataclass(frozen=True, kw_only=True)
class PairSums:
    """A model, in the keywords of `verify.mean` and the other moments. The roots are the first vertices.

    >>> from estimators import walk
    >>> PairSums(n=4, lam=1).product_moment(walk(2), walk(2))
    Fraction(10, 1)
    """

    lam: Any
    x: Sequence[Any] | None = None
    n: int | None = None
    prior: RawLaw = SIGNS
    model: str = "additive"
    projected: bool = False
    colors: int | None = None

    def mean(self, family: Family) -> Any:
        """E P = Σ_α ∏_α λ x_u x_v. Under a prior, the mean of that times x at each root."""
        total = 0
        for x, chance in self._spikes():
            at_roots = prod(x[: family.roots]) if self.x is None and not self.projected else 1
            for alpha, coefficient in self._coefficients(family, x).items():
                total += chance * at_roots * coefficient * self._colorful(alpha) * self._signal(alpha, x)
        return total

    def product_moment(self, family: Family, other: Family) -> Any:
        """E P Q = Σ_(α, β) ∏_(α ∆ β) λ x_u x_v ∏_(α ∩ β) E Y_uv²."""
        total = 0
        for x, chance in self._spikes():
            firsts, seconds = self._coefficients(family, x), self._coefficients(other, x)
            for (alpha, a), (beta, b) in product(firsts.items(), seconds.items()):
                moment = self._signal(alpha ^ beta, x) * self._squares(alpha & beta, x)
                total += chance * a * b * self._colorful(alpha, beta) * moment
        return total

    def covariance(self, family: Family, other: Family) -> Any:
        """E P Q − E P E Q. Under a prior the means hold x at each root, so E x² is divided out for each."""
        roots = family.roots if self.x is None and not self.projected else 0
        mean_square = sum(chance * x[0] ** 2 for x, chance in self._spikes())
        return self.product_moment(family, other) - self.mean(family) * self.mean(other) / mean_square**roots

    def _spikes(self) -> Iterator[tuple[Sequence[Any], Fraction]]:
        """Each spike, with its probability."""
        if self.x is not None:
            yield self.x, Fraction(1)
            return
        law = dict(zip(self.prior.atoms, self.prior.probabilities, strict=True))
        for x in product(law, repeat=self.n or 0):
            yield x, prod((law[value] for value in x), start=Fraction(1))

    def _coefficients(self, family: Family, x: Sequence[Any]) -> dict[Copy, Any]:
        """The coefficient of each copy in one entry of P, or if `projected`, in ⟨P, x x′⟩."""
        if not self.projected:
            return _copies(family, len(x))
        coefficients: dict[Copy, Any] = defaultdict(int)
        for roots in permutations(range(len(x)), family.roots):
            for alpha, weight in _copies(family, len(x), roots).items():
                coefficients[alpha] += weight * prod(x[root] for root in roots)
        return coefficients

    def _signal(self, edges: Copy, x: Sequence[Any]) -> Any:
        """∏ λ x_u x_v."""
        return prod(self.lam * x[u] * x[v] for u, v in edges)

    def _squares(self, edges: Copy, x: Sequence[Any]) -> Any:
        """∏ E Y_uv², which is 1 + λ² x_u² x_v², or 1 if the entries are signs."""
        if self.model == "binary":
            return 1
        return prod(1 + (self.lam * x[u] * x[v]) ** 2 for u, v in edges)

    def _colorful(self, *listed: Copy) -> Any:
        """The chance that all these copies are colorful, or 1 if there is no coloring."""
        if self.colors is None:
            return 1
        return _all_colorful(tuple(tuple(sorted(set().union(*copy))) for copy in listed), self.colors)


@cache
def _all_colorful(vertex_sets: tuple[tuple[int, ...], ...], colors: int) -> Fraction:
    """The share of colorings under which no set repeats a color."""
    return colorful_probability(vertex_sets, k=max(map(len, vertex_sets)), colors=colors)
