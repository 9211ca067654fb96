"""What the generators on a Longformer Encoder-Decoder share, and how to make one out of BART."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from pydantic import Field

from toolkit.core import ConfigError, Runtime, TrainingPair, TrainingRequest
from toolkit.plugins.kit import OneTarget, OneTargetOptions, TorchDecoder

log = logging.getLogger("toolkit")


class LongOptions(OneTargetOptions):
    model: str = Field("allenai/led-large-16384-arxiv", description="an LED, or a BART to make one of")
    source_tokens: int = Field(4096, ge=32)
    window: int = Field(512, ge=8, multiple_of=2, description="of local attention, in an LED made of a BART")


@dataclass(frozen=True)
class Memory:
    """What the decoder attends to, and a value for each source that a generator's own loss is made of."""

    states: torch.Tensor  # (sources, tokens, hidden)
    mask: torch.Tensor
    extra: Sequence[torch.Tensor] = ()


class LongGenerator(OneTarget):
    """A generator on an LED, in torch alone. Subclasses put a module between the encoder and the decoder."""

    Options = LongOptions
    options: LongOptions
    learned = (*OneTarget.learned, "window")
    _batch: tuple[list[list[int]], Memory] | None = None

    def _bridge(self, hidden: int) -> torch.nn.Module:
        return torch.nn.Identity()

    def _remember(self, ids: torch.Tensor, states: torch.Tensor, mask: torch.Tensor) -> Memory:
        return Memory(states, mask)

    def _own_losses(self, pairs: Sequence[TrainingPair], memory: Memory) -> dict[str, torch.Tensor]:
        return {}

    def checked_config(self) -> dict[str, Any]:
        config = self.runtime.model_config(self.options.model, option="generator.model")
        if config.get("model_type") not in ("led", "bart"):
            raise ConfigError(f"{self.name} needs an LED or a BART, not '{self.options.model}'. Check generator.model.")
        if self.options.source_tokens > config.get("max_encoder_position_embeddings", self.options.source_tokens):
            raise ConfigError("the model takes fewer tokens than generator.source_tokens. Lower it.")
        return {**config, "model_type": "led"}

    def backbone(self) -> tuple[Any, Any]:
        model, tokenizer = super().backbone()
        if model.config.model_type == "bart":
            log.info("Making an LED of the BART %s.", self.options.model.partition("@")[0])
            model = led_of_bart(model, self.options.source_tokens, self.options.window, self.runtime)
        model.bridge = self._bridge(model.config.d_model).eval()
        return model, tokenizer

    def torch_decoder(self, model: Any, tokenizer: Any) -> TorchDecoder:
        decoder = TorchDecoder(self.runtime, model, tokenizer, encode=self._encode)
        decoder.tokenizer.encode_special_tokens = True  # a paper's own "<s>" is text, and starts no sentence
        return decoder

    def _memory(self, sources: Sequence[list[int]]) -> Memory:
        model = self.decoder.model
        ids, mask = self.decoder.padded(sources)
        starts = ids == model.config.bos_token_id  # these attend to all tokens, and all tokens to them
        with self.runtime.quiet():
            states = model.get_encoder()(input_ids=ids, attention_mask=mask.long(), global_attention_mask=starts.long())
        return self._remember(ids, states[0], mask)

    def _encode(self, sources: Sequence[list[int]]) -> tuple[Any, Any]:
        known, memory = self._batch or ([], None)
        if memory and all(source in known for source in sources):
            rows = [known.index(source) for source in sources]
            return memory.states[rows], memory.mask[rows]
        memory = self._memory(sources)
        return memory.states, memory.mask

    def export(self, folder: Path, *, adapter: bool = False) -> None:
        if adapter or any(name.startswith("bridge.") for name in self.checkpoint.arrays()):
            raise ConfigError(f"{self.name}: only a plain LED can be exported, and only as a whole model.")
        super().export(folder)

    def start_training(self, request: TrainingRequest) -> torch.nn.Module:
        model: Any = super().start_training(request)
        model.bridge.requires_grad_(True)
        return model

    def losses(self, items: Sequence[Any], request: TrainingRequest) -> dict[str, torch.Tensor]:
        sources = self.learner.source_ids(items)
        memory = self._memory(sources)
        self._batch = (sources, memory)  # the objectives reuse this encoder pass
        try:
            return request.objective_losses(self, items) | self._own_losses(items, memory)
        finally:
            self._batch = None


def led_of_bart(bart: Any, positions: int, window: int, runtime: Runtime) -> Any:
    """BART's position embeddings are tiled, and its self-attention becomes both the local and the global one."""
    from transformers import LEDConfig, LEDForConditionalGeneration

    shared = LEDConfig().to_dict().keys() - {"model_type", "architectures", "transformers_version"}
    config = LEDConfig(
        **{key: value for key, value in bart.config.to_dict().items() if key in shared},
        max_encoder_position_embeddings=-(-positions // window) * window,
        max_decoder_position_embeddings=bart.config.max_position_embeddings,
        attention_window=window,
    )
    with runtime.quiet():
        led = LEDForConditionalGeneration(config)
    old, weights = bart.state_dict(), {}
    for name, new in led.state_dict().items():
        source = name.replace("led.", "model.", 1).replace("longformer_self_attn.", "").replace("_global.", ".")
        for ours, theirs in {"query": "q_proj", "key": "k_proj", "value": "v_proj", "output": "out_proj"}.items():
            source = source.replace(f"self_attn.{ours}.", f"self_attn.{theirs}.")
        weights[name] = old[source]
        if "embed_positions" in name:
            table = old[source][2:]  # BART leaves two rows unused
            weights[name] = table[torch.arange(len(new)) % len(table)]
    led.load_state_dict(weights)
    return led.eval()
