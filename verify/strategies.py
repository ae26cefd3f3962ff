"""Hypothesis strategies for laws of mean 0 and variance 1, and for spikes. They shrink toward +-1 values."""

from fractions import Fraction

from hypothesis import strategies as st

from estimators.laws import FiniteLaw, Law, LogNormal, Pareto, StudentT
from estimators.noise import ByEntry

from .kinds import IndexRule, SpikeRule


@st.composite
def finite_laws(draw: st.DrawFn, atoms: int = 3) -> FiniteLaw:
    """Up to `atoms` values, with rational probabilities, so that every moment is exact."""
    values = draw(st.lists(st.integers(-20, 20), min_size=2, max_size=atoms, unique=True))
    masses = [draw(st.integers(1, 12)) for _ in values]
    return FiniteLaw(values, [Fraction(mass, sum(masses)) for mass in masses])


def skewed_laws() -> st.SearchStrategy[FiniteLaw]:
    """Two values, one of them up to 9 times as likely as the other."""
    return st.builds(_rare_value, st.integers(3, 10), st.sampled_from([1, -1]))


def sparse_laws(rarest: int = 10**6) -> st.SearchStrategy[FiniteLaw]:
    """Nearly all of the variance in one value, whose probability lies between 1/`rarest` and 1/10."""
    return st.builds(_rare_value, st.integers(10, rarest), st.sampled_from([1, -1]))


def _rare_value(odds: int, sign: int) -> FiniteLaw:
    return FiniteLaw([0, sign], [1 - Fraction(1, odds), Fraction(1, odds)])


def heavy_laws() -> st.SearchStrategy[Law]:
    """Student t and Pareto laws with no fourth moment, and log-normal ones."""
    tail = st.integers(1, 39).map(lambda k: round(4 - k / 20, 2))
    return st.builds(StudentT, tail) | st.builds(Pareto, tail) | st.builds(LogNormal, st.sampled_from([1.0, 1.5, 2.0]))


def laws(*, finite: bool = False, atoms: int = 3) -> st.SearchStrategy[Law]:
    """Any of the above; if `finite`, only those with at most `atoms` values, for exact sums over outcomes."""
    exact = st.one_of(finite_laws(atoms), skewed_laws(), sparse_laws())
    return exact if finite else exact | heavy_laws()


def entrywise_noises(laws: st.SearchStrategy[Law]) -> st.SearchStrategy[ByEntry]:
    """Two or three laws, dealt to the entries by their indices."""
    return st.builds(
        lambda choices, power: ByEntry(tuple(choices), IndexRule(len(choices), power)),
        st.lists(laws, min_size=2, max_size=3),
        st.integers(1, 2),
    )


def spike_dependent_noises(laws: st.SearchStrategy[Law]) -> st.SearchStrategy[ByEntry]:
    """Two laws, dealt to the entries by the signal there, as an adversary who knows x might."""
    return st.builds(ByEntry, st.tuples(laws, laws), st.builds(SpikeRule, st.integers(0, 1)))


def noises(*, finite: bool = False, atoms: int = 3) -> st.SearchStrategy[Law | ByEntry]:
    """Everything that the model allows: one law, laws that differ by entry, and laws that depend on x."""
    single = laws(finite=finite, atoms=atoms)
    return st.one_of(single.map(lambda law: law), entrywise_noises(single), spike_dependent_noises(single))


def sign_spikes(n: int) -> st.SearchStrategy[tuple[int, ...]]:
    """Vectors of n entries +-1."""
    return st.tuples(*[st.sampled_from([1, -1])] * n)


@st.composite
def spikes(draw: st.DrawFn, n: int) -> tuple[Fraction, ...]:
    """Rational vectors of squared norm exactly n, flat or spiky: signs, turned by Pythagorean rotations."""
    x = [Fraction(sign) for sign in draw(sign_spikes(n))]
    for _ in range(draw(st.integers(0, n if n > 1 else 0))):
        i, j = draw(st.lists(st.integers(0, n - 1), min_size=2, max_size=2, unique=True))
        a, b, c = draw(st.sampled_from([(3, 4, 5), (20, 21, 29), (5, 12, 13)]))
        x[i], x[j] = (a * x[i] + b * x[j]) / c, (a * x[j] - b * x[i]) / c
    return tuple(x)
