"""Files that a release wrote must open, whole, in every later one. Add a folder for a new format; change none."""

import json
import shutil
from copy import deepcopy
from pathlib import Path

import pytest

from spikecheck import formats, report, results
from spikecheck.sweep import journal

STORED = Path(__file__).parents[1] / "stored"
RUNS, SWEEPS = ([path.parent for path in sorted(STORED.glob(f"*/{name}"))] for name in ("results.json", "trials.jsonl"))


def stored(folder):
    return json.loads((folder / "results.json").read_text(encoding="utf-8"))


def holds_all_of(new, old):
    if isinstance(old, dict):
        return all(key in new and holds_all_of(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds_all_of, new, old))
    return new == old


def test_the_current_formats_are_stored():
    assert stored(RUNS[-1])["format"] == formats.FORMAT
    assert json.loads((SWEEPS[-1] / "trials.jsonl").read_text().splitlines()[0])["format"] == journal.FORMAT


@pytest.mark.parametrize("folder", RUNS, ids=lambda folder: folder.name)
def test_stored_results_open_whole(cli, folder):
    document = results.read(folder / "results.json")
    assert holds_all_of(document, stored(folder) | {"format": formats.FORMAT})
    page, letter = report.render(document), cli("errata", folder / "results.json").out
    assert page == report.render(stored(folder))
    assert cli("certify", folder / "results.json").status == 0
    for claim in document["claims"]:
        assert f'class="card claim {claim["verdict"]}" id="{claim["id"]}"' in page
        assert all(erratum["effect"] in letter for erratum in claim["errata"])


def test_migration_keeps_each_claims_formulas_and_changes_no_argument():
    shared, own = ({"name": name, "docstring": "", "source": f"{name} = 1", "support": None} for name in "ab")
    old = stored(RUNS[0])
    old["claims"][0]["formulas"], old["claims"][1]["formulas"] = [shared], [own, shared]
    before = deepcopy(old)
    new = formats.migrated(old)
    assert (new["formulas"], [claim["formulas"] for claim in new["claims"]]) == ([shared, own], [[0], [1, 0]])
    assert old == before


def test_reproducing_format_1_says_that_the_claims_have_changed(cli):
    old = stored(RUNS[0])
    old["claims"][0]["verdict"] = "holds"
    Path("results.json").write_text(json.dumps(old))
    done = cli("reproduce", "results.json", "--jobs", 1)
    assert done.status == 1
    assert "the built-in claims have changed since" in done.out
    assert f"install commit {old['environment']['commit'].removesuffix('-dirty')}." in done.out
    assert "lemma-2.3: verdict: recorded 'holds', now" in done.out
    assert "evidence[" not in done.out


@pytest.mark.parametrize("folder", SWEEPS, ids=lambda folder: folder.name)
def test_a_stored_sweep_resumes_with_every_trial(cli, folder):
    shutil.copytree(folder, "sweep")
    assert "8 of 8 trials finished (8 of them before" in cli("sweep", "sweep/grid.toml", "--out", "sweep").out
    assert Path("sweep/results.csv").read_text() == (folder / "results.csv").read_text()
