"""Where a run's report goes. Unless a folder is named, no run replaces the report of a different one."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import chain, count
from pathlib import Path
from typing import Any

from verify.harness.verdicts import Run

from . import certification, results
from .files.output import exclusive, write_text

LATEST = Path("reports/latest")
RESULTS, PAGE = "results.json", "index.html"
_LONGEST_NAME = 60  # characters of a folder's name: at 4 bytes each, within the 255 that file systems allow


@dataclass(frozen=True)
class Request:
    """A run, and the ids of its claims; or None for all that there are."""

    run: Run
    ids: Sequence[str] | None = None

    @property
    def is_main(self) -> bool:
        """Whether it decides every built-in claim on the claim's own values."""
        return self.ids is None and not self.run.claims_file and not self.run.settings

    @property
    def name(self) -> str:
        if self.ids:
            return self.ids[0][:_LONGEST_NAME]
        return Path(self.run.claims_file).stem[:_LONGEST_NAME] if self.run.claims_file else "all"

    def may_replace(self, folder: Path) -> bool:
        """Whether the folder holds no report, or one whose every claim this run decides again in the same way."""
        if _is_free(folder):
            return True
        try:
            old = results.read(folder / RESULTS)
        except (ValueError, OSError):
            return False
        if self.run != results.run_of(old):
            return False
        return self.ids is None or {claim["id"] for claim in old["claims"]} <= set(self.ids)


@contextmanager
def reserved(request: Request, out: Path | None) -> Iterator[Path]:
    """The folder for a run, closed to other runs for the length of the block."""
    if out or request.is_main:
        with exclusive(out or LATEST):
            yield out or LATEST
        return
    for folder in chain([LATEST], _numbered(request.name)):
        if not request.may_replace(folder):
            continue
        with ExitStack() as held:
            try:
                held.enter_context(exclusive(folder))
            except ValueError:  # another run is writing there
                continue
            if request.may_replace(folder):  # one may have finished there just before the lock was taken
                yield folder
                return


def set_aside(folder: Path) -> Path:
    """Move the report in `folder` to a new folder, and return that."""
    new = next(path for path in _numbered("earlier") if not path.exists())
    with exclusive(new):
        for name in RESULTS, PAGE, certification.FOLDER:
            if (folder / name).exists():
                (folder / name).rename(new / name)
    return new


def write(document: dict[str, Any], folder: Path) -> None:
    """Write results.json, its certificates and its page. The page of an earlier run is never left beside them."""
    document = dict(document)
    certificates = document.pop("certificates")
    certification.save(certificates, folder)
    results.write(document, folder / RESULTS)  # before the page, so that a fault there cannot lose the run
    certification.prune(certificates, folder)
    try:
        from .report import render

        write_text(folder / PAGE, render(document))
    except BaseException:
        (folder / PAGE).unlink(missing_ok=True)
        raise


def _is_free(folder: Path) -> bool:
    return not (folder.is_file() or (folder / RESULTS).exists() or (folder / PAGE).exists())


def _numbered(name: str) -> Iterator[Path]:
    """reports/NAME, reports/NAME-2, and so on."""
    yield LATEST.parent / name
    for number in count(2):
        yield LATEST.parent / f"{name}-{number}"
