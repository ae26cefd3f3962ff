"""What the proofs add to the quick profile, the time to recheck them, and the prover beside z3 alone."""

import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any
from unittest.mock import patch

import sympy

import estimators as est
import proofs_checks
import verify
from spikecheck import certification, results
from verify.harness import proofs
from verify.harness.verdicts import Run, decide
from verify.proofs import processes, proving
from verify.proofs.encoding import Statement
from verify.proofs.queries import Queries
from verify.proofs.relations import posed

from .commands import python
from .measure import Row, seconds

REFERENCE = Path(__file__).parent.parent / "reports" / "reference" / "results.json"


class Stopwatch:
    """The time spent inside some functions, counted once where they call each other."""

    def __init__(self) -> None:
        self.seconds, self._is_running = 0.0, False

    def around(self, function: Callable[..., Any]) -> Callable[..., Any]:
        def timed(*args: Any, **keywords: Any) -> Any:
            if self._is_running:
                return function(*args, **keywords)
            self._is_running, start = True, time.perf_counter()
            try:
                return function(*args, **keywords)
            finally:
                self._is_running = False
                self.seconds += time.perf_counter() - start

        return timed


def proving_seconds() -> float:
    """On one core: building each relation inside a proof's check, and deciding it and its near miss."""
    names = {name for name, _ in certification.proofs(results.read(REFERENCE))}
    watch = Stopwatch()
    with (
        patch.object(proofs, "_attempted", watch.around(proofs._attempted)),
        patch.object(proving, "decided", watch.around(proving.decided)),
        patch.object(processes, "decided", watch.around(processes.decided)),
    ):
        for claim in proofs_checks.claims():
            if claim.id in names:
                decide(claim, Run())
    return watch.seconds


def beside_z3(length: int) -> Row:
    """The bound on the walks' second moment, for all λ and all n from the cube of the length."""
    n, lam = sympy.Symbol("n", integer=True), sympy.Symbol("lam", positive=True)
    walk, u = est.walk(length), 1 / (lam**2 * n)
    ratio = verify.second_moment(walk, n=n, lam=lam) / verify.mean(walk, n=n, lam=lam) ** 2
    relation = ratio <= (1 + 2 * length**3 / n) * (n * u**length + sum((k + 1) * u**k for k in range(length)))
    ours = seconds(lambda: verify.prove(relation, where=n >= length**3))

    queries = Queries(Statement(posed(relation, n >= length**3)))
    start = time.perf_counter()
    answer, _ = queries.counterexample(relaxed=True)
    theirs = time.perf_counter() - start
    detail = f"{ours * 1e3:.0f} ms; z3 {'proves it in' if answer == 'unsat' else 'gives up after'} {theirs:.2f} s"
    return Row(f"the walks' second moment, length {length}", theirs / ours, "x z3 alone", at_least=2, detail=detail)


def rows() -> Iterator[Row]:
    yield Row("finding every proof and control, on one core", proving_seconds(), "s", at_most=20)
    with tempfile.TemporaryDirectory() as folder:
        yield Row(
            "`certify` on the reference run",
            python(folder, "-m", "spikecheck", "certify", str(REFERENCE))[0],
            "s",
            at_most=10,
        )
    yield from map(beside_z3, (3, 5, 8))
