"""Any Hugging Face encoder-decoder as it is, such as a summarizer of news."""

from typing import Any, ClassVar

from pydantic import Field

from toolkit.plugins.kit import OneTarget, OneTargetOptions


class Pretrained(OneTarget):
    """Needs no checkpoint, but can be trained like any other."""

    class Options(OneTargetOptions):
        prefix: str = Field("", description="text before the source, such as 'summarize: ' for T5")

    options: Options
    learned: ClassVar[tuple[str, ...]] = (*OneTarget.learned, "prefix")
    needs_checkpoint = False

    def checked_config(self) -> dict[str, Any]:
        """The source is cut to what the model takes, so that naming a model is enough."""
        config = self.runtime.model_config(self.options.model, option="generator.model")
        limit = config.get("max_position_embeddings") or self.options.source_tokens
        self.options = self.options.model_copy(update={"source_tokens": min(limit, self.options.source_tokens)})
        return super().checked_config()

    def prompt(self, view: str, source: str) -> str:
        return f"{self.options.prefix.rstrip()} {source}".lstrip()
