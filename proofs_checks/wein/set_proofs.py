"""What the proofs about M rest on: two sets S and T, read one element of [n] at a time.

An element is given by bits, which say whether it lies in S and in T, and whether its sign in x is negative.
"""

from collections.abc import Callable, Iterator
from functools import cache
from itertools import product
from typing import Any

import sympy

from verify import Process, Proof, Step, prove
from verify.harness import Comparison, Evidence, equal, exhaustive, grid
from verify.kikuchi import kikuchi_degree

from .support import brute
from .support.setting import even_levels, odd_levels

Subsets = Callable[[Any, Any], sympy.Expr]  # (a, k) -> the number of k-subsets of a elements

in_S, in_T, is_negative = sympy.symbols("in_S in_T is_negative", integer=True, nonnegative=True)
size_S, size_T, size_difference, dropped, added = sympy.symbols("S T difference dropped added", integer=True)
x_S, x_T, x_difference = sympy.symbols("x_S x_T x_difference", real=True)
a, k, h, parity = sympy.symbols("a k h parity", integer=True, nonnegative=True)  # p = 2h + parity


def same(left: Any, right: Any) -> sympy.Eq:
    """The equation as written, which sympy is not to decide."""
    return sympy.Eq(left, right, evaluate=False)


def differs(first: Any, second: Any) -> Any:
    """1 for an element that lies in just one of two sets, and else 0."""
    return (first - second) ** 2


def sign_if(is_in_the_set: Any, is_negative: Any) -> Any:
    """An element's factor in x^S: its sign if it lies in the set, and else 1."""
    return 1 - 2 * is_in_the_set * is_negative


def sizes() -> Process:
    """|S|, |T| and |S △ T|, with the elements that T drops from S and those that it adds."""
    one_element = {
        size_S: size_S + in_S,
        size_T: size_T + in_T,
        size_difference: size_difference + differs(in_S, in_T),
        dropped: dropped + in_S * (1 - in_T),
        added: added + in_T * (1 - in_S),
    }
    return Process(dict.fromkeys(one_element, 0), [Step(one_element, when=[in_S <= 1, in_T <= 1])])


def neighbors_drop_h() -> Iterator[Proof]:
    """M_(S, T) is an entry of Y just if T drops h = ⌊p/2⌋ elements of S and adds p − h."""
    always = [same(size_T, size_S - dropped + added), same(size_difference, dropped + added)]
    is_an_entry = [same(size_T, size_S + parity), same(size_difference, 2 * h + parity)]
    drops_h = [same(dropped, h), same(added, h + parity)]
    yield from map(sizes().prove, always)
    yield prove(drops_h, where=always + is_an_entry)
    yield prove(is_an_entry, where=always + drops_h)


def binomial(size: Any, chosen: Any) -> sympy.Expr:
    """C(a, k)."""
    return sympy.binomial(size, chosen, evaluate=False)


def binomial_with_one_more(size: Any, chosen: Any) -> sympy.Expr:
    """C(a + 1, k), which is wrong."""
    return binomial(size + 1, chosen)


def counts_subsets(subsets: Subsets) -> Iterator[Proof]:
    """One subset holds every element and one holds none. Any other leaves out the last element, or holds it."""
    yield prove([same(subsets(a, a), 1), same(subsets(a, 0), 1)])
    yield prove(same(subsets(a + 1, k + 1), subsets(a, k + 1) + subsets(a, k)), where=k < a)


def degree(n: Any, level: Any, h: Any, parity: Any = 0) -> sympy.Expr:
    """d = C(l, h) C(n − l, p − h): the ways to drop, times the ways to add."""
    return binomial(level, h) * binomial(n - level, h + parity)


@cache
def rows_hold_d() -> tuple[Proof, ...]:
    """The neighbors of S are counted by the two factors of `degree`."""
    return (*counts_subsets(binomial), *neighbors_drop_h())


def counts_orderings(orderings: Callable[[Any], Any]) -> Proof:
    """One element has one ordering, and a further element can be put in at any of k + 1 places."""
    return prove([same(orderings(1), 1), same(orderings(k + 1), (k + 1) * orderings(k))], where=k >= 1)


def products() -> Process:
    """x^S, x^T and x^(S △ T)."""
    one_element = {
        x_S: x_S * sign_if(in_S, is_negative),
        x_T: x_T * sign_if(in_T, is_negative),
        x_difference: x_difference * sign_if(differs(in_S, in_T), is_negative),
    }
    bits = [in_S <= 1, in_T <= 1, is_negative <= 1]
    return Process(dict.fromkeys(one_element, 1), [Step(one_element, when=bits)])


@cache
def signs_cancel() -> tuple[Proof, ...]:
    """x^(S △ T) x^T = x^S, and x^S x^T = x^(S △ T)."""
    return products().prove(same(x_difference * x_T, x_S)), products().prove(same(x_S * x_T, x_difference))


def every_set(n: int) -> list[tuple[int, ...]]:
    """The subsets of [n], of all sizes."""
    return [S for size in range(n + 1) for S in brute.sets(n, size)]


def bit(element: int, S: tuple[int, ...]) -> int:
    """1 if the element lies in S, and else 0."""
    return S.count(element)


def sizes_are_literal(n: int) -> Iterator[Comparison]:
    """The run that reads S and T ends at their sizes."""
    process = sizes()
    for S, T in product(every_set(n), repeat=2):
        end = process.run({in_S: bit(i, S), in_T: bit(i, T)} for i in range(n))
        literal = [S, T, brute.difference(S, T), set(S) - set(T), set(T) - set(S)]
        yield equal(list(end.values()), list(map(len, literal)))


def degree_is_literal(n: int, order: int, level: int) -> Iterator[Comparison]:
    """The d of the proofs is that of the other checks, and counts the entries of the first row of M."""
    d = degree(n, level, *divmod(order, 2)).doit()
    first_row = brute.kikuchi_matrix(dict.fromkeys(brute.sets(n, order), 1), n, level)[0]
    yield equal(d, kikuchi_degree(n, order, level))
    yield equal(d, first_row.sum())


def degree_is_encoded() -> Iterator[Evidence]:
    """The second reading of `sizes` and `degree`."""
    yield exhaustive("Every listed pair of sets is a run of the process", grid(n=[3]), sizes_are_literal)
    levels = even_levels([6], [2, 4]) + odd_levels([6], [3, 5])
    yield exhaustive("The d of the proof counts the entries of a row", levels, degree_is_literal)


def products_are_literal(x: tuple[int, ...]) -> Iterator[Comparison]:
    """The run that reads S, T and x ends at their products."""
    process = products()
    for S, T in product(every_set(len(x)), repeat=2):
        end = process.run({in_S: bit(i, S), in_T: bit(i, T), is_negative: (1 - x_i) // 2} for i, x_i in enumerate(x))
        yield equal(list(end.values()), [brute.monomial(x, part) for part in (S, T, brute.difference(S, T))])


def products_are_encoded() -> Evidence:
    """The second reading of `products`."""
    spikes = grid(x=[(-1, 1), (-1, -1)])
    return exhaustive("Listed products of signs are runs of the process", spikes, products_are_literal)
