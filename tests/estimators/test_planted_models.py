"""Samples of the planted models, against the exact moments of the symbolic layer."""

import pickle
from fractions import Fraction

import numpy as np
import pytest
import sympy

import estimators as est
import verify

N, A, N_ROW = sympy.symbols("n a n_row")
DRAWS = 20_000
TRIANGLE, SQUARE = est.cycle(3), est.cycle(4)
EDGE, DOUBLED = est.Family(["ab"]), est.Family(["ab", "ab"])
MIXED = TRIANGLE + EDGE + DOUBLED
ARROWS = est.Family(["ab", "ba"], ordered=True) + est.Family(["ab", "ac"], ordered=True)
HYPER = est.Family(["abc", "abd"]) + est.Family(["abc"])
IN_TABLE = SQUARE + est.Family(["ab", "ac"])
DIRECTED = est.BlockModel([[0.1, 0.9], [0.3, 0.5]], weights=[0.3, 0.7])


def shifted_sign(k, x, y):
    return ((x * y + 1) ** k + (x * y - 1) ** k) / 2


def poisson_moment(k, x, y):
    return sum(sympy.functions.combinatorial.numbers.stirling(k, j) * (x * y) ** j for j in range(k + 1))


def two_cliques(rng, n):
    side = rng.integers(2, size=n)
    return np.equal.outer(side, side), side


def same_sign_twice(rng, x, y):
    signs = rng.choice([-1, 1], x.shape)
    return signs, signs * x * y


ACROSS = est.Model({"u": {0.2: 0.5, 0.8: 0.5}, "v": {1: 0.3, 0: 0.7}}, {("v", "u"): lambda k, v, u: u * v})
SORTED = est.Model(
    {"u": {0.2: 0.5, 0.8: 0.5}, "v": {1: 0.3, 0: 0.7}},
    {("v", "u"): lambda k, v, u: u * (1 + v) / 2, ("v", "v"): lambda k, x, y: Fraction(x + y, 2)},
)
BUILT_IN = [
    (est.Spiked(2 / sympy.sqrt(N), prior="sparse(0.5)"), 5, MIXED),
    (est.Spiked([1, 0.5], prior=["rademacher", {0: 0.5, 1: 0.5}], noise={-2: 0.2, 0.5: 0.8}), 4, MIXED),
    (est.Spiked(0.5, noise="example-A.5(1)"), 5, MIXED),
    (est.Spiked(0.5, noise="example-A.6(2)"), 5, TRIANGLE),
    (est.Spiked(0.5, noise=est.ByEntry([est.Rademacher()])), 4, TRIANGLE),
    (est.Spiked(0.5, order=3), 5, HYPER),
    (est.Spiked(0.75), 4, ARROWS),
    (est.Rectangular(2 / N_ROW, row_prior={0: 0.5, 1: 0.5}), {"row": 3, "column": 4}, IN_TABLE),
    (est.Wishart([2, 0.5]), {"row": 4, "column": 3}, IN_TABLE),
    (est.VarianceProfile(0.5, [[1, 2], [2, 3]]), {"0": 2, "1": 3}, MIXED),
    (est.SpikedSigns(Fraction(1, 3), prior=est.Sparse(Fraction(1, 3))), 5, MIXED),
    (est.SpikedSigns(1, prior={0: 0.5, 1: 0.5}, order=3), 4, HYPER),
    (est.BlockModel([[4 / N, 1 / N], [1 / N, 2 / N]], weights=[0.3, 0.7]).centered(2 / N, 0.5), 5, MIXED),
    (est.BlockModel([[0.9, 0.2], [0.2, 0.4]], sorts="lr").centered(0.5), {"l": 2, "r": 3}, MIXED),
    (DIRECTED, 4, ARROWS),
    (est.ErdosRenyi(0.3, order=3), 5, HYPER),
    (est.PlantedSubgraph(0.5, 0.25, q=0.75), 5, MIXED),
    (est.CorrelatedGraphs(0.3, 0.5).centered(0.3), 4, EDGE * EDGE.on(1) + TRIANGLE.on(1)),
    (est.CorrelatedGraphs(0.6, -0.5), 4, EDGE * EDGE.on(1)),
    (est.Circle(0.5).centered(0.5, 0.5), 5, MIXED),
    (est.Circle(0.8), 5, MIXED),
]
USERS = [
    (est.Model({2: 0.2, -0.5: 0.8}, lambda k, x, y: 0.25 + x * y / 8), 5, MIXED),
    (est.Model({"a": 0.3, "b": 0.7}, lambda k, x, y: Fraction(3**k + (-1) ** k, 2) if x == y else 2**k), 4, MIXED),
    (est.Model(est.Sparse(Fraction(1, 3)), lambda k, x, y: (1 + x * y / 3) / 2), 5, MIXED),
    (est.Model(("gaussian", {0: 0.5, 1: 0.5}), lambda k, x, y: shifted_sign(k, x[0] * x[1], y[0] * y[1])), 4, EDGE),
    (est.Model({1: 0.5, 2: 0.5}, poisson_moment, draw=lambda rng, x, y: rng.poisson(x * y)), 4, MIXED),
    (est.Model("rademacher", lambda k, x, y: 0 if sum(k) % 2 else (x * y) ** k[1], draw=same_sign_twice, channels=2),
     4, TRIANGLE * TRIANGLE.on(1) + EDGE * EDGE.on(1)),
    (ACROSS.centered(0.25), {"u": 2, "v": 3}, SQUARE + EDGE),
    (SORTED.centered(0.25), {"u": 2, "v": 3}, MIXED),
]  # fmt: skip


def named(cases):
    return [pytest.param(*case, id=f"{k}-{type(case[0]).__name__}") for k, case in enumerate(cases)]


def values_of(family, Y, model, n):
    sorts = n if isinstance(n, dict) else None
    return est.evaluate(family, Y, sorts=sorts, channels=model.channels if model.channels > 1 else None)


def assert_mean(samples, exact):
    assert abs(samples.mean() - float(exact)) <= 4.5 * samples.std() / len(samples) ** 0.5


def assert_moments(values, family, model, n):
    mean = verify.mean(family, n=n, model=model)
    assert_mean(values, mean)
    assert_mean((values - float(mean)) ** 2, verify.variance(family, n=n, model=model))


@pytest.mark.parametrize(("model", "n", "family"), named(BUILT_IN + USERS))
def test_samples_have_the_exact_mean_and_variance(model, n, family):
    Y, _ = model.sample(n, size=DRAWS, ordered=family.ordered)
    assert_moments(values_of(family, Y, model, n), family, model, n)


def test_a_graph_by_density_samples_with_the_users_function():
    def density(edges):
        return Fraction(1, 2) ** max(map(max, edges))

    model = est.GraphByDensity(density, draw=two_cliques)
    Y, side = model.sample(5, size=2000)
    assert ((side[:, :, None] == side[:, None, :]) - np.eye(5) == Y).all()
    assert_moments(est.evaluate(MIXED, Y), MIXED, model, 5)


@pytest.mark.parametrize(("model", "n", "family"), named(BUILT_IN))
def test_a_pickled_model_draws_the_same_sample(model, n, family):
    (Y, _), (again, _) = (
        m.sample(n, rng=3, ordered=family.ordered) for m in (model, pickle.loads(pickle.dumps(model)))
    )
    assert (again == Y).all()


def test_the_latents_are_those_of_the_data():
    Y, z = est.Spiked([2, 1], noise={0: 1}).sample(6, size=3)
    assert z.shape == (3, 6, 2)
    assert (np.einsum("bik,k,bjk->bij", z, [2, 1], z) * (1 - np.eye(6)) == Y).all()

    Y, z = est.Rectangular(3, noise={0: 1}).sample([2, 5])
    assert (3 * np.outer(z["row"], z["column"]) == Y).all()

    Y, z = est.Model({("a", 1): 0.5, ("b", 2): 0.5}, lambda k, x, y: (x[1] * y[1]) ** k).sample(6)
    assert set(map(tuple, z)) == {("a", 1), ("b", 2)}
    assert (np.outer(z[:, 1], z[:, 1]) * (1 - np.eye(6)) == Y).all()


def test_a_centered_model_keeps_zeros_where_it_has_no_entry():
    Y, _ = SORTED.centered(0.25).sample({"u": 3, "v": 2})
    exists = 1 - np.eye(5)
    exists[:3, :3] = 0
    assert (exists == (Y != 0)).all()
    assert (Y == Y.T).all()
    assert est.ErdosRenyi(0.5).centered(0.5).sample(1)[0].tolist() == [[0]]


def test_a_rule_for_the_noise_sees_the_entry_and_the_spike():
    noise = est.ByEntry([est.Gaussian(), est.Rademacher()], lambda index, x: x[..., index[0]] > 0)
    Y, x = est.Spiked(0, noise=noise).sample(8, size=4)
    i, j = np.triu_indices(8, 1)
    assert ((abs(Y[:, i, j]) == 1) == (x[:, i] > 0)).all()


def test_chances_that_round_past_0_or_1_give_a_graph():
    Y, z = est.Model({0: 0.5, 1: 0.5}, lambda k, x, y: 0.1 * 3 / 0.3 if x == y else 0.3 - 0.1 * 3).sample(9)
    assert (np.equal.outer(z, z) - np.eye(9) == Y).all()


def test_a_moment_may_depend_on_n_beside_continuous_latents():
    Y, x = est.Model("gaussian", lambda k, x, y: (x * y / N) ** k).sample(4)
    assert np.allclose(Y, np.outer(x, x) / 4 * (1 - np.eye(4)), rtol=1e-12, atol=0)


def test_signs_may_have_a_mean_of_exactly_1():
    root = N ** sympy.Rational(1, 4)
    for n in range(2, 12):
        Y, x = est.SpikedSigns(1 / sympy.sqrt(N), prior={root: 0.5, -root: 0.5}).sample(n)
        assert (np.sign(np.outer(x, x)) - np.eye(n) == Y).all()


SPARSE = [
    (est.BlockModel([[4 / N, 1 / N], [1 / N, 2 / N]], weights=[0.3, 0.7]), 5, MIXED),
    (DIRECTED, 4, ARROWS),
    (est.CorrelatedGraphs(0.3, 0.5), 4, EDGE * EDGE.on(1) + EDGE.on(1)),
    (est.Circle(0.7), 5, MIXED),
]


@pytest.mark.parametrize(("model", "n", "family"), named(SPARSE))
def test_sparse_samples_have_the_exact_mean_and_variance(model, n, family):
    rng = np.random.default_rng(0)
    graphs = [model.sample(n, rng, sparse=True, ordered=family.ordered)[0] for _ in range(400)]
    Y = np.array([[A.toarray() for A in G] if isinstance(G, tuple) else G.toarray() for G in graphs])
    assert set(np.unique(Y)) == {0, 1}
    assert_moments(values_of(family, Y, model, n), family, model, n)


def test_a_large_sparse_graph_has_the_right_edges_between_its_blocks():
    n, degrees = 100_000, np.array([[8, 1], [1, 3]])
    A, z = est.BlockModel(degrees / N).sample(n, sparse=True)
    blocks = np.eye(2)[z]
    expected = np.outer(blocks.sum(0), blocks.sum(0)) * degrees / n
    assert (abs(blocks.T @ A @ blocks - expected) < 4.5 * np.sqrt(2 * expected)).all()
    assert (A.max(), A.diagonal().max(), (A != A.T).nnz) == (1, 0, 0)


def test_a_sparse_sample_lays_out_sorts_as_a_dense_one_does():
    n = {"u": 60, "v": 90}
    table, z = ACROSS.sample(n, sparse=True)
    square, w = SORTED.sample(n, sparse=True)
    across, within = np.outer(w["u"], 1 + w["v"]) / 2, np.add.outer(w["v"], w["v"]) / 2 * (1 - np.eye(90))
    in_square = np.block([[np.zeros((60, 60)), across], [across.T, within]])
    assert (square != square.T).nnz == 0
    for Y, chances in (table.toarray(), np.outer(z["u"], z["v"])), (np.triu(square.toarray()), np.triu(in_square)):
        for chance in np.unique(chances):
            assert_mean(Y[chances == chance], chance)


def test_an_ordered_sample_with_sorts_has_both_directions():
    model = est.BlockModel([[0, 0.5], [0.5, 0]], sorts="lr")
    for Y in model.sample(40, ordered=True)[0], model.sample(40, ordered=True, sparse=True)[0].toarray():
        assert_mean((Y * Y.T)[:40, 40:].ravel(), 0.25)
        assert Y[:40, :40].sum() == Y[40:, 40:].sum() == 0


class Uniform(est.Law):
    def _sample(self, shape, rng):
        return rng.uniform(-(3**0.5), 3**0.5, shape)


def gaussian_moment(k, x, y, mean=100):
    return [1, mean, mean**2 + 1, mean**3 + 3 * mean, mean**4 + 6 * mean**2 + 3][k]


def of_signs(moment, **keywords):
    return est.Model("rademacher", moment, **keywords)


REFUSALS = [
    (est.ErdosRenyi(A / N), {}, "give a number in place of a. Only n_vertex and n"),
    (est.Rectangular(1 / N), {"n": [3, 4]}, "in place of n"),
    (est.Spiked(1 / (N - 5)), {}, "real and finite"),
    (est.Spiked(1, prior={4: 3}), {}, "latent of a vertex is known only by its moments"),
    (est.Spiked(1, noise={4: 3}), {}, "noise is known only by its moments"),
    (est.ErdosRenyi(6 / N), {}, "cannot exist: p is a probability"),
    (est.PlantedSubgraph(6 / N, 0.5), {}, "cannot exist"),
    (est.CorrelatedGraphs(1 / N, -0.5), {}, "cannot exist"),
    (est.Circle(6 / N), {}, "cannot exist"),
    (est.Wishart(4 - N), {}, "beta must be at least 0"),
    (est.VarianceProfile(1, [[1, 4 - N], [4 - N, 1]]), {}, "negative variance"),
    (est.ErdosRenyi(0.5).centered(0, N - 5), {}, "cannot be 0"),
    (est.SpikedSigns(0.5, prior="sparse(0.001)"), {}, "mean of a sign"),
    (est.SpikedSigns(0.001, prior="gaussian"), {}, "unbounded"),
    (est.SpikedSigns(1, prior=Uniform()), {}, "mean of a sign"),
    (of_signs(lambda k, x, y: 0.5 + x * y), {}, "cannot exist"),
    (of_signs(lambda k, x, y: 0.5 + x * y), {"sparse": True}, "cannot exist"),
    (of_signs(lambda k, x, y: [1, 0, 1, 0, 0.5][k]), {}, "cannot exist"),
    (est.Model("gaussian", lambda k, x, y: 0.5 + x * y), {"n": 20}, "cannot exist"),
    (of_signs(gaussian_moment), {}, "more than two values"),
    (est.Model("gaussian", gaussian_moment), {}, "more than two values"),
    (of_signs(lambda k, x, y: [1, 0, 1][k]), {}, "first four moments"),
    (of_signs(lambda k, x, y: 1, channels=2), {}, "several channels"),
    (of_signs(shifted_sign, draw=lambda rng, x, y: rng.normal()), {}, r"of shape \(10,\), not \(\)"),
    (of_signs(shifted_sign, draw=lambda rng, x, y: x * np.nan), {}, "finite real"),
    (DIRECTED, {}, "ordered=True"),
    (est.Model("gaussian", lambda k, x, y: (x - y) ** k), {}, "ordered=True"),
    (est.Circle(0.5), {"ordered": True}, "undirected"),
    (est.GraphByDensity(len), {}, "draw="),
    (est.GraphByDensity(len, draw=lambda rng, n: np.eye(n)), {}, "must give a pair"),
    (est.GraphByDensity(len, draw=lambda rng, n: (np.tri(n), np.ones(n))), {}, "symmetric"),
    (est.Spiked(1), {"sparse": True}, "0 or 1"),
    (est.SpikedSigns(0.5), {"sparse": True}, "0 or 1"),
    (est.ErdosRenyi(0.5, order=3), {"sparse": True}, "of order 3"),
    (est.ErdosRenyi(0.5), {"sparse": True, "size": 2}, "one graph"),
    (est.ErdosRenyi(0.5).centered(0.5), {"sparse": True}, "SparsePlusRankOne"),
    (est.Wishart(1), {"n": {"row": 3}}, "each of the model's sorts"),
    (est.ErdosRenyi(0.5), {"n": N}, "n must be an integer"),
    (est.ErdosRenyi(5 / N), {"n": 10**6}, "GiB.*sparse=True"),
    (est.ErdosRenyi(0.5), {"n": 10**5, "sparse": True}, "edges needs .* GiB"),
    (est.Circle(0.5), {"n": 10**5, "sparse": True}, "edges needs .* GiB"),
]


@pytest.mark.parametrize(("model", "request_", "cause"), named(REFUSALS))
def test_a_refusal_names_its_cause(model, request_, cause):
    with pytest.raises(ValueError, match=cause):
        model.sample(**{"n": 5, **request_})


def test_a_spike_cannot_take_labels():
    with pytest.raises(ValueError, match="values of the prior must be numbers"):
        est.Spiked(1, prior={"a": 0.5, "b": 0.5})


@pytest.mark.parametrize(
    "moment",
    [lambda k, x, y: 0.9 if x == 0.1 and y <= 0.1 else 0.1, lambda k, x, y: {0.1: 0.9, 0.3: 0.1}[min(x, y)]],
    ids=["compared", "looked up"],
)
@pytest.mark.parametrize("sparse", [False, True])
def test_a_sample_reads_latents_as_they_were_written(moment, sparse):
    Y, z = est.Model({0.1: 0.5, 0.3: 0.5}, moment).sample(300, rng=0, sparse=sparse)
    low = np.flatnonzero(z == 0.1)
    assert Y[np.ix_(low, low)].mean() == pytest.approx(0.9, abs=0.03)
