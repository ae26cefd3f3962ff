"""Any text as LaTeX that compiles with amsmath and amssymb alone, and runs no command that the text brought."""

import re
import unicodedata
from functools import cache

from latex2mathml.symbols_parser import convert_symbol

from .mathml import formula
from .prose import pieces

SYMBOLS = """
    alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa lambda mu nu xi pi rho varrho sigma tau
    upsilon phi varphi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega ell infty partial nabla
    emptyset varnothing forall exists neg top bot perp dagger prime le leq ge geq leqslant geqslant ne neq approx sim
    simeq cong equiv asymp propto ll gg lesssim gtrsim prec succ preceq succeq in notin ni subset subseteq subsetneq
    supset supseteq to rightarrow leftarrow gets leftrightarrow mapsto Rightarrow Leftarrow Leftrightarrow implies iff
    longrightarrow uparrow downarrow mid nmid parallel pm mp times cdot div circ ast star bullet otimes oplus odot cup cap
    sqcup setminus triangle wedge vee land lor sum prod int bigcup bigcap bigotimes langle rangle lfloor rfloor lceil
    rceil vert Vert lvert rvert lVert rVert lbrace rbrace backslash ldots cdots dots vdots ddots colon quad qquad log ln
    exp sin cos tan sinh cosh tanh arctan arg min max sup inf lim liminf limsup det dim deg gcd Pr bmod
""".split()  # noqa: SIM905
# Commands that the parser checks the arguments of.
_STRUCTURES = """
    frac tfrac dfrac binom tbinom dbinom sqrt hat widehat bar overline underline tilde widetilde vec dot check mathbb
    mathbf mathrm mathcal mathsf mathit mathtt mathfrak boldsymbol operatorname left right middle big Big bigg Bigg bigl
    bigr Bigl Bigr biggl biggr limits displaystyle textstyle pmod mod not overset underset underbrace overbrace
""".split()  # noqa: SIM905
_KNOWN = {*SYMBOLS, *_STRUCTURES, *"{}|,;:! #%&$_"}
_TOKEN = re.compile(
    r"\\text(?:rm|it|bf)?\{(?P<text>[^{}\\]*)\}"
    r"|\\(?P<side>begin|end)\{(?:cases|aligned|[pbv]?matrix)\}"
    r"|\\(?P<command>[a-zA-Z]+|.?)|\^\^|.",
    re.DOTALL,
)
_ESCAPES = {c: f"\\{c}" for c in "#$%&_{}"} | {
    "\\": r"\textbackslash{}", "^": r"\^{}", "~": r"\~{}", "<": "$<$", ">": "$>$", "|": "$|$", '"': "''",
    "“": "``", "”": "''", "‘": "`", "’": "'", "–": r"\textendash{}", "—": r"\textemdash{}", "…": r"\dots{}", "−": "$-$", "·": r"$\cdot$",
    "√": r"$\surd$", "½": "1/2", "ß": r"\ss{}", "ø": r"\o{}", "ł": r"\l{}", "§": r"\S{}", "[": "{[}", "]": "{]}",
}  # fmt: skip
_ACCENTS = dict(
    zip("\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327", "`'^~=u.\"rHvc", strict=True)
)


def prose(text: str) -> str:
    """Text with $mathematics$. A formula that might not compile is typeset as its source."""
    written = []
    for mode, piece in pieces(text):
        if mode == "text":
            written.append(literal(piece))
        elif (safe := _mathematics(piece)) is None:
            written.append(rf"\texttt{{{literal(piece)}}}")
        else:
            written.append(rf"\[{safe}\]" if mode == "display" else rf"\({safe}\)")
    return "".join(written)


def literal(text: str) -> str:
    """Text in which no character is special."""
    runs = re.split("([⁻⁺⁰¹²³⁴⁵⁶⁷⁸⁹ⁿ]+)", unicodedata.normalize("NFC", text))
    return "".join(
        rf"\textsuperscript{{{literal(unicodedata.normalize('NFKC', run))}}}"
        if k % 2
        else "".join(map(_character, run))
        for k, run in enumerate(runs)
    ).replace("--", "-{}-")  # an option's two hyphens are not a dash


def _character(character: str) -> str:
    if character in _ESCAPES:
        return _ESCAPES[character]
    if character.isspace():
        return " "
    if character.isascii() and character.isprintable():
        return character
    if character in _commands():
        return f"${_commands()[character]}$"
    base, *marks = unicodedata.normalize("NFD", character)
    if base.isascii() and base.isalpha() and len(marks) == 1 and marks[0] in _ACCENTS:
        return f"\\{_ACCENTS[marks[0]]}{{{base}}}"
    if unicodedata.decomposition(character).startswith("<sub>"):
        return rf"\textsubscript{{{literal(unicodedata.normalize('NFKC', character))}}}"
    return f"(U+{ord(character):04X})"


@cache
def _commands() -> dict[str, str]:
    """The command for each Unicode symbol; of synonyms, the first."""
    codes = {f"\\{name}": convert_symbol(f"\\{name}") for name in reversed(SYMBOLS)}
    return {chr(int(code, 16)): f"{command}{{}}" for command, code in codes.items() if code}


def _mathematics(source: str) -> str | None:
    if not formula(source):
        return None
    written, depth = [], 0
    for token in _TOKEN.finditer(" ".join(source.split())):
        piece = token[0]
        if token["text"] is not None:
            piece = rf"\text{{{literal(token['text'])}}}"
        elif token["side"]:
            depth += 1 if token["side"] == "begin" else -1
        elif piece in ("&", "\\\\"):
            if depth < 1:
                return None
        elif token["command"] in ("lt", "gt"):
            piece = "<" if token["command"] == "lt" else ">"
        elif (token["command"] is not None and token["command"] not in _KNOWN) or piece in ("#", "^^") or depth < 0:
            return None
        elif not (piece.isascii() and piece.isprintable()):
            piece = _commands()[piece].replace("{}", " ") if piece in _commands() else rf"{{\text{{{literal(piece)}}}}}"
        written.append(piece)
    return None if depth else "".join(written)
