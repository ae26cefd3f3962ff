"""The claims of the two sources, a module for each section."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from verify.harness import Claim


def claims() -> "tuple[Claim, ...]":
    """Every built-in claim, in the order of the sources. `pytest -m lemma` and the command both read this."""
    from verify.harness.claims import distinct

    parts = [import_module(f"{__name__}.{part}") for part in ("ding_hopkins_steurer", "wein")]
    return distinct(claim for part in parts for claim in part.CLAIMS)
