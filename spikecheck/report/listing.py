"""The code on the page: highlighted, and with each supporting function held once."""

from collections.abc import Iterable
from functools import cache
from itertools import groupby

from markupsafe import Markup, escape
from pygments.lexers.python import PythonLexer
from pygments.token import Comment, Keyword, Number, Operator, String

from .curves import Plain

_CLASSES = ((Keyword, "k"), (Operator.Word, "k"), (String, "t"), (Number, "n"), (Comment, "c"))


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
    for name, run in groupby(PythonLexer().get_tokens(code), lambda token: _class_of(token[0])):
        text = escape("".join(text for _, text in run))
        written.append(f'<span class="{name}">{text}</span>' if name else text)
    return Markup("".join(written))


@cache
def _class_of(token_type: tuple[str, ...]) -> str:
    return next((name for kind, name in _CLASSES if token_type in kind), "")
