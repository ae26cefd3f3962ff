"""Evidence that the suite can fail: faults to inject, each of which `pytest -m lemma` alone must catch."""
