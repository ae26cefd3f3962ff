"""What no claim covers: results that the sources only cite, and remarks with no finite form."""

NOT_COVERED = (
    "The proofs as arguments. Their displayed counts, identities and bounds are tested on finite ranges; "
    "the reasoning between them is not formalized.",
    r"Impossibility below the threshold: that no estimator correlates with the spike under Gaussian noise when "
    r"$\lambda \sqrt{n} < 1$, and that the top eigenvector is optimal above it. The paper cites these (Section 1).",
    "The cited theorems in their full generality: rounding (Theorem 1.6), the top eigenvalue (Theorem A.7), "
    "the matrix Chernoff bound of the slides, and the concentration and net bounds behind Lemma B.23. "
    "They are tested only on the instances that their claims describe.",
    r"Computational hardness: the belief that polynomial time needs $\lambda$ of order $n^{-p/4}$, the sum-of-squares "
    "lower bounds that both sources cite, and the conjecture that low-degree polynomials predict running time. "
    "The low-degree ratio is computed, but what it implies for algorithms cannot be.",
    "The guarantees of other algorithms that the sources cite: subexponential sum-of-squares methods, sum-of-squares "
    "above degree 4, the statistical optimality of maximum likelihood, and the limits of local methods. "
    r"Thresholds measured at small $n$ illustrate some of them and establish none.",
    r"The subexponential algorithms at scale. Theorem 1.4 and the Kikuchi hierarchy let the width or the level grow "
    r"as a power of $n$; there only formulas can be evaluated, and the estimators are run at small widths and levels.",
    "The paper's side remarks: that Theorem 1.3 extends to a fixed spike (footnote 2), that the noise of Example A.5 "
    "has a simple special-purpose estimator (footnote 3), that weak recovery can be defined equivalently in "
    "probability (after Definitions B.2 and C.2), and that the power method gives a running time of "
    r"$n^{p + o(1)}$ (after Lemma C.13).",
    r"The paper's open questions: the best dependence on $\delta$ in Theorem 1.2, the number of moments that strong "
    "recovery needs, recovery below the threshold without bounded moments, and a guarantee for non-backtracking walks.",
    "The literature on stochastic block models and sparse random graphs, from which the paper takes its motivation.",
    "The derivation of the Kikuchi Hessian from Kikuchi's free energy over regions. What is checked is the Hessian of "
    r"the Bethe free energy on the graph of $\ell$-sets, and not the reduction of the one to the other.",
    "The slides' survey: planted clique and other statistical-computational gaps, the optimality of belief propagation "
    "and its failure at soft thresholds, the generalized belief propagation of Yedidia, Freeman and Weiss, the "
    "quantum algorithm of Hastings, and whether statistical physics and sum-of-squares can be unified.",
)
