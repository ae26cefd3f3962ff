"""The errata of a run as Markdown or LaTeX, for a referee's letter."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from . import tex
from .curves import Plain
from .findings import Correction, Findings
from .prose import indices, pieces
from .sentences import extent, outcome, title
from .wording import authors, counted, listed, place, standing

_GROUPS = {"substantive": "Substantive points", "typo": "Typos"}
_PREAMBLE = r"""\documentclass[11pt]{article}
\usepackage{amsmath,amssymb}
\usepackage[margin=1in]{geometry}
\setlength{\parindent}{0pt}
\setlength{\parskip}{0.5em}
\begin{document}
\raggedright"""


@dataclass(frozen=True)
class _Field:
    name: str
    text: str
    literal: bool = False  # computed text, in which a dollar is a dollar


def errata_markdown(results: Plain) -> str:
    """The errata, substantive ones first, numbered as in the report. Formulas stand between dollars."""
    findings = Findings(results)
    lines = ["# Errata", *(f"\n{_markdown(text)}" for text in _opening(results, findings))]
    for kind, group in _GROUPS.items():
        if corrections := findings.errata(kind):
            lines.append(f"\n## {group}")
        for correction in corrections:
            lines.append(f"\n### {correction.number}. {_markdown(_heading(correction, findings))}\n")
            lines += [
                f"- **{field.name}.** {_escaped(field.text) if field.literal else _markdown(field.text)}"
                for field in _fields(correction, findings)
            ]
    return "\n".join(lines) + "\n"


def errata_latex(results: Plain) -> str:
    """The same as a LaTeX document. Its body needs only amsmath and amssymb, so it can be pasted into a letter."""
    findings = Findings(results)
    lines = [_PREAMBLE, r"\section*{Errata}", *(f"\n{tex.prose(text)}" for text in _opening(results, findings))]
    for kind, group in _GROUPS.items():
        if corrections := findings.errata(kind):
            lines.append(f"\n\\subsection*{{{group}}}")
        for correction in corrections:
            lines.append(f"\n\\subsubsection*{{{correction.number}. {tex.prose(_heading(correction, findings))}}}")
            lines.append(r"\begin{description}\setlength{\itemsep}{0pt}")
            lines += [
                rf"\item[{field.name}.] {tex.literal(field.text) if field.literal else tex.prose(field.text)}"
                for field in _fields(correction, findings)
            ]
            lines.append(r"\end{description}")
    return "\n".join([*lines, r"\end{document}"]) + "\n"


def _opening(results: Plain, findings: Findings) -> Iterator[str]:
    sources = f" of {listed(findings.citations)}" if findings.citations else ""
    yield (
        f"spikecheck examined {counted(len(findings.claims), 'claim')}{sources} "
        f"(seed {results['seed']}, {results['profile']} profile). "
        f"{'It found ' if findings.corrections else ''}{findings.corrected()}"
    )
    if findings.main:
        answer = findings.standing()
        yield f"{findings.question()} {answer.headline} {answer.detail}"
    if findings.bad:
        yield f"Failed or inconclusive in this run: {listed([claim['id'] for claim in findings.bad])}."
    if readings := findings.readings():
        yield f"The checks rest on {counted(len(readings), 'reading')} of the text, which the report lists."
    if findings.corrections:
        yield from findings.caveats


def _heading(correction: Correction, findings: Findings) -> str:
    claim = correction.claim
    heading = f"{place(claim, correction.erratum)}, {standing(correction.erratum)}"
    if claim["source"] and len(findings.citations) > 1:
        return f"{authors(claim['source'])}: {heading}"
    return heading


def _fields(correction: Correction, findings: Findings) -> Iterator[_Field]:
    erratum = correction.erratum
    if not correction.confirmed:
        yield _Field("Not confirmed", "This run did not both refute the printed form and pass the corrected one.")
    yield _Field(findings.attribution(correction.claim, erratum["printed"]), erratum["printed"])
    yield _Field("Suggested", erratum["corrected"])
    if erratum.get("symbols"):
        yield _Field("Notation", erratum["symbols"])
    if found := erratum["counterexample"]:
        if "sides" not in found:
            yield _Field("Failing check", title(erratum["refutation"]))
        yield _Field("Counterexample", outcome(found, curve=erratum["refutation"]["curve"]))
    if correction.confirmed:
        yield _Field("Correction", f"It passes its check ({extent(erratum['repair'])}).")
    yield _Field("Effect", erratum["effect"])
    yield _Field("To rerun", correction.claim["command"], literal=True)


def _markdown(text: str) -> str:
    written = []
    for mode, piece in pieces(text):
        if mode == "text":
            written.append(_label(piece))
            continue
        # With these spaces a renderer that knows no mathematics finds no tag and no link in a formula.
        formula = re.sub(r"(<|\](?=\())\s*", r"\1 ", " ".join(piece.split())).strip()
        dollars = "$$" if mode == "display" else "$"
        written.append(f"{dollars}{formula}{dollars}")
    return "".join(written)


def _label(text: str) -> str:
    """Plain text, in which a lone letter with an index, such as k_t, becomes a formula."""
    written = [""]
    for run, low in indices(text):
        if low and written[-1][-1:].isalpha():
            written[-1] = f"{written[-1][:-1]}${written[-1][-1]}_{{{_escaped(run)}}}$"
        else:
            written.append(_escaped(run))
    return "".join(written)


def _escaped(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<&$~#])", r"\\\1", re.sub(r"\s+", " ", text))
