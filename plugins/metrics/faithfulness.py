"""The share of a summary's sentences that an entailment model finds in the paper. It shares no code with the guard."""

from collections.abc import Sequence

import numpy as np
import torch
from pydantic import Field
from sklearn.feature_extraction.text import TfidfVectorizer

from toolkit import core
from toolkit.core import ConfigError, Measures, Metric, Paper, Prediction, Request, split_view

from ._views import across_views, written

_OPTION = "faithfulness.model"
_PREMISE_SIZES = (1, 5)  # sentences; the short premise settles most claims at a third of the cost


class Faithfulness(Metric):
    """A sentence quoted whole from the paper is entailed without asking the model.

    Every summary weighs the same, and an empty one scores 0, so blanking one never pays. `quoted` is the share of
    quotations, and `rewritten_faithfulness` is over the other sentences.
    """

    class Options(core.Options):
        model: str = Field("facebook/bart-large-mnli", description="any NLI model with the label 'entailment'")
        threshold: float = Field(0.5, gt=0, lt=1)

    options: Options
    needs_references = False
    headline = ("faithfulness", "rewritten_faithfulness", "quoted")

    version = "2"

    def signature(self) -> str:
        return super().signature() + f"|weights:{self.runtime.model_stamp(self.options.model, option=_OPTION)[:8]}"

    def load(self) -> None:
        name = self.options.model
        model = self.runtime.load_model("AutoModelForSequenceClassification", name, option=_OPTION)
        labels = {label.lower(): int(index) for index, label in model.config.id2label.items()}
        if "entailment" not in labels:
            raise ConfigError(f"faithfulness: '{name}' has no label 'entailment'. Set {_OPTION} to an NLI model.")
        self._label = labels["entailment"]
        self._model = model.to(self.runtime.torch_device(), self.runtime.fast_dtype())
        self._tokenizer = self.runtime.load_tokenizer(name, option=_OPTION)
        self._limit = min(400, getattr(model.config, "max_position_embeddings", 512) - 2)

    def score(self, predictions: Sequence[Prediction], request: Request) -> list[Measures]:
        results = []
        for prediction in predictions:
            paper, by_view = prediction.example.paper, {}
            own = {sentence.text for sentence in paper.sentences}
            quoted, rewritten = 0, list[bool]()
            # With no references to say which views count, all that were written do.
            views = request.views if set(request.views) & set(prediction.summaries) else tuple(prediction.summaries)
            for view in views:
                claims = split_view(written(prediction, view))
                verdicts = self._entailed(paper, claims)
                by_view[view] = ({"faithfulness": 100 * sum(verdicts) / max(len(verdicts), 1)}, 1)
                quoted += sum(claim in own for claim in claims)
                rewritten += [verdict for claim, verdict in zip(claims, verdicts, strict=True) if claim not in own]
            found, count = across_views(by_view, Request(views=views)), quoted + len(rewritten)
            values, weights = dict(found.values), dict(found.weights)
            if count:
                values["quoted"], weights["quoted"] = 100 * quoted / count, count
            if rewritten:
                values["rewritten_faithfulness"] = 100 * sum(rewritten) / len(rewritten)
                weights["rewritten_faithfulness"] = len(rewritten)
            results.append(Measures(values, weights))
        return results

    def _entailed(self, paper: Paper, claims: list[str]) -> list[bool]:
        texts = [sentence.text for sentence in paper.sentences]
        if not (texts and claims):
            return [False] * len(claims)
        vectorizer = TfidfVectorizer(token_pattern=r"\w+|\S", ngram_range=(1, 2), sublinear_tf=True)
        vectors = vectorizer.fit_transform(texts)
        closest = np.argsort(-(vectorizer.transform(claims) @ vectors.T).toarray(), axis=1, kind="stable")
        return [
            claim in texts
            or any(self._entails(paper.title, [texts[i] for i in sorted(row[:size])], claim) for size in _PREMISE_SIZES)
            for claim, row in zip(claims, closest, strict=True)
        ]

    def _entails(self, title: str, sentences: list[str], claim: str) -> bool:
        # The frame tells the model who "we" are, when a claim speaks of "the authors" or "this paper".
        premise = f'In this paper, "{title}", the authors write: {" ".join(sentences)}'
        batch = self._tokenizer(
            premise, claim, truncation=True, max_length=self._limit, split_special_tokens=True, return_tensors="pt"
        )
        with torch.inference_mode():
            chances = self._model(**batch.to(self._model.device)).logits[0].float().softmax(dim=0)
        return bool(chances[self._label] > self.options.threshold)
