"""The state of an unfinished training run, and whether a command continues it."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from .._base.cache import cache_key
from .._base.errors import InputError, describe
from .._base.files import same_settings

STATE_FILE = "resume.pt"
_VERSION = 2
_GAINED_OPTIONS = ("gat", "cc", "mh", "bart")


def load_state(path: Path, record: Mapping[str, Any]) -> dict[str, Any]:
    """The stored state, or a new one. `record` is what `checkpoint.json` will hold."""
    import torch

    settings = json.loads(json.dumps({key: value for key, value in record.items() if key != "toolkit_version"}))
    state: dict[str, Any] = {"step": 0, "seconds": 0.0, "history": []}
    if path.is_file():
        try:
            state = torch.load(path, map_location="cpu", weights_only=True)
            version = state["version"]
        except Exception as error:
            raise InputError(f"{path}: cannot be resumed ({describe(error)}). Name a new folder.") from error
        if version > _VERSION:
            raise InputError(f"{path}: version {version} is newer than this release. Upgrade toolkit.")
        if not (state.pop("identity") == _hash(settings) if version == 1 else _continues(state["settings"], settings)):
            raise InputError(f"{path.parent}: holds an unfinished run with other settings or data. Name a new folder.")
    return {**state, "version": _VERSION, "settings": settings}


def _continues(stored: Mapping[str, Any], settings: Mapping[str, Any]) -> bool:
    return same_settings(stored, settings) and stored["objectives"].keys() == settings["objectives"].keys()


def _hash(settings: Mapping[str, Any]) -> str:
    """Version 1 kept only a hash of the record. The built-in plugins of its release lacked some options."""

    def older(part: Any) -> Any:
        added = (
            {"batches", "shortlist", "temperature"}
            if part.get("plugin", part.get("name")) in _GAINED_OPTIONS
            else set()
        )
        return {**part, "options": {key: value for key, value in part["options"].items() if key not in added}}

    extractor = settings["extractor"]
    return cache_key({**older(settings), "extractor": extractor and older(extractor), "toolkit_version": "0.1.0"})
