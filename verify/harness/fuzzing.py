"""Evidence from cases that Hypothesis generates, and shrinks when one fails."""

from collections import Counter
from contextlib import AbstractContextManager, nullcontext, suppress
from pkgutil import resolve_name
from typing import Any

import numpy as np

from estimators.core.inputs import integer

from ..kinds import kinds
from .evidence import Case, Check, Evidence, shown, status_of, undecided
from .outcomes import run_check
from .ranges import Range

# From this release on, Hypothesis mixes in literals from whichever modules happen to be imported, so that the cases
# would depend on the claims that ran before. It has no setting for that, so the method that draws them is replaced.
_DRAWS_LITERALS_SINCE = (6, 131, 1)
_DRAW_LITERAL = "hypothesis.internal.conjecture.providers.HypothesisProvider._maybe_draw_constant"


class _Refuted(Exception):
    pass


def fuzz(title: str, check: Check, *, rng: np.random.Generator, examples: int, **strategies: Any) -> Evidence:
    """Run a check on generated cases, and shrink the first that fails.

    Parameters
    ----------
    title : str
        What is checked.
    check : callable
        As in `exhaustive`.
    rng : numpy.random.Generator
        Fixes the cases.
    examples : int
        The most cases to try. A claim with a parameter of this name is one that `spikecheck fuzz` runs for longer.
    **strategies : hypothesis.strategies.SearchStrategy
        For each argument of `check`, where to draw it from; see `verify.strategies`.

    Returns
    -------
    Evidence
        With the shrunk counterexample, if there is one, and the number of cases of each kind of noise.

    Examples
    --------
    >>> from hypothesis.strategies import integers
    >>> found = fuzz("Small cubes", lambda k: k**3 < 100, rng=np.random.default_rng(0), examples=50, k=integers(0, 99))
    >>> found.counterexample["case"]
    {'k': 5}
    """
    import hypothesis  # it is slow to import, and most claims do without it

    try:
        no_literals = _without_literals(hypothesis.__version_info__)
    except (ImportError, AttributeError):
        reason = f"Hypothesis {hypothesis.__version__} cannot be made to repeat its cases: install an earlier release"
        return Evidence("fuzz", title, status="inconclusive", cases=0, reason=reason)

    counts: Counter[str] = Counter()
    passed: list[Case] = []
    failures: list[Case] = []
    doubts: list[str] = []
    seen = Range()

    @hypothesis.seed(int(rng.integers(2**63)))
    @hypothesis.settings(
        max_examples=integer("examples", examples),
        database=None,
        deadline=None,
        derandomize=False,
        phases=[hypothesis.Phase.generate, hypothesis.Phase.shrink],
        suppress_health_check=list(hypothesis.HealthCheck),
        report_multiple_bugs=False,
        verbosity=hypothesis.Verbosity.quiet,
    )
    @hypothesis.given(hypothesis.strategies.fixed_dictionaries(strategies))
    def attempt(case: Case) -> None:
        results = run_check(check, case)
        if results and not failures:
            seen.add(case)
        if wrong := [result for result in results if result.refuted]:
            failures.append(shown(case, wrong[0]))  # the last one is the shrunk one
            raise _Refuted
        if doubt := undecided(case, results):
            doubts.append(doubt)
        elif results and not failures:
            passed.append(shown(case, results[0]))
            counts.update({kind for value in case.values() for kind in kinds(value)})

    with no_literals, suppress(_Refuted, hypothesis.errors.Unsatisfiable):
        attempt()
    if not passed:
        doubts.append("no generated case met the hypotheses")
    return Evidence(
        "fuzz",
        title,
        status=status_of(failed=bool(failures), doubted=bool(doubts)),
        cases=len(passed) + 1 if failures else len(passed),
        range=str(seen),
        example=passed[-1] if passed else None,
        counterexample=failures[-1] if failures else None,
        counts=dict(sorted(counts.items())),
        reason=doubts[0] if doubts and not failures else "",
    )


def _without_literals(version: tuple[int, ...]) -> AbstractContextManager[Any]:
    from unittest import mock

    if version < _DRAWS_LITERALS_SINCE:
        return nullcontext()
    resolve_name(_DRAW_LITERAL)  # raises if a release has renamed it
    return mock.patch(_DRAW_LITERAL, lambda *_, **__: None)
