PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: report test lint benchmarks faults reference

report: $(VENV)/installed
	$(BIN)/spikecheck verify

test: $(VENV)/installed-dev
	$(BIN)/pytest -q -n auto

lint: $(VENV)/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmarks: $(VENV)/installed
	$(BIN)/pip install -q -c constraints.txt -e '.[benchmarks]'
	$(BIN)/python -m benchmarks

faults: $(VENV)/installed
	$(BIN)/python -m faults

reference: $(VENV)/installed
	$(BIN)/spikecheck verify --out reports/reference

$(VENV)/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install -q --disable-pip-version-check -c constraints.txt -e .
	touch $@

$(VENV)/installed-dev: $(VENV)/installed
	$(BIN)/pip install -q --disable-pip-version-check -c constraints.txt -e '.[dev]'
	touch $@
