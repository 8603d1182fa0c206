# Each target sets up what it needs: a virtual environment with the pinned requirements.
PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check

.PHONY: demo test lint format lock

demo: .venv/.runtime
	@$(BIN)/guanjia demo

test: .venv/.dev
	$(BIN)/pytest -n auto

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/python -m tests.import_directions

format: .venv/.dev
	$(BIN)/ruff check --fix .
	$(BIN)/ruff format .

COMPILE := $(BIN)/uv pip compile pyproject.toml --quiet --universal --python-version 3.11 --no-header --no-annotate
lock: .venv/.dev
	$(COMPILE) --output-file deploy/requirements.txt
	$(COMPILE) --extra dev --constraint deploy/requirements.txt --output-file deploy/requirements-dev.txt

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("guanjia needs Python 3.11 or later: set PYTHON")'
	$(PYTHON) -m venv .venv

.venv/.runtime: pyproject.toml deploy/requirements.txt | $(BIN)/python
	$(PIP) -r deploy/requirements.txt
	$(PIP) --no-deps --editable .
	@touch $@

.venv/.dev: .venv/.runtime deploy/requirements-dev.txt
	$(PIP) -r deploy/requirements-dev.txt
	@touch $@
