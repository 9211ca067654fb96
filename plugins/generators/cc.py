"""ControlCode (Hayashi et al.): one model for all views, told which to write by plain text before the source."""

from toolkit.plugins.kit import Seq2Seq


class ControlCode(Seq2Seq):
    """A `Seq2Seq` whose prompt is the view's name."""

    def prompt(self, view: str, source: str) -> str:
        return f"{view}: {source}"
