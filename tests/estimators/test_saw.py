import numpy as np
import pytest

from estimators import cost_limits, evaluate, overlap, recover, spiked_matrix, spiked_tensor, tensor_recovery, walk


def test_a_matrix_gives_the_top_eigenvector_of_the_walk_matrix():
    Y, _ = spiked_matrix(30, 2, "pareto(2.5)")
    vectors = np.linalg.eigh(evaluate(walk(4), Y))[1]
    assert overlap(recover(Y, "saw", length=4), vectors[:, -1]) == pytest.approx(1)
    rounded = recover(Y, "saw", length=4, rank=3).vector @ vectors[:, -3:]
    assert rounded @ rounded == pytest.approx(1) and rounded[-1] ** 2 < 0.999


def test_amplification_is_one_power_step_on_the_first_axis():
    T, _ = spiked_tensor(12, 3, 0.3)
    y = evaluate(tensor_recovery(3, 2), T)
    assert overlap(recover(T, "saw", length=2, amplify=False), y) == pytest.approx(1)
    assert overlap(recover(T, "saw", length=2), np.einsum("ijk,j,k->i", T, y, y)) == pytest.approx(1)


def test_walks_recover_where_pca_fails():
    Y, x = spiked_matrix(300, 1.8, "example-A.6(1)", rng=1)
    assert overlap(recover(Y, "saw", length=6), x) > 0.5 > 0.1 > overlap(recover(Y, "pca"), x)


@pytest.mark.parametrize("symmetric", [False, True])
@pytest.mark.parametrize(("order", "n"), [(3, 14), (4, 11), (5, 8)])
def test_every_order_recovers_a_strong_spike(order, n, symmetric):
    T, x = spiked_tensor(n, order, 1.5, "student-t(3)", symmetric=symmetric)
    assert overlap(recover(T, "saw"), x) > 0.9


def test_a_wider_family():
    T, x = spiked_tensor(10, 3, 2.0)
    assert overlap(recover(T, "saw", width=3), x) > 0.9


@pytest.mark.parametrize("order", [2, 3])
@pytest.mark.parametrize("scale", [1e-300, 1e-150, 1e150, 1e300])
def test_the_scale_is_immaterial(order, scale):
    Y, _ = spiked_tensor(14, order, 0.5, symmetric=True)
    assert recover(Y * scale, "saw").vector == pytest.approx(recover(Y, "saw").vector)


def test_the_default_length_fits_n_and_the_limits():
    def length(n):
        return recover(spiked_matrix(n, 2)[0], "saw").diagnostics["length"]

    assert [length(n) for n in (2, 3, 4, 6, 9, 40)] == [1, 1, 2, 3, 5, 7]
    with cost_limits(flops=4e6):
        assert 3 <= length(40) < 7


@pytest.mark.parametrize(
    ("order", "options", "message"),
    [
        (2, {"length": 6}, "7 distinct vertices, but n = 6"),
        (2, {"length": 0}, "length must be"),
        (2, {"width": 3}, "width 1"),
        (2, {"rank": 7}, "at most n = 6"),
        (3, {"width": 2}, "odd width"),
        (3, {"rank": 2}, "odd orders"),
        (3, {"amplify": "no"}, "True or False"),
    ],
)
def test_bad_options(order, options, message):
    with pytest.raises(ValueError, match=message):
        recover(np.ones((6,) * order), "saw", **options)


def test_data_without_a_walk():
    with pytest.raises(ValueError, match="polynomial is zero"):
        recover(np.eye(9), "saw")


@pytest.mark.parametrize(("n", "length"), [(4, 1), (6, 2), (8, 3), (20, 3)])
def test_color_coding_takes_length_3_on_a_matrix_with_room_whatever_it_costs(n, length, monkeypatch):
    monkeypatch.setattr("estimators.methods.colorful._BUDGET", 1)
    assert recover(spiked_matrix(n, 2, rng=0)[0], "color-coding", rng=0).diagnostics["length"] == length


@pytest.mark.parametrize("method", ["saw", "color-coding"])
@pytest.mark.parametrize(("order", "amplify", "amplified"), [(2, True, False), (3, True, True), (3, False, False)])
def test_only_a_tensor_is_reported_as_amplified(method, order, amplify, amplified):
    T, _ = spiked_tensor(6, order, 1, symmetric=True, rng=0)
    assert recover(T, method, length=1, amplify=amplify, rng=0).diagnostics["amplified"] == amplified
