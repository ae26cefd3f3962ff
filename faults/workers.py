"""Running claims and tests in a process of their own, on a copy of the code, with or without a mutant.

Each job yields its findings one by one, so that the caller knows how far a process got before it hung or died.
"""

import multiprocessing
import os
import resource
import signal
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from multiprocessing.connection import Connection
from pathlib import Path
from types import CodeType
from typing import Any

# Every process is forked from one that has imported these, and none of the project.
_LIBRARIES = ("numpy", "scipy.stats", "scipy.sparse.linalg", "sympy", "numba", "networkx", "hypothesis", "pytest")
_MOST_BYTES = 8 * 2**30  # of address space, since a mutant may ask for all there is
# To rewrite assertions, pytest reads each module that it is given from its file, which would hide the mutant.
_PYTEST_OPTIONS = ("-x", "-q", "--assert=plain", "-p", "no:cacheprovider", "-p", "no:xdist")

_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload([*_LIBRARIES, __name__])

Job = Callable[[], Iterator[Any]]
Change = tuple[str, str]  # the path of a module, and the source that replaces it


def apart(job: Job, root: Path, change: Change | None = None) -> list[Any]:
    """What the job yields until it ends or dies, with the project imported from `root`."""
    receiver, sender = _CONTEXT.Pipe(duplex=False)
    found = []
    with tempfile.TemporaryDirectory() as cache, receiver:
        process = _CONTEXT.Process(target=_serve, args=(job, root, change, cache, sender), daemon=True)
        process.start()
        sender.close()
        try:
            while True:
                found.append(receiver.recv())
        except EOFError:
            process.join()
    return found


def _serve(job: Job, root: Path, change: Change | None, cache: str, sender: Connection) -> None:
    os.chdir(root)
    sys.path.insert(0, str(root))
    os.environ["XDG_CACHE_HOME"] = cache  # a stored plan would hide a mutant of the planner, or spread it
    resource.setrlimit(resource.RLIMIT_AS, (_MOST_BYTES, _MOST_BYTES))
    if change:
        path, source = change
        sys.meta_path.insert(0, _Replacing(root / path, source))
        sys.stdout = sys.stderr = open(os.devnull, "w", encoding="utf-8")  # noqa: SIM115 (for the life of the process)
    for finding in job():
        sender.send(finding)


class _Replacing(SourceFileLoader):
    """Imports one module from a text. Its file stays as it is, and so the compiled kernels stay valid."""

    def __init__(self, file: Path, source: str) -> None:
        super().__init__("", str(file))
        self._source = source

    def find_spec(self, name: str, path: Sequence[str] | None, target: Any = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path)
        if spec is None or spec.origin != self.path:
            return None
        self.name, spec.loader = name, self
        return spec

    def get_code(self, fullname: str) -> CodeType:
        return compile(self._source, self.path, "exec")


def _allow(seconds: float) -> None:
    """End the process after this much more time on the processor, however busy the machine is."""
    signal.setitimer(signal.ITIMER_PROF, seconds)


def _claims() -> dict[str, Any]:
    return {claim.id: claim for claim in import_module("proofs_checks").claims()}


def _decided(claim: Any) -> dict[str, Any]:
    """The claim's result, as `pytest -m lemma` gets it."""
    from verify.harness.verdicts import Run, decide, is_bad
    from verify.parallel import on_one_thread

    vars(claim)["listing"] = {}  # its code, for the page: a tenth of the time
    result = on_one_thread(partial(decide, run=Run()), claim)
    return {**result, "is_bad": is_bad(result)}


def list_claims() -> Iterator[str]:
    yield from _claims()


def trace_claim(name: str, paths: Sequence[str]) -> Iterator[tuple[dict[str, Any], float, dict[str, set[int]]]]:
    """The result of one claim, its seconds on the processor, and the lines that it runs in these modules."""
    from coverage import Coverage

    claim = _claims()[name]
    tracer = Coverage(data_file=None, config_file=False, include=[os.path.abspath(path) for path in paths])
    tracer.set_option("run:disable_warnings", ["no-data-collected"])
    start = time.process_time()
    with tracer.collect():
        result = _decided(claim)
    seconds = time.process_time() - start
    data = tracer.get_data()
    yield result, seconds, {path: set(data.lines(os.path.abspath(path)) or ()) for path in paths}


def decide_claims(allowances: Mapping[str, float]) -> Iterator[dict[str, Any]]:
    """The results of these claims, each within its seconds, up to the first that does not pass."""
    _allow(max(allowances.values()))
    claims = _claims()
    for name, seconds in allowances.items():
        _allow(seconds)
        result = _decided(claims[name])
        yield result
        if result["is_bad"]:
            return


def run_tests(paths: Sequence[str], seconds: float) -> Iterator[bool]:
    """Whether these tests all pass."""
    import pytest
    from threadpoolctl import threadpool_limits

    _allow(seconds)
    with threadpool_limits(1):
        yield pytest.main([*_PYTEST_OPTIONS, *paths]) == pytest.ExitCode.OK
