"""What this machine can really compute on. A back end counts only after one real operation has worked on it."""

import contextlib
import ctypes
import functools
import importlib.util
import logging
import os
import shutil
import sys
from pathlib import Path

from .._base.errors import describe

log = logging.getLogger("toolkit")

CUBLAS_ADVICE = "CTranslate2 needs cuBLAS 12: install this package's extra cuda12, as in pip install '.[cuda12]'."
failed_in_ctranslate2: dict[str, str] = {}  # by device, the cause


def allow_two_openmp_runtimes() -> None:
    """On Windows, torch and CTranslate2 each bring Intel's, which ends the process when it is loaded twice."""
    if sys.platform == "win32":
        os.environ.setdefault("KMP_DUPLICATE_LIB_OK", "TRUE")


def ctranslate2_gpus() -> int:
    import ctranslate2

    return int(ctranslate2.get_cuda_device_count())


def may_have_gpu() -> bool:
    """Found without importing torch. CTranslate2 alone would miss the GPU where it is built without CUDA, as on ARM."""
    return bool(ctranslate2_gpus() or shutil.which("nvidia-smi"))


def torch_sees(kind: str) -> bool:
    import torch

    return torch.cuda.is_available() if kind == "cuda" else torch.backends.mps.is_available()


def multiply_on(device: str) -> None:
    import torch

    square = torch.ones(8, 8, device=device)
    (square @ square).relu().sum().item()


@functools.cache
def torch_problem(device: str) -> str | None:
    """Why torch cannot compute there, or None."""
    if device == "cpu":
        return None
    if not torch_sees(device.partition(":")[0]):
        return "torch finds no such device"
    try:
        multiply_on(device)
    except (RuntimeError, AssertionError) as error:
        too_old = (
            " This torch has no kernels for so old a card: install its build for CUDA 12.6."
            if "kernel image" in str(error)
            else ""
        )
        return f"{describe(error).rstrip('.')}.{too_old}".rstrip(".")
    return None


@functools.cache
def load_cublas() -> None:
    """pip puts the library where CTranslate2 does not look. Once it is loaded, it is found by its name."""
    spec = importlib.util.find_spec("nvidia")
    for folder in (spec.submodule_search_locations or ()) if spec else ():
        for name in ("lib/libcublasLt.so.12", "lib/libcublas.so.12", "bin/cublasLt64_12.dll", "bin/cublas64_12.dll"):
            with contextlib.suppress(OSError):
                ctypes.CDLL(str(Path(folder, "cublas", name)), ctypes.RTLD_GLOBAL)


@functools.cache
def say_once(message: str) -> None:
    log.warning("%s", message)
