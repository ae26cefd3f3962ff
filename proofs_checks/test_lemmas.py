"""`pytest -m lemma`: one test for each claim. SPIKECHECK_SEED and SPIKECHECK_PROFILE choose the run."""

import os
from functools import partial

import pytest

from proofs_checks import claims
from verify.harness import Claim
from verify.harness.verdicts import Run, decide, explain, is_bad
from verify.parallel import on_one_thread


@pytest.mark.lemma
@pytest.mark.parametrize("claim", claims(), ids=lambda claim: claim.id)
def test_claim(claim: Claim) -> None:
    run = Run(int(os.environ.get("SPIKECHECK_SEED", "0")), os.environ.get("SPIKECHECK_PROFILE", "quick"))
    result = on_one_thread(partial(decide, run=run), claim)
    if result["verdict"] == "unchecked":
        pytest.skip(f"{claim.id} has no check")
    if is_bad(result):
        pytest.fail(explain(result), pytrace=False)
