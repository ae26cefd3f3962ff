"""A source: a text with claims, and what the report says of it beside them."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field

from estimators.families import Family

DEFAULT_PART = "Claims"


@dataclass(frozen=True, kw_only=True)
class Atlas:
    """The families of a text that the report draws, with counts and moments from the symbolic layer.

    Parameters
    ----------
    pairs : dict of str to Family, optional
        By heading, the families for which every shape of a pair of copies is drawn, with its count and its moment.
    templates : dict of str to Family, optional
        By heading, the families of which one template is drawn, with the number of copies and the mean.
    legend : str, optional
        What the symbols in the headings mean. Like them, it may hold $mathematics$.

    Examples
    --------
    >>> from estimators import cycle
    >>> atlas = Atlas(pairs={"Pairs of triangles": cycle(3)}, templates={"The square": cycle(4)})
    >>> list(atlas.templates)
    ['The square']
    """

    pairs: Mapping[str, Family] = field(default_factory=dict)
    templates: Mapping[str, Family] = field(default_factory=dict)
    legend: str = ""

    def __post_init__(self) -> None:
        for name, families in (("pairs", self.pairs), ("templates", self.templates)):
            if not _are_families_by_heading(families):
                raise ValueError(f"an atlas takes its {name} as {{heading: family}}, not {families!r}")
        _require_text("the legend of an atlas", self.legend)


@dataclass(frozen=True)
class Source:
    """A text whose claims are checked. Give it to each of them as `source`.

    Parameters
    ----------
    citation : str
        How the report names the text. In the form ``Authors, “Title”``, a letter on several texts heads each erratum
        with the authors alone.
    parts : sequence of str, optional
        The headings under which the report lists the claims, in order. A claim's `part` must be one of them, and is
        the first by default.
    not_covered : sequence of str, optional
        The scope: each topic of the text that no claim checks.
    atlas : Atlas, optional
        The families to draw.
    caveat : str, optional
        A warning for the report's first screen and for the letter.
    paraphrased : bool, optional
        Whether the claims give its prose in their own words, and only its formulas exactly. The report says so.
    own : bool, optional
        Whether its claims are your own findings, and no text's. Beside the claims of a text they get a section of
        their own, and stay out of its counts, headlines and errata. One that fails still fails the run.

    Examples
    --------
    >>> from verify.harness import claim
    >>> notes = Source("Notes on triangles", parts=["Moments", "Power"], not_covered=["Cycles of length 4."])
    >>> @claim("triangle-mean", source=notes)
    ... def triangle_mean():
    ...     "The count has mean 0 under pure noise."
    >>> triangle_mean.part
    'Moments'
    """

    citation: str
    _: KW_ONLY
    parts: Sequence[str] = ()
    not_covered: Sequence[str] = ()
    atlas: Atlas | None = None
    caveat: str = ""
    paraphrased: bool = False
    own: bool = False

    def __post_init__(self) -> None:
        _require_text("the citation of a source", self.citation)
        _require_text("the caveat of a source", self.caveat)
        for name in ("parts", "not_covered"):
            texts = getattr(self, name)
            if not isinstance(texts, list | tuple) or not all(isinstance(text, str) for text in texts):
                raise ValueError(f"a source takes `{name}` as a list of texts, not {texts!r}")
            object.__setattr__(self, name, tuple(texts))
        if not isinstance(self.atlas, Atlas | None):
            raise ValueError(f"the atlas of a source must be an Atlas, not {self.atlas!r}")

    @property
    def is_bare(self) -> bool:
        """Whether it is a citation and nothing more, as when a claim's `source` is given as text."""
        return self == Source(self.citation)


def part_of(source: Source, part: str | None) -> str:
    """The heading of a claim that asks for `part`."""
    if part is None:
        return source.parts[0] if source.parts else DEFAULT_PART
    if source.parts and part not in source.parts:
        raise ValueError(f"{source.citation} has no part {part!r}: choose one of {', '.join(source.parts)}")
    return part


def _require_text(what: str, value: object) -> None:
    if not isinstance(value, str):
        raise ValueError(f"{what} must be text, not {value!r}")


def _are_families_by_heading(families: object) -> bool:
    if not isinstance(families, Mapping):
        return False
    return all(isinstance(heading, str) and isinstance(family, Family) for heading, family in families.items())
