"""The code that is mutated: what holds formulas, laws, families, statistics and p-values.

Left out are the searches and kernels that only compute these faster, the judgement of `auto`, which no source states,
and input and output. The unit tests hold those to plain references.
"""

import ast
from collections.abc import Iterator
from pathlib import Path


def _tests(folder: str, *names: str) -> tuple[str, ...]:
    return tuple(f"tests/{folder}/test_{name}.py" for name in names)


_PLANTED = _tests("verify", "known_answers", "planted", "planted_inputs")

# Each pattern of modules, with the unit tests that are given a mutant which the claims missed.
UNIT_TESTS = {
    "estimators/models/*.py": _tests("estimators", "models", "planted_models", "circle") + _PLANTED,
    "estimators/families/*.py": _tests("estimators", "families", "family_algebra", "gluing", "matrices")
    + _tests("verify", "shapes"),
    "estimators/exact/mobius.py": _tests("estimators", "plan", "exact"),
    "estimators/coloring/colorings.py": _tests("estimators", "coloring"),
    "estimators/nonbacktracking/walks.py": _tests("estimators", "nonbacktracking"),
    "estimators/kikuchi/refutation.py": _tests("estimators", "kikuchi"),
    "estimators/kikuchi/voting.py": _tests("estimators", "kikuchi"),
    "estimators/linalg/bethe.py": _tests("estimators", "kikuchi", "graphs"),
    "estimators/detection/kikuchi.py": _tests("estimators", "kikuchi"),
    "estimators/detection/threshold.py": _tests("estimators", "threshold"),
    "estimators/detection/permutation.py": _tests("estimators", "permutation"),
    "estimators/detection/sequential.py": _tests("estimators", "permutation"),
    "estimators/methods/colorful.py": _tests("estimators", "saw", "coloring"),
    "estimators/methods/unfolding.py": _tests("estimators", "rivals"),
    "estimators/methods/saw.py": _tests("estimators", "saw"),
    "estimators/methods/contraction.py": _tests("estimators", "saw"),
    "estimators/methods/pca.py": _tests("estimators", "rivals"),
    "estimators/methods/kikuchi.py": _tests("estimators", "kikuchi"),
    "verify/symbolic/*.py": _tests("verify", "setting", "shapes", "moments", "general_shapes") + _PLANTED,
    "verify/symbolic/planted/*.py": _PLANTED,
    "verify/symbolic/best/*.py": _tests("verify", "best"),
    "verify/kikuchi/*.py": _tests("verify", "kikuchi_exact"),
    "proofs_checks/*/**/*.py": ("tests/proofs_checks",),
}
_ONLY_PRINTS = (
    "verify/symbolic/printing.py",
    "verify/symbolic/falling_sums.py",
    "estimators/families/drawing.py",
    "estimators/families/notebook.py",
)

# Among the claims, a formula is a function that returns a number. The rest chooses cases, compares and draws figures.
_NUMBERS = {"int", "float", "Fraction", "mpmath.mpf", "sympy.Expr", "sympy.Rational", "Any"}
_TEXTS = {"__repr__", "__str__"}
_COMPILERS = ("kernel", "numba.")  # no tracer sees which claims run a compiled line

Position = tuple[int, int]  # a line, and a column in bytes


def modules(root: Path) -> dict[str, tuple[str, ...]]:
    """The path of each module in the scope, with its unit tests."""
    found = {
        path.relative_to(root).as_posix(): tests
        for pattern, tests in UNIT_TESTS.items()
        for path in sorted(root.glob(pattern))
    }
    return {path: tests for path, tests in found.items() if path not in _ONLY_PRINTS}


class Module:
    """Which places of one module may be mutated, and which lines must run for a place to matter."""

    def __init__(self, path: str, source: str) -> None:
        self._tree = ast.parse(source)
        self._is_of_claims = path.startswith("proofs_checks/")

    def includes(self, position: Position) -> bool:
        """Whether the code at this place computes something: it is no refusal, message or annotation."""
        around = list(_around(self._tree, position))
        if any(_computes_nothing(node, position) for node in around):
            return False
        if not self._is_of_claims:
            return True
        functions = [node for node in around if isinstance(node, ast.FunctionDef)]
        return bool(functions) and ast.unparse(functions[0].returns or ast.Constant(None)) in _NUMBERS

    def lines(self, position: Position) -> range | None:
        """The lines of the statement at this place; of its function, for a default; None outside any function."""
        around = list(_around(self._tree, position))
        if not any(isinstance(node, ast.FunctionDef) for node in around):
            return None
        statement = [node for node in around if isinstance(node, ast.stmt)][-1]
        if isinstance(statement, ast.FunctionDef):
            return range(statement.body[0].lineno, statement.end_lineno + 1)
        return range(statement.lineno, statement.end_lineno + 1)


def _holds(node: ast.AST | None, position: Position) -> bool:
    if not hasattr(node, "lineno"):
        return False
    first = min(part.lineno for part in [node, *getattr(node, "decorator_list", ())])
    start = (first, node.col_offset if first == node.lineno else 0)
    return start <= position < (node.end_lineno, node.end_col_offset)


def _around(node: ast.AST, position: Position) -> Iterator[ast.AST]:
    """The nodes that hold a place, from the outermost in."""
    for child in ast.iter_child_nodes(node):
        if _holds(child, position):
            yield child
            yield from _around(child, position)
        elif not hasattr(child, "lineno"):  # a list of parameters, say, which has no place of its own
            yield from _around(child, position)


def _computes_nothing(node: ast.AST, position: Position) -> bool:
    if isinstance(node, ast.Raise | ast.Assert | ast.JoinedStr):
        return True
    if isinstance(node, ast.If) and _holds(node.test, position):
        return isinstance(node.body[-1], ast.Raise) or ast.unparse(node.test) == "TYPE_CHECKING"
    if isinstance(node, ast.Call):
        return ast.unparse(node.func).startswith("afford")  # it refuses work that is too large
    if isinstance(node, ast.keyword):
        return node.arg == "strict"  # of zip: another refusal
    if isinstance(node, ast.FunctionDef | ast.ClassDef):
        is_compiled = any(ast.unparse(decorator).startswith(_COMPILERS) for decorator in node.decorator_list)
        if is_compiled or node.name in _TEXTS or any(_holds(part, position) for part in node.decorator_list):
            return True
    return _holds(getattr(node, "annotation", None), position) or _holds(getattr(node, "returns", None), position)
