# Needs only Python 3.11+ and make: each target creates the environment that it uses.

PYTHON ?= python3
PINS ?= --constraint constraints.txt
BIN := .venv/bin

.PHONY: test lint demo e2e soak windows

# Many tests start Everlog anew, and must not compile it each time where Python may keep no bytecode.
test: lint
	$(BIN)/python -m compileall -q src
	$(BIN)/pytest -n 3 --dist worksteal

lint: .venv/.ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

demo: .venv-demo/.ready
	@rm -rf .demo
	@.venv-demo/bin/python examples/demo.py .demo

# The real clients and libraries, against a scripted model.
e2e: .venv/.ready
	$(BIN)/python -m pip install --quiet $(PINS) --editable '.[openai-agents,langchain]'
	$(BIN)/pytest e2e

soak: .venv/.ready
	SOAK_KILLS=1000 $(BIN)/pytest tests/trust/test_kills.py

# The Windows build, under Wine.
windows: .venv/.ready
	PYTHON=$(BIN)/python windows/wine

.venv/.ready: EXTRAS := [dev]
.venv/.ready .venv-demo/.ready: pyproject.toml constraints.txt
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/python -m pip install --quiet $(PINS) --editable '.$(EXTRAS)'
	touch $@
