"""The code on the page: highlighted, and with each supporting function held once."""

from collections.abc import Iterable
from itertools import groupby
from keyword import kwlist

from markupsafe import Markup, escape
from pygments.lexer import RegexLexer, words
from pygments.token import Comment, Keyword, Number, String, Text

from .curves import Plain

_CLASSES = {Keyword: "k", String: "t", Number: "n", Comment: "c"}


class _Lexer(RegexLexer):
    """Only what the page colors. Pygments' whole lexer for Python would take most of the time to write the page."""

    tokens = {
        "root": [
            (r"#.*", Comment),
            (r"""(?i:[rbf]{0,2})("{3}|'{3}|"|')(?:\\[\s\S]|[^\\])*?\1""", String),
            (words(kwlist, suffix=r"\b"), Keyword),
            (r"\d[\w.]*(?:(?<=e)[-+]\d+)?", Number),
            (r"\w+|[^\w#'\"]+", Text),
        ]
    }


class Support:
    """The formulas and constants that claims use outside their own modules. Claims share them, and link to one copy."""

    def __init__(self, formulas: Iterable[Plain]) -> None:
        self.by_module: dict[str, list[Plain]] = {}
        self._numbers: dict[tuple[str, str], int] = {}
        for formula in formulas:
            key = (formula["support"], formula["source"])
            if formula["support"] and key not in self._numbers:
                self._numbers[key] = len(self._numbers) + 1
                self.by_module.setdefault(formula["support"], []).append(formula)

    def anchor(self, formula: Plain) -> str:
        return f"support:{self._numbers[formula['support'], formula['source']]}"


def summary(formula: Plain) -> str:
    """The first paragraph of its docstring."""
    return formula["docstring"].partition("\n\n")[0]


def highlighted(code: str) -> Markup:
    """Four classes and no span for the rest: a fifth of the size that Pygments' own formatter writes."""
    written = []
    for name, run in groupby(_Lexer().get_tokens(code), lambda token: _CLASSES.get(token[0])):
        text = escape("".join(text for _, text in run))
        written.append(f'<span class="{name}">{text}</span>' if name else text)
    return Markup("".join(written))
