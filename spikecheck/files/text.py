"""Text files are UTF-8, with or without a byte-order mark, and may be compressed with gzip."""

import gzip
import zlib
from pathlib import Path
from typing import IO, Any


def opened(path: Path, mode: str, encoding: str | None = None) -> IO[Any]:
    opener: Any = gzip.open if path.suffix.lower() == ".gz" else open
    return opener(path, mode, encoding=encoding)


def read_text(path: Path) -> str:
    try:
        with opened(path, "rt", "utf-8-sig") as file:
            return file.read()
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise ValueError(f"{path}, line {line}: this is not UTF-8 text; save the file as UTF-8") from None
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise ValueError(f"{path} cannot be read as gzip: {error}") from None


def line_at(text: str, position: int) -> int:
    return text.count("\n", 0, position) + 1
