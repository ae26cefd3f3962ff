"""Section 3 and appendices B and C of Ding, Hopkins and Steurer: the spiked tensor model."""

from verify.harness import collect

from . import (
    amplification,
    color_coding,
    detection,
    detection_counts,
    even_color_coding,
    even_detection,
    even_recovery,
    recovery,
    recovery_counts,
    theorems,
)

CLAIMS = collect(
    theorems,
    detection_counts,
    detection,
    recovery_counts,
    recovery,
    color_coding,
    amplification,
    even_detection,
    even_recovery,
    even_color_coding,
)
