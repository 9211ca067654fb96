"""What the graph ranker knows of a sentence besides its embedding: place, wording and overlap with the paper.

Stored checkpoints depend on these columns and their order. New ones need an option that turns them on.
"""

import math
import re
from collections import Counter
from itertools import pairwise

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


def sentence_features(paper: Paper, embeddings: np.ndarray, title: np.ndarray) -> np.ndarray:
    """(sentences, FEATURE_COUNT), with values of about 0 to 1."""
    blocks = [np.array(_place(paper)), np.array(_wording(paper)), np.array(_overlap(paper))]
    return np.hstack([*blocks, _similarity(paper, embeddings, title)]).astype(np.float32)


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


def _overlap(paper: Paper) -> list[list[float]]:
    """Reviewers reuse the words and phrases that a paper itself repeats in its title, opening and close."""
    words = [_tokenize(sentence.text) for sentence in paper.sentences]
    title = _tokenize(paper.title)
    rows: list[list[float]] = [[] for _ in words]
    pairs = [list(pairwise(each)) for each in words]
    for grams, in_title in ((words, set(title)), (pairs, set(pairwise(title)))):
        sets = [set(each) for each in grams]
        everywhere = Counter(gram for each in sets for gram in each)
        zones = [
            Counter(gram for each, s in zip(sets, paper.sentences, strict=True) if s.role in roles for gram in each)
            for roles in (("abstract",), ("introduction",), ("conclusion", "discussion"))
        ]
        for row, own, sentence in zip(rows, sets, paper.sentences, strict=True):
            size = len(own) + 2
            inside = (sentence.role == "abstract", sentence.role == "introduction", sentence.role in _ROLES[5:7])
            row.append(len(own & in_title) / (len(in_title) + 1))
            row.append(sum(sorted(math.log(everywhere[gram]) for gram in own)) / size / 3)
            row += [sum(zone[gram] > itself for gram in own) / size for zone, itself in zip(zones, inside, strict=True)]
    return rows


def _similarity(paper: Paper, embeddings: np.ndarray, title: np.ndarray) -> np.ndarray:
    roles = np.array([sentence.role for sentence in paper.sentences])
    groups = (roles != "", roles == "abstract", roles == "introduction", roles == "conclusion")
    centres = np.stack([title, *(embeddings[group].sum(axis=0) for group in groups)])
    return embeddings @ (centres / np.linalg.norm(centres, axis=1, keepdims=True).clip(1e-6)).T
