"""Small changes to a sentence that keep its meaning, and others that make it false. One that does not fit gives ""."""

import re
from collections.abc import Callable, Sequence
from random import Random

from toolkit.core import content_terms

from ..._shared.wording.voice import third_person

Swap = tuple[str, str]

_VERBS = (
    "increase/decrease increase/reduce raise/lower promote/inhibit promote/suppress promote/prevent enhance/impair "
    "enhance/diminish activate/repress activate/inhibit induce/block induce/suppress stimulate/inhibit improve/impair "
    "improve/degrade accelerate/delay accelerate/slow upregulate/downregulate up-regulate/down-regulate cause/prevent "
    "stabilize/destabilize elevate/reduce augment/attenuate strengthen/weaken extend/shorten prolong/shorten "
    "restore/disrupt maintain/disrupt enable/prevent facilitate/hinder exacerbate/alleviate aggravate/relieve "
    "enrich/deplete trigger/block boost/limit maximize/minimize support/contradict expand/restrict surpass/trail"
)
_OTHERS = (
    "higher/lower high/low more/less more/fewer greater/smaller larger/smaller longer/shorter stronger/weaker "
    "positive/negative positively/negatively increase/reduction activation/inhibition presence/absence present/absent "
    "dependent/independent sufficient/insufficient necessary/unnecessary essential/dispensable required/dispensable "
    "significant/insignificant effective/ineffective safe/unsafe similar/different resistant/susceptible common/rare "
    "sensitive/insensitive before/after early/late highest/lowest most/least gain/loss beneficial/detrimental "
    "able/unable likely/unlikely stable/unstable associated/unassociated related/unrelated direct/indirect "
    "with/without above/below important/unimportant critical/irrelevant strong/weak rapid/slow good/poor "
    "improvement/deterioration overexpression/knockdown majority/minority specific/nonspecific"
)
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
_PLAIN_VERBS = "regulate control mediate require affect bind play contribute lead drive determine depend result alter"
_TOKEN = re.compile(r"[\w-]+")
_NAME = re.compile(r"\b(?:[^\W\d_]+-?\d[\w-]*|[^\W_]+[A-Z]\w*)")
_NOUN = re.compile(
    r"\b(?:[Tt]he|of|in|with|by|on|than|for) ((?:[a-z-]{4,} )?[a-z-]{4,})"
    r"(?=[,.]| (?:of|in|was|were|is|are|and|to)\b)"
)
_NUMBER = re.compile(r"(?<![\w.,-])\d+(?:\.\d+)?(?![\w,])")
_JOINT = re.compile(r" (?=(?:was|were|is|are|in|with|by|for|at|than|to|when|after|that|which|compared) )")


def _inflected(verb: str) -> tuple[str, ...]:
    stem = verb.removesuffix("e")
    return verb, verb + ("es" if verb.endswith(("s", "h")) else "s"), f"{stem}ed", f"{stem}ing"


def _table(verbs: str, others: str) -> dict[str, list[str]]:
    pairs = [pair for each in verbs.split() for pair in zip(*map(_inflected, each.split("/")), strict=True)]
    table: dict[str, list[str]] = {}
    for first, second in [*pairs, *(each.split("/") for each in others.split())]:
        table.setdefault(first, []).append(second)
        table.setdefault(second, []).append(first)
    return table


_OPPOSITES, _SYNONYMS = _table(_VERBS, _OTHERS), _table(_ALIKE, _ALIKE_OTHERS)
_NEGATED = {
    form: f"{helper} not {verb}"
    for verb in sorted({*re.split("[ /]", _VERBS), *_PLAIN_VERBS.split()} - {"control", "result", "limit", "support"})
    for form, helper in zip(_inflected(verb)[1:3], ("does", "did"), strict=True)
}


def swapped(text: str, swap: Swap) -> str:
    return re.sub(rf"(?<![\w-]){re.escape(swap[0])}(?![\w-])", lambda _: swap[1], text)


def opposite(text: str, random: Random) -> Swap | None:
    """A word of the text, or its negation, and what says the reverse."""
    words = _TOKEN.findall(text)
    options = [(word, random.choice(_OPPOSITES[word])) for word in words if word in _OPPOSITES]
    options = [each for each in options if each[0] != "with" and words.count(each[0]) == 1] * 2
    options += [(found[0], found[1]) for found in re.finditer(r"\b(is|are|was|were|can|could) not\b", text)] * 4
    options += [(found[0], found[1]) for found in re.finditer(r"\bno (significant\w* \w+|\w+s)\b", text)] * 4
    for found in re.finditer(r"\b(does|did|do) not (\w+)", text):
        options += [(found[0], _inflected(found[2])[("do", "does", "did").index(found[1])])] * 4
    if not re.search(r"\bnot?\b", text):
        options += [
            (found[0], f"{found[1]} not {found[2]}") for found in re.finditer(r"\b(is|are|was|were|can) (\w+)", text)
        ][:1]
        for found in re.finditer(r"\b(\w+) (?=(\w+(?:s|ed)) (?!by|in|of|with))", text):
            if found[2] in _NEGATED and content_terms(found[1]) and not found[1].endswith("ly"):
                options.append((found[2], _NEGATED[found[2]]))
    return random.choice(options) if options else None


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
