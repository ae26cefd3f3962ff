"""A small run with every verdict, every kind of evidence, and text that would break a careless page."""

from fractions import Fraction
from math import inf, perm

import pytest

from spikecheck import formats
from verify import harness as h
from verify import strategies
from verify.harness.verdicts import Run, decide

AWKWARD = r"<img src=x.png> </script> & 50% #1 a_b *c* [d](e) {{ f }} $\text{<b>x</b>}$ $a<b>c$ $\frac{1$ " + "w" * 90
LONG = "$" + " + ".join(rf"\lambda^{{{k}}} x_{k}" for k in range(9)) + r" = \left(" + "a + " * 40 + r"b\right)$"


def counting(title, sizes, formula):
    return h.exhaustive(title, h.grid(n=sizes), lambda n: h.equal((n - 2) * (n - 3), formula(n)))


def wrong_count():
    return h.control(counting("Walks that may revisit", [5], lambda n: n**2))


@h.claim("count", title="Möbius counts walks", location="Section 2", finite_form="Counted one by one.")
def count(n=(5, 6)):
    r"""There are $(n-2)_{\ell-1}$ walks."""
    yield h.erratum(
        "proof",
        "typo",
        printed=r"$(n-2)!/(n-\ell+1)!$",
        corrected=r"$(n-2)!/(n-\ell-1)!$",
        effect="None.",
        refutation=counting("The printed count", [5], lambda n: 1),
        repair=counting("The count", n, lambda n: perm(n - 2, 2)),
    )
    yield wrong_count()


@h.claim("bound", title=AWKWARD, statement=f"{AWKWARD} {LONG} ${LONG}$", location=AWKWARD, depends=["count"])
def bound():
    def check(title, factor):
        return h.exhaustive(title, h.grid(n=range(5, 50)), lambda n: h.at_most(perm(n - 2, 2), factor * n**2))

    texts = {"printed": AWKWARD, "corrected": LONG, "effect": AWKWARD}
    yield h.erratum("statement", "substantive", **texts, refutation=check(AWKWARD, 0), repair=check(LONG, 1))
    yield wrong_count()
    yield h.Note(AWKWARD)
    yield h.Reading(printed=AWKWARD, read_as=LONG, because=AWKWARD, location=AWKWARD)
    yield h.Untested(what=AWKWARD, because=AWKWARD)
    yield h.Table(AWKWARD, [AWKWARD, "$n$"], [[AWKWARD, Fraction(1, 3)], [None, [1.5, inf]]])
    series = [h.Series(AWKWARD, [0, 1, 2], [1, inf, 3], [0, 0, 0], [2, 2, 4]), h.Series("none", [], [])]
    panels = [h.Panel(AWKWARD, AWKWARD, AWKWARD, series, log_y=True), h.Panel("Empty", "", "", [])]
    yield h.Figure(AWKWARD, AWKWARD, panels, featured=True)


@h.claim("theorem", depends=["bound"], asymptotic=True, main=True, printed=False, part="Main results")
def theorem(rng):
    def variance(law):
        return sum(a**2 * p for a, p in zip(law.atoms, law.probabilities, strict=True))

    sizes, laws = [10**k for k in range(1, 13)], {"rng": rng, "examples": 10, "law": strategies.finite_laws()}
    yield h.limit("The ratio", lambda n: Fraction(perm(n - 2, 2), n**2), sizes, to=1, within=1e-9)
    yield h.limit("Growth", lambda n: n**40, sizes, to=inf, beyond=1e9)
    yield h.bounded_mean("A coin", rng.random(4000) < 0.5, exact=0.5, wrong=0.25, variant="A biased coin")
    yield h.mean_above("Often heads", rng.random(400) < 0.5, 0.2)
    yield h.fuzz("Laws vary", lambda law: bool(variance(law) > 0), **laws)
    yield h.control(h.fuzz("No law varies", lambda law: h.equal(variance(law), 0), **laws))


@h.claim("crash", depends=["crash", "elsewhere"])
def crash():
    yield counting("A wrong count", [5], lambda n: n)
    yield 1 / 0


@h.claim("section")
def section():
    yield counting("No control", [5], lambda n: 6)


@h.claim("später")
def later():
    pass


SOURCE = {
    "citation": "A text",
    "parts": [],
    "not_covered": ["What is only cited."],
    "caveat": "Please confirm each erratum against the PDF.",
    "paraphrased": False,
    "atlas": None,
}


@pytest.fixture(scope="session")
def report_results():
    claims = [decide(claim, Run()) for claim in (count, bound, crash, section, later, theorem)]
    return {
        "format": formats.FORMAT,
        "seed": 0,
        "profile": "quick",
        "settings": {},
        "claims_file": None,
        "seconds": 1.0,
        "environment": {"spikecheck": "0.1.0", "commit": None, "packages": {"numpy": "2.0"}},
        "not_covered": ["What is only cited."],
        "sources": [SOURCE],
        **formats.pooled(claims),
    }
