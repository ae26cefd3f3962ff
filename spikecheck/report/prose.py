"""Texts of claims: plain prose with $mathematics$ and $$displayed mathematics$$."""

import re
from collections.abc import Iterator
from typing import Literal

Mode = Literal["text", "inline", "display"]

# A dollar before a digit closes nothing, so that "$5 or $6" stays text.
_FORMULA = re.compile(r"\\\$|\$\$((?:\\.|[^$\\])+)\$\$|\$((?:\\.|[^$\\])+)\$(?!\d)", re.DOTALL)
_POWER = re.compile(r"(?<=[\w)|‖∞])\^(?:\(((?:[^()]|\((?:[^()]|\([^()]*\))*\))+)\)|(-?\d+(?:\.\d+)?|[^\W\d_]\b))")


def pieces(text: str) -> Iterator[tuple[Mode, str]]:
    """The runs of prose and the formulas, in order. A backslash makes a dollar literal."""
    start = 0
    for match in _FORMULA.finditer(text):
        if match[1] or match[2]:
            yield "text", text[start : match.start()].replace(r"\$", "$")
            yield ("display", match[1]) if match[1] else ("inline", match[2])
            start = match.end()
    yield "text", text[start:].replace(r"\$", "$")


def powers(text: str) -> Iterator[tuple[str, bool]]:
    """The runs of a plain label such as "λ n^(3/4)", each with whether it is an exponent."""
    start = 0
    for match in _POWER.finditer(text):
        yield text[start : match.start()], False
        yield (match[1] or match[2]).replace("-", "−"), True
        start = match.end()
    yield text[start:], False
