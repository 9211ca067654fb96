"""Models from Hugging Face. One that is already on this machine is used without a request."""

import contextlib
import logging
from pathlib import Path
from typing import Any

import huggingface_hub
from huggingface_hub.utils import tqdm

from ._errors import ModelError

log = logging.getLogger("toolkit")

_SMALL_FILES = ["config*.json", "*_config.json", "modules.json", "*/config.json", "tokenizer.json", "vocab.*"]
_SMALL_FILES += ["merges.txt", "special_tokens_map.json", "added_tokens.json", "*.model", "chat_template.jinja"]
_WEIGHTS = (["model*.safetensors", "model.safetensors.index.json"], ["pytorch_model*.bin", "pytorch_model.*.json"])


def fetch(model: str, *, option: str, progress: bool) -> Path:
    """The folder of `name[@revision]`, with safetensors weights if it has them."""
    name, _, revision = model.partition("@")

    class Bar(tqdm):
        def __init__(self, *arguments: Any, **options: Any) -> None:
            super().__init__(*arguments, **{**options, "disable": None if progress else True})

    def snapshot(*, offline: bool) -> Path | None:
        for weights in _WEIGHTS:
            with contextlib.suppress(*[Exception] * offline):
                folder = huggingface_hub.snapshot_download(
                    name,
                    revision=revision or None,
                    allow_patterns=_SMALL_FILES + weights,
                    ignore_patterns=["onnx/*", "openvino/*", "coreml/*"],
                    local_files_only=offline,
                    tqdm_class=Bar,
                )
                if _complete(Path(folder), weights[0]):
                    return Path(folder)
        return None

    try:
        if not (folder := snapshot(offline=True)):
            huggingface_hub.hf_hub_download(name, "config.json", revision=revision or None, tqdm_class=Bar)
            log.info("Downloading the model %s (once).", name)
            folder = snapshot(offline=False)
        if folder:
            return folder
        cause = "it lacks weights or a tokenizer"
    except Exception as error:  # the hub raises a dozen unrelated types
        cause = type(error).__name__
    raise ModelError(
        f"the model '{name}' is not on this machine and could not be fetched ({cause}). Check the name and the "
        f"network, or point at a folder that holds it: --set {option}=FOLDER"
    )


def _complete(folder: Path, weights: str) -> bool:
    """An interrupted download leaves a snapshot that lacks some of its files."""
    vocabulary = any(any(folder.glob(pattern)) for pattern in ("tokenizer.json", "vocab.*", "*.model"))
    return vocabulary and (folder / "config.json").is_file() and any(folder.glob(weights))
