"""Files that a release wrote must open, whole, in every later one. Add a folder for a new format; change none."""

import json
import shutil
from pathlib import Path

import pytest

from spikecheck import report, results
from spikecheck.sweep import journal

STORED = sorted((Path(__file__).parents[1] / "stored").iterdir())


def test_the_current_formats_are_stored():
    assert results.read(STORED[-1] / "results.json")["format"] == results.FORMAT
    assert json.loads((STORED[-1] / "trials.jsonl").read_text().splitlines()[0])["format"] == journal.FORMAT


@pytest.mark.parametrize("folder", STORED, ids=lambda folder: folder.name)
def test_stored_results_open_whole(cli, folder):
    document = results.read(folder / "results.json")
    assert document["claims"] == json.loads((folder / "results.json").read_text(encoding="utf-8"))["claims"]
    page, letter = report.render(document), cli("errata", folder / "results.json").out
    for claim in document["claims"]:
        assert f'id="{claim["id"]}"' in page
        assert all(erratum["effect"] in letter for erratum in claim["errata"])


@pytest.mark.parametrize("folder", STORED, ids=lambda folder: folder.name)
def test_a_stored_sweep_resumes_with_every_trial(cli, folder):
    shutil.copytree(folder, "sweep")
    assert "8 of 8 trials finished (8 of them before" in cli("sweep", "sweep/grid.toml", "--out", "sweep").out
    assert Path("sweep/results.csv").read_text() == (folder / "results.csv").read_text()
