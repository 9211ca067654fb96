"""Beam search over token ids, in CTranslate2 (fast, for the BART family) or torch (any model, and the reference)."""

import logging
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, NonNegativeInt
from tokenizers import Tokenizer

from toolkit.core import Options, Runtime, cache_key

from ._side_by_side import side_by_side
from ._vocabulary import Shortlist

log = logging.getLogger("toolkit")

_TOP_K = 50  # tokens that sampling chooses from
_SURELY_LIKELIEST = math.log(0.6)  # a half would do, but for rounding

Hypotheses = list[tuple[list[int], float]]  # token ids and score, best first
Encode = Callable[[Sequence[list[int]]], tuple[Any, Any]]


@dataclass(frozen=True, kw_only=True)
class Search:
    """How to look for `count` texts."""

    beams: int
    count: int
    min_tokens: int
    max_tokens: int
    length_penalty: float
    repetition_penalty: float
    no_repeat_ngram: int
    temperature: float = 0  # above 0, texts are sampled and `beams` has no effect

    def for_count(self, count: int) -> "Search":
        return replace(self, count=count, beams=max(self.beams, count))

    def could_find(self, tokens: Sequence[int]) -> bool:
        """Whether it would write these tokens if each were the likeliest in its turn."""
        size = self.no_repeat_ngram
        runs = [tuple(tokens[start : start + size]) for start in range(len(tokens) - size + 1)] if size else []
        greedy = self.beams == 1 and not self.temperature and self.repetition_penalty == 1
        return greedy and self.min_tokens < len(tokens) < self.max_tokens and len(set(runs)) == len(runs)


class DecodingOptions(Options):
    """How a `Seq2Seq` searches for its text."""

    min_tokens: dict[str, NonNegativeInt] = Field({}, description="by view, as in min_tokens.summary=80")
    min_share: float | None = Field(
        None,
        gt=0,
        description="lowers min_tokens to this share of a short source, so that nothing is made up to fill it",
    )
    beams: int = Field(2, gt=0)
    temperature: float = Field(0, ge=0, description="above 0, candidates are sampled in place of a beam search")
    length_penalty: float = 1.0
    repetition_penalty: float = Field(1.0, gt=0)
    no_repeat_ngram: int = Field(12, ge=0, description="in tokens; a low value mangles names that recur")
    batch_size: int = Field(8, gt=0, description="on a CPU; a GPU takes a multiple that fits its memory")
    batches: int = Field(1, gt=0, description="the most to decode side by side, each on its own cores")
    shortlist: bool = Field(False, description="write only common tokens and forms of those in the source")
    drafting: bool = Field(True, description="for an edited view, check the expected edit in one pass before decoding")
    backend: Literal["auto", "ctranslate2-float32", "torch"] = Field("auto", description="auto: int8, for BART")

    def search(self, view: str, max_tokens: int) -> Search:
        return Search(
            beams=self.beams,
            count=1,
            min_tokens=min(self.min_tokens.get(view, 8), max_tokens),
            max_tokens=max_tokens,
            length_penalty=self.length_penalty,
            repetition_penalty=self.repetition_penalty,
            no_repeat_ngram=self.no_repeat_ngram,
            temperature=self.temperature,
        )


def plain_tokenizer(loaded: Any) -> Tokenizer:
    """A transformers tokenizer's core, which loads and runs without transformers."""
    tokenizer = Tokenizer.from_str(loaded.backend_tokenizer.to_str())
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer


def write_converted(model: Any, tokenizer: Any, target: Path, quantization: str) -> None:
    """Write a loaded model for CTranslate2, with its tokenizer. The converter would load both again by their name."""
    import ctranslate2

    converter = ctranslate2.converters.TransformersConverter(model.name_or_path)
    converter.load_model, converter.load_tokenizer = (lambda *_, **__: model), (lambda *_, **__: tokenizer)
    converter.convert(str(target), quantization=quantization, force=True)
    plain_tokenizer(tokenizer).save(str(target / "tokenizer.json"))


def _opening(tokenizer: Tokenizer) -> list[int]:
    """The tokens that every target starts with: BART has one, T5 none."""
    encoded = tokenizer.encode("a")
    return list(encoded.ids[: encoded.special_tokens_mask.index(0)])


class FastDecoder:
    """A model in CTranslate2. Make one with `FastDecoder.of`."""

    def __init__(self, folder: Path, settings: Mapping[str, Any], options: DecodingOptions, batch_size: int) -> None:
        import ctranslate2

        self._batch_size = batch_size
        precision = {} if options.backend == "auto" else {"compute_type": "float32"}
        self._translator = side_by_side(ctranslate2.Translator, folder, {**settings, **precision}, options.batches)
        self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._shortlist = Shortlist(self.tokenizer) if options.shortlist else None

    @classmethod
    def of(
        cls, runtime: Runtime, key: str, load: Callable[[], tuple[Any, Any]], options: DecodingOptions, batch_size: int
    ) -> "FastDecoder | None":
        """`load` gives the torch model and its tokenizer, if nothing is cached under `key`. None says to use torch."""
        int8 = options.backend == "auto"

        def convert(target: Path) -> None:
            log.info("Converting the generator for fast decoding (once).")
            with runtime.quiet():
                model, tokenizer = load()
                # The converter reads this setting, which transformers no longer writes.
                model.config.normalize_before = getattr(model.config, "normalize_before", False)
                write_converted(model, tokenizer, target, "int8" if int8 else "float32")
            if options.shortlist:
                Shortlist(plain_tokenizer(tokenizer)).write(target / "vmap.txt")

        def make(settings: Mapping[str, Any]) -> FastDecoder:
            name = f"generator-{cache_key(key, int8)}{'-shortlist-2' if options.shortlist else ''}"
            return cls(runtime.derived_folder(name, convert), settings, options, batch_size)

        trial = replace(options.search("", 4), beams=1)
        return runtime.in_ctranslate2(make, lambda decoder: decoder.decode([decoder.tokenizer.encode("a").ids], trial))

    def decode(self, sources: Sequence[list[int]], search: Search) -> list[Hypotheses]:
        """What is written for a source does not depend on the others.

        CTranslate2 joins the shortlists of a batch. A greedy search that kept to its source's own would have found
        the same with that alone. Any other search is made alone.
        """
        texts = list(map(self._tokens, sources))
        shared = not self._shortlist or (search.beams == 1 and not search.temperature)
        even = math.ceil(len(texts) / self._translator.num_translators)
        results = self._translated(texts, search, min(self._batch_size, even) if shared else 1)
        if self._shortlist and shared:
            strayed = [n for n, text in enumerate(texts) if not self._shortlist.allows(text, results[n].hypotheses[0])]
            for row, result in zip(strayed, self._translated([texts[n] for n in strayed], search, 1), strict=True):
                results[row] = result
        return [
            [
                ([self.tokenizer.token_to_id(token) or 0 for token in tokens], score)
                for tokens, score in zip(result.hypotheses, result.scores, strict=True)
            ]
            for result in results
        ]

    def confirm(self, sources: Sequence[list[int]], drafts: Sequence[str], search: Search) -> list[Hypotheses]:
        """What `decode` would give for each source if that is its draft, and otherwise nothing.

        One pass scores all the tokens of a draft, where decoding takes a pass for each.
        """
        opening = _opening(self.tokenizer)
        targets = [opening + self.tokenizer.encode(draft, add_special_tokens=False).ids for draft in drafts]
        texts = [(self._tokens(ids), self._tokens(own)) for ids, own in zip(sources, targets, strict=True)]
        rows = [
            row
            for row, target in enumerate(targets)
            if search.could_find(target) and (not self._shortlist or self._shortlist.allows(*texts[row]))
        ]
        results = self._translator.score_batch(
            [texts[row][0] for row in rows], [texts[row][1] for row in rows], max_batch_size=1, max_input_length=0
        )
        found: list[Hypotheses] = [[] for _ in sources]
        for row, result in zip(rows, results, strict=True):
            log_probs = result.log_probs[len(opening) :]  # with the end mark's
            if min(log_probs) > _SURELY_LIKELIEST:
                found[row] = [(targets[row], sum(log_probs) / len(log_probs) ** search.length_penalty)]
        return found

    def _tokens(self, ids: Sequence[int]) -> list[str]:
        return [self.tokenizer.id_to_token(each) or "" for each in ids]

    def _translated(self, sources: list[list[str]], search: Search, batch_size: int) -> Any:
        opening = self._tokens(_opening(self.tokenizer))
        sampling = {"beam_size": 1, "sampling_topk": _TOP_K, "sampling_temperature": search.temperature}
        return self._translator.translate_batch(
            sources,
            target_prefix=[opening] * len(sources),
            **(sampling if search.temperature else {"beam_size": search.beams}),
            num_hypotheses=search.count,
            min_decoding_length=search.min_tokens,
            max_decoding_length=search.max_tokens,
            length_penalty=search.length_penalty,
            repetition_penalty=search.repetition_penalty,
            no_repeat_ngram_size=search.no_repeat_ngram,
            max_input_length=0,
            max_batch_size=batch_size,
            use_vmap=bool(self._shortlist),
            return_scores=True,
        )


class TorchDecoder:
    """A model in torch. `encode` gives the states that the decoder attends to, and their mask."""

    def __init__(self, runtime: Runtime, model: Any, tokenizer: Any, *, encode: Encode | None = None) -> None:
        from transformers import GenerationConfig

        self.encode = encode or self._encode
        self.model = model
        self.tokenizer = plain_tokenizer(tokenizer)
        self._runtime = runtime
        # A backbone's own settings, such as the lengths of news summaries, must not leak into ours.
        tokens = ("decoder_start_token_id", "bos_token_id", "eos_token_id", "pad_token_id")
        model.generation_config = GenerationConfig(
            **{name: getattr(model.config, name, None) for name in tokens},
            forced_bos_token_id=next(iter(_opening(self.tokenizer)), None),
        )

    def padded(self, rows: Sequence[list[int]]) -> tuple[Any, Any]:
        """Token ids and their mask, (rows, tokens)."""
        import torch

        width, pad = max(map(len, rows)), self.model.config.pad_token_id
        ids = torch.tensor([row + [pad] * (width - len(row)) for row in rows], device=self.model.device)
        return ids, torch.arange(width, device=ids.device) < ids.new_tensor([len(row) for row in rows])[:, None]

    def _encode(self, sources: Sequence[list[int]]) -> tuple[Any, Any]:
        ids, mask = self.padded(sources)
        return self.model.get_encoder()(input_ids=ids, attention_mask=mask.long())[0], mask

    def teach(self, states: Any, mask: Any, targets: Any, vocabulary: Any = None) -> tuple[Any, Any]:
        """The logits and the last hidden states with which the decoder predicts each token of the targets.

        Given a `vocabulary` of token ids, a BART scores only those.
        """
        import torch

        start = torch.full_like(targets[:, :1], self.model.config.decoder_start_token_id)
        shifted = torch.cat([start, targets[:, :-1]], dim=1)
        if vocabulary is not None:
            last = self.model.get_decoder()(
                input_ids=shifted, encoder_hidden_states=states, encoder_attention_mask=mask.long(), use_cache=False
            )[0]
            return last @ self.model.lm_head.weight[vocabulary].T + self.model.final_logits_bias[0, vocabulary], last
        output = self.model(
            encoder_outputs=(states,),
            attention_mask=mask.long(),
            decoder_input_ids=shifted,
            output_hidden_states=True,
            use_cache=False,
        )
        return output.logits, output.decoder_hidden_states[-1]

    def decode(self, sources: Sequence[list[int]], search: Search) -> list[Hypotheses]:
        import torch

        with torch.no_grad():
            return self.search(*self.encode(sources), search)

    def search(self, states: Any, mask: Any, search: Search) -> list[Hypotheses]:
        import torch
        from transformers.modeling_outputs import BaseModelOutput

        beams = {"num_beams": search.beams, "length_penalty": search.length_penalty, "early_stopping": True}
        sampling = {"do_sample": True, "top_k": _TOP_K, "temperature": search.temperature}
        with torch.no_grad(), self._runtime.quiet():
            output = self.model.generate(
                encoder_outputs=BaseModelOutput(last_hidden_state=states),
                attention_mask=mask.long(),
                **(sampling if search.temperature else beams if search.beams > 1 else {}),
                num_return_sequences=search.count,
                min_new_tokens=search.min_tokens,
                max_new_tokens=search.max_tokens,
                repetition_penalty=search.repetition_penalty,
                no_repeat_ngram_size=search.no_repeat_ngram,
                return_dict_in_generate=True,
                output_scores=not search.temperature and search.beams > 1,
            )
        scores = getattr(output, "sequences_scores", None)
        rows = output.sequences.tolist()
        pairs = list(zip(rows, [0.0] * len(rows) if scores is None else scores.tolist(), strict=True))
        return [pairs[start : start + search.count] for start in range(0, len(pairs), search.count)]
