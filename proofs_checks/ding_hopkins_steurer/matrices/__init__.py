"""Sections 1 and 2 and appendix A of the paper."""

from verify.harness import collect

from . import (
    averages,
    chunks,
    classes,
    clipping,
    color_coding,
    color_coding_mean,
    correlation,
    counts,
    eigenvalue_gap,
    examples,
    experiments,
    introduction,
    nonbacktracking,
    nonbacktracking_cost,
    pairs,
    pca,
    rounding,
    segments,
    truncation,
)

CLAIMS = collect(
    introduction,
    rounding,
    correlation,
    averages,
    segments,
    pairs,
    classes,
    counts,
    color_coding,
    color_coding_mean,
    truncation,
    examples,
    clipping,
    pca,
    eigenvalue_gap,
    chunks,
    nonbacktracking,
    nonbacktracking_cost,
    experiments,
)
