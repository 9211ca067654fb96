"""Models from Hugging Face. One that is already on this machine is used without a request."""

import json
import logging
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

import huggingface_hub
from huggingface_hub.utils import tqdm

from .._base.errors import ModelError

log = logging.getLogger("toolkit")

_SMALL_FILES = ["config*.json", "*_config.json", "modules.json", "[0-9]_*/config.json", "[0-9]_*/model.safetensors"]
_SMALL_FILES += ["tokenizer.json", "vocab.*", "merges.txt", "special_tokens_map.json", "added_tokens.json", "*.model"]
_SMALL_FILES += ["chat_template.jinja"]
_WEIGHTS = ("model*.safetensors*", "pytorch_model*.bin*")  # with the index of any shards; the first kind is preferred


def fetch_checkpoint(name: str) -> Path | None:
    """The folder of a checkpoint that was uploaded as `owner/name[@revision]`."""
    name, _, revision = name.partition("@")
    try:
        files = [
            huggingface_hub.hf_hub_download(name, each, revision=revision or None)
            for each in ("checkpoint.json", "weights.safetensors")
        ]
    except Exception as error:  # the hub raises a dozen unrelated types
        log.debug("%s: %s", name, error)
        return None
    return Path(files[0]).parent


def fetch(model: str, *, option: str, progress: bool) -> Path:
    """The folder of `name[@revision]`."""
    name, _, revision = model.partition("@")
    try:
        config = huggingface_hub.try_to_load_from_cache(name, "config.json", revision=revision or None)
        if isinstance(config, str) and _complete(Path(config).parent):
            return Path(config).parent
        if (folder := _download(name, revision or None, progress)) and _complete(folder):
            return folder
        cause = "it lacks weights or a tokenizer"
    except Exception as error:  # the hub raises a dozen unrelated types
        cause = type(error).__name__
    raise ModelError(
        f"the model '{name}' is not on this machine and could not be fetched ({cause}). Check the name and the "
        f"network, or point at a folder that holds it: --set {option}=FOLDER"
    )


def _download(name: str, revision: str | None, progress: bool) -> Path | None:
    """File by file, since not every mirror serves the listing that a whole snapshot needs. The weights come last."""

    class Bar(tqdm):
        def __init__(self, *arguments: Any, **options: Any) -> None:
            super().__init__(*arguments, **{**options, "disable": None if progress else True})

    commit = huggingface_hub.resolve_revision(name, revision=revision)
    files = [each.rfilename for each in huggingface_hub.model_info(name, revision=revision).siblings or ()]
    small = [file for file in files for each in _SMALL_FILES if fnmatch(file, each) and ("/" in file) == ("/" in each)]
    weights = next(filter(None, ([file for file in files if fnmatch(file, each)] for each in _WEIGHTS)), None)
    if not weights:
        return None
    log.info("Downloading the model %s (once).", name)
    for file in dict.fromkeys(small + weights):
        path = huggingface_hub.hf_hub_download(name, file, revision=commit, tqdm_class=Bar)
    return Path(path).parent


def _complete(folder: Path) -> bool:
    """An interrupted download leaves a snapshot that lacks some of its files."""
    vocabulary = any(any(folder.glob(pattern)) for pattern in ("tokenizer.json", "vocab.*", "*.model"))
    for single in ("model.safetensors", "pytorch_model.bin"):
        index = folder / f"{single}.index.json"
        shards = json.loads(index.read_bytes())["weight_map"].values() if index.is_file() else [single]
        if vocabulary and all((folder / name).is_file() for name in ("config.json", *set(shards))):
            return True
    return False
