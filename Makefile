PYTHON ?= python3
VENV ?= .venv
LOWEST ?= $(VENV)/lowest
BIN := $(VENV)/bin
# The tests that lean hardest on the libraries
LIBRARY_TESTS := $(patsubst %,tests/estimators/test_%.py,auto compiled graphs inputs solvers threads) \
	$(patsubst %,tests/verify/test_%.py,comparisons harness parallel shapes) tests/verify/proofs \
	$(patsubst %,tests/spikecheck/test_%.py,data_commands faithful_reading readers)

.PHONY: report test lint docs lowest benchmarks faults faults-sample reference

report: $(VENV)/installed
	$(BIN)/spikecheck verify

test: $(VENV)/installed-dev
	$(BIN)/pytest -q -n auto

lint: $(VENV)/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The reference of every public name, from the docstrings.
docs: $(VENV)/installed-dev
	$(BIN)/pdoc --docformat numpy --no-show-source --no-include-undocumented -o build/api \
		estimators verify verify.harness verify.strategies
	@echo "The API reference is build/api/index.html"

# The claims and those tests, with every direct dependency at its lower bound, in an environment of their own.
lowest: $(LOWEST)/installed
	$(LOWEST)/bin/spikecheck verify --out $(LOWEST)/report
	$(LOWEST)/bin/pytest -q -n auto $(LIBRARY_TESTS)

benchmarks: $(VENV)/installed
	$(BIN)/pip install -q -c constraints.txt -e '.[benchmarks]'
	$(BIN)/python -m benchmarks

faults: $(VENV)/installed-dev
	$(BIN)/python -m faults

# Tracing every claim takes minutes, so this takes a few modules and the claims that are about them.
faults-sample: $(VENV)/installed-dev
	$(BIN)/python -m faults --size 20 --seed 1 --no-tests \
		--modules 'verify/kikuchi/*' '*/wein/low_degree.py' '*/matrices/segments.py' '*/tensors/detection_pairs.py' \
		--claims low-degree-ratio kikuchi-signal lemma-2.5 lemma-B.8 lemma-B.11

reference: $(VENV)/installed
	$(BIN)/spikecheck verify --out reports/reference

$(LOWEST)/installed: pyproject.toml .ci/lowest.py
	$(PYTHON) -m venv --clear $(LOWEST)
	$(PYTHON) .ci/lowest.py > $(LOWEST)/constraints.txt
	$(LOWEST)/bin/pip install -q --disable-pip-version-check -c $(LOWEST)/constraints.txt -e '.[cluster]' pandas pytest-xdist
	touch $@

$(VENV)/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install -q --disable-pip-version-check -c constraints.txt -e .
	touch $@

$(VENV)/installed-dev: $(VENV)/installed
	$(BIN)/pip install -q --disable-pip-version-check -c constraints.txt -e '.[dev]'
	touch $@
