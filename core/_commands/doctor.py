"""What `toolkit doctor` prints: what this machine has, and what a run would use."""

import importlib.metadata
import platform
from collections.abc import Iterator

from ... import __version__
from .._base.errors import ToolkitError
from .._models import devices
from .._models.runtime import Runtime

_PACKAGES = ("torch", "ctranslate2", "transformers", "nvidia-cublas-cu12", "ray")


def findings(runtime: Runtime) -> Iterator[str]:
    import torch

    yield f"toolkit {__version__}, Python {platform.python_version()}, {platform.system()} on {platform.machine()}"
    yield from (f"{name}: {_version(name)}" for name in _PACKAGES)
    yield f"CPU threads: {runtime.threads}"
    for index in range(torch.cuda.device_count()):
        yield f"cuda:{index}: {torch.cuda.get_device_name(index)}, {devices.torch_problem(f'cuda:{index}') or 'works'}"
    yield f"GPUs that CTranslate2 sees: {devices.ctranslate2_gpus()}"
    yield f"cache: {runtime.cache_dir}"
    try:
        yield f"Training would use {runtime.torch_device()}, in {str(runtime.fast_dtype()).removeprefix('torch.')}."
        yield f"Summarizing would use {_decoding(runtime)}."
    except ToolkitError as error:
        yield f"Nothing would run: {error}"


def _version(package: str) -> str:
    try:
        return importlib.metadata.version(package)
    except importlib.metadata.PackageNotFoundError:
        return "not installed"


def _decoding(runtime: Runtime) -> str:
    """Tried on a tiny random model, so that nothing is downloaded."""
    import tempfile

    import ctranslate2
    import numpy as np
    from ctranslate2.specs import TransformerEncoderModelSpec, TransformerEncoderSpec

    spec = TransformerEncoderModelSpec(encoder := TransformerEncoderSpec(1, 1, no_final_norm=True))
    layer = encoder.layer[0]
    encoder.embeddings[0].weight = np.ones((8, 8), np.float32)
    for norm in (layer.self_attention.layer_norm, layer.ffn.layer_norm):
        norm.gamma = norm.beta = np.ones(8, np.float32)
    for linear in (*layer.self_attention.linear, layer.ffn.linear_0, layer.ffn.linear_1):
        linear.weight = np.ones((24 if linear is layer.self_attention.linear[0] else 8, 8), np.float32)
    spec.register_vocabulary(["<unk>", *"abcdefg"])
    spec.validate()
    spec.optimize(quantization="int8")
    with tempfile.TemporaryDirectory() as folder:
        spec.save(folder)
        model = runtime.in_ctranslate2(
            lambda settings: ctranslate2.Encoder(folder, **settings), lambda e: e.forward_batch([[1]])
        )
        if model:
            model.forward_batch([[1]])
    return f"CTranslate2 on {model.device}, in {model.compute_type}" if model else "torch on CUDA"
