"""Training on a CPU with the frozen weights in int8. The adapters, and all else that is learnt, stay in float32."""

from functools import cached_property, partial
from typing import Any

import torch
from peft.tuners.lora import Linear as Adapted


def _rounded(rows: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """In int8, with a scale for each row."""
    scales = rows.abs().amax(1, keepdim=True).clamp_(min=1e-30).div_(126)  # in bfloat16, 127 could round to 128
    return rows.mul(scales.reciprocal()).round_().to(torch.int8), scales


def _times(rows: torch.Tensor, weight: torch.Tensor, weight_scales: torch.Tensor) -> torch.Tensor:
    whole, scales = _rounded(rows)
    return torch._int_mm(whole, weight.T).to(weight_scales.dtype).mul_(scales).mul_(weight_scales.T)


class _Frozen:
    """A layer's weight, rounded for each direction when it is first needed."""

    def __init__(self, layer: torch.nn.Linear) -> None:
        self.layer = layer

    @cached_property
    def forwards(self) -> tuple[torch.Tensor, torch.Tensor]:
        return _rounded(self.layer.weight.detach())

    @cached_property
    def backwards(self) -> tuple[torch.Tensor, torch.Tensor]:
        return _rounded(self.layer.weight.detach().T.contiguous())


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, rows: torch.Tensor, frozen: _Frozen) -> torch.Tensor:
        context.frozen = frozen
        result = _times(rows, *frozen.forwards)
        return result if frozen.layer.bias is None else result.add_(frozen.layer.bias)

    @staticmethod
    def backward(context: Any, gradient: torch.Tensor) -> tuple[torch.Tensor, None]:
        return _times(gradient, *context.frozen.backwards), None


def _forward(states: torch.Tensor, *, frozen: _Frozen, adapted: Any = None) -> torch.Tensor:
    rows = states.flatten(0, -2)
    result = _Product.apply(rows, frozen)
    if adapted is not None:
        up = adapted.lora_B.default.weight.to(result.dtype)
        result = result.addmm_(adapted.lora_A.default(rows), up.T, alpha=adapted.scaling["default"])
    return result.unflatten(0, states.shape[:-1])


def multiply_in_int8(model: torch.nn.Module) -> None:
    """Have every frozen linear layer of the model compute in int8, forwards and backwards."""
    for module in model.modules():
        if isinstance(module, Adapted):
            module.forward = partial(_forward, frozen=_Frozen(module.base_layer), adapted=module)
        elif isinstance(module, torch.nn.Linear) and not module.weight.requires_grad:
            module.forward = partial(_forward, frozen=_Frozen(module))  # type: ignore[method-assign]
