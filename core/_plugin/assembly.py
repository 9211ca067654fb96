"""Make a pipeline's plugins, with their options in order: the registry's, the recipe's, a checkpoint's, the user's."""

import shlex
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from .._base.errors import ModelError
from .._models.runtime import Runtime
from .registry import Recipe, Registry, Settings, stage_options
from .trainable import Trainable


@dataclass(frozen=True)
class Assembly:
    """Makes the plugins of one recipe. `flags` are those of a command that names it, without their dashes."""

    registry: Registry
    recipe: Recipe
    settings: Settings
    runtime: Runtime
    flags: Mapping[str, str | None]

    def create(self, stage: str, name: str, **fixed: Any) -> Any:
        own, given = (stage_options(stage, name, each) for each in (self.recipe.options, self.settings))
        if "model" in given:  # a recipe's tokenizer is that of its own model
            own = {key: value for key, value in own.items() if key != "tokenizer"}
        if own.get("checkpoint") == "none" and {**given, **fixed}.get("checkpoint"):
            # The recipe says how to train. What a checkpoint was in fact trained with goes before that.
            learned = getattr(self.registry.plugin_class(stage, name), "learned", ())
            own = {key: value for key, value in own.items() if key not in learned}
        return self.registry.create(stage, name, {**own, **given, **fixed}, runtime=self.runtime)

    def for_view(self, name: str) -> Any:
        """A view's own generator. It takes only the options that stand under its name."""
        options = stage_options(name, name, self.recipe.options, self.settings)
        return self.registry.create("generator", name, options, runtime=self.runtime)

    def trained(self, stage: str, name: str) -> Any:
        """The plugin, or an error with the command that trains it."""
        plugin = self.create(stage, name)
        if not (isinstance(plugin, Trainable) and plugin.needs_checkpoint and not plugin.options.checkpoint):
            return plugin
        first = stage == "extractor" and self.recipe.extractor_from
        flags = {**({"pipeline": first} if first else self.flags), "registry": self.registry.path}
        command = " ".join(f"--{flag} {shlex.quote(str(value))}" for flag, value in flags.items() if value)
        raise ModelError(
            f"the {stage} '{name}' has no trained weights. Train them with `toolkit train {command} --set "
            f"train.stage={stage} --dataset NAME --data PATH --output DIR`, then add --set {stage}.checkpoint=DIR."
        )
