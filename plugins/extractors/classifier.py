"""The contribution-sentence classifier of Hayashi et al.: one sentence, and a marker for its third of the text."""

import math
from collections.abc import Sequence
from typing import Literal

import torch
from pydantic import Field

from toolkit.core import (
    Example,
    Extract,
    Extractor,
    Label,
    Paper,
    Request,
    Trainable,
    TrainingRequest,
    map_batches,
)
from toolkit.plugins.kit import TuningOptions, apply_weights, make_trainable

from .._shared.corpora.thirds import third

_MARKERS = "`_@"


class Classifier(Extractor, Trainable):
    """The score is the probability of being a contribution; for the view `context`, of not being one."""

    class Options(TuningOptions):
        model: str = Field(
            "sentence-transformers/all-MiniLM-L12-v2@a50ef00143b4d5391434df20ae11632588ac25be",
            description="any Hugging Face encoder",
        )
        pooling: Literal["mean", "first"] = "mean"
        max_tokens: int = Field(128, gt=8)
        lowercase: bool | None = Field(None, description="for a model with no tokenizer config, such as SciBERT")
        roles: tuple[str, ...] = Field((), description="score only sections of these roles, if a paper has any")

    options: Options
    learned = ("model", "lora_rank", "pooling", "max_tokens", "lowercase")

    def fingerprint(self) -> str:
        return super().fingerprint() + self.runtime.model_stamp(self.options.model, option="extractor.model")

    def load(self) -> None:
        self._build()
        apply_weights(self._network, self.checkpoint.tensors())
        self._network.to(self.runtime.torch_device(), self.runtime.fast_dtype()).eval()

    def _build(self) -> None:
        case = {} if self.options.lowercase is None else {"do_lower_case": self.options.lowercase}
        self._tokenizer = self.runtime.load_tokenizer(self.options.model, option="extractor.model", **case)
        self._tokenizer.truncation_side = "left"  # keeps the marker
        encoder = self.runtime.load_model("AutoModel", self.options.model, option="extractor.model")
        head = torch.nn.Linear(encoder.config.hidden_size, 1)
        self._network = torch.nn.ModuleDict({"encoder": encoder, "head": head})

    def _logits(self, sentences: Sequence[tuple[str, int]]) -> torch.Tensor:
        texts = [f"{text} {_MARKERS[position]}" for text, position in sentences]
        batch = self._tokenizer(
            texts, padding=True, truncation=True, max_length=self.options.max_tokens, return_tensors="pt"
        ).to(next(self._network.parameters()).device)
        states = self._network["encoder"](**batch).last_hidden_state  # (sentences, tokens, hidden)
        mask = batch["attention_mask"][:, :, None]
        pooled = states[:, 0] if self.options.pooling == "first" else (states * mask).sum(1) / mask.sum(1)
        return self._network["head"](pooled)[:, 0].float()

    def probabilities(self, sentences: Sequence[tuple[str, int]]) -> list[float]:
        """For each (sentence, third), the probability that it states a contribution."""
        size = self.runtime.batch_size(16)
        with torch.inference_mode():
            return map_batches(
                lambda batch: self._logits(batch).sigmoid().tolist(), sentences, size=size, length=lambda s: len(s[0])
            )

    def extract(self, papers: Sequence[Paper], request: Request) -> list[Extract]:
        extracts = []
        for paper in papers:
            roles = {part.role for part in paper.parts}
            roles = roles & set(self.options.roles) or roles
            sentences = [
                (sentence.text, third(index, len(part.sentences)))
                for part in paper.parts
                if part.role in roles
                for index, sentence in enumerate(part.sentences)
            ]
            chances = iter(self.probabilities(sentences))
            new = [next(chances) if sentence.role in roles else -math.inf for sentence in paper.sentences]
            old = [1 - chance if chance >= 0 else chance for chance in new]
            scores = {view: old if view == "context" else new for view in request.views}
            extracts.append(Extract(paper, scores))
        return extracts

    def start_training(self, request: TrainingRequest) -> torch.nn.Module:
        self._build()
        make_trainable(self._network["encoder"], self.options, self.runtime)
        return self._network

    def training_items(self, examples: Sequence[Example], request: TrainingRequest) -> list[Label]:
        return [label for example in examples for label in example.labels]

    def item_length(self, item: Label) -> int:
        return len(item.text)

    def losses(self, items: Sequence[Label], request: TrainingRequest) -> dict[str, torch.Tensor]:
        logits = self._logits([(label.text, label.third) for label in items])
        truth = logits.new_tensor([label.contribution for label in items])
        return {"cross-entropy": torch.nn.functional.binary_cross_entropy_with_logits(logits, truth)}
