"""The recovery methods, each a plain function `(Y, *, rng, **options) -> Recovery` that trusts `recover`'s checks."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module

from ..data.results import Recovery


@dataclass(frozen=True)
class Method:
    path: str  # module and function, loaded on first use
    tensors: bool = True  # whether it takes orders above 2
    symmetrizes: bool = True  # whether `recover` averages an asymmetric tensor before handing it over

    def load(self) -> Callable[..., Recovery]:
        module, function = self.path.split(":")
        return getattr(import_module(f"{__name__}.{module}"), function)


METHODS = {
    "pca": Method("pca:pca", tensors=False),
    "truncation": Method("pca:truncation", tensors=False),
    "saw": Method("saw:saw", symmetrizes=False),
    "color-coding": Method("colorful:color_coding", symmetrizes=False),
    "nonbacktracking": Method("nonbacktracking:nonbacktracking", tensors=False),
    "colorful-nonbacktracking": Method("nonbacktracking:colorful_nonbacktracking", tensors=False),
    "bethe-hessian": Method("bethe:bethe_hessian", tensors=False),
    "amp": Method("amp:amp"),
    "unfolding": Method("unfolding:unfolding"),
    "partial-trace": Method("unfolding:partial_trace"),
    "power": Method("local:power"),
    "gradient": Method("local:gradient"),
    "replicated-gradient": Method("local:replicated_gradient"),
    "langevin": Method("local:langevin"),
    "kikuchi": Method("kikuchi:kikuchi"),
    "sos": Method("sos:sos"),
    "mle": Method("mle:mle"),
}
