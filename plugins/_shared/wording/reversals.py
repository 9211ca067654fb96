"""Ways to make a sentence say the reverse."""

import re

from toolkit.core import content_terms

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
_PLAIN_VERBS = "regulate control mediate require affect bind play contribute lead drive determine depend result alter"


def _inflected(verb: str) -> tuple[str, ...]:
    stem = verb.removesuffix("e")
    return verb, verb + ("es" if verb.endswith(("s", "h")) else "s"), f"{stem}ed", f"{stem}ing"


def word_pairs(verbs: str, others: str) -> dict[str, list[str]]:
    """For each word of pairs such as "raise/lower" its partners, and for verbs in each form."""
    pairs = [pair for each in verbs.split() for pair in zip(*map(_inflected, each.split("/")), strict=True)]
    table: dict[str, list[str]] = {}
    for first, second in [*pairs, *(each.split("/") for each in others.split())]:
        table.setdefault(first, []).append(second)
        table.setdefault(second, []).append(first)
    return table


_OPPOSITES = word_pairs(_VERBS, _OTHERS)
_NEGATED = {
    form: f"{helper} not {verb}"
    for verb in sorted({*re.split("[ /]", _VERBS), *_PLAIN_VERBS.split()} - {"control", "result", "limit", "support"})
    for form, helper in zip(_inflected(verb)[1:3], ("does", "did"), strict=True)
}


def swapped(text: str, swap: Swap) -> str:
    return re.sub(rf"(?<![\w-]){re.escape(swap[0])}(?![\w-])", lambda _: swap[1], text)


def reversals(text: str) -> list[Swap]:
    """Words of the text, each with what says the reverse. The clearer ones are listed more than once."""
    words = re.findall(r"[\w-]+", text)
    options = [(word, _OPPOSITES[word][0]) for word in words if word in _OPPOSITES]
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
    return options
