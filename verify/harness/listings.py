"""The code of a claim, for its reader: its body, and the constants, formulas and checks that the body uses."""

import dis
import inspect
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import cache, cached_property, partial
from types import CodeType, FunctionType, ModuleType
from typing import Any

from .assignments import Assignment, Namespace, as_written, assignments_of, compiled

Definition = FunctionType | type

_GLOBAL_LOADS = ("LOAD_GLOBAL", "LOAD_NAME")  # the second outside any function
_ATTRIBUTE_LOADS = ("LOAD_ATTR", "LOAD_METHOD")


def body(function: Callable[..., Any]) -> str:
    """The claim's source from its `def` on; the decorator's texts are shown elsewhere."""
    try:
        source = inspect.getsource(function)
    except (OSError, TypeError):
        return ""
    start = source.find(f"def {function.__name__}(")
    return source[max(start, 0) :]


def formulas(function: Callable[..., Any]) -> list[dict[str, Any]]:
    """What the claim names, as results.json holds it: its own module first, and each module in its written order."""
    home = _module(function)
    reached = _reached(function)
    found = []
    for module, line, record in (*_definitions(function, reached), *_constants(reached)):
        is_support = module != home
        found.append(((is_support, module, line), {**record, "support": module if is_support else None}))
    return [record for _, record in sorted(found, key=lambda item: item[0])]


def named_by(function: Callable[..., Any]) -> list[Definition]:
    """The module-level functions and classes of the claim's own package or file that it names, directly or not.

    Names are followed through `functools.partial`, decorators, defaults, closures, tables such as {name: function},
    and the assignments of constants.
    """
    return _listed(function, _reached(function))


def _definitions(function: Callable[..., Any], reached: list[Any]) -> Iterator[tuple[str, int, dict[str, Any]]]:
    """The module, first line and record of each function and class."""
    for definition in _listed(function, reached):
        line, source = _source(definition)
        if source:
            docstring = inspect.cleandoc(definition.__doc__ or "")
            yield definition.__module__, line, {"name": definition.__name__, "docstring": docstring, "source": source}


def _constants(reached: list[Any]) -> Iterator[tuple[str, int, dict[str, Any]]]:
    """The same for constants. Those of one run of assignments share a record, as they share its comment."""
    runs: dict[tuple[str, int], list[Assignment]] = defaultdict(list)
    assignments = [value for value in reached if isinstance(value, Assignment)]
    for assignment in sorted(assignments, key=lambda assignment: assignment.statement.lines.start):
        runs[assignment.module, assignment.statement.heading.start].append(assignment)
    for (module, line), run in runs.items():
        names = dict.fromkeys(name for assignment in run for name in assignment.statement.names)
        yield module, line, {"name": ", ".join(names), "docstring": "", "source": as_written(run)}


def _reached(function: Callable[..., Any]) -> list[Any]:
    """Every value and every assignment to which the claim's names lead."""
    package = _package(function)
    itself = inspect.unwrap(function)
    seen: dict[Any, Any] = {}  # values go by identity; holding them keeps their identities apart
    waiting: list[Any] = [function]
    if isinstance(itself, FunctionType):
        waiting += _named_in_source(body(itself), itself.__globals__, package)
    while waiting:
        value = waiting.pop()
        key = (value.module, id(value.statement)) if isinstance(value, Assignment) else id(value)
        if key in seen:
            continue
        seen[key] = value
        waiting += _parts(value, package)
        if value is not itself and _is_listed(value, package):
            # Only its text shows the constants that a default, a decorator or the body of a class was made from.
            waiting += _named_in_source(_source(value)[1], _namespace(value), package)
    return list(seen.values())


def _listed(function: Callable[..., Any], reached: list[Any]) -> list[Definition]:
    itself = inspect.unwrap(function)
    return [value for value in reached if value is not itself and _is_listed(value, _package(function))]


def _is_listed(value: Any, package: str) -> bool:
    if not isinstance(value, Definition) or _package(value) != package or _wrapped(value):
        return False
    return "." not in value.__qualname__  # a method or a closure is shown as part of what holds it


def _parts(value: Any, package: str) -> Iterator[Any]:
    """What one step from `value` reaches."""
    if isinstance(value, Assignment):
        yield from _globals_read(value.statement.code, value.namespace, package)
    elif isinstance(value, partial):
        yield from (value.func, *value.args, *value.keywords.values())
    elif isinstance(value, Mapping):
        yield from value.values()
    elif isinstance(value, list | tuple):
        yield from value
    elif isinstance(value, property):
        yield value.fget
    elif isinstance(value, cached_property):
        yield value.func
    elif inspect.ismethod(value):
        yield value.__self__
    elif isinstance(value, classmethod | staticmethod):
        yield value.__func__
    elif wrapped := _wrapped(value):
        yield wrapped
    elif isinstance(value, FunctionType) and _package(value) == package:
        yield from _named_in(value)
    elif isinstance(value, type) and _package(value) == package:
        yield from (*value.__bases__, *vars(value).values())
    elif _package(type(value)) == package:
        yield from getattr(value, "__dict__", {}).values()
    if _package(type(value)) == package:
        yield type(value)


def _named_in(function: FunctionType) -> Iterator[Any]:
    yield from function.__defaults__ or ()
    yield from (function.__kwdefaults__ or {}).values()
    for cell in function.__closure__ or ():
        with suppress(ValueError):  # the variable was never assigned
            yield cell.cell_contents
    yield from _globals_read(function.__code__, function.__globals__, _package(function))


def _named_in_source(source: str, namespace: Namespace, package: str) -> Iterator[Any]:
    if code := _outermost_code(source):
        yield from _globals_read(code, namespace, package)


@cache
def _outermost_code(source: str) -> CodeType | None:
    """What a `def` or `class` statement runs as it is defined: all but the bodies of functions."""
    try:
        return _without_functions(compiled(source))
    except SyntaxError:  # no statement of its own, such as a lambda within an expression
        return None


def _without_functions(code: CodeType) -> CodeType:
    constants = []
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            is_function = constant.co_flags & inspect.CO_NEWLOCALS
            constants.append(None if is_function else _without_functions(constant))
        else:
            constants.append(constant)
    return code.replace(co_consts=tuple(constants))


def _globals_read(code: CodeType, namespace: Namespace, package: str) -> Iterator[Any]:
    """The value of each global that the code reads, and the assignments that gave it."""
    for name, *attributes in _global_names(code):
        holder = namespace
        for attribute in attributes:
            if isinstance(module := holder.get(name), ModuleType):
                holder, name = vars(module), attribute  # getattr would make a lazy module load it
        yield holder.get(name)
        yield from assignments_of(name, holder, package)


@cache
def _global_names(code: CodeType) -> list[list[str]]:
    """Each global that the code reads, with the attributes that follow it: `walks.count` is ["walks", "count"]."""
    names: list[list[str]] = []
    follows_global = False
    for instruction in dis.get_instructions(code):
        if instruction.opname in _GLOBAL_LOADS:
            names.append([instruction.argval])
            follows_global = True
        elif follows_global and instruction.opname in _ATTRIBUTE_LOADS:
            names[-1].append(instruction.argval)
        elif instruction.opname != "EXTENDED_ARG":
            follows_global = False
    for constant in code.co_consts:
        if isinstance(constant, CodeType):  # a comprehension, a lambda or an inner function
            names += _global_names(constant)
    return names


@cache
def _source(definition: Definition) -> tuple[int, str]:
    """Its first line and its text. A function that was typed at a prompt has none."""
    try:
        lines, first = inspect.getsourcelines(definition)
    except (OSError, TypeError):
        return 0, ""
    return first, "".join(lines)


def _wrapped(value: Any) -> Any:
    """The function inside a decorator such as `functools.cache`, if `value` is one."""
    return getattr(value, "__dict__", {}).get("__wrapped__") if callable(value) else None


def _namespace(definition: Definition) -> Namespace:
    if isinstance(definition, FunctionType):
        return definition.__globals__
    return getattr(sys.modules.get(definition.__module__), "__dict__", {})


def _module(value: Any) -> str:
    return getattr(value, "__module__", None) or ""


def _package(value: Any) -> str:
    return _module(value).partition(".")[0]
