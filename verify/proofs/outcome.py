"""What an attempt at a proof gives."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from .certificates import Certificate, name_of
from .relations import Problem


@dataclass(frozen=True)
class Proof:
    """The answer of `prove` or of `Process.prove`. It is true only if the status is "proved".

    Attributes
    ----------
    status : {"proved", "refuted", "unknown"}
        The answer.
    certificate : Certificate or None
        If proved: its `files`, which `certificate.check()` rechecks.
    counterexample : dict or None
        If refuted: exact values of the symbols that meet the hypotheses, where the relation is false or has a pole.
    reason : str
        Why it is unknown; that the counterexample is a pole; or that sympy had already decided the relation.
    problem : Problem or None
        What was asked: its `goal` and its `where`.
    was_attempted : bool
        False if the question is empty or outside the prover's language, so that "unknown" says nothing about it.

    Examples
    --------
    >>> import sympy, verify
    >>> x = sympy.Symbol("x")
    >>> answer = verify.prove(x**2 >= x)
    >>> answer.status, answer.counterexample, bool(answer)
    ('refuted', {x: 1/2}, False)
    """

    status: Literal["proved", "refuted", "unknown"]
    certificate: Certificate | None = None
    counterexample: Mapping[Any, Any] | None = None
    reason: str = ""
    problem: Problem | None = field(default=None, repr=False)
    was_attempted: bool = field(default=True, repr=False)

    def __bool__(self) -> bool:
        return self.status == "proved"


def certified(text: str, suffix: str) -> Proof:
    return Proof("proved", Certificate({name_of(text, suffix): text}))


def jointly(parts: Iterable[tuple[str, Proof]]) -> Proof:
    """The proof that consists of these named parts. A part that fails only leaves the whole unknown."""
    files: dict[str, str] = {}
    for name, part in parts:
        if part.certificate is None:
            at = ", ".join(f"{symbol} = {value}" for symbol, value in (part.counterexample or {}).items())
            why = f"it fails at {at}" if part.status == "refuted" and at else part.reason or "it is false"
            return replace(part, status="unknown", counterexample=None, reason=f"{name} is not proved: {why}")
        files.update(part.certificate.files)
    return Proof("proved", Certificate(files))
