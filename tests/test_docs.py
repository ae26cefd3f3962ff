import json
import re
import shlex
import sys
from pathlib import Path

import pytest

from spikecheck.cli import main
from spikecheck.report.findings import Findings

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "(?:python|console)")], ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path, monkeypatch):
    """A page's Python blocks share a namespace, but one that begins with a file's name is saved under it.

    Its `$ spikecheck` lines then run beside the files that they wrote.
    """
    monkeypatch.chdir(tmp_path)
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    namespace = {"__name__": "example"}
    for block in blocks(page, "python"):
        if name := re.match(r"# (\w+\.py)\n", block):
            Path(name[1]).write_text(block, encoding="utf-8")
        else:
            exec(compile(block, str(page), "exec"), namespace)
    for line in re.findall(r"^\$ (spikecheck .*)", "".join(blocks(page, "console")), re.MULTILINE):
        monkeypatch.setattr(sys, "argv", shlex.split(line, comments=True))
        with pytest.raises(SystemExit) as stop:
            main()
        assert not stop.value.code, line


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_resolve(page):
    prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    links = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)", prose)
    assert [path for path, _ in links if not (page.parent / path).exists()] == []
    targets = [(page.parent / path if path else page, anchor) for path, anchor in links if anchor]
    assert [anchor for path, anchor in targets if path.suffix == ".md" and anchor not in anchors(path)] == []


def test_the_table_of_claims_is_that_of_the_reference_run():
    found = Findings(json.loads((ROOT / "reports/reference/results.json").read_text(encoding="utf-8")))
    claims = found.claims.values()
    page = (ROOT / "docs/claims.md").read_text(encoding="utf-8")
    listed = re.findall(r"^\| `(\S+)` \|.*\| (\w+) \| (\d*) \| (\w*) \|$", page, re.MULTILINE)
    assert listed == [(c["id"], c["verdict"], str(len(c["errata"]) or ""), found.covered(c)) for c in claims]
