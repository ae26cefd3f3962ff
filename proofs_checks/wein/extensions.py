"""What the slides only name. The statements follow Wein, El Alaoui and Moore from memory, and are checked as given."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from math import comb, sinh, sqrt
from typing import Any

import numpy as np

import estimators as est
from estimators.core.inputs import Array
from estimators.kikuchi import Clauses, odd_votes, refute
from estimators.methods.bethe import hessian
from verify.harness import Table, at_most, close, control, equal, exhaustive, grid, limit, mean_above
from verify.kikuchi import kikuchi_degree, kikuchi_spectrum

from .support import brute
from .support.setting import finds_the_spike, levels, slide
from .support.trials import overlaps


@slide(
    "kikuchi-hessian",
    title="The Bethe and Kikuchi Hessians",
    location="“Our Contributions” and “The Algorithm”",
    statement=r"""With $t = \tanh(\lambda Y)$, the Bethe free energy has at the uninformative point the Hessian
    $H_{ij} = -t_{ij} / (1 - t_{ij}^2)$, $H_{ii} = 1 + \sum_k t_{ik}^2 / (1 - t_{ik}^2)$. The Kikuchi Hessian is the
    same on the graph of $\ell$-sets, and to leading order a multiple of $I$ minus $\lambda M$.""",
    hypotheses="Each edge's correlation is set to minimize the free energy, given the means.",
    finite_form=r"""The formula against second differences of the free energy in 40 digits, on complete graphs and on a
    graph of sets. For $\pm 1$ data it is exactly $(1 + d \sinh^2 \lambda) I - \sinh(2 \lambda) M / 2$; for any data
    $(I - H) / \lambda$ tends to $M$. Its lowest eigenvector recovers a spike. The reduction of Kikuchi's free energy
    over regions to this graph is not checked.""",
    depends=["kikuchi-matrix"],
    printed=False,
    full={"n": (2, 3, 4, 5, 6, 8), "trials": 200},
    most={"n": 14, "trials": 10_000},
)
def bethe(rng: np.random.Generator, n: tuple[int, ...] = (2, 3, 4), trials: int = 40) -> Iterator[object]:
    def curvature(formula: Callable[[Array], Array]) -> Callable[..., object]:
        def check(n: int, order: int, level: int) -> object:
            couplings = est.kikuchi_operator(rng.uniform(-1, 1, comb(n, order)), level, n=n, order=order).toarray()
            return close(formula(couplings), brute.bethe_curvature(couplings))

        return check

    graphs = [*grid(n=n, order=[2], level=[1]), {"n": 5, "order": 4, "level": 2}]
    yield exhaustive("The Hessian of the free energy", graphs, curvature(hessian))
    yield control(exhaustive("Naive mean field, I − λY", graphs, curvature(lambda J: np.eye(len(J)) - J)))

    def signs(n: int, order: int, level: int) -> object:
        M = est.kikuchi_operator(rng.choice([-1, 1], comb(n, order)), level, n=n, order=order).toarray()
        multiple = 1 + kikuchi_degree(n, order, level) * sinh(0.3) ** 2
        return close(hessian(0.3 * M), multiple * np.eye(len(M)) - sinh(0.6) / 2 * M)

    yield exhaustive("On ±1 data it is a multiple of I minus one of M", levels([6, 8], [2, 4]), signs)
    M = brute.kikuchi_matrix(brute.on_sets(8, 4, rng.standard_normal(70)), 8, 3)

    def gap(k: int) -> float:
        return float(np.linalg.norm(k * (np.eye(len(M)) - hessian(M / k)) - M) / np.linalg.norm(M))

    yield limit("(I − H)/λ tends to M", gap, [10**k for k in range(1, 6)], to=0, within=1e-3, name="1/λ")
    found = overlaps({"": {"method": "bethe-hessian"}}, 80, 2, [3 / sqrt(80)], trials, rng)[""]
    yield mean_above("The lowest eigenvector recovers a matrix's spike (n = 80, λ√n = 3)", found, 0.6)


@slide(
    "kikuchi-odd-order",
    title="Odd orders",
    location="“Our Contributions”",
    statement=r"""For odd $p$, let $M$ have rows at level $\ell$ and columns at level $\ell + 1$. The signal takes the
    products $x^T$ to $\lambda d \, x^S$, and these are its top singular vectors. With $u$ the top left singular vector
    and $w = M^\top u$, the sum of $u_S w_{S+i}$ over the sets without $i$ estimates $x_i$, sign included.""",
    hypotheses=r"$p$ is odd, $n > p$, $h = (p-1)/2 \le \ell < n - h$ and $d = \binom{\ell}{h} \binom{n-\ell}{h+1}$.",
    finite_form=r"""The operator, its transpose, its singular values and the votes, at every level. Recovery is exact
    without noise, from $n = p + 1$ on, and is sampled at $\lambda = 8 / \sqrt{d}$.""",
    depends=["kikuchi-matrix", "kikuchi-signal"],
    printed=False,
    full={"n": (5, 6, 7, 8, 9, 10), "order": (3, 5, 7), "trials": 200},
    most={"n": 12, "order": 11, "trials": 10_000},
)
def odd_order(
    rng: np.random.Generator, n: tuple[int, ...] = (5, 6, 7), order: tuple[int, ...] = (3, 5), trials: int = 40
) -> Iterator[object]:
    def definition(n: int, order: int, level: int) -> Iterator[object]:
        values, u = rng.integers(-99, 100, comb(n, order)), rng.integers(-9, 10, comb(n, level))
        M = est.kikuchi_operator(values, level, n=n, order=order)
        literal = brute.kikuchi_matrix(brute.on_sets(n, order, values), n, level)
        yield equal(M @ np.eye(M.shape[1]), literal)
        yield equal(M.T @ u, w := literal.T @ u)
        yield equal(
            odd_votes(u, w, n, level), brute.odd_votes(brute.on_sets(n, level, u), brute.on_sets(n, level + 1, w), n)
        )

    def signal(spectrum: Callable[[int, int, int], dict[Any, int]]) -> Callable[..., object]:
        def check(n: int, order: int, level: int) -> Iterator[object]:
            x = rng.choice([-1, 1], n).tolist()
            M, u = est.kikuchi_operator(brute.products(x, order), level, n=n, order=order), brute.products(x, level)
            exact = sorted(float(value) for value, count in spectrum(n, order, level).items() for _ in range(count))
            yield close(M.top(rng)[0], exact[-1], 1e-6)
            yield close(np.linalg.svd(M.toarray(), compute_uv=False)[::-1], exact)
            yield equal(M @ brute.products(x, level + 1), kikuchi_degree(n, order, level) * u)
            yield equal(np.sign(odd_votes(u, M.T @ u, n, level)), x)

        return check

    cases = [case for case in levels(n, order, odd=True) if case["n"] > case["order"]]
    yield exhaustive("The operator and the votes", cases, definition)
    yield exhaustive("The signal's singular values and vectors", cases, signal(kikuchi_spectrum))
    square = signal(lambda n, p, level: {kikuchi_degree(n, p, level): 1})
    yield control(exhaustive("The top singular value is λd, as for even orders", cases, square))
    yield finds_the_spike(rng, [4, 6, 7], [3, 5], odd=True)
    for size, p, level in (16, 3, 2), (9, 5, 3):
        lam = 8 / sqrt(kikuchi_degree(size, p, level))
        found = overlaps({"": {"method": "kikuchi", "level": level}}, size, p, [lam], trials, rng)[""]
        yield mean_above(f"The overlap at n = {size}, p = {p}, level {level}", found, 0.7)


@slide(
    "kikuchi-xor",
    title="Refuting XOR formulas",
    location="“Our Contributions”",
    statement=r"""Let $Y_U$ be the sum of the signs of the clauses on $U$. No assignment satisfies more than
    $m/2 + \binom{n}{k} \|M\| / 2d$ of the $m$ clauses.""",
    hypotheses=r"Each clause has $k$ distinct variables, $k$ is even and $k/2 \le \ell \le n - k/2$.",
    finite_form=r"""Against the best of all $2^n$ assignments, on random, planted and complete formulas. The certificate
    of refute, which uses a proved upper bound on the top eigenvalue, must lie between the two.""",
    depends=["kikuchi-signal"],
    printed=False,
    full={"n": (6, 8, 10, 12), "order": (2, 4, 6)},
    most={"n": 12, "order": 12},
)
def xor(rng: np.random.Generator, n: tuple[int, ...] = (6, 8), order: tuple[int, ...] = (2, 4)) -> Iterator[object]:
    def formula(n: int, k: int, kind: str) -> Clauses:
        sets, x = np.array(brute.sets(n, k)), rng.choice([-1, 1], n)
        sets = sets if kind == "complete" else rng.choice(sets, 12 * n)
        return Clauses(sets, rng.choice([-1, 1], len(sets)) if kind == "random" else x[sets].prod(axis=1), n)

    def optimum(f: Clauses) -> int:
        return int(len(f.values) + brute.best_score(f.variables, f.values, f.n)) // 2

    def bounded(denominator: int) -> Callable[..., object]:
        def check(n: int, order: int, level: int, kind: str) -> Iterator[object]:
            f, Y = formula(n, order, kind), dict.fromkeys(brute.sets(n, order), 0)
            for U, sign in zip(f.variables.tolist(), f.values, strict=True):
                Y[tuple(U)] += sign
            norm = np.linalg.norm(brute.kikuchi_matrix(Y, n, level), 2)
            excess = comb(n, order) * norm / (denominator * kikuchi_degree(n, order, level))
            certified = refute(f, level, rng).satisfiable
            yield at_most(optimum(f), certified)
            yield at_most(certified, int(len(f.values) / 2 + excess + 1e-4))  # whole clauses, clear of rounding

        return check

    cases = [case | {"kind": kind} for case in levels(n, order) for kind in ("complete", "planted", "random")]
    yield exhaustive("Optimum ≤ certificate ≤ bound", cases, bounded(2))
    yield control(exhaustive("4d in place of 2d", cases, bounded(4)))

    sets = np.array(brute.sets(12, 4))
    dense = [Clauses(rng.choice(sets, 300), rng.choice([-1, 1], 300), 12) for _ in range(30)]
    refuted = np.array([refute(f, 3, rng).refuted for f in dense])
    yield mean_above("Random 4-XOR formulas are refuted (n = 12, m = 300, level 3)", refuted, Fraction(1, 2))
    rows = [[f"level {k}", refute(dense[0], k, rng).satisfiable] for k in (2, 3, 4, 5)]
    yield Table("One such formula", ["bound", "satisfiable clauses"], [*rows, ["the optimum", optimum(dense[0])]])
