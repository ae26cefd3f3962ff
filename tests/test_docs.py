import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from spikecheck.report.findings import Findings

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "(?:python|console)")], ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path, monkeypatch):
    """A page's Python blocks share a namespace. Its `$ spikecheck` lines then run beside the files that they wrote."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    namespace = {"__name__": "example"}
    for block in blocks(page, "python"):
        exec(compile(block, str(page), "exec"), namespace)
    for line in re.findall(r"^\$ (spikecheck .*)", "".join(blocks(page, "console")), re.MULTILINE):
        done = subprocess.run([sys.executable, "-m", *shlex.split(line, comments=True)], capture_output=True, text=True)
        assert done.returncode == 0, f"{line}\n{done.stdout}{done.stderr}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_resolve(page):
    prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_table_of_claims_is_that_of_the_reference_run():
    found = Findings(json.loads((ROOT / "reports/reference/results.json").read_text(encoding="utf-8")))
    claims = found.claims.values()
    page = (ROOT / "docs/claims.md").read_text(encoding="utf-8")
    listed = re.findall(r"^\| `(\S+)` \|.*\| (\w+) \| (\d*) \| (\w*) \|$", page, re.MULTILINE)
    assert listed == [(c["id"], c["verdict"], str(len(c["errata"]) or ""), found.covered(c)) for c in claims]
