"""What the routes to a density share. The density of a hypergraph is the mean of the product of its entries."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache
from typing import Any

from sympy import Expr, Rational, expand

from estimators.models.laws import Gaussian
from estimators.models.model import MissingMoment, Powers, Sorts

from ..priors import check_moments
from ..targets import Target
from .reading import Reading
from .ring import Element, Polynomials

Multigraph = Mapping[tuple[int, ...], Powers]  # how often each edge occurs, in each channel

ROUNDING = Rational(1, 10**10)  # a user's function may compute with floats; a relative error below this is theirs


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

    def kernels(self, edges: Multigraph, sorts: Sequence[str]) -> list[Any] | None:
        """The kernel of each edge; or None, if one is missing but another makes the density 0 whatever it is."""
        places = [(powers, tuple([sorts[v] for v in edge])) for edge, powers in edges.items()]
        try:
            return [self.kernel(*place) for place in places]
        except MissingMoment:
            for place in places:
                with suppress(MissingMoment):
                    if self.is_zero(*place):
                        return None
            raise

    def check_exists(self, powers: Powers, sorts: Sorts, latents: Sequence[Any]) -> None:
        """Refuse the moments of an entry up to this one, or up to the second, if they are those of no law."""
        if len(powers) > 1 or not self.reading.has_entry(sorts):
            return
        known = {}
        for k in range(1, max(powers[0], 2) + 1):
            with suppress(ValueError):  # one that is missing or infinite rules nothing out
                known[k] = expand(self.reading.entry_moment((k,), sorts, latents))
        fault = _fault(known)
        if fault and _fault(_blurred(known)):
            raise ValueError(f"this model cannot exist: given the latents {tuple(latents)}, {fault}")

    def _kernel(self, powers: Powers, sorts: Sorts) -> Any:
        """A moment of an entry, as a function of its indices' latents, in the form that the route works with."""
        raise NotImplementedError

    def _aim(self, target: Target, power: int, sorts: Sorts) -> Any:
        """A power of the target, in the same form."""
        raise NotImplementedError

    def target_value(self, target: Target, latents: Sequence[Any]) -> Expr:
        try:
            value = target(*map(self.reading.originals.written, latents))
        except (TypeError, LookupError, ZeroDivisionError) as error:
            raise ValueError(
                f"target must be a function of the latents of the {len(latents)} roots, and a polynomial in them "
                f"unless they take finitely many values; but it fails with: {error}"
            ) from error
        return self.reading.value("the target", value)


def nearly_equal(first: Expr, second: Expr, size: Expr | None = None) -> bool:
    """Whether two values differ by no more than the rounding of the largest number in `size`, by default the first."""
    difference = expand(first - second)
    if difference == 0:
        return True
    return bool(_largest_coefficient(difference) <= ROUNDING * _largest_coefficient(first if size is None else size))


def _largest_coefficient(value: Expr) -> Expr:
    return max(map(abs, expand(value).as_coefficients_dict().values()))


def _fault(moments: Mapping[int, Expr]) -> str | None:
    try:
        check_moments(moments, variable="Y")
    except ValueError as error:
        return str(error)
    return None


def _blurred(moments: Mapping[int, Expr]) -> dict[int, Expr]:
    """The moments after mixing in a trace of a Gaussian. A law on few values is on the edge of what is possible, and
    rounding may push it over; this one is safely inside.
    """
    numbers = {k: m for k, m in moments.items() if m.is_number}
    scale = Rational(max(float(abs(m)) ** (1 / k) for k, m in numbers.items()))
    return {k: (1 - ROUNDING) * m + ROUNDING * scale**k * Gaussian.moment(k) for k, m in numbers.items()}


def not_symmetric(reading: Reading, powers: Powers) -> ValueError:
    return ValueError(
        f"moment {sum(powers)} of an entry of {reading.model} depends on the order of its indices, so the data are not "
        "symmetric: use an ordered family, or a symmetric model"
    )
