"""Random families in random models, against brute force and against other routes."""

from fractions import Fraction as F
from math import prod

import pytest
import sympy as sp
from hypothesis import HealthCheck, assume, given, reject, settings
from hypothesis import strategies as st

import estimators as est
import verify
from estimators.models.model import uncentered
from verify import strategies
from verify.brute import outcomes
from verify.symbolic.planted.expectations import Expectations

quick = settings(max_examples=8, derandomize=True, database=None, deadline=None, suppress_health_check=HealthCheck)
BRUTE_FORCE_FLOPS = 2e9  # some hundredths of a second
LAM = sp.Symbol("lam")


@st.composite
def questions(draw, models=strategies.models, most_roots=3):
    """Two families, and the keywords n, model and at."""
    order, ordered = draw(st.sampled_from([(2, False), (2, False), (2, True), (3, False), (3, True)]))
    model = draw(models(order, ordered))
    sizes = [(4,), (3,), (5,), (2,)] if len(model.sorts) == 1 else [(2, 2), (3, 2), (1, 3), (3, 0)]
    n = dict(zip(model.sorts, draw(st.sampled_from(sizes)), strict=True))
    assume(all(n.values()) or not isinstance(uncentered(model), est.Wishart))  # it divides by the number of columns
    vertices = draw(st.permutations([sort for sort, size in n.items() for _ in range(size)]))
    at = tuple(vertices[: draw(st.integers(0, most_roots))])
    families = strategies.families(model, at, ordered, with_sorts=draw(st.booleans()))
    return draw(families), draw(families), {"n": n, "model": model, "at": at if len(n) > 1 else None}


def brute(family, **setting):
    """The mean by brute force, where that is quick."""
    try:
        with est.cost_limits(flops=BRUTE_FORCE_FLOPS):
            return outcomes.mean(family, **setting)
    except est.TooLarge:
        reject()


def same(first, second):
    return sp.expand(first - second) == 0


def first_coordinate(latent):
    return latent[0] if isinstance(latent, tuple) else latent


def lopsided_target(*latents):
    return 1 + sum((k + 1) * first_coordinate(latent) ** (k + 1) for k, latent in enumerate(latents))


@quick
@given(questions())
def test_means_and_covariances(question):
    P, Q, setting = question
    both, ours, theirs = (brute(family, **setting) for family in (P * Q, P, Q))
    assert same(verify.mean(P, **setting), ours)
    assert same(verify.covariance(P, Q, **setting), both - ours * theirs)


@quick
@given(questions())
def test_targets(question):
    P, _, setting = question
    second, aligned = brute(P**2, **setting), brute(P, target=lopsided_target, **setting)
    norm = brute(P**0, target=lambda *z: lopsided_target(*z) ** 2, **setting)
    assert same(verify.mean(P, target=lopsided_target, **setting), aligned)
    assert same(verify.variance(P, target=lopsided_target, **setting) * norm, second * norm - aligned**2)


@quick
@given(questions())
def test_third_moments_and_fourth_cumulants(question):
    P, _, setting = question
    assume(P.degree <= 2)
    m4, m3, m2, m1 = (brute(P**k, **setting) for k in (4, 3, 2, 1))
    assert same(verify.moment(P, 3, **setting), m3)
    assert same(verify.cumulant(P, 4, **setting), m4 - 4 * m3 * m1 - 3 * m2**2 + 12 * m2 * m1**2 - 6 * m1**4)


@quick
@given(questions())
def test_symbolic_sizes_agree_with_numbers(question):
    P, _, setting = question
    assume(P.degree <= 3 and all(setting["n"].values()))
    symbols = {sort: sp.Symbol(f"size_{sort}") for sort in setting["n"]}
    formula = verify.variance(P, **setting | {"n": symbols})
    assert same(
        formula.subs({symbols[sort]: size for sort, size in setting["n"].items()}), verify.variance(P, **setting)
    )


SYMBOLIC_MODELS = [
    lambda t, order: est.Spiked([t, 1 - t], prior={0: 1 - t, 2: t}, order=order),
    lambda t, order: est.Spiked(t, prior={0: 1 - t, 1 / sp.sqrt(t): t}, noise={-t: 0.5, 1: 0.5}, order=order),
    lambda t, order: est.PlantedSubgraph(t, t**2, order=order).centered(t**2, scale=sp.sqrt(t * (1 - t))),
    lambda t, order: est.SpikedSigns(t / sp.sqrt(sp.Symbol("n")), order=order),
]


@quick
@given(st.data(), st.sampled_from(SYMBOLIC_MODELS))
def test_symbolic_parameters_and_weights_agree_with_numbers(data, model_at):
    P, _, setting = data.draw(questions(lambda order, ordered: st.just(model_at(LAM, order))))
    assume(P.degree <= 3)
    third = sp.Rational(1, 3)
    expected = brute((P / third + third) ** 2, **setting | {"model": model_at(third, P.order)})
    assert same(verify.second_moment(P / LAM + LAM, **setting).subs(LAM, third), expected)


def rank_one(order, ordered):
    priors = st.sampled_from(["rademacher", est.Sparse(0.25), est.FiniteLaw([0, 1], [0.8, 0.2])])
    return st.builds(est.Spiked, st.sampled_from([F(1, 2), LAM]), priors, order=st.just(order))


@quick
@given(questions(rank_one, most_roots=2))
def test_gluing_agrees_with_the_fast_routes_and_objects_with_their_shorthand(question):
    P, _, setting = question
    assume(P.degree <= 3)
    model = setting["model"]
    short = {"lam": model.lams[0], "prior": model.latents["vertex"]}
    spelled_out = {"model": model, "target": lambda *x: prod(x)}
    for moment in verify.mean, verify.variance:
        first, *others = (
            moment(P, route=route, **keywords) for route in ("auto", "gluing") for keywords in (short, spelled_out)
        )
        assert all(same(first, other) for other in others)


def centered_nulls(order, ordered):
    nulls = [est.Spiked(0, noise=est.FiniteLaw([0, 1], [0.8, 0.2]), order=order)]
    nulls.append(est.ErdosRenyi(0.2, order).centered(0.2))
    if order == 2:
        nulls.append(est.CorrelatedGraphs(0.2, 0.5).centered(0.2))
    return st.sampled_from(nulls)


@quick
@given(questions(centered_nulls))
def test_dropping_single_edges_under_a_centered_null_changes_nothing(question):
    P, Q, setting = question
    assume(2 * (P.vertices - P.roots) + Q.vertices - Q.roots <= 9)  # beyond, all the gluings take seconds
    setting["n"] = None
    pruned = verify.mean(P * Q * P, **setting)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Expectations, "is_centered", lambda self: False)
        assert same(verify.mean(P * Q * P, **setting), pruned)
