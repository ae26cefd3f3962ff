"""The command's entry point.

It exits with 0 if all is well, 1 if a claim is not, 2 on bad usage or input, and 130 after Ctrl-C.
"""

import io
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager

INTERRUPTED = 130  # as a shell reports it


def main() -> None:
    with _quiet_ctrl_c():
        _write_utf8()
        from .app import app  # only now, so that Ctrl-C is quiet during the imports too

        try:
            app(prog_name="spikecheck")
        except (ValueError, OSError, MemoryError) as error:
            print(f"spikecheck: {_cause(error)}", file=sys.stderr)
            sys.exit(2)


def _cause(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    if isinstance(error, MemoryError):
        return f"out of memory. {error}".strip()
    return str(error)


def _write_utf8() -> None:
    """Make redirected output UTF-8, like every file that the command writes. Windows would use its code page."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            chosen_by_user = stream.isatty() or os.environ.get("PYTHONIOENCODING")
            # With backslashes, a label cannot stop the run in an ASCII terminal.
            stream.reconfigure(encoding=stream.encoding if chosen_by_user else "utf-8", errors="backslashreplace")


@contextmanager
def _quiet_ctrl_c() -> Iterator[None]:
    """End without a traceback after Ctrl-C, whatever becomes of the KeyboardInterrupt on its way up.

    An extension module that is loading turns it into an ImportError. In a finalizer, or in a callback from numba's
    compiler, Python prints it and carries on.
    """
    pressed = False

    def interrupt(number: int, frame: object) -> None:
        nonlocal pressed
        if pressed:  # a second time: do not wait for the cleanup
            os._exit(INTERRUPTED)
        pressed = True
        raise KeyboardInterrupt

    def unraisable(report: "sys.UnraisableHookArgs") -> None:
        if report.exc_type is KeyboardInterrupt:
            os._exit(INTERRUPTED)
        if not pressed:  # objects that the interrupt left half built may fail to finalize
            usual_hook(report)

    usual_handler, usual_hook = signal.getsignal(signal.SIGINT), sys.unraisablehook
    if usual_handler is signal.default_int_handler:  # a job in the background goes on ignoring the signal
        signal.signal(signal.SIGINT, interrupt)
    sys.unraisablehook = unraisable
    try:
        yield
    except BaseException as error:
        if pressed or isinstance(error, KeyboardInterrupt):
            sys.exit(INTERRUPTED)
        raise
    finally:
        if not pressed:  # otherwise the process is ending, and stays quiet until then
            signal.signal(signal.SIGINT, usual_handler)
            sys.unraisablehook = usual_hook
