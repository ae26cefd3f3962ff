import ast
import subprocess
import sys
from pathlib import Path
from runpy import run_path

import pytest

ROOT = Path(__file__).parent.parent


@pytest.mark.parametrize("fault", run_path(str(ROOT / "faults/catalog.py"))["FAULTS"], ids=lambda fault: fault.name)
def test_every_fault_still_changes_the_code(fault):
    assert ast.dump(ast.parse(fault.injected())) != ast.dump(ast.parse((ROOT / fault.path).read_text(encoding="utf-8")))


def test_the_command_catches_a_fault():
    printed = subprocess.check_output([sys.executable, "-m", "faults", "johnson-scheme-sign"], cwd=ROOT, text=True)
    assert "caught by kikuchi-signal" in printed
