"""The folder that training writes: `checkpoint.json`, `weights.safetensors` and a model card."""

import hashlib
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from .._base.cache import cache_key
from .._base.errors import InputError, ModelError, describe
from .._base.files import atomic_path, atomic_text, check_format
from .._data.paper import Paper

if TYPE_CHECKING:
    import numpy as np
    import torch

PAPERS_FILE = "papers.txt"  # the marks of the papers that it was trained on
_SHIPPED = Path(__file__).resolve().parents[2] / "plugins" / "weights"


@dataclass(frozen=True)
class Checkpoint:
    """`record` is `checkpoint.json`: the `plugin`, its `options`, the `views` it was trained for, and how."""

    folder: Path
    record: Mapping[str, Any]

    @classmethod
    def open(cls, location: str) -> Self:
        """`location` is a folder, "shipped:NAME" for weights that come with the package, or an id on Hugging Face."""
        name = location.removeprefix("shipped:")
        folder = _SHIPPED / name if name != location else Path(location).expanduser()
        if re.fullmatch(r"\w[\w.-]*/\w[\w.-]*(?:@[\w.-]+)?", location) and not folder.parent.exists():
            from .hub import fetch_checkpoint

            folder = fetch_checkpoint(location) or folder
        if not (folder / "checkpoint.json").is_file() or not (folder / "weights.safetensors").is_file():
            raise ModelError(f"there is no checkpoint in '{location}'. Name a folder that `toolkit train` wrote.")
        try:
            record = json.loads((folder / "checkpoint.json").read_bytes())
            check_format(record, "toolkit-checkpoint", 1)
        except (OSError, ValueError, AttributeError, InputError) as error:
            raise ModelError(f"{folder / 'checkpoint.json'}: {describe(error)}") from error
        return cls(folder, record)

    @cached_property
    def digest(self) -> str:
        """A hash of the weights."""
        with (self.folder / "weights.safetensors").open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()[:16]

    def has_seen(self, paper: Paper) -> bool:
        """Whether it was trained on this paper, as far as its folder says."""
        return paper_mark(paper) in self.marks

    @cached_property
    def marks(self) -> frozenset[str]:
        """Hashes of the papers that it was trained on, in any of its runs."""
        path = self.folder / PAPERS_FILE
        return frozenset(path.read_text().split() if path.is_file() else ())

    def tensors(self) -> "dict[str, torch.Tensor]":
        """The trained weights, on the CPU, in float32."""
        return {name: each.float() if each.is_floating_point() else each for name, each in self._read("pt").items()}

    def arrays(self) -> "dict[str, np.ndarray]":
        """The same for NumPy, without importing torch."""
        return {name: each.astype("f") if each.dtype.kind == "f" else each for name, each in self._read("np").items()}

    def _read(self, framework: str) -> dict[str, Any]:
        from safetensors import safe_open

        path = self.folder / "weights.safetensors"
        try:
            with safe_open(path, framework) as file:
                return {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        except Exception as error:
            raise ModelError(f"{path}: the weights are damaged ({describe(error)}).") from error


def paper_mark(paper: Paper) -> str:
    """A short hash of its title, which another copy of the paper has too, or else of its id."""
    title = re.sub(r"[^a-z]", "", paper.title.lower())
    return cache_key(title if len(title) > 20 else paper.paper_id)[:10]


def write_checkpoint(folder: Path, record: Mapping[str, Any], tensors: "Mapping[str, torch.Tensor]") -> None:
    from safetensors.torch import save

    with atomic_path(folder / "weights.safetensors") as path:
        path.write_bytes(save({name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()}))
    with atomic_text(folder / "checkpoint.json") as file:
        file.write(json.dumps({"format": "toolkit-checkpoint", "version": 1, **record}, indent=1) + "\n")
