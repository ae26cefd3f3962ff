"""The marker is registered here so that `pytest --pyargs proofs_checks -m lemma` needs no configuration file."""

import pytest


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "lemma: decides one claim of the sources")
