"""A claim: a statement, and a function that yields the evidence for it."""

import inspect
import re
import runpy
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from pkgutil import resolve_name
from types import ModuleType
from typing import Any

from estimators.limits import TooLarge

from .plain import one_line

PAPER = "Ding, Hopkins and Steurer, “Estimating Rank-One Spikes from Heavy-Tailed Noise via Self-Avoiding Walks”"
SLIDES = "Wein, “The Kikuchi Hierarchy and Tensor PCA”"
PROFILES = ("quick", "full")

Findings = Callable[..., Iterable[Any] | None]


@dataclass(frozen=True)
class Claim:
    """See `claim` for the fields."""

    id: str
    title: str
    statement: str
    hypotheses: str
    finite_form: str
    source: str
    location: str
    part: str
    depends: tuple[str, ...]
    asymptotic: bool
    main: bool
    printed: bool
    slow: bool
    full: Mapping[str, Any]
    most: Mapping[str, Any]
    function: Findings

    @property
    def defaults(self) -> dict[str, Any]:
        return {p.name: p.default for p in inspect.signature(self.function).parameters.values() if p.name != "rng"}

    def parameters(self, profile: str = "quick", settings: Mapping[str, str] | None = None) -> dict[str, Any]:
        """The values for a run: the defaults, then the profile's, then those of `--set` that this claim takes."""
        if profile not in PROFILES:
            raise ValueError(f"unknown profile {profile!r}: choose {' or '.join(PROFILES)}")
        values = self.defaults | (dict(self.full) if profile == "full" else {})
        return values | {k: _parse(k, text, values[k]) for k, text in (settings or {}).items() if k in values}

    def afford(self, parameters: Mapping[str, Any]) -> None:
        """Refuse values beyond `most`, before any work."""
        for name, bound in self.most.items():
            value = parameters[name]
            if any(item > bound for item in (value if isinstance(value, tuple) else [value])):
                raise TooLarge(f"its checks would take too long: use {name} of at most {bound}")

    def __reduce_ex__(self, protocol: Any) -> Any:
        """A worker imports an installed claim by name; one from a user's file travels whole."""
        module, name = self.function.__module__, self.function.__name__
        if module != "__main__" and getattr(sys.modules.get(module), name, None) is self:
            return resolve_name, (f"{module}:{name}",)
        return super().__reduce_ex__(protocol)


def claim(
    id: str,
    *,
    title: str = "",
    statement: str = "",
    hypotheses: str = "",
    finite_form: str = "",
    source: str = "",
    location: str = "",
    part: str = "Claims",
    depends: Sequence[str] = (),
    asymptotic: bool = False,
    main: bool = False,
    printed: bool = True,
    slow: bool = False,
    full: Mapping[str, Any] | None = None,
    most: Mapping[str, Any] | None = None,
) -> Callable[[Findings], Claim]:
    """Turn a generator of evidence, errata and exhibits into a claim.

    The function's defaults (int, float, Fraction, str, or a tuple of one of these) are the quick profile; `full`
    replaces some for the full one, and `most` gives the largest values that it can check in minutes.
    A parameter called `rng` receives a generator seeded by the run and the id.
    Texts may hold $mathematics$; the statement defaults to the docstring. `part` is the report's heading. An
    `asymptotic` claim is at best "consistent". A `main` theorem is shown on the report's first screen. `printed=False`
    says that the source names the result without stating it. A `slow` claim is started first.
    """
    if not isinstance(id, str) or not re.fullmatch(r"\w[\w.-]*", id):
        raise ValueError(
            f"a claim needs an id of letters, digits, dots and hyphens, as in @claim('lemma-1'); not {id!r}"
        )

    def build(function: Findings) -> Claim:
        texts = [one_line(text) for text in (statement or function.__doc__ or "", hypotheses, finite_form)]
        built = Claim(
            id, title or id, texts[0], texts[1], texts[2], source, location, part, tuple(depends),
            asymptotic, main, printed, slow, full or {}, most or {}, function,
        )  # fmt: skip
        if bare := [name for name, value in built.defaults.items() if value is inspect.Parameter.empty]:
            raise ValueError(f"claim {id}: the parameter {bare[0]!r} needs a default, for the quick profile")
        if unknown := {*built.full, *built.most} - set(built.defaults):
            raise ValueError(f"claim {id}: `full` or `most` names {min(unknown)!r}, which is not one of its parameters")
        return built

    return build


def _parse(name: str, text: str, like: Any) -> Any:
    """Read the text of `--set` as a value of the default's type; a tuple is written 3,5,8 or 3..8."""
    if isinstance(like, tuple):
        values: list[Any] = []
        for item in text.split(","):
            ends = [_parse(name, end, like[0] if like else 0) for end in item.split("..", 1)]
            values += range(int(ends[0]), int(ends[1]) + 1) if len(ends) == 2 else ends
        return tuple(values)
    if isinstance(like, str):
        return text
    try:
        number = Fraction(text)
    except (ValueError, ZeroDivisionError):
        raise ValueError(f"--set {name} takes a number, not {text!r}") from None
    if isinstance(like, int) and number.denominator != 1:
        raise ValueError(f"--set {name} takes a whole number, not {text!r}")
    return type(like)(number)


def collect(*modules: ModuleType | Mapping[str, Any]) -> tuple[Claim, ...]:
    """The claims in some modules, in the order in which they are written."""
    spaces = [module if isinstance(module, Mapping) else vars(module) for module in modules]
    claims = {id(value): value for space in spaces for value in space.values() if isinstance(value, Claim)}
    if repeated := [name for name, count in Counter(c.id for c in claims.values()).items() if count > 1]:
        raise ValueError(f"two claims have the id {repeated[0]!r}")
    return tuple(claims.values())


def load(path: Path) -> tuple[Claim, ...]:
    """Run a user's Python file and return its claims."""
    if not path.is_file():
        raise ValueError(f"there is no claims file {path}")
    try:
        namespace = runpy.run_path(str(path.resolve()))
    except Exception as error:
        lines = [f.lineno for f in inspect.trace() if f.filename == str(path.resolve())]
        place = f", line {lines[-1]}" if lines else ""
        raise ValueError(f"{path}{place}: {type(error).__name__}: {error}") from error
    if not (claims := collect(namespace)):
        raise ValueError(f"{path} defines no claim: decorate a function with verify.harness.claim")
    return claims
