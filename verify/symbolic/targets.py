"""Targets: what a polynomial estimates, as a function of the latents of its roots."""

from collections.abc import Callable
from math import prod
from typing import Any

Target = Callable[..., Any]


def product_of_roots(*latents: Any) -> Any:
    """The target of the rank-one model: x_i, or x_i x_j."""
    return prod(latents)
