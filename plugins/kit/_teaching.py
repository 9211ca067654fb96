"""An encoder-decoder in training, as objectives see it."""

from collections.abc import Sequence
from typing import Any

from pydantic import Field

from toolkit.core import TokenScores, TrainingPair

from ._decoding import Search, TorchDecoder
from ._lora import TuningOptions
from ._pairs import PairOptions
from ._sources import SourceBuilder, token_ids


class TeachingOptions(TuningOptions, PairOptions):
    """How a `Seq2Seq` is trained."""

    common_tokens: int | None = Field(
        None,
        gt=0,
        description="train a BART on a softmax over so many common tokens and a batch's own; end with a run without it",
    )


class Learner:
    """The `TargetModel` of an encoder-decoder. `sampling` is how it writes the texts that an objective asks for."""

    def __init__(
        self, decoder: TorchDecoder, sources: SourceBuilder, options: TeachingOptions, sampling: Search
    ) -> None:
        self.decoder, self._sources, self._options, self._sampling = decoder, sources, options, sampling

    def source_ids(self, pairs: Sequence[TrainingPair]) -> list[list[int]]:
        return [self._sources.ids(pair.view, pair.source, pair.source_tokens) for pair in pairs]

    def encoded(self, pairs: Sequence[TrainingPair]) -> tuple[Any, Any]:
        """The encoder's states and their mask. Pairs with one source share its pass."""
        sources = list(map(tuple, self.source_ids(pairs)))
        distinct = list(dict.fromkeys(sources))
        which = [distinct.index(source) for source in sources]
        states, mask = self.decoder.encode([list(source) for source in distinct])
        return states[which], mask[which]

    def decoded(self, views: Sequence[str], states: Any, mask: Any, targets: Any, vocabulary: Any) -> tuple[Any, Any]:
        """The logits and the last hidden states for each token of the targets."""
        return self.decoder.teach(states, mask, targets, vocabulary)

    def score(self, pairs: Sequence[TrainingPair], *, logits: bool = False, hidden: bool = False) -> TokenScores:
        import torch

        states, source_mask = self.encoded(pairs)
        targets, mask = self.decoder.padded([self._target_ids(pair) for pair in pairs])
        vocabulary = None if logits else self._vocabulary(pairs, targets)
        scores, last = self.decoded([pair.view for pair in pairs], states, source_mask, targets, vocabulary)
        truth = targets if vocabulary is None else torch.searchsorted(vocabulary, targets)
        losses = torch.nn.functional.cross_entropy(scores.flatten(0, 1), truth.flatten(), reduction="none")
        return TokenScores(
            log_probs=-losses.view_as(targets),
            mask=mask,
            logits=scores if logits else None,
            hidden=last if hidden else None,
        )

    def sample(self, pairs: Sequence[TrainingPair], count: int) -> list[list[str]]:
        sampled = self.decoder.decode(self.source_ids(pairs), self._sampling.for_count(count))
        return [[self.decoder.tokenizer.decode(ids).strip() for ids, _ in row] for row in sampled]

    def _target_ids(self, pair: TrainingPair) -> list[int]:
        """An edit starts with a space. Its first word then has the tokens that it has in the source, and is copied."""
        space = " " if pair.view in self._options.edited else ""
        return token_ids(self.decoder.tokenizer, space + pair.target, self._options.max_tokens)

    def _vocabulary(self, pairs: Sequence[TrainingPair], targets: Any) -> Any:
        """The sorted ids of the tokens that are scored, or None for all. BART numbers them from the most frequent."""
        config = self.decoder.model.config
        if not self._options.common_tokens or config.model_type != "bart":
            return None
        common = range(min(self._options.common_tokens, config.vocab_size))
        own = (token for row in (*self.source_ids(pairs), *targets.tolist()) for token in row)
        return targets.new_tensor(sorted({*common, *own}))
