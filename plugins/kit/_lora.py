"""LoRA adapters: added by peft for training, and folded into the weights for use."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import Field

from toolkit.core import Checkpoint, ConfigError, ModelError, Runtime, TrainableOptions

if TYPE_CHECKING:
    import torch

_SCALE = 2  # LoRA's alpha over its rank. It is part of the checkpoint format.
_A, _B = ".lora_A.default.weight", ".lora_B.default.weight"


class TuningOptions(TrainableOptions):
    """Which weights `make_trainable` trains."""

    lora_rank: int | None = Field(16, gt=0, description="none trains all weights")
    frozen_layers: int = Field(0, ge=0, description="how many of the lowest layers get no adapters, to save time")
    dropout: float | None = Field(0, ge=0, lt=1, description="none keeps the model's own, which halves a CPU's speed")
    int8: bool = Field(False, description="with LoRA on a CPU, compute with the frozen weights in int8, to save time")


def make_trainable(model: Any, options: TuningOptions, runtime: Runtime) -> None:
    """Set a transformers model up to train low-rank updates of its blocks' linear layers, or else all its weights."""
    import peft
    import torch

    if on_cpu := runtime.torch_device().type == "cpu":
        model.set_attn_implementation("eager")  # its backward pass is the faster one there
    for module in model.modules() if options.dropout is not None else ():
        for name, value in vars(module).items():
            if isinstance(value, float) and ("dropout" in name or isinstance(module, torch.nn.Dropout)):
                setattr(module, name, float(options.dropout or 0))
    if (rank := options.lora_rank) is None:
        return
    layers = []
    for name, module in model.named_modules():
        depth = next((int(part) for part in name.split(".") if part.isdigit()), None)
        in_a_block = isinstance(module, torch.nn.Linear) and depth is not None
        if in_a_block and ("decoder" in name.split(".") or (depth or 0) >= options.frozen_layers):
            layers.append(name)
    peft.inject_adapter_in_model(peft.LoraConfig(r=rank, lora_alpha=_SCALE * rank, target_modules=layers), model)
    if options.int8 and on_cpu:
        from ._int8 import multiply_in_int8

        multiply_in_int8(model)


def save_adapter(checkpoint: Checkpoint, folder: Path, options: Any, task: str) -> None:
    """Write a checkpoint's adapters as PEFT loads them. `options` have `model` and `lora_rank`."""
    import peft
    from safetensors.torch import save_file

    tensors = checkpoint.tensors()
    if not all(name.endswith((_A, _B)) for name in tensors):
        raise ConfigError(f"{checkpoint.folder}: was not trained with LoRA alone. Export it without --adapter.")
    name, _, revision = options.model.partition("@")
    layers = sorted(each.removesuffix(_A) for each in tensors if each.endswith(_A))
    base = {"base_model_name_or_path": name, "revision": revision or None, "task_type": task}
    peft.LoraConfig(
        r=options.lora_rank, lora_alpha=_SCALE * options.lora_rank, target_modules=layers, **base
    ).save_pretrained(folder)
    renamed = {f"base_model.model.{key.replace('.default.', '.')}": each for key, each in tensors.items()}
    save_file(renamed, folder / "adapter_model.safetensors")


def load_whole(network: "torch.nn.Module", checkpoint: Checkpoint) -> None:
    """Load a network that has no backbone, for use."""
    try:
        network.load_state_dict(checkpoint.tensors())
    except RuntimeError as error:
        raise ModelError(f"'{checkpoint.folder}' does not fit this model and these options.") from error
    network.eval()


def apply_weights(model: "torch.nn.Module", tensors: "Mapping[str, torch.Tensor]") -> None:
    """Load trained tensors into a plain model: W += scale · BA for each adapter, and the others as they are."""
    import torch

    if not tensors or {name.removesuffix(_A) for name in tensors if name.endswith(_A)} != {
        name.removesuffix(_B) for name in tensors if name.endswith(_B)
    }:
        raise ModelError("the checkpoint's weights are missing or incomplete. Train it again, or restore its files.")
    with torch.no_grad():
        for name, tensor in tensors.items():
            try:
                if name.endswith(_A):
                    layer = name.removesuffix(_A)
                    model.get_parameter(f"{layer}.weight").addmm_(tensors[layer + _B], tensor, alpha=_SCALE)
                elif not name.endswith(_B):
                    model.get_parameter(name).copy_(tensor)
            except (AttributeError, KeyError, RuntimeError) as error:
                raise ModelError(
                    f"the checkpoint does not fit the model (at '{name}'). Use the model that it was trained on."
                ) from error
