"""MultiHead (Hayashi et al.): the views share an extract and all of the model but its last decoder layer."""

import copy
import itertools
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import torch

from toolkit.core import ConfigError, Example, Extract, TrainingPair, TrainingRequest, map_batches
from toolkit.plugins.kit import FastDecoder, Hypotheses, Learner, Seq2Seq, TorchDecoder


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
        return (*self.trained_views(), *self.options.apart)

    def prompt(self, view: str, source: str) -> str:
        return source

    def source(self, extract: Extract, view: str) -> str:
        return self.sources.text(extract, view, self.trained_views())

    def learner_of(self, *parts: Any) -> Learner:
        return _HeadLearner(*parts, choose=self._choose)

    def backbone(self) -> tuple[Any, Any]:
        model, tokenizer = super().backbone()
        layers = _decoder_layers(model)
        layers[-1] = Heads(layers[-1], len(self.trained_views()))
        return model, tokenizer

    def fast_decoders(self) -> dict[str, FastDecoder | None]:
        return {view: self.converted(partial(self._with_head, n), view) for n, view in enumerate(self.trained_views())}

    def _with_head(self, index: int) -> tuple[Any, Any]:
        model, tokenizer = self.trained_model()
        layers = _decoder_layers(model)
        layers[-1] = layers[-1].heads[index]
        return model, tokenizer

    def export(self, folder: Path, *, adapter: bool = False) -> None:
        """A folder for each view."""
        if adapter:
            raise ConfigError("PEFT has no form for the heads of mh. Export it without --adapter.")
        for index, view in enumerate(self.trained_views()):
            self.save(*self._with_head(index), folder / view, [view])

    def _choose(self, view: str) -> None:
        _decoder_layers(self.decoder.model)[-1].chosen = self.trained_views().index(view)

    def decode(self, sources: Sequence[dict[str, list[int]]], count: int) -> list[dict[str, Hypotheses]]:
        if not any(isinstance(decoder, TorchDecoder) for decoder in self.decoders.values()):
            return super().decode(sources, count)

        @torch.no_grad()
        def decode(batch: list[dict[str, list[int]]]) -> list[dict[str, Hypotheses]]:
            views = list(batch[0])
            states, mask = self.decoder.encode([each[views[0]] for each in batch])
            found = []
            for view in views:
                self._choose(view)
                found.append(self.decoder.search(states, mask, self.search(view, count)))
            return [dict(zip(views, row, strict=True)) for row in zip(*found, strict=True)]

        return map_batches(decode, sources, size=self.batch_size, length=lambda each: max(map(len, each.values())))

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
