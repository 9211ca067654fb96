"""What the model of roles is taught: people's labels where there are any, and else what a sentence's place implies.

A label is a set of roles, of which the sentence has one. The cues here only narrow such sets for training.
"""

import random
import re
from dataclasses import dataclass

import numpy as np

from toolkit.core import ROLES, Example, Paper, PlacedSentence, content_terms
from toolkit.plugins.kit import SENTENCE_ROLES, WordBags, role_neighbours, role_places, word_bags

_OWN = re.compile(
    r"\b(?:we|our|here|(?:this|present|current)(?: [\w-]+){0,3} (?:study|paper|work|trial|review))\b", re.I
)
_AIM = re.compile(
    r"\b(?:aim(?:s|ed)?|objectives?|purpose|sought|hypothesi[sz]ed?|(?:was|were) (?:conducted|designed))\b"
)
_REPORTS = re.compile(
    r"\bet al\b|prior work|\b(?:previous|earlier|recent|other|several) (?:\w+ )?(?:stud|work|report|trial|research)"
    r"|\b(?:reported|showed|found|demonstrated|proposed|shown)\b",
    re.I,
)
_SHOWS = re.compile(r"\b(?:show|find|found|reveal|demonstrat|indicat|outperform|achiev|observ)", re.I)
_CONCLUDES = re.compile(
    r"^(?:in conclusion|in summary|taken together|together|overall|collectively|thus|we conclude)\b"
    r"|^(?:these|our) (?:results|findings|data) (?:\w+ )?(?:suggest|indicate|support|provide|highlight)",
    re.I,
)
_MEASURED = re.compile(r"\b[pP] ?[<=>]|\bCI\b|significant|\d\.\d|\d ?%|\((?:Fig|Table)")

_BEFORE = ("background", "earlier-work")
_FOUND = ("result", "conclusion")
_OWN_WORK = ("aim", "method", *_FOUND)
_IMPLIED = 0.1  # the weight of a label that no person gave


@dataclass(frozen=True)
class RoleItem:
    bags: WordBags
    places: np.ndarray
    neighbours: np.ndarray
    allowed: np.ndarray  # (sentences, roles)
    weights: np.ndarray


def role_item(example: Example, chance: random.Random) -> RoleItem | None:
    """Half of the papers lose their citation marks, and some their sections' roles, so that the wording is learnt."""
    paper = example.paper
    if not paper.sentences:
        return None
    labels = _labels(example)
    places = role_places(paper)
    if chance.random() < 0.5:
        places[:, -1] = 0
    if chance.random() < 0.4:
        places[len(paper.abstract_sentences) :, : len(ROLES)] = [role == "other" for role in ROLES]
    return RoleItem(
        bags=word_bags([sentence.text for sentence in paper.sentences]),
        places=places,
        neighbours=role_neighbours(paper),
        allowed=np.array([[role in roles or not roles for role in SENTENCE_ROLES] for roles, _ in labels]),
        weights=np.array([weight if roles else 0 for roles, weight in labels], np.float32),
    )


def _labels(example: Example) -> list[tuple[tuple[str, ...], float]]:
    paper = example.paper
    labels: list[tuple[tuple[str, ...], float]] = []
    echoes: list[tuple[set[str], tuple[str, ...]]] = []
    for sentence in paper.sentences:
        if given := example.roles.get(sentence.text):
            labels.append((_narrowed(sentence, given), 1.0))
            echoes += [(set(content_terms(sentence.text)), labels[-1][0])] if sentence.role == "abstract" else []
        elif sentence.role == "abstract":
            labels.append((() if example.roles else _in_plain_abstract(sentence, paper), 0.5))
        elif sentence.role in ("introduction", "discussion", "conclusion") and (echoed := _echoed(sentence, echoes)):
            labels.append((echoed, 0.5))
        else:
            labels.append((_in_body(sentence), _IMPLIED))
    return labels


def _narrowed(sentence: PlacedSentence, given: tuple[str, ...]) -> tuple[str, ...]:
    """Under "Background" and "Objective" alike, authors give first the one and then the other."""
    if not set(given) <= {"background", "aim"}:
        return given
    if _OWN.search(sentence.text) or _AIM.search(sentence.text) or re.match(r"To [^,]*$", sentence.text):
        return ("aim",)
    return _BEFORE if given == ("background",) else (*_BEFORE, "aim")


def _echoed(sentence: PlacedSentence, echoes: list[tuple[set[str], tuple[str, ...]]]) -> tuple[str, ...]:
    """The label of a sentence of the abstract that this one says again."""
    terms = set(content_terms(sentence.text)) if echoes else set()
    return next((roles for known, roles in echoes if len(terms & known) > 0.6 * max(len(terms), len(known))), ())


def _in_plain_abstract(sentence: PlacedSentence, paper: Paper) -> tuple[str, ...]:
    turn = next((n for n, each in enumerate(paper.abstract_sentences) if _OWN.search(each.text)), None)
    if turn is None or turn > len(paper.abstract_sentences) / 2 + 1:
        return ()
    if re.search(r"https?:|github|\bcode\b.*\bavailable", sentence.text, re.I):
        return ("other",)
    if sentence.index < turn:
        return _BEFORE if sentence.index < 3 else ()
    if sentence.index == turn:
        return ("aim", "result") if _SHOWS.search(sentence.text) else ("aim",)
    if sentence.index == len(paper.abstract_sentences) - 1:
        return ("conclusion",) if _CONCLUDES.search(sentence.text) else _FOUND
    return _FOUND if _SHOWS.search(sentence.text) else ("method", *_FOUND)


def _in_body(sentence: PlacedSentence) -> tuple[str, ...]:
    text, section = sentence.text, sentence.role
    own = _OWN.search(text)
    if section == "method":
        return ("method", *_BEFORE) if sentence.cites else ("method",)
    if sentence.cites and not own:
        if section == "results":
            return (*_BEFORE, "method", "result")
        return ("earlier-work",) if _REPORTS.search(text) or section == "discussion" else _BEFORE
    if re.fullmatch(r"[\d. ]*(?:study )?limitations?(?: of \w+ study)?", sentence.heading, re.I):
        return ("limitation",)
    if section in ("introduction", "background"):
        if own:
            return ("aim",) if _AIM.search(text) else (*_OWN_WORK, "earlier-work") if sentence.cites else _OWN_WORK
        return ("background",) if sentence.paragraph == 0 else ()
    if section in ("results", "discussion", "conclusion") and _CONCLUDES.search(text):
        return ("conclusion",)
    if section == "results":
        return ("result",) if _MEASURED.search(text) and not own else _OWN_WORK
    if section == "discussion":
        return (*_OWN_WORK, "limitation") if own and not sentence.cites else ()
    return (*_OWN_WORK, "limitation") if section == "conclusion" and own else ()
