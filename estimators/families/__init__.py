"""Templates and families: the definitions that the numeric and the symbolic layer share."""

from .catalog import cycle, tensor_detection, tensor_recovery, walk
from .family import Family, as_family
from .layers import Layers
from .template import Template

__all__ = ["Family", "Layers", "Template", "as_family", "cycle", "tensor_detection", "tensor_recovery", "walk"]
