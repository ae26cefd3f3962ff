"""A sweep's grid, as GRID.toml states it."""

import tomllib
from collections.abc import Callable
from dataclasses import dataclass
from itertools import product
from math import prod
from pathlib import Path
from typing import Any, NamedTuple

from estimators.core.inputs import integer, real
from estimators.core.limits import TooLarge
from estimators.models.noise import as_noise, as_prior

from ..files.text import read_text

MOST_TRIALS = 10**6
_DEFAULTS = {"noise": "gaussian", "prior": "rademacher", "order": 2, "trials": 10, "seed": 0}
_REQUIRED = ("methods", "n", "snr")


class Instance(NamedTuple):
    """One random input, which every method gets."""

    noise: str
    prior: str
    order: int
    n: int
    snr: float
    trial: int
    seed: int


class Method(NamedTuple):
    name: str
    options: dict[str, Any]

    @property
    def label(self) -> str:
        options = ", ".join(f"{name}={value}" for name, value in sorted(self.options.items()))
        return f"{self.name}({options})" if options else self.name


@dataclass(frozen=True)
class Grid:
    methods: list[Method]
    instances: list[Instance]


def read_grid(path: Path) -> Grid:
    text = read_text(path)
    try:
        return _grid(_DEFAULTS | tomllib.loads(text))
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None


def _grid(table: dict[str, Any]) -> Grid:
    if unknown := set(table) - {*_DEFAULTS, *_REQUIRED}:
        raise ValueError(f"unknown key {min(unknown)!r}; a grid has {', '.join([*_REQUIRED, *_DEFAULTS])}")

    def axis(name: str, check: Callable[[Any], Any]) -> list[Any]:
        values = table.get(name, [])
        if values == []:
            raise ValueError(f"the grid needs at least one value of {name!r}")
        checked = [check(value) for value in (values if isinstance(values, list) else [values])]
        return [value for k, value in enumerate(checked) if value not in checked[:k]]

    sizes = axis("n", lambda n: integer("n", n, 2))
    axes = [
        axis("noise", lambda name: as_noise(name).laws(min(sizes)) and name),
        axis("prior", lambda name: as_prior(name) and name),
        axis("order", lambda order: integer("order", order, 2)),
        sizes,
        axis("snr", lambda snr: real("snr", snr)),
        range(integer("trials", table["trials"])),
        [integer("seed", table["seed"], 0)],
    ]
    methods = axis("methods", _method)
    if (count := len(methods) * prod(map(len, axes))) > MOST_TRIALS:
        raise TooLarge(f"the grid has {count:,} trials (limit {MOST_TRIALS:,}): split it into several sweeps")
    return Grid(methods, [Instance(*values) for values in product(*axes)])


def _method(item: Any) -> Method:
    from estimators.recovery import check_method

    options = dict(item) if isinstance(item, dict) else {"name": item}
    name = options.pop("name", None)
    if not isinstance(name, str):
        raise ValueError(f'a method is a name, or a table such as {{ name = "saw", length = 5 }}; not {item!r}')
    check_method(name, options)
    return Method(name, options)
