"""What a search finds, and how that is put to the user."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from ...core.inputs import Array
from ...data.results import Component, Recovery
from .evidence import Judgement
from .holdout import effective_count

SECOND = (
    "a second direction is comparable, so the vector may be one of several, or a mixture of them, and its overlap is "
    "with all of them together; components='auto' returns each"
)
TIED = (
    "{} tied in strength with another, as with several groups of like size. Their span, and any groups in it, can be "
    "trusted, but each alone is an arbitrary mixture: its overlap is with the span, and its signs have no confidence"
)
UNSUPPORTED = "{} of the {} directions are without evidence: see `evidence` in each of `components`"
COMPARABLE = 0.8  # of the first direction's eigenvalue, from which a second one is reported
_UNPROVEN = 0.5  # the most overlap that is claimed without evidence


@dataclass(frozen=True, eq=False)
class Estimate:
    """The fields are those of `Recovery`, before the judgement decides which of them can be reported."""

    vector: Array
    method: str
    judgement: Judgement
    sign: int = 1
    overlap: float | None = 0.0
    snr: float | None = None
    offset: float | None = None
    strength: float = 0.0  # the multiple of the unit vector's pattern in the standardized entries
    exact: bool = False  # whether the fit leaves no noise
    rival: bool = False  # whether another direction is about as strong
    column_vector: Array | None = None  # of a table
    confidence: Array | None = None  # for each row, the chance that its sign is right
    further: tuple["Estimate", ...] = ()  # the directions after this one, if several were asked for
    tied: bool = False  # whether a neighboring direction is so near in strength that only their span is determined
    is_counted: bool = True  # not if as many directions as are credible were asked for, and there is none
    groups: Array | None = None  # of a graph's nodes
    notes: tuple[str, ...] = ()
    diagnostics: Mapping[str, Any] = field(default_factory=dict)

    def noting(self, note: str, **diagnostics: Any) -> "Estimate":
        return replace(self, notes=(*self.notes, note), diagnostics={**self.diagnostics, **diagnostics})

    def withheld(self, reason: str) -> "Estimate":
        further = tuple(other.withheld(reason) for other in self.further)
        return replace(self, judgement=Judgement(None, reason), further=further)

    def _claimed_overlap(self) -> float | None:
        if self.judgement.evidence is None or self.overlap is None:
            return None
        return float(self.overlap if self.judgement.evidence else min(self.overlap, _UNPROVEN))

    def component(self) -> Component:
        evidence = self.judgement.evidence
        return Component(
            vector=self.vector,
            column_vector=self.column_vector,
            sign=self.sign,
            snr=self.snr if evidence else None,
            overlap=self._claimed_overlap(),
            evidence=evidence,
            p_value=self.judgement.p_value,
            tied=self.tied,
            confidence=self.confidence if evidence and not (self.tied or self.rival) else None,
        )

    def recovery(self) -> Recovery:
        evidence = self.judgement.evidence
        warnings = [] if evidence else [self.judgement.reason]
        if evidence and self.rival and not self.further:
            warnings.append(SECOND)
        components = tuple(estimate.component() for estimate in (self, *self.further)) if self.is_counted else ()
        if tied := [number for number, component in enumerate(components, 1) if component.tied]:
            warnings.append(TIED.format(_named(tied)))
        if evidence and (unsupported := sum(1 for component in components if not component.evidence)):
            warnings.append(UNSUPPORTED.format(unsupported, len(components)))
        n, rows = len(self.vector), effective_count(self.vector)
        if rows < few_rows(n):
            warnings.append(f"the vector sits on a few rows, about {rows:.0f} of {n}: a very sparse spike, or outliers")
        return Recovery(
            vector=self.vector,
            method=self.method,
            diagnostics=self.diagnostics,
            warnings=(*warnings, *self.notes),
            sign=self.sign,
            snr=self.snr if evidence else None,
            overlap=self._claimed_overlap(),
            evidence=evidence,
            offset=self.offset,
            p_value=self.judgement.p_value,
            components=components,
            groups=self.groups,
        )


def _named(numbers: list[int]) -> str:
    """Directions as the subject of a sentence."""
    if len(numbers) == 1:
        return f"direction {numbers[0]} is"
    is_run = len(numbers) > 2 and numbers[-1] - numbers[0] == len(numbers) - 1
    listed = f"{numbers[0]} to {numbers[-1]}" if is_run else ", ".join(map(str, numbers))
    return f"directions {listed} are"


def few_rows(n: int) -> float:
    """A twentieth of the rows, kept between 6 and 20; in a small matrix, a fifth."""
    return max(min(n / 20, 20), min(n / 5, 6))
