"""A family, compiled to a sequence of tables. Isomorphic parts share a table, within and across templates."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache
from math import comb

from ..core.limits import TooLarge, afford, most_steps
from ..families import Family, Template
from ..families.canonical import Canonical, TaggedEdge, canonical
from .order import PER_BLOCK, PER_ENTRY, PER_STACK, Part, best_order, mask_of, members, sides
from .tables import ONES, VECTOR, ColorTable, Join, Leaf, Operand, Source, Twins, symmetries

_EDGE, _ONES, _VECTOR = range(3)  # the tags of the factors
_FEW, _MANY = 4, 16  # of a family with more than _MANY templates, _FEW are planned first
_BEAM_FOR_ONE, _BEAM = 32, 16  # parts of each size that the search keeps, for a single template and for several
_MID_OCTAVE = 0.7  # about 1 / sqrt(2): all sides between two powers of two share the plan for the middle
_STORING_PASSES = 5  # charged for each stored entry, as passes over it
_INDEXING_FLOPS = 500  # charged for each byte of the index
_ASSIGNMENT_BYTES, _VERTEX_BYTES = 100, 20  # of the index while it is built: for an assignment, and for each vertex
_PLANNING_FLOPS = 3e7  # for each pair of a template's edges
_MOST_PAIRS = 60**2  # in one template: the search for an order takes a second or two before any cost is known


@dataclass(frozen=True)
class Output:
    operand: Operand  # over the roots, numbered from 0
    weight: Fraction
    vertices: int  # of the template


@dataclass(frozen=True, eq=False)
class ColorProgram:
    """The tables that give p_c for one number of colors, and their cost."""

    colors: int
    tables: tuple[ColorTable, ...]  # each after its operands
    outputs: tuple[Output, ...]

    @cached_property
    def joins(self) -> list[Join]:
        return [table for table in self.tables if isinstance(table, Join)]

    @cached_property
    def leaves(self) -> list[Leaf]:
        return [table for table in self.tables if isinstance(table, Leaf)]

    @cached_property
    def products(self) -> int:
        return sum(join.products(self.colors) for join in self.joins)

    @cached_property
    def index_bytes(self) -> int:
        """What it takes to list the block products."""
        q, total = self.colors, 0
        for join in self.joins:
            size, tables = sum(join.groups), (join.left.table, join.right.table, join)
            kinds = sum(comb(q - table.arity, size - table.arity) for table in tables if table.interior)
            total += join.assignments(q) * (_ASSIGNMENT_BYTES + _VERTEX_BYTES * size)
            total += 4 * join.splits(q) * (kinds + 4 * q)  # as int32: a rank for each kind, and the sets themselves
        return total

    @property
    def index_cost(self) -> int:
        return _INDEXING_FLOPS * self.index_bytes

    @cached_property
    def spent(self) -> dict[ColorTable, list[ColorTable]]:
        """For each table, those that are no longer needed once it has been made and added to the result."""
        last = {table: table for table in self.tables}
        for join in self.joins:
            last[join.left.table] = last[join.right.table] = join
        spent: dict[ColorTable, list[ColorTable]] = {table: [] for table in self.tables}
        for table, user in last.items():
            spent[user].append(table)
        return spent

    def flops(self, n: int) -> float:
        return sum(join.flops(n, self.colors) for join in self.joins)

    def cost(self, n: int) -> float:
        """`flops`, plus the moving of blocks, as the operations of a matrix product that takes as long."""
        q, side = self.colors, n / self.colors
        moved = sum(join.products(q) * (side**join.arity + side**join.left.table.arity) for join in self.joins)
        stored = sum(table.blocks(q) * side**table.arity for table in self.tables)
        moved += sum(2 * join.assignments(q) * side**join.right.table.arity for join in self.joins)
        stacks = sum(join.assignments(q) for join in self.joins)
        entries = moved + _STORING_PASSES * stored
        return self.flops(n) + PER_ENTRY * entries + PER_BLOCK * self.products + PER_STACK * stacks

    def memory(self, n: int) -> float:
        """The most bytes that the tables of one coloring hold at once."""
        q, side = self.colors, n / self.colors
        # The entries of each block, and two numbers for each assignment to say where its blocks start.
        size = {table: 8 * table.blocks(q) * (side**table.arity + 2 / table.sets(q)) for table in self.tables}
        held = peak = 0.0
        for table in self.tables:
            held += size[table]
            peak = max(peak, held)
            held -= sum(size[old] for old in self.spent[table])
        return peak


def program_for(family: Family, n: int, colors: int, vector_at: int | None = None) -> ColorProgram:
    """The program for `family`, or for its product with a vector at root `vector_at`."""
    k = max((k for k in family.vertex_counts if k <= colors), default=0)
    if not k:
        return ColorProgram(colors, (), ())
    # Some part has between a third and two thirds of the vertices. This refuses the hopeless without planning.
    least = k * comb(k, k // 3)
    job = f"color coding {family} with {colors} colors"
    afford(job, flops=PER_BLOCK * least, memory=8 * least, instead="use a smaller length or width")
    afford(job, flops=_PLANNING_FLOPS * family.degree**2 * len(family.factored), instead="use a smaller width")
    edges = max(len(template.blocks) for template, _ in family.factored if template.vertices <= colors)
    if edges**2 > most_steps(_MOST_PAIRS):
        raise TooLarge(
            f"{job} must order the {edges} edges of a template (limit {most_steps(_MOST_PAIRS) ** 0.5:.0f}): "
            "use fewer edges, or raise the limit with estimators.cost_limits"
        )
    side = 2 ** (n // colors).bit_length() * _MID_OCTAVE
    # Among many templates, a few may be too much already. A matrix is spared this, as its operator may still fit.
    if len(family.factored) > _MANY and (family.roots < 2 or vector_at is not None):
        memory = _compiled(family, colors, side, vector_at, templates=_FEW).index_bytes
        afford(f"{job}, for {_FEW} of its templates alone,", memory=memory, instead="use a smaller length or width")
    return _compiled(family, colors, side, vector_at, templates=None)


@lru_cache(maxsize=128)
def _compiled(family: Family, colors: int, side: float, vector_at: int | None, templates: int | None) -> ColorProgram:
    """The program for the first `templates` of the family, or for all, on color classes of about `side` indices."""
    tables: dict[Hashable, Operand] = {}
    outputs = []
    roots = [root for root in range(family.roots) if root != vector_at]
    beam = _BEAM_FOR_ONE if len(family.factored) == 1 else _BEAM
    for template, coefficient in family.factored[:templates]:
        if template.vertices <= colors:
            factors = _factors(template, vector_at)
            whole = best_order(factors, roots=mask_of(roots), colors=colors, side=side, beam=beam)
            table, vertices = _Builder(factors, family.ordered, tables).operand(whole, roots)
            operand = Operand(table, tuple(map(roots.index, vertices)))
            outputs.append(Output(operand, coefficient * table.multiplicity, template.vertices))
    return ColorProgram(colors, tuple(table for table, _ in tables.values()), tuple(outputs))


def _factors(template: Template, vector_at: int | None) -> list[TaggedEdge]:
    """The edges, and a factor of ones on each vertex that has only one, so that every sum is over a join."""
    factors = [(_EDGE, blocks) for blocks in template.blocks]
    degree = Counter(v for edge in template.edges for v in set(edge))
    pendant = [v for v in range(template.roots, template.vertices) if degree[v] == 1]
    factors += [(_ONES, ((v,),)) for v in pendant]
    return factors if vector_at is None else [*factors, (_VECTOR, ((vector_at,),))]


@dataclass
class _Builder:
    factors: list[TaggedEdge]
    ordered: bool
    tables: dict[Hashable, Operand]  # by canonical form, with the canonical label of each axis

    def operand(self, part: Part, layout: Sequence[int]) -> Operand:
        """The part's table, over the template's vertices. A new leaf stores its axes in the order `layout`."""
        form = self._form(part, dict.fromkeys(layout, 0))
        label = dict(zip(self._vertices(part), form.labels, strict=True))
        whole = part.factors.bit_count() == len(self.factors)
        forgets_its_colors = whole and part.interior > 0  # then its table cannot serve as a part of another template
        key = form.edges, len(layout), forgets_its_colors
        if key not in self.tables:
            table, vertices = self._join(part, whole) if part.halves else self._leaf(part, layout)
            self.tables[key] = Operand(table, tuple(label[v] for v in vertices))
        table, labels = self.tables[key]
        vertex = {label[v]: v for v in layout}
        return Operand(table, tuple(vertex[k] for k in labels))

    def _leaf(self, part: Part, layout: Sequence[int]) -> Operand:
        tag, blocks = self.factors[members(part.factors)[0]]
        slots = [layout.index(v) for block in blocks for v in block]
        source: Source
        if tag == _EDGE:
            source = tuple(map(len, blocks)) if self.ordered else (1,) * len(slots)
        else:
            source = ONES if tag == _ONES else VECTOR
        leaf = Leaf(
            arity=len(layout),
            interior=0,
            twins=self._twins(part, layout),
            multiplicity=1,
            source=source,
            slots=tuple(slots if self.ordered else sorted(slots)),
        )
        return Operand(leaf, tuple(layout))

    def _join(self, part: Part, whole: bool) -> Operand:
        assert part.halves is not None
        b, a = sides(*part.halves)
        both = a.boundary & b.boundary
        H, K = members(both & part.boundary), members(both & ~part.boundary)  # shared: kept, and summed out
        M, N = members(a.boundary & ~both), members(b.boundary & ~both)  # each operand's own
        left, right = self.operand(a, H + M + K), self.operand(b, H + K + N)
        kept, number = H + M + N, (H + M + N + K).index
        twins = self._twins(part, kept)
        alike = _classes(K, lambda u, v: _are_twins(left, u, v) and _are_twins(right, u, v))
        summed = tuple(tuple(len(kept) + k for k in group) for group in alike)
        join = Join(
            arity=len(kept),
            interior=0 if whole else part.interior,
            twins=twins,
            multiplicity=left.table.multiplicity * right.table.multiplicity * symmetries(summed),
            left=Operand(left.table, tuple(map(number, left.vertices))),
            right=Operand(right.table, tuple(map(number, right.vertices))),
            groups=(len(H), len(M), len(N), len(K)),
            increasing=twins + summed,
        )
        return Operand(join, tuple(kept))

    def _twins(self, part: Part, boundary: Sequence[int]) -> Twins:
        """The classes of boundary vertices that a symmetry of the part exchanges, two at a time."""
        marks = {v: k for k, v in enumerate(boundary)}
        plain = self._form(part, marks).edges

        def exchangeable(u: int, v: int) -> bool:
            exchanged = {**marks, u: marks[v], v: marks[u]}
            return self._form(part, exchanged).edges == plain

        return _classes(boundary, exchangeable)

    def _vertices(self, part: Part) -> list[int]:
        return sorted({v for f in members(part.factors) for block in self.factors[f][1] for v in block})

    def _form(self, part: Part, marks: dict[int, int]) -> Canonical:
        """The part's canonical form, where an isomorphism must keep the marks. Unmarked vertices are alike."""
        vertices = self._vertices(part)
        edges = [
            (tag, tuple(tuple(map(vertices.index, block)) for block in blocks))
            for tag, blocks in (self.factors[f] for f in members(part.factors))
        ]
        return canonical(edges, [marks.get(v, len(marks)) for v in vertices])


def _are_twins(operand: Operand, u: int, v: int) -> bool:
    axes = {operand.vertices.index(u), operand.vertices.index(v)}
    return any(axes <= set(group) for group in operand.table.twins)


def _classes(items: Sequence[int], alike: Callable[[int, int], bool]) -> Twins:
    """The positions in each class of an equivalence that has more than one item."""
    classes: list[list[int]] = []
    for k, item in enumerate(items):
        if group := next((group for group in classes if alike(items[group[0]], item)), None):
            group.append(k)
        else:
            classes.append([k])
    return tuple(tuple(group) for group in classes if len(group) > 1)
