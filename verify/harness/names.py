"""The names of a check's arguments and symbols, as a reader should see them."""

import re

_GREEK = """alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho sigma tau upsilon
    phi chi psi omega"""
_SMALL = dict(zip(_GREEK.split(), "αβγδεζηθικλμνξοπρστυφχψω", strict=True))
_LETTERS = _SMALL | {name.title(): letter.upper() for name, letter in _SMALL.items()} | {"lam": "λ", "ell": "ℓ"}
# A letter and its indices: x0, t_1, n_row or Y1_2_3, but not k_steps or alpha_at_u.
_INDEXED = re.compile(r"([^\W\d_])(?:_?(\d+(?:_\d+)*)|_([^\W_]{1,3}))?")


def spoken(name: str) -> str:
    """A name as plain text, in which an underscore is left only before a subscript.

    >>> [spoken(name) for name in ("lam", "x0", "n_row", "Y1_2_3", "power_of_lambda")]
    ['λ', 'x_0', 'n_row', 'Y_(1,2,3)', 'power of λ']
    """
    letter, index = _parts(name)
    if not index:
        return letter
    return f"{letter}_{index}" if re.fullmatch(r"\w{1,3}", index) else f"{letter}_({index})"


def in_latex(name: str) -> str:
    r"""A name inside a formula, where a word must not read as a product of its letters.

    >>> print(*map(in_latex, ("lam", "x0", "first_edge")))
    λ x_{0} \text{first edge}
    """
    letter, index = _parts(name)
    if len(letter) > 1:
        return rf"\text{{{letter}}}"
    return f"{letter}_{{{index}}}" if index else letter


def _parts(name: str) -> tuple[str, str]:
    """A letter and its index, or else words and no index."""
    name = re.sub("[A-Za-z]+", lambda word: _LETTERS.get(word[0], word[0]), name)
    if indexed := _INDEXED.fullmatch(name):
        return indexed[1], (indexed[2] or indexed[3] or "").replace("_", ",")
    return name.replace("_", " "), ""
