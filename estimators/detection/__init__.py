"""`detect`: one door to every test of whether there is a spike."""

from dataclasses import replace
from importlib import import_module
from inspect import signature
from typing import Any

from .. import inputs
from ..inputs import Rng
from ..recovery import check_options
from .result import Detection

__all__ = ["TESTS", "Detection", "detect"]

# Each test is a function `(Y, variance, **options) -> Detection`, loaded on first use. It gets `rng` if it takes it.
TESTS = {
    "permutation": "permutation:permutation",
    "saw": "threshold:threshold",
    "linear": "threshold:linear_time",
    "kikuchi": "kikuchi:kikuchi",
}


def detect(
    Y: Any,
    method: str = "auto",
    variance: float | None = None,
    rng: Rng = 0,
    *,
    symmetrize: bool = False,
    **options: Any,
) -> Detection:
    """Test whether a matrix, tensor or graph holds a spike."""
    if method == "auto":
        method = "permutation" if variance is None else "saw"
    if method not in TESTS:
        raise ValueError(f"unknown method {method!r}: choose from auto, {', '.join(TESTS)}")
    module, function = TESTS[method].split(":")
    run = getattr(import_module(f"{__name__}.{module}"), function)
    check_options(method, run, options)
    if "rng" in signature(run).parameters:
        options["rng"] = inputs.generator(rng)
    if variance is not None:
        variance = inputs.real("variance", variance, above=0)
    result = run(inputs.symmetrize(Y) if symmetrize else inputs.tensor(Y), variance, **options)
    return replace(result, method=result.method or method)
