"""Sections 1 and 2 and appendix A of the paper."""

from verify.harness import collect

from . import averages, color_coding, correlation, experiments, introduction, nonbacktracking, pairs, pca, truncation

CLAIMS = collect(
    introduction, correlation, averages, pairs, color_coding, truncation, pca, nonbacktracking, experiments
)
