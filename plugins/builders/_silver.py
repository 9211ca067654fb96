"""References from an abstract, which is split into its contribution and its context by a classifier or gold labels."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Literal

from pydantic import Field

from toolkit import core
from toolkit.core import ConfigError, Example, InputError, Paper, Registry, Request, Runtime, cache_key

UNLABELLED = "an abstract sentence has no gold label"
_VIEWS = ("contribution", "context")


class SplitterOptions(core.Options):
    classifier: str | None = Field("shipped:classifier", description="none keeps only abstracts with gold labels")
    labels: str | None = Field(None, description="gold labels as in the dataset `labels`, which go before it")
    context: Literal["complement", "abstract"] = Field("complement", description="what the context reference holds")


def _letters(sentence: str) -> str:
    return re.sub(r"\W+", "", sentence.lower())


def _gold_labels(path: Path, registry: Registry) -> dict[str, bool]:
    if not path.is_file():
        raise InputError(f"{path}: no such file. Check builder.labels.")
    examples = registry.create("dataset", "labels").examples(path)
    return {_letters(label.text): label.contribution for example in examples for label in example.labels}


class AbstractSplitter:
    """Splits abstracts as Hayashi et al. do. `origin` says how the references are made."""

    def __init__(self, options: SplitterOptions, registry: Registry, runtime: Runtime) -> None:
        self._whole = options.context == "abstract"
        self._gold = _gold_labels(Path(options.labels).expanduser(), registry) if options.labels else {}
        self._classifier = None
        sources = [f"gold labels {cache_key(self._gold)[:16]}"] if self._gold else []
        if options.classifier:
            classifier = registry.create("extractor", "classifier", {"checkpoint": options.classifier}, runtime=runtime)
            classifier.load()
            backbone = classifier.options.model.partition("@")[0].rpartition("/")[2]
            sources.append(f"classifier {classifier.checkpoint.digest} on {backbone}")
            self._classifier = classifier
        if not sources:
            raise ConfigError("without a classifier, gold labels are needed. Set builder.labels=FILE.")
        self.origin = f"abstracts split by {', else '.join(sources)}" + (
            "; the context is all of it" if self._whole else ""
        )

    def split(self, example: Example) -> Example | None:
        """The example with both references, and with the abstract moved out of its paper. None if a label is missing.

        A view that gets no sentence gets no reference.
        """
        paper = example.paper
        abstract = Paper(paper_id=paper.paper_id, abstract_sentences=paper.abstract_sentences)
        labels = [self._gold.get(_letters(sentence.text)) for sentence in abstract.sentences]
        if None in labels:
            if self._classifier is None:
                return None
            (extract,) = self._classifier.extract([abstract], Request(views=_VIEWS))
            chances = extract.scores["contribution"]
            labels = [chance > 0.5 if gold is None else gold for gold, chance in zip(labels, chances, strict=True)]
        labelled = [(sentence.text, new) for sentence, new in zip(abstract.sentences, labels, strict=True)]
        parts = {
            "contribution": [text for text, new in labelled if new],
            "context": [text for text, new in labelled if self._whole or not new],
        }
        references = {view: (" ".join(texts),) if texts else () for view, texts in parts.items()}
        return replace(
            example,
            paper=paper.without_abstract(),
            references={**example.references, **references},
            hidden_abstract=paper.abstract,
            from_abstract=_VIEWS,
            origin=self.origin,
        )
