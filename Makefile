PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo quick test test-lowest docs bench

demo: .venv/runtime
	mkdir -p build
	$(BIN)/textvec vectorize --min-df 5 sample_corpora/reviews/ -o build/reviews.npz

# Without the tests that are marked slow, or whose files tests/conftest.py lists.
quick: .venv/development
	$(BIN)/ruff check .
	$(BIN)/pytest -n auto -m "not slow" --hypothesis-profile=quick

test: .venv/development
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/pytest -n auto

# Every dependency at the lowest version that pyproject.toml allows.
test-lowest:
	$(PYTHON) -m venv --clear build/lowest-venv
	grep -oE '"[A-Za-z][^"]*>=[0-9.]+' pyproject.toml | sed -E 's/"|\[.*\]//g; s/>=/==/' > build/lowest.txt
	build/lowest-venv/bin/pip install --quiet --constraint build/lowest.txt ".[dev]"
	build/lowest-venv/bin/pytest -n auto

docs: .venv/development
	$(BIN)/python tools/reference_pages.py

# Timed as users install it: a compiled copy, not the editable checkout. ONLY picks cases by name.
bench:
	$(PYTHON) -m venv build/bench-venv
	build/bench-venv/bin/pip install --quiet ".[dev]"
	build/bench-venv/bin/python benchmarks/run.py $(ONLY)

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/runtime: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/development: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable ".[dev]"
	touch $@ .venv/runtime
