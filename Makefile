# make run [TASK="..."] [WORKSPACE=DIR]    talk to an agent, or give it one task
# make test, lint, bench, soak             check it
# make proto, lock                         after changing proto/, or a dependency

PYTHON ?= $(firstword $(foreach name,python3 python3.14 python3.13 python3.12 python3.11,\
	$(shell $(name) -c 'import sys; assert sys.version_info >= (3, 11)' 2>/dev/null && echo $(name))))
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt
EXAMPLE := .scratch/example

# These reach the command as variables, so that neither make nor the shell interprets them.
override TASK := $(value TASK)
override WORKSPACE := $(or $(value WORKSPACE),$(EXAMPLE))
export TASK WORKSPACE

.PHONY: run test lint bench soak proto lock servers

run: .venv/with-remit $(EXAMPLE)
	@$(BIN)/remit $(if $(TASK),run --workspace "$$WORKSPACE" -- "$$TASK",chat --workspace "$$WORKSPACE")

test: .venv/with-dev servers
	@$(BIN)/python scripts/fetch_model_servers.py
	$(BIN)/pytest --numprocesses 2 --dist loadfile

lint: .venv/with-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/buf lint proto
	$(BIN)/buf format --diff --exit-code proto

bench: .venv/with-bench servers
	$(BIN)/python -m bench
	$(BIN)/python -m bench.length
	$(BIN)/python -m bench.parser_speed
	$(BIN)/python -m bench.proxy

soak: .venv/with-dev servers
	$(BIN)/pytest tests/soak --timeout 3600 -s
	SEEDS=100 $(BIN)/pytest -q tests/agent/test_properties.py

proto: .venv/with-dev
	$(BIN)/python scripts/generate_stubs.py

lock: .venv/with-dev
	$(BIN)/uv pip compile pyproject.toml --quiet --universal --python-version 3.11 --all-extras \
		--group dev --group bench --no-header --no-annotate --output-file constraints.txt

servers:
	@scripts/fetch_servers.sh

$(EXAMPLE):
	@mkdir -p $(@D) && cp -R examples/workspace $@

.venv/with-remit: pyproject.toml constraints.txt
	$(if $(PYTHON),,$(error Remit needs Python 3.11 or later. Install it, or set PYTHON))
	@echo "Installing Remit into .venv. This takes a minute, once." >&2
	@$(PYTHON) -m venv .venv
	@$(INSTALL) --upgrade "pip>=25.1"
	@$(INSTALL) --editable ".[all]"
	@touch $@

.venv/with-dev .venv/with-bench: .venv/with-%: .venv/with-remit
	$(INSTALL) --group $*
	@touch $@
