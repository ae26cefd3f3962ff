"""`plan`: the program that evaluates a family, its schedule at a given n, and the refusal of what is too large."""

from bisect import bisect
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import chain, islice, takewhile
from math import comb

from ..core.inputs import integer
from ..core.limits import TooLarge, afford, limits
from ..families import Family, as_family
from .cache import stored_program
from .factoring import compile_program
from .mobius import Expansion, expansion, fewest_partitions, fewest_partitions_given, partitions, quotient
from .networks import estimate
from .program import TensorProgram
from .schedule import Schedule

# Planning is charged to the limit on operations at this rate; by default that allows 20,000 partitions.
_FLOPS_PER_PARTITION = 5e8
_QUICK = 4000  # partitions that are planned in about a second
_PLAIN_EDGES, _PLAIN_CUTS = 10, 500  # a term with no more of either costs as much to plan as a partition
_HOPELESS = 60  # vertices, beyond any limit
_WORTH_STORING = 700
_MODEST_FLOPS = 1e11  # a second or two
_SLICE_ENTRIES = 2**18  # small enough to stay in cache, large enough for full-speed products
MOST_FOR_SUBSETS = 20  # the largest n at which `evaluate` goes through all 2^n subsets instead
_OTHERWISE = "a shorter length, or color_coding"


@dataclass(frozen=True)
class Plan:
    """What `evaluate` does for one input of side n, and its cost."""

    family: Family
    n: int
    terms: int  # of the Möbius sum, isomorphic quotients merged
    steps: int  # tensor operations, after factoring
    products: int  # the steps that are matrix products
    exponent: int  # the time grows as n ** exponent
    flops: int  # an entry of an entrywise step counts as 30, which is about what it takes
    memory: int  # peak bytes, beside the input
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
            "flops": f"{min(self.flops, 1e300):.2g}",
            "peak memory": f"{min(self.memory, 1e300) / 2**20:.4g} MiB{' (in slices)' if self.sliced else ''}",
        }
        if not self.fits:
            lines["too large"] = _what_fits(self.family, self.n)
        return "\n".join([f"{self.family} at n = {self.n}", *(f"  {name:<12} {text}" for name, text in lines.items())])


def plan(family: Family, n: int) -> Plan:
    """The cost of `evaluate(family, Y)` for one Y of side n, found without evaluating anything.

    A plan is returned even if it does not fit the limits. A family that is too large to plan raises `TooLarge`.
    The program does not depend on n, and is made once for each family; one that takes long is kept on disk.

    >>> from estimators import walk
    >>> cost = plan(walk(6), 1000)
    >>> cost.terms, cost.exponent, cost.fits
    (75, 3, True)
    """
    _afford_planning(as_family(family))
    return replace(_plan(family, integer("n", n), limits().memory), family=family)  # equal families differ in name


def can_plan(family: Family) -> bool:
    try:
        _afford_planning(family)
    except TooLarge:
        return False
    return True


def affordable_plan(family: Family, n: int, items: int = 1) -> Plan:
    """The plan for a batch of `items` inputs, or `TooLarge` with its cost and what would fit."""
    job = f"evaluating {family} at n = {n}" + (f" on {items:,} inputs" if items > 1 else "")
    if _afford_planning(family) > _QUICK or family.degree > _PLAIN_EDGES:  # do not plan at length only to refuse
        exponent = _least_exponent(family)
        if not limits().allow(2 * n**exponent):
            most = _largest(n, lambda m: limits().allow(2 * m**exponent))
            afford(f"{job}, for one term alone,", flops=2 * n**exponent, instead=f"use n < {most}, {_OTHERWISE}")
    found = _plan(family, n, limits().memory)
    if not limits().allow(items * found.flops, found.memory):
        instead = f"pass {int(limits().flops // found.flops):,} at a time" if found.fits else _what_fits(family, n)
        afford(job, flops=items * found.flops, memory=found.memory, instead=instead)
    return found


def check_reach(n: int, length: int, width: int) -> None:
    """Refuse one of the paper's families that is far too large, before the slow work of building it.

    Each has at least length * width vertices.
    """
    if (least := integer("length", length) * integer("width", width)) <= _HOPELESS:
        return
    job = f"length {length}{f' at width {width}' * (width > 1)} takes at least {least} distinct vertices"
    if least >= n:
        raise ValueError(f"{job}, but n = {n}: use a shorter length{' or a smaller width' * (width > 1)}")
    raise TooLarge(f"{job}, and the work doubles with each: use at most about 20")


def default_length(family_of: Callable[[int], Family], lengths: Sequence[int], n: int) -> int:
    """The longest of `lengths` that is quick to plan, modest to run and leaves room in [n]; else the shortest."""

    def modest(length: int) -> bool:
        try:
            family = family_of(length)
            if 3 * family.vertices > 2 * n or _count_partitions(family, _QUICK) > _QUICK // 2:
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
def _plan(family: Family, n: int, memory: float) -> Plan:
    program = _program(family)
    ranks, schedules = range(family.order, max(family.order, *(step.rank for step in program.steps)) + 1), []
    for entries in (max(_SLICE_ENTRIES, n**family.order), n**family.order):
        whole = sum(n**rank <= entries for rank in ranks) - 1
        schedules += [Schedule(program, n, stored, entries) for stored in ranks[whole:]]
    fitting = [s for s in schedules if 8 * s.entries <= memory] or [min(schedules, key=lambda s: s.entries)]
    # Slices save memory but may repeat work. Half a GiB is worth as much as doubling the time.
    schedule = min(fitting, key=lambda s: s.flops * (2**29 + 8 * s.entries))
    work = [step for step in program.steps if step.operands]
    return Plan(
        family,
        n,
        program.terms,
        len(work),
        sum(step.is_matrix_product for step in work),
        max(step.indices for step in program.steps),
        schedule.flops,
        8 * schedule.entries,
        schedule.sliced,
        schedule,
    )


def _afford_planning(family: Family) -> float:
    """The work of planning, counted in partitions, if that is within the limits."""
    instead = f"use at most about 10 vertices, or color_coding (evaluate reaches further at n <= {MOST_FOR_SUBSETS})"
    count = _count_partitions(family, int(min(limits().flops / _FLOPS_PER_PARTITION, 1e7)))
    if count > _QUICK:
        afford(
            f"planning {family}, through at least {count:.3g} partitions of its {family.vertices} vertices,",
            flops=count * _FLOPS_PER_PARTITION,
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

    The search tries every cut of up to `order` vertices, and its measured time grows as the fifth power of the edges.
    """
    total = 0.0
    for template, _ in family.factored:
        cuts = sum(comb(template.free, size) for size in range(family.order + 1))
        each = max((len(template.blocks) / _PLAIN_EDGES) ** 5, min(cuts, 10**100) / _PLAIN_CUTS)
        terms = max(int(count) // (len(family.factored) * template.automorphisms), 1)
        total += terms * each
    return total


@lru_cache(maxsize=256)
def _count_partitions(family: Family, most: int) -> float:
    """The number of partitions, or a lower bound if that is above `most` and above what is quick."""
    most = max(most, _QUICK)
    # Listing layered templates is slow in itself. Each of their vertices lies on two edges, and roots stay apart.
    if family.layers:
        conflicts = [2 * (family.order - 1) + 1] * min(family.vertices, 300)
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
    sample = (quotient(*term) for term in islice(terms, 0, None, 13))
    return max(estimate(term)[1] for term in chain(templates, sample))


def _largest(n: int, fits: Callable[[int], bool]) -> int:
    """The largest side below n that fits, or 0."""
    return bisect(range(1, min(n, 2**40)), False, key=lambda m: not fits(m))


def _what_fits(family: Family, n: int) -> str:
    beyond = int(limits().flops ** (1 / _plan(family, n, limits().memory).exponent)) + 1
    most = _largest(min(n, beyond), lambda m: _plan(family, m, limits().memory).fits)
    return f"use {f'n <= {most}, ' if most >= family.vertices else ''}{_OTHERWISE}"
