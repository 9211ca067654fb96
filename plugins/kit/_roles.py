"""What each sentence of a paper is for, judged by a small network over its words, its place and its neighbours."""

from collections.abc import Mapping

import numpy as np

from toolkit.core import ROLES, Checkpoint, ModelError, Paper, label_roles

from ._words import WordBags, word_bags

SENTENCE_ROLES = ("background", "earlier-work", "aim", "method", "result", "conclusion", "limitation", "other")
ROLE_PLACE_COLUMNS = len(ROLES) + 7

# Authors put more under a label than it says.
_UNDER_LABEL = {
    "background": ("background", "earlier-work", "aim"),
    "aim": ("background", "earlier-work", "aim"),
    "conclusion": ("conclusion", "limitation"),
}


class SentenceRoles:
    """The shipped model of sentence roles, or one from `toolkit train --pipeline roles`. It needs only NumPy.

    `earlier-work` is a claim that the paper cites. `result` and `conclusion` are its own.
    """

    def __init__(self, checkpoint: str = "shipped:roles") -> None:
        self.checkpoint = Checkpoint.open(checkpoint)
        self._weights = self.checkpoint.arrays()
        if "decide.weight" not in self._weights:
            raise ModelError(f"'{checkpoint}' is not a checkpoint of the extractor 'roles'.")

    def chances(self, paper: Paper, bags: WordBags | None = None) -> np.ndarray:
        """(sentences, SENTENCE_ROLES), each row adding up to 1. The labels of a structured abstract are obeyed."""
        return role_chances(self._weights, paper, bags)

    def of(self, paper: Paper) -> list[str]:
        """The likeliest role of each of `paper.sentences`."""
        return [SENTENCE_ROLES[index] for index in self.chances(paper).argmax(axis=1)]


def allowed_under(roles: tuple[str, ...]) -> np.ndarray:
    """Which of SENTENCE_ROLES a sentence can have under a label with these roles."""
    allowed = {each for role in roles for each in _UNDER_LABEL.get(role, (role,))} or SENTENCE_ROLES
    return np.array([role in allowed for role in SENTENCE_ROLES])


def role_places(paper: Paper) -> np.ndarray:
    """(sentences, ROLE_PLACE_COLUMNS): the section's role, the place in it, and last whether the sentence cites.

    The paragraphs of an abstract are left out, since only a structured one has any.
    """
    rows = []
    for part in paper.parts:
        count, in_body = len(part.sentences), part.role != "abstract"
        role = [part.role == each for each in ROLES]
        paragraphs = [-1, *(each.paragraph for each in part.sentences), -1]
        for index, sentence in enumerate(part.sentences):
            edges = [in_body and paragraphs[index + step] != sentence.paragraph for step in (0, 2)]
            last = in_body and sentence.paragraph == paragraphs[-2]
            rows.append([*role, index / count, 1 / (1 + index), 1 / (count - index), *edges, last, sentence.cites])
    return np.array(rows, np.float32)


def role_neighbours(paper: Paper) -> np.ndarray:
    """(sentences, 4): the two sentences before and after each in its section. -1 stands for none."""
    parts = np.array([-1, -1, *(sentence.part for sentence in paper.sentences), -1, -1])
    indices = np.arange(len(paper.sentences))[:, None] + np.array([-2, -1, 1, 2])
    return np.where(parts[indices + 2] == parts[2:-2, None], indices, -1)


def role_chances(weights: Mapping[str, np.ndarray], paper: Paper, bags: WordBags | None = None) -> np.ndarray:
    """`SentenceRoles.chances` with any weights, such as those of a network in training."""

    def linear(name: str, rows: np.ndarray) -> np.ndarray:
        return rows @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    if not paper.sentences:
        return np.zeros((0, len(SENTENCE_ROLES)), np.float32)
    bags = bags or word_bags([sentence.text for sentence in paper.sentences])
    own = np.tanh(bags.pooled(weights["words.weight"]))
    around = np.vstack([own, np.zeros_like(own[:1])])[role_neighbours(paper)].reshape(len(own), -1)
    logits = linear("decide", np.maximum(linear("mix", np.hstack([own, around, role_places(paper)])), 0))
    for index, sentence in enumerate(paper.abstract_sentences):
        logits[index, ~allowed_under(label_roles(sentence.label))] = -np.inf
    return np.exp(logits - np.logaddexp.reduce(logits, axis=1, keepdims=True))
