"""A claim: a statement, and a function that yields the evidence for it."""

import inspect
import re
import runpy
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from types import ModuleType
from typing import Any

from estimators.core.limits import TooLarge

from .plain import one_line
from .settings import parse

PAPER = "Ding, Hopkins and Steurer, “Estimating Rank-One Spikes from Heavy-Tailed Noise via Self-Avoiding Walks”"
SLIDES = "Wein, “The Kikuchi Hierarchy and Tensor PCA”"
PROFILES = ("quick", "full")

Findings = Callable[..., Iterable[Any] | None]

# While a claims file runs: each claim that is made, with the file whose top level made it.
_made: ContextVar[list[tuple["Claim", str]] | None] = ContextVar("made", default=None)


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
        return values | {k: parse(k, text, values[k]) for k, text in (settings or {}).items() if k in values}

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
        if (made := _made.get()) is not None:
            made.append((built, _running_file()))
        return built

    return build


def _running_file() -> str:
    """The file whose top level is running, whichever functions it has called."""
    frame = inspect.currentframe()
    while frame and frame.f_code.co_name != "<module>":
        frame = frame.f_back
    return frame.f_code.co_filename if frame else ""


def collect(*modules: ModuleType | Mapping[str, Any]) -> tuple[Claim, ...]:
    """The claims in some modules, in the order in which they are written."""
    spaces = [module if isinstance(module, Mapping) else vars(module) for module in modules]
    return distinct(value for space in spaces for value in space.values() if isinstance(value, Claim))


def distinct(claims: Iterable[Claim]) -> tuple[Claim, ...]:
    """Each claim once. Results are kept by id, so two claims with one id are refused."""
    once = tuple({id(claim): claim for claim in claims}.values())
    if repeated := [name for name, count in Counter(c.id for c in once).items() if count > 1]:
        raise ValueError(f"two claims have the id {repeated[0]!r}")
    return once


def load(path: Path) -> tuple[Claim, ...]:
    """Run a user's Python file and return the claims that it imports or makes, whatever their functions are called."""
    if not path.is_file():
        raise ValueError(f"there is no claims file {path}")
    file = str(path.resolve())
    made: list[tuple[Claim, str]] = []
    token = _made.set(made)
    try:
        namespace = runpy.run_path(file)
    except KeyboardInterrupt:
        raise
    except BaseException as error:  # sys.exit and pytest.skip too, which would end the run with no claim decided
        lines = [f.lineno for f in inspect.trace() if f.filename == file]
        place = f", line {lines[-1]}" if lines else ""
        raise ValueError(f"{path}{place}: {type(error).__name__}: {error}") from error
    finally:
        _made.reset(token)
    named = collect(namespace)
    names = {name for name, value in namespace.items() if isinstance(value, Claim)}

    def belongs(made_claim: Claim, maker: str) -> bool:
        if maker == file or made_claim in named:
            return True
        # One that is imported from a file beside this one is hidden, too, by a later function of the same name.
        is_beside = Path(maker).resolve().parent == Path(file).parent
        return is_beside and getattr(made_claim.function, "__name__", "") in names

    kept = [made_claim for made_claim, maker in made if belongs(made_claim, maker)]
    if not (claims := distinct([*(c for c in named if c not in kept), *kept])):
        raise ValueError(f"{path} defines no claim: decorate a function with verify.harness.claim")
    return claims
