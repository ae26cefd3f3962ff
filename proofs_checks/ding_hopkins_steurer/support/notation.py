"""What the paper's symbols stand for, so that an erratum can be read without its claim."""

MATRICES = {
    "Y": r"$Y = \lambda x x^\top + W$ is the $n \times n$ matrix observed, with spike $x$, strength $\lambda$ and "
    "noise $W$.",
    "δ": r"$\lambda \sqrt{n} = 1 + \delta$.",
    "ℓ": r"$\ell$ is the length of the walks.",
    "χ": r"$\chi_\alpha(Y)$ is the product of $Y$ over the edges of a walk $\alpha$.",
    "P": r"$P_{ij}$ sums the product of $Y$ over the self-avoiding walks of length $\ell$ from $i$ to $j$.",
    "k,r": "Two walks share $k$ edges and $r$ inner vertices.",
    "F": r"$F_{c, \alpha}$ is 1 if the walk $\alpha$ is colorful under the coloring $c$, and 0 otherwise.",
    "NBW": r"$\mathrm{NBW}_\ell(i, j)$ holds the $k$-step non-backtracking walks of length $\ell$ from $i$ to $j$.",
    "HMN": r"Algorithm 3 computes the product $H M^{\ell - 2} N$, whose inner indices are a vertex and a list of at "
    r"most $k$ of the $\ell + 1$ colors.",
    "Δ": r"The noise is that of Example A.6, whose entries are large with probability $d / n$. $\Delta$ is $Y$ clipped "
    r"at $\pm \tau$, less $\lambda x x^\top$ and less the matrix of entries $\sqrt{d / (n - d)} (-1)^{i+j}$.",
}

TENSORS = {
    "Y": r"$Y = \lambda x^{\otimes p} + W$ is the tensor observed, of order $p$ and side $n$, with spike $x$, strength "
    r"$\lambda$ and noise $W$.",
    "p=3": "Here $p = 3$.",
    "copy": r"A copy is a hypergraph of length $\ell$ and width $v$ on some of $n$ vertices: levels of vertices, "
    "joined by layers of $v$ edges.",
    "p": "The order $p$ is the size of an edge.",
    "χ": r"$\chi_\alpha(Y)$ is the product of $Y$ over the edges of a copy $\alpha$.",
    "P": "$P(Y)$ sums the product of $Y$ over the copies with given roots.",
    "k,r": r"Two copies $\alpha$ and $\beta$ share $k$ edges, and $r$ vertices that are not roots.",
    "closed-k,r": r"Two copies $\alpha$ and $\beta$ share $k$ edges and $r$ vertices.",
    "k_t,r_t": r"Of these, $k_t$ lie in layer $t$ of $\alpha$, and $r_t$ in its level $t$.",
    "s": "$s$ of the shared vertices fill at most one slot of the shared edges.",
    "N∩": r"$N_{\alpha \cap \beta}$ counts the choices of what they share.",
    "N∖": r"$N_{\alpha \setminus \beta}$ counts the ways to complete $\alpha$ from what they share.",
    "p1,p2": "$p = p_1 + p_2$, with odd parts as near each other as can be.",
    "Γ": r"$\Gamma = E x_i^4$.",
    "γ": r"$\gamma = c_p n^{p/2} v^{(p-2)/2} \lambda^2$, for a small constant $c_p$.",
    "ℓ_v": r"$\ell_v$ is the number of colors.",
}


def of_matrices(names: str, more: str = "") -> str:
    """The definitions with these names in `MATRICES`, and any that only one erratum needs."""
    return " ".join([*(MATRICES[name] for name in names.split()), more])


def of_tensors(names: str, more: str = "") -> str:
    """The definitions with these names in `TENSORS`, and any that only one erratum needs."""
    return " ".join([*(TENSORS[name] for name in names.split()), more])
