"""The ways in which a reviewer could report one sentence of a paper, by rules that add no claim."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from ..._shared.wording.voice import third_person

_OPENING_VERBS = (
    "propose|present|introduce|study|investigate|develop|address|explore|consider|provide|focus|tackle|examine|analyze"
    "|analyse|establish|aim|extend|design|describe|revisit|give|initiate|seek|bridge|show|prove|take|derive"
)
_VERBS = _OPENING_VERBS + (
    "|demonstrate|identify|conduct|formulate|evaluate|argue|offer|make|find|use|apply|build|construct"
    "|characterize|formalize|leverage|report|reveal|uncover|compare|discuss|highlight|validate|achieve|obtain|perform"
    "|train|test|improve|create|illustrate|verify|explain|define|implement|employ|utilize|devise|release|solve"
)
_HERE = re.compile(
    r"^Here,? (?=we)|\b[Ii]n (?:this|the present|the current|our) (?:paper|work|study|article),? (?=we|our)"
)
_LINK = re.compile(
    r"^(?:Specifically|In particular|Moreover|Furthermore|Additionally|In addition|Besides|Finally|Lastly|Notably"
    r"|Importantly|Crucially|Remarkably|Interestingly|Surprisingly|Concretely"
    r"|More (?:specifically|precisely|importantly)"
    r"|To be specific|Overall|In summary|In conclusion|To summarize|First(?:ly)?|Second(?:ly)?|Third(?:ly)?|Then|Next"
    r"|Further|Thereby|Meanwhile|Subsequently|Therefore|Thus|Hence|Consequently|Accordingly), "
)
# An opening phrase that points back, before a clause that can stand without it.
_BRIDGE = re.compile(
    r"^(?:(?:To|In order to|Towards?|Motivated by|Inspired by|Based on|Building (?:on|upon)|In (?:light|view) of|For"
    r"|Leveraging|Guided by|Given|With|Using|From|Addressing|Drawing (?:on|from)|In response to|Following|Along) "
    r"[^,]{0,30}?\b(?:this|these|that|those|such|it|them|so|above|aforementioned|our)\b[^,]{0,40}"
    r"|To (?:\w+ ){1,2}the (?:gap|issues?|problems?|challenges?|limitations?)|In response|In contrast|Instead|However)"
    r",? (?=we |this (?:paper|work|study) )"
)
# An opening phrase that gives a motive, without which the clause after it is still true.
_MOTIVE = re.compile(
    r"^(?:To|In order to|(?:Motivated|Inspired) by|Building (?:on|upon)|Drawing|Aiming|Taking|Unlike|Different from"
    r"|Rather than|Instead of) [^.;]{3,220}?, (?=we (?:propose|present|introduce|develop|design)\b)"
)
_OPENER = re.compile(rf"We (?:(?:thus|therefore) )?((?!additionally|finally)\w+ly )?({_OPENING_VERBS})\b")
_NOT_PROPOSED = re.compile(
    r"\b(?:analys|stud|survey|result|evidence|proof|bound|finding|evaluation|investigation|theor)"
)
_ANYONE = re.compile(
    r"\b(?:we (?:must|need|can(?:not)?|may|should|want|have to|know)|us)\b|\bour (?:understanding|daily)", re.I
)
_SECOND_VERB = re.compile(rf"(?:\band|,|\bbut) (?:\w+ly |then |further |also )?(?:{_VERBS})\b|\b(?:we|our|us)\b")
_OURS = re.compile(
    r"\b([Oo])ur (?:proposed )?(?=(?:method|approach|framework|algorithm|technique|architecture|solution)s?\b)"
    r"|\b([Oo])ur proposed "
)
_TAIL = re.compile(
    r",? (?:thereby|thus) \w+ing |, (?:which|enabling|allowing|leading to|resulting in|demonstrating|highlighting"
    r"|showcasing|offering|making|paving|providing|ensuring|achieving|outperforming|including|such as|e\.g\.|especially"
    r"|while|aiming|showing|facilitating|marking|i\.e\."
    r"|particularly|underscoring|yielding|improving|enhancing|reducing|establishing|revealing|suggesting)[ ,]"
)
_FINITE = re.compile(rf"\b(?:is|are|can|has|have|(?:{_VERBS}|outperform|consist|enable|employ|utilize|learn)e?s?)\b")
_POINTS_BACK = re.compile(
    r"^(?:It|Its|They|Their|Such|However|But|Yet|Instead|Both|Each|Otherwise|Nevertheless|Nonetheless|Unfortunately"
    r"|Indeed|Then|Conversely|Similarly|Here|And|Also|That|In (?:contrast|other words|turn|doing so)"
    r"|By (?:contrast|doing so)"
    r"|For (?:example|instance)|As a (?:result|consequence|by-?product)|As such|On the (?:other|one|contrary)|Another"
    r"|The (?:former|latter|first|second|third|other|resulting)|Second|Third)\b"
    r"|^(?:\S+ ){0,7}?(?:[Tt]his(?! (?:paper|work|study|article))|[Tt]hese"
    r"|such(?! as| that)|the (?:above|aforementioned|former|latter))\b"
)
# Pointers to other parts of the paper, links, hopes, and what a parser left behind.
_UNFIT = re.compile(
    r"\b(?:Fig|Figure|Tab|Table|Sec|Section|Eq|Equation|Theorem|Algorithm|Lemma)s?\b\.? ?\(?[A-Z]?\d"
    r"|\b(?:in|of|by|to) \(\d+\)|\b(?:as follows|the following|below|Appendix|contributions? (?:are|is|can))\b"
    r"|https?:|www\.|github|\b(?:[Cc]odes?|data)\b.{0,40}\b(?:available|released)"
    r"|\b(?:[Ww]e hope|[Ww]e believe|future work|[Ii]n the future|our knowledge|I|[Ww]e have \w+(?:ed|wn))\b"
    r"|\b[Ww]e['’]|^(?:Conclusions?|Introduction|Contributions?|Abstract|Limitations?) ?[A-Z:.]|\\"
)


@dataclass(frozen=True)
class Wording:
    """One that `opens` says "this paper". One that `leans` makes sense only right after the sentence before it."""

    text: str
    opens: bool = False
    leans: bool = False

    @cached_property
    def announces(self) -> bool:
        return bool(
            re.search(r"\b(?:authors|paper) (?:\w+ )?(?:propos|present|introduc|develop|stud|investigat)", self.text)
        )


def is_fit(sentence: str) -> bool:
    """Whether it is prose that can be read apart from the paper."""
    letters = sum(character.isalpha() or character == " " for character in sentence)
    shaped = 6 <= len(sentence.split()) <= 70 and letters > 0.8 * len(sentence) and sentence.endswith(".")
    cut_list = re.search(r"\b(?:1|i)\) ", sentence[3:]) and not re.search(r"\b(?:2|ii)\) ", sentence)
    return shaped and not cut_list and not (_UNFIT.search(sentence) or _ANYONE.search(sentence)) and _balanced(sentence)


def wordings(sentence: str) -> list[Wording]:
    text = re.sub(r"^(?:[-•*] |\(?(?:\d|i+)[.)] )", "", sentence)
    for needless in (_LINK, _HERE, _BRIDGE):
        text = _capitalized(needless.sub("", text))
    starts = [text, _capitalized(_MOTIVE.sub("", text))]
    found = []
    for each in dict.fromkeys([*starts, *(short for start in starts for short in _shortened(start))]):
        leans = bool(_POINTS_BACK.search(each))
        if re.match(r"This (?:paper|work|study) ", each):
            found.append(Wording(_reported(re.sub(r"^This \w+(?= \w+s\b)", "This paper", each)), True, leans))
            continue
        found.append(Wording(_reported(each), leans=leans))
        if _HERE.search(sentence) and each.startswith("We ") and not _OPENER.match(each):
            found.append(Wording(_reported(f"In this paper, w{each[1:]}"), True, leans))
        if opener := _OPENER.match(each):
            adverb, verb, rest = opener[1] or "", opener[2], each[opener.end() :]
            if _SECOND_VERB.search(rest):  # it would have to agree with "this paper" too
                found.append(Wording(_reported(f"In this paper, we {adverb}{verb}{rest}"), True, leans))
                continue
            for alike in _alike(verb, rest):
                found.append(Wording(f"This paper {adverb}{_third_singular(alike)}{rest}", True, leans))
    return found


def joined(sentences: Sequence[str]) -> str:
    """The third "The authors" in a row becomes "They"."""
    texts = list(sentences)
    for index in range(2, len(texts)):
        if all(text.startswith("The authors ") for text in texts[index - 2 : index + 1]):
            texts[index] = "They" + texts[index].removeprefix("The authors")
    return " ".join(texts)


def _alike(verb: str, rest: str) -> list[str]:
    """The verb, and the one that reviewers favour for the same thing."""
    if verb in ("introduce", "present", "develop", "design") and not _NOT_PROPOSED.search(rest[:70]):
        return [verb, "propose"]
    return [verb, "study"] if verb in ("investigate", "examine", "explore", "consider") else [verb]


def _shortened(sentence: str) -> list[str]:
    """Without a closing clause that only adds to the main one."""
    found = []
    for tail in _TAIL.finditer(sentence):
        head, rest = sentence[: tail.start()], sentence[tail.end() :]
        subordinate = re.match(r"(?:While|Although|Despite|Unlike|When|If|Since|By|To)\b", head)
        complete = _FINITE.search(head.partition(",")[2] if subordinate else head) and _balanced(head)
        goes_on = re.search(r", (?:but|we|is|are|has|have|can|\w+s the)\b", rest)
        if len(head.split()) >= 9 and complete and not goes_on and ":" not in head:
            found.append(head + ".")
    return found[:1]


def _reported(sentence: str) -> str:
    named = _OURS.sub(lambda match: "The proposed " if "O" in match.groups() else "the proposed ", sentence)
    named = re.sub(r"\b([Oo])ur (?!own\b)", lambda match: "The " if match[1] == "O" else "the ", named)
    return third_person(named)


def _third_singular(verb: str) -> str:
    return verb[:-1] + "ies" if verb.endswith("y") else verb + ("es" if verb.endswith(("s", "sh")) else "s")


def _capitalized(text: str) -> str:
    """A name such as "iTransformer" keeps its case."""
    first = text.partition(" ")[0]
    return text[:1].upper() + text[1:] if first.islower() else text


def _balanced(text: str) -> bool:
    return text.count("(") == text.count(")") and text.count("$") % 2 == 0
