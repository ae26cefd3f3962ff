"""Everything that a claim is written with. The built-in claims use nothing else."""

from .claims import PAPER, SLIDES, Claim, claim, collect
from .comparisons import at_least, at_most, close, equal
from .evidence import Erratum, Evidence, control, erratum, exhaustive, grid, symbolic
from .exhibits import Figure, Note, Panel, Series, Table
from .fuzzing import fuzz
from .intervals import interval
from .limits import limit
from .outcomes import Comparison
from .sampling import bounded_mean, mean_above, mean_below, sampled_mean

__all__ = [
    "PAPER",
    "SLIDES",
    "Claim",
    "Comparison",
    "Erratum",
    "Evidence",
    "Figure",
    "Note",
    "Panel",
    "Series",
    "Table",
    "at_least",
    "at_most",
    "bounded_mean",
    "claim",
    "close",
    "collect",
    "control",
    "equal",
    "erratum",
    "exhaustive",
    "fuzz",
    "grid",
    "interval",
    "limit",
    "mean_above",
    "mean_below",
    "sampled_mean",
    "symbolic",
]
