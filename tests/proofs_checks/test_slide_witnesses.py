"""The machinery behind the claims of the slides, on inputs whose answers are known."""

import numpy as np
import pytest

from proofs_checks.wein.support import runs


def test_a_method_that_always_succeeds_is_measured_at_the_threshold_of_maximum_likelihood(monkeypatch):
    monkeypatch.setattr(runs.est, "overlap", lambda estimate, x: 1.0)
    measured = runs.measured_threshold(lambda T, rng: None, n=9, order=3, trials=1, rng=np.random.default_rng(0))
    assert measured == pytest.approx(1 / 9, rel=0.05)
