"""The report: one HTML file that needs nothing else."""

import shlex
from collections import Counter
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined

from verify.harness.sampling import CLAIM_FALSE_ALARM

from . import atlas, charts, curves, graph, quantities, sentences, styles, wording
from .curves import Plain
from .findings import VERDICTS, Findings
from .listing import Support, highlighted, summary
from .mathml import label, rich, typeset
from .terms import MEANINGS, terms


def render(results: Plain) -> str:
    """The page for the contents of a results.json. The same results always give the same text."""
    findings, own = Findings(results), Findings(results, own=True)
    support = Support(formula for claim in findings.whole_run.values() for formula in findings.formulas(claim))
    return _environment().get_template("page.html").render(run=results, found=findings, own=own, support=support)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        rich=rich,
        typeset=typeset,
        label=label,
        highlighted=highlighted,
        summary=summary,
        shape_plate=atlas.shape_plate,
        template_plate=atlas.template_plate,
        counted=wording.counted,
        value=quantities.value,
        named=wording.named,
        place=wording.place,
        standing=wording.standing,
        case=lambda values: typeset(quantities.case(values)),
        outcome=lambda *found, **how: typeset(sentences.outcome(*found, **how)),
        extent=lambda evidence: typeset(sentences.extent(evidence)),
        titled=lambda evidence: typeset(sentences.title(evidence)),
        cell=_cell,
    )
    environment.globals.update(
        VERDICTS=VERDICTS,
        MEANINGS=MEANINGS,
        terms=terms,
        COLORS=styles.COLORS,
        FALSE_ALARM=CLAIM_FALSE_ALARM,
        reproduction=_reproduction,
        charts=charts,
        curves=curves.curves,
        remark=curves.remark,
        legends=_legends,
        drawing=graph.drawing,
        settable=_settable,
        fuzzed=_fuzzed,
    )
    return environment


def _cell(item: object) -> object:
    if item is None:
        return ""
    if isinstance(item, str) and "$" in item:
        return rich(item)
    return typeset(quantities.value(item, digits=6))


def _legends(panels: list[list[curves.Curve]]) -> tuple[list[curves.Curve], list[list[curves.Curve]]]:
    """The legend of a whole figure, and those of its panels: one or the other is empty."""
    labeled = [[curve for curve in panel if curve.label] for panel in panels]
    if curves.share_a_legend(panels):
        return list({curve.label: curve for panel in labeled for curve in panel}.values()), [[] for _ in panels]
    return [], labeled


def _settable(claim: Plain) -> list[tuple[str, str]]:
    """Each parameter, with its value as `--set` takes it."""
    lists = {name: item if isinstance(item, list) else [item] for name, item in claim["parameters"].items()}
    return [(name, shlex.quote(",".join(map(str, items)))) for name, items in lists.items()]


def _reproduction(results: Plain) -> str:
    claims = ["--claims", results["claims_file"]] if results.get("claims_file") else []
    return shlex.join(["spikecheck", "reproduce", "results.json", *claims])


def _fuzzed(findings: Findings) -> tuple[list[tuple[Plain, Plain]], list[tuple[Plain, Plain]], Counter[str]]:
    """The fuzzed checks, the fuzzed controls, and the checks' cases by kind."""
    checks = [(claim, e) for claim, e in findings.evidence if e["kind"] == "fuzz"]
    controls = [(claim, e) for claim, e in findings.evidence if e["method"] == "fuzz"]
    return checks, controls, sum((Counter(e["counts"]) for _, e in checks), Counter())
