"""Small changes to a sentence that keep its meaning, and others that make it false. One that does not fit gives ""."""

import re
from collections.abc import Callable, Sequence
from random import Random

from toolkit.core import content_terms

from ..._shared.wording.reversals import Swap, reversals, swapped, word_pairs
from ..._shared.wording.voice import third_person

_ALIKE = (
    "show/demonstrate use/employ increase/elevate reduce/decrease "
    "inhibit/suppress inhibit/block promote/enhance promote/stimulate induce/trigger cause/induce regulate/control "
    "require/need propose/introduce investigate/examine evaluate/assess suggest/indicate improve/enhance "
    "achieve/attain allow/enable reveal/uncover alter/change affect/influence obtain/achieve"
)
_ALIKE_OTHERS = (
    "found/observed higher/greater essential/necessary required/needed important/crucial similar/comparable "
    "method/approach patients/participants novel/new associated/linked significantly/markedly efficacy/effectiveness"
)
_SYNONYMS = word_pairs(_ALIKE, _ALIKE_OTHERS)
_TOKEN = re.compile(r"[\w-]+")
_NAME = re.compile(r"\b(?:[^\W\d_]+-?\d[\w-]*|[^\W_]+[A-Z]\w*)")
_NOUN = re.compile(
    r"\b(?:[Tt]he|of|in|with|by|on|than|for) ((?:[a-z-]{4,} )?[a-z-]{4,})"
    r"(?=[,.]| (?:of|in|was|were|is|are|and|to)\b)"
)
_NUMBER = re.compile(r"(?<![\w.,-])\d+(?:\.\d+)?(?![\w,])")
_JOINT = re.compile(r" (?=(?:was|were|is|are|in|with|by|for|at|than|to|when|after|that|which|compared) )")


def opposite(text: str, random: Random) -> Swap | None:
    return random.choice(found) if (found := reversals(text)) else None


def reworded(text: str, random: Random) -> str:
    """With synonyms, another voice, and without some asides or a last clause."""
    text = _TOKEN.sub(lambda m: random.choice(_SYNONYMS.get(m[0], [m[0]])) if random.random() < 0.5 else m[0], text)
    steps: list[Callable[[str], str]] = [
        third_person,
        lambda each: re.sub(r" \([^()]*\)", "", each),
        lambda each: re.sub(r"(?<=.{50}), (?:which|while|whereas|but|suggesting|indicating|including) .*", ".", each),
        lambda each: that_clause(each) or each,
    ]
    for step in steps:
        text = step(text) if random.random() < 0.6 else text
    return text


def that_clause(text: str) -> str:
    """What is reported in "We show that…", as a sentence."""
    found = re.search(
        r"\b(?:show|found|find|demonstrate|reveal|report|indicate|conclude)\w* that (?!\W)([^;,]{30,})(,)?", text
    )
    if not found or (found[2] and not re.match(r" (?:and|which|but|while|\w+ing) ", text[found.end() :])):
        return ""
    return f"{found[1][0].upper()}{found[1][1:].rstrip('.')}."


def subjects(text: str) -> list[str]:
    """Its names, and phrases that stand as nouns."""
    return list(dict.fromkeys([*_NAME.findall(text), *_NOUN.findall(text)]))


def other_subject(text: str, others: Sequence[str], premise: str, random: Random) -> str:
    """One of its first subjects gives way to one of `others` that the premise lacks, or two change places."""
    own = [each for each in sorted(subjects(text), key=text.index) if each in premise]
    if not own:
        return ""
    first = random.choice(own[:3])
    alike = [each for each in own if each != first and each.islower() == first.islower()]
    second = random.choice(alike) if alike else ""
    between = text[min(text.index(first), text.index(second)) : max(text.index(first), text.index(second))]
    if second and random.random() < 0.4 and len(between.split()) > 2 and not re.search(r",| and | or |\(", between):
        return swapped(swapped(swapped(text, (first, "\0")), (second, first)), ("\0", second))
    known = set(content_terms(premise))
    fresh = [each for each in others if each.islower() == first.islower() and not known & set(content_terms(each))]
    return swapped(text, (first, random.choice(fresh))) if fresh else ""


def other_number(text: str, random: Random) -> str:
    """Two of its numbers change places."""
    numbers = list(dict.fromkeys(_NUMBER.findall(text)))
    if len(numbers) < 2:
        return ""
    first, second = random.sample(numbers, 2)
    return _NUMBER.sub(lambda found: {first: second, second: first}.get(found[0], found[0]), text)


def spliced(first: str, second: str, random: Random) -> str:
    """The start of one sentence runs on into the end of another."""
    cuts = [
        [found.start() for found in _JOINT.finditer(each) if 25 < found.start() < len(each) - 25]
        for each in (first, second)
    ]
    return first[: random.choice(cuts[0])] + second[random.choice(cuts[1]) :] if all(cuts) else ""


def joined(first: str, second: str, random: Random) -> str:
    """Two sentences as one that says both."""
    opening = second[0].lower() + second[1:] if second[1:2].islower() else second
    return first.rstrip(".") + random.choice([", and ", "; ", ", while "]) + opening
