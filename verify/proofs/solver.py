"""SMT-LIB scripts, and z3's answers to them. This file needs no sympy, since rechecking uses it.

A certificate is two queries with the same hypotheses. At a witness they are `sat`, so the statement is not empty; with
a pole or a false goal they are `unsat`. The second may take integers for reals, which only asks for more.
"""

import re
import subprocess
from collections.abc import Iterator, Sequence
from functools import cache
from importlib.metadata import files
from typing import Any

Form = Any  # a word, or a list of forms

# z3 counts its own steps, so this budget is the same on any machine. It lasts a few seconds.
MOST_STEPS = 3_000_000
# z3 runs apart, and is stopped even where it fails to count.
MOST_SECONDS, _MOST_MEGABYTES = 20, 2048

_WORD = re.compile(r"[\w?.+*/<=>^:!-]+", re.ASCII)


def parsed(text: str) -> list[Form]:
    """The forms of a script or of an answer."""
    stack: list[list[Form]] = [[]]
    for token in re.findall(r"[()]|[^\s()]+", re.sub(r";[^\n]*", "", text)):
        if token == "(":
            stack.append([])
        elif token == ")" and len(stack) > 1:
            closed = stack.pop()
            stack[-1].append(closed)
        elif _WORD.fullmatch(token):
            stack[-1].append(token)
        else:
            raise ValueError(f"{token[:40]!r} is no part of a query")
    if len(stack) > 1:
        raise ValueError("a parenthesis is not closed")
    return stack[0]


def written(form: Form) -> str:
    return form if isinstance(form, str) else f"({' '.join(map(written, form))})"


def query(sorts: dict[str, str], assertions: Sequence[Form]) -> list[Form]:
    """Whether there are values of these variables that make every assertion true."""
    declarations = [["declare-const", name, sort] for name, sort in sorts.items()]
    logic = "QF_NRA" if set(sorts.values()) == {"Real"} else "ALL"  # told so, a solver takes its complete method
    return [["set-logic", logic], *declarations, *(["assert", form] for form in assertions), ["check-sat"]]


def queries(sorts: dict[str, str], where: Sequence[Form], *, witness: Form, failure: Form, relaxed: bool) -> list[Form]:
    """The two queries of a certificate."""
    second = dict.fromkeys(sorts, "Real") if relaxed else sorts
    return [*query(sorts, [*where, witness]), ["reset"], *query(second, [*where, failure])]


def script(forms: Sequence[Form]) -> str:
    return "".join(f"{written(form)}\n" for form in forms)


def ask(forms: Sequence[Form]) -> tuple[str, list[Form]]:
    """z3's answer to one query: "sat", with each variable and its value; "unsat"; "unknown"; or "stopped"."""
    # z3 has a clock of its own too, a little later than ours, so that it ends even if this process is killed.
    limits = [f"-T:{int(MOST_SECONDS) + 2}", f"-memory:{_MOST_MEGABYTES}", f"rlimit={MOST_STEPS}"]
    command = [_z3(), "-in", "-model", *limits]
    try:
        done = subprocess.run(command, input=script(forms), capture_output=True, text=True, timeout=MOST_SECONDS)
    except subprocess.TimeoutExpired:
        return "stopped", []
    answer, _, model = done.stdout.partition("\n")
    if answer == "sat":
        return answer, [(form[1], form[4]) for form in parsed(model)[0] if not form[2]]
    return "unsat" if answer == "unsat" else "unknown", []  # an error, which comes first, leaves it unknown


def check(text: str) -> None:
    """Raise ValueError unless this is the two queries of a certificate and nothing else, and z3 confirms both."""
    forms = parsed(text)
    first = forms[: forms.index(["reset"])] if ["reset"] in forms else []
    sorts = {form[1]: form[2] for form in _commands(first, "declare-const", 3) if form[2] in ("Int", "Real")}
    *where, witness = [form[1] for form in _commands(first, "assert", 2)] or [None]
    *_, failure = [form[1] for form in _commands(forms, "assert", 2)] or [None]
    if forms not in (queries(sorts, where, witness=witness, failure=failure, relaxed=r) for r in (False, True)):
        raise ValueError("it is not the two queries of a certificate")
    answers = [ask(half)[0] for half in (first, forms[len(first) + 1 :])]
    if answers != ["sat", "unsat"]:
        raise ValueError(f"z3 answers {' and '.join(answers)}, where a proof needs sat and unsat")


def _commands(forms: Sequence[Form], name: str, length: int) -> Iterator[list[Form]]:
    return (form for form in forms if isinstance(form, list) and len(form) == length and form[0] == name)


@cache
def _z3() -> str:
    """The program that comes with the package z3-solver."""
    for file in files("z3-solver") or ():
        if file.name in ("z3", "z3.exe"):
            return str(file.locate())
    raise RuntimeError("this build of z3-solver has no program z3: install it from a wheel")
