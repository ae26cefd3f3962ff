"""A run's results as a page, and its errata as a letter."""

from .letter import errata_latex, errata_markdown
from .page import render

__all__ = ["errata_latex", "errata_markdown", "render"]
