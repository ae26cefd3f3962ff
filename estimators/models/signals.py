"""Models of a signal of low rank: in additive noise, or as the mean of a sign."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from math import comb, inf, prod
from typing import Any

import numpy as np

from ..core.inputs import Array, integer
from .arithmetic import Arithmetic, surely
from .latents import Latent, as_noise_law, as_spike_law
from .layout import Block, Sorts
from .model import VERTEX, Model, Powers
from .noise import Noise
from .numeric import ROUNDING
from .parameters import called, check_symmetric, every_kind, sort_names, square_table
from .sampling import Latents, Sampler, latents_at

ROW, COLUMN = "row", "column"


class Additive(Model):
    """Y = the sum over the spikes of lam times the product of the indices' coordinates, plus scaled noise."""

    is_polynomial = True

    def __init__(self, lam: Any, priors: Mapping[str, tuple[str, Any]], noise: Any, order: int) -> None:
        """`priors` gives, for each sort, the name of its keyword and its value."""
        self.has_several = isinstance(lam, list | tuple | np.ndarray)  # if so, a latent is a tuple of coordinates
        self.lams = tuple(lam) if self.has_several else (lam,)
        if not self.lams:
            raise ValueError("lam must hold at least one strength; for pure noise use lam=0")
        for strength in self.lams:
            Arithmetic().value("lam", strength)
        self.latents = {sort: self._latent(role, prior) for sort, (role, prior) in priors.items()}
        self.noise, self.order = as_noise_law(noise), integer("order", order, minimum=2)

    def strengths(self, arithmetic: Arithmetic) -> list[Any]:
        return [arithmetic.value("lam", lam) for lam in self.lams]

    def signal(self, latents: Sequence[Any], arithmetic: Arithmetic) -> Any:
        """What the spikes add to an entry."""
        spikes = self._spikes(latents)
        return sum(lam * prod(spike) for lam, spike in zip(self.strengths(arithmetic), spikes, strict=True))

    def deviation(self, kind: Sorts, arithmetic: Arithmetic) -> Any:
        """What the noise of an entry is multiplied by."""
        return 1

    def entry_moment(self, powers: Powers, kind: Sorts, latents: Sequence[Any], arithmetic: Arithmetic) -> Any:
        (k,) = powers
        signal, deviation = self.signal(latents, arithmetic), self.deviation(kind, arithmetic)
        total = 0
        for j in reversed(range(k + 1)):  # from the highest, so that an infinite moment is named before a missing one
            factor = comb(k, j) * signal ** (k - j) * deviation**j
            if factor != 0:
                total += factor * arithmetic.moment(self.noise, j, "noise")
        return total

    def draw_entries(self, sampler: Sampler, block: Block, z: Latents) -> Array:
        if isinstance(self.noise, Noise):  # its rule sees the first spike, on all the vertices
            x = np.concatenate([each.values[0] if self.has_several else each.values for each in z.values()], axis=-1)
            W = self.noise.sample(block.index, x, sampler.rng)
        else:
            W = sampler.draw_law(self.noise, sampler.batch + block.shape, "the noise").values
        Y = float(self.deviation(block.kind, sampler.numbers)) * W
        latents = latents_at(block, z)
        for lam, spike in zip(self.strengths(sampler.numbers), self._spikes(latents), strict=True):
            Y += prod(spike, start=float(lam))
        return Y

    def draw_sparse(self, sampler: Sampler) -> tuple[Any, Latents]:
        raise ValueError(f"sparse=True needs a graph, with entries 0 or 1, but {self} has additive noise")

    def _spikes(self, latents: Sequence[Any]) -> Iterable[Sequence[Any]]:
        """For each spike, its coordinates at an entry's indices."""
        return zip(*latents, strict=True) if self.has_several else [latents]

    def _latent(self, role: str, prior: Any) -> Latent:
        if not isinstance(prior, list | tuple):
            law = as_spike_law(prior, role)
            return (law,) * len(self.lams) if self.has_several else law
        if not self.has_several or len(prior) != len(self.lams):
            raise ValueError(f"a list as {role} holds one law for each strength in a list lam, not {prior!r}")
        return tuple(as_spike_law(law, role) for law in prior)


class Spiked(Additive):
    """Y = lam x x' + W, of any order and rank.

    Parameters
    ----------
    lam : number, sympy.Expr, or a list of those
        The strength of the spike. A list gives that many independent spikes, and each latent is then a tuple.
    prior : str, law, dict or callable, default "rademacher"
        The law of a coordinate of x: a name, a law, its moments as {k: E[x^k]} or as a function of k, or
        {value: chance} if some value is not a positive integer. A list gives one for each spike.
    noise : str, law, dict or callable, default "gaussian"
        The law of an entry of W, in the same ways.
    order : int, default 2
        The number of an entry's indices.

    Examples
    --------
    >>> Spiked([1, 0.5], noise={4: 9})
    Spiked([1, 0.5], noise={4: 9})
    """

    def __init__(self, lam: Any, prior: Any = "rademacher", noise: Any = "gaussian", order: int = 2) -> None:
        super().__init__(lam, {VERTEX: ("prior", prior)}, noise, order)
        self.name = called(self, lam, prior=prior, noise=noise, order=order)

    @staticmethod
    def check_means(lam: Any, reached: Iterable[tuple[int, Any]]) -> None:
        """An entry may have any mean, unlike one of `SpikedSigns`."""

    @property
    def kinds(self) -> Sequence[Sorts]:
        return [(VERTEX,) * self.order]


class Rectangular(Additive):
    """A table Y = lam u v' + W, on the sorts "row" and "column".

    Parameters
    ----------
    lam : number, sympy.Expr, or a list of those
        The strength of the spike, or of each of several.
    row_prior : str, law, dict or callable, default "rademacher"
        The law of a coordinate of u, as in `Spiked`.
    column_prior : str, law, dict or callable, default "rademacher"
        The same for v.
    noise : str, law, dict or callable, default "gaussian"
        The law of an entry of W.

    Examples
    --------
    >>> Rectangular(0.5).sorts
    ('row', 'column')
    """

    def __init__(
        self, lam: Any, row_prior: Any = "rademacher", column_prior: Any = "rademacher", noise: Any = "gaussian"
    ) -> None:
        super().__init__(lam, {ROW: ("row_prior", row_prior), COLUMN: ("column_prior", column_prior)}, noise, order=2)
        self.name = called(self, lam, row_prior=row_prior, column_prior=column_prior, noise=noise)

    @property
    def kinds(self) -> Sequence[Sorts]:
        return [(ROW, COLUMN)]


class Wishart(Rectangular):
    """Independent rows from N(0, I + beta v v' / d), where d is the number of columns.

    So the spike v / sqrt(d) has about unit length. A row's latent is its Gaussian score along the spike.

    Parameters
    ----------
    beta : number, sympy.Expr, or a list of those
        The strength of the spike, at least 0; or of each of several.
    prior : str, law, dict or callable, default "rademacher"
        The law of a coordinate of v, as in `Spiked`.

    Examples
    --------
    >>> Wishart(0.5, prior="sparse(0.1)")
    Wishart(0.5, prior='sparse(0.1)')
    """

    def __init__(self, beta: Any, prior: Any = "rademacher") -> None:
        super().__init__(beta, row_prior="gaussian", column_prior=prior)
        self.name = called(self, beta, prior=prior)
        self.check(Arithmetic())

    def strengths(self, arithmetic: Arithmetic) -> list[Any]:
        columns = arithmetic.root(arithmetic.size(COLUMN))
        return [arithmetic.root(arithmetic.value("beta", beta)) / columns for beta in self.lams]

    def check(self, arithmetic: Arithmetic) -> None:
        for beta in self.lams:
            if surely(arithmetic.value("beta", beta) < 0):
                raise ValueError(f"beta must be at least 0, not {beta}: no sum of independent terms lowers a variance")


class VarianceProfile(Additive):
    """Y = lam x x' + W, where the variance of an entry of W depends on the sorts of its indices.

    Parameters
    ----------
    lam : number, sympy.Expr, or a list of those
        The strength of the spike, or of each of several.
    variances : symmetric nested list or array
        The variance of the noise between each two sorts; for a tensor, with a level for each index.
    prior : str, law, dict or callable, default "rademacher"
        The law of a coordinate of x, as in `Spiked`.
    noise : str, law, dict or callable, default "gaussian"
        The law of an entry of W before it is scaled.
    sorts : sequence, optional
        Their names; by default "0", "1", ...

    Examples
    --------
    >>> VarianceProfile(0.5, [[1, 2], [2, 3]]).kinds
    [('0', '0'), ('0', '1'), ('1', '1')]
    """

    def __init__(
        self,
        lam: Any,
        variances: Any,
        prior: Any = "rademacher",
        noise: Any = "gaussian",
        sorts: Sequence[Hashable] | None = None,
    ) -> None:
        self.variances = square_table("variances", variances)
        names = sort_names(sorts, len(self.variances))
        super().__init__(lam, dict.fromkeys(names, ("prior", prior)), noise, order=self.variances.ndim)
        self.name = called(self, lam, self.variances.tolist(), prior=prior, noise=noise, sorts=sorts)
        check_symmetric("variances", self.variances)
        self.check(Arithmetic())

    @property
    def kinds(self) -> Sequence[Sorts]:
        return every_kind(self.sorts, self.order)

    def deviation(self, kind: Sorts, arithmetic: Arithmetic) -> Any:
        return arithmetic.root(arithmetic.value("a variance", self.variances[tuple(map(self.sorts.index, kind))]))

    def check(self, arithmetic: Arithmetic) -> None:
        for variance in self.variances.flat:
            if surely(arithmetic.value("a variance", variance) < 0):
                raise ValueError(f"this model cannot exist: it has the negative variance {variance}")


class SpikedSigns(Model):
    """Entries +1 or -1, with mean lam times the product of x over their indices: a dense graph with a spike.

    Parameters
    ----------
    lam : number or sympy.Expr
        The strength of the spike. No entry's mean may exceed 1 in size.
    prior : str, law, dict or callable, default "rademacher"
        The law of a coordinate of x, as in `Spiked`.
    order : int, default 2
        The number of an entry's indices.

    Examples
    --------
    >>> SpikedSigns(1, prior={0: 0.75, 1: 0.25})  # a planted clique
    SpikedSigns(1, prior={0: 0.75, 1: 0.25})
    """

    is_polynomial = True

    def __init__(self, lam: Any, prior: Any = "rademacher", order: int = 2) -> None:
        Arithmetic().value("lam", lam)
        self.lam, self.latents = lam, {VERTEX: as_spike_law(prior, "prior")}
        self.order = integer("order", order, minimum=2)
        self.name = called(self, lam, prior=prior, order=order)

    @property
    def kinds(self) -> Sequence[Sorts]:
        return [(VERTEX,) * self.order]

    def entry_moment(self, powers: Powers, kind: Sorts, latents: Sequence[Any], arithmetic: Arithmetic) -> Any:
        return arithmetic.value("lam", self.lam) * prod(latents) if powers[0] % 2 else 1

    def check(self, arithmetic: Arithmetic) -> None:
        self.check_means(arithmetic.value("lam", self.lam), arithmetic.reached(self.latents[VERTEX], self.order))

    @staticmethod
    def check_means(lam: Any, reached: Iterable[tuple[int, Any]]) -> None:
        """Refuse lam if |lam prod x| can exceed 1. For each (k, c), the k-th power of prod x reaches |c|."""
        rule = "under the binary model lam prod x is the mean of a sign, so it must lie between -1 and 1"
        for k, c in reached:
            if c == inf:
                if getattr(lam, "is_number", True) and lam != 0:  # in a symbol lam, the moments are formal
                    raise ValueError(f"{rule}, but the prior is unbounded: use a bounded prior")
            elif surely(abs(lam**k * c) > 1):
                power = "it" if k == 1 else f"its power {k}"
                raise ValueError(
                    f"{rule}, but {power} reaches {abs(lam**k * c)}: lam cannot be so large for this spike"
                )

    def draw_entries(self, sampler: Sampler, block: Block, z: Latents) -> Array:
        mean = prod(latents_at(block, z), start=float(sampler.numbers.value("lam", self.lam)))
        if (largest := np.max(np.abs(mean), initial=0)) > 1 + ROUNDING:  # a user's law does not tell its range before
            self.check_means(1, [(1, largest)])
        return np.where(sampler.rng.uniform(-1, 1, np.shape(mean)) < mean, 1.0, -1.0)
