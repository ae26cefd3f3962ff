"""LaTeX as the MathML that browsers draw.

latex2mathml parses. Its tree is then checked, spaced by TeX's rules (browsers space | and / as if they were + and
ignore `mathvariant`), and written out here, because its own writer does not escape text.
"""

import html
import re
import unicodedata
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element
from markupsafe import Markup, escape

from .prose import indices, pieces, powers

_SCRIPTS = {"msub": 2, "msup": 2, "msubsup": 3, "munder": 2, "mover": 2, "munderover": 3}
_ARITY = _SCRIPTS | {"mfrac": 2, "mroot": 2}
_TOKENS = {"mi", "mn", "mo", "mtext"}
_ATTRIBUTES = {
    "accent", "columnalign", "depth", "displaystyle", "form", "height", "linethickness", "lspace", "mathvariant",
    "maxsize", "minsize", "rspace", "scriptlevel", "stretchy", "voffset", "width",
}  # fmt: skip
_CLASSES = {
    character: name
    for name, characters in {
        "relation": "=<>≤≥≠≈∼≃≅≡≍∝≪≫≲≳⩽⩾∈∉∋⊂⊆⊊⊃⊇→←↔↦⇒⇐⇔⟶⟹⟺⟼∣:≔⪯⪰≺≻⟂",
        "binary": "+−±∓×·⋅∘∗*⊗⊕⊙∪∩∖⧵△∧∨⊔÷",
        "open": "([{⟨⌊⌈",
        "close": ")]}⟩⌋⌉!",
        "comma": ",;",
        "large": "∑∏∫⋃⋂⨂⨁",
    }.items()
    for character in characters
}
_THIN, _MEDIUM, _THICK = ".17em", ".22em", ".28em"  # TeX's spaces of 3, 4 and 5 eighteenths of an em
_GAPS = {"relation": (_THICK, _THICK), "binary": (_MEDIUM, _MEDIUM), "comma": ("0", _THIN)}
_BASE_HEIGHT, _ROOT_HEIGHT = ".55em", ".6em"  # a little above a small letter; chosen by eye
_ACCENTS = {"^": "ˆ", "~": "˜", "¯": "¯"}
_TALL = {*")]}⟩|‖gpqyβγζημξρφχψ", "log"}
_REWRITES = [
    (r"\\sim(?![a-zA-Z])", "∼"),
    (r"\\mathrm\{(\w)\}", r"\\mathrm{{\1}}"),
    (r"\\(begin|end)\{aligned\}", r"\\\1{align*}"),
    (r"\\operatorname\*", r"\\operatorname"),
]
# Lone letters, with Greek ones beside them. Not "a" or "A" before a word, nor the letters in "Y's", "A.3" or "(b) So".
_SYMBOLS = re.compile(
    r"(?<![A-Za-z'’<])(?<!</)(?<![A-Za-z][-.])(?![aAI] [\w(±]|[a-h]\) [A-Z]|[A-Za-z]\.\w|[oOω]\()"
    r"([α-ωℓ]*(?:xx|[A-Za-z])[α-ωℓ]*|[α-ωℓ]+)(?![A-Za-z])"
)
_LONGEST_UNBROKEN = 12  # symbols of an inline formula, which then fits the width of a phone


def rich(text: object) -> Markup:
    """Prose with mathematics as HTML. A formula that cannot be read is shown as its source."""
    return _prose(text, escape)


def typeset(text: str) -> Markup:
    """The same for a title or a computed sentence, where a lone letter is a symbol even without dollars."""
    return _prose(text, _with_symbols)


def _with_symbols(text: str) -> Markup:
    runs = _SYMBOLS.split(text)  # which puts the symbols at the odd places
    return Markup().join(Markup("<var>%s</var>") % run if k % 2 else run for k, run in enumerate(runs))


def _prose(text: object, write: Callable[[str], Markup]) -> Markup:
    parts = list(pieces(str(text)))
    written = []
    for number, (mode, piece) in enumerate(parts):
        if mode == "text":
            written.append(str(label(piece, write)))
            continue
        *runs, last = formula(piece, mode == "display") or [f'<code class="tex">{escape(piece)}</code>']
        after = parts[number + 1][1]
        if mode == "inline" and (stop := re.match(r"[.,;:)]+", after)):  # a line must not start with it
            last = f'<span class="tie">{last}{stop[0]}</span>'
            parts[number + 1] = ("text", after[stop.end() :])
        runs.append(last)
        written.append(f'<span class="display">{"".join(runs)}</span>' if mode == "display" else "<wbr>".join(runs))
    return Markup("".join(written))


def label(text: str, write: Callable[[str], Markup] = escape) -> Markup:
    """Plain text as HTML, with the exponents of n^(3/4) and n^2 raised, and the index of k_t lowered."""
    written = []
    for run, raised in powers(text):
        if raised:
            written.append(Markup("<sup>%s</sup>") % label(run, write))
        else:
            written += [Markup("<sub>%s</sub>") % write(part) if low else write(part) for part, low in indices(run)]
    return Markup().join(written)


@lru_cache(maxsize=4096)
def formula(source: str, display: bool = False) -> tuple[str, ...]:
    """The formula as <math> elements between which a line may break; none if it is not valid LaTeX."""
    try:
        row = _parsed(source, display)
    except Exception:  # the parser has a dozen exception classes, and raises IndexError and StopIteration too
        return ()
    runs, depth = [""], 0
    for node in row:
        kind = _class(node)
        if kind == "open":
            depth += 1
        elif kind == "close" and _nucleus(node).text != "!":  # a factorial is spaced like a bracket, but closes none
            depth -= 1
        runs[-1] += _written(node)
        ends_in_space = node.get("rspace", "0") != "0" or node.tag == "mspace"
        if len(row) > _LONGEST_UNBROKEN and depth <= 0 and ends_in_space:
            runs.append("")
    start = '<math displaystyle="true">' if display else "<math>"
    return tuple(f"{start}{run}</math>" for run in runs if run)


def _parsed(source: str, display: bool) -> Element:
    depth = 0
    for brace in re.findall(r"\\.|[{}]", source):
        depth += {"{": 1, "}": -1}.get(brace, 0)
        if depth < 0:
            break
    if depth or re.search(r"(?<!\\)%", source):
        raise ValueError("the parser would silently drop or move a part")
    for pattern, replacement in _REWRITES:
        source = re.sub(pattern, replacement, source)
    row = convert_to_element(source, display="block" if display else "inline")[0]
    for node in row.iter():
        if node.tag in _TOKENS:
            _mend_token(node)
    _mend(row, small=False)
    return row


def _mend_token(node: Element) -> None:
    text = html.unescape(node.text or "")
    if node.tag != "mtext" and re.match(r"\\.", text):
        raise ValueError(f"unknown command {text}")
    if (variant := node.get("mathvariant", "normal")) != "normal":
        text = "".join(_styled(character, variant) for character in text)
        del node.attrib["mathvariant"]
    elif len(text) == 1 and "Α" <= text <= "Ω":
        node.set("mathvariant", "normal")
    node.text = text.replace("⧵", "∖")


def _styled(character: str, variant: str) -> str:
    name = re.sub("LATIN |GREEK |LETTER ", "", unicodedata.name(character, ""))
    style = variant.upper().replace("BOLD-", "BOLD ")
    for candidate in (f"MATHEMATICAL {style} {name}", f"{style} {name}"):
        with suppress(KeyError):
            return unicodedata.lookup(candidate)
    return character


def _nucleus(node: Element) -> Element:
    return _nucleus(node[0]) if node.tag in _SCRIPTS else node


def _class(node: Element) -> str:
    nucleus = _nucleus(node)
    text = nucleus.text or ""
    if nucleus.tag not in ("mi", "mo"):
        return "space" if nucleus.tag == "mspace" else "ordinary"
    return "name" if len(text) > 1 and text[0].isalpha() else _CLASSES.get(text, "ordinary")


def _mend(parent: Element, small: bool) -> None:
    """Repair the tree below `parent`, which is `small` inside a subscript or superscript."""
    for k in reversed(range(1, len(parent) - 1)):
        if parent[k].get("linethickness") == "0" and parent[k - 1].get("minsize"):  # \binom comes as three siblings
            binomial = Element("mrow")
            binomial.extend(parent[k - 1 : k + 2])
            binomial[0].attrib = binomial[2].attrib = {"stretchy": "true"}
            parent[k - 1 : k + 2] = [binomial, Element("gone"), Element("gone")]
    parent[:] = [node for node in parent if node.tag != "gone"]
    if len(parent) != _ARITY.get(parent.tag, len(parent)):
        raise ValueError("an argument is missing")
    for k, node in enumerate(parent):
        _mend(node, small or (k > 0 and parent.tag in _SCRIPTS))
    if parent.tag == "mover" and parent[1].text in _ACCENTS:
        parent.set("accent", "true")
        parent[1].text = _ACCENTS[parent[1].text]
    elif parent.tag not in _ARITY:
        _space(parent, small)


def _space(row: Element, small: bool) -> None:
    classes = ["open", *map(_class, row), "close"]
    spaced = []
    for k, node in enumerate(row, 1):
        before, after, nucleus = classes[k - 1], classes[k + 1], _nucleus(node)
        if classes[k] == "binary" and (before not in ("ordinary", "close", "space") or after == "close"):
            classes[k] = "sign"
        kind = classes[k]
        if kind in ("name", "large") and before in ("ordinary", "close") and not small:
            spaced.append(Element("mspace", width=_THIN))
        spaced.append(node)
        if kind in ("name", "large") and after in ("ordinary", "name", "large"):
            spaced.append(Element("mspace", width=_THIN))
        if nucleus.tag not in ("mi", "mo"):
            continue
        sized = nucleus.get("stretchy") == "true" or "minsize" in nucleus.attrib
        if kind in _GAPS or kind == "large" or sized:
            left, right = ("0", "0") if small else _GAPS.get(kind, ("0", "0"))
            if kind == "relation":  # := is one symbol
                left = "0" if before == kind else left
                right = "0" if after == kind else right
            nucleus.tag = "mo"
            nucleus.attrib |= {"lspace": left, "rspace": right, "stretchy": "true" if sized else "false"}
        elif nucleus.tag == "mo":
            nucleus.tag, nucleus.attrib = "mi", {}
    row[:] = spaced


def _align(node: Element) -> None:
    """As in TeX, a single glyph does not push its scripts away, and the roots of small letters are equally high."""
    if node.tag in ("msub", "msup", "msubsup") and node[0].tag == "mi" and node[0].text in _TALL:
        base, node[0] = node[0], Element("mpadded", height=_BASE_HEIGHT, depth="0")
        node[0].append(base)
    elif node.tag == "msqrt":
        node.append(Element("mspace", height=_ROOT_HEIGHT))


def _written(node: Element) -> str:
    _align(node)
    attributes = "".join(f' {name}="{escape(value)}"' for name, value in node.items() if name in _ATTRIBUTES)
    return f"<{node.tag}{attributes}>{escape(node.text or '')}{''.join(map(_written, node))}</{node.tag}>"
