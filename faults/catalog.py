"""The faults. Each replaces one piece of source text, and names the claim that is likeliest to notice."""

from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parent.parent


class Fault(NamedTuple):
    name: str
    claim: str  # tried first, to save time; any claim may catch the fault
    path: str
    right: str
    wrong: str

    def injected(self) -> str:
        source = (ROOT / self.path).read_text(encoding="utf-8")
        if source.count(self.right) != 1:
            raise LookupError(f"the fault {self.name} no longer applies: {self.path} must hold {self.right!r} once")
        return source.replace(self.right, self.wrong)


# fmt: off
FAULTS = [
    # Exact evaluation
    Fault("mobius-sign", "equation-1", "estimators/exact/mobius.py",
          "prod((-1) ** (size - 1) * factorial(size - 1)", "prod(factorial(size - 1)"),
    Fault("mobius-factorial", "equation-1", "estimators/exact/mobius.py",
          "(-1) ** (size - 1) * factorial(size - 1)", "(-1) ** (size - 1)"),
    Fault("walks-may-revisit", "equation-1", "estimators/exact/mobius.py",
          "for k in range(parts + 1):", "for k in [parts]:"),
    Fault("no-cancellation-guard", "equation-1", "estimators/exact/rounded.py",
          "_TRUSTED = 1e-7", "_TRUSTED = 1e300"),
    # Color coding and non-backtracking walks
    Fault("unbiasing-factor", "lemma-A.2", "estimators/coloring/colorings.py",
          "colors**vertices)", "(colors - 1) ** vertices)"),
    Fault("balanced-unbiasing-factor", "lemma-A.2", "estimators/coloring/colorings.py",
          "    if not balanced:\n", "    if True:\n"),
    Fault("a-color-never-drawn", "lemma-A.2", "estimators/coloring/colorings.py",
          "rng.integers(colors,", "rng.integers(colors - 1,"),
    Fault("algorithm-3-forgets", "fact-A.9", "estimators/nonbacktracking/colorful.py",
          'min(integer("k", k), self.length)', 'min(max(integer("k", k) - 1, 1), self.length)'),
    # Models and laws
    Fault("noise-of-variance-1.2", "pair-moment", "estimators/models/spiked.py",
          "T = noise.sample(index, x, random)", "T = noise.sample(index, x, random) * sqrt(1.2)"),
    Fault("signal-too-strong", "equation-1", "estimators/models/spiked.py",
          "signal = lam * x", "signal = 1.2 * lam * x"),
    Fault("pareto-not-centered", "equation-1", "estimators/models/laws.py",
          "* (a - 1) - 1) *", "* (a - 1)) *"),
    Fault("finite-law-misscaled", "pair-moment", "estimators/models/laws.py",
          "Fraction(1) / variance", "Fraction(6, 5) / variance"),
    Fault("example-A.6-not-flipped", "example-A.6", "estimators/models/noise.py",
          "[self.law(n), -self.law(n)]", "[self.law(n), self.law(n)]"),
    # Families
    Fault("closing-layer-not-reversed", "algorithm-4", "estimators/families/layers.py",
          "((0, last),))", "((last, 0),))"),
    Fault("doubled-slots-overcounted", "lemma-B.14", "estimators/families/layers.py",
          "2**doubled * prod", "prod"),
    Fault("symmetrized-loses-weight", "theorem-B.3", "estimators/families/family.py",
          "c * _orders(t))", "c)"),
    # Recovery and detection
    Fault("smallest-eigenvalue", "theorem-1.6", "estimators/linalg/spectral.py",
          "subset_by_index=(max(n - k, 0), n - 1)", "subset_by_index=(0, min(k, n) - 1)"),
    Fault("truncation-does-nothing", "theorem-A.4", "estimators/methods/pca.py",
          "np.clip(Y, -threshold, threshold)", "Y.copy()"),
    Fault("no-amplification", "theorem-B.22", "estimators/methods/saw.py",
          "if amplify and Y.ndim > 2:", "if False:"),
    Fault("null-variance-ignores-symmetry", "theorem-B.3", "estimators/detection/threshold.py",
          "(family.symmetrized() if tied else family).null_variance(n)", "family.null_variance(n)"),
    Fault("bethe-hessian-sign", "kikuchi-hessian", "estimators/methods/bethe.py",
          "H = np.negative(weights, out=weights)", "H = weights"),
    Fault("mle-skips-candidates", "tensor-likelihood", "estimators/methods/mle.py",
          "_corners(cut)[::2]", "_corners(cut)[::4]"),
    Fault("kikuchi-complement-unreversed", "kikuchi-matrix", "estimators/kikuchi/operator.py",
          "-1 if self._complemented else 1", "1"),
    Fault("voting-keeps-diagonal", "kikuchi-recovery", "estimators/kikuchi/voting.py",
          "    np.fill_diagonal(V, 0)\n", ""),
    Fault("xor-certificate-too-strong", "kikuchi-xor", "estimators/kikuchi/refutation.py",
          "(2 * M.degree)", "(4 * M.degree)"),
    # The symbolic layer
    Fault("a-lost-shape", "lemma-2.4", "verify/symbolic/shape.py",
          "block[:3]), strict=True)", "block[:3]), strict=True) if block.shared_vertices != 1 or shared"),
    Fault("no-reversed-segments", "pair-count", "verify/symbolic/chains.py",
          "compositions(b - m, c + 1) * factorial(c) << c", "compositions(b - m, c + 1) * factorial(c)"),
    Fault("identical-walks-forgotten", "lemma-2.1", "verify/symbolic/chains.py",
          "exposed=0, roots=(0, 0)), 1", "exposed=0, roots=(0, 0)), 0"),
    Fault("roots-left-among-free-vertices", "lemma-2.3", "verify/symbolic/setting.py",
          "    others.subtract(roots.values())\n", ""),
    Fault("colorful-pairs-miscounted", "lemma-A.1", "verify/symbolic/totals.py",
          "shared = roots + sum(sizes) - free", "shared = sum(sizes) - free"),
    Fault("johnson-scheme-sign", "kikuchi-signal", "verify/kikuchi/spectrum.py",
          "(-1) ** s * comb(m, s)", "comb(m, s)"),
    Fault("krawtchouk-sign", "low-degree-ratio", "verify/kikuchi/low_degree.py",
          "(-1) ** j * comb(minus, j)", "comb(minus, j)"),
]
# fmt: on
