"""`method="auto"`: estimators compete on held-out entries, which also decide whether there is a spike at all.

`candidates/` proposes directions and `judging/` scores them. Other rooms use only the names here.
"""

from .dispatch import auto, examine
from .judging.evidence import NO_EVIDENCE, UNREMARKABLE
from .judging.gram import dependence
from .table import Searched

__all__ = ["NO_EVIDENCE", "UNREMARKABLE", "Searched", "auto", "dependence", "examine"]
