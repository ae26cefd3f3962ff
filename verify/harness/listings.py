"""The code of a claim, for its reader: its body, and the formulas and checks that the body calls."""

import dis
import inspect
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import cache, cached_property, partial
from types import CodeType, FunctionType, ModuleType
from typing import Any

Definition = FunctionType | type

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
    found = []
    for definition in named_by(function):
        line, source = _source(definition)
        if not source:
            continue
        is_support = definition.__module__ != home
        record = {
            "name": definition.__name__,
            "support": definition.__module__ if is_support else None,
            "docstring": inspect.cleandoc(definition.__doc__ or ""),
            "source": source,
        }
        found.append(((is_support, definition.__module__, line), record))
    return [record for _, record in sorted(found, key=lambda item: item[0])]


def named_by(function: Callable[..., Any]) -> list[Definition]:
    """The module-level functions and classes of the claim's own package or file that it names, directly or not.

    Names are followed through `functools.partial`, decorators, defaults, closures, and tables such as {name: function}.
    """
    package = _package(function)
    seen: dict[int, Any] = {}  # by identity; holding the values keeps their identities apart
    waiting: list[Any] = [function]
    while waiting:
        value = waiting.pop()
        if id(value) not in seen:
            seen[id(value)] = value
            waiting += _parts(value, package)
    itself = inspect.unwrap(function)
    return [value for value in seen.values() if value is not itself and _is_listed(value, package)]


def _is_listed(value: Any, package: str) -> bool:
    if not isinstance(value, Definition) or _package(value) != package or _wrapped(value):
        return False
    return "." not in value.__qualname__  # a method or a closure is shown as part of what holds it


def _parts(value: Any, package: str) -> Iterator[Any]:
    """What one step from `value` reaches."""
    if isinstance(value, partial):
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
    for name, *attributes in _global_names(function.__code__):
        value = function.__globals__.get(name)
        for attribute in attributes:
            if isinstance(value, ModuleType):
                value = vars(value).get(attribute)  # getattr would make a lazy module load it
        yield value


@cache
def _global_names(code: CodeType) -> list[list[str]]:
    """Each global that the code reads, with the attributes that follow it: `walks.count` is ["walks", "count"]."""
    names: list[list[str]] = []
    follows_global = False
    for instruction in dis.get_instructions(code):
        if instruction.opname == "LOAD_GLOBAL":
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


def _module(value: Any) -> str:
    return getattr(value, "__module__", None) or ""


def _package(value: Any) -> str:
    return _module(value).partition(".")[0]
