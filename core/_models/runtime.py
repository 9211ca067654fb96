"""The one place that picks devices and precision, and that finds, downloads and loads models."""

import contextlib
import json
import logging
import os
import re
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import platformdirs

from .._base.cache import Cache, cache_key
from .._base.errors import ConfigError, ModelError, describe
from . import devices
from .derived import derived

if TYPE_CHECKING:
    import torch

T = TypeVar("T")

CONVERTED = "converted-1"  # the folder of converted models, in the cache and in a `models_dir`
DOWNLOADS = "papers-1"  # the folder of downloaded papers, in the cache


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
        devices.allow_two_openmp_runtimes()
        if not re.fullmatch(r"auto|cpu|mps|cuda(:\d+)?", self.device):
            raise ConfigError(f"unknown device '{self.device}'. Choose from: auto, cpu, cuda, cuda:N, mps.")

    def torch_device(self) -> "torch.device":
        """The chosen device. `auto` takes the first that works of CUDA, MPS and the CPU."""
        import torch

        if self.device != "auto":
            if problem := devices.torch_problem(self.device):
                raise ConfigError(f"the device '{self.device}' is not available here: {problem}. Use --device cpu.")
            return torch.device(self.device)
        for kind in filter(devices.torch_sees, ("cuda", "mps")):
            if not (problem := devices.torch_problem(kind)):
                return torch.device(kind)
            devices.say_once(f"torch runs on the CPU, since it fails on {kind}: {problem}.")
        return torch.device("cpu")

    def fast_dtype(self) -> "torch.dtype":
        """bfloat16 where the hardware computes in it, else float32."""
        import torch

        kind = self.torch_device().type
        native_cpu = getattr(torch.cpu, "_is_avx512_bf16_supported", bool)
        fast = (
            torch.cuda.is_bf16_supported(including_emulation=False)
            if kind == "cuda"
            else kind == "cpu" and native_cpu()
        )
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
        return device if self._wants_cuda() and (device := self.torch_device()).type == "cuda" else None

    def has_cuda(self) -> bool:
        """Whether torch would compute on CUDA. Without a sign of a GPU, torch is not imported to find out."""
        return self._cuda_device() is not None

    def _wants_cuda(self) -> bool:
        return self.device.startswith("cuda") or (self.device == "auto" and devices.may_have_gpu())

    def ctranslate2_settings(self) -> dict[str, Any]:
        """Arguments for a CTranslate2 model: int8, on CUDA (with half precision for the rest) or else on the CPU."""
        if self._wants_cuda() and devices.ctranslate2_gpus() and self.device not in devices.failed_in_ctranslate2:
            return {"device": "cuda", "device_index": int(self.device.partition(":")[2] or 0), "compute_type": "auto"}
        return {"device": "cpu", "compute_type": "auto", "intra_threads": self.threads}

    def in_ctranslate2(self, make: Callable[[dict[str, Any]], T], attempt: Callable[[T], object]) -> T | None:
        """The model that `make` builds from `ctranslate2_settings`, or None if torch on CUDA should stand in for it.

        On CUDA it counts once `attempt` has worked with it. The order is CTranslate2 on CUDA, torch on CUDA, the CPU.
        """
        if (settings := self.ctranslate2_settings())["device"] == "cuda":
            try:
                devices.load_cublas()
                attempt(model := make(settings))
                return model
            except (RuntimeError, ValueError) as error:
                advice = f" {devices.CUBLAS_ADVICE}" if "cublas" in str(error).lower() else ""
                devices.failed_in_ctranslate2[self.device] = f"{describe(error).rstrip('.')}.{advice}"
        on_cuda = self.has_cuda()
        if cause := devices.failed_in_ctranslate2.get(self.device, "It is built without CUDA here." if on_cuda else ""):
            chosen = "torch on CUDA" if on_cuda else "the CPU"
            devices.say_once(f"Using {chosen}, since CTranslate2 on CUDA, which is faster, does not work. {cause}")
        return None if on_cuda else make(self.ctranslate2_settings())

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
        loaded, report = self._from_pretrained(auto_class, model, option, {**settings, "output_loading_info": True})
        if len(report["missing_keys"]) > len(loaded.state_dict()) / 4:
            raise ModelError(f"the weights in '{model}' are not those of a {type(loaded).__name__}. Check {option}.")
        return loaded.eval()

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
        """A cached folder that `make` fills once, and again if it is damaged."""
        fetched = self.models_dir and Path(self.models_dir, CONVERTED, key)
        return derived(Path(self.cache_dir, CONVERTED, key), fetched, make)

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
