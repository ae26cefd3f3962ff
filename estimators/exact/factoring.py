"""From a sum of networks to a short program: Horner's rule, with equal subexpressions and transposes shared."""

import gc
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from fractions import Fraction
from itertools import islice, product
from math import inf
from typing import NamedTuple

from .mobius import Expansion, Reading, terms
from .networks import (
    Indices,
    Network,
    Split,
    network,
    outline,
    pass_cost,
    product_cost,
    splits,
    transposed,
    unlabelled,
    vertices_of,
)
from .prices import Prices
from .program import Load, Step, TensorProgram

Sum = Mapping[Network, Fraction]
# A part that at least so many terms need is priced as free. No count is best for every sum, so several are tried.
_SHARERS = (12, 6, 3, inf, 2)
_MOST_TRIED = 1500  # terms, over all the tries, unless the first alone has more


class Value(NamedTuple):
    """`scale` times a step, whose axis k is our axis `axes[k]`."""

    scale: Fraction
    step: int
    axes: Indices

    def at(self, indices: Indices) -> "Value":
        """The same tensor, with each axis k renamed indices[k]."""
        return Value(self.scale, self.step, tuple(indices[axis] for axis in self.axes))

    def times(self, weight: Fraction | int) -> "Value":
        return Value(self.scale * weight, self.step, self.axes)


@contextmanager
def _without_collection() -> Iterator[None]:
    """The search keeps millions of small tuples, and Python's hunt for cycles among them takes a third of the time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@_without_collection()
def compile_program(expansion: Expansion) -> TensorProgram:
    """The steps that compute the family's Möbius sum."""
    total = terms(expansion.templates)
    total = {net: total[net] for net in sorted(total, key=outline)}
    tries = max(1, _MOST_TRIED // len(total))
    return min(islice(_programs(total, expansion.readings), tries), key=_cost)


def _programs(total: Sum, readings: Sequence[Reading]) -> Iterator[TensorProgram]:
    """Were each term charged in full for a part that many share, Horner's rule would see savings that are not there."""
    for sharers in dict.fromkeys(min(count, len(total) + 1) for count in _SHARERS):  # above the terms, all are alike
        prices = Prices()
        for part in prices.shared_parts(total, sharers):
            prices.set_free(part)
        yield _factored(total, readings, prices)
        yield _factored(total, readings, prices)  # now all that the first try computed is free as well


def _cost(program: TensorProgram) -> float:
    return sum(
        product_cost(step.indices) + pass_cost(step.rank) if step.is_matrix_product else pass_cost(step.indices)
        for step in program.steps
    )


def _factored(total: Sum, readings: Sequence[Reading], prices: Prices) -> TensorProgram:
    builder = _Builder(readings, prices)
    value = builder.sum(total)
    is_last = value.step == len(builder.steps) - 1
    if not is_last or value.axes != tuple(sorted(value.axes)):  # then copy it into a last step, its axes in order
        value = builder.emit(len(value.axes), [value]).times(value.scale)
    return TensorProgram(tuple(builder.steps), value.scale, len(total))


class _Builder:
    def __init__(self, readings: Sequence[Reading], prices: Prices) -> None:
        self.readings = readings
        self.steps: dict[Step, int] = {}
        self.symmetric: set[int] = set()
        self.known: dict[Network, Value] = {}
        self.prices = prices

    def emit(
        self,
        rank: int,
        values: Sequence[Value],
        weight: Fraction | None = None,
        load: Load | None = None,
        mirror: Indices = (),
    ) -> Value:
        """Append a step, unless it is there already. The operands' scales are left to the caller."""
        operands = tuple((v.step, tuple(sorted(v.axes)) if v.step in self.symmetric else v.axes) for v in values)
        number = self.steps.setdefault(Step(rank, operands, weight, load, mirror), len(self.steps))
        return Value(Fraction(1), number, tuple(range(rank)))

    def add(self, first: Value | None, second: Value) -> Value:
        if first is None:
            return second
        return self.emit(len(first.axes), [first, second], second.scale / first.scale).times(first.scale)

    def multiply(self, rank: int, split: Split, rest: Value, mirror: Indices = ()) -> Value:
        factor = self.single(split.factor)
        value = self.emit(rank, [factor.at(split.left), rest.at(split.right)], mirror=mirror)
        return value.times(factor.scale * rest.scale)

    def edge(self, net: Network) -> Value:
        """A network of one edge: entries of Y, summed over the orders within blocks and over private vertices."""
        vertices, total = vertices_of(net.edges[0]), None
        if len(vertices) > net.rank:
            whole = self.single(Network(net.edges, len(vertices)))
            return self.emit(net.rank, [whole]).times(whole.scale)
        for weight, load, axes in self.readings[net.edges[0][0]]:
            loaded = self.emit(net.rank, [], load=load)
            total = self.add(total, loaded.at(axes).at(vertices).times(weight))
        assert total is not None
        return total

    def single(self, net: Network) -> Value:
        """Compute one network by its cheapest split, unless it or a transpose is known."""
        form, axes = unlabelled(net)
        if form not in self.known:
            if len(form.edges) == 1:
                value = self.edge(form)
            else:
                split = min(splits(form), key=self.prices.of_split)
                value = self.multiply(form.rank, split, self.single(split.rest), _mirror(form, split))
            if form.rank == 2 and transposed(form) == form:
                self.symmetric.add(value.step)
            self.known[form] = value
            self.prices.set_free(form)
        return self.known[form].at(axes)

    def sum(self, total: Sum, loose: bool = False) -> Value:
        """Compute a sum of networks. If `loose`, it is a matrix X of which only X + X' matters."""
        rank = next(iter(total)).rank
        if rank == 2 and not loose and all(total.get(transposed(net)) == c for net, c in total.items()):
            if all(transposed(net) == net for net in total):
                value = self.horner(total, rank, loose=False)
            else:
                half = self.horner(_up_to_transposes(total), rank, loose=True).times(Fraction(1, 2))
                value = self.add(half, half.at((1, 0)))
            self.symmetric.add(value.step)
            return value
        return self.horner(total, rank, loose)

    def horner(self, total: Sum, rank: int, loose: bool) -> Value:
        """Pull out the factor that saves the most, again and again."""
        remaining, value = dict(total), None
        shared = _by_factor(total, loose)
        while True:
            shared = [{net: split for net, split in group.items() if net in remaining} for group in shared]
            shared = [group for group in shared if len(group) > 1]
            saving, group = max(map(self.saving, shared), key=lambda pair: pair[0], default=(0, {}))
            if saving <= 0:
                break
            split = next(iter(group.values()))
            self.single(split.factor)
            rests: dict[Network, Fraction] = defaultdict(Fraction)
            for net, own in group.items():
                rests[own.rest] += remaining.pop(net)
            # A symmetric factor, taken entry by entry, commutes with transposing, so the rest is loose too.
            entrywise = split.left == split.right == (0, 1)
            rest = self.sum(rests, loose=loose and entrywise and transposed(split.factor) == split.factor)
            value = self.add(value, self.multiply(rank, split, rest))
        for net in sorted(remaining, key=self.prices.of):
            value = self.add(value, self.single(net).times(remaining[net]))
        assert value is not None
        return value

    def saving(self, group: dict[Network, Split]) -> tuple[float, dict[Network, Split]]:
        """What is saved by pulling a common factor out of the terms that gain from it, and those terms."""
        split = next(iter(group.values()))
        adding = pass_cost(split.rest.rank) - pass_cost(next(iter(group)).rank)
        gains = {net: self.prices.of(net) - self.prices.of(own.rest) - adding for net, own in group.items()}
        group = {net: own for net, own in group.items() if gains[net] > 0}
        if len(group) < 2:
            return 0.0, {}
        gain = sum(gains[net] for net in group) + adding  # one addition of the rests is spared
        return gain - split.cost - len(group) * self.prices.of(split.factor), group


def _mirror(net: Network, split: Split) -> Indices:
    """An axis from each side of a matrix product, such that exchanging them keeps the network; if there are any."""
    if max(split.left, default=0) < net.rank:  # nothing is summed
        return ()
    left, right = set(split.left), set(split.right)
    for a, b in product(sorted(left - right), sorted(right - left)):
        exchanged = tuple({a: b, b: a}.get(axis, axis) for axis in range(net.rank))
        if network(net.edges, exchanged) == net:
            return a, b
    return ()


def _by_factor(total: Sum, loose: bool) -> list[dict[Network, Split]]:
    """For each factor and each way to attach it, the networks that split so. If `loose`, so may their transposes."""
    groups: dict[tuple[Network, Indices, Indices], dict[Network, Split]] = defaultdict(dict)
    for net in total:
        if len(net.edges) == 1:
            continue
        for oriented in dict.fromkeys([net, transposed(net)] if loose else [net]):
            for split in splits(oriented):
                groups[split.factor, split.left, split.right].setdefault(net, split)
    return list(groups.values())


def _up_to_transposes(total: Sum) -> Sum:
    merged: dict[Network, Fraction] = defaultdict(Fraction)
    for net, coefficient in total.items():
        merged[min(net, transposed(net), key=outline)] += coefficient
    return merged
