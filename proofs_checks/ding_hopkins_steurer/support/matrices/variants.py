"""The kinds of data on which a sampled claim about a method for matrices is run."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

import estimators as est
from estimators.core.inputs import Array
from verify.trials import Ensemble, plan_trials


@dataclass(frozen=True)
class Data:
    """Y = λxx′ + σW, where W has the law `noise`. If it is not `symmetric`, all of its entries are independent."""

    noise: Any = "gaussian"
    sigma: float = 1
    symmetric: bool = True

    def instances(
        self, *, n: int, snr: float, trials: int, rng: np.random.Generator, prior: Any = "rademacher"
    ) -> Iterator[tuple[Array, Array]]:
        """Independent draws of (Y, x) at λ √n = snr. An asymmetric Y is averaged with its transpose."""
        ensemble = Ensemble(n=n, snr=snr / self.sigma, noise=self.noise, prior=prior, symmetric=self.symmetric)
        for trial in plan_trials(ensemble, trials=trials, rng=rng):
            Y, x = trial.draw()
            yield self.sigma * (Y if self.symmetric else est.symmetrize(Y)), x


QUIET = Data("rademacher", sigma=0.6)
ASYMMETRIC = Data(symmetric=False)  # averaging halves its variance

STANDARD_DATA = {
    "Gaussian noise": Data(),
    "noise ±1": Data("rademacher"),
    "noise of variance 0.36": QUIET,
    "asymmetric noise, averaged with its transpose": ASYMMETRIC,
}
