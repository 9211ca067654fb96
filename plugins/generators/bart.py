"""A plain sequence-to-sequence summarizer, such as MuP's baseline."""

from toolkit.plugins.kit import OneTarget


class Bart(OneTarget):
    """A `Seq2Seq` with no prompt, which writes one text for every view."""
