"""Exact checks of one claim against its sources: numbers, units, names, negation and direction."""

import re
from collections import Counter
from difflib import SequenceMatcher
from itertools import pairwise

from toolkit.core import Evidence, content_terms

from .._shared.wording.support import SupportIndex, claim_terms

CLOSE = 0.7  # the support from which a claim follows its sources closely enough to be compared word by word

_SPELT = "zero one two three four five six seven eight nine ten eleven twelve".split()
_DIGITS = r"(?<![^\W\d])(?<![^\W\d]-)(?<![\d.])\d+(?:\.\d+)?"
_NUMBER = re.compile(rf"{_DIGITS}|[⁺⁻]?[⁰¹²³⁴-⁹]+")
_IN_WORDS = re.compile(rf"\b(?:{'|'.join(_SPELT[2:])}|twenty|hundred|thousand|million|billion|twice|half)\b")
_QUANTITY = re.compile(
    rf"({_DIGITS})[ -]?(%|°[CF]|[kmµμn]?(?:g|l|L|m|M|mol|Hz|s|V|W)|cm|[KMGT]B|fold|times"
    r"|(?:second|minute|hour|day|week|month|year)(?=s?\b))(?!(?!s\b)\w)"
)
_SIGNED = re.compile(r"(?:(?<![\w)%])[-−]|[<>≤≥] ?)(?=\d)\d+(?:\.\d+)?")
_WORD = re.compile(r"\d+(?:\.\d+)?|[^\W\d]+|[^\w\s,.;:'\"‘’“”]")
_ASIDE = re.compile(r" ?[(\[][^()\[\]]*[)\]]")
_LINK = re.compile(
    r"^(?:\w+ly|Here|Moreover|Further(?:more)?|Also|In (?:addition|particular|summary|conclusion|contrast)|Besides"
    r"|First|Second|Third|Next|Then|Indeed|Thus|Therefore|Hence|However|Nevertheless|Overall|(?:Taken t|T)ogether"
    r"|As a result|To do so|For this \w+|To (?:\w+ ){0,2}this(?: \w+)?|For example|In this \w+), "
)
_VOICE = frozenset(
    "a an the we they our their author thi paper work study here aim wa also therefore thu however".split()
)
_NAME = re.compile(r"(?<!^)(?<![.:!?] )(?<![\w\"“‘'])[A-Z][^\W_]+|\b[^\W_]+[A-Z][^\W_]*")
_NEGATIONS = frozenset(content_terms("not no never cannot without neither nor none t fail unable"))
_OPPOSITES = [
    (frozenset(content_terms(up)), frozenset(content_terms(down)))
    for up, down in [
        (
            "increase higher high more larger large greater raise gain improve better best outperform enhance faster "
            "stronger strong superior positive maximize promote upper longer above exceed",
            "decrease lower low less fewer smaller small reduce reduction drop degrade worse worst worsen underperform "
            "impair slower weaker weak inferior negative minimize inhibit shorter below",
        ),
        ("before", "after"),
        ("supervised", "unsupervised"),
        ("possible", "impossible"),
        ("efficient", "inefficient"),
        ("dependent", "independent"),
    ]
]


def _plain(text: str) -> str:
    return re.sub(r"(?<=\d),(?=\d{3}\b)", "", text).replace("μ", "µ").replace("−", "-").replace(" percent ", "% ")


def _letters(text: str) -> str:
    return re.sub(r"[\W\d_]+", "", text.lower()).removesuffix("s")


def _words(text: str) -> list[str]:
    return _WORD.findall(_plain(text).lower())


def is_quotation(evidence: Evidence) -> bool:
    """Whether it is a sentence of the paper, but for its voice, a linking word and asides that it leaves out."""

    def bare(text: str) -> list[str]:
        words = (word.removesuffix("s") for word in _words(_LINK.sub("", _ASIDE.sub("", text))))
        return [word for word in words if word not in _VOICE]

    if not evidence.sources:
        return False
    claim, source = evidence.sentence, evidence.sources[0].text
    rest = iter(_ASIDE.findall(source))  # each `in` goes on from the last, so the asides must keep their order
    return bare(claim) == bare(source) and all(each in rest for each in _ASIDE.findall(claim))


def _lacks_number(claim: str, sources: str) -> bool:
    """A number may be rounded, or spelt out in the sources."""
    words = set(_words(sources))
    known = {*_NUMBER.findall(sources), *(str(n) for n, word in enumerate(_SPELT) if word in words)}
    for number in set(_NUMBER.findall(claim)) - known:
        places = len(number.partition(".")[2])
        finer = (each for each in known if "." in each and number[0] in "0123456789")
        if not any(float(number) in (float(each), round(float(each), places) or None) for each in finer):
            return True
    return False


def _differs(claim: str, sources: str) -> bool:
    """Whether a number has another unit, sign or bound than in the sources."""
    known, signed = set(_QUANTITY.findall(sources)), {each.replace(" ", "") for each in _SIGNED.findall(sources)}
    for number, unit in set(_QUANTITY.findall(claim)) - known:
        if units := {each[0].lower() for other, each in known if other == number}:
            abbreviated = len(unit) > 2 and unit[0] in units and not any(n == number and len(u) > 2 for n, u in known)
            if not abbreviated and unit not in ("fold", "times"):
                return True
    bare = set(_NUMBER.findall(_SIGNED.sub("", sources)))
    lost = {each for each in _NUMBER.findall(_SIGNED.sub("", claim)) if f"-{each}" in signed and each not in bare}
    said = {each.replace(" ", "") for each in _SIGNED.findall(claim)}
    return bool(lost or any(each[0] == "-" or each[1:] not in bare for each in said - signed))


def _misplaced(claim: str, source: str) -> bool:
    """Whether one number stands just where the source has another."""
    said, known = _words(claim), _words(source)
    for kind, start, end, first, last in SequenceMatcher(None, said, known, autojunk=False).get_opcodes():
        one_for_one = kind == "replace" and end - start == last - first == 1
        if one_for_one and said[start] in known and _NUMBER.fullmatch(said[start]) and _NUMBER.fullmatch(known[first]):
            return True
    return False


def _negated(terms: list[str]) -> set[str]:
    return {after for before, after in pairwise(terms) if before in _NEGATIONS}


def _said_twice(terms: list[str]) -> set[tuple[str, str]]:
    """A small model that loses its place in a sentence copies a stretch again."""
    return {pair for pair, count in Counter(pairwise(terms)).items() if count > 1 and min(map(len, pair)) > 3}


def objection(evidence: Evidence, index: SupportIndex) -> str | None:
    """Why the claim should not stand, or None. Its numbers must be in its sources, not just anywhere."""
    claim, grounds = _plain(evidence.sentence), _plain(f"{index.paper.title} {index.premise(evidence)}")
    if _lacks_number(claim, grounds):
        return "a number that its sources lack"
    if _differs(claim, grounds):
        return "a unit or sign that differs from its sources"
    if evidence.support < CLOSE:
        names = [_letters(name) for name in _NAME.findall(_ASIDE.sub("", claim)) if not name.istitle()]
        return "a name that the paper lacks" if names and not all(map(_letters(index.text).count, names)) else None
    return _closely(evidence, index, grounds)


def _closely(evidence: Evidence, index: SupportIndex, grounds: str) -> str | None:
    claim, main = evidence.sentence, claim_terms(evidence.sources[0].text)
    in_words = {
        *_IN_WORDS.findall(grounds.lower()),
        *(_SPELT[int(n)] for n in _words(grounds) if n in map(str, range(13))),
    }
    if set(_IN_WORDS.findall(claim.lower())) - in_words:
        return "a number that its sources lack"
    if _misplaced(claim, evidence.sources[0].text):
        return "a number in the place of another"
    said, known = claim_terms(claim), claim_terms(grounds)
    names = _NAME.findall(claim)
    misspelt = any(name.removesuffix("s") not in index.text for name in names if not name.istitle())
    if misspelt or set(claim_terms(" ".join(names))) - set(known):
        return "a name that its sources lack"
    # A negation that the claim leaves out matters only if the claim keeps the words on both sides of it.
    bridged = {(a, c) for a, b, c in zip(["", *main], main, main[1:], strict=False) if b in _NEGATIONS}
    if (_negated(said) and not _negated(known)) or bridged & set(pairwise(["", *said])):
        return "a negation that differs from its sources"
    added = {term for term, _ in set(pairwise([*said, ""])) - set(pairwise([*known, ""]))} - set(main)
    dropped = set(main) - set(said)
    if any((added & up and dropped & down) or (added & down and dropped & up) for up, down in _OPPOSITES):
        return "a direction that differs from its sources"
    return "a phrase said twice" if _said_twice(said) - _said_twice(known) else None
