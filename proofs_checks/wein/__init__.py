"""Wein, "The Kikuchi Hierarchy and Tensor PCA"."""

from verify.harness import collect

from . import algorithm, analysis, extensions, hardness, hessian, likelihood, noise, rivals, tradeoff

CLAIMS = collect(algorithm, noise, analysis, tradeoff, hessian, extensions, likelihood, rivals, hardness)
