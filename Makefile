PYTHON ?= python3
BIN := .venv/bin
PYTEST := $(BIN)/pytest -q -n auto --dist worksteal
WITH_SERVICES := PATH="$$PATH:$(CURDIR)/.services/bin"

# Tests start many Python processes, and each would compile the sources again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: test test-services test-long lint demo bench

test: .venv/installed
	$(PYTEST)

# These two need the programs that .ci/install-services installs.
test-services: .venv/installed
	$(WITH_SERVICES) $(PYTEST) -m 'services and not long'
	.current-git/bin/git --version
	PATH="$(CURDIR)/.current-git/bin:$$PATH" $(PYTEST) tests/git

test-long: .venv/installed
	$(WITH_SERVICES) $(PYTEST) -m long tests/services

lint: .venv/installed
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

demo: .venv/installed
	@$(BIN)/python -m demo

bench: .venv/installed
	$(BIN)/python -m benchmarks

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@
