"""What a claim says about its text: errata, the readings that it adopts, and what it leaves untested."""

from dataclasses import dataclass
from typing import Literal

from .evidence import Case, Evidence
from .exhibits import Record


@dataclass(frozen=True)
class Erratum(Record):
    """A correction to a source, with its evidence. `erratum` makes one.

    Parameters
    ----------
    where, kind, printed, corrected, effect : str
        As in `erratum`.
    counterexample : dict
        The case on which the printed form fails; empty if none was found.
    refutation, repair : Evidence
        The checks of the printed form and of the corrected one.
    harmless : bool, optional
        As in `erratum`.
    location, symbols : str, optional
        As in `erratum`.

    Examples
    --------
    >>> from verify.harness import symbolic
    >>> wrong, right = symbolic("As printed", 2 + 2, 5), symbolic("Corrected", 2 + 2, 4)
    >>> found = erratum("proof", "typo", printed="5", corrected="4", effect="None.", refutation=wrong, repair=right)
    >>> found.counterexample["left"], found.repair.passed
    (4, True)
    """

    where: Literal["statement", "proof"]
    kind: Literal["typo", "substantive"]
    printed: str
    corrected: str
    effect: str
    counterexample: Case
    refutation: Evidence
    repair: Evidence
    harmless: bool = False
    location: str = ""
    symbols: str = ""

    @property
    def corrects_statement(self) -> bool:
        """Whether it makes the verdict "corrected"."""
        return self.where == "statement" and not self.harmless


def erratum(
    where: Literal["statement", "proof"],
    kind: Literal["typo", "substantive"],
    *,
    printed: str,
    corrected: str,
    effect: str,
    refutation: Evidence,
    repair: Evidence,
    harmless: bool = False,
    location: str = "",
    symbols: str = "",
    sides: tuple[str, str] | None = None,
) -> Erratum:
    """The printed form fails its check, and the corrected one passes. If either turns out otherwise, the claim fails.

    Parameters
    ----------
    where : {"statement", "proof"}
        An erratum in the statement makes the verdict "corrected", unless it is harmless. One in the proof never does.
    kind : {"typo", "substantive"}
        It is substantive only if the repair needs a new hypothesis or a new argument. The report lists those first.
    printed, corrected : str
        The two forms, with $mathematics$.
    effect : str
        What becomes of the main theorems.
    refutation : Evidence
        The check of the printed form.
    repair : Evidence
        The check of the corrected form.
    harmless : bool, optional
        True for a typo that its own line repairs, or that only rescales. It changes no verdict.
    location : str, optional
        Where the passage stands, if that is not with the claim.
    symbols : str, optional
        What the symbols stand for. It is shown wherever the erratum is, since a letter has no statement beside it.
    sides : (str, str), optional
        Names for the two sides of `refutation`, as in `Evidence.with_sides`.

    Returns
    -------
    Erratum
        For the claim to yield.

    Examples
    --------
    >>> from sympy.abc import n
    >>> from verify.harness import symbolic
    >>> erratum(
    ...     "proof",
    ...     "typo",
    ...     printed="$(n + 1)^2 = n^2 + 1$",
    ...     corrected="$(n + 1)^2 = n^2 + 2n + 1$",
    ...     effect="None: only the leading term is used.",
    ...     refutation=symbolic("As printed", (n + 1) ** 2, n**2 + 1),
    ...     repair=symbolic("With the cross term", (n + 1) ** 2, n**2 + 2 * n + 1),
    ... ).counterexample["witness"]["at"]
    {'n': 2}
    """
    if where not in ("statement", "proof") or kind not in ("typo", "substantive"):
        raise ValueError("an erratum is in the 'statement' or the 'proof', and is a 'typo' or 'substantive'")
    if harmless and kind == "substantive":
        raise ValueError("only a typo can be harmless: a substantive erratum needs a new hypothesis or argument")
    if sides is not None:
        if isinstance(sides, str) or len(sides) != 2:
            raise ValueError(f"`sides` takes two names, not {sides!r}")
        refutation = refutation.with_sides(*sides)
    return Erratum(
        where=where,
        kind=kind,
        printed=printed,
        corrected=corrected,
        effect=effect,
        counterexample=refutation.counterexample or {},
        refutation=refutation,
        repair=repair,
        harmless=harmless,
        location=location,
        symbols=symbols,
    )


@dataclass(frozen=True, kw_only=True)
class Reading(Record):
    """How a passage that allows several readings is read. It is no erratum, and changes no verdict.

    Parameters
    ----------
    printed : str
        The passage, with $mathematics$.
    read_as : str
        What the checks take it to mean.
    because : str
        What supports that: its own proof, a standing hypothesis, or a convention of the field.
    location : str, optional
        Where it stands, if that is not with the claim.

    Examples
    --------
    >>> Reading(printed="$l = O(log n)$", read_as="$l = C log n$, $C$ large.", because="The proof takes it so.").read_as
    '$l = C log n$, $C$ large.'
    """

    printed: str
    read_as: str
    because: str
    location: str = ""


@dataclass(frozen=True, kw_only=True)
class Untested(Record):
    """An exponent or a constant of a statement that no check can tell from its near misses.

    The page says that it is illustrated and not tested. It changes no verdict.

    Parameters
    ----------
    what : str
        The exponent or the constant, with $mathematics$.
    because : str
        Why no size within reach can tell.

    Examples
    --------
    >>> Untested(what="The factor $log n$", because="It only doubles from $n = 10$ to $100$.").what
    'The factor $log n$'
    """

    what: str
    because: str
