"""Section 3 and appendices B and C of Ding, Hopkins and Steurer: the spiked tensor model."""

from verify.harness import collect

from . import (
    amplification,
    color_coding,
    detection,
    detection_counts,
    detection_moments,
    detection_pairs,
    even_color_coding,
    even_concentration,
    even_correlation,
    even_detection,
    even_recovery,
    even_recovery_counts,
    even_remarks,
    recovery,
    recovery_counts,
    recovery_family,
    strong_recovery,
    theorems,
)

CLAIMS = collect(
    theorems,
    detection_counts,
    detection_pairs,
    detection,
    detection_moments,
    recovery_family,
    recovery_counts,
    recovery,
    color_coding,
    strong_recovery,
    amplification,
    even_detection,
    even_concentration,
    even_remarks,
    even_recovery,
    even_recovery_counts,
    even_correlation,
    even_color_coding,
)
