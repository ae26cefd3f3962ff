"""The best polynomial, against known values and against least squares over every monomial and every outcome."""

from collections import Counter, defaultdict
from dataclasses import FrozenInstanceError
from fractions import Fraction as F
from itertools import combinations, combinations_with_replacement, product
from math import factorial, prod

import pytest
import sympy
from flint import fmpq, fmpq_mat
from sympy import Rational, oo, sqrt

import estimators as est
import verify
from estimators.core.limits import TooLarge
from verify.kikuchi import squared_low_degree_ratio
from verify.symbolic.best.expansion import Expansion
from verify.symbolic.best.gram import Pairs
from verify.symbolic.best.templates import listed
from verify.symbolic.planted.expectations import Expectations

n, lam, rho, p = sympy.symbols("n lam rho p")
HALF = F(1, 2)
BITS, SIGNS = {0: F(2, 3), 1: F(1, 3)}, {-1: HALF, 1: HALF}
THREE = {-1: F(1, 3), 0: HALF, 2: F(1, 6)}  # a skewed noise
B = [[F(3, 5), F(1, 5)], [F(1, 5), F(2, 5)]]
BERNOULLI = est.Spiked(1, prior={0: 0.5, 1: 0.5})
CLIQUE, COIN = est.PlantedSubgraph(0.5, 0.5), est.ErdosRenyi(0.5)


def both(x, y):
    return x * y


# The brute force. A law is a list of (latents, entries, chance).


def outcomes(priors, edges, entry):
    """`entry` gives the law of one entry from its vertices' latents; a tuple of values holds several channels."""
    law = []
    for draw in product(*(prior.items() for prior in priors)):
        z = [value for value, _ in draw]
        for data in product(*(entry(*(z[v] for v in edge)).items() for edge in edges)):
            Y = tuple(y for value, _ in data for y in (value if isinstance(value, tuple) else [value]))
            law.append((z, Y, prod(chance for _, chance in draw + data)))
    return law


def least_squares(planted, null, degree, target=lambda z: 1, monomials=combinations_with_replacement):
    """c' G^-1 c over all monomials."""
    every = [m for d in range(degree + 1) for m in monomials(range(len(null[0][1])), d)]

    def table(law, weight):
        masses = defaultdict(F)
        for z, Y, chance in law:
            masses[Y] += chance * weight(z)
        values = fmpq_mat([[prod(Y[e] for e in m) for Y in masses] for m in every])
        return values, [fmpq(mass.numerator, mass.denominator) for mass in masses.values()]

    values, masses = table(planted, target)
    c = (values * fmpq_mat([[mass] for mass in masses])).entries()
    values, masses = table(null, lambda z: 1)
    G = values * fmpq_mat(
        [[mass * x for x in row] for mass, row in zip(masses, values.transpose().tolist(), strict=True)]
    )
    reduced, rank = fmpq_mat([[*row, mean] for row, mean in zip(G.tolist(), c, strict=True)]).rref()
    if rank > G.rank():
        return oo
    pivots = [next(j for j, x in enumerate(row) if x != 0) for row in reduced.tolist()[:rank]]
    value = sum(reduced[i, len(c)] * c[j] for i, j in enumerate(pivots))
    return Rational(int(value.p), int(value.q))


def coin(chance):
    return {0: 1 - chance, 1: chance}


def graph(size, prior, chance, order=2):
    return outcomes([prior] * size, list(combinations(range(size), order)), lambda *z: coin(chance(*z)))


def spiked(size, strength, prior, noise, edges=None):
    edges = edges or list(combinations(range(size), 2))
    return outcomes([prior] * size, edges, lambda x, y: {strength * x * y + w: c for w, c in noise.items()})


def two_graphs(r):
    together = F(1, 9) + r * F(2, 9)
    alone = F(1, 3) - together
    law = {(1, 1): together, (0, 1): alone, (1, 0): alone, (0, 0): 1 - together - 2 * alone}
    return est.CorrelatedGraphs(F(1, 3), r), outcomes([{0: 1}] * 3, [(0, 1), (0, 2), (1, 2)], lambda x, y: law)


def blocks(size):
    return est.BlockModel(B, weights=list(BITS.values())), graph(size, BITS, lambda a, b: B[a][b])


def independent(size, chance, order=2):
    return est.ErdosRenyi(chance, order), graph(size, {0: 1}, lambda *z: chance, order)


def planted(size, order):
    law = graph(size, BITS, lambda *z: F(3, 4) if all(z) else F(1, 4), order)
    return est.PlantedSubgraph(F(1, 3), 0.25, 0.75, order), law


def matrix(strength, noise):
    return est.Spiked(strength, prior=BITS, noise=noise), spiked(3, strength, BITS, noise)


def table(strength):
    model = est.Rectangular(strength, row_prior=BITS, column_prior=BITS, noise=THREE)
    return model, spiked(4, strength, BITS, THREE, edges=[(0, 2), (0, 3), (1, 2), (1, 3)])


def fixed_blocks():
    law = outcomes([{0: 1}, {0: 1}, {1: 1}, {1: 1}], list(combinations(range(4), 2)), lambda a, b: coin(B[a][b]))
    return est.BlockModel(B, sorts="ab"), law


def one_chance_for_blocks():
    return est.BlockModel([[HALF] * 2] * 2, sorts="ab"), independent(4, HALF)[1]


TESTS = {  # the model, the null, the degree and n
    "blocks": lambda: (blocks(4), independent(4, F(1, 3)), 3, 4),
    "a null with latents": lambda: (planted(4, 2), blocks(4), 3, 4),
    "hypergraph": lambda: (planted(4, 3), independent(4, F(1, 4), 3), 3, 4),
    "skewed noise": lambda: (matrix(1, THREE), matrix(0, THREE), 2, 3),
    "a spiked null": lambda: (matrix(2, THREE), matrix(1, THREE), 3, 3),
    "table": lambda: (table(1), table(0), 2, [2, 2]),
    "fixed blocks": lambda: (fixed_blocks(), one_chance_for_blocks(), 2, [2, 2]),
    "two graphs": lambda: (two_graphs(HALF), two_graphs(F(1, 4)), 3, 3),
}


@pytest.mark.parametrize("name", TESTS)
def test_the_advantage_is_that_of_least_squares_and_is_attained(name):
    (model, law), (null, null_law), degree, size = TESTS[name]()
    best = verify.advantage(model, null, degree, n=size)
    assert best.squared == least_squares(law, null_law, degree) == sum(best.terms.values())
    assert verify.mean(best.polynomial, n=size, model=model) == best.squared
    assert verify.second_moment(best.polynomial, n=size, model=null) == best.squared
    multilinear = verify.advantage(model, null, degree, n=size, basis="multilinear")
    assert multilinear.squared == least_squares(law, null_law, degree, monomials=combinations)


ESTIMATES = {  # the model, the degree, the keywords, and the target as the brute force reads it
    "blocks": lambda: (blocks(4), 3, {"n": 4, "target": lambda x: x}, lambda z: z[0]),
    "one block": lambda: (blocks(4), 2, {"n": 4, "target": lambda x, y: x == y}, lambda z: int(z[0] == z[1])),
    "three roots": lambda: (blocks(4), 2, {"n": 4, "target": lambda x, y, w: x * y + w}, lambda z: z[0] * z[1] + z[2]),
    "hypergraph": lambda: (planted(4, 3), 3, {"n": 4, "target": lambda x: x}, lambda z: z[0]),
    "skewed noise": lambda: (matrix(1, THREE), 3, {"n": 3, "target": both}, lambda z: z[0] * z[1]),
    "singular": lambda: (matrix(2, SIGNS), 4, {"n": 3, "target": lambda x: x}, lambda z: z[0]),
    "table": lambda: (table(1), 2, {"n": [2, 2], "target": both, "at": ("row", "column")}, lambda z: z[0] * z[2]),
}


@pytest.mark.parametrize("name", ESTIMATES)
def test_the_best_estimator_is_that_of_least_squares_and_is_attained(name):
    (model, law), degree, keywords, target = ESTIMATES[name]()
    best = verify.best_estimator(model, degree, **keywords)
    assert best.explained == least_squares(law, law, degree, target) == sum(best.terms.values())
    assert best.mmse + best.explained == sum(chance * target(z) ** 2 for z, _, chance in law)
    assert verify.mean(best.polynomial, model=model, **keywords) == best.explained
    assert verify.second_moment(best.polynomial, model=model, **keywords) == best.explained
    multilinear = verify.best_estimator(model, degree, basis="multilinear", **keywords)
    assert multilinear.explained == least_squares(law, law, degree, target, monomials=combinations)


@pytest.mark.parametrize("strength", [0, 2])
def test_mass_where_the_null_has_none_gives_an_infinite_advantage(strength):
    (model, law), (null, null_law) = matrix(1, SIGNS), matrix(strength, SIGNS)
    degree = 4 if strength else 2
    assert verify.advantage(model, null, 1, n=3).squared == least_squares(law, null_law, 1) < oo
    best = verify.advantage(model, null, degree, n=3)
    assert best.squared == least_squares(law, null_law, degree) == oo == sum(best.terms.values())
    with pytest.raises(ValueError, match="infinite"):
        _ = best.polynomial


@pytest.mark.parametrize(
    ("model", "null", "size", "values"),
    [
        (CLIQUE, COIN, 5, {1: "13/8", 2: "551/256", 3: "1357/512"}),
        (est.PlantedSubgraph(0.5, 0.25, 0.5), est.ErdosRenyi(0.25), 5, {3: "5923/4608"}),
        (est.Spiked(0.5, prior="sparse(0.25)"), est.Spiked(0), 4, {2: "19/16", 4: "1743/1024"}),
        (est.Wishart(0.5), est.Wishart(0), {"row": 2, "column": 3}, {2: "13/12", 4: "475/432", 6: "17161/15552"}),
    ],
    ids=["planted clique", "dense subgraph", "sparse PCA", "Wishart"],
)
def test_known_advantages(model, null, size, values):
    assert {degree: str(verify.advantage(model, null, degree, n=size).squared) for degree in values} == values


@pytest.mark.parametrize(
    ("degree", "value", "bound"), [(1, "125/437", "19/64"), (2, "44311436743/152694057472", "79/256")]
)
def test_the_known_best_estimate_and_its_bound_by_cumulants(degree, value, bound):
    edges = list(combinations(range(4), 2))

    def mean(vertices):
        return HALF ** len(set(vertices))

    def kappa(alpha):
        """The joint cumulant of x_0 and of x_i x_j for each edge."""
        places = range(len(alpha))
        lower = (
            kappa([alpha[k] for k in part]) * mean(v for k in places if k not in part for v in alpha[k])
            for size in places
            for part in combinations(places, size)
        )
        return mean([0, *(v for edge in alpha for v in edge)]) - sum(lower)

    every = [alpha for d in range(degree + 1) for alpha in combinations_with_replacement(edges, d)]
    assert sum(kappa(alpha) ** 2 / prod(map(factorial, Counter(alpha).values())) for alpha in every) == F(bound)
    assert Rational(value) == verify.best_estimator(BERNOULLI, degree, n=4).explained <= Rational(bound)


def test_every_graph_is_listed_once_with_its_share():
    terms = verify.advantage(est.PlantedSubgraph(rho, 0.5), COIN, 6).terms
    assert list(Counter(len(template.edges) for template in terms).values()) == [1, 1, 2, 5, 11, 26, 68]
    for template, share in terms.items():
        assert share.subs(n, 20) == sympy.ff(20, template.vertices) / template.automorphisms * rho ** (
            2 * template.vertices
        )


def test_the_counts_of_graphs_hold_up_to_ten_edges():
    """Any graph is a multiset of connected ones."""
    E = Expectations(COIN, None, root_sorts=())
    counts = [1] + [0] * 10
    for template in list(listed(E, 10, lambda powers, kind: powers == (1,), lambda count: 0, connected=True))[1:]:
        for edges in range(len(template.edges), 11):
            counts[edges] += counts[edges - len(template.edges)]
    assert counts[1:] == [1, 2, 5, 11, 26, 68, 177, 497, 1476, 4613]


@pytest.mark.parametrize("order", [2, 3])
def test_the_low_degree_ratio_is_a_special_case(order):
    model, null = est.Spiked(lam, order=order), est.Spiked(0, order=order)
    expected = squared_low_degree_ratio(7, order, 4, lam)
    best = verify.advantage(model, null, 4, n=7)
    assert best.squared == expected == sum(best.terms.values())
    assert verify.advantage(model, null, 4).squared.subs(n, 7) == expected
    assert verify.advantage(model, null, 60, n=100).squared == squared_low_degree_ratio(100, order, 60, lam)


SYMBOLIC = {
    "clique": lambda r, q, size: verify.advantage(est.PlantedSubgraph(r, q), est.ErdosRenyi(q), 3, n=size).squared,
    "Wishart": lambda r, q, size: verify.advantage(est.Wishart(q), est.Wishart(0), 4, n=size).squared,
    "noise": lambda r, q, size: (
        verify.advantage(*(est.Spiked(s, noise={3: r, 4: 3 + q}) for s in (q, 0)), 2, n=size).squared
    ),
    "a null with latents": lambda r, q, size: verify.advantage(est.Spiked(1), est.Spiked(q), 3, n=size).squared,
    "estimator": lambda r, q, size: verify.best_estimator(est.Spiked(q, prior={0: 1 - r, 1: r}), 1, n=size).mmse,
    "roots": lambda r, q, size: verify.best_estimator(est.Spiked(q / sqrt(n)), 2, n=size, target=both).mmse,
    "two radicals": lambda r, q, size: (
        verify.best_estimator(est.Spiked(1 / sqrt(n), prior={0: 0.5, sqrt(r): 0.5}), 1, n=size).mmse
    ),
}


@pytest.mark.parametrize("name", SYMBOLIC)
def test_symbols_give_what_numbers_do(name):
    point = {rho: Rational(1, 3), p: Rational(1, 4), n: 10}
    general = SYMBOLIC[name](rho, p, n)
    assert abs((general.subs(point) - SYMBOLIC[name](*point.values())).evalf(50)) < 1e-40


def test_a_polynomial_with_symbolic_weights_attains_the_advantage():
    model, null = est.PlantedSubgraph(rho, p), est.ErdosRenyi(p)
    best = verify.advantage(model, null, 2)
    assert sympy.cancel(verify.mean(best.polynomial, model=model) - best.squared) == 0


def test_a_graph_given_by_its_densities_has_the_same_advantage():
    def density(edges):  # of a clique on half the vertices, with no other edge
        return HALF ** len({v for edge in edges for v in edge})

    given, stated = est.GraphByDensity(density), est.PlantedSubgraph(0.5, 0)
    assert verify.advantage(given, COIN, 3, n=6).squared == verify.advantage(stated, COIN, 3, n=6).squared
    assert verify.advantage(COIN, given, 2, n=6).squared == verify.advantage(COIN, stated, 2, n=6).squared


@pytest.mark.parametrize(
    ("model", "size", "root_sorts"),
    [
        (BERNOULLI, 20, ("vertex",)),
        (est.SpikedSigns(0.5, prior=BITS), 5, ("vertex", "vertex")),
        (est.Spiked([1, 2], prior=BITS), 9, ()),
        (est.BlockModel(B), 20, ("vertex",)),
        (est.PlantedSubgraph(0.25, 0.5, order=3), 6, ()),
        (est.Rectangular(0.5, row_prior=BITS), [3, 9], ("column",)),
    ],
    ids=["spiked", "signs", "rank two", "blocks", "hypergraph", "table"],
)
def test_the_expansion_gives_what_gluing_does(model, size, root_sorts):
    E = Expectations(model, size, root_sorts=root_sorts)
    templates = listed(E, 3, lambda powers, kind: powers == (1,), lambda count: 0)
    basis = [{packed: 1} for packed in list(templates.values())[:: len(root_sorts) + 1]]
    pairs = Pairs(E, basis)
    assert Expansion.of(E, basis).gram() == {i: pairs.row(i) for i in range(len(basis))}


def test_trees_are_rooted_forests_or_else_connected():
    one = verify.best_estimator(BERNOULLI, 4, n=30, basis="trees")
    assert list(Counter(len(template.edges) for template in one.terms).values()) == [1, 1, 2, 4, 9]
    two = verify.best_estimator(BERNOULLI, 2, n=30, basis="trees", target=both)
    assert list(Counter(len(template.edges) for template in two.terms).values()) == [1, 3, 8]
    paths = [est.Family(edges) for edges in (["ab"], ["ab", "bc"], ["ab", "bc", "cd"], ["ab", "ac", "ad"])]
    for shift in 0, 0.5:
        models = CLIQUE.centered(shift), COIN.centered(shift)
        assert (
            verify.advantage(*models, 3, n=9, basis="trees").squared
            == verify.advantage(*models, 3, n=9, basis=paths).squared
        )


def test_a_basis_of_families_may_be_dependent():
    walk, keywords = est.walk(3), {"n": 8, "target": both}
    best = verify.best_estimator(est.Spiked(0.5), 3, basis=[walk, 2 * walk], **keywords)
    assert dict(best.terms) == {walk: verify.mean(walk, n=8, lam=0.5) ** 2 / verify.second_moment(walk, n=8, lam=0.5)}


def test_a_cube_adds_what_it_adds_to_the_fisher_information():
    """For large n a path adds snr^(2 length). A cube adds (m4 - 3)^2 / (m6 - m4^2) of what its edge does."""
    size, snr = 10**12, Rational(3, 2)
    paths = snr**2 + snr**4 + snr**6
    for noise, limit in ("gaussian", paths), ({3: 0, 4: 6, 5: 0, 6: 90}, paths + snr**2 / 6):
        best = verify.best_estimator(est.Spiked(snr / sqrt(size), noise=noise), 3, n=size, target=both)
        assert abs(size * best.explained - limit) < 1e-8


def test_products_of_counts_give_the_advantage_with_a_hidden_alignment():
    trees = [est.Family(edges) for edges in (["ab"], ["ab", "bc"], ["ab", "bc", "cd"], ["ab", "ac", "ad"])]
    models = [est.CorrelatedGraphs(0.5, r).centered(0.5, 0.5) for r in (0.5, 0)]
    best = verify.advantage(*models, 6, n=4, basis=[tree * tree.on(1) for tree in trees])
    assert best.squared == 1 + sum(HALF ** (2 * tree.degree) for tree in trees)


def test_a_target_is_read_at_every_value():
    model = est.Spiked(1, prior={0: 0.5, 2: 0.5})
    assert verify.best_estimator(model, 0, n=3, target=lambda x: 6 if x == 2 else x).explained == 9


def test_a_result_is_frozen_and_prints_briefly():
    best = verify.best_estimator(BERNOULLI, 3, n=10**12)
    assert len(repr(best)) < 100
    with pytest.raises(FrozenInstanceError):
        best.mmse = 0
    assert verify.advantage(CLIQUE, COIN, 0).squared == 1
    assert verify.advantage(CLIQUE, COIN, 20, n=2).squared == Rational(17, 16)


HEAVY = est.Spiked(1, noise="student-t(3)")


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda: verify.advantage(CLIQUE, "noise", 2), "null must be a Model"),
        (lambda: verify.advantage(CLIQUE, est.ErdosRenyi(0.5, order=3), 2), "same sorts, entries and channels"),
        (lambda: verify.advantage(CLIQUE, COIN, -1), "degree"),
        (lambda: verify.advantage(CLIQUE, COIN, 2, basis="paths"), "basis must be one of"),
        (lambda: verify.advantage(CLIQUE, COIN, 2, basis=[est.cycle(3)]), "above degree=2"),
        (lambda: verify.advantage(HEAVY, est.Spiked(0, noise="student-t(3)"), 2), "of the noise, which is infinite"),
        (lambda: verify.best_estimator(HEAVY, 2, n=5), "of the noise, which is infinite"),
        (lambda: verify.best_estimator(est.Spiked(1, noise={3: 0}), 2, n=5), "moment 4 of the noise, which is missing"),
        (lambda: verify.best_estimator(BERNOULLI, 2, basis=[est.walk(2)]), "has 2 roots"),
        (lambda: verify.best_estimator(BERNOULLI, 2, target=1), "target must be a function"),
        (lambda: verify.best_estimator(est.Spiked([1, 2]), 2), "several coordinates"),
        (lambda: verify.best_estimator(est.Wishart(1), 2), "at="),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_questions_are_refused(ask, message):
    with pytest.raises(ValueError, match=message):
        ask()


def test_work_past_the_limits_is_refused_with_what_fits():
    with pytest.raises(TooLarge, match="use a degree below"):
        verify.advantage(CLIQUE, COIN, 20)
    with pytest.raises(TooLarge, match="degree 4"):
        verify.best_estimator(BERNOULLI, 9, n=100)
    with pytest.raises(TooLarge, match="rational numbers"):
        verify.best_estimator(est.Spiked(lam, prior={0: 1 - rho, 1: rho}), 3)
