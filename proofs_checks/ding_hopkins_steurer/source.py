"""The paper: its citation, its parts, what no claim covers, and the families that the report draws."""

import estimators as est
from verify.harness import Atlas, Source

NOT_COVERED = (
    "The proofs as arguments. Their displayed counts, identities and bounds are tested on finite ranges; "
    "the reasoning between them is not formalized.",
    r"Impossibility below the threshold: that no estimator correlates with the spike under Gaussian noise when "
    r"$\lambda \sqrt{n} < 1$, and that the top eigenvector is optimal above it. The paper cites these (Section 1).",
    "The cited theorems in their full generality: rounding (Theorem 1.6), the top eigenvalue (Theorem A.7), "
    "and the concentration and net bounds behind Lemma B.23. "
    "They are tested only on the instances that their claims describe.",
    r"Computational hardness: the belief that polynomial time needs $\lambda$ of order $n^{-p/4}$, the lower bounds "
    "that the paper cites for it, and the guarantees of the other algorithms that it cites.",
    r"The subexponential algorithms at scale. Theorem 1.4 lets the width grow as a power of $n$; there only formulas "
    "can be evaluated, and the estimators are run at small widths.",
    "The paper's side remarks: that Theorem 1.3 extends to a fixed spike (footnote 2), that the noise of Example A.5 "
    "has a simple special-purpose estimator (footnote 3), that weak recovery can be defined equivalently in "
    "probability (after Definitions B.2 and C.2), and that the power method gives a running time of "
    r"$n^{p + o(1)}$ (after Lemma C.13).",
    "The remark that, in experiments, even 1-step non-backtracking walks are comparable with self-avoiding ones "
    "(Section 1.2). Only the comparisons of Figure 2 are rerun.",
    r"The paper's open questions: the best dependence on $\delta$ in Theorem 1.2, the number of moments that strong "
    "recovery needs, recovery below the threshold without bounded moments, and a guarantee for non-backtracking walks.",
    "The literature on stochastic block models and sparse random graphs, from which the paper takes its motivation.",
)

ATLAS = Atlas(
    pairs={
        "Pairs of self-avoiding walks of length 3": est.walk(3),
        "Pairs of self-avoiding walks of length 4": est.walk(4),
    },
    templates={
        r"Definition 3.1: $p = 3$, $\ell = 3$, $v = 1$": est.tensor_recovery(order=3, length=3, width=1),
        r"Definition B.13: $p = 3$, $\ell = 2$, $v = 3$": est.tensor_recovery(order=3, length=2, width=3),
        r"Definition C.9: $p = 4$, $\ell = 2$, $v = 1$": est.tensor_recovery(order=4, length=2, width=1),
        r"Definition B.5: $p = 3$, $\ell = 2$, $v = 1$": est.tensor_detection(order=3, length=2, width=1),
        r"Definition B.5: $p = 3$, $\ell = 3$, $v = 1$": est.tensor_detection(order=3, length=3, width=1),
        r"Definition C.5: $p = 4$, $\ell = 3$, $v = 1$": est.tensor_detection(order=4, length=3, width=1),
    },
    legend=r"A hypergraph has order $p$, length $\ell$ and width $v$.",
)

SOURCE = Source(
    "Ding, Hopkins and Steurer, “Estimating Rank-One Spikes from Heavy-Tailed Noise via Self-Avoiding Walks”",
    parts=("Matrices", "Tensors"),
    not_covered=NOT_COVERED,
    atlas=ATLAS,
    caveat="The verdicts concern the texts as extracted from their PDFs: please confirm each erratum against the PDF.",
    paraphrased=True,
)
