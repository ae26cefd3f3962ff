from fractions import Fraction
from itertools import combinations_with_replacement, permutations

import numpy as np
import pytest
from scipy import stats
from scipy.sparse.linalg import aslinearoperator

import estimators as est
from estimators.core import inputs
from estimators.linalg.spectral import top_eigenpairs
from estimators.methods.pca import truncate
from estimators.models.noise import named


@pytest.mark.parametrize(
    ("law", "raw"),
    [
        (est.Gaussian(), stats.norm()),
        (est.StudentT(2.1), stats.t(2.1)),
        (est.Pareto(2.05), stats.pareto(2.05)),
        (est.Pareto(6), stats.pareto(6)),
        (est.LogNormal(1.5), stats.lognorm(1.5)),
    ],
)
def test_continuous_laws_are_the_textbook_ones_standardized(law, raw):
    """Sample moments say nothing under these tails, so compare whole distributions."""
    assert stats.kstest(law.sample(50_000, 0) * raw.std() + raw.mean(), raw.cdf).pvalue > 1e-6


@pytest.mark.parametrize(
    "law", [est.Rademacher(), est.Sparse(0.2), est.FiniteLaw([1, 2, 7.5], [0.5, 0.3, 0.2]), est.ExampleA5(2).law(9)]
)
def test_finite_laws_are_exactly_standard_and_sampled_as_stated(law):
    masses = list(zip(law.atoms, law.probabilities, strict=True))
    assert sum(a * p for a, p in masses) == 0
    assert sum(a * a * p for a, p in masses) * law.scale_squared == 1
    drawn = law.sample(20_000, 0)
    expected = [20_000 * float(p) for p in law.probabilities]
    assert stats.chisquare([(drawn == value).sum() for value in law.values], expected).pvalue > 1e-6


def test_example_a6_flips_example_a5_on_odd_entries():
    n, d = 20, 4
    W, _ = est.spiked_matrix(n, 0, est.ExampleA6(d))
    h = (-1) ** np.arange(n)
    assert np.unique(W * np.outer(h, h)) == pytest.approx([-np.sqrt((n - d) / d), np.sqrt(d / (n - d))])


def test_the_mixture_is_gaussian_on_even_entries_only():
    W, _ = est.spiked_matrix(20, 0, "mixture-A.7(4)")
    assert len(np.unique(W[::2, 1::2])) == 2
    assert len(np.unique(W[::2, ::2])) == 55


def test_noise_may_depend_on_the_spike_in_a_batch():
    noise = est.ByEntry([est.Rademacher(), est.Gaussian()], lambda index, x: x[..., index[0]] != x[..., index[1]])
    W, x = est.spiked_matrix(6, 0, noise, size=5)
    assert ((np.abs(W) == 1) == (x[:, :, None] == x[:, None, :])).all()


@pytest.mark.parametrize("order", [2, 3, 4, 5])
def test_symmetric_tensors_have_one_draw_for_each_multiset(order):
    W, _ = est.spiked_tensor(4, order, 0, symmetric=True)
    assert all((W.transpose(p) == W).all() for p in permutations(range(order)))
    assert len(np.unique(W)) == len(list(combinations_with_replacement(range(4), order)))


@pytest.mark.parametrize("symmetric", [False, True])
def test_the_signal_is_added_to_the_same_noise(symmetric):
    x = [1, -2, 0.5]
    T, W = (est.spiked_tensor(3, 3, lam, "pareto", x, symmetric, rng=4)[0] for lam in (0.7, 0))
    assert pytest.approx(0.7 * np.einsum("i,j,k", x, x, x)) == T - W


def test_names_ignore_case_and_punctuation():
    assert named("Student_T(5/2)") == est.StudentT(2.5)
    assert named("lognormal") == est.LogNormal()


@pytest.mark.parametrize("n", [20, 400])
@pytest.mark.parametrize("scale", [1e-150, 1, 1e150])
@pytest.mark.parametrize("wrap", [np.asarray, aslinearoperator])
def test_top_means_largest_not_largest_in_magnitude(n, scale, wrap):
    Y, _ = est.spiked_matrix(n, -4)
    values, vectors = np.linalg.eigh(Y)
    found, v = top_eigenpairs(wrap(Y * scale), 2)
    assert found / scale == pytest.approx(values[:-3:-1])
    assert est.overlap(v[:, 0], vectors[:, -1]) == pytest.approx(1)
    assert v[np.abs(v[:, 0]).argmax(), 0] > 0


def test_rounding_stays_in_the_top_span():
    v = est.round_matrix(np.diag([3.0, -9, 2, 1]), rank=2, rng=1)
    assert (v != 0).tolist() == [True, False, True, False]
    assert np.linalg.norm(v) == pytest.approx(1)


def test_truncation_clips_or_zeroes_then_centers():
    Y = np.array([[1.0, -9], [-9, 3]])
    assert truncate(Y, 4, "clip").tolist() == [[2, -3], [-3, 4]]
    assert truncate(Y, 4, "zero").tolist() == [[0, -1], [-1, 2]]


def test_a_huge_entry_hides_no_asymmetry_and_rounding_is_none():
    Y, _ = est.spiked_matrix(300, 1)
    Y[0, 1] = Y[1, 0] = 1e12
    Y[5, 7] *= 1 + 1e-15
    assert inputs.asymmetry(Y) is None
    Y[290, 3] += 1e-3
    assert inputs.asymmetry(Y) == ((3, 290), (290, 3))


def test_symmetrize_averages_over_all_permutations():
    T, _ = est.spiked_tensor(3, 4, 0)
    assert inputs.symmetrize(T) == pytest.approx(sum(T.transpose(p) for p in permutations(range(4))) / 24)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: est.StudentT(2), "finite variance"),
        (lambda: est.FiniteLaw([1, 1]), "two distinct"),
        (lambda: est.FiniteLaw([0, 1], [0.5, 0.6]), "sum to 1"),
        (lambda: est.spiked_matrix(4, 1, "example-A.5(4)"), "below n"),
        (lambda: est.spiked_matrix(4, 1, "cauchy"), "unknown law"),
        (lambda: est.spiked_matrix(4, 1, "gaussian(2)"), "no parameter"),
        (lambda: est.spiked_matrix(4, 1, prior=[1, 1]), "n = 4"),
        (lambda: est.spiked_matrix(4, 1, prior="example-A.5"), "prior"),
        (lambda: est.spiked_matrix(4, np.nan), "snr"),
        (lambda: est.spiked_matrix(4, 1, rng="a"), "rng"),
        (lambda: est.spiked_tensor(1000, 5, 1), "GiB"),
        (lambda: est.overlap([0, 0], [1, 1]), "zero vector"),
        (lambda: est.recover([[1, np.nan], [np.nan, 1]], "pca"), r"NaN at \(0, 1\)"),
        (lambda: est.recover([[1, 2], [3, 1]], "pca"), "symmetrize=True"),
        (lambda: est.recover(np.ones((2, 3)), "pca", table=False), "square"),
        (lambda: est.recover(np.eye(2) * 1j, "pca"), "real"),
        (lambda: est.recover(np.zeros((3, 3)), "pca"), "zero"),
        (lambda: est.recover(np.eye(3), "pca", length=2), "no option 'length'"),
    ],
)
def test_bad_input_is_refused_with_the_cause(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()


@pytest.mark.parametrize("side", range(2, 20))
def test_a_highly_repeated_top_eigenvalue_is_found(side):
    A = np.kron(np.eye(2), np.eye(side) - np.ones((side, side)))
    values, vectors = top_eigenpairs(A)
    assert A @ vectors == pytest.approx(vectors) and values == pytest.approx([1])


def test_a_fraction_in_a_name_stays_exact():
    assert named("sparse(1/9)").probabilities == (Fraction(1, 18), Fraction(8, 9), Fraction(1, 18))
    assert named("example-A.5(1/3)").law(2).probabilities == (Fraction(1, 6), Fraction(5, 6))


@pytest.mark.parametrize(("law", "top"), [("sparse", 1), ("student-t", 7), ("pareto", 7), ("log-normal", 1)])
def test_a_fraction_in_a_name_draws_what_its_float_draws(law, top):
    exact, _ = est.spiked_matrix(8, 1, f"{law}({top}/3)", rng=0)
    rounded, _ = est.spiked_matrix(8, 1, f"{law}({top / 3})", rng=0)
    np.testing.assert_allclose(exact, rounded, rtol=1e-12)
