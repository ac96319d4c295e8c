PYTHON ?= python3
BIN := .venv/bin

.PHONY: install demo test lint
install: .venv/installed

demo: install
	$(BIN)/sepsismart demo

test: install
	$(BIN)/pytest -n 2 --dist loadfile

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-logo
	$(BIN)/mypy
	mkdir -p target/lint
	$(BIN)/dbt build --quiet --full-refresh --profiles-dir .ci --vars 'extracts: extracts/demo' \
		--resource-type seed --resource-type model
	$(BIN)/sqlfluff lint --processes 2 --disable-progress-bar dbt_project

# uv installs exactly what uv.lock names, and leaves any extra that you added.
.venv/installed: pyproject.toml uv.lock
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check uv
	UV_PROJECT_ENVIRONMENT=.venv $(BIN)/uv sync --quiet --locked --inexact --compile-bytecode --python $(BIN)/python
	touch $@
