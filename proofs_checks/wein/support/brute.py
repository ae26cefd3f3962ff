"""The objects of Wein's slides, straight from their definitions. Data are dictionaries {U: Y_U}, U increasing."""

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


def sets(n: int, size: int) -> list[tuple[int, ...]]:
    return list(combinations(range(n), size))


def on_sets(n: int, size: int, values: Any) -> dict[tuple[int, ...], Any]:
    return dict(zip(sets(n, size), np.asarray(values).tolist(), strict=True))


def products(x: Sequence[Any], size: int) -> Array:
    """x^S for every set S."""
    return np.array([prod(x[i] for i in S) for S in sets(len(x), size)])


def full_tensor(Y: Data, n: int) -> Array:
    """The symmetric tensor that is zero wherever an index repeats."""
    T = np.zeros((n,) * len(next(iter(Y))), dtype=np.asarray(list(Y.values())).dtype)
    for U, value in Y.items():
        for index in permutations(U):
            T[index] = value
    return T


def difference(S: Sequence[int], T: Sequence[int]) -> tuple[int, ...]:
    return tuple(sorted(set(S) ^ set(T)))


def kikuchi_matrix(Y: Data, n: int, level: int) -> Array:
    columns = sets(n, level + len(next(iter(Y))) % 2)
    return np.array([[Y.get(difference(S, T), 0) for T in columns] for S in sets(n, level)])


def messages(Y: Data, v: Data) -> Array:
    """Each set S adds up the opinions Y_U v_T of the sets T = S ^ U of its own size."""
    return np.array([sum(Y[U] * v.get(difference(S, U), 0) for U in Y) for S in v])


def voting_matrix(v: Data, n: int) -> Array:
    def votes(i: int, j: int) -> Any:
        return sum(v[S] * v[difference(S, (i, j))] for S in v if i in S and j not in S)

    return np.array([[votes(i, j) for j in range(n)] for i in range(n)])


def odd_votes(u: Data, w: Data, n: int) -> Array:
    return np.array([sum(u[S] * w[difference(S, [i])] for S in u if i not in S) for i in range(n)])


def spikes(n: int) -> Iterator[tuple[int, ...]]:
    return product((1, -1), repeat=n)


def score(Y: Data, x: Sequence[Any]) -> Any:
    return sum(value * prod(x[i] for i in U) for U, value in Y.items())


def best_score(variables: Any, values: Any, n: int) -> Any:
    """The largest sum of value * x^U over all +-1 vectors; a set U may be listed more than once."""
    afford(f"listing 2^{n} assignments", memory=100 * n * 2**n, instead="use n up to 20")
    x = np.array(list(spikes(n)))
    scores = sum(value * x[:, list(U)].prod(axis=1) for U, value in zip(variables, values, strict=True))
    return np.max(scores).item()


def hermite_ratio(n: int, order: int, degree: int, lam: Any) -> sympy.Expr:
    """The squared low-degree ratio, as the sum of E_spiked[h]^2 over the orthonormal Hermite products h."""
    total = sympy.Integer(0)
    for k in range(degree + 1):
        for factors in combinations_with_replacement(sets(n, order), k):
            powers = {U: factors.count(U) for U in factors}
            mean = sum(
                prod(_shifted_hermite(a, lam * prod(x[i] for i in U)) for U, a in powers.items()) for x in spikes(n)
            )
            total += (mean * Fraction(1, 2**n)) ** 2 / prod(map(factorial, powers.values()))
    return sympy.expand(total)


@cache
def _shifted_hermite(degree: int, mean: Any) -> sympy.Expr:
    """E[He_degree(mean + Z)], from the polynomial's coefficients and the Gaussian moments."""
    z = sympy.Dummy()
    terms = sympy.Poly(sympy.hermite_prob(degree, mean + z), z).terms()
    return sympy.expand(sum(c * sympy.factorial2(k - 1) for (k,), c in terms if k % 2 == 0))


def bethe_free_energy(couplings: Array, m: Sequence[Any]) -> mpmath.mpf:
    """For spins with means m and the law exp(sum of J_ij x_i x_j), each edge's correlation being at its best."""
    total = -sum(_entropy([(1 + mean) / 2, (1 - mean) / 2]) for mean in m)
    return total + sum(_edge_energy(float(couplings[i, j]), m[i], m[j]) for i, j in sets(len(m), 2) if couplings[i, j])


@cache
def _edge_energy(J: float, a: Any, b: Any) -> mpmath.mpf:
    """The least -J c + (mutual information) over the correlation c of two spins with means a and b."""

    def joint(c: Any) -> list[Any]:
        return [(1 + a * s + b * t + c * s * t) / 4 for s, t in spikes(2)]

    def slope(c: Any) -> Any:  # of that convex function
        return sum(s * t * mpmath.log(q) for (s, t), q in zip(spikes(2), joint(c), strict=True)) / 4 - J

    c = mpmath.findroot(slope, (-0.999, 0.999), solver="anderson")
    return -J * c - _entropy(joint(c)) + _entropy([(1 + a) / 2, (1 - a) / 2]) + _entropy([(1 + b) / 2, (1 - b) / 2])


def _entropy(probabilities: Sequence[Any]) -> mpmath.mpf:
    return -sum(q * mpmath.log(q) for q in probabilities)


def bethe_curvature(couplings: Array) -> Array:
    """The second differences of the Bethe free energy at m = 0, in 40 digits."""
    n = len(couplings)
    H = np.zeros((n, n))
    with mpmath.workdps(40):
        h = mpmath.mpf(2) ** -30
        for i, j in combinations_with_replacement(range(n), 2):
            corners = [(s * t, [h * (s * (k == i) + t * (k == j)) for k in range(n)]) for s, t in spikes(2)]
            H[i, j] = H[j, i] = sum(sign * bethe_free_energy(couplings, m) for sign, m in corners) / (4 * h * h)
    return H
