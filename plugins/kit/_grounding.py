"""Targets that say only what their source says. Any other would teach a model to invent."""

import re
from collections.abc import Sequence

from toolkit.core import Overlap, content_terms, ends_sentence, split_sentences

from .._shared.wording.voice import third_person

_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
_BACKED = 0.8  # the share of a sentence's words that one sentence of the source, with the title, must hold
_KEPT = 0.6  # the share of a sentence's words that a rewording of it must keep
_POINTER = re.compile(
    r" ?[(\[](?:see |also |cf\. )*(?:Suppl\w*\.? |Additional |Extended Data |S\d+ )?"
    r"(?:Fig|Table|Tab\.|Section|Sec\.|§|Appendix|Video|file)[^()=<%]{0,90}[)\]]"
)
_GOES_ON = (
    r"Moreover|Furthermore|Further|Also|Additionally|In addition|Besides|Finally|Lastly|First(?:ly)?|Second(?:ly)?"
    r"|Third(?:ly)?|Next|Then|Indeed|Similarly|Likewise|Specifically|In particular|For (?:example|instance)"
    r"|Interestingly|Importantly|Notably|Thus|Therefore|Hence|Consequently|Accordingly|As such|As a result"
    r"|To (?:this|that) end|To (?:\w+ ){1,3}th(?:is|ese)(?: [\w-]+){0,2}|For th(?:is|ese) (?:reason|purpose)s?"
)
_LINK = re.compile(rf"(?:{_GOES_ON}), ")
_OPENING_LINK = re.compile(
    rf"(?:{_GOES_ON}|However|Nevertheless|Nonetheless|Instead|(?:In|By) contrast|On the other hand"
    r"|In (?:summary|conclusion)|(?:Taken t|T)ogether|Overall|Unfortunately), |(?:But|Yet|Thus|Therefore|Hence),? "
)
_POINTS_BACK = re.compile(
    r"(?:These|Those|Such|They|Their|Its|It (?!is|has|was|remains)|The (?:latter|former)|Both of|Another|Other)\b"
    r"|This(?!(?: [\w,-]+){0,6} (?:study|paper|work|trial|article|review|report|research|analysis|protocol)\b)\b"
)
_ABOUT_A_PART = re.compile(r"(?:In )?(?:[Tt]his (?:sub)?section|Section \d|Table \d|Figure \d)")
_LEAD_IN = re.compile(
    r"(?:[^.:]{0,80}\b(?:contributions?|as follows|findings are|\w+-?fold)\b[^.:]{0,50}: (?=[•(\d]|We |First)"
    r"|(?:Background|Aims?|Objectives?|Purpose|Methods?|Results?|Conclusions?|Significance)\s?[:.] )?"
    r"(?:[•∙▪–-] ?|\(?(?:\d|[ivx]{1,3}|[a-e])\) |\d\. )?"
    r"(?:As (?:shown|seen|illustrated|presented) in (?:Fig\w*\.?|Tables?) ?\w+, )?"
)
_NEXT_PART = re.compile(r"; (?:and )?\(\d\)(?= [A-Z]|$)")  # as in "…were measured; (3) Participants ran…"
_SUBJECT = re.compile(r"^To (?:the|our|date|do)\b|\b(?:[Ww]e|this study)\b")
_CLAUSE = re.compile(r"\b(?:whether|if|that|who|which|how|when)\b")
_VERB = re.compile(r",\s|\b(?:is|are|was|were|will|must|can|has|have)\b")


def grounded_target(targets: Sequence[str], source: str, title: str, words: int) -> str:
    """The first target's sentences that the source backs, and up to about `words` of the source's own for the rest.

    Those are the ones that add most of the targets. The result opens on a sentence that stands alone.
    """
    offered = [each for each in split_sentences(source) if each.rstrip(".") not in title and ends_sentence(each)]
    if not offered:
        return ""
    terms, chosen = [set(content_terms(each)) for each in offered], _backed(targets[0], offered, title)
    overlap, quoted = Overlap(offered, targets), set[int]()
    while (room := words - len(" ".join(chosen.values()).split())) > 0:
        gains = overlap.gains(list(chosen)) / [len(each.split()) + 8 for each in offered]
        fitting = [
            index
            for index, sentence in enumerate(offered)
            if index not in chosen and gains[index] > 0 and (not chosen or len(sentence.split()) <= room + 0.2 * words)
            if not _ABOUT_A_PART.match(sentence) and not any(_alike(terms[index], terms[other]) for other in chosen)
        ]
        if not fitting:
            break
        quoted.add(best := max(fitting, key=gains.__getitem__))
        chosen[best] = offered[best]
    sentences = [_POINTER.sub("", _without(_LINK, chosen[n]) if n in quoted else chosen[n]) for n in sorted(chosen)]
    return " ".join(map(_with_verb, _standing_alone(sentences)))


def edited_target(reference: str, source: str, title: str, *, reported: bool) -> str:
    """All of the source after its title, as an editor would leave it. `reported` puts it in the third person.

    A sentence takes the reference's wording where it backs that. Which sentences the reference happens to cover
    cannot be told from the source, and a model that is taught to guess it drops the finding now and then.
    """
    body = source.removeprefix(" ".join(title.split()[:30])).lstrip(". ")
    offered = [each for each in split_sentences(_NEXT_PART.sub(".", body)) if ends_sentence(each)]
    backed = _backed(reference, offered, title) if offered else {}
    backed = {index: sentence for index, sentence in backed.items() if _keeps_the_point(offered[index], sentence)}
    sentences = [
        _POINTER.sub("", _without(_LINK, _without(_LEAD_IN, backed.get(index, sentence))))
        for index, sentence in enumerate(offered)
    ]
    kept = _standing_alone([each for each in sentences if len(each.split()) > 3 and not _ABOUT_A_PART.match(each)])
    return " ".join(third_person(each) if reported else each for each in map(_with_verb, kept))


def _backed(reference: str, offered: Sequence[str], title: str) -> dict[int, str]:
    """The reference's sentences, each by the index of the offered one that backs it."""
    terms, in_title = [set(content_terms(each)) for each in offered], set(content_terms(title))
    backed: dict[int, str] = {}
    for sentence in filter(ends_sentence, split_sentences(reference)):
        own = set(content_terms(sentence))
        closest = (
            offered.index(sentence)
            if sentence in offered
            else max(range(len(terms)), key=lambda n: len(own & terms[n]))
        )
        numbers = set(_NUMBER.findall(sentence)) <= set(_NUMBER.findall(offered[closest]))
        if (
            numbers
            and len(own & (terms[closest] | in_title)) >= _BACKED * len(own)
            and 2 * len(own & terms[closest]) > len(own)
        ):
            backed.setdefault(closest, sentence)
    return backed


def _keeps_the_point(sentence: str, reworded: str) -> bool:
    terms = set(content_terms(sentence))
    kept = len(terms.intersection(content_terms(reworded))) >= _KEPT * len(terms)
    return kept and set(_NUMBER.findall(_POINTER.sub("", sentence))) <= set(_NUMBER.findall(reworded))


def _alike(first: set[str], second: set[str]) -> bool:
    return len(first & second) > 0.5 * min(len(first), len(second))


def _without(link: re.Pattern[str], sentence: str) -> str:
    if not (found := link.match(sentence)) or not found[0]:
        return sentence
    rest = sentence[found.end() :]
    return rest[0].upper() + rest[1:] if re.match(r"[a-z][a-z-]*[ ,]", rest) else rest


def _standing_alone(sentences: list[str]) -> list[str]:
    for index, sentence in enumerate(sentences):
        opening = re.sub(
            r", (?:however|therefore|thus),| (?:therefore|thus)(?= )", "", _without(_OPENING_LINK, sentence)
        )
        if not _POINTS_BACK.match(opening):
            return [opening, *sentences[index + 1 :]]
    return []


def _with_verb(sentence: str) -> str:
    """Under the label "Objective", an aim is written as "To assess…"."""
    bare = sentence.startswith("To ") and not (_SUBJECT.search(sentence) or _VERB.search(_CLAUSE.split(sentence)[0]))
    return f"The aim was t{sentence[1:]}" if bare else sentence
