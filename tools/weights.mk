# Trains the shipped models. Each takes the place of the shipped one at once, since the later ones build on it.
# A step is skipped once it is done, and training resumes where it was interrupted.

RUNS ?= runs
# glibc would hand every large tensor back to the system, and fault it in again at the next step.
TRAIN := MALLOC_MMAP_MAX_=0 MALLOC_TRIM_THRESHOLD_=8000000000 $(BIN)/toolkit train
BUILD := $(BIN)/toolkit build
SHIP = -o $(@D) && cp $(@D)/checkpoint.json $(@D)/weights.safetensors $(@D)/papers.txt plugins/weights/$(notdir $(@D))
trained = $(foreach name,$(1),$(RUNS)/$(name)/checkpoint.json)

SHOWN := --set dataset.abstract=shown
EXAMPLES := --dataset examples $(SHOWN) \
	--data $(RUNS)/reviewed/train.jsonl --data $(RUNS)/fields/train.jsonl --data $(RUNS)/cited-roles/train.jsonl \
	--validation $(RUNS)/reviewed/validation.jsonl --validation $(RUNS)/fields/validation.jsonl
BUILT := $(RUNS)/fields/train.jsonl $(RUNS)/reviewed/train.jsonl $(RUNS)/reviewed/validation.jsonl $(RUNS)/cited-roles/train.jsonl

.PHONY: weights
weights: $(call trained,classifier roles gat cc mh tldr findings limitations prior-work entailment consensus)

$(call trained,classifier): | $(VENV)/.ready
	$(TRAIN) --pipeline classifier --dataset labels --data $(DATA)/contribution-labels/train.tsv $(SHIP)

$(RUNS)/labelled/train.jsonl: | $(VENV)/.ready
	mkdir -p $(@D) && gzip -dc $(DATA)/reviewed/train.jsonl.gz | head -800 > $(@D)/reviewed.jsonl
	$(BUILD) jats $(DATA)/fields --set builder.roles=none -o $(@D)

$(call trained,roles): $(RUNS)/labelled/train.jsonl
	$(TRAIN) --pipeline roles --dataset roles --set dataset.without=$(DATA)/cited/splits.json \
		--data $< --data $(RUNS)/labelled/reviewed.jsonl --data $(DATA)/sentence-roles/train.jsonl.gz \
		--data $(DATA)/aclsum/train.jsonl.gz --data $(DATA)/limitations/sentences.jsonl.gz \
		--validation $(RUNS)/labelled/validation.jsonl --validation $(DATA)/sentence-roles/dev.jsonl.gz \
		--validation $(DATA)/aclsum/val.jsonl.gz $(SHIP)

$(RUNS)/fields/train.jsonl: $(call trained,roles)
	$(BUILD) jats $(DATA)/fields -o $(@D)

$(RUNS)/impact/%.jsonl: | $(VENV)/.ready
	$(BUILD) jats $(DATA)/fields/biology-$*.tar.xz --set builder.impact=true --set builder.roles=none --set builder.split=$* -o $(@D)

$(RUNS)/reviewed/%.jsonl: $(call trained,roles)
	$(BUILD) abstracts $(DATA)/reviewed/$*.jsonl.gz --set builder.limit=2400 --set builder.roles=shipped:roles -o $(@D)

$(RUNS)/cited/train.jsonl: $(call trained,classifier)
	$(BUILD) s2orc $(DATA)/cited --splits $(DATA)/cited/splits.json -o $(@D)

$(RUNS)/cited-roles/train.jsonl: $(RUNS)/cited/train.jsonl $(call trained,roles)
	$(BUILD) abstracts $< --set builder.dataset=examples --set builder.dataset_options.abstract=shown \
		--set builder.roles=shipped:roles -o $(@D)

$(call trained,gat): $(BUILT)
	$(TRAIN) --pipeline gat $(EXAMPLES) $(SHIP)

$(call trained,gat-no-graph): $(BUILT)
	$(TRAIN) --pipeline gat --set extractor.graph=false $(EXAMPLES) -o $(@D)

$(call trained,findings): $(BUILT)
	$(TRAIN) --pipeline findings --dataset findings $(SHOWN) --set dataset.roles=shipped:roles \
		--data $(RUNS)/fields/train.jsonl --data $(RUNS)/cited-roles/train.jsonl --validation $(RUNS)/fields/validation.jsonl $(SHIP)

$(call trained,limitations): $(BUILT)
	$(TRAIN) --pipeline limitations --dataset limitations --set dataset.half=train --set train.holdout=0.05 \
		--data $(RUNS)/fields/train.jsonl --data $(RUNS)/reviewed/train.jsonl \
		--data $(DATA)/limitations/sentences.jsonl.gz --data $(DATA)/limitations/papers.jsonl.gz $(SHIP)

$(call trained,prior-work): $(call trained,roles)
	$(TRAIN) --pipeline prior-work --dataset citations --data $(DATA)/citation-intent/train.jsonl.gz \
		--validation $(DATA)/citation-intent/dev.jsonl.gz $(SHIP)

$(call trained,consensus): | $(VENV)/.ready
	$(TRAIN) --pipeline reviewer --dataset mup --data $(DATA)/reviewed/train.jsonl.gz \
		--validation $(DATA)/reviewed/validation.jsonl.gz $(SHIP)

$(call trained,tldr): $(RUNS)/impact/train.jsonl $(RUNS)/impact/validation.jsonl $(BUILT)
	grep -v '"field": "biology"' $(RUNS)/fields/train.jsonl | awk 'NR % 3 == 0' > $(RUNS)/conclusions.jsonl
	$(TRAIN) --pipeline tldr --dataset tldr --set dataset.conclusions=true \
		--data $(DATA)/scitldr/train.jsonl.gz --data $< --data $(RUNS)/conclusions.jsonl \
		--validation $(DATA)/scitldr/dev.jsonl.gz --validation $(RUNS)/impact/validation.jsonl $(SHIP)

$(RUNS)/claims/train.jsonl: $(RUNS)/impact/train.jsonl $(BUILT)
	mkdir -p $(@D) && awk 'NR % 6 == 0' $(RUNS)/fields/validation.jsonl > $(@D)/validation.jsonl
	(head -400 $<; grep '"field": "trials"' $(RUNS)/fields/train.jsonl | head -220; \
		grep '"field": "plants"' $(RUNS)/fields/train.jsonl | head -100; head -110 $(RUNS)/reviewed/train.jsonl) > $@

$(call trained,entailment): $(RUNS)/claims/train.jsonl
	$(TRAIN) --pipeline entailment --dataset examples $(SHOWN) --data $< --validation $(RUNS)/claims/validation.jsonl \
		--set train.validation_items=160 $(SHIP)

# cc and mh go on from the weights that are shipped, so that each run adds to the last.
EDITOR_RUN := --pipeline default --set train.start_from=shipped:cc --set train.views=summary,contribution,context \
	--set generator.edited=summary,contribution,context --set generator.max_tokens=320 --set generator.beams=1 \
	--set generator.shortlist=true --set generator.no_repeat_ngram=32 --set generator.mending=whole-sentences,quote \
	--set generator.source_words.contribution=125 --set generator.source_sentences.contribution=4 \
	--set generator.source_words.context=80 --set generator.source_sentences.context=2 \
	--set generator.source_spread.context=0.7 --set generator.source_words.summary=115 \
	--set generator.int8=true --set train.validation_items=48 $(EXAMPLES)

# The long run scores only common tokens and a batch's own. A short one over all tokens follows it.
$(RUNS)/long/cc/checkpoint.json: $(call trained,gat)
	$(TRAIN) $(EDITOR_RUN) --set generator.common_tokens=3000 --set train.learning_rate=5e-4 --set train.validations=2 $(SHIP)

$(call trained,cc): $(RUNS)/long/cc/checkpoint.json
	$(TRAIN) $(EDITOR_RUN) --set train.limit=120 --set train.steps=20 --set train.learning_rate=1e-4 --set train.validations=1 $(SHIP)

$(call trained,mh): $(call trained,gat)
	mkdir -p $(RUNS)/mh-data && cat $(RUNS)/fields/train.jsonl $(RUNS)/reviewed/train.jsonl | awk 'NR % 5 < 2' > $(RUNS)/mh-data/train.jsonl
	$(TRAIN) --generator mh --set train.start_from=shipped:mh --set train.views=contribution,context \
		--set generator.frozen_layers=3 --set generator.show_own_abstract=0.5 --set generator.int8=true \
		--set generator.target_words.contribution=110 --set generator.target_words.context=64 \
		--set generator.max_tokens=240 --set generator.no_repeat_ngram=32 \
		--set train.batch_size=12 --set train.micro_batch_size=2 --set train.validations=1 --set train.validation_items=24 \
		--dataset examples $(SHOWN) --data $(RUNS)/mh-data/train.jsonl --validation $(RUNS)/fields/validation.jsonl $(SHIP)
