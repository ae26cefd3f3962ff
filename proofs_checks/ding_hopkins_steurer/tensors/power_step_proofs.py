"""The sine after one power step, for every tensor, spike and start (Lemma B.24).

The step is λ ⟨x, y⟩² x + W(·, y, y). The second vector is no longer than the injective norm of W. It has a part `ALONG`
x, and a part of length `ACROSS` that is orthogonal to x.
"""

from collections.abc import Callable, Iterator
from typing import Any

import sympy

from verify import prove
from verify.proofs.outcome import Proof

LAM, NORM, SPIKE_LENGTH, COSINE, SIGNAL = sympy.symbols("lambda norm length cosine signal", positive=True)
ALONG, ACROSS = sympy.symbols("along across", real=True)


def signal_length(*, lam: Any, spike_length: Any, cosine: Any) -> Any:
    """λ ⟨x, y⟩² ‖x‖."""
    inner_product = spike_length * cosine
    return lam * inner_product**2 * spike_length


def squared_length_of_step(signal: Any, *, along: Any, across: Any) -> Any:
    """‖x̂‖², given the length of its signal."""
    return (signal + along) ** 2 + across**2


def sine_is_bounded(bound: Callable[..., Any]) -> Iterator[Proof]:
    """The sine is at most the norm over the signal's length, and that is at most the bound."""
    squared_length = squared_length_of_step(SIGNAL, along=ALONG, across=ACROSS)
    yield prove((NORM / SIGNAL) ** 2 * squared_length >= ACROSS**2, where=ALONG**2 + ACROSS**2 <= NORM**2)
    setting = {"lam": LAM, "spike_length": SPIKE_LENGTH, "cosine": COSINE}
    yield prove(sympy.Le(NORM / signal_length(**setting), bound(norm=NORM, **setting), evaluate=False), COSINE <= 1)


SCOPE = """for all n, λ > 0, W, x and unit y with ⟨x, y⟩ ≠ 0: the sine is at most ‖W‖ / (λ ‖x‖ ⟨x, y⟩²). That ‖x‖² is
near n is not covered. Trusted: that ‖W(·, y, y)‖ is at most the injective norm, and the split of that vector along x
and across it, which is tested against the step that recover takes."""
