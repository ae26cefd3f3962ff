"""What every reader is asked, and how it answers."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Read = tuple[Any, list[str] | None]  # the data, and a label for each index if the file has them
TABLE_HINT = "If the rows and the columns are different things, pass --table"
_MOST_LISTED = 8  # so that a message fits on a line or two


@dataclass(frozen=True)
class Request:
    path: Path
    graph: bool = False
    table: bool = False  # whether rows and columns are different things, even if they are as many
    labeled: bool | None = None  # whether a table has labels, or an edge list a header
    header: bool | None = None  # whether a table's first row names its columns
    label_column: str | None = None  # the column of a table that labels its rows
    drop: tuple[str, ...] = ()  # columns to leave out
    key: str | None = None  # the array or sheet to take from a file that holds several
    weight: str | None = None  # the column or attribute that holds the edges' weights
    unweighted: bool = False  # whether to give every edge the weight 1
    note: Callable[[str], None] = lambda message: None  # is told of whatever in the file is left out or interpreted

    @property
    def format(self) -> str:
        """The file's suffix, before any `.gz`."""
        return Path(self.path.name.lower().removesuffix(".gz")).suffix


@contextmanager
def reading(path: Path, kind: str) -> Iterator[None]:
    """The libraries' readers raise exceptions of every kind on a damaged file."""
    try:
        yield
    except Exception as error:
        raise ValueError(f"{path} cannot be read as {kind}: {str(error) or type(error).__name__}") from error


def listing(items: Iterable[object]) -> str:
    """The first few items, for a message."""
    shown = [repr(item) for item in items]
    more = f" and {len(shown) - _MOST_LISTED} more" if len(shown) > _MOST_LISTED else ""
    return ", ".join(shown[:_MOST_LISTED]) + more
