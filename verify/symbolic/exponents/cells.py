"""Convex polyhedra with an interior, bounded or not, in exact arithmetic.

A cell is held both by its inequalities and by its generators (the double description method). Coordinates are
homogeneous: the generator (t, x, y) is the corner (x/t, y/t) if t > 0, and a direction to infinity if t = 0.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import combinations, product
from math import gcd, lcm
from operator import add, mul, sub
from typing import TypeVar

Form = tuple[Fraction, ...]  # an affine function: its constant, and then its slope in each symbol
Vector = tuple[int, ...]
Point = tuple[Fraction, ...]
Label = TypeVar("Label")


def plus(form: Form, other: Form) -> Form:
    return tuple(map(add, form, other))


def minus(form: Form, other: Form) -> Form:
    return tuple(map(sub, form, other))


def negated(form: Form) -> Form:
    return tuple(-c for c in form)


def whole(form: Sequence[Fraction | int]) -> Vector:
    """The positive multiple whose entries are coprime integers."""
    scale = lcm(*(c.denominator for c in form))
    integers = [c.numerator * (scale // c.denominator) for c in form]
    common = gcd(*integers) or 1
    return tuple(c // common for c in integers)


def _dot(wall: Vector, generator: Vector) -> int:
    return sum(map(mul, wall, generator))


def _slid(generator: Vector, along: Vector, wall: Vector) -> Vector:
    """The generator, moved onto a wall along a vector on the wall's positive side."""
    kept, taken = _dot(wall, along), _dot(wall, generator)
    return whole([kept * g - taken * a for g, a in zip(generator, along, strict=True)])


@dataclass(frozen=True)
class Cell:
    """Where all the walls are at least 0. The first wall is t itself."""

    walls: tuple[Vector, ...]
    rays: tuple[Vector, ...]
    lines: tuple[Vector, ...]  # directions in which it is unbounded both ways

    @staticmethod
    def everything(dimension: int) -> "Cell":
        origin, *axes = (tuple(1 if i == j else 0 for j in range(dimension + 1)) for i in range(dimension + 1))
        return Cell(walls=(origin,), rays=(origin,), lines=tuple(axes))

    def where(self, forms: Iterable[Sequence[Fraction | int]]) -> "Cell | None":
        """The part where all these forms are at least 0, or None if it has no interior."""
        cell = self
        for form in forms:
            part = cell._clipped(whole(form))
            if part is None:
                return None
            cell = part
        return cell

    def satisfies(self, form: Sequence[Fraction | int]) -> bool:
        """Whether a form is at least 0 on the whole cell."""
        return self._clipped(whole(form)) is self

    def _clipped(self, wall: Vector) -> "Cell | None":
        walls = (*self.walls, wall)
        if crossing := next((line for line in self.lines if _dot(wall, line)), None):
            inward = crossing if _dot(wall, crossing) > 0 else tuple(-c for c in crossing)
            rays = (*(_slid(ray, inward, wall) for ray in self.rays), inward)
            return Cell(walls, rays, tuple(_slid(line, inward, wall) for line in self.lines if line != crossing))
        heights = {ray: _dot(wall, ray) for ray in self.rays}
        outside = [ray for ray, height in heights.items() if height < 0]
        inside = [ray for ray, height in heights.items() if height > 0]
        if not outside:
            return self
        if not inside:
            return None
        kept = [ray for ray, height in heights.items() if height >= 0]
        cuts = [_slid(lost, ray, wall) for lost, ray in product(outside, inside) if self._are_neighbors(lost, ray)]
        return Cell(walls, (*kept, *cuts), self.lines)

    @cached_property
    def _touched(self) -> dict[Vector, frozenset[Vector]]:
        """The walls that each ray lies on."""
        return {ray: frozenset(wall for wall in self.walls if _dot(wall, ray) == 0) for ray in self.rays}

    def _are_neighbors(self, ray: Vector, other: Vector) -> bool:
        common = self._touched[ray] & self._touched[other]
        return not any(common <= walls for third, walls in self._touched.items() if third not in (ray, other))

    def facets(self, on: Vector | None = None) -> list[Vector]:
        """The walls that no others imply; or those that bound the face `on` one of them."""
        face = frozenset(ray for ray in self.rays if on is None or _dot(on, ray) == 0)
        sides: dict[frozenset[Vector], Vector] = {}
        for wall in self.walls if on is None else [self.walls[0], *self.facets()]:
            sides.setdefault(frozenset(ray for ray in face if wall in self._touched[ray]), wall)
        sides.pop(face, None)
        largest = [wall for side, wall in sides.items() if not any(side < other for other in sides)]
        return [wall for wall in largest if wall != self.walls[0]]

    @property
    def is_bounded(self) -> bool:
        return not self.lines and all(t > 0 for t, *_ in self.rays)

    def corners(self, on: Vector | None = None) -> list[Point]:
        """The finite generators, or those `on` a wall. In the plane they run counterclockwise."""
        rays = [ray for ray in self.rays if on is None or _dot(on, ray) == 0]
        points = sorted(tuple(Fraction(x, t) for x in point) for t, *point in rays if t > 0)
        if len(points) < 3 or len(points[0]) != 2:
            return points
        (x0, y0), others = points[0], points[1:]
        above = [(x, y) for x, y in others if x == x0]
        to_the_right = [(x, y) for x, y in others if x > x0]
        return [(x0, y0), *sorted(to_the_right, key=lambda p: (p[1] - y0) / (p[0] - x0)), *above]


def envelope(forms: Iterable[Form], cell: Cell) -> dict[Form, Cell]:
    """The forms that are the largest on some open part of a cell, each with that part."""
    highest = {form[1:]: form for form in sorted(forms)}  # of parallel forms, the last has the largest constant
    rivals = list(highest.values())
    parts = {}
    for form in highest.values():
        part = cell.where(minus(form, rival) for rival in rivals)
        if part is None:
            rivals.remove(form)
        else:
            parts[form] = part
    return parts


def joined(parts: Mapping[Label, Sequence[Cell]], domain: Cell) -> list[tuple[Label, Cell]]:
    """A partition of the domain, with cells of one label made one wherever their union is convex."""
    every = [cell for cells in parts.values() for cell in cells]

    def union(cells: Sequence[Cell]) -> Cell | None:
        walls = (wall for cell in cells for wall in cell.walls if all(other.satisfies(wall) for other in cells))
        hull = domain.where(walls)
        assert hull is not None  # it holds the cells
        return None if any(hull.where(other.walls) for other in every if other not in cells) else hull

    def join_some(cells: list[Cell]) -> bool:
        for group in [tuple(cells), *combinations(cells, 2)]:
            if hull := union(group):
                for listed in (cells, every):
                    listed[:] = [*(cell for cell in listed if cell not in group), hull]
                return True
        return False

    found = []
    for label, given in parts.items():
        cells = list(given)
        while len(cells) > 1 and join_some(cells):
            pass
        found += [(label, cell) for cell in cells]
    return found
