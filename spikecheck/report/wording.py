"""Counts, and the names of claims and passages, for the page and the letter alike."""

import re
from collections.abc import Sequence

from .curves import Plain


def counted(count: int, one: str, many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def listed(words: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def authors(citation: str) -> str:
    """What stands before the title of a citation, or all of it if no title is quoted."""
    return citation.partition(", “")[0]


def named(claim: Plain) -> str:
    """A numbered result as its source calls it; any other claim by its id.

    >>> named({"id": "lemma-A.1"}), named({"id": "pair-count"})
    ('Lemma A.1', 'pair-count')
    """
    numbered = re.fullmatch(r"([a-z]+)-((?:[A-Z]\.)?\d[\d.]*)", claim["id"])
    return f"{numbered[1].capitalize()} {numbered[2]}" if numbered else claim["id"]


def place(claim: Plain, passage: Plain) -> str:
    """The claim of an erratum by name and title, and where the passage stands. No name is said twice.

    >>> place({"id": "fact-A.9", "title": "A product", "location": "Fact A.9"}, {"location": "Algorithm 3"})
    'Algorithm 3 (checked with Fact A.9: A product)'
    """
    name, title = named(claim), claim["title"]
    location = passage["location"] or claim["location"]
    if name == claim["id"]:
        name, title = title, ""
    full_name = name if title in ("", claim["id"]) else f"{name}: {title}"
    if re.search(rf"{re.escape(name)}(?!\w)", location, re.IGNORECASE):
        return location + full_name.removeprefix(name)
    if passage["location"]:
        return f"{location} (checked with {full_name})"
    return f"{full_name} ({location})" if location else full_name


def standing(erratum: Plain) -> str:
    """Whether an erratum is in a statement or a proof, and whether it matters there."""
    return f"in the {erratum['where']}" + (", harmless" if erratum["harmless"] else "")
