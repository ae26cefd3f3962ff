"""Any text as LaTeX that compiles with amsmath and amssymb alone, and runs no command that the text brought."""

import re
import unicodedata
from functools import cache

from latex2mathml.symbols_parser import convert_symbol

from .mathml import formula
from .prose import indices, pieces, powers

# Single glyphs, which can be an argument without braces.
_GLYPHS = """
    alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa lambda mu nu xi pi rho varrho sigma
    tau upsilon phi varphi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega ell infty partial
    nabla emptyset varnothing forall exists neg top bot perp dagger prime le leq ge geq leqslant geqslant approx sim
    simeq equiv asymp propto ll gg lesssim gtrsim prec succ preceq succeq in ni subset subseteq subsetneq supset
    supseteq to rightarrow leftarrow gets leftrightarrow Rightarrow Leftarrow Leftrightarrow uparrow downarrow mid nmid
    parallel pm mp times cdot div circ ast star bullet otimes oplus odot cup cap sqcup setminus triangle wedge vee land
    lor langle rangle lfloor rfloor lceil rceil vert Vert lvert rvert lVert rVert lbrace rbrace backslash
""".split()  # noqa: SIM905
_COMPOUNDS = """
    ne neq cong notin mapsto implies iff longrightarrow sum prod int bigcup bigcap bigotimes ldots cdots dots vdots
    ddots colon quad qquad log ln exp sin cos tan sinh cosh tanh arctan arg min max sup inf lim liminf limsup det dim
    deg gcd Pr bmod
""".split()  # noqa: SIM905
SYMBOLS = _GLYPHS + _COMPOUNDS
_FONTS = [f"math{font}" for font in ("bb", "bf", "rm", "cal", "sf", "it", "tt", "frak")]
_MARKS = "sqrt hat widehat bar overline underline tilde widetilde vec dot check boldsymbol operatorname pmod"
_ARGUMENTS = {
    **dict.fromkeys([*_FONTS, *_MARKS.split(), "underbrace", "overbrace"], 1),
    **dict.fromkeys(["frac", "tfrac", "dfrac", "binom", "tbinom", "dbinom", "overset", "underset"], 2),
}
_SIZES = [size + side for size in ("big", "Big", "bigg", "Bigg") for side in ("", "l", "r")]
_KNOWN = {*SYMBOLS, *_ARGUMENTS, *_SIZES, "limits", "displaystyle", "textstyle", "not", *"{}|,;:! #%&$_"}
_TOKEN = re.compile(
    r"\\text(?:rm|it|bf)?\{(?P<text>[^{}\\]*)\}"
    r"|\\(?P<side>begin|end)\{(?:cases|aligned|[pbv]?matrix)\}"
    r"|\\(?P<command>[a-zA-Z]+|.?)|\^\^|.",
    re.DOTALL,
)
# What the parser accepts and TeX does not: a size without a delimiter, and a prime after a superscript.
_INCOMPLETE = re.compile(
    r"\\(left|right|middle|[bB]igg?[lr]?)(?![a-zA-Z])"
    r"(?!\s*([][()|/.<>]|\\([{}|]|[lr]?[vV]ert|[lr](angle|floor|ceil|brace))))"
    r"|\^(\w|\\[a-zA-Z]+|\{[^{}]*\})'"
)
_ESCAPES = {c: f"\\{c}" for c in "#$%&_{}"} | {
    "\\": r"\textbackslash{}", "^": r"\^{}", "~": r"\~{}", "<": "$<$", ">": "$>$", "|": "$|$", '"': "''",
    "“": "``", "”": "''", "‘": "`", "’": "'", "–": r"\textendash{}", "—": r"\textemdash{}",
    "…": r"\dots{}", "−": "$-$", "·": r"$\cdot$", "√": r"$\surd$", "½": "1/2",
    "ß": r"\ss{}", "ø": r"\o{}", "ł": r"\l{}", "§": r"\S{}", "[": "{[}", "]": "{]}",
}  # fmt: skip
_ACCENTS = dict(
    zip("\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327", "`'^~=u.\"rHvc", strict=True)
)


def prose(text: str) -> str:
    """Text with $mathematics$. A formula that might not compile is typeset as its source."""
    written = []
    for mode, piece in pieces(text):
        if mode == "text":
            written.append(_label(piece))
        elif (safe := _mathematics(piece)) is None:
            written.append(rf"\texttt{{{literal(piece)}}}")
        else:
            written.append(rf"\[{safe}\]" if mode == "display" else rf"\({safe}\)")
    return "".join(written)


def _label(text: str) -> str:
    return "".join(rf"\textsuperscript{{{_label(run)}}}" if raised else _indexed(run) for run, raised in powers(text))


def _indexed(text: str) -> str:
    return "".join(rf"\textsubscript{{{literal(run)}}}" if low else literal(run) for run, low in indices(text))


def literal(text: str) -> str:
    """Text in which no character is special."""
    runs = re.split("([⁻⁺⁰¹²³⁴⁵⁶⁷⁸⁹ⁿ]+)", unicodedata.normalize("NFC", text))
    written = []
    for k, run in enumerate(runs):
        if k % 2:  # the split puts the raised runs at the odd places
            written.append(rf"\textsuperscript{{{literal(unicodedata.normalize('NFKC', run))}}}")
        else:
            written.append("".join(map(_character, run)))
    return "".join(written).replace("--", "-{}-")  # an option's two hyphens are not a dash


def _character(character: str) -> str:
    if character in _ESCAPES:
        return _ESCAPES[character]
    if character.isspace():
        return " "
    if character.isascii() and character.isprintable():
        return character
    if character in _commands():
        return f"${_commands()[character]}$"
    parts = unicodedata.normalize("NFD", character)
    if parts[0].isascii() and parts[0].isalpha() and parts[1:] in _ACCENTS:
        return f"\\{_ACCENTS[parts[1:]]}{{{parts[0]}}}"
    if unicodedata.decomposition(character).startswith("<sub>"):
        return rf"\textsubscript{{{literal(unicodedata.normalize('NFKC', character))}}}"
    return f"(U+{ord(character):04X})"


@cache
def _commands() -> dict[str, str]:
    """The command for each Unicode symbol; of synonyms, the first."""
    codes = {f"\\{name}": convert_symbol(f"\\{name}") for name in reversed(SYMBOLS)}
    return {chr(int(code, 16)): f"{command}{{}}" for command, code in codes.items() if code}


def _mathematics(source: str) -> str | None:
    """The formula in ASCII, or None unless its commands are known, its groups nest and its arguments are there."""
    tokens = list(_TOKEN.finditer(" ".join(source.split())))
    if not formula(source) or _INCOMPLETE.search(source) or not _has_its_arguments(tokens):
        return None
    written, closers = [], []
    for token in tokens:
        piece, command = token[0], token["command"]
        if token["text"] is not None:
            piece = rf"\text{{{literal(token['text'])}}}"
        elif piece in ("{", r"\left") or token["side"] == "begin":
            closers.append({"{": "}", r"\left": r"\right"}.get(piece) or piece.replace("begin", "end"))
        elif piece in ("}", r"\right") or token["side"] == "end":
            if not closers or closers.pop() != piece:
                return None
        elif piece in ("&", "\\\\", r"\middle"):
            if not closers or not closers[-1].startswith(r"\right" if command == "middle" else r"\end"):
                return None
        elif command in ("lt", "gt"):
            piece = "<" if command == "lt" else ">"
        elif (command is not None and command not in _KNOWN) or piece in ("#", "^^"):
            return None
        elif not (piece.isascii() and piece.isprintable()):
            piece = _commands()[piece].replace("{}", " ") if piece in _commands() else rf"{{\text{{{literal(piece)}}}}}"
        written.append(piece)
    return None if closers else "".join(written)


def _has_its_arguments(tokens: list[re.Match[str]]) -> bool:
    """Whether every script and command is followed by enough arguments: groups, or single glyphs."""
    owed, after_script = [0], False  # how many are still due, in each open group
    for token in (token for token in tokens if token[0] != " "):
        piece, command = token[0], token["command"]
        if owed[-1]:
            glyph = command in _GLYPHS or (len(piece) == 1 and piece not in "}^_'&")
            if not (glyph or (after_script and (command in _FONTS or token["text"] is not None))):
                return False
            owed[-1] -= 1
        after_script = piece in ("^", "_")
        owed[-1] += 1 if after_script else _ARGUMENTS.get(command, 0)
        if piece == "{":
            owed.append(0)
        elif piece == "}" and len(owed) > 1:
            owed.pop()
    return not any(owed)
