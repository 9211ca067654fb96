"""The one place that picks devices and precision, and that finds, downloads and loads models."""

import contextlib
import json
import logging
import os
import re
import shutil
import tempfile
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import platformdirs

from .._base.cache import Cache, cache_key
from .._base.errors import ConfigError, ModelError, describe

if TYPE_CHECKING:
    import torch

CONVERTED = "converted-1"  # the folder of converted models, in the cache and in a `models_dir`


def _default_cache() -> Path:
    return Path(os.environ.get("TOOLKIT_CACHE") or platformdirs.user_cache_dir("toolkit"))


def _default_models() -> Path | None:
    return Path(folder).expanduser() if (folder := os.environ.get("TOOLKIT_MODELS")) else None


def stored_model(models_dir: Path, model: str) -> Path:
    """The folder that holds `name[@revision]` under its commit, as Hugging Face's own cache does."""
    return models_dir / "hub" / model.replace("/", "--") / "snapshots"


@dataclass(frozen=True, kw_only=True)
class Runtime:
    """Where plugins run. `device` is auto, cpu, mps, cuda or cuda:N; `progress` shows download bars.

    `models_dir` is a folder from `toolkit fetch`. It is searched first, and never written to.
    """

    device: str = "auto"
    cache_dir: Path = field(default_factory=_default_cache)
    models_dir: Path | None = field(default_factory=_default_models)
    progress: bool = False

    def __post_init__(self) -> None:
        if not re.fullmatch(r"auto|cpu|mps|cuda(:\d+)?", self.device):
            raise ConfigError(f"unknown device '{self.device}'. Choose from: auto, cpu, cuda, cuda:N, mps.")

    def torch_device(self) -> "torch.device":
        """The chosen device; for `auto`, CUDA, then MPS, then the CPU."""
        import torch

        available = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
        device = torch.device(next(filter(available.get, available)) if self.device == "auto" else self.device)
        if not available[device.type] or (device.type == "cuda" and (device.index or 0) >= torch.cuda.device_count()):
            raise ConfigError(f"the device '{self.device}' is not available here. Use --device cpu.")
        return device

    def fast_dtype(self) -> "torch.dtype":
        """bfloat16 where the hardware computes in it, else float32."""
        import torch

        kind = self.torch_device().type
        native_cpu = getattr(torch.cpu, "_is_avx512_bf16_supported", bool)
        fast = torch.cuda.is_bf16_supported() if kind == "cuda" else kind == "cpu" and native_cpu()
        return torch.bfloat16 if fast else torch.float32

    def for_inference(self, model: Any, *, fine: bool = False) -> Any:
        """The torch model, moved to the device. On CUDA it is in half precision.

        `fine` asks for float16, which has a digit more than bfloat16, but in which some models overflow.
        """
        import torch

        device = self.torch_device()
        if device.type != "cuda":
            return model.to(device)
        return model.to(device, torch.float16 if fine else self.fast_dtype())

    def batch_size(self, on_cpu: int) -> int:
        """A batch size for the device: on CUDA, `on_cpu` for every 4 GB of its memory, and at most 16 times."""
        if (device := self._cuda_device()) is None:
            return on_cpu
        import torch

        return on_cpu * min(max(torch.cuda.get_device_properties(device).total_memory >> 32, 1), 16)

    def _cuda_device(self) -> "torch.device | None":
        """Found without importing torch, unless there is one."""
        import ctranslate2

        wanted = self.device.startswith("cuda") or (self.device == "auto" and ctranslate2.get_cuda_device_count())
        return device if wanted and (device := self.torch_device()).type == "cuda" else None

    def ctranslate2_settings(self) -> dict[str, Any]:
        """Arguments for a CTranslate2 model: int8, on CUDA (with half precision for the rest) or else on the CPU."""
        if (device := self._cuda_device()) is not None:
            return {"device": "cuda", "device_index": device.index or 0, "compute_type": "auto"}
        return {"device": "cpu", "compute_type": "auto", "intra_threads": self.threads}

    @property
    def threads(self) -> int:
        """CPU threads for one model: OMP_NUM_THREADS, or the cores that this process may use, up to 8."""
        chosen = os.environ.get("OMP_NUM_THREADS", "")
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        return int(chosen) if chosen.isdigit() and int(chosen) else min(cores, 8)

    def cache(self, name: str) -> Cache:
        return Cache(Path(self.cache_dir) / f"{name}.sqlite")

    def model_folder(self, model: str, *, option: str) -> Path:
        """The folder of a model given as a folder or as `name[@revision]` on Hugging Face, downloaded if need be.

        `option` is what a user sets to point at a folder, such as "generator.model".
        """
        if (Path(model).expanduser() / "config.json").is_file():
            return Path(model).expanduser()
        if Path(model).expanduser().exists() or model.startswith((".", "/", "~")):
            raise ModelError(f"there is no model in '{model}': it has no config.json. Set {option} to a model folder.")
        if self.models_dir and (found := sorted(stored_model(Path(self.models_dir), model).glob("[!.]*"))):
            return found[0]
        from .hub import fetch

        with _quiet_logger("huggingface_hub"):
            return fetch(model, option=option, progress=self.progress)

    def model_stamp(self, model: str, *, option: str) -> str:
        """A value that changes whenever the model's files do."""
        return _stamp(self.model_folder(model, option=option))

    def model_config(self, model: str, *, option: str) -> dict[str, Any]:
        path = self.model_folder(model, option=option) / "config.json"
        try:
            return dict(json.loads(path.read_bytes()))
        except (ValueError, TypeError) as error:
            raise ModelError(f"{path}: not a model's configuration ({error}). Check {option}.") from error

    def load_model(self, auto_class: str, model: str, *, option: str, **settings: Any) -> Any:
        """A transformers model in evaluation mode, on the CPU. `auto_class` is a name such as "AutoModel"."""
        import torch

        settings = {"dtype": torch.float32, **settings, "weights_only": True}
        return self._from_pretrained(auto_class, model, option, settings).eval()

    def load_tokenizer(self, model: str, *, option: str, **settings: Any) -> Any:
        return self._from_pretrained("AutoTokenizer", model, option, settings)

    def _from_pretrained(self, auto_class: str, model: str, option: str, settings: dict[str, Any]) -> Any:
        folder = self.model_folder(model, option=option)
        with self.quiet():
            import transformers

            try:
                return getattr(transformers, auto_class).from_pretrained(folder, **settings, trust_remote_code=False)
            except Exception as error:
                raise ModelError(
                    f"the model '{model}' cannot be loaded ({describe(error)}). Check {option}."
                ) from error

    def derived_folder(self, key: str, make: Callable[[Path], None]) -> Path:
        """A cached folder that `make` fills once. It appears whole or not at all, also with two runs at once."""
        import filelock

        root = Path(self.cache_dir) / CONVERTED
        folder = root / key
        for found in (self.models_dir and Path(self.models_dir, CONVERTED, key), folder):
            if found and found.is_dir():
                return found
        try:
            root.mkdir(parents=True, exist_ok=True)
            with filelock.FileLock(root / f"{key}.lock"):
                if not folder.is_dir():
                    for stale in root.glob(f"{key}.partial*"):
                        shutil.rmtree(stale, ignore_errors=True)
                    partial = Path(tempfile.mkdtemp(prefix=f"{key}.partial", dir=root))
                    make(partial)
                    partial.rename(folder)
        except OSError as error:
            raise ModelError(f"{root}: cannot be written ({error.strerror}). Set TOOLKIT_CACHE to a folder.") from error
        return folder

    @contextlib.contextmanager
    def quiet(self) -> Iterator[None]:
        """Keep the notices and progress bars of transformers off the user's terminal."""
        from transformers.utils import logging as hub_logging

        bars = hub_logging.is_progress_bar_enabled()
        with warnings.catch_warnings(), _quiet_logger("transformers"):
            warnings.simplefilter("ignore")
            hub_logging.disable_progress_bar()
            try:
                yield
            finally:
                if bars:
                    hub_logging.enable_progress_bar()


def _stamp(folder: Path) -> str:
    if folder.parent.name == "snapshots":
        return folder.name  # the hub's commit
    files = sorted(path for path in folder.iterdir() if path.is_file())
    return cache_key([(path.name, path.stat().st_size, path.stat().st_mtime_ns) for path in files])


@contextlib.contextmanager
def _quiet_logger(name: str) -> Iterator[None]:
    logger = logging.getLogger(name)
    level = logger.level
    logger.setLevel(logging.CRITICAL)
    try:
        yield
    finally:
        logger.setLevel(level)
