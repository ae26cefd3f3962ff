"""Running a schedule. The balls are made a slice at a time, so memory follows the graph and not the count."""

from collections.abc import Iterator, Mapping, Sequence
from contextvars import copy_context
from dataclasses import dataclass, field, replace
from functools import lru_cache
from math import ceil, inf
from statistics import median
from typing import NamedTuple

import numpy as np

from ..core.inputs import Array
from ..core.limits import afford, limits
from ..core.threads import thread_map
from .arithmetic import Arithmetic, Sums
from .levels import INDEX, Balls, Crowded, Level, Top
from .patterns import CHOSEN, ENTRIES, Sort
from .program import TOP, Op, Program, Step
from .schedule import Delivery, Schedule, schedule

_ROOM = 2**18  # edges of a link in one slice: few enough for the cache, and enough to hide the interpreter
_TOGETHER = 8  # slices that are handed to the threads at once
_FLOPS_AN_EDGE = 400  # to read one at a random place takes as long as so many operations of a matrix product
_FLOPS_AN_ENTRY = 60  # of a vector, in one step
_ENOUGH_SLICES, _LATEST = 3, 101  # the fewest and the most by which the rest are judged
_FEW = 8  # centers. A slice with no more was cut for a hub's sake, and is not like the others
_TELLING = 0.01  # of the limit
_INSTEAD = "use a pattern with shorter cycles or fewer vertices, or leave out the largest hubs"


class Slice(NamedTuple):
    """The outcome of some balls: what they add to each result, or into how many parts they must be cut."""

    additions: list[tuple[int, Array, Array]]  # a result, its nodes and their values
    flops: float
    parts: int = 1


def run(program: Program, top: Top, arithmetic: Arithmetic, job: str, repeats: float = 1) -> list[Array]:
    """The vector of each of the program's results. The limit on time is applied to so many `repeats` of the run."""
    whole = _scheduled(program)
    held = sum(top.size(program.steps[result].sort) for result in set(program.results)) + whole.width * top.n
    held += top.size(ENTRIES) * sum(1 for step in program.steps if step.sort == ENTRIES and step.op == Op.COLLECT)
    afford(job, memory=16 * arithmetic.lanes * held, instead="use a smaller graph or fewer patterns at a time")
    found = dict(_Run(program.steps, arithmetic, job, repeats).level(whole, top, inherited={}))
    return [found[Delivery(result, result, 1)] for result in program.results]


@lru_cache(maxsize=64)
def _scheduled(program: Program) -> Schedule:
    return schedule(program.steps, TOP, [Delivery(result, result, 1) for result in set(program.results)])


def _gathered(vector: Array, places: Array) -> Array:
    return np.take(vector, places, axis=1, mode="clip")  # which spares the check of each place


@dataclass
class _Run:
    steps: Sequence[Step]
    arithmetic: Arithmetic
    job: str
    repeats: float
    flops: float = 0.0  # so far
    alike: float = 1.0  # how many slices like its own the levels above have
    top_vectors: dict[int, Array] = field(default_factory=dict)

    def level(self, plan: Schedule, level: Level, inherited: Mapping[int, Array]) -> Iterator[tuple[Delivery, Array]]:
        """Do the actions in order, and yield each delivery with its vector."""
        vectors = self.top_vectors if plan.scope == TOP else {}
        pending: dict[int, Sums] = {}
        for action, freed in zip(plan.actions, plan.freed, strict=True):
            if isinstance(action, Delivery):
                yield action, vectors[action.step]
            elif isinstance(action, Schedule):
                for result in action.results - pending.keys():
                    pending[result] = self.arithmetic.sums(level.size(self.steps[result].sort))
                for result, nodes, values in self.sweep(action, level, vectors):
                    pending[result].scatter(nodes, values)
            elif action in pending:
                vectors[action] = self.arithmetic.finished(pending.pop(action))
            else:
                step = self.steps[action]
                operands = [(inherited if step.op == Op.INHERIT else vectors)[k] for k in step.operands]
                vectors[action] = self.compute(step, operands, level)
                self.flops += _FLOPS_AN_ENTRY * max(vector.size for vector in (vectors[action], *operands))
            for number in freed:
                del vectors[number]

    def compute(self, step: Step, operands: list[Array], level: Level) -> Array:
        arithmetic, size = self.arithmetic, level.size(step.sort)
        match step.op:
            case Op.LOAD:
                return arithmetic.load(*step.detail)
            case Op.PRODUCT:
                return arithmetic.product(*operands) if operands else np.ones((arithmetic.lanes, size))
            case Op.MESSAGE:
                link = level.link(step.sort, step.detail[0])
                self.flops += _FLOPS_AN_ENTRY * arithmetic.lanes * len(link.tails)
                weights = next((self.top_vectors[k] for k in step.edge_weights), None)
                return arithmetic.message(link, size, weights, next(iter(operands), None))
            case Op.MIRROR:
                return operands[0].reshape(arithmetic.lanes, -1, 2)[:, :, ::-1].reshape(operands[0].shape)
            case Op.ALONG:
                link = level.link(step.sort, *step.detail)
                return arithmetic.product(_gathered(operands[0], link.tails), _gathered(operands[1], link.heads))
            case Op.TOTAL:
                source = self.steps[step.operands[0]].sort
                return arithmetic.totals(level.runs(source), operands[0], operands[1], lambda: level.ball_of(source))
            case Op.SHARE:
                return np.repeat(operands[0], np.diff(level.runs(step.sort)), axis=1)
        assert step.op == Op.INHERIT and isinstance(level, Balls)
        return _gathered(operands[0], level.origins(step.sort))

    def sweep(self, plan: Schedule, level: Level, vectors: Mapping[int, Array]) -> Iterator[tuple[int, Array, Array]]:
        """What all the balls add to the results. Each slice takes every k-th center, so a few show the whole cost."""
        level.ranking(plan.scope.links)  # before the threads share it
        sort = plan.scope.centers
        ball_of, context = level.ball_of(sort), copy_context()  # which holds the limits

        def attempt(centers: Array) -> Slice:
            own = replace(self, flops=0.0, alike=self.alike * (total / len(centers) if len(centers) > _FEW else 1))
            return context.copy().run(own.slice, plan, level, vectors, centers, ball_of)

        left = total = level.size(sort)
        waiting = [np.arange(left, dtype=INDEX)] if left else []
        rates: list[float] = []
        while waiting:
            batch, waiting = waiting[-_TOGETHER:], waiting[:-_TOGETHER]
            for centers, outcome in zip(batch, thread_map(attempt, batch), strict=True):
                if outcome.parts > 1:
                    waiting += [centers[k :: outcome.parts].copy() for k in range(outcome.parts)]
                    continue
                yield from outcome.additions
                self.flops, left = self.flops + outcome.flops, left - len(centers)
                rates.append(outcome.flops / len(centers))
                # The median, since a slice that holds a hub says little of the others.
                self.afford_more(left * median(rates[-_LATEST:]) if len(rates) >= _ENOUGH_SLICES else 0)

    def afford_more(self, ahead: float) -> None:
        """Refuse if the whole job is beyond the limit, judging by this run once that is costly enough to tell."""
        flops = self.flops + ahead
        alike = self.alike if flops > _TELLING * limits().flops else 1
        afford(self.job, flops=self.repeats * alike * flops, instead=_INSTEAD)

    def slice(
        self, plan: Schedule, level: Level, vectors: Mapping[int, Array], centers: Array, ball_of: Array
    ) -> Slice:
        scope, room = plan.scope, _ROOM if len(centers) > 1 else inf
        if is_chosen := scope.centers == CHOSEN:
            assert isinstance(level, Top)
            origins = {scope.center(root): vertices[centers] for root, vertices in enumerate(level.chosen)}
        else:
            origins = {scope.balls: centers}
        balls = Balls(level.ranking(scope.links), origins, not is_chosen, room)
        try:
            largest = balls.build(plan.sorts, plan.links)
        except Crowded as crowded:
            return Slice([], 0, parts=min(ceil(1.25 * crowded.edges / _ROOM), len(centers)))
        afford(self.job, memory=8 * self.arithmetic.lanes * plan.width * largest, instead=_INSTEAD)

        totals: dict[tuple[int, tuple[Sort, ...]], Array] = {}
        for delivery, vector in self.level(plan, balls, vectors):
            step = self.steps[delivery.step]
            key = delivery.result, (step.sort, *step.detail) if step.op == Op.ALONG else (step.sort,)
            share = vector if delivery.times == 1 else delivery.times * vector
            totals[key] = self.arithmetic.reduced(totals.get(key, 0) + share)

        additions = []
        for (result, sorts), values in totals.items():
            if len(sorts) == 2:
                nodes = balls.link(*sorts).entries
            elif scope.above and self.steps[result].sort == scope.above.balls:
                nodes = ball_of[centers]
            else:
                nodes = centers if sorts[0] in origins else balls.origins(*sorts)
            additions.append((result, nodes, values))
        return Slice(additions, self.flops + _FLOPS_AN_EDGE * balls.edges_read)
