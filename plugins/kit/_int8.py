"""Training on a CPU with the frozen weights in int8. The adapters, and all else that is learnt, stay in float32."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import Any

import torch
from peft.tuners.lora import Linear as Adapted

Times = Callable[[torch.Tensor], torch.Tensor]


def _rounded(rows: torch.Tensor, largest: int = 126) -> tuple[torch.Tensor, torch.Tensor]:
    """Whole numbers, with a scale for each row. In bfloat16, 127 could round to 128."""
    scales = rows.abs().amax(1, keepdim=True).clamp_(min=1e-30).div_(largest)
    return rows.mul(scales.reciprocal()).round_(), scales


def _with_vnni(weight: torch.Tensor) -> Times:
    whole_weight, weight_scales = _rounded(weight)
    whole_weight = whole_weight.to(torch.int8)

    def times(rows: torch.Tensor) -> torch.Tensor:
        whole, scales = _rounded(rows)
        product = torch._int_mm(whole.to(torch.int8), whole_weight.T)
        return product.to(weight_scales.dtype).mul_(scales).mul_(weight_scales.T)

    return times


def _with_avx2(weight: torch.Tensor) -> Times:
    """AVX2 adds pairs of products in 16 bits, so the weights get only 7. Its other factor has no sign."""
    whole_weight, weight_scales = _rounded(weight.float(), 63)
    packed = torch.ops.onednn.qlinear_prepack(whole_weight.to(torch.int8), None)
    factor = (packed, weight_scales.flatten(), torch.zeros(len(weight), dtype=torch.long))
    dtype = weight.dtype

    def times(rows: torch.Tensor) -> torch.Tensor:
        whole, scales = _rounded(rows.float())
        product = torch.ops.onednn.qlinear_pointwise(
            whole.add_(128).to(torch.uint8), 1.0, 128, *factor, None, 1.0, 0, torch.float32, "none", [], ""
        )
        return product.mul_(scales).to(dtype)

    return times


class _Frozen:
    """A layer's weight, rounded for each direction when it is first needed."""

    def __init__(self, layer: torch.nn.Linear, kernel: Callable[[torch.Tensor], Times]) -> None:
        self.layer, self._kernel = layer, kernel

    @cached_property
    def forwards(self) -> Times:
        return self._kernel(self.layer.weight.detach())

    @cached_property
    def backwards(self) -> Times:
        return self._kernel(self.layer.weight.detach().T.contiguous())


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, rows: torch.Tensor, frozen: _Frozen) -> torch.Tensor:
        context.frozen = frozen
        result = frozen.forwards(rows)
        return result if frozen.layer.bias is None else result.add_(frozen.layer.bias)

    @staticmethod
    def backward(context: Any, gradient: torch.Tensor) -> tuple[torch.Tensor, None]:
        return context.frozen.backwards(gradient), None


def _forward(states: torch.Tensor, *, frozen: _Frozen, adapted: Any = None) -> torch.Tensor:
    rows = states.flatten(0, -2)
    result = _Product.apply(rows, frozen)
    if adapted is not None:
        up = adapted.lora_B.default.weight.to(result.dtype)
        result = result.addmm_(adapted.lora_A.default(rows), up.T, alpha=adapted.scaling["default"])
    return result.unflatten(0, states.shape[:-1])


def multiply_in_int8(model: torch.nn.Module) -> None:
    """Have every frozen linear layer of the model compute in int8, forwards and backwards.

    Without VNNI, torch's own int8 product is a plain loop, many times slower than float32. A processor that lacks
    AVX2 as well is left to compute in floats.
    """
    if not torch.backends.cpu.get_cpu_capability().startswith("AVX"):
        return
    kernel = _with_vnni if torch.cpu._is_vnni_supported() else _with_avx2
    for module in model.modules():
        if isinstance(module, Adapted):
            module.forward = partial(_forward, frozen=_Frozen(module.base_layer, kernel), adapted=module)
        elif isinstance(module, torch.nn.Linear) and not module.weight.requires_grad:
            module.forward = partial(_forward, frozen=_Frozen(module, kernel))  # type: ignore[method-assign]
