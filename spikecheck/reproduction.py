"""Comparing a recorded run with its rerun."""

from collections.abc import Iterator
from math import isclose
from typing import Any

RELATIVE, ABSOLUTE = 1e-6, 1e-9  # room for the rounding of another BLAS or processor; the second for values near 0
STANDARD = f"exact values equal, floating ones within {RELATIVE:g} relative or {ABSOLUTE:g} absolute"
_COMPARED = ("verdict", "parameters", "evidence", "errata", "readings", "untested", "tables", "figures")
_OPTIONAL = {"witness"}  # format 1 does not require it, so a run recorded without it does not differ


def differences(recorded: dict[str, Any], fresh: dict[str, Any]) -> list[str]:
    """A line for each value that differs: exact ones at all, floating ones beyond the tolerance."""
    again = {claim["id"]: claim for claim in fresh["claims"]}
    return [
        f"{claim['id']}: {line}"
        for claim in recorded["claims"]
        for field in _COMPARED
        for line in _compare(claim.get(field), again.get(claim["id"], {}).get(field), field)
    ]


def outdated(recorded: dict[str, Any]) -> str:
    """Why the run cannot be expected to recur in this release, if that is so."""
    if recorded.get("claims_file") or recorded.get("recorded_format") != 1:
        return ""
    commit = recorded["environment"].get("commit")
    release = f"commit {str(commit).removesuffix('-dirty')}" if commit else "the release that made it"
    return (
        "This run has format 1, and the built-in claims have changed since: they have other checks, "
        f"and some errata are now readings (see CHANGELOG.md). To reproduce it, install {release}."
    )


def changed_verdicts(recorded: dict[str, Any], fresh: dict[str, Any]) -> list[str]:
    """A line for each claim whose verdict differs."""
    now = {claim["id"]: claim["verdict"] for claim in fresh["claims"]}
    return [
        line
        for claim in recorded["claims"]
        for line in _compare(claim["verdict"], now[claim["id"]], f"{claim['id']}: verdict")
    ]


def _compare(old: Any, new: Any, path: str) -> Iterator[str]:
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old | new:
            if key in old or key not in _OPTIONAL:
                yield from _compare(old.get(key), new.get(key), f"{path}.{key}")
    elif isinstance(old, list) and isinstance(new, list):
        if len(old) != len(new):
            yield f"{path}: recorded {len(old)} items, now {len(new)}"
        for k, (a, b) in enumerate(zip(old, new, strict=False)):
            yield from _compare(a, b, f"{path}[{k}]")
    elif not _same(old, new):
        yield f"{path}: recorded {old!r}, now {new!r}"


def _same(old: Any, new: Any) -> bool:
    if isinstance(new, float) and type(old) in (int, float):
        return isclose(old, new, rel_tol=RELATIVE, abs_tol=ABSOLUTE)
    return old == new


def changes(old: dict[str, Any], new: dict[str, Any]) -> list[str]:
    """How the environment differs from the recorded one. That explains a difference, and is not one."""
    return [f"note: {line}" for line in _compare(old, new, "environment")]
