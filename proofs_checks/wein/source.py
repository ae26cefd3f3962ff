"""The slides: their citation, and what no claim covers."""

from verify.harness import Source

NOT_COVERED = (
    "The proofs as arguments. The counts, identities and bounds on the slides are proved or tested one by one; "
    "the reasoning between them is not formalized.",
    "The matrix Chernoff bound in its full generality. It is tested only on diagonal and Kikuchi matrices.",
    r"Computational hardness: the belief that polynomial time needs $\lambda$ of order $n^{-p/4}$, the sum-of-squares "
    "lower bounds that the slides cite, and the conjecture that low-degree polynomials predict running time. "
    "The low-degree ratio is computed, but what it implies for algorithms cannot be.",
    "The guarantees of other algorithms that the slides cite: subexponential sum-of-squares methods, sum-of-squares "
    "above degree 4, the statistical optimality of maximum likelihood, and the limits of local methods. "
    r"Thresholds measured at small $n$ illustrate some of them and establish none.",
    r"The subexponential algorithms at scale. The Kikuchi hierarchy lets the level grow as a power of $n$; there only "
    "formulas can be evaluated, and the estimators are run at small levels.",
    "The derivation of the Kikuchi Hessian from Kikuchi's free energy over regions. What is checked is the Hessian of "
    r"the Bethe free energy on the graph of $\ell$-sets, and not the reduction of the one to the other.",
    "The slides' survey: planted clique and other statistical-computational gaps, the optimality of belief propagation "
    "and its failure at soft thresholds, the generalized belief propagation of Yedidia, Freeman and Weiss, the "
    "quantum algorithm of Hastings, and whether statistical physics and sum-of-squares can be unified.",
)

SOURCE = Source(
    "Wein, “The Kikuchi Hierarchy and Tensor PCA”",
    parts=("The Kikuchi hierarchy",),
    not_covered=NOT_COVERED,
    caveat="The verdicts concern the texts as extracted from their PDFs: please confirm each erratum against the PDF.",
    paraphrased=True,
)
