"""`python -m faults [NAME ...]`: inject each fault into a scratch copy of the code and run `pytest -m lemma` there."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path

from joblib import Parallel, delayed

from .catalog import FAULTS, ROOT, Fault


def first_failure(fault: Fault | None, claims: Iterable[str] = ()) -> str | None:
    """The first of these claims (by default all) that fails in a copy of the code with the fault."""
    words = [sys.executable, "-m", "pytest", "proofs_checks", "-m", "lemma", "-x", "-q", "-rf"]
    words += ["-k", " or ".join(f"[{claim}]" for claim in claims)]
    with tempfile.TemporaryDirectory() as folder:
        for package in ("estimators", "verify", "proofs_checks"):
            shutil.copytree(ROOT / package, Path(folder, package))
        if fault:
            Path(folder, fault.path).write_text(fault.injected(), encoding="utf-8")
        done = subprocess.run(
            words, cwd=folder, env=os.environ | {"PYTHONPATH": folder}, capture_output=True, text=True
        )
    if done.returncode not in (0, 1):  # a copy that cannot even be imported has caught nothing
        raise RuntimeError(f"pytest could not run with {fault}:\n{done.stdout}{done.stderr}")
    found = re.search(r"^FAILED \S+\[(.+?)\]", done.stdout, re.MULTILINE)
    return found[1] if found else None


def catch(fault: Fault) -> str | None:
    return first_failure(fault, [fault.claim]) or first_failure(fault)


def main(names: list[str]) -> int:
    if unknown := set(names) - {fault.name for fault in FAULTS}:
        print(f"there is no fault {min(unknown)!r}; see faults/catalog.py", file=sys.stderr)
        return 2
    chosen = [fault for fault in FAULTS if not names or fault.name in names]
    catchers = Parallel(n_jobs=-1, prefer="threads", return_as="generator")(map(delayed(catch), chosen))
    caught = []
    for fault, claim in zip(chosen, catchers, strict=True):
        print(f"{fault.name:36} {f'caught by {claim}' if claim else 'NOT CAUGHT'}", flush=True)
        caught += [claim] if claim else []
    if caught and (failing := first_failure(None, set(caught))):
        print(f"{failing} fails with no fault injected, so it shows nothing")
        return 1
    print(f"{len(caught)} of {len(chosen)} faults caught")
    return 0 if len(caught) == len(chosen) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
