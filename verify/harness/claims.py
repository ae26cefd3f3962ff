"""A claim: a statement, and a function that yields the evidence for it."""

import inspect
import re
import runpy
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from pkgutil import resolve_name
from types import ModuleType
from typing import Any

from estimators.core.limits import TooLarge

from . import listings
from .plain import one_line
from .settings import parse
from .sources import Source, part_of

PROFILES = ("quick", "full")

Findings = Callable[..., Iterable[Any] | None]

# While a claims file runs: each claim that is made, with the file whose top level made it.
_made: ContextVar[list[tuple["Claim", str]] | None] = ContextVar("made", default=None)


@dataclass(frozen=True)
class Claim:
    """A statement with its check, as the decorator `claim` returns it.

    Parameters
    ----------
    id, title, statement, hypotheses, finite_form, location, part : str
        As in `claim`.
    source : Source
        The text that makes the claim.
    depends : tuple of str
        The ids of the claims that its proof uses.
    asymptotic, main, printed, slow : bool
        As in `claim`.
    full, most : dict
        By parameter, the values of the full profile and the largest that can be checked.
    function : callable
        The generator of evidence, errata and exhibits.

    Examples
    --------
    >>> @claim("squares", full={"n": 100})
    ... def squares(n=10):
    ...     "A square is at least its root."
    >>> squares.statement, squares.parameters("quick"), squares.parameters("full")
    ('A square is at least its root.', {'n': 10}, {'n': 100})
    """

    id: str
    title: str
    statement: str
    hypotheses: str
    finite_form: str
    source: Source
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
        """The parameters of the quick profile."""
        parameters = inspect.signature(self.function).parameters
        return {name: parameter.default for name, parameter in parameters.items() if name != "rng"}

    @cached_property
    def listing(self) -> dict[str, Any]:
        """Its `code` and its `formulas`, as results.json holds them."""
        return {"code": listings.body(self.function), "formulas": listings.formulas(self.function)}

    def parameters(self, profile: str = "quick", settings: Mapping[str, str] | None = None) -> dict[str, Any]:
        """The values for a run: the defaults, then the profile's, then those of `--set` that this claim takes."""
        if profile not in PROFILES:
            raise ValueError(f"unknown profile {profile!r}: choose {' or '.join(PROFILES)}")
        values = self.defaults
        if profile == "full":
            values.update(self.full)
        for name, text in (settings or {}).items():
            if name in values:
                values[name] = parse(name, text, values[name])
        return values

    def afford(self, parameters: Mapping[str, Any]) -> None:
        """Refuse values beyond `most`, before any work."""
        for name, bound in self.most.items():
            value = parameters[name]
            items = value if isinstance(value, tuple) else (value,)
            if any(item > bound for item in items):
                raise TooLarge(f"its checks would take too long: use {name} of at most {bound}")

    def __reduce_ex__(self, protocol: Any) -> Any:
        """A worker imports an installed claim by name; one from a user's file travels whole."""
        module, name = self.function.__module__, self.function.__name__
        if module != "__main__" and getattr(sys.modules.get(module), name, None) is self:
            return resolve_name, (f"{module}:{name}",)
        _ = self.listing  # read it now, to travel along: pickled functions forget their file
        return super().__reduce_ex__(protocol)


def claim(
    id: str,
    *,
    title: str = "",
    statement: str = "",
    hypotheses: str = "",
    finite_form: str = "",
    source: Source | str = "",
    location: str = "",
    part: str | None = None,
    depends: Sequence[str] = (),
    asymptotic: bool = False,
    main: bool = False,
    printed: bool = True,
    slow: bool = False,
    full: Mapping[str, Any] | None = None,
    most: Mapping[str, Any] | None = None,
) -> Callable[[Findings], Claim]:
    """Turn a generator of evidence, errata and exhibits into a claim.

    The function's defaults (int, float, Fraction, str, or a tuple of one of these) are the quick profile. A parameter
    called `rng` receives a generator seeded by the run and the id. All texts may hold $mathematics$.

    Parameters
    ----------
    id : str
        Letters, digits, dots and hyphens. No other claim of a run may have it.
    title : str, optional
        A few words; by default the id.
    statement : str, optional
        What is claimed; by default the function's docstring.
    hypotheses : str, optional
        What the statement assumes.
    finite_form : str, optional
        What is tested in place of an asymptotic statement.
    source : Source or str, optional
        The text that makes the claim, or only its citation.
    location : str, optional
        Where the claim stands in its source.
    part : str, optional
        The heading in the report; by default the source's first part, or "Claims".
    depends : sequence of str, optional
        The ids of the claims that its proof uses.
    asymptotic : bool, optional
        If so, the verdict is at best "consistent", unless it is proved.
    main : bool, optional
        Show it on the report's first screen, as a main theorem.
    printed : bool, optional
        False if the source names the result without stating it.
    slow : bool, optional
        Start it before the others.
    full : dict, optional
        By parameter, the value that replaces the default in the full profile.
    most : dict, optional
        By parameter, the largest value that can be checked in minutes. More is refused.

    Returns
    -------
    callable
        The decorator, which turns the function into a `Claim`.

    Examples
    --------
    >>> from verify.harness import at_most, control, exhaustive, grid
    >>> from verify.harness.verdicts import Run, decide
    >>> @claim("squares")
    ... def squares(n=(1, 2, 3)):
    ...     "A square is at least its root."
    ...     yield exhaustive("n <= n^2", grid(n=n), lambda n: at_most(n, n**2))
    ...     yield control(exhaustive("n^2 <= n", grid(n=n), lambda n: at_most(n**2, n)))
    >>> decide(squares, Run())["verdict"]
    'holds'
    """
    if not isinstance(id, str) or not re.fullmatch(r"\w[\w.-]*", id):
        raise ValueError(
            f"a claim needs an id of letters, digits, dots and hyphens, as in @claim('lemma-1'); not {id!r}"
        )
    if not isinstance(source, Source):
        source = Source(source)
    heading = part_of(source, part)

    def build(function: Findings) -> Claim:
        built = Claim(
            id=id,
            title=title or id,
            statement=one_line(statement or function.__doc__ or ""),
            hypotheses=one_line(hypotheses),
            finite_form=one_line(finite_form),
            source=source,
            location=location,
            part=heading,
            depends=tuple(depends),
            asymptotic=asymptotic,
            main=main,
            printed=printed,
            slow=slow,
            full=full or {},
            most=most or {},
            function=function,
        )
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
    """The claims in some modules, in the order in which they are written.

    Parameters
    ----------
    *modules : module or dict
        Modules, or their namespaces.

    Returns
    -------
    tuple of Claim
        Each claim once. Two claims with one id are refused.

    Examples
    --------
    >>> @claim("squares")
    ... def squares():
    ...     "A square is at least its root."
    >>> [found.id for found in collect({"squares": squares, "n": 3})]
    ['squares']
    """
    spaces = [module if isinstance(module, Mapping) else vars(module) for module in modules]
    return distinct(value for space in spaces for value in space.values() if isinstance(value, Claim))


def distinct(claims: Iterable[Claim]) -> tuple[Claim, ...]:
    """Each claim once. Results are kept by id, so two claims with one id are refused, whatever their sources."""
    by_id: dict[str, Claim] = {}
    for later in claims:
        earlier = by_id.setdefault(later.id, later)
        if earlier is later:
            continue
        message = f"two claims have the id {later.id!r}"
        first, second = earlier.source.citation, later.source.citation
        if first and second and first != second:
            message += f", one of {first} and one of {second}: give one a prefix"
        raise ValueError(message)
    return tuple(by_id.values())


def sources_of(claims: Iterable[Claim]) -> tuple[Source, ...]:
    """The sources that are more than a citation. Results name a source by its citation, so two cannot share one."""
    by_citation: dict[str, Source] = {}
    for source in (one.source for one in claims if not one.source.is_bare):
        if by_citation.setdefault(source.citation, source) != source:
            raise ValueError(f"two different sources have the citation {source.citation!r}")
    return tuple(by_citation.values())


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
        lines = [frame.lineno for frame in inspect.trace() if frame.filename == file]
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
    imported = [named_claim for named_claim in named if named_claim not in kept]
    claims = distinct([*imported, *kept])
    if not claims:
        raise ValueError(f"{path} defines no claim: decorate a function with verify.harness.claim")
    return claims
