"""The words and word pairs of some texts, each with what the paper's use of it says about its weight.

Stored checkpoints depend on the columns, their order and the hash.
"""

import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

import numpy as np
from rouge_score_rs.tokenizers import DefaultTokenizer

from toolkit.core import Paper, content_terms

from ..._shared.wording.voice import OWN_WORK

_ROLES = ("abstract", "introduction", "background", "method", "results", "conclusion")
_CUES = [
    re.compile(pattern, re.I)
    for pattern in (
        r"\b(?:we|paper|work) (?:\w+ )?(?:propos|introduc|present|develop|design|stud|investigat)",
        r"\b(?:experiment|outperform|demonstrat|achiev|evaluat)",
        r"\b(?:however|challeng|existing|lack|remain|limit)",
        r"\b(?:we|our)\b",
    )
]
FEATURE_COUNT = 32
_stemmed = DefaultTokenizer(use_stemmer=True).tokenize


@lru_cache(maxsize=2**16)
def _stem(word: str) -> str:
    return "".join(_stemmed(word))


def words_of(text: str) -> list[str]:
    """ROUGE's tokens."""
    return list(map(_stem, re.findall(r"[a-z0-9]+", text.lower())))


def phrases_of(text: str) -> list[str]:
    words = words_of(text)
    return words + [f"{first} {second}" for first, second in pairwise(words)]


@dataclass(frozen=True)
class Phrases:
    """`members` has the rows of a pair's two words, or twice a word's own."""

    rows: dict[str, int]
    features: np.ndarray  # (phrases, FEATURE_COUNT)
    hashes: np.ndarray  # (phrases,)
    members: np.ndarray  # (phrases, 2)
    uses: np.ndarray  # (uses, 2): a text's number and a phrase's row

    @property
    def is_pair(self) -> np.ndarray:
        return np.array([" " in phrase for phrase in self.rows])

    @property
    def is_content(self) -> np.ndarray:
        return np.array(list(map(_is_content, self.rows)))


def describe(paper: Paper, texts: Sequence[str]) -> Phrases:
    rows: dict[str, int] = {}
    uses = [
        (number, rows.setdefault(phrase, len(rows)))
        for number, text in enumerate(texts)
        for phrase in dict.fromkeys(phrases_of(text))
    ]

    def found(text: str) -> list[int]:
        return [row for phrase in phrases_of(text) if (row := rows.get(phrase)) is not None]

    def counted(text: str) -> np.ndarray:
        return np.bincount(found(text), minlength=len(rows))

    hits = [found(sentence.text) for sentence in paper.sentences]
    phrase = np.array([row for each in hits for row in each], int)
    sentence = np.repeat(np.arange(len(hits)), [len(each) for each in hits])
    zones, nearness = _sentence_columns(paper)
    counts = np.stack([np.bincount(phrase, column[sentence], len(rows)) for column in zones.T], axis=1)
    nearest = np.zeros((len(rows), nearness.shape[1]))
    np.maximum.at(nearest, phrase, nearness[sentence])
    parts = np.zeros((len(rows), len(paper.parts)))
    parts[phrase, np.array([each.part for each in paper.sentences])[sentence]] = 1
    opening = " ".join(each.text for each in paper.sentences[:60])
    elsewhere = [
        counted(paper.title),
        counted(" . ".join(part.heading for part in paper.parts)),
        counted(" ".join(re.findall(r"\b\w+[A-Z]\w*", opening))),  # acronyms
        counted(" ".join(re.findall(r"(?<=[a-z,] )[A-Z][\w-]*(?: [A-Z][\w-]*)*", opening))),  # names
    ]
    shape = [
        (" " in each, any(map(str.isdigit, each)), min(len(each), 20) / 10, not _is_content(each)) for each in rows
    ]
    whole = [np.log1p(len(paper.abstract.split())) / 5, np.log1p(paper.word_count) / 8]
    features = np.column_stack(
        [np.log1p(counts), np.log1p(elsewhere).T, nearest, parts.mean(axis=1), shape, np.tile(whole, (len(rows), 1))]
    )
    members = [(rows[words[0]], rows[words[-1]]) for words in map(str.split, rows)]
    hashes = np.array([zlib.crc32(each.encode()) >> 1 for each in rows], np.int32)
    return Phrases(rows, features.astype(np.float16), hashes, np.array(members, np.int32), np.array(uses, np.int32))


@lru_cache(maxsize=2**16)
def _is_content(phrase: str) -> bool:
    return bool(content_terms(phrase))


def _sentence_columns(paper: Paper) -> tuple[np.ndarray, np.ndarray]:
    """For each sentence, the zones that it lies in, and how near it is to some landmarks."""
    zones, nearness = list[list[float]](), list[list[float]]()
    for part in paper.parts:
        count, role = len(part.sentences), "conclusion" if part.role == "discussion" else part.role
        turn = next((index for index, each in enumerate(part.sentences) if OWN_WORK.search(each.text)), count)
        abstract, introduction = role == "abstract", role == "introduction"
        for index, each in enumerate(part.sentences):
            cues = [bool(cue.search(each.text)) for cue in _CUES]
            own = index >= turn
            zones.append(
                [
                    1,
                    *(role == r for r in _ROLES),
                    *cues,
                    abstract and own,
                    abstract and cues[0],
                    introduction and cues[0],
                    introduction and index >= count * 0.6,
                    abstract and cues[1],
                ]
            )
            after = own / (1 + abs(index - turn))
            nearness.append(
                [
                    abstract / (1 + index),
                    abstract * after,
                    abstract / (count - index),
                    (role == "conclusion") / (1 + index),
                    1 / (1 + len(nearness) / 20),
                ]
            )
    return np.array(zones, float), np.array(nearness, float)
