"""What the routes to a density share. The density of a hypergraph is the mean of the product of its entries."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

from sympy import Expr

from estimators.models.model import Powers, Sorts

from ..targets import Target
from .reading import Reading
from .ring import Element, Polynomials

Multigraph = Mapping[tuple[int, ...], Powers]  # how often each edge occurs, in each channel


class Densities:
    """A route to the densities of hypergraphs in one model."""

    def __init__(self, reading: Reading, ring: Polynomials, ordered: bool) -> None:
        self.reading, self.ring, self.ordered = reading, ring, ordered
        self.work = 0  # operations on terms so far, for forecasts of the cost
        self.kernel = cache(self._kernel)
        self.aim = cache(self._aim)

    def __call__(self, edges: Multigraph, sorts: Sequence[str], aim: Any = None) -> Element:
        """The density, times the target at the first vertices if `aim` holds one."""
        raise NotImplementedError

    def is_zero(self, powers: Powers, sorts: Sorts) -> bool:
        """Whether a moment of an entry is 0 whatever the latents."""
        raise NotImplementedError

    def _kernel(self, powers: Powers, sorts: Sorts) -> Any:
        """A moment of an entry, as a function of its indices' latents, in the form that the route works with."""
        raise NotImplementedError

    def _aim(self, target: Target, power: int, sorts: Sorts) -> Any:
        """A power of the target, in the same form."""
        raise NotImplementedError

    def target_value(self, target: Target, latents: Sequence[Any]) -> Expr:
        try:
            value = target(*latents)
        except TypeError as error:
            raise ValueError(
                f"target must be a function of the latents of the {len(latents)} roots, and a polynomial in them "
                f"unless they take finitely many values; but it fails with: {error}"
            ) from error
        return self.reading.value("the target", int(value) if isinstance(value, bool) else value)


def not_symmetric(reading: Reading, powers: Powers) -> ValueError:
    return ValueError(
        f"moment {sum(powers)} of an entry of {reading.model} depends on the order of its indices, so the data are not "
        "symmetric: use an ordered family, or a symmetric model"
    )
