"""The project's own findings, which no text claims."""

from verify.harness import collect

from . import best, bias, correlation, multiplicity, tangles, typical

CLAIMS = collect(multiplicity, bias, correlation, tangles, typical, best)
