# make run [ARGS="paper.pdf"]   set up .venv if need be, and summarize
# make test | make lint
# make generated                write plugins/options.json and docs/kit.md from the code
# make weights DATA=FOLDER      train the shipped models again; see docs/training.md

PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: run test lint generated

run: $(VENV)/.ready
	@$(BIN)/toolkit run --extractor gat --generator cc $(ARGS)

test: $(VENV)/.ready-dev
	$(BIN)/pytest $(ARGS)

# mypy finds the package through a link, because the repository's root is the package.
lint: $(VENV)/.ready-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	ln -sfn . toolkit && $(BIN)/mypy toolkit/__init__.py toolkit/cli.py toolkit/core toolkit/plugins; \
		status=$$?; rm toolkit; exit $$status

generated: $(VENV)/.ready
	$(BIN)/python tools/generate.py

$(VENV)/.ready: pyproject.toml constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install -c constraints.txt -e . >&2
	@touch $@

$(VENV)/.ready-dev: $(VENV)/.ready
	$(BIN)/pip install -q -c constraints.txt -e '.[dev]'
	@touch $@

include tools/weights.mk
