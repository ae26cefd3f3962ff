"""The name and the look of each series. A method has the same ones in every figure, on the page and in image files."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain, count, cycle
from typing import Any

# Chosen for the common kinds of color blindness. Each color has a marker of its own, which also serves in gray print.
COLORS = ("#0072b2", "#d55e00", "#009e73", "#b8539a", "#c78a00", "#3aa0d8", "#6f4fc4", "#8c5a3c", "#6b8e23", "#555e68")
MARKERS = ("o", "s", "^", "D", "v", "P", "X", "<", ">", "*")
GRAY = len(COLORS) - 1
PATTERNS = ((), (1, 2), (7, 2, 1, 2), (11, 2))  # of the lines of one subject: dashes and gaps, in pixels
REFERENCE_PATTERN = (5, 3)


@dataclass(frozen=True)
class Style:
    color: int
    shape: int  # of the marker
    hollow: bool = False
    pattern: tuple[int, ...] = ()


def filled(color: int) -> Style:
    return Style(color, shape=color)


def hollow(color: int) -> Style:
    return Style(color, shape=color, hollow=True)


# There are more methods than colors that the eye tells apart. Those that share one are seldom compared.
METHOD_STYLES = {
    "saw": ("self-avoiding walks", filled(0)),
    "unfolding": ("unfolding", filled(1)),
    "pca": ("PCA", hollow(1)),
    "nonbacktracking": ("non-backtracking walks", filled(2)),
    "power": ("power iteration", hollow(2)),
    "kikuchi": ("Kikuchi", filled(3)),
    "replicated-gradient": ("replicated gradient descent", hollow(3)),
    "truncation": ("truncation", filled(4)),
    "partial-trace": ("partial trace", hollow(4)),
    "color-coding": ("color coding", filled(5)),
    "gradient": ("gradient descent", hollow(5)),
    "amp": ("AMP", filled(6)),
    "mle": ("maximum likelihood", filled(7)),
    "bethe-hessian": ("Bethe Hessian", hollow(7)),
    "sos": ("sum of squares", filled(8)),
    "colorful-nonbacktracking": ("colorful non-backtracking walks", hollow(8)),
    "auto": ("auto (the default)", filled(GRAY)),
    "langevin": ("Langevin dynamics", hollow(GRAY)),
}
_BY_NAME = dict(METHOD_STYLES.values())
REFERENCE = Style(GRAY, shape=GRAY, pattern=REFERENCE_PATTERN)


def name(series: Any) -> str:
    """What the legend calls a series: its subject, and then its label."""
    return ", ".join(filter(None, [_subject(series), series["label"]]))


def styles(panels: Sequence[Sequence[Any]]) -> list[list[Style]]:
    """The style of each series of each panel. Those of one subject share a color, and equal names look alike."""
    everywhere = list(chain(*panels))
    references_are_gray = all(sum(map(_is_a_bare_reference, panel)) <= 1 for panel in panels)
    colored = [series for series in everywhere if not (references_are_gray and _is_a_bare_reference(series))]
    subjects = _subject_styles([_owner(series) for series in colored])
    ranks = _ranks(panels)

    def style(series: Any) -> Style:
        if references_are_gray and _is_a_bare_reference(series):
            return REFERENCE
        first = subjects[_owner(series)]
        k = ranks[name(series), series["dashed"]]
        if series["dashed"]:  # it has no markers, so that a second one needs longer dashes
            dash, gap = REFERENCE_PATTERN
            return replace(first, pattern=(dash * (k + 1), gap))
        return replace(first, shape=(first.shape + k) % len(MARKERS), pattern=PATTERNS[k % len(PATTERNS)])

    return [[style(series) for series in panel] for panel in panels]


def _ranks(panels: Sequence[Sequence[Any]]) -> dict[tuple[str, bool], int]:
    """For each name, dashed or not, the least number that no like series of its subject has in a panel with it."""
    siblings: dict[tuple[str, bool], set[str]] = defaultdict(set)
    for panel in panels:
        for series in panel:
            alike = {name(other) for other in panel if _owner(other) == _owner(series)}
            siblings[name(series), series["dashed"]] |= alike
    ranks: dict[tuple[str, bool], int] = {}
    for (own, dashed), others in siblings.items():
        taken = {ranks.get((other, dashed)) for other in others}
        ranks[own, dashed] = next(k for k in count() if k not in taken)
    return ranks


def _subject(series: Any) -> str:
    subject = series.get("subject", "")  # optional in results.json
    return METHOD_STYLES[subject][0] if subject in METHOD_STYLES else subject


def _owner(series: Any) -> str:
    """Whose color the series has."""
    return _subject(series) or series["label"]


def _is_a_bare_reference(series: Any) -> bool:
    return series["dashed"] and not _subject(series)


def _subject_styles(subjects: list[str]) -> dict[str, Style]:
    """A method's own style, and for anything else one that no method of the figure has, in a free color if any is."""
    methods = {subject: _BY_NAME[subject] for subject in subjects if subject in _BY_NAME}
    taken = {GRAY, *(style.color for style in methods.values())}  # gray is for reference lines
    every = [kind(color) for kind in (filled, hollow) for color in range(len(COLORS))]
    free = sorted((style for style in every if style not in methods.values()), key=lambda style: style.color in taken)
    others = dict.fromkeys(subject for subject in subjects if subject not in methods)
    return methods | dict(zip(others, cycle(free), strict=False))
