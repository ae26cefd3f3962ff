"""What `recover` and `detect` print: a summary to read, or everything as JSON."""

import json
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np

from estimators import Recovery
from estimators.core.inputs import Array
from estimators.data.results import Component

_ENTRIES_SHOWN = 5  # of a vector; they fit on a line
_TRUSTED = 0.95  # the chance of being right, from which a sign is called trustworthy
_SIGNS: dict[int | None, str] = {1: "positive", -1: "negative"}
_VERDICTS = {
    True: "yes",
    False: "no: the estimate below is no better than a guess",
    None: "cannot be judged; see the warning",
}
_FLAGS = {
    "components='auto'": "--components auto",
    "center=False": "--no-center",
    "from_graph(G, weight=None)": "--unweighted",
}
_EVIDENCE = {True: "evidence", False: "no evidence", None: "evidence not judged"}


def print_recovery(result: Recovery, labels: list[str], columns: list[str] | None, *, judged: bool) -> None:
    """`columns` names those of a table. A named method has not `judged` the evidence."""
    facts = {
        "table": columns and f"{len(labels)} rows by {len(columns)} columns",
        "method": result.method,
        "evidence of a spike": _VERDICTS[result.evidence] if judged or result.evidence is not None else None,
        "p-value": result.p_value,
    }
    if len(result.components) > 1:
        for number, component in enumerate(result.components, 1):
            facts[f"direction {number}"] = _described(component)
    else:
        facts["sign"] = _SIGNS.get(result.sign)
        facts["strength (snr)"] = result.snr
        facts["estimated overlap"] = result.overlap
    facts["constant removed"] = result.offset
    facts["groups"] = None if result.groups is None else _sizes(result.groups)
    facts["trustworthy signs"] = None if result.confidence is None else _trusted(result.confidence)
    facts[f"largest values, of {len(labels)}"] = _largest(result.vector, labels)
    if columns and result.loadings is not None:
        for number, loadings in enumerate(result.loadings.T, 1):
            name = f"leading columns of direction {number}" if len(result.components) > 1 else "leading columns"
            facts[name] = _largest(loadings, columns)
    print_facts(facts)


def _described(component: Component) -> str:
    parts = [_SIGNS[component.sign]] if component.sign else []
    if component.snr is not None:
        parts.append(f"strength {component.snr:.3g}")
    evidence = _EVIDENCE[component.evidence]
    parts.append(evidence if component.p_value is None else f"{evidence} (p = {component.p_value:.2g})")
    if component.overlap is not None:
        parts.append(f"overlap {component.overlap:.2f}")
    if component.tied:
        parts.append("tied")
    return ", ".join(parts)


def _sizes(groups: Array) -> str:
    sizes = np.bincount(groups[groups >= 0])
    text = f"{len(sizes)}, of size{'s' if len(sizes) > 1 else ''} {', '.join(map(str, sizes.tolist()))}"
    left_out = np.count_nonzero(groups < 0)
    return f"{text}; {left_out} left out" if left_out else text


def _trusted(confidence: Array) -> str:
    count = np.count_nonzero(confidence >= _TRUSTED)
    return f"{count} of {len(confidence)} are right with a chance of at least {_TRUSTED:.0%}"


def _largest(vector: Array, labels: list[str]) -> str:
    by_size = abs(vector).argsort(kind="stable")[::-1]
    return ", ".join(f"{labels[k]!r} {vector[k]:+.3g}" for k in by_size[:_ENTRIES_SHOWN])


def in_flags(warning: str) -> str:
    """With the command's options in place of Python's keywords."""
    for keyword, flag in _FLAGS.items():
        warning = warning.replace(keyword, flag)
    return warning


def print_notes(notes: list[str]) -> None:
    for note in notes:
        print(f"note: {note}")


def print_facts(facts: Mapping[str, Any]) -> None:
    for name, fact in facts.items():
        if fact is not None:
            print(f"{name}: {fact:.3g}" if isinstance(fact, float) else f"{name}: {fact}")


def print_json(result: Any, **replaced: Any) -> None:
    # JSON has no infinity, which the strength of a noise-free spike is: it becomes the text "Infinity".
    text = json.dumps(_plain(result) | replaced, default=_plain)
    print(json.dumps(json.loads(text, parse_constant=str)))


def _plain(value: Any) -> Any:
    if is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in fields(value)}
    return value.tolist() if hasattr(value, "tolist") else dict(value)
