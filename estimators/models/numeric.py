"""A model's parameters as numbers, at given sizes. Sampling needs them so."""

from collections.abc import Sequence
from fractions import Fraction
from math import inf, nextafter
from typing import Any

from ..core.inputs import integer
from ..families.terms import is_symbolic, is_weight
from .arithmetic import Arithmetic, by_sort, joint_support, size_names
from .latents import Discrete, Latent
from .laws import FiniteLaw, Gaussian, LogNormal, Pareto, StudentT
from .written import Originals

Support = list[tuple[Any, Fraction]]  # the values of a latent, with their chances

ROUNDING = 1e-13  # relative, of a short calculation in floats


class Numbers(Arithmetic):
    """Every parameter as a Fraction. The only symbols that it may hold are those of the sizes."""

    def __init__(self, sorts: Sequence[str], n: Any) -> None:
        self.sizes = {sort: integer("n", size) for sort, size in by_sort(sorts, n).items()}
        self.named = size_names(self.sizes, n)
        self.originals = Originals()
        self._known: dict[Any, Fraction] = {}  # sympy substitutes slowly

    def value(self, name: str, parameter: Any) -> Any:
        if not is_symbolic(parameter):
            return super().value(name, parameter)
        if parameter not in self._known:
            self._known[parameter] = super().value(name, self._substituted(name, parameter))
        return self._known[parameter]

    def size(self, sort: str) -> int:
        return self.sizes[sort]

    def support(self, latent: Latent) -> Support | None:
        """The values that a latent takes, as a model's functions are given them; or None if they are not few."""
        if isinstance(latent, tuple):
            return joint_support([self.support(coordinate) for coordinate in latent])
        if isinstance(latent, Discrete):
            pairs = zip(latent.values, latent.chances(self), strict=True)
            return [(self._latent_value(value), chance) for value, chance in pairs if chance]
        if isinstance(latent, FiniteLaw):
            return list(zip(map(self._latent_value, latent.values), latent.probabilities, strict=True))
        return None

    def reached(self, prior: Any, order: int) -> list[tuple[int, Any]]:
        if isinstance(prior, Gaussian | StudentT | Pareto | LogNormal):
            return [(1, inf)]
        if isinstance(prior, FiniteLaw):  # whose values are square roots
            square = max(atom**2 for atom in prior.atoms) * prior.scale_squared
            return [(2, square**order)] if order % 2 else [(1, square ** (order // 2))]
        return [(1, value**order) for value, _ in self.support(prior) or []]

    def _substituted(self, name: str, expression: Any) -> Any:
        if unknown := sorted({str(symbol) for symbol in expression.free_symbols} - set(self.named)):
            raise ValueError(
                f"a sample needs numbers, but {name} is {expression}: give a number in place of "
                f"{' and '.join(unknown)}. Only {' and '.join(self.named)} may stay symbolic"
            )
        number = expression.subs({symbol: self.named[str(symbol)] for symbol in expression.free_symbols})
        if not number.is_real:
            raise ValueError(f"{name} must be real and finite, but {expression} is {number} at these sizes")
        # Rounded toward 0, so that a bound which is met exactly still holds.
        return number if number.is_Rational else nextafter(float(number), 0)

    def _latent_value(self, value: Any) -> Any:
        """A whole number is an int, which can index a list. A label stays as it is."""
        if isinstance(value, tuple):
            return tuple(map(self._latent_value, value))
        if not is_weight(value):
            return value
        number = self.value("a latent value", value)
        self.originals.remember(value, number)
        return int(number) if number.denominator == 1 else number
