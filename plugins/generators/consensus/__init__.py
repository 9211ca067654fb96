"""Write what most reviewers would: forecast their words, then reword and pick sentences for the best expected ROUGE.

It learns from all of a paper's references, and needs no pretrained model.
"""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from pydantic import Field

from toolkit.core import (
    Candidate,
    Draft,
    Example,
    Extract,
    Generator,
    InputError,
    Request,
    Trainable,
    TrainableOptions,
    TrainingRequest,
)
from toolkit.plugins.kit import AbstractOptions, load_whole, training_extracts, training_references

from ..._shared.wording.quoting import own_words
from .network import LEVELS, Forecaster
from .phrases import Phrases, describe, phrases_of, words_of
from .pieces import Piece, pieces_of
from .search import Search
from .wording import joined

_VIEW = "summary"
# Tuned on validation data. Pairs stand in for ROUGE-L too, which has no simple expectation.
_PAIR_WEIGHT = 1.6
_FUNCTION_WORD_WEIGHT = 0.8
# Reviewers differ in length as well as in focus. Further perspectives take turns at these multiples of `length`.
_LENGTHS = (2.0, 0.28, 1.2)
_STRESS = 1.08
_REUSE = 0.92  # for each earlier perspective that has a sentence
_BODY = 0.88  # or else a long perspective says the abstract again in the body's words


class Consensus(Generator, Trainable):
    uses_device = False
    takes_objectives = False

    class Options(TrainableOptions, AbstractOptions):
        length: int = Field(78, gt=0, description="higher gives longer summaries; 78 gives about 90 words")
        temperature: float = Field(0, ge=0, description="above 0, candidates are drawn by chance")
        hidden: int = Field(64, gt=0)

    options: Options
    learned = ("hidden", "length")

    @property
    def views(self) -> Sequence[str]:
        return (_VIEW,)

    def load(self) -> None:
        self._network = Forecaster(self.options.hidden)  # it is too small to gain from a GPU
        load_whole(self._network, self.checkpoint)

    def generate(self, extracts: Sequence[Extract], request: Request) -> list[Draft]:
        return [self._draft(extract, request.candidates) for extract in extracts]

    def _draft(self, extract: Extract, count: int) -> Draft:
        if not (pieces := pieces_of(extract, _VIEW)):
            quoted = Candidate(" ".join(own_words(extract, _VIEW)))
            return Draft(extract, {_VIEW: [quoted]}, ("No sentence could be reworded, so the paper is quoted.",))
        phrases = describe(extract.paper, [piece.wording.text for piece in pieces])
        with torch.no_grad():
            chances = self._logits(_inputs(phrases)).sigmoid().cpu().numpy()
        weights = np.where(phrases.is_pair, _PAIR_WEIGHT, 1) * np.where(phrases.is_content, 1, _FUNCTION_WORD_WEIGHT)
        length, factors = float(self.options.length), np.ones((1, len(pieces)))
        if extract.earlier:
            length *= _LENGTHS[(len(extract.earlier) - 1) % len(_LENGTHS)]
            factors = factors * _slant(extract, pieces)
        if self.options.temperature:
            noise = np.random.default_rng(len(extract.earlier)).normal(size=(count, len(extract.paper.sentences)))
            factors = factors * np.exp(self.options.temperature * noise[:, [each.sentence.index for each in pieces]])
        search = Search(pieces, phrases.rows)
        found = [search.best(chances * weights[:, None], length, each, extract.stressed) for each in factors]
        return Draft(extract, {_VIEW: [Candidate(joined([each.wording.text for each in one])) for one in found]})

    def _logits(self, inputs: Sequence[np.ndarray]) -> torch.Tensor:
        device = self._network.identity.weight.device
        return self._network(*(torch.from_numpy(each).to(device) for each in inputs))

    def start_training(self, request: TrainingRequest) -> torch.nn.Module:
        if _VIEW not in request.views:
            raise InputError(f"the data has no references for the view '{_VIEW}'. Check --dataset and --data.")
        self._network = Forecaster(self.options.hidden)
        return self._network

    def training_items(self, examples: Sequence[Example], request: TrainingRequest) -> list[Any]:
        items = []
        for example in examples:
            references = training_references(example, _VIEW)
            for extract, _ in training_extracts(example, request, self.options, [_VIEW]) if references else ():
                if pieces := pieces_of(extract, _VIEW):
                    phrases = describe(extract.paper, [piece.wording.text for piece in pieces])
                    items.append((_inputs(phrases), _shares(phrases, references)))
        return items

    def losses(self, items: Sequence[Any], request: TrainingRequest) -> dict[str, torch.Tensor]:
        logits = torch.cat([self._logits(inputs) for inputs, _ in items])
        shares = torch.from_numpy(np.concatenate([shares for _, shares in items])).to(logits)
        loss = torch.nn.functional.binary_cross_entropy_with_logits(logits, shares, reduction="sum")
        return {"forecast": loss / (100 * len(items))}


def _inputs(phrases: Phrases) -> tuple[np.ndarray, ...]:
    return phrases.features, phrases.hashes, phrases.members, phrases.uses


def _shares(phrases: Phrases, references: Sequence[str]) -> np.ndarray:
    """The share of the references that use each phrase at least 1, 2, ... times. In F1, short ones weigh more."""
    shares = np.zeros((len(phrases.rows), LEVELS))
    weights = [1 / (100 + len(words_of(reference))) for reference in references]
    for reference, weight in zip(references, weights, strict=True):
        for phrase, count in Counter(phrases_of(reference)).items():
            if phrase in phrases.rows:
                shares[phrases.rows[phrase], :count] += weight
    return (shares / sum(weights)).astype(np.float16)


def _slant(extract: Extract, pieces: Sequence[Piece]) -> np.ndarray:
    """A perspective favours sentences on its focus, and those that earlier ones left out."""
    earlier = [set(phrases_of(text)) for text in extract.earlier]
    factors = []
    for piece in pieces:
        own = set(phrases_of(piece.wording.text))
        uses = sum(len(own & each) > 0.6 * len(own) for each in earlier)
        factor = _REUSE**uses * (_STRESS if piece.sentence.index in extract.stressed else 1)
        factors.append(factor * (1 if piece.sentence.role == "abstract" else _BODY))
    return np.array(factors)
