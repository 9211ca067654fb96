"""ControlCode (Hayashi et al.): one model for all views, told which to write by plain text before the source."""

from ..kit._seq2seq import Seq2Seq


class ControlCode(Seq2Seq):
    def prompt(self, view: str, source: str) -> str:
        return f"{view}: {source}"
