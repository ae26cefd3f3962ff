"""One battery of checks, on every method of `recover` at every order that it takes."""

import inspect
from functools import cache

import numpy as np
import pytest

import estimators as est
from estimators.methods import METHODS
from estimators.nonbacktracking import colorful_nonbacktracking

SIZES = {2: (40, 1.0), 3: (14, 1.0), 4: (10, 1.5), 5: (8, 2.0)}  # n and a strong lam
SMALL = {2: (10, 2.0), 3: (9, 1.5), 4: (8, 2.0), 5: (7, 3.0)}  # for the exhaustive and convex methods
CASES = [
    (method, order)
    for method in ["auto", *METHODS]
    for order in SIZES
    if order == 2 or method == "auto" or METHODS[method].tensors
]
COLORED = {"color-coding", "colorful-nonbacktracking"}

every_method = pytest.mark.parametrize(("method", "order"), CASES)


@cache
def instance(method, order, seed=0, symmetric=True):
    n, lam = (SMALL if method in ("mle", "sos") else SIZES)[order]
    T, x = est.spiked_tensor(n, order, lam, symmetric=symmetric, rng=seed)
    T.flags.writeable = False
    return T, x


def run(T, method, **options):
    """The defaults, but for short walks: the default length spends seconds."""
    if method in {"saw", *COLORED}:
        options["length"] = 3 if T.ndim == 2 else 2
    return est.recover(T, method, **options)


@cache
def baseline(method, order):
    return run(instance(method, order)[0], method)


@every_method
@pytest.mark.parametrize("seed", [0, 1, 2])
def test_recovers_a_strong_spike(method, order, seed):
    T, x = instance(method, order, seed)
    result = run(T, method, rng=seed + 10)
    assert est.overlap(result, x) > 0.8
    assert np.linalg.norm(result.vector) == pytest.approx(1)
    assert result.method == method or method == "auto"
    assert result.vector @ x > 0 if order % 2 else result.vector.max() >= -result.vector.min() - 1e-8


@pytest.mark.parametrize(("method", "order"), [case for case in CASES if case[1] > 2])
def test_recovers_from_an_asymmetric_tensor(method, order):
    T, x = instance(method, order, symmetric=False)
    assert est.overlap(run(T, method), x) > 0.8


@every_method
def test_is_equivariant_under_relabelling(method, order):
    T, _ = instance(method, order)
    rng = np.random.default_rng(5)
    new, start = rng.permutation(len(T)), rng.standard_normal(len(T))
    relabelled = T[np.ix_(*[new] * order)]
    if method in COLORED:  # they draw their own colorings, so give their polynomials one
        coloring = rng.permutation(len(T)) % 7
        P, Q = colorful(method, T, coloring), colorful(method, relabelled, coloring[new])
        assert P.any()
        np.testing.assert_allclose(Q, P[np.ix_(*[new] * P.ndim)], atol=1e-9 * np.abs(P).max())
        return
    before, after = {}, {}
    if method != "auto" and "start" in inspect.signature(METHODS[method].load()).parameters:
        before, after = {"start": start, "steps": 3}, {"start": start[new], "steps": 3}  # too few to forget the start
    if method == "langevin":
        before["temperature"] = after["temperature"] = 0
    tolerance = {"auto": 0.1, "nonbacktracking": 1e-3}.get(method, 1e-6)  # random held-out entries; an early stop
    assert est.overlap(run(relabelled, method, **after), run(T, method, **before).vector[new]) > 1 - tolerance


def colorful(method, T, coloring):
    if method == "colorful-nonbacktracking":
        return colorful_nonbacktracking(T, 3, 2, coloring)
    family = est.walk(3) if T.ndim == 2 else est.tensor_recovery(T.ndim, 1)
    return est.evaluate_colorful(family, T, coloring % family.vertices)


@every_method
def test_leaves_its_input_alone_and_repeats_under_a_seed(method, order):
    frozen, _ = instance(method, order)
    writable = frozen.copy()
    np.testing.assert_array_equal(run(writable, method).vector, baseline(method, order).vector)
    np.testing.assert_array_equal(writable, frozen)


@every_method
def test_ignores_the_layout_in_memory(method, order):
    result = run(np.asfortranarray(instance(method, order)[0]), method)
    assert est.overlap(result, baseline(method, order).vector) > 1 - 1e-6


@every_method
@pytest.mark.parametrize("scale", [1e-170, 1e170])
def test_ignores_the_scale(method, order, scale):
    options = {"threshold": 5 * scale} if method == "truncation" else {}  # its threshold is in the units of Y
    result = run(instance(method, order)[0] * scale, method, **options)
    assert est.overlap(result, baseline(method, order).vector) > 1 - 1e-6


@every_method
def test_names_bad_input(method, order):
    T, _ = instance(method, order)
    for bad, cause in [(T * np.nan, "NaN"), (T * 0, "zero|constant"), (T[1:], "square|equal sides")]:
        with pytest.raises(ValueError, match=cause):
            run(bad, method)
    with pytest.raises(ValueError, match="no option 'nonsense'"):
        run(T, method, nonsense=1)


@every_method
@pytest.mark.filterwarnings("error")
def test_degenerate_input_gets_a_direction_or_a_reason(method, order):
    n = len(instance(method, order)[0])
    corner, diagonal = np.zeros((2, *(n,) * order))
    corner[(0,) * order], diagonal[(np.arange(n),) * order] = -1, 1
    for T in (np.ones((1,) * order), np.ones((2,) * order), -np.ones((n,) * order), corner, diagonal):
        try:
            result = run(T, method)
        except ValueError as error:
            assert any(word in str(error) for word in ("Y", "n = ", "n >=", "rows", "zero", "constant", "entries"))
        else:
            assert np.linalg.norm(result.vector) == pytest.approx(1)
