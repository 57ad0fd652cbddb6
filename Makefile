PYTHON ?= python3
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)

.PHONY: install demo test lint messages

install: .venv/installed
	@$(BIN)/retouchlab fetch-models || echo "Without the region models, photos can be measured only whole or by masks."

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt uv
	$(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python --constraint constraints.txt --editable ".[dev]"
	touch $@

demo: install
	$(BIN)/retouchlab demo

# Some tests wait on a browser or a server, so two cores take three processes. Reordering would start the slowest last.
test: install
	$(BIN)/pytest --numprocesses 3 --dist loadfile --no-loadscope-reorder

# After any change to what participants read. Then translate the empty entries in locales/*.po.
messages: install
	$(BIN)/python -m retouchlab_server.locales.refresh

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
