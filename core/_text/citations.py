"""Remove citation markers and keep the sentence around them grammatical.

Numbers in brackets may as well be an interval. In doubt they stay, since a marker that is left says nothing false.
Every repeat here is bounded, so the time is linear in the text.
"""

import re

from .markers import MARKER

MOST_REFERENCES = 400  # what is assumed of a paper whose reference list is not known

_NUMBERS = r"[1-9]\d{0,2}(?: ?[,;–—-]{1,2} ?[1-9]\d{0,2}){0,40}"
_KEYS = r"[A-Z][A-Za-z]{1,4}(?: ?\+ ?)?\d\d[a-z]?(?: ?[,;] ?[A-Z][A-Za-z]{1,4}(?: ?\+ ?)?\d\d[a-z]?){0,20}"
_LOCATOR = r"(?: ?[,;:] ?(?:Sec|Thm|Theorem|Lemma|Prop|Ch|Table|Fig|p)[\w. –-]{1,16})?"
_JOINED = r"(?: ?[,;–−-]? ?|,? (?:and|or) )"
_BRACKET = rf"\[ ?(?:{_NUMBERS}|{_KEYS}){_LOCATOR} ?\]"
NUMERIC = re.compile(rf"{_BRACKET}(?:{_JOINED}{_BRACKET}){{0,20}}")
_MARKERS = rf"{MARKER}(?:{_JOINED}{MARKER}){{0,80}}"
_SEE = r"(?:(?:see|e\.g\.|cf\.|also|reviewed in|[Rr]efs?\.?),? ){0,3}"
_ENCLOSED = re.compile(rf"[\[(] ?{_SEE}{_MARKERS}{_LOCATOR},? ?[\])]|\[ ?{_MARKERS}[,;:][^\[\]]{{1,50}}\]")
_CERTAIN = re.compile(rf"(?:\b[Rr]ef(?:s?\.|s|erences?)? ?)?{_MARKERS}")

_YEAR = r"(?:19|20)\d\d[a-z]?"
_YEARS = re.compile(rf"(?<=[a-z.]) ?[(\[] ?{_YEAR}(?: ?[,;] ?(?:{_YEAR}|[a-z])){{0,8}} ?[)\]]")
_NAME_BEFORE = re.compile(r"(?:\bet al\.?|(?<!\bin )(?<!\bat )(?<![\w'’-])[A-ZÀ-Þ][\w'’-]*[a-zß-ÿ])$")
_GROUP = re.compile(r" ?(?:\((?:[^()]|\([^()]{4,20}\)){6,700}\)|\[[^\[\]]{6,700}\])")
_AUTHOR_YEAR = re.compile(rf"(?:[A-ZÀ-Þ][^\W\d][\w'’-]{{0,30}}|et\.? al\.?) ?[,.]? ?[(\[]?{_YEAR}\b")
_LOWER_WORD = re.compile(r"(?<![\w'’-])[a-z]{3,}")
_CITATION_WORDS = frozenset("and see also for example instance van von der den inter alia among others etc".split())
_NOT_AUTHORS = re.compile(
    r"\b(?:Jan|Feb|Mar|Apr|Aug|Sep|Oct|Nov|Dec)(?:uary|ruary|ch|il|ust|tember|ober|ember)?\b|\bJu(?:ne|ly)\b"
    r"|^ ?\((?:[A-Z-]{3,}|Wave|Cohort|Survey|Census|Round|Season|Spring|Summer|Autumn|Fall|Winter|May|Year) \d{4}\)"
    r"|[=<>≤≥±%]|\d\.\d|\b(?:not|no)\b"
)

_VALUES_BEFORE = re.compile(
    r"(?:[∈=×⊂⊆±]|\b(?:range[sd]?|intervals?|between|within|CI|CrI|IQR|sizes?|shapes?|widths?|dimensions|is|are|was|were)"
    r"(?: of| from)?[:,]?) ?$|\b[Ft]$",
)
_NUMBER_BEFORE = re.compile(r"(?<![\w.-])(\d+(?:\.\d+)?) ?(?:%|[a-zμµ/]{1,7})? ?$")
_NOUN_SLOT = re.compile(r"\b(?:in|by|of|from|following|follow|see|unlike|than|to|with|as|like|while|on) $", re.I)
_CITING_BEFORE = re.compile(
    r"\b(?:(?:as|proposed|introduced|shown|described|studied|used|given|found|presented|reported|discussed|developed"
    r"|considered|designed|established|proved|observed|done|defined|suggested|inspired|motivated|works?|results?|methods?"
    r"|approach(?:es)?|analysis|those|that|ideas?|similar(?:ly)?|refer|compared?|contrast|based|builds?|building)"
    r"(?: \w+)? (?:in|by|of|from|to|with|on)|following|follow|see|unlike|such as|like|while|(?-i:In)) $",
    re.I,
)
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
    after = match.string[match.end() : match.end() + 2]
    continues = re.match(r" [a-z]", after)
    if continues and _SENTENCE_START.search(before):
        return "Prior work"
    if re.search(r"\b(?:such as|like|including) $", before):
        return "those in prior work"
    stranded = re.search(r"\b(?:with|to|on) $", before) and after[:1] == "." and not _CITING_BEFORE.search(before)
    if (_NOUN_SLOT.search(before) and not stranded) or (continues and _CLAUSE_START.search(before)):
        return "prior work"
    return " " if before[-1:].strip() and after[:1].isalnum() else ""  # it may be all that parts two words


def is_marker(match: re.Match[str], highest: int) -> bool:
    """Whether a match of NUMERIC cites references, of which the last has the number `highest`."""
    before = _before(match)
    numbers = [int(each) for each in re.findall(r"\d+", re.sub(r"[A-Za-z][^\]]*", "", match[0]))]
    if max(numbers, default=1) > highest or re.search(r"[∈=×⊂⊆] ?$", before):
        return False
    if len(numbers) < 2:
        return True
    value = _NUMBER_BEFORE.search(before)
    if _VALUES_BEFORE.search(before) or (value and len(numbers) == 2 and numbers[0] <= float(value[1]) <= numbers[1]):
        return False
    interval = len(numbers) == 2 and match[0].count("[") == 1
    return not (interval and _NOUN_SLOT.search(before)) or bool(_CITING_BEFORE.search(before))


def is_author_year(group: str) -> bool:
    """Whether text in brackets is nothing but citations by author and year."""
    if not _AUTHOR_YEAR.search(group) or _NOT_AUTHORS.search(group):
        return False
    return sum(word not in _CITATION_WORDS for word in _LOWER_WORD.findall(group)) <= 1


def _group(match: re.Match[str]) -> str:
    text = match[0]
    if not is_author_year(text):
        return text
    space = " " if text.startswith(" ") else ""
    words = _stand_in(match, _before(match) + space)
    return space + words if words else ""


def strip_citations(text: str, *, tokenized: bool, highest: int) -> str:
    """`tokenized` text has a space before every stop, so a bare number there says nothing.

    No number over `highest` is taken for a citation. With 0, only those that the reader marked are.
    """
    if MARKER in text:
        text = _CERTAIN.sub(lambda match: _stand_in(match, _before(match)), _ENCLOSED.sub(MARKER, text))
    if highest and not tokenized:
        text = _BARE.sub(lambda match: match[0] if _COUNTED_BEFORE.search(_before(match)) else "", text)
    text = _GROUP.sub(_group, text)
    text = _YEARS.sub(lambda match: "" if _NAME_BEFORE.search(_before(match)) else match[0], text)
    return NUMERIC.sub(lambda match: _stand_in(match, _before(match)) if is_marker(match, highest) else match[0], text)
