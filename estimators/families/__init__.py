"""Templates and families: the definitions that the numeric and the symbolic layer share."""

from .catalog import cycle, tensor_detection, tensor_recovery, walk
from .family import Family, as_family, as_plain
from .layers import Layers
from .matrices import GraphMatrix, kikuchi_trace
from .template import Template
from .walks import closed_walk, nonbacktracking_walk

__all__ = [
    "Family",
    "GraphMatrix",
    "Layers",
    "Template",
    "as_family",
    "as_plain",
    "closed_walk",
    "kikuchi_trace",
    "nonbacktracking_walk",
    "cycle",
    "tensor_detection",
    "tensor_recovery",
    "walk",
]
