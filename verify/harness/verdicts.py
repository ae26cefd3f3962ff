"""Running one claim, and the verdict that its evidence gives."""

import inspect
import shlex
import time
import traceback
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any

from estimators.core.limits import TooLarge

from ..parallel import seeded
from .claims import Claim
from .errata import Erratum, Reading, Untested
from .evidence import Evidence, assigned
from .exhibits import Figure, Note, Table
from .plain import one_line, plain
from .sampling import CLAIM_FALSE_ALARM

# How code breaks on values that it was not written for.
_OUT_OF_RANGE = (ValueError, TypeError, ArithmeticError, LookupError, RuntimeError, StopIteration)
_FRAMES_SHOWN = 4  # the innermost of a crash; the outer ones are the harness's own
_ROUNDING = 1e-9  # of a sum of floats, so that tests may use up the whole budget
_NOT_STORED = ("function", "full", "most", "slow")  # the fields of a claim that only say how to run it


@dataclass(frozen=True)
class Run:
    """What fixes the outcome of a claim."""

    seed: int = 0
    profile: str = "quick"
    settings: Mapping[str, str] = field(default_factory=dict)
    claims_file: str | None = None
    examples: int | None = None  # of `spikecheck fuzz`, which is meant to run long, so that no `most` bounds it

    def parameters(self, claim: Claim) -> dict[str, Any]:
        values = claim.parameters(self.profile, self.settings)
        return values | {"examples": self.examples} if self.examples else values

    def alters(self, claim: Claim) -> bool:
        """Whether the claim is run on values of the reader's own."""
        return any(name in claim.defaults for name in self.settings)

    def command(self, claim: Claim) -> str:
        if self.examples:
            words = ["fuzz", claim.id, "--seed", str(self.seed), "--examples", str(self.examples)]
        else:
            words = ["verify", claim.id, "--seed", str(self.seed), "--profile", self.profile]
            for name, text in self.settings.items():
                if name in claim.defaults:
                    words += ["--set", f"{name}={text}"]
        if self.claims_file:
            words += ["--claims", self.claims_file]
        return shlex.join(["spikecheck", *words])


def decide(claim: Claim, run: Run) -> dict[str, Any]:
    """The claim's entry in results.json, with the texts of its formulas and certificates. A crash is a verdict."""
    takes_rng = "rng" in inspect.signature(claim.function).parameters
    findings: list[Any] = []
    error, refusal = None, None
    start = time.perf_counter()
    try:
        claim.afford(claim.parameters(run.profile, run.settings))
        randomness = {"rng": seeded(run.seed, claim.id)} if takes_rng else {}
        for finding in _flattened(claim.function(**run.parameters(claim), **randomness)):
            plain(finding)  # one that cannot be stored is this claim's crash, and not the whole run's
            findings.append(finding)
    except KeyboardInterrupt:
        raise
    except BaseException as caught:  # sys.exit and pytest's outcomes too
        refusal = _refusal(caught, run.alters(claim))
        error = None if refusal else "".join(traceback.format_exception(caught, limit=-_FRAMES_SHOWN))
    return entry(claim, run, findings, error=error, refusal=refusal, seconds=time.perf_counter() - start)


def _refusal(caught: BaseException, altered: bool) -> str | None:
    """Why an exception says nothing against the claim, if that is so."""
    if isinstance(caught, MemoryError):
        return "its checks ran out of memory"
    if altered and isinstance(caught, _OUT_OF_RANGE):
        cause = caught if isinstance(caught, ValueError) else f"{type(caught).__name__}: {caught}"
        return f"the values of --set cannot be checked: {cause}"
    if isinstance(caught, TooLarge):
        return f"it is too large to check: {caught}"

    from unittest import SkipTest

    import pytest  # slow to import, and needed only here

    if isinstance(caught, pytest.skip.Exception | pytest.xfail.Exception | SkipTest):
        return f"the check was skipped: {caught}"
    return None


def lost(claim: Claim, why: str, run: Run) -> dict[str, Any]:
    """The entry of a claim that killed its worker. With the reader's own values, that is likely for want of memory."""
    if run.alters(claim):
        return entry(claim, run, refusal=f"the values of --set cannot be checked: {why}")
    return entry(claim, run, error=why)


def _flattened(produced: Any) -> Iterator[Any]:
    if isinstance(produced, Evidence | Erratum | Reading | Untested | Figure | Note | Table):
        yield produced
    elif isinstance(produced, Generator):
        for item in _with_returned(produced):
            yield from _flattened(item)
    elif isinstance(produced, Iterable) and not isinstance(produced, str):
        for item in produced:
            yield from _flattened(item)
    elif produced is not None:
        raise TypeError(f"a claim yields evidence such as exhaustive(...), errata and exhibits, not {produced!r}")


def _with_returned(generator: Generator[Any, Any, Any]) -> Iterator[Any]:
    """A loop would drop evidence that is returned in place of a last yield."""
    returned = yield from generator
    yield returned


def entry(
    claim: Claim,
    run: Run,
    findings: Sequence[Any] = (),
    *,
    error: str | None = None,
    refusal: str | None = None,
    seconds: float = 0.0,
) -> dict[str, Any]:
    errata = [f for f in findings if isinstance(f, Erratum)]
    checks = [f.repair if isinstance(f, Erratum) else f for f in findings if isinstance(f, Evidence | Erratum)]
    evidence = list({id(check): check for check in checks}.values())  # one check may repair several errata
    verdict, reason = _verdict(claim, evidence, errata, error=error, refusal=refusal, altered=run.alters(claim))
    try:
        parameters = run.parameters(claim)
    except TooLarge:  # they are too large even to list, so they are recorded as they were typed
        parameters = {name: run.settings.get(name, value) for name, value in claim.parameters(run.profile).items()}
    described = {f.name: getattr(claim, f.name) for f in fields(claim) if f.name not in _NOT_STORED}
    return plain(
        {
            **described,
            "source": claim.source.citation,
            "verdict": verdict,
            "reason": reason,
            "seconds": round(seconds, 3),
            "parameters": parameters,
            "command": run.command(claim),
            "evidence": [{**plain(e), "passed": e.passed} for e in evidence],
            "errata": errata,
            "readings": [f for f in findings if isinstance(f, Reading)],
            "untested": [f for f in findings if isinstance(f, Untested)],
            "notes": [one_line(str(f.text)) for f in findings if isinstance(f, Note)],
            "tables": [f for f in findings if isinstance(f, Table)],
            "figures": [f for f in findings if isinstance(f, Figure)],
            "error": error,
            "certificates": {name: text for e in evidence for name, text in e.files.items()},
            **claim.listing,
        }
    )


def _verdict(
    claim: Claim,
    evidence: list[Evidence],
    errata: list[Erratum],
    *,
    error: str | None,
    refusal: str | None,
    altered: bool,
) -> tuple[str, str]:
    """The verdict and, if it is a bad one, why. The first rule that applies wins."""
    controls = [e for e in evidence if e.kind == "control"]
    failures = [f"{e.title}: fails" for e in evidence if e.status == "failed"]
    refutations = [erratum.refutation for erratum in errata]
    doubts = [f"{e.title}: {e.reason}" for e in evidence + refutations if e.status == "inconclusive"]
    unrefuted = [f"{e.title}: the erratum has no counterexample" for e in refutations if e.passed]
    if altered:  # the reader's range need not hold one
        doubts += unrefuted
    else:
        failures += unrefuted
    rules = [
        (error, "failed", f"the check crashed: {error.strip().splitlines()[-1] if error else ''}"),
        (failures, "failed", "; ".join(failures)),
        (refusal, "inconclusive", refusal or ""),
        (doubts, "inconclusive", "; ".join(doubts)),
        (not evidence, "unchecked", "it has no check"),
        (not controls, "inconclusive", "it has no control, so nothing shows that its checks can fail"),
        (len(controls) == len(evidence), "inconclusive", "it has controls only"),
        (
            sum(e.false_alarm for e in evidence) > CLAIM_FALSE_ALARM * (1 + _ROUNDING),
            "inconclusive",
            f"its sampled tests exceed the false-alarm budget of {CLAIM_FALSE_ALARM:g}",
        ),
        (any(e.corrects_statement for e in errata), "corrected", ""),
        (any(e.covers == "whole" for e in evidence), "proved", ""),
        (claim.asymptotic, "consistent", ""),
    ]
    return next(((verdict, reason) for applies, verdict, reason in rules if applies), ("holds", ""))


def is_bad(result: Mapping[str, Any]) -> bool:
    return result["verdict"] in ("failed", "inconclusive")


def explain(result: Mapping[str, Any]) -> str:
    """Why a claim failed or was inconclusive: the case, and the command (with its seed) that reruns it."""
    lines = [f"{result['id']} {result['verdict']}: {result['reason']}"]
    for e in result["evidence"]:
        if not e["passed"] and e["counterexample"]:
            lines.append(f"  case: {describe(e['counterexample'])}")
        if not e["passed"] and e["estimate"]:
            lines.append(
                "  sampled: {value}, in an interval from {low} to {high}; more samples narrow it".format(
                    **e["estimate"]
                )
            )
    if result["error"]:
        lines.append(result["error"].rstrip())
    return "\n".join([*lines, f"  rerun: {result['command']}"])


def describe(found: Mapping[str, Any]) -> str:
    """A counterexample in one line."""
    sides = f"it is false that {found['left']} {found['relation']} {found['right']}" if found["relation"] else ""
    parts = [assigned(found["case"]), sides]
    if witness := found.get("witness"):
        parts.append(f"at {assigned(witness['at'])} the sides are {witness['left']} and {witness['right']}")
        parts.append(f"their difference is {witness['difference']}")
    return "; ".join(filter(None, parts))
