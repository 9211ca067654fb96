# make run [ARGS="paper.pdf"]   set up .venv if need be, and summarize
# make test | make lint
# make generated                write plugins/options.json and docs/kit.md from the code
# make weights DATA=FOLDER      train the shipped models again; see docs/training.md

PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
RUNS ?= runs

.PHONY: run test lint generated weights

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

# Each step is skipped once it is done, and training resumes where it was interrupted.
CLASSIFIER := --set builder.classifier=$(RUNS)/classifier
# glibc would hand every large tensor back to the system, and fault it in again at the next step.
REUSE_MEMORY := MALLOC_MMAP_MAX_=0 MALLOC_TRIM_THRESHOLD_=8000000000
# These do not affect training. The checkpoint stores them as its defaults for decoding.
WORDING := --set generator.min_tokens.contribution=56 --set generator.min_tokens.context=44 \
	--set generator.min_tokens.summary=88 --set generator.third_person=summary --set generator.impersonal=context
EXAMPLES := --dataset examples --data $(RUNS)/reviewed/train.jsonl --data $(RUNS)/cited/train.jsonl \
	--validation $(RUNS)/reviewed/validation.jsonl --validation $(RUNS)/cited/validation.jsonl

weights: $(RUNS)/cc/checkpoint.json $(RUNS)/mh/checkpoint.json $(RUNS)/consensus/checkpoint.json
	for name in classifier gat cc mh consensus; do mkdir -p plugins/weights/$$name; \
		cp $(RUNS)/$$name/checkpoint.json $(RUNS)/$$name/weights.safetensors plugins/weights/$$name; done

$(RUNS)/classifier/checkpoint.json: | $(VENV)/.ready
	$(BIN)/toolkit train --pipeline classifier --dataset labels --data $(DATA)/contribution-labels/train.tsv -o $(@D)

$(RUNS)/cited/train.jsonl: $(RUNS)/classifier/checkpoint.json
	$(BIN)/toolkit build s2orc $(DATA)/cited --splits $(DATA)/cited/splits.json $(CLASSIFIER) -o $(@D)

$(RUNS)/reviewed/%.jsonl: $(RUNS)/classifier/checkpoint.json
	$(BIN)/toolkit build abstracts $(DATA)/reviewed/$*.jsonl.gz --set builder.limit=2400 $(CLASSIFIER) -o $(@D)

$(RUNS)/gat/checkpoint.json: $(RUNS)/cited/train.jsonl $(RUNS)/reviewed/train.jsonl $(RUNS)/reviewed/validation.jsonl
	$(BIN)/toolkit train --pipeline gat $(EXAMPLES) -o $(@D)

$(RUNS)/gat-no-graph/checkpoint.json: $(RUNS)/gat/checkpoint.json
	$(BIN)/toolkit train --pipeline gat --set extractor.graph=false $(EXAMPLES) -o $(@D)

$(RUNS)/cc/checkpoint.json: $(RUNS)/gat/checkpoint.json
	$(REUSE_MEMORY) $(BIN)/toolkit train --pipeline default --set extractor.checkpoint=$(RUNS)/gat --set train.limit=600 \
		$(WORDING) $(EXAMPLES) -o $(@D)

$(RUNS)/mh/checkpoint.json: $(RUNS)/gat/checkpoint.json
	$(REUSE_MEMORY) $(BIN)/toolkit train --generator mh --set extractor.checkpoint=$(RUNS)/gat --set train.limit=600 \
		--set train.views=contribution,context --set train.batch_size=6 --set train.micro_batch_size=2 \
		--set train.learning_rate=1e-3 --set train.validation_items=20 --set train.validations=2 \
		--set generator.frozen_layers=3 $(WORDING) $(EXAMPLES) -o $(@D)

$(RUNS)/consensus/checkpoint.json: | $(VENV)/.ready
	$(BIN)/toolkit train --pipeline reviewer --dataset mup --data $(DATA)/reviewed/train.jsonl.gz \
		--validation $(DATA)/reviewed/validation.jsonl.gz -o $(@D)
