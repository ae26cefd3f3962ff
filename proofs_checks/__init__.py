"""The built-in claims. Each package in this folder is one source, and lists its claims in `CLAIMS`."""

from importlib import import_module
from pkgutil import iter_modules
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from verify.harness import Claim


def claims() -> "tuple[Claim, ...]":
    """Every built-in claim, by the names of the packages, with the project's own findings last."""
    from verify.harness.claims import distinct

    found: list[Claim] = []
    for name in sorted(module.name for module in iter_modules(__path__) if module.ispkg):
        package = import_module(f"{__name__}.{name}")
        if not hasattr(package, "CLAIMS"):
            raise ValueError(f"{package.__name__} lists no claims: its __init__.py needs CLAIMS = collect(...)")
        found += package.CLAIMS
    return distinct(sorted(found, key=lambda claim: claim.source.own))
