"""The words that the first screen defines, so that the page needs no manual."""

import json
import re

from .findings import Findings

MEANINGS = {
    "proved": "certified for every value of every parameter",
    "holds": "passed on a stated range",
    "consistent": "asymptotic; its finite form and its trend agree",
    "corrected": "false as printed, and passed once corrected",
    "unchecked": "listed without a check",
    "inconclusive": "could not be decided",
    "failed": "a check contradicts it, or crashed",
}
_OF_EVERY_RUN = {
    "check": "One test of a claim, on a stated range.",
    "control": "A wrong variant that the same test must reject. It shows that the test can fail.",
}
_OF_SPIKES = {
    "snr": r"The strength of the spike $\lambda xx^\top$ hidden in an $n \times n$ matrix, with $\|x\|^2 = n$: "
    r"$\lambda\sqrt{n}$. Above 1, PCA sees it in Gaussian noise. For a tensor of order $p$ it is $\lambda n^{p/4}$.",
    "overlap": "Of an estimate: its squared cosine with the true $x$, from 0 (unrelated) to 1 (equal up to sign). "
    "Of two walks or hypergraphs: the vertices and edges that they share.",
}


def terms(findings: Findings) -> dict[str, str]:
    """Each word that this run's page uses, with its definition. A user's own claims may mean other things by them."""
    text = json.dumps(list(findings.whole_run.values())) if findings.built_in else ""
    return _OF_EVERY_RUN | {word: meaning for word, meaning in _OF_SPIKES.items() if re.search(rf"\b{word}", text)}
