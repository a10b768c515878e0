PYTHON ?= python3
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
PHOTOS ?=

.PHONY: install demo test docs bench

# pip compiles what it copies, but not an editable package. Where Python may not write bytecode
# itself, each command and each decoder would compile it again.
install: .venv/installed
	$(BIN)/python -m compileall -q searchlite

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --editable ".[dev]"
	touch $@

demo: install
	$(BIN)/python examples/demo.py

test: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder

docs: install
	$(BIN)/python docs/commands.py

bench: install
	$(BIN)/python benchmarks/speed.py $(if $(PHOTOS),"$(PHOTOS)")
