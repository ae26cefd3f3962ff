"""The symmetric difference matrix, and why its top eigenvector is the spike."""

from collections.abc import Callable, Iterator
from itertools import product
from math import comb, factorial
from typing import Any

import numpy as np

import estimators as est
from estimators.core.inputs import Array
from estimators.kikuchi import Clauses
from verify.harness import Table, close, control, equal, exhaustive, sampled_mean
from verify.kikuchi import kikuchi_degree, kikuchi_spectrum

from .support import brute
from .support.setting import DEGREE, EVEN, levels, slide


@slide(
    "kikuchi-matrix",
    title="The symmetric difference matrix",
    location="“The Algorithm” and “Intuition for Symmetric Difference Matrix”",
    statement=rf"""Index a matrix by the $\ell$-subsets of $[n]$, with $M_{{S,T}} = Y_{{S \triangle T}}$ where
    $|S \triangle T| = p$ and 0 elsewhere. It is symmetric, each row holds {DEGREE} entries of $Y$, and in $Mv$ each
    set $S$ adds up the opinions $Y_{{S \triangle T}} v_T$ that its neighbors have of $x^S$.""",
    hypotheses=EVEN,
    finite_form="""At every level, on random integers, the fast operator equals the matrix written out from the
    definition, whether it is given a tensor, a list of values or clauses, and under a small memory cap.""",
    full={"n": (4, 5, 6, 7, 8, 9, 10), "order": (2, 4, 6, 8)},
    most={"n": 10, "order": 10},
)
def matrix(
    rng: np.random.Generator, n: tuple[int, ...] = (4, 6, 7), order: tuple[int, ...] = (2, 4, 6)
) -> Iterator[object]:
    def definition(n: int, order: int, level: int) -> Iterator[object]:
        values, v = rng.integers(-99, 100, comb(n, order)), rng.integers(-9, 10, comb(n, level))
        Y = brute.on_sets(n, order, values)
        literal = brute.kikuchi_matrix(Y, n, level)
        yield equal(literal, literal.T)
        yield equal(est.kikuchi_operator(Clauses(list(Y), values, n), level).toarray(), literal)
        yield equal(est.kikuchi_operator(values, level, n=n, order=order, memory=4000).toarray(), literal)
        yield equal(
            est.kikuchi_operator(values, level, n=n, order=order) @ v, brute.messages(Y, brute.on_sets(n, level, v))
        )
        if order <= 6:
            yield equal(est.kikuchi_operator(brute.full_tensor(Y, n), level).toarray(), literal)

    def rows_hold(degree: Callable[[int, int, int], int]) -> Callable[..., object]:
        def check(n: int, order: int, level: int) -> object:
            M = est.kikuchi_operator(np.ones(comb(n, order)), level, n=n, order=order)
            return equal(sorted(set(M @ np.ones(M.shape[1]))), [degree(n, order, level)])

        return check

    yield exhaustive("The operator is the matrix, and its product the messages", levels(n, order), definition)
    yield exhaustive("Every row holds d entries", levels(n, order), rows_hold(kikuchi_degree))
    careless = rows_hold(lambda n, p, level: comb(level, p // 2) * comb(n, p // 2))
    yield control(exhaustive("The added elements may already lie in S", levels(n, order), careless))


@slide(
    "kikuchi-signal",
    title="The spectrum of the signal",
    location="“Intuition for Symmetric Difference Matrix”; the eigenvalues are not printed",
    statement=r"""For $Y = \lambda x^{\otimes p}$ the products $x^S$ form an eigenvector of $M$, with eigenvalue
    $\lambda d$. With $h = p/2$, the whole spectrum is that of the Johnson scheme:
    $$\lambda \sum_s (-1)^s \binom{m}{s} \binom{\ell-m}{h-s} \binom{n-\ell-m}{h-s}$$ with multiplicity
    $\binom{n}{m} - \binom{n}{m-1}$, for $0 \le m \le \min(\ell, n-\ell)$.""",
    hypotheses=rf"{EVEN} $x \in \{{\pm 1\}}^n$.",
    finite_form=r"""The eigenvector is checked exactly, and the spectrum against the computed eigenvalues. Under noise
    of variance 1, the Rayleigh quotient of $x^S$ has mean $\lambda d$ and variance $d^2 / \binom{n}{p}$.""",
    depends=["kikuchi-matrix"],
    printed=False,
    full={"n": (4, 5, 6, 7, 8, 9, 10, 11, 12)},
    most={"n": 14, "order": 14},
)
def signal(
    rng: np.random.Generator, n: tuple[int, ...] = (5, 6, 8, 9), order: tuple[int, ...] = (2, 4, 6)
) -> Iterator[object]:
    def planted(n: int, order: int, level: int) -> tuple[Any, Array]:
        x = rng.choice([-1, 1], n).tolist()
        return est.kikuchi_operator(3 * brute.products(x, order), level, n=n, order=order), brute.products(x, level)

    def eigenvector(value: Callable[[int, int, int], int]) -> Callable[..., object]:
        def check(n: int, order: int, level: int) -> object:
            M, v = planted(n, order, level)
            return equal(M @ v, 3 * value(n, order, level) * v)

        return check

    def spectrum(n: int, order: int, level: int) -> object:
        exact = [float(value) for value, count in kikuchi_spectrum(n, order, level, 3).items() for _ in range(count)]
        return close(np.linalg.eigvalsh(planted(n, order, level)[0].toarray()), sorted(exact))

    yield exhaustive("The products are an eigenvector", levels(n, order), eigenvector(kikuchi_degree))
    yield control(exhaustive("The eigenvalue is λ C(n, p)", levels(n, order), eigenvector(lambda n, p, _: comb(n, p))))
    yield exhaustive("The whole spectrum", levels(n, order), spectrum)

    x, d = [1, -1, -1, 1, 1, 1, -1, 1], kikuchi_degree(8, 4, 3)
    v = brute.products(x, 3)
    for noise in ("gaussian", "pareto(2.1)"):

        def quotients(count: int, noise: str = noise) -> Array:
            tensors, _ = est.spiked_tensor(8, 4, 1, noise, x, symmetric=True, rng=rng, size=count)
            return np.array([v @ (est.kikuchi_operator(T, 3) @ v) / len(v) for T in tensors])

        yield sampled_mean(
            f"The Rayleigh quotient under {noise} noise (n = 8, p = 4, level 3, λ = 1)",
            quotients,
            exact=d,
            variance=d**2 / comb(8, 4),
            wrong=3 * comb(6, 2),
            variant="d counts n − ℓ + 1 elements outside S",
        )
    rows = list(kikuchi_spectrum(50, 4, 4).items())
    yield Table("The spectrum at n = 50, p = 4, level 4, λ = 1", ["eigenvalue", "multiplicity"], rows)


@slide(
    "kikuchi-unfolding",
    title="The lowest level is tensor unfolding",
    location="“The Algorithm”",
    statement=r"""At $\ell = p/2$, $M$ is the tensor flattened to a square matrix: the two have the same nonzero
    eigenvalues, up to the factor $(p/2)!$, and the same eigenvectors once each set is repeated in all its orders.""",
    hypotheses="$p$ is even, and the entries of the tensor with a repeated index are zero.",
    finite_form=r"""With $P$ the matrix that takes a set to its orderings, the flattening equals $P M P^\top$, and
    $P^\top P = (p/2)! \, I$. The eigenvalue that the Kikuchi method reports is set against the flattening's.""",
    depends=["kikuchi-matrix"],
    full={"n": (6, 7, 8, 9, 10)},
    most={"n": 13, "order": 12},
)
def unfolding(
    rng: np.random.Generator, n: tuple[int, ...] = (6, 7), order: tuple[int, ...] = (2, 4, 6)
) -> Iterator[object]:
    def unfolds(factor: Callable[[int], int]) -> Callable[..., object]:
        def check(n: int, order: int, level: int) -> Iterator[object]:
            T = brute.full_tensor(brute.on_sets(n, order, rng.integers(1, 100, comb(n, order))), n)
            flat, sets = T.reshape(n**level, -1), brute.sets(n, level)
            P = np.array([[tuple(sorted(t)) == S for S in sets] for t in product(range(n), repeat=level)], dtype=float)
            top = est.recover(T, "kikuchi", level=level).diagnostics["eigenvalue"]
            yield close(factor(level) * top, np.linalg.eigvalsh(flat)[-1], 1e-6)
            yield equal(P @ (est.kikuchi_operator(T, level) @ P.T), flat)
            yield equal(P.T @ P, factor(level) * np.eye(len(sets)))

        return check

    lowest = [case for case in levels(n, order) if 2 * case["level"] == case["order"] < case["n"]]
    yield exhaustive("The flattening is M, up to (p/2)!", lowest, unfolds(factorial))
    yield control(exhaustive("The factor is 1", [{"n": 6, "order": 4, "level": 2}], unfolds(lambda _: 1)))
