"""A generator on a Hugging Face encoder-decoder: from extracts to sources, training pairs and whole sentences."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, ClassVar, Literal

from pydantic import Field, NonNegativeInt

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
    ends_sentence,
    map_batches,
)

from .._shared.wording.finishing import whole_sentences
from .._shared.wording.quoting import kept_apart, own_words, without_own_work
from .._shared.wording.voice import is_personal, is_reported, third_person
from ._decoding import FastDecoder, Hypotheses, Search, TorchDecoder
from ._lora import TuningOptions, apply_weights, make_trainable
from ._pairs import PairOptions, training_pairs

if TYPE_CHECKING:
    import torch

_MODEL_OPTION = "generator.model"
_FEWEST_WORDS = 80  # with less to read, a model makes things up


class Seq2SeqOptions(TuningOptions, PairOptions):
    model: str = Field(
        "facebook/bart-base@aadd2ab0ae0c8268c7c9693540e9904811f36177", description="any Hugging Face encoder-decoder"
    )
    source_tokens: int = Field(352, ge=32)
    min_tokens: dict[str, NonNegativeInt] = Field({}, description="by view, as in min_tokens.summary=80")
    title: bool = Field(True, description="put the title before the extract")
    third_person: tuple[str, ...] = Field((), description="views in which 'we' is rewritten as 'the authors'")
    impersonal: tuple[str, ...] = Field(
        (), description="views from which sentences about the authors' work are dropped"
    )
    apart: tuple[str, ...] = Field(
        (), description="views of which only the one that scores a sentence highest may use it"
    )
    beams: int = Field(2, gt=0)
    temperature: float = Field(0, ge=0, description="above 0, candidates are sampled in place of a beam search")
    length_penalty: float = 1.0
    repetition_penalty: float = Field(1.0, gt=0)
    no_repeat_ngram: int = Field(12, ge=0, description="in tokens; a low value mangles names that recur")
    batch_size: int = Field(8, gt=0, description="on a CPU; a GPU takes a multiple that fits its memory")
    batches: int = Field(1, gt=0, description="to decode side by side; more is faster on a corpus, slower on one paper")
    shortlist: bool = Field(
        False, description="write only common tokens and those of the batch's sources (CTranslate2)"
    )
    backend: Literal["auto", "ctranslate2-float32", "torch"] = Field("auto", description="auto: int8, for BART")


class Seq2Seq(Generator, Trainable):
    Options: ClassVar[type[Seq2SeqOptions]] = Seq2SeqOptions
    options: Seq2SeqOptions
    learned: ClassVar[tuple[str, ...]] = (
        "model",
        "lora_rank",
        "source_tokens",
        "max_tokens",
        "min_tokens",
        "title",
        "third_person",
        "impersonal",
    )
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
    def papers_at_once(self) -> int:
        return max(super().papers_at_once, self._batch_size)

    @cached_property
    def _batch_size(self) -> int:
        return self.runtime.batch_size(self.options.batch_size) * self.options.batches

    def _trained_views(self) -> tuple[str, ...]:
        return self._views_in_training or tuple(self.checkpoint.record["views"])

    def _ranked_by(self, view: str) -> Sequence[str]:
        """The views whose best sentences make up this view's source."""
        return (view,)

    def fingerprint(self) -> str:
        return super().fingerprint() + self.runtime.model_stamp(self.options.model, option=_MODEL_OPTION)

    def load(self) -> None:
        if self._checked_config().get("model_type") == "bart" and self.options.backend != "torch":
            self._use(self._fast_decoders())
        else:
            model, tokenizer = self._trained()
            self._use_torch(self.runtime.for_inference(model), tokenizer)

    def _use(self, decoders: dict[str, Any]) -> None:
        self._decoders = decoders
        self._tokenizer = next(iter(decoders.values())).tokenizer

    def _use_torch(self, model: Any, tokenizer: Any) -> None:
        self._torch = TorchDecoder(self.runtime, model, tokenizer)
        self._use(dict.fromkeys(self._trained_views(), self._torch))

    def _fast_decoders(self) -> dict[str, FastDecoder]:
        return dict.fromkeys(self._trained_views(), self._converted(self._trained))

    def _converted(self, load: Callable[[], tuple[Any, Any]], variant: str = "") -> FastDecoder:
        key = self.runtime.model_stamp(self.options.model, option=_MODEL_OPTION) + self.checkpoint.digest + variant
        options = self.options
        sizes = {"batch_size": self._batch_size // options.batches, "batches": options.batches}
        return FastDecoder(
            self.runtime, key, load, int8=options.backend == "auto", shortlist=options.shortlist, **sizes
        )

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

    def _count(self, text: str) -> int:
        return len(self._tokenizer.encode(" " + text, add_special_tokens=False))

    def _ids(self, text: str, limit: int) -> list[int]:
        ids: list[int] = self._tokenizer.encode(text).ids
        return ids if len(ids) <= limit else ids[: limit - 1] + ids[-1:]

    def _source(self, extract: Extract, view: str) -> str:
        title = " ".join(extract.paper.title.split()[:30]) if self.options.title else ""
        opening = [title if ends_sentence(title) else f"{title}."] if title else []
        budget = self.options.source_tokens - self._count(self.prompt(view, " ".join(opening))) - 3
        chosen = extract.select(self._ranked_by(view), budget=budget, count=self._count, distinct=True, whole=True)
        return self._joined([*opening, *(sentence.text for sentence in chosen)])

    def _joined(self, sentences: Sequence[str]) -> str:
        return " ".join(sentences)

    def _source_tokens(self, source: str, limit: int) -> list[int]:
        return self._ids(source, limit)

    def _search(self, view: str, count: int) -> Search:
        options = self.options
        return Search(
            beams=max(options.beams, count),
            count=count,
            min_tokens=min(options.min_tokens.get(view, 8), options.max_tokens),
            max_tokens=options.max_tokens,
            length_penalty=options.length_penalty,
            repetition_penalty=options.repetition_penalty,
            no_repeat_ngram=options.no_repeat_ngram,
            temperature=options.temperature,
        )

    def _decode(self, sources: Sequence[dict[str, list[int]]], count: int) -> list[dict[str, Hypotheses]]:
        """For each paper, from its token ids by view to the hypotheses by view."""
        results: list[dict[str, Hypotheses]] = [{} for _ in sources]
        for view, decoder in self._decoders.items():
            wanted = [index for index, each in enumerate(sources) if view in each]
            decode = partial(decoder.decode, search=self._search(view, count))
            found = map_batches(decode, [sources[i][view] for i in wanted], size=self._batch_size, length=len)
            for index, hypotheses in zip(wanted, found, strict=True):
                results[index][view] = hypotheses
        return results

    def _narrowed(self, extract: Extract) -> Extract:
        for view in extract.scores.keys() & self.options.impersonal:
            extract = without_own_work(extract, view)
        return kept_apart(extract, self.options.apart)

    def generate(self, extracts: Sequence[Extract], request: Request) -> list[Draft]:
        limit = self.options.source_tokens
        extracts = [self._narrowed(extract) for extract in extracts]
        prompts = [{view: self.prompt(view, self._source(each, view)) for view in request.views} for each in extracts]
        sources = [
            {
                view: self._source_tokens(prompt, limit)
                for view, prompt in by_view.items()
                if len(prompt.split()) >= _FEWEST_WORDS or extract.paper.word_count >= 2 * _FEWEST_WORDS
            }
            for extract, by_view in zip(extracts, prompts, strict=True)
        ]
        drafts = []
        for extract, by_view, decoded in zip(extracts, prompts, self._decode(sources, request.candidates), strict=True):
            candidates, warnings = {}, []
            for view, prompt in by_view.items():
                if self._count(prompt.replace("\n", " ")) > limit:
                    warnings.append(f"A sentence was cut to the model's limit of {limit} tokens.")
                texts = [(self._tokenizer.decode(ids), score) for ids, score in decoded.get(view, ())]
                found = [Candidate(kept, score) for text, score in texts if (kept := self._finished(text, view))]
                if not found:
                    why = "The model finished no fitting sentence" if texts else "There is too little to rewrite"
                    warnings.append(f"{why} for the {view}, so the paper's own words are given.")
                    found = [Candidate(" ".join(own_words(extract, view)))]
                candidates[view] = found
            drafts.append(Draft(extract, candidates, tuple(warnings)))
        return drafts

    def _finished(self, text: str, view: str) -> str:
        sentences = whole_sentences(text)
        if view in self.options.impersonal:
            sentences = [sentence for sentence in sentences if not is_personal(sentence)]
        reported = view in self.options.third_person or any(map(is_reported, sentences))
        return " ".join(map(third_person, sentences) if reported else sentences)

    def start_training(self, request: TrainingRequest) -> "torch.nn.Module":
        if not request.views:
            raise InputError("the data has no references to learn from. Check --dataset and --data.")
        self._views_in_training = request.views
        self._checked_config()
        model, tokenizer = self._backbone()
        make_trainable(model, self.options, self.runtime)
        self._use_torch(model, tokenizer)
        return model

    def training_items(self, examples: Sequence[Example], request: TrainingRequest) -> list[Any]:
        return [pair for example in examples for pair in self._pairs(example, request)]

    def _pairs(self, example: Example, request: TrainingRequest) -> list[TrainingPair]:
        views = self._trained_views()
        return training_pairs(example, request, self.options, source_of=self._source, count=self._count, views=views)

    def item_length(self, item: Any) -> int:
        return len(item.target)

    def losses(self, items: Sequence[Any], request: TrainingRequest) -> "dict[str, torch.Tensor]":
        return request.objective_losses(self, items)

    def _source_ids(self, pair: TrainingPair) -> list[int]:
        limit = min(self.options.source_tokens, pair.source_tokens or self.options.source_tokens)
        return self._source_tokens(self.prompt(pair.view, pair.source), limit)

    def _encoded(self, pairs: Sequence[TrainingPair]) -> tuple[Any, Any]:
        """The encoder's states and their mask. Pairs with one source share its pass."""
        sources = [tuple(self._source_ids(pair)) for pair in pairs]
        distinct = list(dict.fromkeys(sources))
        which = [distinct.index(source) for source in sources]
        states, mask = self._torch.encode([list(source) for source in distinct])
        return states[which], mask[which]

    def score(self, pairs: Sequence[TrainingPair], *, logits: bool = False, hidden: bool = False) -> TokenScores:
        import torch

        states, source_mask = self._encoded(pairs)
        targets, mask = self._torch.padded([self._ids(pair.target, self.options.max_tokens) for pair in pairs])
        scores, last = self._decoder_pass([pair.view for pair in pairs], states, source_mask, targets)
        losses = torch.nn.functional.cross_entropy(scores.flatten(0, 1), targets.flatten(), reduction="none")
        return TokenScores(
            log_probs=-losses.view_as(targets),
            mask=mask,
            logits=scores if logits else None,
            hidden=last if hidden else None,
        )

    def _decoder_pass(self, views: Sequence[str], states: Any, source_mask: Any, targets: Any) -> tuple[Any, Any]:
        return self._torch.teach(states, source_mask, targets)

    def sample(self, pairs: Sequence[TrainingPair], count: int) -> list[list[str]]:
        search = replace(self._search("", count), temperature=1)
        sampled = self._torch.decode(list(map(self._source_ids, pairs)), search)
        return [[self._tokenizer.decode(ids).strip() for ids, _ in row] for row in sampled]
