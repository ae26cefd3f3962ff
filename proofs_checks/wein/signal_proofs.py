"""What M does to the products x^S, and what follows for detection, votes, odd orders and XOR formulas."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from math import comb, factorial, prod
from typing import Any

import sympy

from verify import Process, Proof, Step, prove
from verify.harness import Comparison, close, equal, exhaustive, grid, proof
from verify.kikuchi import kikuchi_spectrum

from . import set_proofs as sets
from .matrix_proofs import squares_are_diagonal
from .set_proofs import binomial, bit, differs, h, in_S, is_negative, same, sign_if
from .support import brute
from .support.setting import even_levels
from .support.thresholds import odd_threshold, squared_noise_spread

Formula = Callable[..., Any]

n = sympy.Symbol("n", integer=True)
spare_inside, spare_outside = sympy.symbols("inside outside", integer=True, nonnegative=True)  # l − h and n − l − h
u, v = sympy.symbols("u v", real=True)  # these mark each element that T drops from S, and each that it adds
first_in_S, second_in_S, is_negated = sympy.symbols("first_in_S second_in_S is_negated", integer=True, nonnegative=True)
clauses, satisfied, score = sympy.symbols("m satisfied score", integer=True)
lam, d = sympy.symbols("lambda d", positive=True)
top = sympy.Symbol("top", real=True)
excess = sympy.Symbol("excess", nonnegative=True)  # of the top eigenvalue over a Rayleigh quotient

BITS = (0, 1)
ODD_ORDERS = (3, 5, 7)


# The eigenvectors are x^S f(S), where f(S) is the product of [a in S] − [b in S] over m disjoint pairs (a, b).
# The sum over all T of f(T) u^dropped v^added has a factor for each pair, and one for each other element.
def mark(in_S: Any, in_T: int) -> Any:
    """u for an element that is dropped, v for one that is added, and else 1."""
    return 1 + (u - 1) * in_S * (1 - in_T) + (v - 1) * in_T * (1 - in_S)


def pair_sum(first_in_S: Any, second_in_S: Any) -> Any:
    """The factor of a pair, summed over the four ways in which T can meet it."""
    return sum((a - b) * mark(first_in_S, a) * mark(second_in_S, b) for a, b in product(BITS, repeat=2))


def single_sum(in_S: Any) -> Any:
    """The factor of an element in no pair."""
    return sum(mark(in_S, in_T) for in_T in BITS)


def pair_factor() -> sympy.Expr:
    """1 − uv, whose m-th power has the terms (−1)^s C(m, s) u^s v^s."""
    return 1 - u * v


def pair_factor_without_the_sign() -> sympy.Expr:
    """1 + uv, which is wrong: a swap negates f."""
    return 1 + u * v


def eigenvalues_are_coefficients(factor: Formula) -> Iterator[Proof]:
    """The sum is f(S) (1 − uv)^m (1 + u)^(l − m) (1 + v)^(n − l − m), and M picks out its term in u^h v^h."""
    pair = same(pair_sum(first_in_S, second_in_S), (first_in_S - second_in_S) * factor())
    single = same(single_sum(in_S), in_S * (1 + u) + (1 - in_S) * (1 + v))
    yield prove([pair, single], where=[first_in_S <= 1, second_in_S <= 1, in_S <= 1])
    yield from sets.signs_cancel()
    yield from sets.rows_hold_d()


def coefficient(n: int, order: int, level: int, m: int) -> int:
    """The coefficient of u^h v^h in (1 − uv)^m (1 + u)^(l − m) (1 + v)^(n − l − m)."""
    pair, inside, outside = (sympy.Poly(factor, u, v) for factor in (pair_factor(), 1 + u, 1 + v))
    whole = pair**m * inside ** (level - m) * outside ** (n - level - m)
    return int(whole.nth(order // 2, order // 2))


def coefficients_are_literal(n: int, order: int, level: int) -> Iterator[Comparison]:
    """M multiplies f by that coefficient, and the coefficients are the stated eigenvalues."""
    M = brute.kikuchi_matrix(dict.fromkeys(brute.sets(n, order), 1), n, level)
    eigenvalues = [coefficient(n, order, level, m) for m in range(min(level, n - level) + 1)]
    for m, eigenvalue in enumerate(eigenvalues):
        f = [prod(bit(2 * i, S) - bit(2 * i + 1, S) for i in range(m)) for S in brute.sets(n, level)]
        yield equal(M @ f, [eigenvalue * f_S for f_S in f])
    yield equal(sorted(set(eigenvalues)), sorted(kikuchi_spectrum(n, order, level)))


def eigenvalues_are_proved() -> Iterator[object]:
    """Each stated value is an eigenvalue."""
    yield proof(
        "The products are an eigenvector, and each stated value is an eigenvalue",
        partial(eigenvalues_are_coefficients, pair_factor),
        scope="""for all n, levels, even orders and ±1 spikes, but not the multiplicities. Trusted: that a sum over all
        sets T factors over pairs and single elements, and the binomial theorem, which reads the stated sum off that
        product. Both are tested against the written-out matrix.""",
        covers="main",
        wrong=partial(eigenvalues_are_coefficients, pair_factor_without_the_sign),
        variant="The sum has no (−1)^s",
    )
    listed = even_levels([6], [2, 4])
    yield exhaustive("The proof's coefficients are eigenvalues of the listed matrix", listed, coefficients_are_literal)
    yield sets.products_are_encoded()


def both_errors_have(exponent: Formula, *, threshold: Formula, chernoff: Formula) -> Iterator[Proof]:
    """The signal has the eigenvalue λd, and the noise has σ² = d. Either error needs noise of norm λd/2."""
    false_alarm = chernoff(threshold(lam, d), d)
    miss = chernoff(lam * d - threshold(lam, d), d)
    yield prove([same(false_alarm, exponent(lam, d)), same(miss, exponent(lam, d))])
    yield from sets.signs_cancel()
    yield from squares_are_diagonal()


def errors_are_reduced(exponent: Formula, wrong: Formula, **formulas: Formula) -> Iterator[object]:
    """All of the detection claim but the matrix Chernoff bound itself."""
    yield proof(
        "The matrix Chernoff bound gives both errors the exponent λ²d/8",
        partial(both_errors_have, exponent, **formulas),
        scope="""for all n, levels, even orders and λ. Trusted: the matrix Chernoff bound, and that noise moves the top
        eigenvalue by at most its norm. The sampled errors test both, and listed sets test the processes.""",
        wrong=partial(both_errors_have, wrong, **formulas),
        variant="The exponent is λ²d/7",
    )
    yield sets.products_are_encoded()
    yield from sets.degree_is_encoded()


def voters_as_subsets(size: Any, chosen: Any, *, voters: Formula) -> Any:
    """A set with i and without j is a choice of l − 1 of the other n − 2 elements."""
    return voters(size + 2, chosen + 1)


def votes_are_unanimous(voters: Formula) -> Iterator[Proof]:
    """So many sets vote, and each casts x^S x^T = x^(S △ T) = x_i x_j."""
    yield from sets.counts_subsets(partial(voters_as_subsets, voters=voters))
    yield from sets.signs_cancel()


def noiseless_votes_are_proved(voters: Formula, wrong: Formula) -> Iterator[object]:
    """The voting matrix of the signal's eigenvector."""
    yield proof(
        "For v_S = x^S, the voting matrix is C(n − 2, ℓ − 1) (xx' − I)",
        partial(votes_are_unanimous, voters),
        scope="""for all n, levels and ±1 spikes, without noise. Trusted: that the voters are the subsets of the other
        elements, and that a set is read element by element; both are tested on listed sets.""",
        wrong=partial(votes_are_unanimous, wrong),
        variant="C(n − 1, ℓ − 1) sets vote, at every size",
    )
    yield sets.products_are_encoded()


def fourth_power_of_threshold(n: Any, order: int) -> sympy.Expr:
    """λ⁴ = ρ² / (d d')² at the lowest level h. Here d' counts the entries of a column, which drops h + 1 elements."""
    h = order // 2
    column_degree = sets.degree(n, h + 1, h + 1, parity=-1)
    return squared_noise_spread(n, order) / (sets.degree(n, h, h, parity=1) * column_degree) ** 2


def threshold_is_of_order(order: int, *, power: Formula) -> Iterator[Proof]:
    """λ⁴ n^power lies between h! (h + 1)! and twice that, from n = 2p² on. In row S, d entries each add λ x^S."""
    constant = factorial(order // 2) * factorial(order // 2 + 1)
    scaled = fourth_power_of_threshold(n, order) * n ** power(order)
    yield prove([scaled >= constant, scaled <= 2 * constant], where=n >= 2 * order**2)
    yield from sets.signs_cancel()
    yield from sets.rows_hold_d()


def spectral_power(order: int) -> int:
    """p, for λ of order n^(−p/4)."""
    return order


def chernoff_power(order: int) -> int:
    """p − 1, which is wrong, though it is all that the matrix Chernoff bound gives."""
    return order - 1


def threshold_is_the_sampled_one(n: int, order: int) -> Comparison:
    """The λ of the proof is `odd_threshold`, which the other checks set against listed matrices."""
    return close(float(fourth_power_of_threshold(n, order).doit()), float(odd_threshold(n, order) ** 4))


def odd_orders_are_proved() -> Iterator[object]:
    """The signal's action, and the order of the threshold."""
    yield proof(
        "The signal takes x^T to λd x^S, and h!(h + 1)! ≤ λ⁴nᵖ ≤ 2 h!(h + 1)! at the threshold",
        partial(threshold_is_of_order, power=spectral_power),
        cases=grid(order=ODD_ORDERS),
        scope="""for all n, levels and odd orders; the threshold for all n ≥ 2p², at orders 3, 5 and 7, at the
        lowest level and for ±1 noise. Not the votes, nor that the products are the top singular vectors. Trusted: the
        formula for the spread, tested over all ±1 data at small n; and that a set is read element by element and the
        choices inside and outside S multiply, tested on listed sets.""",
        covers="main",
        wrong=partial(threshold_is_of_order, power=chernoff_power),
        variant="The threshold is of order n^(−(p − 1)/4)",
    )
    listed = grid(n=[9, 20], order=ODD_ORDERS)
    yield exhaustive("The threshold of the proof is that of the other checks", listed, threshold_is_the_sampled_one)
    yield sets.products_are_encoded()
    yield from sets.degree_is_encoded()


def formulas() -> Process:
    """The clauses, those that x satisfies, and Σ_U Y_U x^U. The two bits are the signs of x^U and of the clause."""
    one_clause = {
        clauses: clauses + 1,
        satisfied: satisfied + 1 - differs(is_negative, is_negated),
        score: score + sign_if(1, is_negative) * sign_if(1, is_negated),
    }
    return Process(dict.fromkeys(one_clause, 0), [Step(one_clause, when=[is_negative <= 1, is_negated <= 1])])


def places_of_an_entry(n: Any, level: Any, h: Any) -> sympy.Expr:
    """C(k, k/2) C(n − k, l − k/2): Y_U occurs in the rows S that hold half of U."""
    return binomial(2 * h, h) * binomial(n - 2 * h, level - h)


def satisfied_is_within(bound: Formula) -> Iterator[Proof]:
    """x satisfies (m + score)/2 clauses, and for v_S = x^S each place of Y_U adds Y_U x^U to v'Mv.

    So x attains the bound at the Rayleigh quotient of v, and the bound grows with the eigenvalue.
    """
    level, n = h + spare_inside, 2 * h + spare_inside + spare_outside
    quotient = places_of_an_entry(n, level, h) * score / binomial(n, level)
    most = partial(bound, clauses, n=n, k=2 * h)
    yield prove(same(most(quotient, d=sets.degree(n, level, h)), (clauses + score) / 2))
    yield prove(sympy.Ge(most(top + excess, d=d), most(top, d=d), evaluate=False))
    yield formulas().prove(same(2 * satisfied, clauses + score))
    yield from sets.signs_cancel()
    yield from sets.rows_hold_d()


def places_are_literal(n: int, order: int, level: int) -> Comparison:
    """Each Y_U occurs that often in M."""
    labels = {U: label for label, U in enumerate(brute.sets(n, order), 1)}
    places = Counter(brute.kikuchi_matrix(labels, n, level).ravel().tolist())
    expected = places_of_an_entry(n, level, order // 2).doit()
    return equal([places[label] for label in labels.values()], [expected] * comb(n, order))


def formulas_are_literal(x: tuple[int, ...]) -> Comparison:
    """For the clauses x_0 x_1 = 1, x_0 x_2 = −1 and x_1 x_2 = 1, the run ends at the three counts."""
    Y: brute.Data = {(0, 1): 1, (0, 2): -1, (1, 2): 1}
    run = ({is_negative: (1 - brute.monomial(x, U)) // 2, is_negated: (1 - sign) // 2} for U, sign in Y.items())
    met = [U for U, sign in Y.items() if brute.monomial(x, U) == sign]
    return equal(list(formulas().run(run).values()), [len(Y), len(met), brute.score(Y, x)])


def xor_bound_is_proved(bound: Formula, wrong: Formula) -> Iterator[object]:
    """No assignment satisfies more clauses than the bound."""
    yield proof(
        "No assignment satisfies more than m/2 + C(n, k) λ_max(M) / 2d clauses",
        partial(satisfied_is_within, bound),
        scope="""for all n, levels, even k and formulas, but not how many random clauses are refuted. Trusted: that no
        Rayleigh quotient exceeds the top eigenvalue; and the places of an entry in M and the processes, which are
        tested on listed cases.""",
        covers="main",
        wrong=partial(satisfied_is_within, wrong),
        variant="The bound for every formula has d + 1",
    )
    yield exhaustive("The places of each entry in M", even_levels([6], [2, 4]), places_are_literal)
    yield exhaustive("Listed assignments are runs of the process", grid(x=brute.spikes(3)), formulas_are_literal)
    yield sets.products_are_encoded()
