"""Color coding for any family: a dynamic program over sets of colors, in dense block products."""

from .colorful import evaluate_colorful
from .sampling import ColorCoding, color_coding, color_coding_operator

__all__ = ["ColorCoding", "color_coding", "color_coding_operator", "evaluate_colorful"]
