"""Wein, "The Kikuchi Hierarchy and Tensor PCA"."""

from verify.harness import collect

from . import algorithm, analysis, extensions, tensor_pca

CLAIMS = collect(algorithm, analysis, extensions, tensor_pca)
