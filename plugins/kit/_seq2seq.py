"""A generator on a Hugging Face encoder-decoder. It joins the building of sources, decoding and training."""

import logging
from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, ClassVar

from pydantic import Field

from toolkit.core import (
    Candidate,
    ConfigError,
    Draft,
    Example,
    Extract,
    Generator,
    InputError,
    Request,
    TokenScores,
    Trainable,
    TrainingPair,
    TrainingRequest,
    map_batches,
)

from ._decoding import DecodingOptions, FastDecoder, Hypotheses, Search, TorchDecoder
from ._lora import apply_weights, make_trainable
from ._mending import MendingOptions
from ._pairs import training_pairs
from ._sources import SourceBuilder, SourceOptions
from ._teaching import Learner, TeachingOptions

if TYPE_CHECKING:
    import torch

log = logging.getLogger("toolkit")

_MODEL_OPTION = "generator.model"


class Seq2SeqOptions(MendingOptions, DecodingOptions, SourceOptions, TeachingOptions):
    """The options of `Seq2Seq`: those of its source, its decoding, its training and the steps that mend its text."""

    model: str = Field(
        "facebook/bart-base@aadd2ab0ae0c8268c7c9693540e9904811f36177", description="any Hugging Face encoder-decoder"
    )


class Seq2Seq(Generator, Trainable):
    """A trainable generator on any Hugging Face encoder-decoder, with LoRA and every objective. Define `prompt`.

    A BART decodes in CTranslate2, and any other model in torch. `generate` returns what the model wrote.
    """

    Options: ClassVar[type[Seq2SeqOptions]] = Seq2SeqOptions
    options: Seq2SeqOptions
    learned: ClassVar[tuple[str, ...]] = (
        *("model", "lora_rank", "source_tokens", "source_words", "max_tokens", "min_tokens", "title"),
        *("third_person", "impersonal"),
    )
    formerly = MappingProxyType({"source_words": {}})
    _decoders: dict[str, FastDecoder | TorchDecoder]  # by view
    _views_in_training: tuple[str, ...] = ()

    @abstractmethod
    def prompt(self, view: str, source: str) -> str:
        """What the encoder reads."""

    @property
    def views(self) -> Sequence[str] | None:
        return self._trained_views()

    @property
    def needs_scores(self) -> Sequence[str]:
        return self.options.apart

    @property
    def mending(self) -> Mapping[str, Mapping[str, Any]]:
        return self.options.steps()

    @property
    def papers_at_once(self) -> int:
        return max(super().papers_at_once, self._batch_size)

    @cached_property
    def _batch_size(self) -> int:
        return self.runtime.batch_size(self.options.batch_size) * self.options.batches

    def _trained_views(self) -> tuple[str, ...]:
        return self._views_in_training or tuple(self.checkpoint.record["views"])

    def fingerprint(self) -> str:
        return super().fingerprint() + self.runtime.model_stamp(self.options.model, option=_MODEL_OPTION)

    def load(self) -> None:
        options = self.options
        is_bart = self._checked_config().get("model_type") == "bart"
        if is_bart and options.backend != "torch":
            self._use(self._fast_decoders())
            return
        ignored = {"shortlist": options.shortlist, "backend": options.backend not in ("auto", "torch")}
        for name in filter(ignored.get, ignored):
            log.warning("%s: the option '%s' is ignored, since this model decodes in torch.", self.name, name)
        model, tokenizer = self._trained()
        self._use_torch(self.runtime.for_inference(model), tokenizer)

    def _use(self, decoders: dict[str, Any]) -> None:
        self._decoders = decoders
        self._sources = self._source_builder(next(iter(decoders.values())).tokenizer)

    def _source_builder(self, tokenizer: Any) -> SourceBuilder:
        return SourceBuilder(tokenizer, self.options, self.prompt)

    def _use_torch(self, model: Any, tokenizer: Any) -> None:
        self._torch = self._torch_decoder(model, tokenizer)
        self._use(dict.fromkeys(self._trained_views(), self._torch))
        self._learner = self._learner_of(
            self._torch, self._sources, self.options, replace(self._search(""), temperature=1)
        )

    def _torch_decoder(self, model: Any, tokenizer: Any) -> TorchDecoder:
        return TorchDecoder(self.runtime, model, tokenizer)

    def _learner_of(self, *parts: Any) -> Learner:
        return Learner(*parts)

    def _fast_decoders(self) -> dict[str, FastDecoder]:
        return dict.fromkeys(self._trained_views(), self._converted(self._trained))

    def _converted(self, load: Callable[[], tuple[Any, Any]], variant: str = "") -> FastDecoder:
        key = self.runtime.model_stamp(self.options.model, option=_MODEL_OPTION) + self.checkpoint.digest + variant
        return FastDecoder(self.runtime, key, load, self.options, self._batch_size // self.options.batches)

    def _trained(self) -> tuple[Any, Any]:
        model, tokenizer = self._backbone()
        apply_weights(model, self.checkpoint.tensors())
        return model, tokenizer

    def _checked_config(self) -> dict[str, Any]:
        config = self.runtime.model_config(self.options.model, option=_MODEL_OPTION)
        limit = config.get("max_position_embeddings")
        if limit and max(self.options.source_tokens, self.options.max_tokens + 2) > limit:
            raise ConfigError(f"the model takes {limit} tokens at most. Lower generator.source_tokens or max_tokens.")
        return config

    def _backbone(self) -> tuple[Any, Any]:
        model = self.runtime.load_model("AutoModelForSeq2SeqLM", self.options.model, option=_MODEL_OPTION)
        return model, self.runtime.load_tokenizer(self.options.model, option=_MODEL_OPTION)

    def _source(self, extract: Extract, view: str) -> str:
        return self._sources.text(extract, view)

    def _search(self, view: str, count: int = 1) -> Search:
        return self.options.search(view, self.options.max_tokens).for_count(count)

    def _decode(self, sources: Sequence[dict[str, list[int]]], count: int) -> list[dict[str, Hypotheses]]:
        """For each paper, from its token ids by view to the hypotheses by view."""
        results: list[dict[str, Hypotheses]] = [{} for _ in sources]
        for view in sources[0] if sources else ():
            decode = partial(self._decoders[view].decode, search=self._search(view, count))
            found = map_batches(decode, [each[view] for each in sources], size=self._batch_size, length=len)
            for result, hypotheses in zip(results, found, strict=True):
                result[view] = hypotheses
        return results

    def generate(self, extracts: Sequence[Extract], request: Request) -> list[Draft]:
        builder = self._sources
        sources = [{view: self._source(extract, view) for view in request.views} for extract in extracts]
        ids = [{view: builder.ids(view, source) for view, source in each.items()} for each in sources]
        drafts = []
        for extract, own, decoded in zip(extracts, sources, self._decode(ids, request.candidates), strict=True):
            candidates = {
                view: [Candidate(builder.tokenizer.decode(tokens).strip(), score) for tokens, score in hypotheses]
                for view, hypotheses in decoded.items()
            }
            cut = any(builder.is_cut(view, source) for view, source in own.items())
            warning = f"A sentence was cut to the model's limit of {self.options.source_tokens} tokens."
            drafts.append(Draft(extract, candidates, (warning,) if cut else ()))
        return drafts

    def start_training(self, request: TrainingRequest) -> "torch.nn.Module":
        if not request.views:
            raise InputError("the data has no references to learn from. Check --dataset and --data.")
        self._views_in_training = request.views
        if self._checked_config().get("model_type") != "bart" and self.options.common_tokens:
            log.warning("%s: the option 'common_tokens' is ignored, since the model is no BART.", self.name)
        model, tokenizer = self._backbone()
        make_trainable(model, self.options, self.runtime)
        self._use_torch(model, tokenizer)
        return model

    def training_items(self, examples: Sequence[Example], request: TrainingRequest) -> list[Any]:
        return [pair for example in examples for pair in self._pairs(example, request)]

    def _pairs(self, example: Example, request: TrainingRequest) -> list[TrainingPair]:
        views, count = self._trained_views(), self._sources.count
        return training_pairs(example, request, self.options, source_of=self._source, count=count, views=views)

    def item_length(self, item: Any) -> int:
        return len(item.source) + len(item.target)

    def losses(self, items: Sequence[Any], request: TrainingRequest) -> "dict[str, torch.Tensor]":
        return request.objective_losses(self, items)

    def score(self, pairs: Sequence[TrainingPair], *, logits: bool = False, hidden: bool = False) -> TokenScores:
        """See `TargetModel`."""
        return self._learner.score(pairs, logits=logits, hidden=hidden)

    def sample(self, pairs: Sequence[TrainingPair], count: int) -> list[list[str]]:
        """See `TargetModel`."""
        return self._learner.sample(pairs, count)
