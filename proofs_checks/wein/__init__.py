"""Wein, "The Kikuchi Hierarchy and Tensor PCA"."""

from verify.harness import collect

from . import (
    algorithm,
    detection,
    hessian,
    likelihood,
    low_degree,
    noise,
    odd_order,
    recovery,
    rivals,
    sum_of_squares,
    tradeoff,
    xor,
)

CLAIMS = collect(
    algorithm,
    noise,
    detection,
    recovery,
    tradeoff,
    hessian,
    odd_order,
    xor,
    likelihood,
    rivals,
    low_degree,
    sum_of_squares,
)
