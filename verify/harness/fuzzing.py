"""Evidence from cases that Hypothesis generates, and shrinks when one fails."""

from collections import Counter
from contextlib import suppress
from typing import Any

import numpy as np

from ..kinds import kinds
from .evidence import Case, Check, Evidence, comparisons, shown


class _Refuted(Exception):
    pass


def fuzz(title: str, check: Check, *, rng: np.random.Generator, examples: int, **strategies: Any) -> Evidence:
    """Run `check` on up to `examples` cases, each argument drawn from the strategy of the same name.

    A claim that takes `examples` as a parameter is one that `spikecheck fuzz` runs for longer.
    """
    # Hypothesis is slow to import, and most claims do without it.
    from unittest import mock

    import hypothesis
    from hypothesis.internal.conjecture.providers import HypothesisProvider

    counts: Counter[str] = Counter()
    passed: list[Case] = []
    failures: list[Case] = []

    @hypothesis.seed(int(rng.integers(2**63)))
    @hypothesis.settings(
        max_examples=examples,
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
        results = comparisons(check(**case))
        if wrong := [result for result in results if not result.passed]:
            failures.append(shown(case, wrong[0]))  # the last one is the shrunk one
            raise _Refuted
        if results and not failures:
            passed.append(shown(case, results[0]))
            counts.update({kind for value in case.values() for kind in kinds(value)})

    # Hypothesis mixes in literals from whichever modules happen to be imported, so that the cases would depend on
    # the claims that ran before. It has no setting for that.
    no_literals = mock.patch.object(HypothesisProvider, "_maybe_draw_constant", lambda *_, **__: None, create=True)
    with no_literals, suppress(_Refuted):
        attempt()
    return Evidence(
        "fuzz",
        title,
        "failed" if failures else "passed" if passed else "inconclusive",
        len(passed) + bool(failures),
        example=passed[-1] if passed else None,
        counterexample=failures[-1] if failures else None,
        counts=dict(sorted(counts.items())),
        reason="" if passed or failures else "no generated case met the hypotheses",
    )
