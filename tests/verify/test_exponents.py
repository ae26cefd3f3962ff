import random
from fractions import Fraction
from itertools import pairwise, product

import mpmath
import pytest
import sympy as sp
from sympy import Eq, Max, Min, Rational, log, sqrt

import estimators as est
import verify
from verify.symbolic.exponents.cells import Cell
from verify.symbolic.exponents.names import name, summary

n, m, a, b, c, q = sp.symbols("n m a b c q")
rho, lam = n**-a, n**-b
half = Rational(1, 2)
SQUARE = {a: (0, 1), b: (0, 1)}


def slope(function, point):
    """log |function(n, rho, lam)| against log n, between n = 10^300 and 10^600."""
    with mpmath.workdps(2000):
        values = []
        for digits in 300, 600:
            with mpmath.workdps(30):  # the parameters may be rounded, but not what cancels
                parameters = [mpmath.mpf(10) ** (digits * float(power)) for power in (1, -point[a], -point[b])]
            values.append(abs(function(*parameters)))
    return float(mpmath.log10(values[1] / values[0])) / 300


def center(region):
    return {symbol: sum(x) / len(x) for symbol, x in zip((a, b), zip(*region.corners, strict=True), strict=True)}


@pytest.mark.parametrize(
    ("expression", "where", "expected"),
    [
        (1 - rho, (), Max(0, -a)),
        (1 - rho, a > 0, 0),
        ((1 - rho) ** 2 - 1, a > 0, -a),
        (1 / (1 - rho) - 1 - rho, a > 0, -2 * a),
        (1 / (1 + 1 / (n + rho)) - 1, a > 0, -1),
        (sp.ff(n * rho, 3) - n**3 * rho**3, {a: (0, 1)}, 2 - 2 * a),
        (sp.binomial(n, 2) * rho - n**2 * rho / 2, (), 1 - a),
        (sqrt(1 + rho) - 1, (), Min(-a, -a / 2)),
        ((1 + rho) / sqrt(1 - lam) - sqrt(1 + lam), [a > 0, b > 0], Max(-a, -2 * b)),
        (sqrt(rho * (1 - rho)) - sqrt(rho - rho**2) + lam, a > 0, -b),
        (log(1 + rho) * log(n), (), Min(0, -a)),
        (n * q * (q + 1 / q) - n * q**2 - n + rho, (), -a),
        (1 + rho + rho**2 + sqrt(rho), (), Max(0, -2 * a)),  # the middle terms never lead
        (n ** (1 / 3) * rho + 1, a < 1 / 3, Rational(1, 3) - a),
        ((n - 1) ** -a * abs(n**c - lam), c + b > 0, c - a),
        (n * (rho - lam) + 1, Eq(a, b), 0),
        (1 - rho + lam, [Eq(a, 0), b > 0], -b),
        ((n + 1) ** 2 - n**2 - 2 * n - 1, (), -sp.oo),
    ],
    ids=str,
)
def test_exponents_that_are_known(expression, where, expected):
    assert verify.exponent(expression, n, where=where) == expected


def test_assumptions_are_ranges_and_namesakes_are_one_symbol():
    positive, size = sp.Symbol("a", positive=True), sp.Symbol("n", integer=True)
    assert verify.exponent(size + size ** (1 - positive)) == 1
    assert verify.exponent(n + n ** (2 - positive), size, where=a > 1) == 1


@pytest.mark.parametrize("seed", range(4))
def test_exponents_are_numerical_slopes_and_regions_tile_the_range(seed):
    rng = random.Random(seed)

    sums = [[(rng.randint(1, 3), rng.randint(0, 2), rng.randint(0, 3), k) for k in range(3)] for _ in range(4)]

    def function(n, rho, lam):
        first, second, third, fourth = (sum(c * n**i * rho**j * lam**k for c, i, j, k in terms) for terms in sums)
        return first**0.5 / second + ((third + 1) ** 2 - third**2) / fourth / n

    expression = function(n, rho, lam)
    power, regions = verify.exponent(expression, n, where=SQUARE), verify.regions(expression, n, where=SQUARE)
    assert power == regions.exponent
    sides = [side for region in regions for side in pairwise([*region.corners, region.corners[0]])]
    assert sum(x0 * y1 - x1 * y0 for (x0, y0), (x1, y1) in sides) / 2 == 1  # the areas, if counterclockwise
    for region in regions:
        point = center(region)
        assert [other for other in regions if all(side.xreplace(point) for side in other.inequalities)] == [region]
        assert power.xreplace(point) == region.exponent.xreplace(point)
        assert slope(function, point) == pytest.approx(float(power.xreplace(point)), abs=1e-3)


def test_cells_have_the_corners_and_facets_of_an_octahedron():
    walls = [(1, *signs) for signs in product((1, -1), repeat=3)]
    cell = Cell.everything(3).where([(5, 1, 0, 0), (1, 1, 0, 0), *walls, (1, 0, 1, 1)])
    assert sorted(cell.facets()) == sorted(walls) and cell.is_bounded
    assert sorted(sum(map(abs, corner)) for corner in cell.corners()) == [1] * 6
    assert cell.where([(Fraction(-1), 1, 0, 0)]) is None  # it only touches


def test_regions_in_three_symbols_have_inequalities_but_no_plot():
    regions = verify.regions({"a": n**a, "b": n**b, "c": n**c})
    assert {region.dominant: set(region.inequalities) for region in regions}["a",] == {a - b > 0, a - c > 0}
    assert not any(region.is_bounded or region.corners for region in regions)
    with pytest.raises(ValueError, match="one or two symbols"):
        regions.plot()


def test_terms_that_cancel_are_flagged_and_the_exponent_is_the_sums():
    small, large = verify.regions({"up": n**2 + n**a, "down": -(n**2), "rest": n}, where={a: (0, 2)})
    assert (small.exponent, large.exponent) == (1, a) and small.cancels and set(small.dominant) == {"up", "down"}


def test_planted_clique_has_its_threshold_at_the_square_root():
    best = verify.advantage(est.PlantedSubgraph(rho, 0.5), est.ErdosRenyi(0.5), 3)
    regions = verify.regions(best, where=a > 0)
    assert regions.threshold == ((Eq(a, half),),)
    assert [summary(region.dominant) for region in regions] == ["3 × edge", "constant"]
    assert regions.exponent == verify.exponent(best.squared, where=a > 0) == Max(0, 6 - 12 * a)


def test_dense_subgraph_is_found_by_edges_when_large_and_by_dense_templates_when_small():
    # A template adds n^(v (1 - 2a) + e b), so the sign of 1 - 2a decides between most and fewest vertices.
    best = verify.advantage(est.PlantedSubgraph(rho, lam, 0.5), est.ErdosRenyi(lam), 3)
    regions = verify.regions(best, where=SQUARE)
    assert {summary(region.dominant): region.exponent for region in regions} == {
        "3 × edge": 6 - 12 * a + 3 * b,
        "triangle": 3 - 6 * a + 3 * b,
        "constant": 0,
    }
    assert regions[-1].corners == ((half, 0), (1, 0), (1, 1))
    ((equation, *_),) = regions.threshold
    assert equation == Eq(2 * a - b, 1)


def test_sparse_pca_passes_from_cycles_to_single_entries():
    prior = lambda k: 0 if k % 2 else rho ** (1 - k // 2)  # noqa: E731
    regions = verify.regions(verify.advantage(est.Spiked(lam, prior), est.Spiked(0), 4), where=SQUARE)
    found = {frozenset(map(name, region.dominant)): region.exponent for region in regions}
    assert found[frozenset({"4-cycle", "2 × 2-fold edge"})] == 4 - 8 * b
    assert found[frozenset({"4-fold edge"})] == 2 + 4 * a - 8 * b


def test_regions_of_a_variance_agree_with_the_dominant_shapes_inside_them():
    def model(a, b):
        return est.PlantedSubgraph(n**-a, n**-b, 2 * n**-b).centered(n**-b)

    regions = verify.regions(est.cycle(3), model=model(a, b), where=SQUARE)
    assert len(regions) > 1
    assert regions.exponent == verify.exponent(verify.variance(est.cycle(3), model=model(a, b)), where=SQUARE)
    for region in regions:
        inside = model(*center(region).values())
        assert list(region.dominant) == verify.dominant_shapes(est.cycle(3), model=inside, centered=True)


def test_several_sizes():
    assert verify.leading_term(n * m * (n + m - 2) + n**2, [n, m]) == n * m * (n + m)
    rows, columns = sp.symbols("n_row n_column")
    assert verify.leading_term(verify.mean(est.cycle(4), model=est.Rectangular(q))) == q**4 * rows**2 * columns**2 / 4
    (shape,) = verify.dominant_shapes(est.cycle(4), model=est.Wishart(q), centered=True)
    assert shape.shared_edges == 4
    regions = verify.regions(est.cycle(4), {"row": n**a, "column": n}, model=est.Wishart(1), where=a > 0)
    assert regions.exponent == Max(2 + 2 * a, 3 * a, evaluate=False)
    with pytest.raises(ValueError, match="in terms of n"):
        verify.regions(est.cycle(4), model=est.Wishart(rho))


def test_a_plot_labels_every_region_and_draws_the_threshold():
    (ax,) = verify.regions({"flat": 1, "rising": n ** (1 - a - b)}, where=SQUARE).plot().axes
    assert sorted(text.get_text().split("\n")[1] for text in ax.texts) == ["flat", "rising"]
    (line,) = ax.lines
    assert line.get_xydata().tolist() == [[0, 1], [1, 0]]
    assert verify.regions(rho, where=SQUARE).threshold == ()  # the edge of the range is none


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: verify.exponent(n ** (a * b)), "linear"),
        (lambda: verify.exponent(n ** sqrt(2)), "rational"),
        (lambda: verify.exponent(2**n), "cannot find the power"),
        (lambda: verify.exponent(n**n), "grows"),
        (lambda: verify.exponent(rho, 10), "must be a symbol"),
        (lambda: verify.exponent(rho, where=[a > 1, a < 1]), "no open set"),
        (lambda: verify.exponent(rho, where=a == 1), "Eq"),
        (lambda: verify.exponent(rho, where="a > 0"), "linear conditions"),
        (lambda: verify.exponent((1 + rho) ** Rational(1, 3) - 1), "needs a series"),
        (lambda: verify.exponent(abs(1 - rho) - 1 + rho), "cancel"),
        (lambda: verify.regions(sp.S.Zero), "nothing dominates"),
        (lambda: verify.regions(rho, lam=1), "goes with a family"),
        (lambda: verify.regions(est.cycle(3), of="mean"), "of must be"),
        (lambda: verify.leading_term(1 + rho), "regions"),
    ],
)
def test_bad_input_names_its_cause(call, message):
    with pytest.raises(ValueError, match=message):
        call()
