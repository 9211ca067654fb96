"""What the graph ranker knows of a sentence besides its embedding: place, wording and overlap with the paper.

Stored checkpoints depend on these columns and their order. New ones need an option that turns them on.
"""

import math
import re

import numpy as np
from rouge_score_rs.tokenizers import DefaultTokenizer

from toolkit.core import Paper, ends_sentence

from ..._shared.wording.voice import OWN_WORK

FEATURE_COUNT = 51

_ROLES = ("abstract", "introduction", "background", "method", "results", "discussion", "conclusion", "appendix")
_CUES = [
    re.compile(pattern)
    for pattern in (
        r"\bwe\b",
        r"\bour\b",
        r"\b(?:this|present|current) (?:paper|work|study|article)\b|\bhere,? we\b",
        r"\b(?:propos|introduc|present|develop|design)(?:e|es|ed|s)?\b",
        r"\b(?:show|demonstrat|outperform|achiev|found|find|reveal|prove)",
        r"\b(?:however|but|yet|despite|although|challeng|remain|lack|limited|unclear|unknown)",
        r"\b(?:figure|fig|table|section|sec|appendix|equation|eq|theorem|lemma)\b",
        r"https?:|github|\bavailable at\b",
        r"\b(?:prior|previous|existing|recent|recently|et al)\b",
        r"^(?:this|these|it|they|such|thus|therefore|then|specifically|moreover|furthermore)\b",
        r"\b(?:novel|new|first|contribution)",
        r"\b(?:future|hope|limitation)",
    )
]
_tokenize = DefaultTokenizer(use_stemmer=True).tokenize


def stems_of(paper: Paper) -> list[list[str]]:
    """Of the title, and then of each sentence."""
    return [_tokenize(text) for text in (paper.title, *(sentence.text for sentence in paper.sentences))]


def sentence_features(paper: Paper, stems: list[list[str]], vectors: np.ndarray, counted: np.ndarray) -> np.ndarray:
    """(sentences, FEATURE_COUNT), with values of about 0 to 1.

    `stems` and `vectors` start with the title's. `counted` is how much each sentence adds to a word's frequency.
    """
    blocks = [np.array(_place(paper)), np.array(_wording(paper)), _overlap(paper, stems, counted)]
    return np.hstack([*blocks, _similarity(paper, vectors[1:] * counted[:, None], vectors)]).astype(np.float32)


def distinct_pairs(rows: np.ndarray, items: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each (row, item) once, with the items numbered from 0."""
    numbers = np.unique(items, return_inverse=True)[1]
    return np.divmod(np.unique(rows * (len(items) + 1) + numbers), len(items) + 1)


def numbered(stems: list[list[str]]) -> tuple[np.ndarray, np.ndarray]:
    """For all the stems in a row: which text each is from, and a number for it."""
    numbers: dict[str, int] = {}
    items = np.fromiter((numbers.setdefault(stem, len(numbers)) for each in stems for stem in each), np.int64)
    return np.repeat(np.arange(len(stems)), list(map(len, stems))), items


def _place(paper: Paper) -> list[list[float]]:
    rows: list[list[float]] = []
    has_abstract = bool(paper.abstract_sentences)
    for number, part in enumerate(paper.parts):
        count = len(part.sentences)
        turn = next((index for index, each in enumerate(part.sentences) if OWN_WORK.search(each.text)), count)
        for index, sentence in enumerate(part.sentences):
            rows.append(
                [
                    *(part.role == role for role in _ROLES),
                    has_abstract,
                    number == has_abstract,
                    number == len(paper.parts) - 1,
                    len(rows) / len(paper.sentences),
                    1 / (1 + max(len(rows) - len(paper.abstract_sentences), 0) / 10),
                    index / count,
                    1 / (1 + index),
                    1 / (count - index),
                    index == 0 or part.sentences[index - 1].paragraph != sentence.paragraph,
                    1 / (1 + sentence.paragraph),
                    1 / (1 + abs(part.sentences[-1].paragraph - sentence.paragraph)),
                    index >= turn,
                    1 / (1 + index - turn) if index >= turn else 0,
                ]
            )
    return rows


def _wording(paper: Paper) -> list[list[float]]:
    rows = []
    for sentence in paper.sentences:
        text = sentence.text[:1000].lower() or " "
        rows.append(
            [
                *(bool(cue.search(text)) for cue in _CUES),
                math.log1p(text.count(" ")) / 4,
                ends_sentence(sentence.text),
                min(1, 5 * len(re.findall(r"[^a-z ,.-]", text)) / len(text)),
            ]
        )
    return rows


def _overlap(paper: Paper, stems: list[list[str]], counted: np.ndarray) -> np.ndarray:
    """Reviewers reuse the words and phrases that a paper itself repeats in its title, opening and close."""
    texts, words = numbered(stems)
    roles = np.array(["title", *(sentence.role for sentence in paper.sentences)])
    zones = [roles == "abstract", roles == "introduction", np.isin(roles, ("conclusion", "discussion"))]
    within = texts[:-1] == texts[1:]
    pairs = (texts[1:][within], (words[:-1] * len(words) + words[1:])[within])
    columns = []
    for rows, grams in (distinct_pairs(texts, words), distinct_pairs(*pairs)):

        def holders(weights: np.ndarray, rows: np.ndarray = rows, grams: np.ndarray = grams) -> np.ndarray:
            return np.bincount(grams, weights[rows])[grams]

        def total(values: np.ndarray, rows: np.ndarray = rows) -> np.ndarray:
            return np.bincount(rows, values, len(roles))

        sizes = total(np.ones(len(rows)))
        columns.append(total(holders(roles == "title")) / (sizes[0] + 1))
        columns.append(total(np.log(holders(np.append(0, counted)).clip(1))) / (sizes + 2) / 3)
        columns += [total(holders(zone) > zone[rows]) / (sizes + 2) for zone in zones]
    return np.column_stack(columns)[1:]


def _similarity(paper: Paper, weighted: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    roles = np.array([sentence.role for sentence in paper.sentences])
    groups = (roles != "", roles == "abstract", roles == "introduction", roles == "conclusion")
    centres = np.stack([vectors[0] * bool(paper.title), *(weighted[group].sum(axis=0) for group in groups)])
    return vectors[1:] @ (centres / np.linalg.norm(centres, axis=1, keepdims=True).clip(1e-6)).T
