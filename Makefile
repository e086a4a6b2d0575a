PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed

.PHONY: build test lint install lock docs

build: $(INSTALLED)
	$(BIN)/dbt build

# pytest runs `dbt build` on the demo, with its dbt tests, in a warehouse of its own.
test: lint
	$(BIN)/pytest --numprocesses 2 --dist loadfile

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/sqlfluff lint models macros data_tests

install: $(INSTALLED)

$(INSTALLED): requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit("Stallwise needs Python 3.11 or later: make PYTHON=python3.11" if sys.version_info < (3, 11) else 0)'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --no-deps --requirement requirements.txt
	$(BIN)/python -m pip install --quiet --no-deps --editable .
	touch $@

docs: $(INSTALLED)
	$(BIN)/python docs/generate.py

# Needs uv.
lock:
	uv pip compile --universal --python-version 3.11 --extra dev --no-annotate --custom-compile-command 'make lock' \
		--output-file requirements.txt pyproject.toml
