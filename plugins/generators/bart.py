"""A plain sequence-to-sequence summarizer, such as MuP's baseline."""

from ..kit._one_target import OneTarget


class Bart(OneTarget):
    pass
