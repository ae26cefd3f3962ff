"""The short claims files on planted models, run as their docstrings say."""

import json
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"
MOST_LINES = 60


def test_a_claim_holds_exact_moments_against_large_sparse_samples(cli):
    run = cli("verify", "--claims", EXAMPLES / "large_sparse_graphs.py", "--set", "n=3000", "--jobs", 1)
    assert run.status == 0 and "holds" in run.out


@pytest.mark.parametrize("name", ["planted_clique.py", "sparse_block_model.py", "wishart.py"])
def test_an_example_is_short_and_its_claims_stand(name, cli, tmp_path):
    text = (EXAMPLES / name).read_text(encoding="utf-8")
    assert len(text.splitlines()) <= MOST_LINES
    assert f"spikecheck verify --claims examples/{name}" in text

    run = cli("verify", "--claims", EXAMPLES / name, "--out", "report", "--jobs", 1)
    assert run.status == 0, run.out + run.err
    claims = json.loads((tmp_path / "report" / "results.json").read_text(encoding="utf-8"))["claims"]
    assert [claim["verdict"] for claim in claims] == ["holds", "proved"]
    assert {"monte-carlo", "control"} <= {evidence["kind"] for evidence in claims[0]["evidence"]}
