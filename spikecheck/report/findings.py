"""What a run found, gathered across its claims: the answers on the report's first screen."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import networkx as nx

from verify.harness.verdicts import is_bad

from .. import sources
from ..formats import migrated
from .curves import Plain
from .prose import pieces
from .wording import counted, listed, named

VERDICTS = ("proved", "holds", "consistent", "corrected", "unchecked", "inconclusive", "failed")
_COVERS = ("whole", "main", "part")
_CERTIFIED = "A certificate covers each whole statement, for every value of every parameter."
_MOST_NAMED = 3  # claims in the opening question, which should fit on a line


@dataclass(frozen=True)
class Correction:
    """An erratum, with the claim that it belongs to and its number in the report and in the letter."""

    number: int
    anchor: str
    claim: Plain
    erratum: Plain

    @property
    def confirmed(self) -> bool:
        """Whether this run both refuted the printed form and passed the corrected one."""
        return (self.erratum["refutation"]["status"], self.erratum["repair"]["status"]) == ("failed", "passed")


@dataclass(frozen=True)
class Remark:
    """A reading, or a part of a statement that is not tested, with the claim that it belongs to."""

    anchor: str
    claim: Plain
    text: Plain


@dataclass(frozen=True)
class Answer:
    verdict: str  # whose color it takes
    headline: str
    detail: str


class Findings:
    """Those on the texts; or with `own`, the findings that stand apart from them."""

    def __init__(self, results: Plain, *, own: bool = False) -> None:
        results = migrated(results)
        self._results = results
        self.are_own = own
        self.whole_run: dict[str, Plain] = {claim["id"]: claim for claim in results["claims"]}
        apart = sources.own_findings(results)
        self.claims = {name: claim for name, claim in self.whole_run.items() if (name in apart) == own}
        self.built_in = not results.get("claims_file")
        self.totals = Counter(claim["verdict"] for claim in self.claims.values())
        self.main = [claim for claim in self.claims.values() if claim["main"]]
        self.bad = [claim for claim in self.claims.values() if is_bad(claim)]
        self.citations = list(dict.fromkeys(claim["source"] for claim in self.claims.values() if claim["source"]))
        self.evidence = [(claim, evidence) for claim in self.claims.values() for evidence in claim["evidence"]]
        errata = [(claim, k, e) for claim in self.claims.values() for k, e in enumerate(claim["errata"], 1)]
        errata.sort(key=lambda item: _rank(erratum=item[2]))
        self.corrections = [
            Correction(number, f"{claim['id']}:erratum-{k}", claim, erratum)
            for number, (claim, k, erratum) in enumerate(errata, 1)
        ]

    def readings(self, claim: Plain | None = None) -> list[Remark]:
        """Those of one claim, or of all."""
        return self._remarks("readings", "reading", claim)

    def untested(self, claim: Plain | None = None) -> list[Remark]:
        """What is illustrated and not tested, in one claim or in all."""
        return self._remarks("untested", "untested", claim)

    def _remarks(self, field: str, name: str, claim: Plain | None) -> list[Remark]:
        return [
            Remark(f"{owner['id']}:{name}-{k}", owner, text)
            for owner in ([claim] if claim else self.claims.values())
            for k, text in enumerate(owner[field], 1)
        ]

    @staticmethod
    def proofs(claim: Plain) -> list[Plain]:
        """Its certified proofs, those that cover most first. If one of its checks has failed, none is vouched for."""
        found = [e for e in claim["evidence"] if e["kind"] == "proof" and e["passed"] and not is_bad(claim)]
        return sorted(found, key=lambda e: _COVERS.index(e["covers"]))

    def covered(self, claim: Plain) -> str:
        """How much of the claim is proved: "whole", "main", "part", or nothing."""
        return next((e["covers"] for e in self.proofs(claim)), "")

    def proved(self) -> str:
        """The answer to "What is proved?"."""
        counts = Counter(map(self.covered, self.claims.values()))
        outright = self.totals["proved"]
        if mended := counts["whole"] - outright:
            return f"{outright} of {counted(len(self.claims), 'claim')} proved outright, and {mended} as corrected."
        if outright:
            return f"{outright} of {counted(len(self.claims), 'claim')} proved outright."
        return "No claim outright." if counts["main"] or counts["part"] else "Nothing here is a proof."

    def verdicts_of(self, selection: str = "") -> str:
        """The verdicts of a selection, or of all claims, after a colon: they tie its size to the totals."""
        names = self.selections[selection] if selection else self.claims
        counts = Counter(self.claims[name]["verdict"] for name in names)
        words = [f"{counts[v]} {'hold' if v == 'holds' and counts[v] > 1 else v}" for v in VERDICTS if counts[v]]
        return f": {listed(words)}"

    def formulas(self, claim: Plain) -> list[Plain]:
        """The functions and constants that the claim's code names."""
        return [self._results["formulas"][number] for number in claim["formulas"]]

    def is_paraphrase(self, claim: Plain, text: str) -> bool:
        """Whether this account of the claim's source has words that are the suite's own."""
        has_words = any(mode == "text" and any(map(str.isalpha, piece)) for mode, piece in pieces(text))
        return has_words and self.sources.get(claim["source"], {}).get("paraphrased", False)

    def attribution(self, claim: Plain, text: str) -> str:
        """The heading of a passage that is corrected or read."""
        if not claim["printed"]:
            return "As supplied here"
        return "The text, paraphrased" if self.is_paraphrase(claim, text) else "As printed"

    @cached_property
    def sources(self) -> dict[str, Plain]:
        """By citation, the sources of which more than that is known."""
        apart = {self.whole_run[name]["source"] for name in sources.own_findings(self._results)}
        known = sources.recorded(self._results)
        return {source["citation"]: source for source in known if (source["citation"] in apart) == self.are_own}

    @property
    def caveats(self) -> list[str]:
        return list(dict.fromkeys(source["caveat"] for source in self.sources.values() if source["caveat"]))

    @property
    def atlases(self) -> dict[str, Plain]:
        return {citation: source["atlas"] for citation, source in self.sources.items() if source["atlas"]}

    @property
    def not_covered(self) -> dict[str, list[str]]:
        """The topics by citation; or under "", if the run does not say whose they are."""
        topics = {citation: source["not_covered"] for citation, source in self.sources.items() if source["not_covered"]}
        if not topics and not self.are_own and self._results.get("not_covered"):
            return {"": self._results["not_covered"]}
        return topics

    @cached_property
    def parts(self) -> dict[str, list[Plain]]:
        """The claims under their headings, which stand in the order that their source gives them."""
        parts: dict[str, list[Plain]] = {}
        for claim in self.claims.values():
            citation = claim["source"]
            for part in self.sources.get(citation, {}).get("parts", ()):
                parts.setdefault(self._heading(citation, part), [])
            parts.setdefault(self._heading(citation, claim["part"]), []).append(claim)
        return {heading: claims for heading, claims in parts.items() if claims}

    def _heading(self, citation: str, part: str) -> str:
        """The part's name; with its source, if another source has a part of that name."""
        others = [source for source in self.sources.values() if source["citation"] != citation]
        if citation and any(part in source["parts"] for source in others):
            return f"{citation}: {part}"
        return part

    @cached_property
    def graph(self) -> nx.DiGraph:
        """An arrow from each claim to those that use it. Claims outside the run are nodes too."""
        graph = nx.DiGraph()
        graph.add_nodes_from(self.whole_run)
        graph.add_edges_from((used, name) for name, claim in self.whole_run.items() for used in claim["depends"])
        return graph

    def supports(self, claim: Plain) -> list[Plain]:
        """The claims of this run that `claim` rests on, directly or not."""
        names = nx.ancestors(self.graph, claim["id"])
        return [other for name, other in self.whole_run.items() if name in names]

    def users(self, claim: Plain) -> list[Plain]:
        return [self.whole_run[name] for name in self.graph[claim["id"]]]

    def absent(self, claim: Plain) -> list[str]:
        """What `claim` rests on that this run left out."""
        return sorted(nx.ancestors(self.graph, claim["id"]) - self.whole_run.keys())

    def reached(self, claim: Plain) -> list[Plain]:
        """The main theorems that rest on `claim`."""
        names = nx.descendants(self.graph, claim["id"])
        return [theorem for theorem in self.main if theorem["id"] in names]

    def errata(self, kind: str = "", where: str = "", among: list[Plain] | None = None) -> list[Correction]:
        names = self.claims if among is None else {claim["id"] for claim in among}
        return [
            c
            for c in self.corrections
            if c.claim["id"] in names and kind in ("", c.erratum["kind"]) and where in ("", c.erratum["where"])
        ]

    def upstream(self, kind: str) -> list[Correction]:
        """The errata in the main theorems and in what they rest on."""
        return [c for c in self.errata(kind) if c.claim["main"] or self.reached(c.claim)]

    def question(self) -> str:
        """What `standing` answers. A small selection is named, so that it does not speak for its whole source."""
        names = [named(claim) for claim in self.main or self.claims.values()]
        if len(names) <= _MOST_NAMED:
            return f"{'Does' if len(names) == 1 else 'Do'} {listed(names)} stand?"
        return "Do the main theorems stand?" if self.main else "Do these claims stand?"

    def standing(self) -> Answer:
        """Whether the main theorems stand; in a run without any, whether its claims do. Any failure is the headline."""
        answer, failed = self._standing_alone(), self.totals["failed"]
        if not failed or answer.verdict == "failed":
            return answer
        apart = f"No main theorem rests on {'it' if failed == 1 else 'them'}. As for those theorems:"
        detail = f"{apart} {answer.detail[0].lower()}{answer.detail[1:]}"
        return Answer("failed", f"Not refuted, but {counted(failed, 'other claim')} failed.", detail)

    def _standing_alone(self) -> Answer:
        asked = self.main or list(self.claims.values())
        below = list({other["id"]: other for claim in asked for other in self.supports(claim)}.values())
        own, used = Counter(claim["verdict"] for claim in asked), Counter(claim["verdict"] for claim in below)
        total = len(asked)
        asymptotic = len([claim for claim in asked if self.is_asymptotic(claim)])
        if refuted := sum(map(_is_refuted, asked)):
            return Answer("failed", "Refuted.", f"For {refuted} of {total}, a check failed, with a counterexample.")
        if own["failed"]:
            return Answer("failed", "Not shown.", f"For {own['failed']} of {total}, a check failed or crashed.")
        if used["failed"]:
            return Answer("failed", "In doubt.", f"The proofs use {counted(used['failed'], 'claim')} that failed.")
        if undecided := own["inconclusive"] + own["unchecked"]:
            return Answer("inconclusive", "Undecided.", f"{undecided} of {total} could not be decided.")
        if undecided := used["inconclusive"] + used["unchecked"]:
            return Answer("inconclusive", "Undecided.", f"The proofs use {counted(undecided, 'undecided claim')}.")
        misstated = self.errata("substantive", "statement", asked)
        repairs = [c for c in self.errata("substantive", among=asked + below) if c not in misstated]
        absent = {name for claim in asked for name in self.absent(claim)}
        amended = own["corrected"] or repairs
        how = "" if misstated else ", for typos only"
        facts = [
            (own["corrected"], f"The printed statement needs correcting in {own['corrected']} of {total}{how}."),
            (repairs, f"The proofs need {counted(len(repairs), 'substantive correction')}{_places(repairs)}."),
            (used["corrected"], f"The proofs use {counted(used['corrected'], 'claim')} in a corrected form."),
            (amended, "The corrected forms pass every check."),
            (not amended, "Each check passes on its stated range."),
            (asymptotic, f"{_share(asymptotic, total)} asymptotic, which a finite check can support but not confirm."),
            (absent, f"This run leaves out {counted(len(absent), 'claim')} that the proofs use."),
        ]
        detail = " ".join(text for applies, text in facts if applies)
        if amended:
            return Answer("corrected", "Yes, with corrections, as far as checked.", detail)
        if own["proved"] == total:
            return Answer("proved", "Yes, it is proved." if total == 1 else "Yes, they are proved.", _CERTIFIED)
        if asymptotic:
            return Answer("consistent", "Consistent with every check.", detail)
        return Answer("holds", "Yes, on the ranges checked.", detail)

    def corrected(self) -> str:
        """The answer to "What needed correcting?". A failure is not yet an erratum, but it comes first."""
        counts = {
            "failed claim": self.totals["failed"],
            "substantive point": len(self.errata("substantive")),
            "typo": len(self.errata("typo")),
        }
        found = [counted(count, kind) for kind, count in counts.items() if count]
        return f"{listed(found)}." if found else "No erratum was found."

    @cached_property
    def selections(self) -> dict[str, list[str]]:
        """The ids of the claims that each of the page's filters selects."""
        names = (
            *VERDICTS,
            *(f"proof-{covers}" for covers in _COVERS),
            "main",
            "substantive",
            "typo",
            "reading",
            "asymptotic",
            "untested",
            "unprinted",
        )
        return {name: [key for key, claim in self.claims.items() if name in self.tags(claim)] for name in names}

    def is_asymptotic(self, claim: Plain) -> bool:
        """Whether it is asymptotic and unproved, so that checks can only support it."""
        return claim["asymptotic"] and self.covered(claim) != "whole"

    def tags(self, claim: Plain) -> list[str]:
        flags = {
            "main": claim["main"],
            f"proof-{self.covered(claim)}": self.covered(claim),
            "asymptotic": self.is_asymptotic(claim),
            "unprinted": not claim["printed"],
            "reading": claim["readings"],
            "untested": claim["untested"],
        }
        return [claim["verdict"], *filter(flags.get, flags), *(erratum["kind"] for erratum in claim["errata"])]


def _rank(erratum: Plain) -> tuple[bool, bool, bool]:
    """Substantive points come before typos; within each, statements before proofs, and harmless ones last."""
    return erratum["kind"] != "substantive", erratum["where"] != "statement", erratum["harmless"]


def _places(repairs: list[Correction]) -> str:
    """Where the repairs of proofs stand, if some are in statements: the table of errata counts those apart."""
    stated = len([c for c in repairs if c.erratum["where"] == "statement"])
    return f" ({stated} in the statement of a claim that they use)" if stated else ""


def _share(count: int, total: int) -> str:
    if count == total:
        return "It is" if total == 1 else "All are"
    return f"{count} of {total} {'is' if count == 1 else 'are'}"


def _is_refuted(claim: Plain) -> bool:
    """Whether the proof of its whole statement met a counterexample. Any other check may fail by a fault of its own."""
    failures = (e for e in claim["evidence"] if e["status"] == "failed" and e["counterexample"])
    return claim["verdict"] == "failed" and any(e["kind"] == "proof" and e["covers"] == "whole" for e in failures)
