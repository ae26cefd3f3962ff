"""Hypothesis strategies for laws of mean 0 and variance 1, for spikes, and for noise that breaks one hypothesis.

They shrink toward +-1 values. Every finite law has exact rational moments, for `verify.brute.outcomes` to sum over.
"""

from fractions import Fraction

from hypothesis import strategies as st

from estimators.core.inputs import integer
from estimators.models.laws import FiniteLaw, Law, LogNormal, Pareto, Rademacher, StudentT
from estimators.models.noise import ByEntry

from .brute.outcomes import Dependent, RawLaw
from .kinds import SPARSE_ODDS, IndexRule, SharedDraw, SpikeRule

# Small whole numbers keep exact sums quick, and counterexamples readable.
_LARGEST_ATOM, _LARGEST_MASS = 20, 12
_LEAST_SKEWED_ODDS = 3  # at odds of 2, a law on two values is symmetric
_TAIL_STEPS = 20  # tail indices lie strictly between 2 and 4, in steps of 1/20
_LOG_NORMAL_SIGMAS = (1.0, 1.5, 2.0)  # fourth moments from 10^2 to 10^7
_PYTHAGOREAN_TRIPLES = ((3, 4, 5), (20, 21, 29), (5, 12, 13))


def finite_laws(atoms: int = 3) -> st.SearchStrategy[FiniteLaw]:
    """Up to `atoms` values, with rational probabilities, so that every moment is exact."""

    def law(masses: dict[int, int]) -> FiniteLaw:
        return FiniteLaw(masses, [Fraction(mass, sum(masses.values())) for mass in masses.values()])

    most = integer("atoms", atoms, 2)
    values, masses = st.integers(-_LARGEST_ATOM, _LARGEST_ATOM), st.integers(1, _LARGEST_MASS)
    return st.dictionaries(values, masses, min_size=2, max_size=most).map(law)


def skewed_laws() -> st.SearchStrategy[FiniteLaw]:
    """Two values, one of them up to 9 times as likely as the other."""
    return st.builds(_rare_value, st.integers(_LEAST_SKEWED_ODDS, SPARSE_ODDS), st.sampled_from([1, -1]))


def sparse_laws(rarest: int = 10**6) -> st.SearchStrategy[FiniteLaw]:
    """Nearly all of the variance in one value, whose probability lies between 1/`rarest` and 1/10."""
    top = integer("rarest", rarest, SPARSE_ODDS)
    # A ceiling is drawn first, so that every order of magnitude comes up.
    ceilings = st.integers(1, top.bit_length()).map(lambda bits: min(SPARSE_ODDS * 2**bits, top))
    odds = ceilings.flatmap(lambda ceiling: st.integers(SPARSE_ODDS, ceiling))
    return st.builds(_rare_value, odds, st.sampled_from([1, -1]))


def _rare_value(odds: int, sign: int) -> FiniteLaw:
    return FiniteLaw([0, sign], [1 - Fraction(1, odds), Fraction(1, odds)])


def heavy_laws() -> st.SearchStrategy[Law]:
    """Student t and Pareto laws with no fourth moment, and log-normal ones."""
    tail = st.integers(1, 2 * _TAIL_STEPS - 1).map(lambda k: round(4 - k / _TAIL_STEPS, 2))
    sigma = st.sampled_from(_LOG_NORMAL_SIGMAS)
    return st.builds(StudentT, tail) | st.builds(Pareto, tail) | st.builds(LogNormal, sigma)


def laws(*, finite: bool = False, atoms: int = 3) -> st.SearchStrategy[Law]:
    """Any of the above; if `finite`, only those with at most `atoms` values, for exact sums over outcomes."""
    exact = st.one_of(st.just(Rademacher()), finite_laws(atoms), skewed_laws(), sparse_laws())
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


def biased_laws() -> st.SearchStrategy[RawLaw]:
    """For controls: variance 1, but a mean other than 0."""

    def shifted(law: FiniteLaw, shift: Fraction) -> RawLaw:
        return RawLaw([atom + shift for atom in law.atoms], law.probabilities, law.scale_squared)

    return st.builds(shifted, laws(finite=True), _steps(1, -1, 2, -2, "1/10", "-1/10"))


def misscaled_laws() -> st.SearchStrategy[RawLaw]:
    """For controls: mean 0, but a variance other than 1."""

    def scaled(law: FiniteLaw, variance: Fraction) -> RawLaw:
        return RawLaw(law.atoms, law.probabilities, law.scale_squared * variance)

    return st.builds(scaled, laws(finite=True), _steps(4, 2, "1/2", "6/5", "99/100"))


def _steps(*values: int | str) -> st.SearchStrategy[Fraction]:
    return st.sampled_from([Fraction(value) for value in values])


def dependent_noises() -> st.SearchStrategy[Dependent]:
    """For controls: every entry has mean 0 and variance 1, but some entries are one and the same draw."""
    return st.builds(Dependent, laws(finite=True), st.builds(SharedDraw, st.integers(1, 4)))


def sign_spikes(n: int) -> st.SearchStrategy[tuple[int, ...]]:
    """Vectors of n entries +-1."""
    return st.tuples(*[st.sampled_from([1, -1])] * n)


@st.composite
def spikes(draw: st.DrawFn, n: int) -> tuple[Fraction, ...]:
    """Rational vectors of squared norm exactly n, flat or spiky: signs, turned by Pythagorean rotations."""
    x = [Fraction(sign) for sign in draw(sign_spikes(n))]
    for _ in range(draw(st.integers(0, n if n > 1 else 0))):
        i, j = draw(st.lists(st.integers(0, n - 1), min_size=2, max_size=2, unique=True))
        a, b, c = draw(st.sampled_from(_PYTHAGOREAN_TRIPLES))
        x[i], x[j] = (a * x[i] + b * x[j]) / c, (a * x[j] - b * x[i]) / c
    return tuple(x)
