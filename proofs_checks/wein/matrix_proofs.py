"""The entries of M, the squares of its terms, and its lowest level: for all n, levels and orders."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import product
from typing import Any

import sympy

from verify import Process, Proof, Step, prove
from verify.harness import Comparison, equal, exhaustive, grid, proof

from . import set_proofs as sets
from .set_proofs import bit, differs, h, in_S, in_T, same, size_difference, size_S, size_T
from .support import brute

Factor = Callable[[Any], Any]  # p -> the number of orderings of p/2 elements

in_R, in_row, in_column = sympy.symbols("in_R in_row in_column", integer=True, nonnegative=True)
rows_apart, terms_apart = sympy.symbols("rows_apart terms_apart", integer=True)
row_length, column_length, distinct = sympy.symbols("row column distinct", integer=True)
entry, v_T, Mv, Fw = sympy.symbols("entry v_T Mv Fw", real=True)


def symmetric_with_d_entries() -> Iterator[Proof]:
    """S △ T = T △ S, element by element, and a row holds d entries."""
    yield prove(same(differs(in_S, in_T), differs(in_T, in_S)))
    yield from sets.rows_hold_d()


def matrix_is_proved() -> Iterator[object]:
    """Symmetry and the degree."""
    yield proof(
        "M is symmetric, and each row holds d entries",
        symmetric_with_d_entries,
        scope="""for all n, levels and orders. The messages are the definition of the product Mv. Trusted: that a set is
        read element by element, and that the choices inside and outside S multiply; both are tested on listed sets.""",
        covers="whole",
        wrong=partial(sets.counts_subsets, sets.binomial_with_one_more),
        variant="Each binomial of d counts one element more",
    )
    yield from sets.degree_is_encoded()


def two_steps() -> Process:
    """For a path S, T, R: the elements on which S and R differ, and those on which S △ T and T △ R do."""
    one_element = {
        rows_apart: rows_apart + differs(in_S, in_R),
        terms_apart: terms_apart + differs(differs(in_S, in_T), differs(in_T, in_R)),
    }
    return Process(dict.fromkeys(one_element, 0), [Step(one_element, when=[in_S <= 1, in_T <= 1, in_R <= 1])])


@cache
def squares_are_diagonal() -> tuple[Proof, ...]:
    """(Σ_U A_U²)_(S, R) counts the neighbors T of S with S △ T = T △ R: all d of them if R = S, and else none."""
    return (two_steps().prove(same(rows_apart, terms_apart)), *sets.rows_hold_d())


def two_steps_are_literal(n: int) -> Iterator[Comparison]:
    """The run that reads S, T and R ends at |S △ R| and |(S △ T) △ (T △ R)|."""
    process = two_steps()
    for S, T, R in product(sets.every_set(n), repeat=3):
        end = process.run({in_S: bit(i, S), in_T: bit(i, T), in_R: bit(i, R)} for i in range(n))
        yield equal(end[rows_apart], len(brute.difference(S, R)))
        yield equal(end[terms_apart], len(brute.difference(brute.difference(S, T), brute.difference(T, R))))


def variance_is_proved() -> Iterator[object]:
    """Σ_U A_U² = d I."""
    yield proof(
        "The squares sum to dI, at every size",
        squares_are_diagonal,
        scope="""for all n, levels and orders. Trusted: that an entry of the sum counts the paths S, T, R whose two
        steps use the same set U, and that the choices inside and outside S multiply. The first is tested by forming the
        sum, and the processes on listed sets.""",
        covers="whole",
        wrong=partial(sets.counts_subsets, sets.binomial_with_one_more),
        variant="Each binomial of d counts one element more",
    )
    yield exhaustive("Every listed path of two steps is a run of the process", grid(n=[2]), two_steps_are_literal)
    yield from sets.degree_is_encoded()


def tuples() -> Process:
    """A row and a column of the flattening, with their sets S and T. Each index occurs in them any number of times."""
    is_in_S, is_in_T = sympy.Min(in_row, 1), sympy.Min(in_column, 1)
    one_index = {
        row_length: row_length + in_row,
        column_length: column_length + in_column,
        distinct: distinct + sympy.Min(in_row + in_column, 1),
        size_S: size_S + is_in_S,
        size_T: size_T + is_in_T,
        size_difference: size_difference + sympy.Abs(is_in_S - is_in_T),
    }
    return Process(dict.fromkeys(one_index, 0), [Step(one_index)])


def flattening_repeats_the_matrix() -> Proof:
    """No index repeats in an entry just if its row and column order two sets with |S △ T| = p.

    Then S △ T, which lies among the indices and is as large, is the set of them all. So the entry is M_(S, T).
    """
    order = row_length + column_length
    no_repeats = same(distinct, order)
    is_in_M = sympy.And(same(size_S, row_length), same(size_T, column_length), same(size_difference, order))
    always = [
        size_S <= row_length,
        size_T <= column_length,
        size_difference <= distinct,
        same(2 * distinct, size_S + size_T + size_difference),
    ]
    return tuples().prove([sympy.Implies(no_repeats, is_in_M), sympy.Implies(is_in_M, no_repeats)], always)


def at_size(size: Any, *, factor: Factor) -> Any:
    """The factor, where the rows are sets of this size."""
    return factor(2 * size)


def row_products(orderings: Any) -> Process:
    """(Mv)_S and (Fw)_t, summed over T. Here t orders S, and w repeats v_T at each of the orderings of T."""
    one_set = {Mv: Mv + entry * v_T, Fw: Fw + orderings * entry * v_T}
    return Process({Mv: 0, Fw: 0}, [Step(one_set)], parameters=[h])


def unfolds(factor: Factor) -> Iterator[Proof]:
    """Fw is `factor` times Mv, repeated. So v is an eigenvector of M just if w is one of F, with that factor."""
    yield sets.counts_orderings(partial(at_size, factor=factor))
    yield flattening_repeats_the_matrix()
    yield row_products(factor(2 * h)).prove(same(Fw, factor(2 * h) * Mv))


def tuples_are_literal(n: int, length: int) -> Iterator[Comparison]:
    """The run that reads a row and a column ends at their lengths and at the sizes of their sets."""
    process = tuples()
    for row, column in product(product(range(n), repeat=length), repeat=2):
        end = process.run({in_row: row.count(i), in_column: column.count(i)} for i in range(n))
        literal = [row, column, {*row, *column}, set(row), set(column), brute.difference(row, column)]
        yield equal(list(end.values()), list(map(len, literal)))


def unfolding_is_proved(factor: Factor, wrong_factor: Factor) -> Iterator[object]:
    """The flattening F and M have the same eigenvectors, up to repetition."""
    yield proof(
        "The flattening repeats M, and multiplies each eigenvalue by (p/2)!",
        partial(unfolds, factor),
        scope="""for all n, even orders and symmetric tensors, and the eigenvectors with a nonzero eigenvalue. Trusted:
        that a tuple is read index by index, tested on listed tuples; that a row's product takes each set once for each
        of its orderings, tested by forming both matrices; and that such an eigenvector of the flattening is a
        combination of its columns, and so is a repeated vector as they are.""",
        covers="whole",
        wrong=partial(unfolds, wrong_factor),
        variant="A set has p/2 orderings",
    )
    listed = grid(n=[3], length=[2])
    yield exhaustive("Every listed row and column is a run of the process", listed, tuples_are_literal)
