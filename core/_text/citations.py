"""Remove citation markers and keep the sentence around them grammatical.

Every repeat here is bounded, so the time is linear in the text.
"""

import re

_NUMBERS = r"[1-9]\d{0,2}(?: ?[,;–—-]{1,2} ?[1-9]\d{0,2}){0,40}"
_KEYS = r"[A-Z][A-Za-z]{1,4}(?: ?\+ ?)?\d\d[a-z]?(?: ?[,;] ?[A-Z][A-Za-z]{1,4}(?: ?\+ ?)?\d\d[a-z]?){0,20}"
_BRACKET = rf"\[ ?(?:{_NUMBERS}|{_KEYS})(?: ?[,;] ?(?:Sec|Thm|Theorem|Lemma|Prop|Ch|p)[\w. ]{{1,16}})? ?\]"
_NUMERIC = re.compile(rf"{_BRACKET}(?: ?[,;–-]? ?{_BRACKET}){{0,20}}")
_YEAR = r"(?:19|20)\d\d[a-z]?"
_YEARS = re.compile(rf"(?<=[a-z.]) ?[(\[] ?{_YEAR}(?: ?[,;] ?(?:{_YEAR}|[a-z])){{0,8}} ?[)\]]")
_NAME_BEFORE = re.compile(r"(?:\bet al\.?|\b[A-ZÀ-Þ][\w'’-]*[a-zß-ÿ])$")
_GROUP = re.compile(r" ?(?:\((?:[^()]|\([^()]{4,20}\)){6,700}\)|\[[^\[\]]{6,700}\])")
_AUTHOR_YEAR = re.compile(rf"(?:[A-ZÀ-Þ][^\W\d][\w'’-]{{0,30}}|et\.? al\.?) ?[,.]? ?[(\[]?{_YEAR}\b")
_LOWER_WORD = re.compile(r"(?<![\w'’-])[a-z]{3,}")
_CITATION_WORDS = frozenset("and see also for example instance van von der den inter alia among others etc".split())
_NOT_AUTHORS = re.compile(
    r"\b(?:Jan|Feb|Mar|Apr|Aug|Sep|Oct|Nov|Dec)(?:uary|ruary|ch|il|ust|tember|ober|ember)?\b|\bJu(?:ne|ly)\b"
)
_INTERVAL_BEFORE = re.compile(r"(?:[∈=×⊂⊆]|\b(?:range|interval|between|within)(?: of)?) ?$")
_NOUN_SLOT = re.compile(r"\b(?:in|by|of|from|following|follow|see|unlike|than|to|with|as|like|while|on) $", re.I)
_SENTENCE_START = re.compile(r"(?:^|(?<!\bal)[.!?] )$")
_CLAUSE_START = re.compile(r"(?:^|[.!?] )[A-Z][a-z]+(?: [a-z]+)?, $")
# A superscript that lost its formatting leaves a space on both sides: "was reported 2, 3 . Later".
_BARE = re.compile(r"(?<=[a-z)]) [1-9]\d{0,2}(?:[,–-] ?[1-9]\d{0,2}){0,12} (?=[.,;])(?![.,] ?\d)")
_COUNTED_BEFORE = re.compile(
    r"\b(?:is|are|was|were|be|of|to|by|than|at|and|or|with|as|equals?|least|most|from|only|about|reach(?:es|ed)?"
    r"|figures?|tables?|sections?|equations?|theorems?|lemmas?|algorithms?|appendix|propositions?|corollary"
    r"|definitions?|assumptions?|steps?|lines?|examples?|size|type|day|group|dimension|rank|\w)$",
    re.I,
)


def _before(match: re.Match[str]) -> str:
    start = match.start()
    return match.string[:start] if start <= 40 else "…" + match.string[start - 40 : start]


def _stand_in(match: re.Match[str], before: str) -> str:
    """Words for a marker that is the subject or object of its sentence; nothing for any other."""
    continues = re.match(r" [a-z]", match.string[match.end() : match.end() + 2])
    if continues and _SENTENCE_START.search(before):
        return "Prior work"
    if _NOUN_SLOT.search(before) or (continues and _CLAUSE_START.search(before)):
        return "prior work"
    return ""


def _numeric(match: re.Match[str]) -> str:
    before = _before(match)
    return match[0] if _INTERVAL_BEFORE.search(before) else _stand_in(match, before)


def _group(match: re.Match[str]) -> str:
    text = match[0]
    if not _AUTHOR_YEAR.search(text) or _NOT_AUTHORS.search(text):
        return text
    if sum(word not in _CITATION_WORDS for word in _LOWER_WORD.findall(text)) > 1:
        return text
    space = " " * text.startswith(" ")
    words = _stand_in(match, _before(match) + space)
    return space + words if words else ""


def strip_citations(text: str, *, tokenized: bool) -> str:
    """`tokenized` text has a space before every stop, so a bare number there says nothing."""
    if not tokenized:
        text = _BARE.sub(lambda match: match[0] if _COUNTED_BEFORE.search(_before(match)) else "", text)
    text = _GROUP.sub(_group, text)
    text = _YEARS.sub(lambda match: "" if _NAME_BEFORE.search(_before(match)) else match[0], text)
    return _NUMERIC.sub(_numeric, text)
