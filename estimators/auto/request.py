"""What the user asks of `method="auto"`, beside the data."""

from dataclasses import dataclass
from typing import Any, Literal

from ..core.inputs import integer

BUDGET = 2e10  # operations: about a second


@dataclass(frozen=True, eq=False)
class Request:
    center: bool | None = None  # None leaves it to the data
    budget: float = BUDGET
    components: int | Literal["auto"] = 1
    examines_bulk: bool = True  # for dependence between the entries; if not, the caller must
    variance: Any = None  # one for each entry: of the data's shape, and for `search` as the entries are listed


def checked_components(components: Any) -> int | Literal["auto"]:
    if isinstance(components, str) and components == "auto":
        return "auto"
    return integer('components, unless it is "auto",', components)
