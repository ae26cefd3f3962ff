"""What the project assumes of ARPACK and SCS."""

import ast
from pathlib import Path

import numpy as np
import pytest
import scs
from scipy.sparse import csr_array

import estimators as est
from estimators.linalg.spectral import top_eigenpairs

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("k", [1, 3])
def test_a_matrix_of_low_rank_gives_the_same_vectors_under_one_seed(k):
    bipartite = csr_array(np.kron([[0.0, 1.0], [1.0, 0.0]], np.ones((30, 30))))
    for matrix in (bipartite, bipartite - np.full((60, 60), 0.5)):
        runs = {top_eigenpairs(csr_array(matrix), k, rng=0)[1].tobytes() for _ in range(5)}
        assert len(runs) == 1


def test_every_call_of_arpack_is_seeded():
    calls = {}
    for package in ("estimators", "verify", "proofs_checks", "spikecheck"):
        for path in (ROOT / package).rglob("*.py"):
            for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
                if isinstance(node, ast.Call) and ast.unparse(node.func).split(".")[-1] in ("eigsh", "eigs", "svds"):
                    calls[f"{path}:{node.lineno}"] = {keyword.arg for keyword in node.keywords}
    assert calls
    assert [place for place, keywords in calls.items() if "rng" not in keywords] == []


def test_ctrl_c_inside_scs_is_an_interrupt(monkeypatch):
    interrupted = {
        "x": np.full(1, np.nan),
        "y": np.full(1, np.nan),
        "info": {"status_val": -5, "status": "interrupted"},
    }
    monkeypatch.setattr(scs, "solve", lambda *problem, **settings: interrupted)
    with pytest.raises(KeyboardInterrupt):
        est.recover(est.spiked_matrix(6, 2, rng=0)[0], method="sos")
