"""What the ranker is taught."""

import random
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from toolkit.core import Overlap, Paper, Sentence
from toolkit.plugins.kit import SENTENCE_ROLES

_TEMPERATURE = 0.15


def target_of_cut(paper: Paper, targets: Sequence[str]) -> np.ndarray:
    """The same for targets that are cut from the abstract, of which the first is the one to write.

    If the abstract is shown, its sentences in that target come first, and before them those that a third target
    marks as essential. The body keeps a share, for when the abstract has too little.
    """
    count = len(paper.abstract_sentences)
    shares = np.zeros(len(paper.sentences))
    for weight, text in zip((0.7, 0.15, 0.7), targets, strict=False):
        quoted = [each.index for each in paper.sentences[:count] if each.text in text]
        shares[quoted] += weight / max(len(quoted), 2)
    if len(paper.sentences) > count:
        shares[count:] = 0.15 * target(replace(paper, abstract_sentences=()), targets)
    return shares / (shares.sum() or 1)


def by_roles(view: str, shares: np.ndarray, roles: np.ndarray) -> np.ndarray:
    """The target without most of what has the wrong role. `roles` are the chances of SENTENCE_ROLES.

    Overlap alone would teach that a cited result is a contribution, and that a conclusion on the topic is context.
    All early background gets a little of the context, and all of it where the abstract has none.
    """
    before = roles[:, [SENTENCE_ROLES.index("background"), SENTENCE_ROLES.index("earlier-work")]].sum(axis=1)
    if view == "contribution":
        shares = shares * (1 - 0.9 * before)
    elif view == "context":
        shares, early = shares * (0.03 + before), before**3 / (1 + np.arange(len(before)) / 10) ** 2
        shares = 0.85 * shares / (shares.sum() or 1) + 0.15 * early / (early.sum() or 1)
    return shares / (shares.sum() or 1)


def with_filler(paper: Paper, chance: random.Random) -> Paper:
    """The paper with a run of one routine sentence, to teach that repeating a thing does not make it the point."""
    routine = [each for each in paper.sentences if each.role in ("method", "other") and len(each.text) < 200]
    if not routine:
        return paper
    text, number = chance.choice(routine).text, chance.randrange(len(paper.sections))
    section = paper.sections[number]
    filler = [Sentence(text=f"{text[:-1]} {n}.", paragraph=n) for n in range(chance.randint(5, 60))]
    longer = replace(section, sentences=(*filler, *section.sentences))
    return replace(paper, sections=(*paper.sections[:number], longer, *paper.sections[number + 1 :]))


def target(paper: Paper, references: Sequence[str]) -> np.ndarray:
    """A distribution over the sentences: mostly by ROUGE gained per word, and a quarter by the greedy oracle's picks.

    A sentence of the body earns less for what the abstract says too. Without that, and with the oracle alone, the
    ranker favours long restatements of the abstract and loses a point of ROUGE.
    """
    texts = [sentence.text for sentence in paper.sentences]
    overlap, abstract = Overlap(texts, references), range(len(paper.abstract_sentences))
    gain = overlap.gains()
    gain[len(abstract) :] = (0.4 * gain + 0.6 * overlap.gains(abstract))[len(abstract) :]
    per_word = 100 * gain / np.array([len(text.split()) + 8 for text in texts])
    worth = np.exp((per_word - per_word.max()) / _TEMPERATURE)
    picks = np.zeros(len(texts))
    for reference in range(len(references)):
        picks[overlap.greedy(reference)] += 1
    return 0.75 * worth / worth.sum() + 0.25 * picks / max(picks.sum(), 1)
