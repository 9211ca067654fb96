"""The one training loop. The batch of each step follows from the seed, so a resumed run equals an unbroken one."""

import logging
import math
import random
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from pydantic import Field

from ._batching import batched
from ._errors import InputError, ModelError, describe
from ._example import Example
from ._files import atomic_path
from ._plugin import Options
from ._trainable import Trainable, TrainingRequest

if TYPE_CHECKING:
    import torch

log = logging.getLogger("toolkit")

STATE_FILE = "resume.pt"
_SAVE_SECONDS = 120


class TrainOptions(Options):
    stage: Literal["extractor", "generator"] | None = Field(None, description="by default the last that can be trained")
    epochs: float = Field(1, gt=0)
    steps: int | None = Field(None, gt=0, description="in place of epochs")
    batch_size: int = Field(16, gt=0, description="items in one step")
    micro_batch_size: int = Field(4, gt=0, description="items in one forward pass")
    learning_rate: float = Field(5e-4, gt=0)
    schedule: Literal["linear", "constant"] = "linear"
    warmup: float = Field(0.05, ge=0, le=1, description="share of the steps")
    weight_decay: float = Field(0.01, ge=0)
    clip: float = Field(1.0, gt=0)
    precision: Literal["auto", "float32", "bfloat16"] = "auto"
    validations: int = Field(4, gt=0, description="how often in the run")
    validation_items: int = Field(1000, gt=0)
    holdout: float = Field(0.1, gt=0, lt=0.5, description="share of the papers, when no validation data is given")
    limit: int | None = Field(None, gt=0, description="examples to take from each file")
    half_weights: bool = Field(False, description="save the weights in float16")


@dataclass(frozen=True)
class Outcome:
    weights: "dict[str, torch.Tensor]"
    summary: dict[str, Any]
    history: list[dict[str, float]]


def run_loop(
    plugin: Trainable,
    request: TrainingRequest,
    examples: Sequence[Example],
    held_out: Sequence[Example],
    config: TrainOptions,
    folder: Path,
    *,
    identity: str,
) -> Outcome:
    import torch

    state = _load_state(folder / STATE_FILE, identity)
    device = plugin.runtime.torch_device()
    dtype = plugin.runtime.fast_dtype() if config.precision == "auto" else getattr(torch, config.precision)
    torch.manual_seed(request.seed)
    model = plugin.start_training(request).to(device)
    parameters = {name: parameter for name, parameter in model.named_parameters() if parameter.requires_grad}
    for parameter in model.parameters():
        if not parameter.requires_grad and parameter.is_floating_point():
            parameter.data = parameter.data.to(dtype)  # autocast would otherwise convert it at every step
    optimizer = torch.optim.AdamW(parameters.values(), config.learning_rate, weight_decay=config.weight_decay)

    log.info("Preparing %d examples, and %d for validation.", len(examples), len(held_out))
    items, checks = plugin.training_items(examples, request), list(plugin.training_items(held_out, request))
    if not items or not checks:
        which = "validation" if items else "training"
        raise InputError(f"the {which} data holds nothing that '{plugin.name}' can learn from. Check --dataset.")
    checks = random.Random(0).sample(checks, min(len(checks), config.validation_items))
    steps = config.steps or math.ceil(config.epochs * len(items) / config.batch_size)
    validate_at = {math.ceil(steps * (part + 1) / config.validations) for part in range(config.validations)}

    def mean_losses(batch: Sequence[Any]) -> dict[str, float]:
        means: dict[str, float] = defaultdict(float)
        for part in batched(sorted(batch, key=plugin.item_length), config.micro_batch_size):
            with torch.autocast(device.type, dtype, enabled=dtype != torch.float32):
                losses = {name: loss * len(part) / len(batch) for name, loss in plugin.losses(part, request).items()}
            if torch.is_grad_enabled():
                torch.stack(list(losses.values())).sum().backward()
            for name, loss in losses.items():
                means[name] += loss.item()
        return means

    def snapshot() -> "dict[str, torch.Tensor]":
        return {name: parameter.detach().cpu().clone() for name, parameter in parameters.items()}

    def save() -> None:
        with atomic_path(folder / STATE_FILE) as path:
            torch.save({**state, "weights": snapshot(), "optimizer": optimizer.state_dict()}, path)

    if "weights" in state:
        model.load_state_dict(state.pop("weights"), strict=False)
        optimizer.load_state_dict(state.pop("optimizer"))
        log.info("Resuming after step %d.", state["step"])
    log.info("Training '%s' for %d steps over %d items.", plugin.name, steps, len(items))
    saved = reported = -math.inf
    for step, indices in zip(range(1, steps + 1), _batches(len(items), config.batch_size, request.seed), strict=False):
        if step <= state["step"]:
            continue
        start = time.monotonic()
        torch.manual_seed(request.seed * 1_000_003 + step)
        model.train()
        row = mean_losses([items[index] for index in indices])
        if not math.isfinite(sum(row.values())):
            raise ModelError(f"the loss is not finite at step {step}. Lower train.learning_rate.")
        torch.nn.utils.clip_grad_norm_(parameters.values(), config.clip)
        for group in optimizer.param_groups:
            group["lr"] = config.learning_rate * _rate(step, steps, config)
        optimizer.step()
        optimizer.zero_grad()
        row = {"step": step, "loss": sum(row.values()), **row}
        if step in validate_at:
            model.eval()
            with torch.no_grad():
                row["validation"] = sum(mean_losses(checks).values())
            log.info("Step %d of %d: validation loss %.4f", step, steps, row["validation"])
            if "best" not in state or row["validation"] < state["best_loss"]:
                state.update(best=snapshot(), best_loss=row["validation"], best_step=step)
        state["history"].append(row)
        state.update(step=step, seconds=state["seconds"] + time.monotonic() - start)
        if start - reported > 30:
            recent = [each["loss"] for each in state["history"][-20:]]
            left = state["seconds"] / step * (steps - step) / 60
            log.info("Step %d of %d: loss %.4f, %.0f min left", step, steps, sum(recent) / len(recent), left)
            reported = start
        if step in validate_at or start - saved > _SAVE_SECONDS:
            save()
            saved = start
    summary = {
        "items": len(items),
        "steps": steps,
        "best_step": state["best_step"],
        "validation_loss": round(state["best_loss"], 4),
        "minutes": round(state["seconds"] / 60, 1),
        "device": device.type,
        "precision": str(dtype).removeprefix("torch."),
    }
    weights = {name: tensor.half() if config.half_weights else tensor for name, tensor in state["best"].items()}
    return Outcome(weights, summary, state["history"])


def _batches(count: int, size: int, seed: int) -> Iterator[list[int]]:
    def indices() -> Iterator[int]:
        generator = random.Random(seed)
        while True:
            yield from generator.sample(range(count), count)

    return batched(indices(), size)


def _rate(step: int, steps: int, config: TrainOptions) -> float:
    warmup = config.warmup * steps
    if step < warmup:
        return step / warmup
    return 1.0 if config.schedule == "constant" else (steps - step + 1) / (steps - warmup + 1)


def _load_state(path: Path, identity: str) -> dict[str, Any]:
    import torch

    if not path.is_file():
        return {"version": 1, "identity": identity, "step": 0, "seconds": 0.0, "history": []}
    try:
        state: dict[str, Any] = torch.load(path, map_location="cpu", weights_only=True)
    except Exception as error:
        raise InputError(f"{path}: cannot be resumed ({describe(error)}). Name a new folder.") from error
    if state.get("identity") != identity:
        raise InputError(f"{path.parent}: holds an unfinished run with other settings or data. Name a new folder.")
    return state
