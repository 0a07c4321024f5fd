PYTHON ?= python3
BIN := .venv/bin

.PHONY: test test-services lint demo bench

test: .venv/installed
	$(BIN)/pytest -q -n auto --dist worksteal

# Needs the programs that .ci/run installs.
test-services: .venv/installed
	PATH="$$PATH:$(CURDIR)/.services/bin" $(BIN)/pytest -q -m services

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
