"""Sections 1 and 2 and appendix A of the paper."""

from verify.harness import collect

from . import (
    averages,
    classes,
    color_coding,
    correlation,
    examples,
    experiments,
    introduction,
    nonbacktracking,
    pairs,
    pca,
    truncation,
)

CLAIMS = collect(
    introduction,
    correlation,
    averages,
    pairs,
    classes,
    color_coding,
    truncation,
    examples,
    pca,
    nonbacktracking,
    experiments,
)
