"""One battery of checks, on every method of `recover` at every order that it takes."""

import inspect
from functools import cache

import numpy as np
import pytest

import estimators as est
from estimators.core.inputs import diagonal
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
TINY = {"one index": 1, "two indices": 2}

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
    if method != "auto":
        assert result.method == method
    if order % 2:
        assert result.vector @ x > 0
    else:
        assert result.vector.max() >= -result.vector.min() - 1e-8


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
    shape = "a square matrix" if order == 2 else f"a tensor of order {order} with equal sides"
    for bad, cause in [(T * np.nan, "holds NaN at"), (T * 0, "Y is zero, so it has no spike"), (T[1:], shape)]:
        with pytest.raises(ValueError, match=cause):
            run(bad, method, table=False)
    with pytest.raises(ValueError, match="no option 'nonsense'"):
        run(T, method, nonsense=1)


def degenerate(kind, n, order):
    if kind in TINY:
        return np.ones((TINY[kind],) * order)
    if kind == "constant":
        return -np.ones((n,) * order)
    T = np.zeros((n,) * order)
    if kind == "corner":
        T[(0,) * order] = -1
    else:
        T[(np.arange(n),) * order] = 1
    return T


def cause_of_refusal(method, T):
    """What the method must say of a degenerate T, or None if it must give a direction."""
    n, order = len(T), T.ndim
    is_constant = T.min() == T.max()
    only_diagonal = not T[~diagonal(n, order)].any()
    match method:
        case "truncation" if is_constant:
            return "leaves a constant matrix"
        case "saw" | "color-coding" if n <= 2:
            return rf"has \d distinct vertices, but n = {n}"
        case "saw" | "color-coding" if only_diagonal:
            return "the walk polynomial is zero on Y"
        case "nonbacktracking" if only_diagonal:
            return "no non-backtracking walk of length 1"
        case "colorful-nonbacktracking" if n <= 2:
            return f"k = 2 needs 3 different indices, but n = {n}"
        case "colorful-nonbacktracking" | "bethe-hessian" if only_diagonal:
            return "Y is zero off its diagonal"
        case "kikuchi" | "mle" if n < order:
            return f"order {order} needs n >= {order}, .* got n = {n}"
        case "kikuchi" | "mle" | "sos" if only_diagonal:
            return "Y is zero wherever the indices are distinct"
    return None


@every_method
@pytest.mark.parametrize("kind", [*TINY, "constant", "corner", "diagonal"])
@pytest.mark.filterwarnings("error")
def test_degenerate_input_gets_a_direction_or_its_own_cause(method, order, kind):
    T = degenerate(kind, len(instance(method, order)[0]), order)
    # From a random start, AMP's messages on such data may or may not vanish, as rounding falls.
    options = {"start": np.ones(len(T))} if method == "amp" else {}
    if cause := cause_of_refusal(method, T):
        with pytest.raises(ValueError, match=cause):
            run(T, method, **options)
    else:
        assert np.linalg.norm(run(T, method, **options).vector) == pytest.approx(1)


def test_amp_names_a_start_that_the_data_send_to_zero():
    with pytest.raises(ValueError, match="sends the messages to zero from this start"):
        est.recover([[1, 0], [0, 0]], "amp", start=[0, 1])
