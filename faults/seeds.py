"""`python -m faults.seeds [SEED ...]`: the verdicts must not depend on the seed. By default, twenty other seeds."""

import sys

from spikecheck import results, runs
from verify.harness.verdicts import Run, explain

from . import ROOT


def main(seeds: list[int]) -> int:
    reference = {
        claim["id"]: claim["verdict"] for claim in results.read(ROOT / "reports/reference/results.json")["claims"]
    }
    differences = 0
    for run in map(Run, seeds):
        claims = runs.execute(runs.select(None, run), run, jobs=None)["claims"]
        changed = [explain(claim) for claim in claims if claim["verdict"] != reference[claim["id"]]]
        print(
            f"seed {run.seed}: {len(claims) - len(changed)} of {len(claims)} verdicts agree",
            *changed,
            sep="\n",
            flush=True,
        )
        differences += len(changed)
    return 1 if differences else 0


if __name__ == "__main__":
    sys.exit(main([int(seed) for seed in sys.argv[1:] or range(1, 21)]))
