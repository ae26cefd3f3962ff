"""`python -m faults`: the share of random mutants that `pytest -m lemma` alone would catch."""

import os
import shutil
import sys
import tempfile
from argparse import ArgumentParser, Namespace
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from fnmatch import fnmatchcase
from functools import partial
from multiprocessing.pool import ThreadPool
from pathlib import Path
from threading import Event

from scipy.stats import binomtest

from . import ROOT, mutants, scope, trials, workers
from .mutants import Mutant, Site
from .trials import Baseline, Fate

TARGET = 0.9
_CONFIDENCE = 0.99  # a sample fails the run only if it shows, this surely, that the share is below the target
_COPIED = ("estimators", "verify", "proofs_checks", "spikecheck", "tests")


def arguments(words: Sequence[str]) -> Namespace:
    parser = ArgumentParser(prog="python -m faults", description=__doc__)
    parser.add_argument("--size", type=int, default=300, help="stop after this many mutants that change a result")
    parser.add_argument("--seed", type=int, default=0, help="chooses the sample")
    parser.add_argument("--modules", nargs="+", default=["*"], metavar="PATTERN", help="mutate only these paths")
    parser.add_argument("--claims", nargs="+", default=["*"], metavar="PATTERN", help="decide only these claims")
    parser.add_argument("--no-tests", action="store_true", help="do not give the unit tests what the claims miss")
    parser.add_argument("--unreached", action="store_true", help="only list the lines that no claim runs")
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="processes at a time")
    return parser.parse_args(words)


def matching(names: Iterable[str], patterns: Sequence[str]) -> list[str]:
    names = list(names)
    for pattern in patterns:
        if not any(fnmatchcase(name, pattern) for name in names):
            raise ValueError(f"nothing matches {pattern!r}")
    return [name for name in names if any(fnmatchcase(name, pattern) for pattern in patterns)]


def list_unreached(sites: Sequence[Site], baselines: Sequence[Baseline]) -> None:
    unreached = [site for site in sites if not any(before.reaches(site) for before in baselines)]
    lines = defaultdict(set)
    for site in unreached:
        lines[site.path].add(site.line)
    for path, numbers in lines.items():
        print(f"{path}: {', '.join(map(str, sorted(numbers)))}")
    print(f"No claim runs {len(unreached)} of {len(sites)} tokens that can be changed.")


def counted(outcomes: Iterable[tuple[Mutant, Fate, str]], size: int) -> Counter[Fate]:
    """Print each outcome, until `size` mutants have changed a result."""
    fates: Counter[Fate] = Counter()
    for mutant, fate, claim in outcomes:
        fates[fate] += 1
        said = f"{fate.value} ({claim})" if claim else fate.value
        print(f"{said}: {mutant.path}:{mutant.line}" if fate.is_caught else f"{said.upper()}: {mutant}", flush=True)
        if fates.total() - fates[Fate.UNSEEN] >= size:
            break
    return fates


def concluded(fates: Mapping[Fate, int]) -> int:
    """Print the score, and return the exit status."""
    print("", *(f"{fates.get(fate, 0):5}  {fate.value}" for fate in Fate), sep="\n")
    caught = sum(count for fate, count in fates.items() if fate.is_caught)
    changed = sum(count for fate, count in fates.items() if fate is not Fate.UNSEEN)
    if not changed:
        print("No mutant changed a result.")
        return 1
    low, high = binomtest(caught, changed).proportion_ci(_CONFIDENCE)
    print(f"The claims catch {caught} of {changed} mutants that change a result: {caught / changed:.1%}.")
    print(f"With {_CONFIDENCE:.0%} confidence the share is from {low:.1%} to {high:.1%}. The target is {TARGET:.0%}.")
    return 1 if high < TARGET else 0


def measure(root: Path, chosen: Namespace) -> int:
    tests = scope.modules(root)
    paths = matching(tests, chosen.modules)
    names = matching(workers.apart(workers.list_claims, root), chosen.claims)
    sites = mutants.sites(root, paths)
    print(f"{len(sites)} tokens in {len(paths)} modules can be changed. Tracing {len(names)} claims.", flush=True)

    with ThreadPool(chosen.jobs) as pool:
        baselines = pool.map(partial(trials.baseline, root=root, paths=paths), names, chunksize=1)
        if chosen.unreached:
            list_unreached(sites, baselines)
            return 0

        is_enough = Event()

        def tried(draw: mutants.Draw) -> tuple[Mutant, Fate, str] | None:
            if is_enough.is_set():
                return None
            mutant = mutants.made(root, draw)
            its_tests = () if chosen.no_tests else (mutant.path, *tests[mutant.path])  # with its docstrings' examples
            return mutant, *trials.fate(mutant, root=root, baselines=baselines, tests=its_tests)

        fates = counted(filter(None, pool.imap(tried, mutants.drawn(sites, chosen.seed))), chosen.size)
        is_enough.set()
        pool.close()
        pool.join()  # a trial that is under way still needs its copy of the code
    return concluded(fates)


def main(words: Sequence[str]) -> int:
    chosen = arguments(words)
    # A copy, so that the code may be edited meanwhile, and no mutant can leave anything in it.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        root = Path(folder).resolve()
        for package in _COPIED:
            shutil.copytree(ROOT / package, root / package)
        shutil.copy(ROOT / "pyproject.toml", root)
        try:
            return measure(root, chosen)
        except ValueError as error:
            print(error, file=sys.stderr)
            return 2


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
