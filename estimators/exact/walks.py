"""Programs for sums over walks of any length. They need no templates, and run in the same arithmetics as all others."""

from fractions import Fraction

from .networks import Indices
from .program import Load, Source, Step, TensorProgram

_ENTRIES = Load(Source.ENTRIES, sorts=(0, 0), pattern=(0, 1))
_TABLE = Load(Source.ENTRIES, sorts=(0, 1), pattern=(0, 1))
_MATRIX, _ROWS = (0, 1), (0,)


def walk_program(length: int, memory: int, *, closed: bool, on_table: bool) -> TensorProgram:
    """The steps that evaluate a `Walks` family. On a table, the walks must be closed and of even length."""
    writer = _Writer()
    scale = Fraction(1)
    if on_table:  # the walks that start at the other sort add as much again
        X = writer.load(_TABLE)
        _trace(writer, writer.contract(2, (X, (0, 2)), (X, (1, 2))), length // 2)
        scale = Fraction(2)
    elif closed:
        _trace(writer, writer.load(_ENTRIES), length)
    elif memory == 1:
        _power(writer, writer.load(_ENTRIES), length)
    elif memory == 2:
        _recurrence(writer, length)
    else:
        _transfer(writer, length, memory)
    return TensorProgram(tuple(writer.steps), scale, terms=1)


def walk_steps(length: int, memory: int) -> int:
    """About how many steps the program has."""
    if memory == 1:
        return 4 * length.bit_length()
    return length**2 if memory == 2 else 4 * length


class _Writer:
    """Appends steps, unless they are there already, and returns their numbers."""

    def __init__(self) -> None:
        self.steps: dict[Step, int] = {}

    def _number(self, step: Step) -> int:
        return self.steps.setdefault(step, len(self.steps))

    def load(self, load: Load) -> int:
        return self._number(Step(len(load.sorts), load=load))

    def contract(self, rank: int, *operands: tuple[int, Indices]) -> int:
        return self._number(Step(rank, operands))

    def add(self, rank: int, first: int, second: int, weight: int) -> int:
        axes = tuple(range(rank))
        return self._number(Step(rank, ((first, axes), (second, axes)), Fraction(weight)))

    def matrix_product(self, left: int, right: int) -> int:
        return self.contract(2, (left, (0, 2)), (right, (2, 1)))


def _power(writer: _Writer, matrix: int, exponent: int) -> int:
    """By repeated squaring."""
    if exponent == 1:
        return matrix
    half = _power(writer, matrix, exponent // 2)
    square = writer.matrix_product(half, half)
    return writer.matrix_product(square, matrix) if exponent % 2 else square


def _trace(writer: _Writer, matrix: int, exponent: int) -> None:
    """The trace of a power of a symmetric matrix, as the inner product of two halves."""
    if exponent == 1:
        other_half = writer.load(Load(Source.IDENTITY, sorts=(0, 0)))
        writer.contract(0, (matrix, _MATRIX), (other_half, _MATRIX))
        return
    half = _power(writer, matrix, exponent // 2)
    other_half = writer.matrix_product(half, matrix) if exponent % 2 else half
    writer.contract(0, (half, _MATRIX), (other_half, _MATRIX))


def _recurrence(writer: _Writer, length: int) -> None:
    """The recurrence of `nonbacktracking_matrix` as a program, so that its rounding errors are followed.

    N_t = sum over odd k of Y_k N_(t-k) - sum over even k of diag(Y_k 1) N_(t-k), with Y_k the entrywise power.
    """
    Y = writer.load(_ENTRIES)
    powers = {1: Y}
    for k in range(2, length + 1):
        powers[k] = writer.contract(2, (powers[k - 1], _MATRIX), (Y, _MATRIX))
    sums = [writer.load(Load(Source.IDENTITY, sorts=(0, 0))), Y]
    for t in range(2, length + 1):
        total = writer.matrix_product(Y, sums[t - 1])
        for k in range(2, t + 1):
            if k % 2 == 0:
                row_sums = writer.contract(1, (powers[k], _MATRIX))
                term = writer.contract(2, (row_sums, _ROWS), (sums[t - k], _MATRIX))
            else:
                term = writer.matrix_product(powers[k], sums[t - k]) if k < t else powers[k]
            total = writer.add(2, total, term, weight=1 if k % 2 else -1)
        sums.append(total)


def _transfer(writer: _Writer, length: int, k: int) -> None:
    """T[i, v_1, ..., v_k] sums the walks from i whose last k vertices are v_1, ..., v_k.

    The next vertex w must differ from all of them. A mask keeps it from v_2, ..., v_k, and the term v_1 = w is
    subtracted from the sum over v_1, so that a step costs no more than the size of T:

        T'[i, v_2, ..., v_k, w] = step[v_2, ..., v_k, w] * (sum over v of T[i, v, v_2, ...] - T[i, w, v_2, ...])

    Each i is independent of the others, so T never has to exist whole.
    """
    Y = writer.load(_ENTRIES)
    unequal = writer.load(Load(Source.ONES, sorts=(0, 0)))
    not_the_root = writer.load(Load(Source.ONES, sorts=(0, 0), is_cut=True))
    ones = writer.load(Load(Source.ONES, sorts=(0,)))

    # steps[r][u_1, ..., u_r] is Y[u_(r-1), u_r] if u_r differs from all the others, and 0 otherwise.
    steps = {2: Y}
    for rank in range(3, k + 1):
        steps[rank] = writer.contract(rank, (steps[rank - 1], tuple(range(1, rank))), (unequal, (0, rank - 1)))

    # The first k steps, in which nothing is forgotten.
    state = writer.load(_ENTRIES._replace(is_cut=True))
    for rank in range(3, k + 2):
        extended = writer.contract(rank, (state, tuple(range(rank - 1))), (steps[rank - 1], tuple(range(1, rank))))
        state = writer.contract(rank, (extended, tuple(range(rank))), (not_the_root, (0, rank - 1)))

    kept = tuple(range(1, k))  # v_2, ..., v_k; the index k is w, or else the v that is summed
    step = steps[k], (*kept, k)
    for _ in range(length - k):
        summed = writer.contract(k, (state, (0, k, *kept)), (ones, (k,)))
        every = writer.contract(k + 1, (summed, (0, *kept)), step)
        returning = writer.contract(k + 1, (state, (0, k, *kept)), step)
        state = writer.add(k + 1, every, returning, weight=-1)
    writer.contract(2, (state, (0, *range(2, k + 1), 1)))
