"""Choosing claims, and running them into the document that results.json holds."""

import platform
import subprocess
import time
from collections.abc import Sequence
from contextlib import suppress
from difflib import get_close_matches
from fnmatch import fnmatchcase
from functools import partial
from importlib.metadata import PackageNotFoundError, distribution, version
from json import loads
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_info

import proofs_checks
from estimators.core.limits import TooLarge
from verify.harness.claims import Claim, distinct, load, sources_of
from verify.harness.verdicts import Run, decide, lost
from verify.parallel import run_tasks

from .formats import FORMAT, pooled
from .progress import progress

_PACKAGES = ("numpy", "scipy", "sympy", "mpmath", "numba", "networkx", "hypothesis", "scs", "z3-solver")


def select(ids: Sequence[str] | None, run: Run) -> list[Claim]:
    """The claims that match `ids` (all, if there are none), after checking the run's settings against them."""
    known = load(Path(run.claims_file)) if run.claims_file else proofs_checks.claims()
    wanted = set()
    for pattern in ids or ["*"]:
        found = {claim.id for claim in known if fnmatchcase(claim.id.lower(), pattern.lower())}
        if not found:
            near = get_close_matches(pattern, [claim.id for claim in known])
            hint = f"did you mean {' or '.join(near)}?" if near else "`spikecheck list` shows them all"
            if pattern.endswith(".py"):
                hint = f"to run the claims in a file, write --claims {pattern}"
            raise ValueError(f"there is no claim {pattern!r}: {hint}")
        wanted |= {pattern} if pattern in found else found  # two ids may differ in case alone
    chosen = [claim for claim in known if claim.id in wanted]
    for claim in chosen:
        for name, text in run.settings.items():
            with suppress(TooLarge):  # that is not bad usage: it makes the claim inconclusive
                claim.parameters(run.profile, {name: text})
    names = {name for claim in chosen for name in claim.parameters(run.profile)}
    if unknown := set(run.settings) - names:
        takes = ", ".join(sorted(names)) or "none"
        raise ValueError(f"no selected claim has the parameter {min(unknown)!r}; they take {takes}")
    return chosen


def execute(claims: Sequence[Claim], run: Run, jobs: int | None, scheduler: str | None = None) -> dict[str, Any]:
    """What results.json holds; and under `certificates`, the texts of the files that go beside it."""
    claims = distinct(claims)
    sources = sources_of(claims)
    start = time.perf_counter()
    finished = run_tasks(
        partial(decide, run=run),
        sorted(claims, key=lambda claim: not claim.slow),
        lost=partial(lost, run=run),
        jobs=jobs,
        scheduler=scheduler,
    )
    results = {result["id"]: result for result in progress(finished, len(claims), "Deciding claims")}
    certificates = {name: text for result in results.values() for name, text in result.pop("certificates").items()}
    return {
        "format": FORMAT,
        "seed": run.seed,
        "profile": run.profile,
        "settings": dict(run.settings),
        "claims_file": run.claims_file,
        "seconds": round(time.perf_counter() - start, 3),
        "environment": environment(),
        "not_covered": [topic for source in sources if not source.own for topic in source.not_covered],
        **pooled(results[claim.id] for claim in claims),
        "certificates": certificates,
    }


def environment() -> dict[str, Any]:
    libraries = [info for info in threadpool_info() if info["user_api"] == "blas"]
    names = {
        " ".join(str(info.get(key) or "") for key in ("internal_api", "version", "architecture")) for info in libraries
    }
    return {
        "spikecheck": version("spikecheck"),
        "commit": _commit(),
        "python": platform.python_version(),
        "platform": f"{platform.system()} {platform.machine()}",
        "blas": ", ".join(sorted(name.strip() for name in names)) or "unknown",
        "packages": {name: version(name) for name in _PACKAGES},
    }


def _commit() -> str | None:
    """The commit of the checkout that this code runs from, or that pip installed it from."""
    root = Path(__file__).parent.parent
    try:
        if (root / ".git").exists():
            command = ["git", "describe", "--always", "--dirty", "--abbrev=40", "--exclude=*"]
            return subprocess.run(command, cwd=root, capture_output=True, text=True, check=True).stdout.strip()
        origin = loads(distribution("spikecheck").read_text("direct_url.json") or "{}")
        return origin.get("vcs_info", {}).get("commit_id")
    except (OSError, subprocess.CalledProcessError, PackageNotFoundError):
        return None
