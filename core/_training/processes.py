"""Training in several processes, through accelerate. With one process, all of this does nothing."""

import logging
import os
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, TypeVar

from .._models.runtime import Runtime

if TYPE_CHECKING:
    import torch

T = TypeVar("T")


class Processes:
    """`runtime` has this process's own device.

    Gradients are added up here and not by wrapping the model, since a plugin calls its model's parts as it likes.
    """

    def __init__(self, runtime: Runtime) -> None:
        self.runtime, self.count, self._index = runtime, 1, 0
        if int(os.environ.get("WORLD_SIZE") or 1) > 1:
            from accelerate import PartialState

            self._state = PartialState(cpu=runtime.torch_device().type != "cuda")
            self.count, self._index = self._state.num_processes, self._state.process_index
            device = self._state.device
            self.runtime = replace(runtime, device=str(device) if device.type == "cuda" else "cpu")
        self.is_main = self._index == 0
        if not self.is_main:
            logging.getLogger("toolkit").setLevel(logging.WARNING)

    def share(self, items: Sequence[T]) -> Sequence[T]:
        return items[self._index :: self.count]

    def gather(self, items: list[T]) -> list[T]:
        """The items of all processes."""
        if self.count == 1:
            return items
        from accelerate.utils import gather_object

        return list(gather_object(items))

    def add_gradients(self, parameters: "Sequence[torch.nn.Parameter]") -> None:
        """A parameter that no process used keeps having no gradient, as it would in one process."""
        if self.count == 1:
            return
        import torch
        from accelerate.utils import reduce

        indices = self.gather([index for index, each in enumerate(parameters) if each.grad is not None])
        used = [parameters[index] for index in sorted(set(indices))]
        own = torch.cat([(torch.zeros_like(each) if each.grad is None else each.grad).flatten() for each in used])
        for each, total in zip(used, reduce(own, "sum").split([each.numel() for each in used]), strict=True):
            each.grad = total.view_as(each)

    def wait(self) -> None:
        if self.count > 1:
            self._state.wait_for_everyone()
