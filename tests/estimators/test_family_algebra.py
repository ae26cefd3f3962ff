"""Sums, products and powers of families, against their values on data."""

import pickle
from fractions import Fraction as F

import numpy as np
import pytest
import sympy as sp
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import estimators as est
from verify import strategies
from verify.brute.copies import copies, polynomial

quick = settings(max_examples=8, derandomize=True, database=None, deadline=None, suppress_health_check=HealthCheck)
SIZES = {"a": 2, "b": 2}
EDGES, TRIANGLES = est.Family(["ab"]), est.cycle(3)
t = sp.Symbol("t")


@st.composite
def small_families(draw):
    """Two families that can be added and multiplied, on two sorts and two channels."""
    order, ordered = draw(st.sampled_from([(2, False), (2, True), (3, False)]))
    kinds = [("a",) * k + ("b",) * (order - k) for k in range(order + 1)]
    model = est.Model({sort: {0: 1} for sort in SIZES}, dict.fromkeys(kinds, lambda k, *z: 0), order, channels=2)
    root_sorts = draw(st.lists(st.sampled_from(list(SIZES)), max_size=2))
    families = strategies.families(model, root_sorts, ordered, with_sorts=draw(st.booleans()))
    return draw(families), draw(families.filter(lambda family: len(family.factors) == 1))


def values(family, symmetric=False):
    """On one array of whole numbers for each order, whose entries are all different but for the symmetry."""
    shape = (sum(SIZES.values()),) * family.order
    Y = np.random.default_rng(0).permutation(2 * np.prod(shape)).reshape(2, *shape) + 1
    if symmetric or not family.ordered:
        Y = Y[:, *np.sort(np.indices(shape), axis=0)]
    return polynomial(family, Y, sorts=SIZES, channels=2)


def listed(family):
    """The same polynomial, known only by its templates."""
    return est.Family.from_terms(family.factored, order=family.order, ordered=family.ordered, name="listed")


@quick
@given(small_families())
def test_the_templates_of_sums_and_products_take_the_right_values(families):
    P, Q = families
    assert (values(listed(P * Q)) == values(P) * values(Q)).all()
    assert (values(3 - P / 7 + Q**2) == 3 * values(P**0) - values(P) / 7 + values(Q) ** 2).all()
    assert (values(P.symmetrized()) == values(P, symmetric=True)).all()


@quick
@given(small_families())
def test_equal_polynomials_are_equal_families(families):
    P, Q = families
    assert P * Q == Q * P and hash(P * Q) == hash(Q * P)
    assert (P * t + Q / 7) - t * P == Q / 7 != Q
    assert (P * Q).on(1) == listed(P * Q).on(1)
    assert (P * Q).symmetrized() == listed(P * Q).symmetrized()
    assert pickle.loads(pickle.dumps(P * t)) == P * t


@pytest.mark.parametrize(
    "walks",
    [est.closed_walk(2), est.closed_walk(5), est.nonbacktracking_walk(4, k=1), est.nonbacktracking_walk(5)],
    ids=str,
)
def test_the_templates_of_walks_give_the_sum_over_walks(walks):
    assert (values(listed(walks)) == values(walks)).all()


def test_the_literal_sums_on_data_that_can_be_done_by_hand():
    Y = np.array([[0, 1, 2], [1, 0, 3], [2, 3, 0]])
    assert polynomial(est.closed_walk(5), Y) == np.trace(np.linalg.matrix_power(Y, 5))
    assert polynomial(est.Family(["ab", "ab"], roots="c") + t, Y).tolist() == [9 + t, 4 + t, 1 + t]
    assert polynomial(est.walk(1) ** 0, Y).tolist() == [[0, 1, 1], [1, 0, 1], [1, 1, 0]]
    row_sums = est.Family(["ij"], roots="i", sorts={"i": "row", "j": "column"})
    assert polynomial(row_sums * row_sums.on(1), [Y[:2], 2 * Y[:2]], channels=2).tolist() == [18, 32]
    with pytest.raises(ValueError, match="more than a set of edges"):
        copies(EDGES**2, 3)


def test_weights_cancel_however_they_are_written():
    assert TRIANGLES + EDGES * (0.1 * t) + EDGES * (0.2 * t) - EDGES * (0.3 * t) == TRIANGLES
    assert TRIANGLES + EDGES * (t / (t + 1)) + EDGES / (t + 1) - EDGES == TRIANGLES
    assert EDGES * (t * (t + 1)) == EDGES * (t**2 + t)
    assert EDGES * sp.Float(0.1) == np.float64(0.1) * EDGES == F(1, 10) * EDGES


def test_constants_of_different_orders_differ():
    assert EDGES**0 == TRIANGLES**0 != est.Family(["abc"]) ** 0


def test_one_root_with_a_long_name_is_not_split_into_letters():
    with pytest.raises(ValueError, match=r"roots=\['u1'\]"):
        est.Family([("u1", "v1")], roots="u1")
