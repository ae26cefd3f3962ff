"""The formats of results.json. Everything else reads the newest, to which `migrated` brings a stored run."""

from collections.abc import Iterable, Mapping
from typing import Any

Plain = dict[str, Any]

FORMAT = 2


def pooled(claims: Iterable[Plain]) -> Plain:
    """The fields `claims` and `formulas`. Claims share most of their formulas, so each names its own by number."""
    numbers: dict[tuple[tuple[str, Any], ...], int] = {}
    numbered = []
    for claim in claims:
        own = [numbers.setdefault(tuple(formula.items()), len(numbers)) for formula in claim.get("formulas", ())]
        numbered.append({**claim, "formulas": own})
    return {"claims": numbered, "formulas": [dict(items) for items in numbers]}


def migrated(document: Mapping[str, Any]) -> Plain:
    """A run of any format in the newest, with nothing lost. The argument is not changed."""
    return _from_format_1(document) if document["format"] == 1 else dict(document)


def _from_format_1(document: Mapping[str, Any]) -> Plain:
    """Format 1 had no proofs, readings or untested parts, and no erratum was harmless."""
    claims = [
        {
            "readings": [],
            "untested": [],
            **claim,
            "evidence": list(map(_evidence_from_format_1, claim["evidence"])),
            "errata": list(map(_erratum_from_format_1, claim["errata"])),
        }
        for claim in document["claims"]
    ]
    newer = {**document, **pooled(claims), "format": 2, "recorded_format": 1}
    if "sources" in document:
        newer["sources"] = [{"paraphrased": False, **source} for source in document["sources"]]
    return newer


def _evidence_from_format_1(evidence: Plain) -> Plain:
    return {"scope": "", "covers": None, "statement": "", "certificates": [], **evidence}


def _erratum_from_format_1(erratum: Plain) -> Plain:
    checks = {name: _evidence_from_format_1(erratum[name]) for name in ("refutation", "repair")}
    return {"harmless": False, "location": "", **erratum, **checks}
