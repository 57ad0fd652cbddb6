PYTHON ?= python3
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)

.PHONY: install demo test test-fast lint messages docs

# Compiled here, since a system that forbids Python its own cache would compile the code again in every process.
install: .venv/installed
	@$(BIN)/python -m compileall -q analysis inputs metric migrations study_server toolkit
	@$(BIN)/retouchlab fetch-models || echo "Without the region models, photos can be measured only whole or by masks."

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt uv
	$(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python --constraint constraints.txt --editable ".[dev]"
	touch $@

demo: install
	$(BIN)/retouchlab demo

# Some tests wait on a browser or a server, so two cores take three processes. Reordering would start the slowest last.
# No test cuts the power, so where eatmydata is installed none waits for the disk.
test: install
	$(shell command -v eatmydata) $(BIN)/pytest --numprocesses 3 --dist loadfile --no-loadscope-reorder

# After any change to what participants read. Then translate the empty entries in locales/*.po.
messages: install
	$(BIN)/python -m retouchlab_server.locales.refresh

# After any change to a help text, a setting or a docstring of the front door.
docs: .venv/installed
	$(BIN)/python docs/generate.py

# Some of every package, with no browser, server process or photo of a person.
FAST := inputs/test_pairs.py inputs/test_tables.py released/test_upgrading.py \
	analysis/ratings analysis/screening analysis/scores analysis/mixed_models analysis/outcomes analysis/test_references.py \
	analysis/comparisons/test_against_r.py analysis/choices/test_reading.py analysis/reading/test_tools.py \
	analysis/planning/test_budget.py metric/alignment metric/features metric/test_stimuli.py \
	metric/patterns/test_bank.py metric/patterns/test_clustering.py metric/regression/test_accuracy.py \
	metric/regression/test_tables.py server/settings server/trials server/questionnaires server/web/test_app.py \
	server/allocation/test_blocks.py server/allocation/test_schedule.py server/study/test_administration.py \
	server/recruiting/test_money.py server/recruiting/payments/test_what_is_owed.py server/recruiting/syncing/test_syncing.py \
	toolkit/commands/test_program.py toolkit/commands/test_analyze.py toolkit/commands/test_plan.py

test-fast: .venv/installed
	$(BIN)/pytest --numprocesses 2 --dist loadfile $(addprefix tests/,$(FAST))

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
