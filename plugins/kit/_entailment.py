"""Whether a premise entails a claim, by a small cross-encoder."""

import logging
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

import numpy as np
from pydantic import Field
from tokenizers import Tokenizer

from toolkit.core import Checkpoint, ConfigError, Options, Runtime, cache_key, map_batches

from ._decoding import plain_tokenizer, write_converted
from ._lora import apply_weights

log = logging.getLogger("toolkit")

ENTAILMENT_LABELS = ("entailment", "contradiction", "neutral")
_OPTION = "the option model"
_MOST_TOKENS = 320


class EntailmentOptions(Options):
    """The options of an `Entailment`."""

    model: str = Field(
        "cross-encoder/nli-MiniLM2-L6-H768@b95119ce93d3e065de6214e38cd4a97b0f2f2c6d",
        description="any Hugging Face model with the labels entailment, contradiction and neutral",
    )
    backend: Literal["auto", "torch"] = Field("auto", description="auto: int8 on a CPU, for a RoBERTa")


class Entailment:
    """An NLI model, with the weights of `toolkit train --pipeline entailment` if a checkpoint is given.

    With `in_torch`, or where CTranslate2 does not apply, `network` is the torch model.
    """

    def __init__(
        self, runtime: Runtime, options: EntailmentOptions, checkpoint: Checkpoint | None, *, in_torch: bool = False
    ) -> None:
        config = runtime.model_config(options.model, option=_OPTION)
        labels = {label.lower(): int(index) for index, label in config.get("id2label", {}).items()}
        if not labels.keys() >= set(ENTAILMENT_LABELS):
            raise ConfigError(f"'{options.model}' is no NLI model: it lacks the labels {', '.join(ENTAILMENT_LABELS)}.")
        self._columns = [labels[label] for label in ENTAILMENT_LABELS]

        def load() -> tuple[Any, Any]:
            network = runtime.load_model("AutoModelForSequenceClassification", options.model, option=_OPTION)
            if checkpoint:
                apply_weights(network, checkpoint.tensors())
            return network, runtime.load_tokenizer(options.model, option=_OPTION)

        self._fast = None
        if config.get("model_type") == "roberta" and options.backend == "auto" and not (in_torch or runtime.has_cuda()):
            key = cache_key(runtime.model_stamp(options.model, option=_OPTION), checkpoint and checkpoint.digest)
            folder = runtime.derived_folder(f"entailment-{key}", lambda target: _convert(runtime, load, target))
            self._fast, self._tokenizer = (
                _Converted(runtime, folder),
                Tokenizer.from_file(str(folder / "tokenizer.json")),
            )
        else:
            network, tokenizer = load()
            self.network, self._tokenizer = network.to(runtime.torch_device()), plain_tokenizer(tokenizer)
            self._with_types = config.get("type_vocab_size", 0) > 1
        self._tokenizer.encode_special_tokens = True  # a "</s>" in a paper is text
        self._tokenizer.enable_truncation(min(_MOST_TOKENS, config.get("max_position_embeddings", 512) - 2))

    def chances(self, pairs: Sequence[tuple[str, str]]) -> np.ndarray:
        """For each premise and claim, the chance of each of `ENTAILMENT_LABELS`."""
        if self._fast:  # one at a time, which needs no padding
            rows = [self._fast.logits(self._tokenizer.encode(*pair).ids)[self._columns] for pair in pairs]
        else:
            import torch

            with torch.inference_mode():
                rows = map_batches(lambda part: self.logits(part).tolist(), pairs, size=8, length=lambda p: len(p[0]))
        logits = np.array(rows).reshape(len(pairs), len(ENTAILMENT_LABELS))
        return np.exp(logits - np.logaddexp.reduce(logits, axis=1, keepdims=True))

    def logits(self, pairs: Sequence[tuple[str, str]]) -> Any:
        """The same in torch, before the softmax and with gradients."""
        import torch

        encoded = [self._tokenizer.encode(*pair) for pair in pairs]
        width = max(map(len, encoded))
        for each in encoded:
            each.pad(width, pad_id=self.network.config.pad_token_id)
        fields = {"input_ids": "ids", "attention_mask": "attention_mask"}
        fields |= {"token_type_ids": "type_ids"} if self._with_types else {}
        batch = {
            name: torch.tensor([getattr(each, field) for each in encoded], device=self.network.device)
            for name, field in fields.items()
        }
        return self.network(**batch).logits[:, self._columns].float()


class _Converted:
    """A RoBERTa in CTranslate2, which has no classifier, and that classifier in NumPy."""

    def __init__(self, runtime: Runtime, folder: Path) -> None:
        import ctranslate2
        from safetensors.numpy import load_file

        self._encoder = ctranslate2.Encoder(str(folder), compute_type="auto", intra_threads=runtime.threads)
        self._head: Mapping[str, np.ndarray] = load_file(folder / "head.safetensors")

    def logits(self, ids: list[int]) -> np.ndarray:
        first, head = np.asarray(self._encoder.forward_batch([ids]).last_hidden_state)[0, 0], self._head
        # einsum keeps BLAS's threads, which spin after each call, away from the encoder's.
        hidden = np.tanh(np.einsum("ij,j", head["dense.weight"], first) + head["dense.bias"])
        return np.einsum("ij,j", head["out_proj.weight"], hidden) + head["out_proj.bias"]


def _convert(runtime: Runtime, load: Callable[[], tuple[Any, Any]], target: Path) -> None:
    from safetensors.torch import save_file

    log.info("Converting the entailment model for fast checks (once).")
    with runtime.quiet():
        network, tokenizer = load()
        write_converted(network.roberta, tokenizer, target, "int8")
    save_file(network.classifier.state_dict(), target / "head.safetensors")
