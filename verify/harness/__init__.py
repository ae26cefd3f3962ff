"""Everything that a claim is written with. The built-in claims use nothing else."""

from .claims import Claim, claim, collect
from .comparisons import at_least, at_most, close, equal
from .errata import Erratum, Reading, Untested, erratum
from .evidence import Evidence, control, exhaustive, grid, symbolic
from .exhibits import Figure, Note, Panel, Series, Table
from .fuzzing import fuzz
from .intervals import interval
from .limits import limit
from .outcomes import Comparison
from .proofs import proof
from .sampling import bounded_mean, mean_above, mean_below, sampled_mean
from .sources import Atlas, Source

__all__ = [
    "Atlas",
    "Claim",
    "Comparison",
    "Erratum",
    "Evidence",
    "Figure",
    "Note",
    "Panel",
    "Reading",
    "Series",
    "Source",
    "Table",
    "Untested",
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
    "proof",
    "sampled_mean",
    "symbolic",
]
