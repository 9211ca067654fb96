"""Silver references: an abstract, split by a classifier into its contribution and its context."""

from dataclasses import replace

from toolkit import core
from toolkit.core import Example, Paper, Registry, Request, Runtime

_VIEWS = ("contribution", "context")


class SplitterOptions(core.Options):
    classifier: str = "shipped:classifier"


class AbstractSplitter:
    def __init__(self, checkpoint: str, runtime: Runtime) -> None:
        self._classifier = Registry().create("extractor", "classifier", {"checkpoint": checkpoint}, runtime=runtime)
        self._classifier.load()
        backbone = self._classifier.options.model.partition("@")[0].rpartition("/")[2]
        self._origin = f"abstracts split by classifier {self._classifier.checkpoint.digest} on {backbone}"

    def split(self, example: Example) -> Example:
        """The example with both references, and with the abstract moved out of its paper.

        The two references are true complements. A view that gets no sentence gets no reference.
        """
        paper = example.paper
        abstract = Paper(paper_id=paper.paper_id, abstract_sentences=paper.abstract_sentences)
        (extract,) = self._classifier.extract([abstract], Request(views=_VIEWS))
        parts: dict[str, list[str]] = {view: [] for view in _VIEWS}
        for sentence, probability in zip(abstract.sentences, extract.scores["contribution"], strict=True):
            parts["contribution" if probability > 0.5 else "context"].append(sentence.text)
        references = {view: (" ".join(texts),) if texts else () for view, texts in parts.items()}
        return replace(
            example,
            paper=paper.without_abstract(),
            references={**example.references, **references},
            hidden_abstract=paper.abstract,
            origin=self._origin,
        )
