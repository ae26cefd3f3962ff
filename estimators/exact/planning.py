"""`plan`: the program that evaluates a family, its schedule at a given n, and the refusal of what is too large."""

from bisect import bisect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import chain, islice, takewhile
from math import comb
from typing import Any

from ..core.inputs import integer
from ..core.limits import FLOPS_PER_MICROSECOND, Limits, TooLarge, afford, afford_steps, capped, limits
from ..families import Family, as_family
from ..families.partitions import fewest_partitions_given
from ..families.walks import Walks
from .cache import stored_program
from .factoring import compile_program
from .layout import Layout, check_numbers, distinct_factors, fits_a_table, parts
from .mobius import MICROSECONDS_A_PARTITION, Expansion, expansion, fewest_partitions, partitions, quotient
from .networks import estimate
from .program import TensorProgram
from .schedule import Schedule
from .walks import walk_program, walk_steps

# Planning is charged to the limit on operations at this rate; by default that allows 100,000 partitions.
_FLOPS_PER_PARTITION = MICROSECONDS_A_PARTITION * FLOPS_PER_MICROSECOND
_HYPEREDGE_FACTOR = 5  # on that rate from order 3 on, where a term has many more cuts to search
_QUICK = 4000  # partitions that are planned in about half a second
_BRISK_SHARE = 0.2  # of the limit on planning; beyond it, any other route is preferred
_PLAIN_EDGES, _PLAIN_CUTS = 10, 100  # a term with no more of either costs as much to plan as a partition
_HOPELESS = 60  # vertices, beyond any limit
_WORTH_STORING = 700  # partitions: walk(7) is the shortest walk with more
_MOST_COUNTED = 1e7  # partitions that are counted one by one, however high the limits are
_MOST_BOUNDED = 300  # vertices that enter a lower bound on the partitions, which is then beyond any limit
_MOST_CUTS = 10**100  # keeps the count within the range of floats
_SEARCH_POWER = 6  # the time of the search for contractions grows as this power of a term's edges, as measured
_SAMPLE_STEP = 13  # one term in so many is looked at before a slow planning
_MOST_SAMPLED = 1500  # or fewer, if that would be more than these
_LARGEST_SIDE = 2**40  # that advice may name; `bisect` needs a range whose length is a machine integer
_MEMORY_WORTH_DOUBLING = 2**29  # slices save memory but may repeat work: half a GiB is worth doubling the time
_MODEST_FLOPS = 1e11  # a second or two
_SLICE_ENTRIES = 2**18  # small enough to stay in cache, large enough for full-speed products
_LONGEST_BY_TEMPLATES = 8  # a longer walk has too many to plan
_QUICK_TRANSFER = 1e10  # flops of a recursion that is over sooner than the planning of templates
_MICROSECONDS_A_STEP = 200  # to write and schedule a step of a program for walks, and to run it once
_MOST_AXES = 20  # of the state in such a program
MOST_FOR_SUBSETS = 20  # the largest n at which `evaluate` goes through all 2^n subsets instead
_OTHERWISE = "a shorter length, or color_coding"


@dataclass(frozen=True)
class Plan:
    """What `evaluate` does for one input of side n, and its cost. `print` shows it as a table.

    Attributes
    ----------
    family : Family
        The polynomial.
    n : int or dict
        The side of the input, or the size of each sort.
    terms : int
        The terms of the Möbius sum, with isomorphic quotients merged.
    steps : int
        The tensor operations, after factoring.
    products : int
        The steps that are matrix products.
    exponent : int
        The time grows as n ** exponent.
    flops : int
        The operations. An entry of an entrywise step counts as 30, which is about what it takes.
    memory : int
        The peak bytes, beside the input.
    sliced : bool
        Whether some steps are computed in slices, to save memory.
    schedule : Schedule
        The program and the order in which `evaluate` runs it.
    fits : bool
        Whether the cost is within the limits in force.

    Examples
    --------
    >>> from estimators import walk
    >>> cost = plan(walk(3), 100)
    >>> cost.terms, cost.products, cost.sliced
    (4, 2, False)
    """

    family: Family
    n: int | Mapping[str, int]
    terms: int
    steps: int
    products: int
    exponent: int
    flops: int
    memory: int
    sliced: bool
    schedule: Schedule = field(repr=False, compare=False)

    @property
    def fits(self) -> bool:
        """Whether the cost is within the limits in force."""
        return limits().allow(self.flops, self.memory)

    def __str__(self) -> str:
        lines = {
            "terms": f"{self.terms:,}",
            "steps": f"{self.steps:,} ({self.products:,} matrix products)",
            "exponent": f"n^{self.exponent}",
            "flops": f"{capped(self.flops):.2g}",
            "peak memory": f"{capped(self.memory) / 2**20:.4g} MiB{' (in slices)' if self.sliced else ''}",
        }
        if not self.fits:
            lines["too large"] = _what_fits(self)
        return "\n".join([f"{self.family} at n = {self.n}", *(f"  {name:<12} {text}" for name, text in lines.items())])


def plan(family: Family, n: int | Mapping[Any, int]) -> Plan:
    """The cost of `evaluate(family, Y)` for one Y of side n, found without evaluating anything.

    The program does not depend on n, and is made once for each family; one that takes long is kept on disk.

    Parameters
    ----------
    family : Family
        The polynomial.
    n : int or dict
        The side of Y, or the size of each sort. As many sorts as Y has axes stand for a table, unless the family
        has an edge within a sort.

    Returns
    -------
    Plan
        The cost, even if it does not fit the limits. For a product it is that of the distinct factors together.

    Raises
    ------
    TooLarge
        If the family is too large to plan.

    Examples
    --------
    >>> from estimators import walk
    >>> cost = plan(walk(6), 1000)
    >>> cost.terms, cost.exponent, cost.fits
    (75, 3, True)
    """
    check_numbers(as_family(family))
    layout = _layout_for(family, n)
    pieces = [part for factor in distinct_factors(family) for part in parts(factor, layout)]
    if not pieces:
        raise ValueError(f"{family} is zero on a table, so there is nothing to plan")
    plans = [_chosen_plan(part.family, part.layout) for part in pieces]
    return replace(
        max(plans, key=lambda each: each.flops),
        family=family,  # equal families differ in name
        n=_as_given(layout),
        terms=sum(each.terms for each in plans),
        steps=sum(each.steps for each in plans),
        products=sum(each.products for each in plans),
        exponent=max(each.exponent for each in plans),
        flops=sum(each.flops for each in plans),
        memory=max(each.memory for each in plans),
    )


def _layout_for(family: Family, n: Any) -> Layout:
    if not isinstance(n, Mapping):
        if family.root_sorts is not None:
            raise ValueError(f"{family} has sorts, so n must map each sort to its size, not be {n!r}")
        return Layout.square(integer("n", n))
    layout = Layout.of_sorts(n)
    is_table = len(n) == family.order and (family.root_sorts is None or fits_a_table(family))
    return replace(layout, is_table=is_table)


def _as_given(layout: Layout) -> int | Mapping[str, int]:
    return dict(zip(layout.names, layout.sides, strict=True)) if layout.names else layout.n


def _chosen_plan(family: Family, layout: Layout) -> Plan:
    """The plan by templates, or for walks by their own program unless templates are better."""
    if isinstance(family, Walks) and not _templates_are_better(family, layout):
        return _walk_plan(family, layout)
    _afford_planning(family)
    return _plan(family, layout, limits().memory)


def _templates_are_better(walks: Walks, layout: Layout) -> bool:
    """Walks that remember more than two steps have a costly recursion, which short ones can avoid."""
    if walks.memory <= 2 or walks.length > _LONGEST_BY_TEMPLATES:
        return False
    recursion = _walk_plan(walks, layout)
    if (recursion.fits and recursion.flops <= _QUICK_TRANSFER) or not can_plan(walks):
        return False
    return not recursion.fits or _plan(walks, layout, limits().memory).flops < recursion.flops


def _walk_plan(walks: Walks, layout: Layout) -> Plan:
    if walks.memory >= _MOST_AXES:
        raise TooLarge(f"{walks} needs a tensor with {walks.memory + 1} axes: use a smaller k")
    afford_steps(
        f"planning {walks}",
        _MICROSECONDS_A_STEP * walk_steps(walks.length, walks.memory),
        instead="use a shorter length",
    )
    return _costs(walks, _walk_schedule(walks.length, walks.memory, walks.closed, layout))


@lru_cache(maxsize=32)
def _walk_schedule(length: int, memory: int, closed: bool, layout: Layout) -> Schedule:
    program = walk_program(length, memory, closed=closed, on_table=layout.is_table)
    # Each state is used twice, so to recompute it in slices would double the work at every step.
    return Schedule(program, layout, stored=max(step.rank for step in program.steps), slice_entries=_SLICE_ENTRIES)


def can_plan(family: Family) -> bool:
    """Whether planning is well within the limits, so that there is no need to look for another route."""
    try:
        return _afford_planning(family) <= max(_QUICK, _BRISK_SHARE * limits().flops / _FLOPS_PER_PARTITION)
    except TooLarge:
        return False


def affordable_plan(family: Family, layout: Layout, items: int = 1) -> Plan:
    """The plan for a batch of `items` inputs, or `TooLarge` with its cost and what would fit."""
    job = f"evaluating {family} at n = {layout}" + (f" on {items:,} inputs" if items > 1 else "")
    if isinstance(family, Walks):
        found = _chosen_plan(family, layout)
    else:
        if _afford_planning(family) > _QUICK or family.degree > _PLAIN_EDGES:  # do not plan at length only to refuse
            _afford_one_term(job, family, layout.sizes[0])
        found = _plan(family, layout, limits().memory)
    if not limits().allow(items * found.flops, found.memory):
        instead = f"pass {int(limits().flops // found.flops):,} at a time" if found.fits else _what_fits(found)
        afford(job, flops=items * found.flops, memory=found.memory, instead=instead)
    return found


def _afford_one_term(job: str, family: Family, n: int) -> None:
    exponent = _least_exponent(family)
    if not limits().allow(2 * n**exponent):
        most = _largest(n, lambda m: limits().allow(2 * m**exponent))
        afford(f"{job}, for one term alone,", flops=2 * n**exponent, instead=f"use n < {most}, {_OTHERWISE}")


def check_reach(n: int, length: int, width: int) -> None:
    """Refuse one of the paper's families that is far too large, before the slow work of building it.

    Each has at least length * width vertices.
    """
    if (least := integer("length", length) * integer("width", width)) <= _HOPELESS:
        return
    size = f"length {length} at width {width}" if width > 1 else f"length {length}"
    job = f"{size} takes at least {least} distinct vertices"
    if least >= n:
        instead = "a shorter length or a smaller width" if width > 1 else "a shorter length"
        raise ValueError(f"{job}, but n = {n}: use {instead}")
    raise TooLarge(f"{job}, and the work doubles with each: use at most about 20")


def default_length(family_of: Callable[[int], Family], lengths: Sequence[int], n: int) -> int:
    """The longest of `lengths` that is quick to plan, modest to run and leaves room in [n]; else the shortest."""

    def modest(length: int) -> bool:
        try:
            family = family_of(length)
            is_crowded = 3 * family.vertices > 2 * n  # a copy takes more than two thirds of the indices
            if is_crowded or _count_partitions(family, _QUICK) > _QUICK // 2:
                return False
        except TooLarge:
            return False
        cost = plan(family, n)
        return cost.fits and cost.flops <= _MODEST_FLOPS

    return max(takewhile(modest, lengths), default=lengths[0])


expanded: Callable[[Family], Expansion] = lru_cache(maxsize=256)(expansion)


@lru_cache(maxsize=256)
def _program(family: Family) -> TensorProgram:
    if _count_partitions(family, _QUICK) <= _WORTH_STORING:
        return compile_program(expanded(family))
    return stored_program(expanded(family))


@lru_cache(maxsize=256)
def _plan(family: Family, layout: Layout, memory: float) -> Plan:
    return _costs(family, _best_schedule(_program(family), family.order, layout, memory))


def _costs(family: Family, schedule: Schedule) -> Plan:
    program = schedule.program
    work = [step for step in program.steps if step.operands]
    return Plan(
        family=family,
        n=_as_given(schedule.layout),
        terms=program.terms,
        steps=len(work),
        products=sum(1 for step in work if step.is_matrix_product),
        exponent=max(step.indices for step in program.steps),
        flops=schedule.flops,
        memory=schedule.bytes,
        sliced=schedule.sliced,
        schedule=schedule,
    )


def _best_schedule(program: TensorProgram, order: int, layout: Layout, memory: float) -> Schedule:
    """The best balance of time and memory among the schedules that fit; if none does, the smallest."""
    n = layout.sizes[-1]
    whole = max(order, program.steps[-1].rank)  # neither the input nor the result is ever in slices
    highest = max(whole, *(step.rank for step in program.steps))
    input_entries = max(layout.volume(load.sorts) for load in program.loads) if layout.names else n**order
    schedules = []
    for slice_entries in (max(_SLICE_ENTRIES, input_entries), input_entries):
        # A tensor that is no larger than a slice is always stored whole.
        lowest = max((rank for rank in range(whole, highest + 1) if n**rank <= slice_entries), default=whole)
        schedules += [Schedule(program, layout, stored, slice_entries) for stored in range(lowest, highest + 1)]
    fitting = [schedule for schedule in schedules if schedule.bytes <= memory]
    if not fitting:
        return min(schedules, key=lambda schedule: schedule.bytes)
    return min(fitting, key=lambda schedule: schedule.flops * (_MEMORY_WORTH_DOUBLING + schedule.bytes))


def _afford_planning(family: Family) -> float:
    """The work of planning, counted in partitions, if that is within the limits."""
    return _planning_work(family, limits())


@lru_cache(maxsize=256)
def _planning_work(family: Family, in_force: Limits) -> float:
    instead = f"use at most about 10 vertices, or color_coding (evaluate reaches further at n <= {MOST_FOR_SUBSETS})"
    rate = _FLOPS_PER_PARTITION * (_HYPEREDGE_FACTOR if family.order > 2 else 1)
    count = _count_partitions(family, int(min(in_force.flops / rate, _MOST_COUNTED)))
    if count > _QUICK:
        afford(
            f"planning {family}, through at least {count:.3g} partitions of its {family.vertices} vertices,",
            flops=count * rate,
            instead=instead,
        )
    work = max(count, _factoring_work(family, count))
    if work > _QUICK:
        afford(
            f"planning {family}, with {family.degree} edges on {family.vertices} vertices,",
            flops=work * _FLOPS_PER_PARTITION,
            instead=f"use fewer edges; {instead}",
        )
    return work


@lru_cache(maxsize=256)
def _factoring_work(family: Family, count: float) -> float:
    """An estimate of the search for contractions, in partitions. A dense template has few, but each term is hard.

    The search tries every cut of up to `order` vertices, and its time grows steeply with the edges.
    """
    total = 0.0
    for template, _ in family.factored:
        cuts = sum(comb(template.free, size) for size in range(family.order + 1))
        each = max((len(template.blocks) / _PLAIN_EDGES) ** _SEARCH_POWER, min(cuts, _MOST_CUTS) / _PLAIN_CUTS)
        terms = max(int(count) // (len(family.factored) * template.automorphisms), 1)
        total += terms * each
    return total


@lru_cache(maxsize=256)
def _count_partitions(family: Family, most: int) -> float:
    """The number of partitions, or a lower bound if that is above `most` and above what is quick."""
    most = max(most, _QUICK)
    # Listing layered templates is slow in itself. Each of their vertices lies on two edges, and roots stay apart.
    if family.layers:
        conflicts = [2 * (family.order - 1) + 1] * min(family.vertices, _MOST_BOUNDED)
        if (least := fewest_partitions_given(conflicts)) > most:
            return least
    templates = [template for template, _ in expanded(family).templates]
    if (least := sum(map(fewest_partitions, templates))) > most:
        return least
    return sum(1 for _ in islice((part for template in templates for part in partitions(template)), most + 1))


@lru_cache(maxsize=256)
def _least_exponent(family: Family) -> int:
    """The largest exponent among a sample of the terms."""
    templates = [template for template, _ in expanded(family).templates]
    terms = ((template, part) for template in templates for part in partitions(template))
    step = max(_SAMPLE_STEP, int(sum(map(fewest_partitions, templates))) // _MOST_SAMPLED)
    sample = (quotient(*term) for term in islice(terms, 0, None, step))
    return max(estimate(term)[1] for term in chain(templates, sample))


def _largest(n: int, fits: Callable[[int], bool]) -> int:
    """The largest side below n that fits, or 0."""
    return bisect(range(1, min(n, _LARGEST_SIDE)), False, key=lambda m: not fits(m))


def _what_fits(found: Plan) -> str:
    """Advice for a plan that is beyond the limits."""
    family, layout = found.family, found.schedule.layout
    if layout.names or len(family.factors) > 1:
        return "use smaller data or a smaller family"
    beyond = int(limits().flops ** (1 / max(found.exponent, 1))) + 1
    if isinstance(family, Walks):
        most = _largest(min(layout.n, beyond), lambda m: _walk_plan(family, Layout.square(m)).fits)
        return f"use n <= {most}, a shorter length or a smaller k"
    most = _largest(min(layout.n, beyond), lambda m: _plan(family, Layout.square(m), limits().memory).fits)
    return f"use n <= {most}, {_OTHERWISE}" if most >= family.vertices else f"use {_OTHERWISE}"
