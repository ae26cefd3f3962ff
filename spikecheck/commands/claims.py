"""verify, list, reproduce, certify, errata and fuzz."""

from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from .options import ClaimsFile, Ids, Jobs, Scheduler, Seed, Settings, assignments

ResultsFile = Annotated[Path, typer.Argument(metavar="RESULTS.json", help="Written by `spikecheck verify`.")]
ReportFolder = Annotated[
    Path | None,
    typer.Option(
        metavar="DIR",
        help="Gets index.html, results.json and certificates/. By default reports/latest, or a folder beside it if "
        "that would replace the report of a different run.",
    ),
]


def verify(
    ids: Ids = None,
    profile: Annotated[Literal["quick", "full"], typer.Option(help="How far each check goes.")] = "quick",
    settings: Settings = None,
    seed: Seed = 0,
    jobs: Jobs = None,
    out: ReportFolder = None,
    claims: ClaimsFile = None,
    scheduler: Scheduler = None,
) -> None:
    """Decide the claims and write the report."""
    from verify.harness.verdicts import Run

    from .. import folders, runs, sources
    from ..files.output import prepare

    run = Run(seed=seed, profile=profile, settings=assignments(settings), claims_file=str(claims) if claims else None)
    chosen = runs.select(ids, run)
    described = sources.described(chosen)  # before the work, since an atlas may be refused
    request = folders.Request(run, [claim.id for claim in chosen] if ids else None)
    with folders.reserved(request, out) as folder:
        prepare(folder / folders.RESULTS, folder / folders.PAGE)
        document = runs.execute(chosen, run, jobs, scheduler) | {"sources": described}
        if out is None and not request.may_replace(folder):
            print(f"The report of a different run has moved from {folder} to {folders.set_aside(folder)}\n")
        folders.write(document, folder)
    for result in document["claims"]:
        corrections = f"  errata: {len(result['errata'])}" if result["errata"] else ""
        is_proved = any(e["covers"] == "whole" and e["passed"] for e in result["evidence"])
        corrections += ", and proved as corrected" if is_proved and result["verdict"] == "corrected" else ""
        print(f"{result['id']:22} {result['verdict']:13}{result['seconds']:7.1f} s{corrections}")
    _conclude(document, f"The report is {folder / folders.PAGE}")


def _conclude(document: dict[str, Any], remark: str = "") -> None:
    from verify.harness.verdicts import explain, is_bad

    from ..sources import own_findings

    bad = [result for result in document["claims"] if is_bad(result)]
    for result in bad:
        print(f"\n{explain(result)}")
    apart = own_findings(document)
    totals = _totals([result for result in document["claims"] if result["id"] not in apart])
    if own := [result for result in document["claims"] if result["id"] in apart]:
        totals += f" (own findings: {_totals(own)})"
    print(f"\n{totals} in {document['seconds']:.0f} s. {remark}".rstrip())
    raise typer.Exit(1 if bad else 0)


def _totals(results: list[dict[str, Any]]) -> str:
    counts = Counter(result["verdict"] for result in results)
    return ", ".join(f"{count} {verdict}" for verdict, count in counts.most_common())


def list_claims(ids: Ids = None, claims: ClaimsFile = None) -> None:
    """List the claims, with the parameters that --set can replace; for those named, with the defaults."""
    from verify.harness.verdicts import Run

    from .. import runs

    for claim in runs.select(ids, Run(claims_file=str(claims) if claims else None)):
        defaults = [f"{name}={_as_set(value)}" if ids else name for name, value in claim.defaults.items()]
        print(f"{claim.id:22} {claim.title}" + (f"  [{(' ' if ids else ', ').join(defaults)}]" if defaults else ""))


def _as_set(value: Any) -> str:
    return ",".join(map(str, value)) if isinstance(value, tuple) else str(value)


def reproduce(file: ResultsFile, jobs: Jobs = None, claims: ClaimsFile = None, scheduler: Scheduler = None) -> None:
    """Rerun a recorded run and name every difference."""
    from .. import reproduction, results, runs

    recorded = results.read(file)
    if recorded.get("claims_file") and not claims:  # a results file must not be able to choose code to run
        raise ValueError(f"{file} was made from the claims in {recorded['claims_file']}: pass that file with --claims")
    outdated = "" if claims else reproduction.outdated(recorded)
    if outdated:  # said first, since its settings may no longer apply
        print(outdated, flush=True)
    run = replace(results.run_of(recorded), claims_file=str(claims) if claims else None)
    chosen = runs.select([result["id"] for result in recorded["claims"]], run)
    fresh = runs.execute(chosen, run, jobs, scheduler)
    if outdated:
        changed = reproduction.changed_verdicts(recorded, fresh)
        summary = f"Not reproduced: only the verdicts can be compared, and {len(changed)} of {len(chosen)} differ."
        print(*changed, summary, sep="\n")
        raise typer.Exit(1)
    differences = reproduction.differences(recorded, fresh)
    for line in [*reproduction.changes(recorded["environment"], fresh["environment"]), *differences]:
        print(line)
    if differences:
        print(f"Not reproduced. Differences: {len(differences)}.")
        raise typer.Exit(1)
    print(f"Reproduced: {len(chosen)} of {len(chosen)} claims, {reproduction.STANDARD}.")


def certify(file: ResultsFile = Path("reports/latest/results.json")) -> None:
    """Recheck the certificates of a run's proofs, without the code that found them."""
    from .. import certification, results

    document = results.read(file)
    with results.blamed(file):
        proofs = certification.proofs(document)
        faults = list(certification.faults(document, file.parent))
    if faults:
        print(*faults, f"Not certified. Faults: {len(faults)}.", sep="\n")
        raise typer.Exit(1)
    suffixes = Counter(Path(name).suffix for name in {name for _, proof in proofs for name in proof["certificates"]})
    files = f"polynomial certificates: {suffixes['.json']}; SMT-LIB files: {suffixes['.smt2']}"
    print(
        f"Certified. Proofs: {len(proofs)}; {files}." if proofs else "This run has no proof, so nothing is certified."
    )


def errata(
    file: ResultsFile,
    format: Annotated[
        Literal["markdown", "latex"] | None, typer.Option(help="By default Markdown, or LaTeX if --out ends in .tex.")
    ] = None,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Write here instead of printing.")] = None,
) -> None:
    """Export the errata of a run, for a referee's letter."""
    from .. import report, results
    from ..files.output import prepare, write_text

    latex = format == "latex" or (format is None and out is not None and out.suffix == ".tex")
    document = results.read(file)
    with results.blamed(file):
        text = (report.errata_latex if latex else report.errata_markdown)(document)
    if out:
        prepare(out, keep=file)
        write_text(out, text)
        print(f"Errata written to {out}: {sum(len(result['errata']) for result in document['claims'])}")
    else:
        print(text.rstrip())


def fuzz(
    ids: Ids = None,
    examples: Annotated[int, typer.Option(min=1, help="Cases for each fuzzed check.")] = 500,
    seed: Seed = 0,
    jobs: Jobs = None,
    claims: ClaimsFile = None,
) -> None:
    """Fuzz the claims for longer and print shrunk counterexamples."""
    from verify.harness.verdicts import Run, describe

    from .. import runs

    run = Run(seed, claims_file=str(claims) if claims else None, examples=examples)
    chosen = [claim for claim in runs.select(ids, run) if "examples" in claim.defaults]
    if not chosen:
        raise ValueError("none of these claims is fuzzed: `spikecheck list` shows `examples` beside those that are")
    document = runs.execute(chosen, run, jobs)
    for result in document["claims"]:
        for e in result["evidence"]:
            if "fuzz" in (e["kind"], e["method"]):
                kinds = ", ".join(f"{count} {kind}" for kind, count in e["counts"].items())
                print(f"{result['id']}: {'control: ' if e['method'] else ''}{e['title']}")
                print(f"  {e['status']} after {e['cases']} cases" + (f" ({kinds})" if kinds else ""))
                if e["counterexample"]:
                    print(f"  shrunk counterexample: {describe(e['counterexample'])}")
    _conclude(document)
