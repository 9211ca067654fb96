"""Sentence embeddings from any sentence-transformers model."""

import json
import logging
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import Field

from toolkit.core import Runtime, TrainableOptions, batched, cache_key, map_batches

from ._side_by_side import side_by_side

log = logging.getLogger("toolkit")


class EncoderOptions(TrainableOptions):
    """The options of a `SentenceEncoder`."""

    model: str = Field(
        "sentence-transformers/all-MiniLM-L6-v2@1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
        description="any sentence-transformers model",
    )
    max_tokens: int = Field(64, gt=8, description="of a sentence, for its embedding")
    backend: Literal["auto", "torch"] = "auto"
    store_embeddings: bool = Field(False, description="keep them on disk; training always does")


class SentenceEncoder:
    """Embeds sentences with any sentence-transformers model.

    On a CPU, a mean-pooled BERT runs in CTranslate2 int8. Anything else runs in sentence-transformers.
    """

    def __init__(self, runtime: Runtime, options: EncoderOptions) -> None:
        model, max_tokens, option = options.model, options.max_tokens, "extractor.model"
        folder = runtime.model_folder(model, option=option)
        stamp = runtime.model_stamp(model, option=option)
        settings = {"device": "cpu", "compute_type": "auto", "intra_threads": runtime.threads}
        self._int8 = options.backend == "auto" and not runtime.has_cuda() and _is_mean_pooled_bert(folder)
        self._identity = cache_key(stamp, max_tokens, self._int8)
        self._cache = runtime.cache("embeddings-1")
        if self._int8:
            import ctranslate2
            from tokenizers import Tokenizer

            def convert(target: Path) -> None:
                log.info("Converting %s for fast encoding (once).", model.partition("@")[0])
                with runtime.quiet():
                    converter = ctranslate2.converters.TransformersConverter(str(folder))
                    converter.convert(str(target), quantization="int8", force=True)

            converted = runtime.derived_folder(f"encoder-{cache_key(stamp)}", convert)
            self._workers = runtime.threads
            self._model = side_by_side(ctranslate2.Encoder, converted, settings, self._workers)
            self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
            self._tokenizer.no_padding()
            self._tokenizer.enable_truncation(max_tokens)
        else:
            with runtime.quiet():
                from sentence_transformers import SentenceTransformer

                self._model = SentenceTransformer(str(folder), device=str(runtime.torch_device()))
            runtime.for_inference(self._model, fine=True).max_seq_length = max_tokens
            self._batch_size = runtime.batch_size(64)

    def encode(self, texts: Sequence[str], *, store: bool = False) -> np.ndarray:
        """Unit vectors, (texts, dimensions). `store` keeps them on disk, for data that is read many times."""
        keys = [cache_key(self._identity, text) for text in texts] if store else list(texts)
        vectors = self._cache.get(keys) if store else {}
        missing = {key: text for key, text in zip(keys, texts, strict=True) if key not in vectors}
        if missing:
            raw = (self._encode_int8 if self._int8 else self._encode_torch)(list(missing.values())).astype(np.float32)
            unit = (raw / np.linalg.norm(raw, axis=1, keepdims=True).clip(1e-9)).astype(np.float16)
            fresh = {key: row.tobytes() for key, row in zip(missing, unit, strict=True)}
            vectors.update(fresh)
            if store:
                self._cache.put(fresh)
        return np.stack([np.frombuffer(vectors[key], np.float16) for key in keys]).astype(np.float32)

    def _encode_torch(self, texts: list[str]) -> np.ndarray:
        def encode(batch: list[str]) -> np.ndarray:
            return self._model.encode(batch, batch_size=len(batch), show_progress_bar=False)

        return np.stack(map_batches(encode, texts, size=self._batch_size, length=len))

    def _encode_int8(self, texts: list[str]) -> np.ndarray:
        ids = [self._tokenizer.encode(text).ids for text in texts]

        def pool(indices: list[int]) -> list[np.ndarray]:
            states = np.asarray(self._model.forward_batch([ids[index] for index in indices]).last_hidden_state)
            return [row[: len(ids[index])].mean(axis=0) for index, row in zip(indices, states, strict=True)]

        order = sorted(range(len(ids)), key=lambda index: -len(ids[index]))
        with ThreadPoolExecutor(self._workers) as workers:
            rows = [row for batch in workers.map(pool, batched(order, 12)) for row in batch]
        return np.stack(rows)[np.argsort(order)]


def _is_mean_pooled_bert(folder: Path) -> bool:
    try:
        config, pooling, modules = (
            json.loads((folder / name).read_bytes())
            for name in ("config.json", "1_Pooling/config.json", "modules.json")
        )
    except (OSError, ValueError):
        return False
    modes = [key for key, value in pooling.items() if key.startswith("pooling_mode") and value]
    plain = not any("Dense" in module["type"] for module in modules) and (folder / "tokenizer.json").is_file()
    return config.get("model_type") == "bert" and modes == ["pooling_mode_mean_tokens"] and plain
