"""The order of a program's steps in each level. A sweep through the balls below serves all the steps that it can."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

from .patterns import Sort
from .program import TOP, Op, Scope, Step


class Delivery(NamedTuple):
    """Add `times` the vector of a step to a result. That is a step of the level above, or one of the program's."""

    step: int
    result: int
    times: int


class Schedule(NamedTuple):
    scope: Scope
    actions: tuple["int | Schedule | Delivery", ...]  # a step to compute, a sweep to make, or a vector to hand over
    freed: tuple[tuple[int, ...], ...]  # after each action, the vectors that no later one reads
    inherited: tuple[int, ...]  # the steps of the level above that it reads
    sorts: tuple[Sort, ...]  # that have vectors, from the centers outward
    links: tuple[tuple[Sort, Sort], ...]  # along which messages pass, or that the levels below read
    width: int  # the most vectors that are held at once

    @property
    def results(self) -> set[int]:
        return {action.result for action in self.actions if isinstance(action, Delivery)}


def schedule(steps: Sequence[Step], scope: Scope, deliveries: Sequence[Delivery]) -> Schedule:
    """The schedule that makes these deliveries."""

    @cache
    def inputs(number: int) -> frozenset[int]:
        """The steps of its own level that a step reads."""
        step = steps[number]
        if step.op == Op.COLLECT:
            return frozenset().union(*map(inherited, step.operands))
        if step.op == Op.INHERIT:
            return frozenset()
        return frozenset(step.operands + (step.edge_weights if step.scope == TOP else ()))

    @cache
    def edge_weights(number: int) -> frozenset[int]:
        """The steps over ENTRIES on which a step below the top rests."""
        step = steps[number]
        operands = () if step.op == Op.INHERIT else step.operands
        return frozenset(step.edge_weights).union(*map(edge_weights, operands))

    @cache
    def inherited(number: int) -> frozenset[int]:
        """The steps of the level above on which a step rests."""
        if steps[number].op == Op.INHERIT:
            return frozenset(steps[number].operands)
        direct = edge_weights(number) if steps[number].scope.above == TOP else frozenset()
        return direct.union(*map(inherited, inputs(number)))

    @cache
    def stage(number: int) -> int:
        """How many sweeps must come one after another before a step is known."""
        return max(map(stage, inputs(number)), default=0) + (steps[number].op == Op.COLLECT)

    def ordered(scope: Scope, deliveries: Sequence[Delivery]) -> Schedule:
        needed = [delivery.step for delivery in deliveries]
        known = set(needed)
        for number in needed:  # which grows meanwhile
            needed += sorted(inputs(number) - known)
            known |= inputs(number)
        sweeps: dict[tuple[int, Scope], list[Delivery]] = defaultdict(list)
        for number in sorted(known, key=lambda number: (stage(number), number)):
            if (step := steps[number]).op == Op.COLLECT:
                for operand, times in zip(step.operands, step.detail, strict=True):
                    sweeps[stage(number), steps[operand].scope].append(Delivery(operand, number, times))

        actions: list[int | Schedule | Delivery] = []
        done: set[int] = set()

        def compute(number: int) -> None:
            if number not in done:
                for operand in sorted(inputs(number)):
                    compute(operand)
                done.add(number)
                actions.append(number)

        for (_, below), wanted in sweeps.items():
            sweep = ordered(below, wanted)
            for number in sweep.inherited:
                compute(number)
            actions.append(sweep)
        for delivery in sorted(deliveries):
            compute(delivery.step)
            actions.append(delivery)

        links = {(steps[k].sort, steps[k].detail[0]) for k in known if steps[k].op in (Op.MESSAGE, Op.ALONG)}
        links = links.union(*(below.links for _, below in sweeps))
        sorts = {steps[k].sort for k in known}.union(*links)
        freed, width = _lifetimes(steps, inputs, actions)
        return Schedule(
            scope,
            tuple(actions),
            freed,
            inherited=tuple(sorted(frozenset().union(*map(inherited, known)))),
            sorts=tuple(sorted(sorts, key=lambda sort: (len(sort.path), sort))),
            links=tuple(sorted(links)),
            width=width,
        )

    return ordered(scope, deliveries)


def _lifetimes(
    steps: Sequence[Step], inputs: Callable[[int], frozenset[int]], actions: Sequence[int | Schedule | Delivery]
) -> tuple[tuple[tuple[int, ...], ...], int]:
    """What can be freed after each action, and the most vectors that are alive at once."""
    freed, alive, width = [], set[int](), 0
    for action in reversed(actions):
        if isinstance(action, Schedule):
            read, written = set(action.inherited), set[int]()
        elif isinstance(action, Delivery):
            read, written = {action.step}, set()
        else:
            read, written = set(() if steps[action].op == Op.COLLECT else inputs(action)), {action}
        freed.append(tuple(read - alive))
        width = max(width, len(alive | read))
        alive = (alive | read) - written
    return tuple(reversed(freed)), width
