"""The objects that Wein's slides define or name, written out. Data are dictionaries {U: Y_U}, U increasing."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cache
from itertools import combinations, combinations_with_replacement, permutations, product
from math import factorial, prod
from typing import Any

import mpmath
import numpy as np
import sympy

from estimators.core.inputs import Array
from estimators.core.limits import afford

Data = Mapping[tuple[int, ...], Any]

_BYTES_PER_SIGN = 100  # while all assignments are listed as Python tuples
_DIGITS = 40  # of the free energy: a second difference loses 18 of them,
_STEP = 2.0**-30  # and at this step it is itself right to about 18
_LARGEST_CORRELATION = 0.999  # brackets an edge's best correlation, and keeps every joint probability positive


def sets(n: int, size: int) -> list[tuple[int, ...]]:
    """The subsets of [n] of one size, in the order of M's rows."""
    return list(combinations(range(n), size))


def on_sets(n: int, size: int, values: Any) -> dict[tuple[int, ...], Any]:
    """{S: value}, for values in the order of `sets`."""
    return dict(zip(sets(n, size), np.asarray(values).tolist(), strict=True))


def order_of(Y: Data) -> int:
    """p, the size of the sets U."""
    return len(next(iter(Y)))


def monomial(x: Sequence[Any], S: Sequence[int]) -> Any:
    """x^S, the product of the x_i over i in S."""
    return prod(x[i] for i in S)


def products(x: Sequence[Any], size: int) -> Array:
    """x^S for every set S."""
    return np.array([monomial(x, S) for S in sets(len(x), size)])


def full_tensor(Y: Data, n: int) -> Array:
    """The symmetric tensor that is zero wherever an index repeats."""
    dtype = np.asarray(list(Y.values())).dtype  # integers, floats or symbols
    tensor = np.zeros((n,) * order_of(Y), dtype=dtype)
    for U, value in Y.items():
        for index in permutations(U):
            tensor[index] = value
    return tensor


def averaged(tensor: Array) -> Data:
    """Y_U is the mean of the tensor's entries at the orderings of U."""
    return {U: np.mean([tensor[index] for index in permutations(U)]) for U in sets(len(tensor), tensor.ndim)}


def difference(S: Sequence[int], T: Sequence[int]) -> tuple[int, ...]:
    """S △ T."""
    return tuple(sorted(set(S) ^ set(T)))


def kikuchi_matrix(Y: Data, n: int, level: int) -> Array:
    """M_(S, T) = Y_(S △ T) if |S △ T| = p, and else 0. Here |S| = l, and |T| is l for even p and l + 1 for odd p."""
    rows = sets(n, level)
    columns = rows if order_of(Y) % 2 == 0 else sets(n, level + 1)
    return np.array([[Y.get(difference(S, T), 0) for T in columns] for S in rows])


def top_of(M: Array, order: int) -> tuple[float, Array]:
    """The top eigenvalue of M and its vector; for odd p, the top singular value and its left vector."""
    if order % 2 == 1:
        left, singular_values, _ = np.linalg.svd(M)
        return singular_values[0], left[:, 0]
    eigenvalues, vectors = np.linalg.eigh(M)
    return eigenvalues[-1], vectors[:, -1]


def messages(Y: Data, v: Data) -> Array:
    """Each set S adds up the opinions Y_U v_T of the sets T = S △ U of its own size."""
    return np.array([sum(Y[U] * v.get(difference(S, U), 0) for U in Y) for S in v])


def with_multiplicity(spectrum: Mapping[Any, int]) -> list[float]:
    """The values of {value: multiplicity} in increasing order, each as often as it occurs."""
    return sorted(float(value) for value, multiplicity in spectrum.items() for _ in range(multiplicity))


def voting_matrix(v: Data, n: int) -> Array:
    """V_ij = Σ_S v_S v_(S − i + j), over the sets with i and without j."""

    def votes(i: int, j: int) -> Any:
        return sum(v[S] * v[difference(S, (i, j))] for S in v if i in S and j not in S)

    return np.array([[votes(i, j) for j in range(n)] for i in range(n)])


def odd_votes(u: Data, w: Data, n: int) -> Array:
    """For each i, Σ_S u_S w_(S + i), over the sets without i."""
    return np.array([sum(u[S] * w[difference(S, [i])] for S in u if i not in S) for i in range(n)])


def kikuchi_estimate(Y: Data, n: int, level: int) -> tuple[float, Array]:
    """The top eigenvalue (for odd p, singular value) of M, and the estimate of x that its vector votes for."""
    M = kikuchi_matrix(Y, n, level)
    value, v = top_of(M, order_of(Y))
    if order_of(Y) % 2 == 1:
        return value, odd_votes(on_sets(n, level, v), on_sets(n, level + 1, M.T @ v), n)
    if level == 1:  # the sets are single indices, and there is nothing to round
        return value, v
    _, vectors = np.linalg.eigh(voting_matrix(on_sets(n, level, v), n))
    return value, vectors[:, -1]


def spikes(n: int) -> Iterator[tuple[int, ...]]:
    """Every x in {±1}^n."""
    return product((1, -1), repeat=n)


def score(Y: Data, x: Sequence[Any]) -> Any:
    """Σ_U Y_U x^U."""
    return sum(Y_U * monomial(x, U) for U, Y_U in Y.items())


def best_score(variables: Any, values: Any, n: int) -> Any:
    """The largest sum of value · x^U over all x in {±1}^n; a set U may be listed more than once."""
    afford(f"listing 2^{n} assignments", memory=_BYTES_PER_SIGN * n * 2**n, instead="use n up to 20")
    every_x = np.array(list(spikes(n)))
    scores = sum(value * every_x[:, list(U)].prod(axis=1) for U, value in zip(variables, values, strict=True))
    return np.max(scores).item()


def hermite_ratio(n: int, order: int, degree: int, lam: Any) -> sympy.Expr:
    """The squared low-degree ratio, as the sum of E_spiked[h]² / E_noise[h²] over the products h = Π_U He_a(Y_U)."""
    total = sympy.Integer(0)
    for k in range(degree + 1):
        for factors in combinations_with_replacement(sets(n, order), k):
            powers = Counter(factors)  # the degree a of each Y_U
            spiked_mean = sum(_mean_given(x, powers, lam) for x in spikes(n)) * Fraction(1, 2**n)
            noise_square = prod(factorial(a) for a in powers.values())
            total += spiked_mean**2 / noise_square
    return sympy.expand(total)


def _mean_given(x: Sequence[int], powers: Data, lam: Any) -> Any:
    """E[Π_U He_a(Y_U) | x]; given x, the Y_U are independent."""
    return prod(shifted_hermite(a, lam * monomial(x, U)) for U, a in powers.items())


@cache
def shifted_hermite(degree: int, mean: Any) -> sympy.Expr:
    """E[He_degree(mean + Z)], from the polynomial's coefficients and E[Z^k] = (k − 1)!! for even k."""
    z = sympy.Dummy()
    terms = sympy.Poly(sympy.hermite_prob(degree, mean + z), z).terms()
    return sympy.expand(sum(coefficient * sympy.factorial2(k - 1) for (k,), coefficient in terms if k % 2 == 0))


def bethe_free_energy(couplings: Array, m: Sequence[Any]) -> mpmath.mpf:
    """For spins with means m and the law exp(Σ J_ij x_i x_j): the energy of the edges, less the spins' entropy."""
    edges = [(i, j) for i, j in sets(len(m), 2) if couplings[i, j]]
    energy = sum(_edge_energy(float(couplings[i, j]), m[i], m[j]) for i, j in edges)
    return energy - sum(_spin_entropy(mean) for mean in m)


@cache
def _edge_energy(J: float, a: Any, b: Any) -> mpmath.mpf:
    """The least −J c + (mutual information) over the correlation c of two spins with means a and b."""

    def joint(c: Any) -> list[Any]:
        return [(1 + a * s + b * t + c * s * t) / 4 for s, t in spikes(2)]

    def slope(c: Any) -> Any:  # of that convex function
        return sum(s * t * mpmath.log(q) for (s, t), q in zip(spikes(2), joint(c), strict=True)) / 4 - J

    c = mpmath.findroot(slope, (-_LARGEST_CORRELATION, _LARGEST_CORRELATION), solver="anderson")
    # The mutual information is the entropy of the two spins apart, less that of the pair.
    return -J * c - _entropy(joint(c)) + _spin_entropy(a) + _spin_entropy(b)


def _spin_entropy(mean: Any) -> mpmath.mpf:
    """The entropy of a sign with this mean."""
    return _entropy([(1 + mean) / 2, (1 - mean) / 2])


def _entropy(probabilities: Sequence[Any]) -> mpmath.mpf:
    """−Σ q log q."""
    return -sum(q * mpmath.log(q) for q in probabilities)


def bethe_curvature(couplings: Array) -> Array:
    """The Hessian of the Bethe free energy F at m = 0: H_ij = Σ s t F(s h e_i + t h e_j) / 4h², over signs s and t."""
    n = len(couplings)
    H = np.zeros((n, n))
    with mpmath.workdps(_DIGITS):
        h = mpmath.mpf(_STEP)
        for i, j in combinations_with_replacement(range(n), 2):
            second_difference = mpmath.mpf(0)
            for s, t in spikes(2):
                m = [mpmath.mpf(0)] * n
                m[i] += s * h
                m[j] += t * h
                second_difference += s * t * bethe_free_energy(couplings, m)
            H[i, j] = H[j, i] = second_difference / (4 * h**2)
    return H
