"""A Longformer Encoder-Decoder and, with `two_step`, GUIR's network that extracts and abstracts at once.

Each sentence then gets a start token with global attention. A linear head scores those tokens, and the decoder attends
only to the best sentences.
"""

from collections.abc import Sequence
from typing import Any

import torch
from pydantic import Field

from toolkit.core import Overlap, TrainingPair
from toolkit.plugins.kit import SourceBuilder

from ._longformer import LongGenerator, LongOptions, Memory


class _MarkedSources(SourceBuilder):
    """Sources in which each sentence has a start token."""

    separator = "\n"

    def count(self, text: str) -> int:
        return super().count(text) + 1

    def encode(self, prompt: str, limit: int) -> list[int]:
        first, *others = prompt.split("\n")
        sentences = [self.tokenizer.encode(each).ids for each in (first, *(f" {other}" for other in others))]
        return [token for ids in sentences for token in ids[:-1]][: limit - 1] + sentences[0][-1:]


class Led(LongGenerator):
    class Options(LongOptions):
        two_step: bool = False
        kept_tokens: int = Field(3072, ge=8, description="of the sentences that the decoder attends to, with two_step")
        sentence_weight: float = Field(0.2, ge=0, description="of the sentence loss")

    options: Options
    learned = (*LongGenerator.learned, "two_step", "kept_tokens")

    def _bridge(self, hidden: int) -> torch.nn.Module:
        return torch.nn.Linear(hidden, 1) if self.options.two_step else super()._bridge(hidden)

    def source_builder(self, tokenizer: Any) -> SourceBuilder:
        return (_MarkedSources if self.options.two_step else SourceBuilder)(tokenizer, self.options, self.prompt)

    def _remember(self, ids: torch.Tensor, states: torch.Tensor, mask: torch.Tensor) -> Memory:
        if not self.options.two_step:
            return Memory(states, mask)
        model, kept, logits = self.decoder.model, [], []
        for row in range(len(ids)):
            tokens = states[row][mask[row]]
            starts = ids[row][mask[row]] == model.config.bos_token_id
            sentence = starts.cumsum(dim=0) - 1  # of each token
            logits.append(model.bridge(tokens[starts])[:, 0].float())
            ranking = logits[-1].argsort(descending=True, stable=True)
            fitting = int((sentence.bincount()[ranking].cumsum(dim=0) <= self.options.kept_tokens).sum())
            kept.append(tokens[torch.isin(sentence, ranking[: max(fitting, 1)])])
        padded = torch.nn.utils.rnn.pad_sequence(kept, batch_first=True)
        lengths = ids.new_tensor([len(each) for each in kept])
        return Memory(padded, torch.arange(padded.shape[1], device=ids.device) < lengths[:, None], logits)

    def _own_losses(self, pairs: Sequence[TrainingPair], memory: Memory) -> dict[str, torch.Tensor]:
        """The labels are the picks of a greedy ROUGE-1 + ROUGE-2 oracle."""
        if not self.options.two_step:
            return {}
        losses = []
        for pair, logits in zip(pairs, memory.extra, strict=True):
            labels = torch.zeros_like(logits)
            labels[Overlap(pair.source.split("\n")[: len(logits)], [pair.target]).greedy()] = 1
            losses.append(torch.nn.functional.binary_cross_entropy_with_logits(logits, labels))
        return {"sentences": self.options.sentence_weight * torch.stack(losses).mean()}
