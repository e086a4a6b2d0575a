PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed

.PHONY: build test test-unit test-all lint install spark peers browser bench lock docs

build: $(INSTALLED)
	$(BIN)/dbt build

# pytest runs `dbt build` on the demo, with its dbt tests, in a warehouse of its own.
test: lint browser
	$(BIN)/pytest --numprocesses 2 --dist worksteal -m 'not slow'

test-unit: $(INSTALLED)
	$(BIN)/pytest --numprocesses 2 --dist worksteal -m 'not slow and not dbt' --ignore tests/remote

test-all: lint browser spark
	$(BIN)/pytest --numprocesses 2 --dist worksteal

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/sqlfluff lint models macros data_tests

# The report's tests need Chromium: the system's, Debian's where this may install it, or else Playwright's own.
browser: $(INSTALLED)
	command -v chromium || command -v google-chrome || command -v chromium-browser \
		|| { [ "$$(id -u)" = 0 ] && apt-get update -qq && apt-get install -y -qq --no-install-recommends chromium; } \
		|| $(BIN)/playwright install chromium

install: $(INSTALLED)

$(INSTALLED): requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit("Stallwise needs Python 3.11 or later: make PYTHON=python3.11" if sys.version_info < (3, 11) else 0)'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --no-deps --requirement requirements.txt
	$(BIN)/python -m pip install --quiet --no-deps --editable .
	touch $@

spark: $(INSTALLED)
	$(BIN)/python -m pip install --quiet --no-deps --requirement requirements-spark.txt

# `make bench` times these libraries too once they are installed. SANSA's scikit-sparse compiles against SuiteSparse:
# libsuitesparse-dev on Debian, suite-sparse in Homebrew.
peers: $(INSTALLED)
	$(BIN)/python -m pip install --quiet --no-deps --requirement requirements-peers.txt

# Options go in BENCH: make bench BENCH='--sizes full --analyses shops'. Some reference methods need implicit.
bench: $(INSTALLED)
	[ -z "$$STALLWISE_REAL_DATA" ] || $(BIN)/python -m pip install --quiet --no-deps 'implicit~=0.7.2'
	$(BIN)/python benchmarks/suite.py $(BENCH)

docs: $(INSTALLED)
	$(BIN)/python docs/generate.py

# Needs uv.
lock:
	uv pip compile --universal --python-version 3.11 --extra dev --no-annotate --custom-compile-command 'make lock' \
		--output-file requirements.txt pyproject.toml
	uv pip compile --universal --python-version 3.11 --extra spark --no-annotate --custom-compile-command 'make lock' \
		--constraint requirements.txt --output-file requirements-spark.txt pyproject.toml
	uv pip compile --universal --python-version 3.11 --extra peers --no-annotate --custom-compile-command 'make lock' \
		--constraint requirements.txt --output-file requirements-peers.txt pyproject.toml
