"""What becomes of a mutant: the claims that run its line are decided again, and then the unit tests are run."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum
from functools import cache, partial
from pathlib import Path
from typing import Any

from spikecheck.reproduction import differences

from . import workers
from .mutants import Mutant, Site

# A claim hangs if it takes this many times as long as it did under the tracer, and these seconds more.
_SLOWER, _GRACE = 3, 20
_TEST_SECONDS = 600


class Fate(Enum):
    REJECTED = "a claim rejects it"
    CRASHED = "a claim crashes or hangs"
    TESTED = "only the unit tests catch it"
    RECORDED = "only a recorded value of a claim changes"
    UNSEEN = "no change is seen"

    @property
    def is_caught(self) -> bool:
        """Whether `pytest -m lemma` alone would not pass."""
        return self in (Fate.REJECTED, Fate.CRASHED)


@dataclass(frozen=True)
class Baseline:
    """One claim without any mutant. It ran in a process of its own, so no other claim's cache hid a line from it."""

    result: dict[str, Any]
    seconds: float
    lines: dict[str, set[int]]

    def reaches(self, place: Mutant | Site) -> bool:
        run = self.lines[place.path]
        return bool(run) if place.lines is None else not run.isdisjoint(place.lines)


def baseline(name: str, *, root: Path, paths: Sequence[str]) -> Baseline:
    traced = workers.apart(partial(workers.trace_claim, name, paths), root)
    if not traced or traced[0][0]["is_bad"]:
        raise ValueError(f"{name} does not pass without a mutant, so it can show nothing")
    return Baseline(*traced[0])


def fate(mutant: Mutant, *, root: Path, baselines: Sequence[Baseline], tests: tuple[str, ...]) -> tuple[Fate, str]:
    """What becomes of the mutant, and the claim that shows it, if one does."""
    change = (mutant.path, mutant.source)
    reaching = sorted((before for before in baselines if before.reaches(mutant)), key=lambda before: before.seconds)
    allowances = {before.result["id"]: _SLOWER * before.seconds + _GRACE for before in reaching}
    results = workers.apart(partial(workers.decide_claims, allowances), root, change) if reaching else []

    if results and results[-1]["is_bad"]:
        return Fate.CRASHED if results[-1]["error"] else Fate.REJECTED, results[-1]["id"]
    if len(results) < len(reaching):
        return Fate.CRASHED, reaching[len(results)].result["id"]
    if tests and not _pass(tests, root, change):
        if not _pass_unchanged(tests, root):
            raise ValueError(f"the tests of {mutant.path} do not pass without a mutant, so they can show nothing")
        return Fate.TESTED, ""
    for before, after in zip(reaching, results, strict=True):
        if differences(_checks(before.result), _checks(after)):
            return Fate.RECORDED, after["id"]
    return Fate.UNSEEN, ""


def _pass(tests: tuple[str, ...], root: Path, change: workers.Change | None = None) -> bool:
    return workers.apart(partial(workers.run_tests, tests, _TEST_SECONDS), root, change) == [True]


_pass_unchanged = cache(_pass)


def _checks(result: dict[str, Any]) -> dict[str, Any]:
    """A run of one claim, less its figures and its wrong variants: a wrong variant that is changed is still wrong."""
    checks = [evidence for evidence in result["evidence"] if evidence["kind"] != "control"]
    return {"claims": [{"id": result["id"], "verdict": result["verdict"], "evidence": checks}]}
