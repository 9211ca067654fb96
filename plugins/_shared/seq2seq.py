"""A generator on a Hugging Face encoder-decoder: from extracts to sources, training pairs and whole sentences."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, Literal

from pydantic import Field, NonNegativeInt

from toolkit.core import (
    Candidate,
    ConfigError,
    Draft,
    Example,
    Extract,
    Generator,
    Request,
    TokenScores,
    Trainable,
    TrainingPair,
    TrainingRequest,
    ends_sentence,
    map_batches,
    progress,
    split_sentences,
)

from .adapters import TuningOptions, apply_weights, make_trainable
from .decoding import FastDecoder, Search, TorchDecoder
from .quoting import own_words
from .supervision import AbstractOptions, training_papers, training_references
from .support import repeats
from .targets import fit_target, typical_first
from .voice import is_personal, third_person

if TYPE_CHECKING:
    import torch

_MODEL_OPTION = "generator.model"
_FEWEST_WORDS = 80  # with less to read, a model makes things up


class Seq2SeqOptions(TuningOptions, AbstractOptions):
    model: str = Field(
        "facebook/bart-base@aadd2ab0ae0c8268c7c9693540e9904811f36177", description="any Hugging Face encoder-decoder"
    )
    source_tokens: int = Field(352, ge=32)
    max_tokens: int = Field(200, ge=8)
    min_tokens: dict[str, NonNegativeInt] = Field({}, description="by view, as in min_tokens.summary=80")
    title: bool = Field(True, description="put the title before the extract")
    third_person: tuple[str, ...] = Field((), description="views in which 'we' is rewritten as 'the authors'")
    impersonal: tuple[str, ...] = Field(
        (), description="views from which sentences about the authors' work are dropped"
    )
    references: int = Field(1, gt=0, description="how many of a view's references to train on, the most typical first")
    grounded: bool = Field(True, description="do not train on sentences with numbers that the extract lacks")
    beams: int = Field(2, gt=0)
    length_penalty: float = 1.0
    repetition_penalty: float = Field(1.0, gt=0)
    no_repeat_ngram: int = Field(12, ge=0, description="in tokens; a low value mangles names that recur")
    batch_size: int = Field(8, gt=0)
    backend: Literal["auto", "ctranslate2-float32", "torch"] = Field("auto", description="auto: int8, for BART")


class Seq2Seq(Generator, Trainable):
    Options = Seq2SeqOptions
    options: Seq2SeqOptions
    learned = ("model", "lora_rank", "source_tokens", "max_tokens", "min_tokens", "title", "third_person", "impersonal")
    _decoder: FastDecoder | TorchDecoder

    @abstractmethod
    def prompt(self, view: str, source: str) -> str:
        """What the encoder reads."""

    @property
    def views(self) -> Sequence[str]:
        return tuple(self.checkpoint.record["views"])

    def fingerprint(self) -> str:
        return super().fingerprint() + self.runtime.model_stamp(self.options.model, option=_MODEL_OPTION)

    def load(self) -> None:
        def trained() -> tuple[Any, Any]:
            model, tokenizer = self._backbone()
            apply_weights(model, self.checkpoint.tensors())
            return model, tokenizer

        if self._checked_config().get("model_type") == "bart" and self.options.backend != "torch":
            key = self.runtime.model_stamp(self.options.model, option=_MODEL_OPTION) + self.checkpoint.digest
            self._decoder = FastDecoder(self.runtime, key, trained, int8=self.options.backend == "auto")
        else:
            model, tokenizer = trained()
            self._decoder = TorchDecoder(self.runtime, model.to(self.runtime.torch_device()), tokenizer)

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
        return len(self._decoder.tokenizer.encode(" " + text, add_special_tokens=False))

    def _ids(self, text: str, limit: int) -> list[int]:
        ids: list[int] = self._decoder.tokenizer.encode(text).ids
        return ids if len(ids) <= limit else ids[: limit - 1] + ids[-1:]

    def _source(self, extract: Extract, view: str) -> str:
        title = " ".join(extract.paper.title.split()[:30]) if self.options.title else ""
        opening = [title if ends_sentence(title) else f"{title}."] if title else []
        budget = self.options.source_tokens - self._count(self.prompt(view, " ".join(opening))) - 3
        chosen = extract.select(view, budget=budget, count=self._count, distinct=True, whole=True)
        return " ".join([*opening, *(sentence.text for sentence in chosen)])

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
        )

    def generate(self, extracts: Sequence[Extract], request: Request) -> list[Draft]:
        candidates: list[dict[str, list[Candidate]]] = [{} for _ in extracts]
        warnings: list[list[str]] = [[] for _ in extracts]
        limit = self.options.source_tokens
        for view in request.views:
            search = self._search(view, request.candidates)
            sources: dict[int, list[int]] = {}
            for index, extract in enumerate(extracts):
                prompt = self.prompt(view, self._source(extract, view))
                if self._count(prompt) > limit:
                    warnings[index].append(f"A sentence was cut to the model's limit of {limit} tokens.")
                if len(prompt.split()) >= _FEWEST_WORDS or extract.paper.word_count >= 2 * _FEWEST_WORDS:
                    sources[index] = self._ids(prompt, limit)
            decode = partial(self._decoder.decode, search=search)
            decoded = map_batches(decode, list(sources.values()), size=self.options.batch_size, length=len)
            written = dict(zip(sources, decoded, strict=True))
            for index, extract in enumerate(extracts):
                texts = [(self._decoder.tokenizer.decode(ids), score) for ids, score in written.get(index, ())]
                found = [Candidate(kept, score) for text, score in texts if (kept := self._finished(text, view))]
                if not found:
                    why = "The model finished no fitting sentence" if texts else "There is too little to rewrite"
                    warnings[index].append(f"{why} for the {view}, so the paper's own words are given.")
                    quotes = own_words(extract, view, impersonal=view in self.options.impersonal)
                    found = [Candidate(" ".join(quotes))]
                candidates[index][view] = found
        return [Draft(e, found, tuple(notes)) for e, found, notes in zip(extracts, candidates, warnings, strict=True)]

    def _finished(self, text: str, view: str) -> str:
        sentences = whole_sentences(text)
        if view in self.options.impersonal:
            sentences = [sentence for sentence in sentences if not is_personal(sentence)]
        return " ".join(map(third_person, sentences) if view in self.options.third_person else sentences)

    def start_training(self, request: TrainingRequest) -> "torch.nn.Module":
        self._checked_config()
        model, tokenizer = self._backbone()
        make_trainable(model, self.options, self.runtime)
        self._decoder = self._torch = TorchDecoder(self.runtime, model, tokenizer)
        return model

    def training_items(self, examples: Sequence[Example], request: TrainingRequest) -> list[TrainingPair]:
        assert request.extractor
        pairs = []
        for example in progress(examples, "Extracting"):
            for paper, views in training_papers(example, request.views, self.options, request.seed):
                (extract,) = request.extractor.extract([paper], Request(views=views, training=True))
                for view in views:
                    source = self._source(extract, view)
                    grounds = source if self.options.grounded else None
                    for reference in typical_first(training_references(example, view))[: self.options.references]:
                        if target := fit_target(
                            reference, grounds, budget=self.options.max_tokens - 2, count=self._count
                        ):
                            pairs.append(TrainingPair(example=example, view=view, source=source, target=target))
        return pairs

    def item_length(self, item: TrainingPair) -> int:
        return len(item.target)

    def losses(self, items: Sequence[TrainingPair], request: TrainingRequest) -> "dict[str, torch.Tensor]":
        return request.objective_losses(self, items)

    def _sources(self, pairs: Sequence[TrainingPair]) -> list[list[int]]:
        return [self._ids(self.prompt(pair.view, pair.source), self.options.source_tokens) for pair in pairs]

    def score(self, pairs: Sequence[TrainingPair], *, logits: bool = False, hidden: bool = False) -> TokenScores:
        import torch

        model = self._torch.model
        sources, source_mask = self._torch.padded(self._sources(pairs))
        targets, mask = self._torch.padded([self._ids(pair.target, self.options.max_tokens) for pair in pairs])
        start = torch.full_like(targets[:, :1], model.config.decoder_start_token_id)
        output = model(
            input_ids=sources,
            attention_mask=source_mask.long(),
            decoder_input_ids=torch.cat([start, targets[:, :-1]], dim=1),
            output_hidden_states=hidden,
            use_cache=False,
        )
        losses = torch.nn.functional.cross_entropy(output.logits.flatten(0, 1), targets.flatten(), reduction="none")
        return TokenScores(
            log_probs=-losses.view_as(targets),
            mask=mask,
            logits=output.logits if logits else None,
            hidden=output.decoder_hidden_states[-1] if hidden else None,
        )

    def sample(self, pairs: Sequence[TrainingPair], count: int) -> list[list[str]]:
        search = replace(self._search("", count), beams=1)
        sampled = self._torch.decode(self._sources(pairs), search, sample=True)
        return [[self._torch.tokenizer.decode(ids).strip() for ids, _ in row] for row in sampled]


def whole_sentences(text: str) -> list[str]:
    """The sentences up to the last that is finished, without repeats."""
    sentences = split_sentences(text)
    while sentences and not ends_sentence(sentences[-1]):
        sentences.pop()
    kept: list[str] = []
    for sentence in sentences:
        kept += [sentence] * (not any(repeats(sentence, earlier) for earlier in kept))
    return kept
