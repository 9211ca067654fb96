"""MultiHead (Hayashi et al.): the views share an extract and all of the model but its last decoder layer."""

import copy
import itertools
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import torch

from toolkit.core import ConfigError, Example, Extract, TrainingPair, TrainingRequest, map_batches

from ..kit._decoding import FastDecoder, Hypotheses, TorchDecoder
from ..kit._seq2seq import Seq2Seq
from ..kit._teaching import Learner


class Heads(torch.nn.Module):
    """Stands in for the last decoder layer, with a copy of it for each view."""

    def __init__(self, layer: torch.nn.Module, count: int) -> None:
        super().__init__()
        self.heads = torch.nn.ModuleList(copy.deepcopy(layer) for _ in range(count))
        self.chosen = 0

    def forward(self, *arguments: Any, **options: Any) -> Any:
        return self.heads[self.chosen](*arguments, **options)


def _decoder_layers(model: Any) -> Any:
    decoder = model.get_decoder()
    if not (layers := getattr(decoder, "layers", None) or getattr(decoder, "block", None)):
        raise ConfigError(f"mh cannot find the decoder layers of a {type(model).__name__}. Check generator.model.")
    return layers


class _HeadLearner(Learner):
    """Passes each pair through its view's head, which `choose` puts in place."""

    def __init__(self, *parts: Any, choose: Callable[[str], None]) -> None:
        super().__init__(*parts)
        self._choose = choose

    def decoded(self, views: Sequence[str], states: Any, mask: Any, targets: Any, vocabulary: Any) -> tuple[Any, Any]:
        order, outputs = [], []
        for view in dict.fromkeys(views):
            rows = [index for index, each in enumerate(views) if each == view]
            self._choose(view)
            outputs.append(self.decoder.teach(states[rows], mask[rows], targets[rows], vocabulary))
            order += rows
        logits, hidden = (torch.cat(parts)[torch.tensor(order).argsort()] for parts in zip(*outputs, strict=True))
        return logits, hidden

    def sample(self, pairs: Sequence[TrainingPair], count: int) -> list[list[str]]:
        texts = []
        for view, group in itertools.groupby(pairs, key=lambda pair: pair.view):
            self._choose(view)
            texts += super().sample(list(group), count)
        return texts


class MultiHead(Seq2Seq):
    """A head for each view. CTranslate2 gets a model for each; in torch, the encoder runs once for all."""

    @property
    def needs_scores(self) -> Sequence[str]:
        return (*self._trained_views(), *self.options.apart)

    def prompt(self, view: str, source: str) -> str:
        return source

    def _source(self, extract: Extract, view: str) -> str:
        return self._sources.text(extract, view, self._trained_views())

    def _learner_of(self, *parts: Any) -> Learner:
        return _HeadLearner(*parts, choose=self._choose)

    def _backbone(self) -> tuple[Any, Any]:
        model, tokenizer = super()._backbone()
        layers = _decoder_layers(model)
        layers[-1] = Heads(layers[-1], len(self._trained_views()))
        return model, tokenizer

    def _fast_decoders(self) -> dict[str, FastDecoder]:
        def with_head(index: int) -> tuple[Any, Any]:
            model, tokenizer = self._trained()
            layers = _decoder_layers(model)
            layers[-1] = layers[-1].heads[index]
            return model, tokenizer

        return {view: self._converted(partial(with_head, n), view) for n, view in enumerate(self._trained_views())}

    def _choose(self, view: str) -> None:
        _decoder_layers(self._torch.model)[-1].chosen = self._trained_views().index(view)

    def _decode(self, sources: Sequence[dict[str, list[int]]], count: int) -> list[dict[str, Hypotheses]]:
        if not any(isinstance(decoder, TorchDecoder) for decoder in self._decoders.values()):
            return super()._decode(sources, count)

        @torch.no_grad()
        def decode(batch: list[dict[str, list[int]]]) -> list[dict[str, Hypotheses]]:
            views = list(batch[0])
            states, mask = self._torch.encode([each[views[0]] for each in batch])
            found = []
            for view in views:
                self._choose(view)
                found.append(self._torch.search(states, mask, self._search(view, count)))
            return [dict(zip(views, row, strict=True)) for row in zip(*found, strict=True)]

        return map_batches(decode, sources, size=self._batch_size, length=lambda each: max(map(len, each.values())))

    def training_items(self, examples: Sequence[Example], request: TrainingRequest) -> list[list[TrainingPair]]:
        """An item is the pairs that share a source."""
        pairs = super().training_items(examples, request)
        return [list(group) for _, group in itertools.groupby(pairs, key=lambda pair: pair.source)]

    def item_length(self, item: list[TrainingPair]) -> int:
        return max(len(pair.target) for pair in item)

    def losses(self, items: Sequence[list[TrainingPair]], request: TrainingRequest) -> dict[str, torch.Tensor]:
        """The mean over the views. A view that a paper has no target for adds nothing."""
        pairs = [pair for item in items for pair in item]
        share = len(pairs) / (len(items) * len(request.views))
        return {name: share * loss for name, loss in request.objective_losses(self, pairs).items()}
