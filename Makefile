PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test quick lint lock

demo: .venv/.base
	$(BIN)/tarebench run +experiment=demo sandbox=local
	@echo "Put tarebench on your PATH first: . .venv/bin/activate"

# A worker takes one file at a time, in the order that tests/conftest.py gives.
PYTEST := $(BIN)/pytest -n auto --maxprocesses 4 --dist loadfile --no-loadscope-reorder
test: .venv/.dev
	$(PYTEST) $(ARGS)

quick: .venv/.dev
	$(PYTEST) -m "not (docker or slow or installs)" $(ARGS)

lint: .venv/.dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

# Needs uv. The files hold versions and hashes, and no address.
LOCK := uv pip compile pyproject.toml -q --universal --python-version 3.11 --generate-hashes --no-header --no-annotate
lock:
	$(LOCK) --all-extras --group build -o requirements/dev.txt
	$(LOCK) --group build -c requirements/dev.txt -o requirements/base.txt

.venv/.%: requirements/%.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: make PYTHON=python3.11")'
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install -q --require-hashes --no-deps -r $<
	$(BIN)/python -m pip install -q --no-deps --no-build-isolation -e .
	touch $@
