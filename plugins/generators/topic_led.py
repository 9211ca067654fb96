"""GUIR's topic-aware LED: a neural topic model is trained with the summarizer, and gates its encoder's states.

With t the topic vector, a state h becomes g * h + (1 - g) * W t, where g = sigmoid(W' [h; t]).
"""

import zlib
from collections.abc import Sequence

import torch
from pydantic import Field
from torch import nn
from torch.nn import functional

from toolkit.core import TrainingPair, content_terms

from ._longformer import LongGenerator, LongOptions, Memory

_INNER = 100
_DROPOUT = 0.2


class TopicGate(nn.Module):
    """ProdLDA over a bag of words joined with the encoder's document vector, and the gate."""

    def __init__(self, hidden: int, words: int, topics: int) -> None:
        super().__init__()
        self.first, self.second = nn.Linear(words + hidden, _INNER), nn.Linear(_INNER, _INNER)
        self.posterior = nn.Linear(_INNER, 2 * topics)
        self.words = nn.Linear(topics, words)
        self.table = nn.Linear(topics, hidden, bias=False)
        self.project = nn.Linear(hidden, hidden)
        self.gate = nn.Linear(2 * hidden, hidden)
        nn.init.zeros_(self.gate.weight)
        nn.init.constant_(self.gate.bias, 3)  # nearly open, so that training starts close to the pretrained model

    def forward(self, states: torch.Tensor, bags: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """The gated states, and each source's KL divergence plus reconstruction loss, for one word of its bag."""
        inner = functional.softplus(self.first(torch.cat([bags.log1p().to(states), states[:, 0]], dim=1)))
        inner = functional.dropout(functional.softplus(self.second(inner)), _DROPOUT, self.training)
        mean, log_variance = self.posterior(inner).float().chunk(2, dim=1)
        noise = torch.randn_like(mean) * (log_variance / 2).exp() if self.training else 0
        mixture = (mean + noise).softmax(dim=1)  # (sources, topics)
        divergence = (log_variance.exp() + mean**2 - 1 - log_variance).sum(dim=1) / 2
        reconstruction = -(bags * self.words(mixture.to(states)).float().log_softmax(dim=1)).sum(dim=1)
        topic = self.table(mixture.to(states))[:, None].expand_as(states)
        gate = self.gate(torch.cat([states, topic], dim=2)).sigmoid()
        gated = gate * states + (1 - gate) * self.project(topic[:, :1])
        return gated, (divergence + reconstruction) / bags.sum(dim=1).clamp(min=1)


class TopicLed(LongGenerator):
    class Options(LongOptions):
        topics: int = Field(100, gt=1)
        words: int = Field(3000, gt=1, description="the size of the bag, into which stems are hashed")
        topic_weight: float = Field(0.1, ge=0, description="of the topic model's loss")

    options: Options
    learned = (*LongGenerator.learned, "topics", "words")

    def _bridge(self, hidden: int) -> nn.Module:
        return TopicGate(hidden, self.options.words, self.options.topics)

    def _remember(self, ids: torch.Tensor, states: torch.Tensor, mask: torch.Tensor) -> Memory:
        bags = torch.zeros(len(ids), self.options.words)
        for bag, text in zip(bags, self.decoder.tokenizer.decode_batch(ids.tolist()), strict=True):
            stems = [zlib.crc32(term.encode()) % len(bag) for term in content_terms(text)]
            bag += torch.tensor(stems, dtype=torch.long).bincount(minlength=len(bag))
        gated, losses = self.decoder.model.bridge(states, bags.to(states.device))
        return Memory(gated, mask, losses.unbind())

    def _own_losses(self, pairs: Sequence[TrainingPair], memory: Memory) -> dict[str, torch.Tensor]:
        return {"topics": self.options.topic_weight * torch.stack(list(memory.extra)).mean()}
