"""A generator on a Hugging Face encoder-decoder. It joins the building of sources, decoding and training."""

import logging
from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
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
from ._grounding import edited_target
from ._lora import apply_weights, make_trainable, save_adapter
from ._mending import MendingOptions
from ._pairs import training_pairs
from ._sources import SourceBuilder, SourceOptions
from ._teaching import Learner, TeachingOptions

if TYPE_CHECKING:
    import torch

log = logging.getLogger("toolkit")

_MODEL_OPTION = "generator.model"
_LENGTH_STEP = 24  # tokens


class Seq2SeqOptions(MendingOptions, DecodingOptions, SourceOptions, TeachingOptions):
    """The options of `Seq2Seq`: those of its source, its decoding, its training and the steps that mend its text."""

    model: str = Field(
        "facebook/bart-base@aadd2ab0ae0c8268c7c9693540e9904811f36177", description="any Hugging Face encoder-decoder"
    )
    tokenizer: str | None = Field(None, description="another model to take the tokenizer from")


class Seq2Seq(Generator, Trainable):
    """A trainable generator on any Hugging Face encoder-decoder, with LoRA and every objective. Define `prompt`.

    A BART decodes in CTranslate2, and any other model in torch. `generate` returns what the model wrote.
    Once loaded it has `sources` and `decoders`, and in torch also `decoder` and `learner`.
    """

    Options: ClassVar[type[Seq2SeqOptions]] = Seq2SeqOptions
    options: Seq2SeqOptions
    learned: ClassVar[tuple[str, ...]] = (
        *("model", "lora_rank", "source_tokens", "source_words", "max_tokens", "min_tokens", "title"),
        *("third_person", "impersonal", "tokenizer", "beams", "min_share"),
        *("source_spread", "source_sentences", "no_repeat_ngram", "shortlist", "mending", "edited"),
    )
    formerly = MappingProxyType({"source_words": {}})
    decoders: dict[str, FastDecoder | TorchDecoder]  # by view
    _views_in_training: tuple[str, ...] = ()

    @abstractmethod
    def prompt(self, view: str, source: str) -> str:
        """What the encoder reads."""

    @property
    def views(self) -> Sequence[str] | None:
        return self.trained_views()

    @property
    def needs_scores(self) -> Sequence[str]:
        return self.options.apart

    @property
    def mending(self) -> Mapping[str, Mapping[str, Any]]:
        return self.options.steps()

    @property
    def papers_at_once(self) -> int:
        return max(super().papers_at_once, self.batch_size)

    @cached_property
    def batch_size(self) -> int:
        """How many sources are decoded at once."""
        return self.runtime.batch_size(self.options.batch_size) * min(self.options.batches, self.runtime.threads)

    def trained_views(self) -> tuple[str, ...]:
        """The views that it is being trained for, or else that its checkpoint was."""
        if not (self._views_in_training or self.needs_checkpoint or self.options.checkpoint):
            return ("summary", "contribution", "context")
        return self._views_in_training or tuple(self.checkpoint.record["views"])

    def fingerprint(self) -> str:
        return super().fingerprint() + self._stamp()

    def _stamp(self) -> str:
        return self.runtime.model_stamp(self.options.model, option=_MODEL_OPTION) + (self.options.tokenizer or "")

    def load(self) -> None:
        options = self.options
        is_bart = self.checked_config().get("model_type") == "bart"
        if is_bart and options.backend != "torch" and all((decoders := self.fast_decoders()).values()):
            self._use(decoders)
            return
        learnt = options.checkpoint and self.checkpoint.record.get("options", {}).get("shortlist")
        ignored = {"shortlist": options.shortlist and not learnt, "backend": options.backend not in ("auto", "torch")}
        for name in filter(ignored.get, ignored):
            log.warning("%s: the option '%s' is ignored, since this model decodes in torch.", self.name, name)
        model, tokenizer = self.trained_model()
        self._use_torch(self.runtime.for_inference(model), tokenizer)

    def _use(self, decoders: dict[str, Any]) -> None:
        self.decoders = decoders
        self.sources = self.source_builder(next(iter(decoders.values())).tokenizer)

    def source_builder(self, tokenizer: Any) -> SourceBuilder:
        """Override this to build sources in another way."""
        return SourceBuilder(tokenizer, self.options, self.prompt)

    def _use_torch(self, model: Any, tokenizer: Any) -> None:
        self.decoder = self.torch_decoder(model, tokenizer)
        self._use(dict.fromkeys(self.trained_views(), self.decoder))
        self.learner = self.learner_of(
            self.decoder, self.sources, self.options, replace(self.search(""), temperature=1)
        )

    def torch_decoder(self, model: Any, tokenizer: Any) -> TorchDecoder:
        """Override this to encode in another way."""
        return TorchDecoder(self.runtime, model, tokenizer)

    def learner_of(self, *parts: Any) -> Learner:
        """Override this to teach in another way. `parts` are the arguments of `Learner`."""
        return Learner(*parts)

    def fast_decoders(self) -> dict[str, FastDecoder | None]:
        """A decoder in CTranslate2 for each view, or None where torch has to stand in."""
        return dict.fromkeys(self.trained_views(), self.converted(self.trained_model))

    def converted(self, load: Callable[[], tuple[Any, Any]], variant: str = "") -> FastDecoder | None:
        """The model that `load` gives in CTranslate2. `variant` tells several models of one checkpoint apart."""
        key = self._stamp() + (self.checkpoint.digest if self.options.checkpoint else "") + variant
        return FastDecoder.of(self.runtime, key, load, self.options, self.runtime.batch_size(self.options.batch_size))

    def trained_model(self) -> tuple[Any, Any]:
        """The backbone with the checkpoint's weights, and its tokenizer."""
        model, tokenizer = self.backbone()
        if self.needs_checkpoint or self.options.checkpoint:
            apply_weights(model, self.checkpoint.tensors())
        return model, tokenizer

    def checked_config(self) -> dict[str, Any]:
        """The backbone's configuration, once the options are known to fit it."""
        config = self.runtime.model_config(self.options.model, option=_MODEL_OPTION)
        limit = config.get("max_position_embeddings")
        if limit and max(self.options.source_tokens, self.options.max_tokens + 2) > limit:
            raise ConfigError(f"the model takes {limit} tokens at most. Lower generator.source_tokens or max_tokens.")
        return config

    def backbone(self) -> tuple[Any, Any]:
        """The untrained model and its tokenizer. Override this to add modules to it."""
        model = self.runtime.load_model("AutoModelForSeq2SeqLM", self.options.model, option=_MODEL_OPTION)
        name, option = self.options.tokenizer, "generator.tokenizer"
        return model, self.runtime.load_tokenizer(name or self.options.model, option=option if name else _MODEL_OPTION)

    def source(self, extract: Extract, view: str) -> str:
        """The text that is summarized for a view."""
        return self.sources.text(extract, view)

    def search(self, view: str, count: int = 1) -> Search:
        """How to decode a view."""
        return self.options.search(view, self.options.max_tokens).for_count(count)

    def decode(self, sources: Sequence[dict[str, list[int]]], count: int) -> list[dict[str, Hypotheses]]:
        """For each paper, from its token ids by view to the hypotheses by view."""
        groups: dict[tuple[FastDecoder | TorchDecoder, Search], list[tuple[int, str]]] = {}
        for row, each in enumerate(sources):
            for view, ids in each.items():
                search = self._within(self.search(view, count), len(ids))
                groups.setdefault((self.decoders[view], search), []).append((row, view))
        found: dict[tuple[int, str], Hypotheses] = {}
        for (decoder, search), places in groups.items():
            size = len(places) if isinstance(decoder, FastDecoder) else self.batch_size  # it makes its own batches
            inputs = [sources[row][view] for row, view in places]
            decoded = map_batches(partial(decoder.decode, search=search), inputs, size=size, length=len)
            found.update(zip(places, decoded, strict=True))
        return [{view: found[row, view] for view in each} for row, each in enumerate(sources)]

    def _within(self, search: Search, source_tokens: int) -> Search:
        """In coarse steps, so that sources still share batches."""
        if not self.options.min_share:
            return search
        room = int(self.options.min_share * source_tokens) // _LENGTH_STEP * _LENGTH_STEP
        return replace(search, min_tokens=min(search.min_tokens, max(room, 8)))

    def _confirmed_edits(
        self, extracts: Sequence[Extract], sources: Sequence[dict[str, str]], request: Request
    ) -> list[dict[str, Hypotheses]]:
        """For each paper, the views in which the model would write just the edit that it was taught to make."""
        found: list[dict[str, Hypotheses]] = [{} for _ in extracts]
        options = self.options
        for view in request.views if options.drafting and not options.min_share else ():
            if view in options.edited and isinstance(decoder := self.decoders[view], FastDecoder):
                drafts = [
                    " " + edited_target("", own[view], extract.paper.title, reported=view == "summary")
                    for extract, own in zip(extracts, sources, strict=True)
                ]
                ids = [self.sources.ids(view, own[view]) for own in sources]
                confirmed = decoder.confirm(ids, drafts, self.search(view, request.candidates))
                for own, hypotheses in zip(found, confirmed, strict=True):
                    own.update({view: hypotheses} if hypotheses else {})
        return found

    def generate(self, extracts: Sequence[Extract], request: Request) -> list[Draft]:
        builder = self.sources
        sources = [{view: self.source(extract, view) for view in request.views} for extract in extracts]
        edits = self._confirmed_edits(extracts, sources, request)
        ids = [
            {view: builder.ids(view, source) for view, source in own.items() if view not in done}
            for own, done in zip(sources, edits, strict=True)
        ]
        drafts = []
        for extract, own, done, rest in zip(
            extracts, sources, edits, self.decode(ids, request.candidates), strict=True
        ):
            decoded = done | rest
            candidates = {
                view: [Candidate(builder.tokenizer.decode(tokens).strip(), score) for tokens, score in decoded[view]]
                for view in own
            }
            cut = any(builder.is_cut(view, source) for view, source in own.items())
            warning = f"A sentence was cut to the model's limit of {self.options.source_tokens} tokens."
            drafts.append(Draft(extract, candidates, (warning,) if cut else (), copying=self.options.grounded))
        return drafts

    def export(self, folder: Path, *, adapter: bool = False) -> None:
        if adapter:
            save_adapter(self.checkpoint, folder, self.options, "SEQ_2_SEQ_LM")
            return
        model, tokenizer = self.trained_model()
        self.save(model, tokenizer, folder, self.trained_views())

    def save(self, model: Any, tokenizer: Any, folder: Path, views: Sequence[str]) -> None:
        """Write a model for transformers, with our way of decoding, and a note on what to give it for these views."""
        config = self.torch_decoder(model, tokenizer).model.generation_config
        search = self.search(views[0])
        config.update(
            num_beams=search.beams, max_new_tokens=search.max_tokens, no_repeat_ngram_size=search.no_repeat_ngram
        )
        with self.runtime.quiet():
            model.save_pretrained(folder)
            tokenizer.save_pretrained(folder)
        prompts = "".join(f"- {view}: `{self.prompt(view, 'SOURCE')!r}`\n" for view in views)
        source = f"SOURCE is the paper's best sentences, in at most {self.options.source_tokens} tokens"
        note = (
            f"# `{self.name}`, for transformers\n\n{source}{', after its title' if self.options.title else ''}. "
            "The input is:\n\n"
        )
        (folder / "README.md").write_text(note + prompts, encoding="utf-8")

    def start_training(self, request: TrainingRequest) -> "torch.nn.Module":
        if not request.views:
            raise InputError("the data has no references to learn from. Check --dataset and --data.")
        self._views_in_training = request.views
        if self.checked_config().get("model_type") != "bart" and self.options.common_tokens:
            log.warning("%s: the option 'common_tokens' is ignored, since the model is no BART.", self.name)
        model, tokenizer = self.backbone()
        make_trainable(model, self.options, self.runtime)
        self._use_torch(model, tokenizer)
        return model

    def training_items(self, examples: Sequence[Example], request: TrainingRequest) -> list[Any]:
        return [pair for example in examples for pair in self.pairs(example, request)]

    def pairs(self, example: Example, request: TrainingRequest) -> list[TrainingPair]:
        """What is learnt from one example."""
        views, count = self.trained_views(), self.sources.count
        return training_pairs(
            example, request, self.options, source_of=self.source, count=count, views=views, scored=self.needs_scores
        )

    def item_length(self, item: Any) -> int:
        return len(item.source) + len(item.target)

    def losses(self, items: Sequence[Any], request: TrainingRequest) -> "dict[str, torch.Tensor]":
        return request.objective_losses(self, items)

    def score(self, pairs: Sequence[TrainingPair], *, logits: bool = False, hidden: bool = False) -> TokenScores:
        """See `TargetModel`."""
        return self.learner.score(pairs, logits=logits, hidden=hidden)

    def sample(self, pairs: Sequence[TrainingPair], count: int) -> list[list[str]]:
        """See `TargetModel`."""
        return self.learner.sample(pairs, count)
