"""The certificates of a run: a folder of files beside results.json, and rechecking them."""

import re
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from os import cpu_count
from pathlib import Path
from typing import Any

from verify.proofs.certificates import recheck

from .files.output import write_text
from .files.text import read_text

FOLDER = "certificates"
_NAME = re.compile(r"[0-9a-f]{20}\.(json|smt2)")


def save(files: Mapping[str, str], folder: Path) -> None:
    """Write the certificates. A name fixes its content, so this spoils none that an earlier run needs."""
    for name, text in files.items():
        (folder / FOLDER).mkdir(exist_ok=True)
        write_text(folder / FOLDER / name, text)


def prune(files: Mapping[str, str], folder: Path) -> None:
    """Remove the certificates that only the replaced run needed, and no other file."""
    for path in (folder / FOLDER).glob("*"):
        if _NAME.fullmatch(path.name) and path.name not in files:
            path.unlink()
    with suppress(OSError):  # it is not there, or not empty
        (folder / FOLDER).rmdir()


def proofs(document: Mapping[str, Any]) -> list[tuple[str, Mapping[str, Any]]]:
    """Each proof that the run says it has, with the id of its claim."""
    every = ((claim["id"], evidence) for claim in document["claims"] for evidence in claim["evidence"])
    return [(name, evidence) for name, evidence in every if evidence["kind"] == "proof" and evidence["passed"]]


def faults(document: Mapping[str, Any], folder: Path) -> Iterator[str]:
    """A line for each proof that its files do not certify, and for each verdict "proved" that has no proof."""
    found = proofs(document)
    names = list(dict.fromkeys(name for _, evidence in found for name in evidence["certificates"]))
    with ThreadPoolExecutor(cpu_count()) as pool:  # z3 runs in processes of its own
        causes = dict(zip(names, pool.map(partial(_fault, folder=folder), names), strict=True))
    for claim, evidence in found:
        if not evidence["certificates"]:
            yield f"{claim}: {evidence['title']}: it names no certificate"
        yield from (
            f"{claim}: {evidence['title']}: {causes[name]}" for name in evidence["certificates"] if causes[name]
        )
    whole = {claim for claim, evidence in found if evidence["covers"] == "whole"}
    for claim in document["claims"]:
        if claim["verdict"] == "proved" and claim["id"] not in whole:
            yield f"{claim['id']}: no proof covers its whole statement"


def _fault(name: str, *, folder: Path) -> str:
    if not _NAME.fullmatch(name):
        return f"{name!r} is not the name of a certificate"
    path = folder / FOLDER / name
    if not path.is_file():
        return f"{path} is missing"
    try:
        recheck(name, read_text(path))
    except ValueError as error:
        return f"{path} is rejected: {error}"
    return ""
