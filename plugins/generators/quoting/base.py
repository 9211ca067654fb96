"""What the quoting generators share: their network's forward pass, its training, and their output."""

import random
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from pydantic import Field

from toolkit.core import (
    UNREADABLE,
    Candidate,
    Draft,
    Evidence,
    Example,
    Extract,
    Generator,
    Paper,
    Passage,
    PlacedSentence,
    Request,
    Trainable,
    TrainableOptions,
    TrainingRequest,
    ends_sentence,
)
from toolkit.plugins.kit import SentenceRoles, WordBags, word_bags

from ..._shared.wording.support import is_said

if TYPE_CHECKING:
    import torch

_LONGEST = 90  # words of a sentence that is worth quoting


@dataclass(frozen=True)
class Offer:
    """The sentences that may be quoted, and their features, (sentences, columns)."""

    sentences: Sequence[PlacedSentence]
    features: np.ndarray


@dataclass(frozen=True)
class Lesson:
    """What is taught about an offer. `labels` are chances, and with `weights` they are (sentences, outputs)."""

    bags: WordBags
    features: np.ndarray
    labels: np.ndarray
    weights: np.ndarray

    @classmethod
    def of(cls, offer: Offer, labels: Any, weights: Any) -> "Lesson":
        arrays = (np.asarray(each, np.float32).reshape(len(offer.sentences), -1) for each in (labels, weights))
        return cls(word_bags([each.text for each in offer.sentences]), offer.features, *arrays)


class QuotingOptions(TrainableOptions):
    roles: str = Field("shipped:roles", description="the model of sentence roles")


class Quoting(Generator, Trainable):
    """Writes a list of quotations, one to a line, for whatever view is asked. It reads the paper, not the scores."""

    uses_device = False
    takes_objectives = False

    Options: ClassVar[type[QuotingOptions]] = QuotingOptions
    learned = ("roles",)
    may_be_silent = True
    columns: ClassVar[int]
    outputs: ClassVar[int] = 1

    @abstractmethod
    def offer(self, paper: Paper) -> Offer: ...

    @abstractmethod
    def lessons(self, example: Example, chance: random.Random) -> Iterator[Lesson]: ...

    @abstractmethod
    def draft(self, extract: Extract, offer: Offer, chances: np.ndarray, views: Sequence[str]) -> Draft:
        """`chances` are the network's, (sentences, outputs)."""

    def load(self) -> None:
        self.roles, self._weights = SentenceRoles(self.options.roles), self.checkpoint.arrays()

    def generate(self, extracts: Sequence[Extract], request: Request) -> list[Draft]:
        offers = [self.offer(extract.paper) for extract in extracts]
        return [
            self.draft(e, offer, self.chances(offer), request.views) for e, offer in zip(extracts, offers, strict=True)
        ]

    def chances(self, offer: Offer) -> np.ndarray:
        if not offer.sentences:
            return np.zeros((0, self.outputs))
        weights = self._weights or {name: each.cpu().numpy() for name, each in self._network.state_dict().items()}
        words = np.tanh(word_bags([each.text for each in offer.sentences]).pooled(weights["words.weight"]))
        inner = np.maximum(np.hstack([words, offer.features]) @ weights["mix.weight"].T + weights["mix.bias"], 0)
        return 1 / (1 + np.exp(-(inner @ weights["decide.weight"].T + weights["decide.bias"]).clip(-30, 30)))

    def start_training(self, request: TrainingRequest) -> "torch.nn.Module":
        from .network import Picker

        self.roles, self._weights = SentenceRoles(self.options.roles), {}
        self._network = Picker(self.columns, self.outputs)
        return self._network

    def training_items(self, examples: Sequence[Example], request: TrainingRequest) -> list[Lesson]:
        seeded = ((each, random.Random(f"{request.seed}:{each.paper.paper_id}")) for each in examples)
        return [lesson for example, chance in seeded for lesson in self.lessons(example, chance)]

    def losses(self, items: Sequence[Lesson], request: TrainingRequest) -> "dict[str, torch.Tensor]":
        return {"picking": self._network.loss(items)}


def is_quotable(sentence: PlacedSentence, extract: Extract) -> bool:
    """Whether it is whole and readable, and says something that no other view of this summary does."""
    text = sentence.text
    fit = ends_sentence(text) and not text[0].islower() and UNREADABLE not in text and 5 < len(text.split()) <= _LONGEST
    return fit and not is_said(text, extract.said)


def listing(
    extract: Extract, views: Sequence[str], sentences: Sequence[PlacedSentence], leads: Sequence[str] = ()
) -> Draft:
    """A line for each sentence, after its lead if there are any."""
    lines = [f"{leads[number]} {each.text}" if leads else each.text for number, each in enumerate(sentences)]
    evidence = tuple(
        Evidence(sentence=line, support=1.0, sources=(Passage.of(each),))
        for line, each in zip(lines, sentences, strict=True)
    )
    return Draft(extract, dict.fromkeys(views, (Candidate("\n".join(lines), evidence=evidence),)))
