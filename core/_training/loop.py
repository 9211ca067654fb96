"""The one training loop. The batch of each step follows from the seed, so a resumed run equals an unbroken one."""

import functools
import logging
import math
import random
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING, Any, Literal

from pydantic import Field

from .._base.batching import batched, is_out_of_memory
from .._base.errors import ModelError
from .._base.files import atomic_path
from .._models.checkpoint import Checkpoint
from .._plugin.plugin import Options
from .._plugin.trainable import Trainable, TrainingRequest
from .judge import Judge
from .processes import Processes
from .resuming import STATE_FILE
from .training_data import TrainingData

if TYPE_CHECKING:
    import torch

log = logging.getLogger("toolkit")

_SAVE_SECONDS = 120


class TrainOptions(Options):
    stage: Literal["extractor", "generator"] | None = Field(None, description="by default the last that can be trained")
    views: tuple[str, ...] = Field((), description="by default all that the data has references for")
    epochs: float = Field(1, gt=0)
    steps: int | None = Field(None, gt=0, description="in place of epochs")
    batch_size: int = Field(16, gt=0, description="items in one step, over all processes")
    micro_batch_size: int = Field(4, gt=0, description="items in one forward pass")
    learning_rate: float = Field(5e-4, gt=0)
    schedule: Literal["linear", "constant"] = "linear"
    warmup: float = Field(0.05, ge=0, le=1, description="share of the steps")
    weight_decay: float = Field(0.01, ge=0)
    clip: float = Field(1.0, gt=0)
    precision: Literal["auto", "float32", "bfloat16"] = "auto"
    validations: int = Field(4, gt=0, description="how often in the run")
    validation_items: int = Field(1000, gt=0, description="items for the loss, and papers for a score")
    select: str = Field("loss", description="what picks the best weights: loss, or a score such as rouge1")
    metric: str = Field("rouge", description="the metric that gives that score")
    holdout: float = Field(0.1, gt=0, lt=0.5, description="share of the papers, when no validation data is given")
    limit: int | None = Field(None, gt=0, description="examples to take from each file")
    start_from: str | None = Field(None, description="a checkpoint to go on from, such as shipped:cc")
    log_to: tuple[str, ...] = Field(
        (), exclude=True, description="trackers of accelerate, such as tensorboard or wandb"
    )
    half_weights: bool = Field(False, description="save the weights in float16")


@dataclass(frozen=True)
class Outcome:
    weights: "dict[str, torch.Tensor]"
    summary: dict[str, Any]
    history: list[dict[str, float]]


def run_loop(
    plugin: Trainable,
    request: TrainingRequest,
    data: TrainingData,
    config: TrainOptions,
    folder: Path,
    *,
    state: dict[str, Any],
    processes: Processes,
    judge: Judge | None,
    after_step: Callable[[Mapping[str, float]], None],
) -> Outcome:
    """The `judge` picks the best weights, and without one the validation loss does.

    `after_step` gets each row of history.
    """
    import torch

    device = plugin.runtime.torch_device()
    dtype = plugin.runtime.fast_dtype() if config.precision == "auto" else getattr(torch, config.precision)
    autocast = functools.partial(torch.autocast, device.type, dtype, enabled=dtype != torch.float32)
    torch.manual_seed(request.seed)
    model = plugin.start_training(request).to(device)
    parameters = {name: parameter for name, parameter in model.named_parameters() if parameter.requires_grad}
    if config.start_from:
        misfit = f"train.start_from: '{config.start_from}' was trained with another plugin, model or size."
        _assign(parameters, Checkpoint.open(config.start_from).tensors(), misfit)
    for parameter in model.parameters():
        if not parameter.requires_grad and parameter.is_floating_point():
            parameter.data = parameter.data.to(dtype)  # autocast would otherwise convert it at every step
    optimizer = torch.optim.AdamW(parameters.values(), config.learning_rate, weight_decay=config.weight_decay)

    items, checks = data.items(plugin, request, config.validation_items)
    steps = config.steps or math.ceil(config.epochs * len(items) / config.batch_size)
    validate_at = {math.ceil(steps * (part + 1) / config.validations) for part in range(config.validations)}

    at_once = config.micro_batch_size

    def passes(items: Sequence[Any], seed: int, total: int) -> Iterator[tuple[dict[str, float], dict[str, float]]]:
        torch.manual_seed(seed)
        for part in batched(items, at_once):
            with autocast():
                losses = {name: loss * len(part) / total for name, loss in plugin.losses(part, request).items()}
            if torch.is_grad_enabled():
                torch.stack(list(losses.values())).sum().backward()
            notes = {f"{o.name}.{key}": value for o in request.objectives for key, value in o.statistics().items()}
            yield {name: loss.item() for name, loss in losses.items()}, notes

    def measure(batch: Sequence[Any], seed: int) -> tuple[dict[str, float], dict[str, float]]:
        """The mean losses and the objectives' statistics. Each part has a seed, whichever process takes it."""
        nonlocal at_once
        parts = list(enumerate(batched(sorted(batch, key=plugin.item_length), config.micro_batch_size)))
        while True:
            try:
                rows = [
                    row
                    for number, part in processes.share(parts)
                    for row in passes(part, seed + number * 2**40, len(batch))
                ]
                break
            except (MemoryError, RuntimeError) as error:
                if not is_out_of_memory(error) or at_once == 1:
                    raise
            at_once //= 2
            optimizer.zero_grad()
            log.warning("Memory ran out. Going on with %d items at a time.", at_once)
        terms, statistics = zip(*processes.gather(rows), strict=True)
        return _combined(terms, sum), _combined(statistics, fmean)

    def snapshot() -> "dict[str, torch.Tensor]":
        return {name: parameter.detach().cpu().clone() for name, parameter in parameters.items()}

    def validate(step: int) -> dict[str, float]:
        model.eval()
        with torch.no_grad():
            found = {"validation": sum(measure(checks, request.seed)[0].values())}
            with autocast():
                found |= {f"validation.{config.select}": judge.score(processes)} if judge else {}
        log.info("Step %d of %d: %s", step, steps, ", ".join(f"{name} {value:.4f}" for name, value in found.items()))
        cost = judge.sign * -found[f"validation.{config.select}"] if judge else found["validation"]
        if "best" not in state or cost < state["best_cost"]:
            state.update(best=snapshot(), best_cost=cost, best_step=step)
        return found

    if "weights" in state:
        _assign(
            parameters, state.pop("weights"), f"{folder}: holds an unfinished run of another model. Name a new folder."
        )
        optimizer.load_state_dict(state.pop("optimizer"))
        log.info("Resuming after step %d.", state["step"])
    log.info("Training '%s' for %d steps over %d items.", plugin.name, steps, len(items))
    saved = reported = -math.inf
    for step, indices in zip(range(1, steps + 1), _batches(len(items), config.batch_size, request.seed), strict=False):
        if step <= state["step"]:
            continue
        start = time.monotonic()
        model.train()
        terms, statistics = measure([items[index] for index in indices], request.seed * 1_000_003 + step)
        if not math.isfinite(loss := sum(terms.values())):
            raise ModelError(f"the loss is not finite at step {step}. Lower train.learning_rate.")
        processes.add_gradients(list(parameters.values()))
        torch.nn.utils.clip_grad_norm_(parameters.values(), config.clip)
        for group in optimizer.param_groups:
            group["lr"] = config.learning_rate * _rate(step, steps, config)
        optimizer.step()
        optimizer.zero_grad()
        checked = validate(step) if step in validate_at else {}
        state["history"].append({"step": step, "loss": loss, **terms, **statistics, **checked})
        after_step(state["history"][-1])
        state.update(step=step, seconds=state["seconds"] + time.monotonic() - start)
        if start - reported > 30:
            recent, left = state["history"][-20:], state["seconds"] / step * (steps - step) / 60
            log.info("Step %d of %d: loss %.4f, %.0f min left", step, steps, fmean(r["loss"] for r in recent), left)
            reported = start
        if processes.is_main and (checked or start - saved > _SAVE_SECONDS):
            with atomic_path(folder / STATE_FILE) as path:
                torch.save({**state, "weights": snapshot(), "optimizer": optimizer.state_dict()}, path)
            saved = start
    best = state["history"][state["best_step"] - 1]
    summary = {
        "items": len(items),
        "steps": steps,
        "best_step": state["best_step"],
        "validation_loss": round(best["validation"], 4),
        **({"validation_score": round(best[f"validation.{config.select}"], 4)} if judge else {}),
        "minutes": round(state["seconds"] / 60, 1),
        "device": device.type,
        "processes": processes.count,
        "precision": str(dtype).removeprefix("torch."),
    }
    weights = {name: tensor.half() if config.half_weights else tensor for name, tensor in state["best"].items()}
    return Outcome(weights, summary, state["history"])


def _assign(parameters: "Mapping[str, torch.Tensor]", tensors: "Mapping[str, torch.Tensor]", misfit: str) -> None:
    if {name: each.shape for name, each in tensors.items()} != {name: each.shape for name, each in parameters.items()}:
        raise ModelError(misfit)
    for name, parameter in parameters.items():
        parameter.data.copy_(tensors[name])


def _combined(rows: Sequence[dict[str, float]], combine: Callable[[list[float]], float]) -> dict[str, float]:
    names = dict.fromkeys(name for row in rows for name in row)
    return {name: combine([row[name] for row in rows if name in row]) for name in names}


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
