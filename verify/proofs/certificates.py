"""Certificates as files, and rechecking them. This needs neither sympy nor the code that found them."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass

from . import checker, solver

POLYNOMIAL, SOLVER = ".json", ".smt2"
_DIGITS = 20  # of the SHA-256 that names a file: 80 bits, too many to match on purpose


def name_of(text: str, suffix: str) -> str:
    """A file is named after its content, so a result that names it cannot be left with another."""
    return hashlib.sha256(text.encode()).hexdigest()[:_DIGITS] + suffix


def recheck(name: str, text: str) -> None:
    """Raise ValueError, with the cause, unless the text is the valid certificate of this name."""
    suffix = POLYNOMIAL if name.endswith(POLYNOMIAL) else SOLVER
    if name != name_of(text, suffix):
        raise ValueError("its content is not that of its name")
    try:
        if suffix == POLYNOMIAL:
            checker.check(json.loads(text))
        else:
            solver.check(text)
    except (LookupError, TypeError, ArithmeticError, AttributeError, RecursionError) as error:
        raise ValueError(f"it is malformed ({type(error).__name__}: {error})") from error


@dataclass(frozen=True)
class Certificate:
    """The files that prove a statement: one, or for an induction one for each of its parts.

    Attributes
    ----------
    files : dict
        From each name to its text. A name ends in .json for a polynomial certificate, and in .smt2 for SMT-LIB.
    """

    files: Mapping[str, str]

    def check(self) -> None:
        """Recheck every file, and raise ValueError at the first that is not valid."""
        for name, text in self.files.items():
            recheck(name, text)

    def __repr__(self) -> str:
        return f"Certificate({', '.join(self.files)})"
