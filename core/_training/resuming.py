"""The state of an unfinished training run, and whether a command continues it."""

import json
import logging
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from .._base.errors import InputError, describe
from .._base.files import same_settings
from .._text.cleaning import CLEANING_VERSION

log = logging.getLogger("toolkit")

STATE_FILE = "resume.pt"
_VERSION = 2
_RECIPES = 2  # raised whenever the shipped extractor or a pipeline's options change


class Unfinished:
    """The run that a file holds, if there is one.

    A run from an earlier release goes on with the defaults that it began with. What a release may change in any case
    is not compared: how its papers read, and the shipped extractor. Version 1 kept only a hash that covers these, so
    there the weights just have to fit.
    """

    def __init__(self, path: Path) -> None:
        import torch

        self._path = path
        self._state: dict[str, Any] = {}
        if not path.is_file():
            return
        try:
            self._state = torch.load(path, map_location="cpu", weights_only=True)
            version = self._state["version"]
        except Exception as error:
            raise InputError(f"{path}: cannot be resumed ({describe(error)}). Name a new folder.") from error
        if version > _VERSION:
            raise InputError(f"{path}: version {version} is newer than this release. Upgrade toolkit.")

    @property
    def is_from_earlier_release(self) -> bool:
        cleaning = self._state.get("settings", {}).get("cleaning_version", 1)
        return bool(self._state) and (cleaning < CLEANING_VERSION or self._state.get("recipes", 1) < _RECIPES)

    def earlier_defaults(self) -> dict[str, dict[str, Any]]:
        """Options by stage, to lay under the user's."""
        stored = self._state.get("settings")
        if not (stored and self.is_from_earlier_release):
            return {}
        return {"train": stored["train"], stored["stage"]: stored["options"]}

    def state(self, record: Mapping[str, Any]) -> dict[str, Any]:
        """The stored state, or a new one. `record` is what `checkpoint.json` will hold."""
        settings = json.loads(json.dumps({key: value for key, value in record.items() if key != "toolkit_version"}))
        stored = self._state.get("settings")
        if stored and not self._continues(stored, settings):
            raise InputError(
                f"{self._path.parent}: holds an unfinished run with other settings or data. Name a new folder."
            )
        if self.is_from_earlier_release:
            log.warning("%s: begun by an earlier release, which may have read the data differently.", self._path.parent)
            settings["cleaning_version"] = (stored or {}).get("cleaning_version", 1)  # for the next interruption
        state = self._state or {"step": 0, "seconds": 0.0, "history": [], "recipes": _RECIPES}
        return {**state, "version": _VERSION, "settings": settings}

    def _continues(self, stored: Mapping[str, Any], settings: Mapping[str, Any]) -> bool:
        if self.is_from_earlier_release:
            stored = {
                **stored,
                "cleaning_version": CLEANING_VERSION,
                "data": {**stored["data"], "digest": settings["data"]["digest"]},
            }
            stored["objectives"] = stored["objectives"] if settings["objectives"] else {}
            stored["extractor"] = stored["extractor"] and {"name": stored["extractor"]["name"]}
        return same_settings(stored, settings) and stored["objectives"].keys() == settings["objectives"].keys()
