"""What every model's samples share: the request, the latents at the vertices, and the steps of a draw."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations, product
from math import prod
from numbers import Real
from typing import Any

import numpy as np

from ..core.inputs import Array, Rng, generator, integer
from ..core.limits import afford, afford_steps
from .latents import Latent, Moments
from .layout import Block, Sorts, SquareLayout, TableLayout, is_table, layout_of
from .numeric import ROUNDING, Numbers

_BYTES_AN_ENTRY = 24  # of each draw: the data, and about two arrays on the way
_BYTES_A_PLACE = 24  # of the layout, which the draws share
_BYTES_A_VERTEX = 48
_MICROSECONDS_A_MOMENT = 20


@dataclass(frozen=True, eq=False)
class Vertices:
    """The latents of one sort, as drawn. The last axis of each array runs over the vertices."""

    values: Any  # an array, or a tuple of those for a latent that is a tuple
    support: Sequence[Any] = ()  # the values that a latent can take, if they are few
    codes: Any = None  # if so, the place of each vertex's value among them

    def as_array(self) -> Array:
        """What the user is given: the coordinates of a tuple lie along one more axis."""
        if not isinstance(self.values, tuple):
            return self.values
        parts = [Vertices(part).as_array() for part in self.values]
        are_numbers = all(part.dtype.kind in "if" for part in parts)
        return np.stack(parts, axis=-1, dtype=None if are_numbers else object)


Latents = Mapping[str, Vertices]


class Sampler:
    """One call of `Model.sample`."""

    def __init__(self, sorts: Sorts, kinds: Sequence[Sorts], n: Any, rng: Rng, size: int | None, ordered: bool) -> None:
        self.numbers, self.rng = Numbers(sorts, n), generator(rng)
        self.sizes, self.kinds = self.numbers.sizes, kinds
        self.batch = () if size is None else (integer("size", size),)
        self.is_table, self.ordered = is_table(sorts, kinds), bool(ordered)
        self.shape = tuple(self.sizes.values()) if self.is_table else (sum(self.sizes.values()),) * len(kinds[0])

    def afford_dense(self, channels: int) -> None:
        memory = prod(self.shape) * (_BYTES_A_PLACE + _BYTES_AN_ENTRY * channels * prod(self.batch))
        instead = "use a smaller n or size, or for a graph sparse=True"
        afford(f"a sample of shape {self.batch + self.shape}", memory=memory, instead=instead)

    def afford_vertices(self) -> None:
        vertices = sum(self.sizes.values())
        afford(f"a graph on {vertices:,} vertices", memory=_BYTES_A_VERTEX * vertices, instead="use a smaller n")

    @cached_property
    def layout(self) -> TableLayout | SquareLayout:
        return layout_of(self.sizes, self.kinds, self.ordered)

    def draw_law(self, law: Latent, shape: tuple[int, ...], role: str) -> Vertices:
        """Independent values of a law, which messages call the `role`."""
        if support := self.numbers.support(law):
            values, chances = zip(*support, strict=True)
            cuts = np.cumsum([float(chance) for chance in chances[:-1]])
            codes = np.searchsorted(cuts, self.rng.random(shape), side="right")
            return Vertices(taken(_columns(values), codes), values, codes)
        if isinstance(law, tuple):
            return Vertices(tuple(self.draw_law(part, shape, role).values for part in law))
        if isinstance(law, Moments):
            raise ValueError(
                f"{role} is known only by its moments, as {law}, so it cannot be sampled: "
                "give a law, its name, or {value: chance}"
            )
        return Vertices(law.sample(shape, self.rng))  # type: ignore[union-attr]

    def draw_with(self, draw: Callable[..., Any], block: Block, z: Latents, channels: int) -> Array:
        """A block's entries from a user's function, which is given latents of the shape that it must return."""
        whole = replace(block, vertices=tuple(np.broadcast_arrays(*block.vertices)))
        drawn = np.asarray(draw(self.rng, *latents_at(whole, z)))
        shape = self.batch + block.shape
        expected = (channels, *shape) if channels > 1 else shape
        if drawn.shape != expected:
            raise ValueError(f"draw must give an entry for each of the latents, of shape {expected}, not {drawn.shape}")
        if drawn.dtype.kind not in "biuf" or not np.isfinite(drawn).all():
            raise ValueError("draw must give finite real numbers, as an array of floats, integers or booleans")
        return np.moveaxis(drawn, 0, len(self.batch)) if channels > 1 else drawn

    def tabulate(self, function: Callable[[Sequence[Any]], Any], kind: Sorts, z: Latents) -> Array:
        """A function of the latents of an entry's indices, at all their values, with an axis for each index."""
        supports = [list(map(self.numbers.originals.written, z[sort].support)) for sort in kind]
        shape = tuple(map(len, supports))
        afford_steps("tabulating the law of an entry", _MICROSECONDS_A_MOMENT * prod(shape), "use fewer latent values")
        table = np.array([function(latents) for latents in product(*supports)], dtype=object).reshape(shape)
        for first, second in combinations(range(len(kind)), 2):
            if kind[first] == kind[second]:
                self.check_symmetric(table, table.swapaxes(first, second))
        return table

    def check_symmetric(self, moments: Array, swapped: Array) -> None:
        """Refuse symmetric data if the moments of entries change when two indices trade places."""
        if not self.ordered and (abs(moments - swapped) > ROUNDING * np.max(abs(moments), initial=0)).any():
            raise ValueError(
                "the law of an entry depends on the order of its indices, so the data cannot be symmetric: "
                "sample with ordered=True"
            )


def latents_at(block: Block, z: Latents) -> list[Any]:
    """The latents of each index of a block's entries."""
    return [taken(z[sort].values, vertices) for sort, vertices in zip(block.kind, block.vertices, strict=True)]


def looked_up(table: Array, block: Block, z: Latents) -> Array:
    """What `Sampler.tabulate` gives for each entry of a block."""
    codes = (taken(z[sort].codes, vertices) for sort, vertices in zip(block.kind, block.vertices, strict=True))
    return table.astype(float)[tuple(codes)]


def taken(values: Any, index: Array) -> Any:
    """An array indexed along its last axis, or each of a tuple of arrays."""
    if isinstance(values, tuple):
        return tuple(taken(part, index) for part in values)
    return np.take(values, index, axis=-1)


def _columns(values: Sequence[Any]) -> Any:
    """The values of a latent as an array, or as a tuple of arrays if they are tuples of one length."""
    if all(isinstance(value, tuple) and len(value) == len(values[0]) for value in values):
        return tuple(map(_columns, zip(*values, strict=True)))
    if all(isinstance(value, int) and abs(value) <= np.iinfo(np.int32).max for value in values):
        return np.array(values)
    if all(isinstance(value, Real) for value in values):
        return np.array(values, dtype=float)
    return np.fromiter(values, dtype=object)
