"""The view `tldr`: the paper's one sentence that best says what was found, trimmed to its point.

It learns how much each sentence, whole or trimmed, overlaps with the one-line summaries that people wrote.
"""

import random
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from toolkit.core import Candidate, Draft, Evidence, Example, Extract, Overlap, Paper, Passage, content_terms
from toolkit.plugins.kit import SENTENCE_ROLES

from ..._shared.wording.support import repeats
from ..._shared.wording.voice import is_personal
from .base import Lesson, Offer, Quoting, is_quotable

_OWN = [SENTENCE_ROLES.index(role) for role in ("aim", "result", "conclusion")]
_CONCLUSION = SENTENCE_ROLES.index("conclusion")
_LEAST_OWN = 0.15  # the chance that a sentence is about the paper's own work
_FROM_BODY = 10  # sentences that are offered beside the abstract's
_LINK = re.compile(
    r"^(?:(?:\w+ly|Here|Herein|Thus|Therefore|Hence|However|Moreover|Further(?:more)?|Overall|(?:Taken t|T)ogether"
    r"|In (?:this \w+|summary|conclusion|addition|particular|contrast)|To (?:\w+ ){0,2}th(?:is|ese)(?: \w+)?), "
    r"|(?:Here|Thus|In this \w+|Together) (?=we |our |these ))"
)
# "Suggest that" stays, since it is part of the claim.
_REPORTED = re.compile(
    r"\b(?:[Ww]e|results|findings|data|study|work|experiments) (?:now |also |further |here |have )?"
    r"(?:show|shown|showed|find|found|demonstrate|report|reveal|establish|conclude|prove)[sd]?"
    r"(?: here)? that,? (?!.*\band that\b)"
)
_SEQUEL = re.compile(
    r"(?<=.{60}),? (?:thereby|(?<=, )(?:which|and (?:thus|may|we)|(?!includ|depend|assum|accord|us)\w{3,}ing)) .*"
)
_ASIDE = re.compile(r" \([^()]*\)(?![\w-])")
_ONLY_ASKS = re.compile(
    r"\b(?:[Aa]im(?:ed)?|purpose|objective) (?:of|to|was)\b|\b(?:[Ww]e|study) (?:examin|investigat)e[sd]?\b"
)
_LEANS = re.compile(
    r"(?:This|These|Those|Such|It|Its|They|Their|Both)\b(?! (?:paper|study|work|article|trial|results|findings|data)\b)"
)


def _versions(text: str) -> list[str]:
    """The sentence without what links it to others, then only what it reports, and each without a closing clause."""
    found = [_LINK.sub("", _ASIDE.sub("", text))]
    if reported := _REPORTED.search(found[0]):
        found.append(found[0][reported.end() :])
    found += [_SEQUEL.sub(".", each) for each in found]
    return list(dict.fromkeys(each[0].upper() + each[1:] if re.match(r"[a-z-]+[ ,]", each) else each for each in found))


class Tldr(Quoting):
    columns = 2 * len(SENTENCE_ROLES) + 19

    def offer(self, paper: Paper) -> Offer:
        roles, count = self.roles.chances(paper), len(paper.abstract_sentences)
        worth = roles[:, _OWN].sum(axis=1) + roles[:, _CONCLUSION]
        body = [each for each in paper.sentences[count:] if each.role not in ("method", "appendix") and not each.cites]
        chosen = [*paper.sentences[:count], *sorted(body, key=lambda each: -worth[each.index])[:_FROM_BODY]]
        spread = Counter(term for each in chosen for term in set(content_terms(each.text)))
        title, first = set(content_terms(paper.title)), next((s for s in chosen if is_personal(s.text)), None)
        offered, rows = [], []
        for each in chosen:
            own = set(content_terms(each.text))
            for text in _versions(each.text):
                terms, words = set(content_terms(text)) or {""}, len(text.split())
                others = [(spread[term] - (term in own)) / len(chosen) for term in terms]
                offered.append(replace(each, text=text))
                rows.append(
                    [
                        *roles[[each.index, max(each.index - 1, 0)]].ravel(),
                        *(each.role == "abstract", each.role == "conclusion", each.role == "introduction"),
                        *(min(each.index / max(count, 1), 1), each.index == count - 1, each is first, bool(title)),
                        *(len(terms & title) / len(terms), len(terms & title) / max(len(title), 1)),
                        *(3 * np.mean(others), sum(others) / 2, np.mean([share > 0 for share in others])),
                        *(min(words / 30, 2), min(abs(words - 22) / 20, 2), len(text) / len(each.text)),
                        *(is_personal(text), bool(_REPORTED.search(each.text)), bool(_LEANS.match(text))),
                        min(len(re.findall(r"\d+", text)) / 4, 2),
                    ]
                )
        return Offer(offered, np.array(rows, np.float32).reshape(len(offered), self.columns))

    def lessons(self, example: Example, chance: random.Random) -> Iterator[Lesson]:
        paper, references = example.paper, example.references.get("tldr")
        paper = paper.without_abstract() if paper.sections and chance.random() < 0.15 else paper
        if references and (offer := self.offer(paper)).sentences:
            overlap = Overlap([each.text for each in offer.sentences], references).scores().mean(axis=0).max(axis=1)
            yield Lesson.of(offer, (0.4 + 2 * (overlap - overlap.mean())).clip(0, 1), np.ones(len(overlap)))

    def draft(self, extract: Extract, offer: Offer, chances: np.ndarray, views: Sequence[str]) -> Draft:
        """One that stands alone, gives more than an aim, and adds to the title goes before any other."""

        def rank(row: int) -> tuple[bool, bool, float]:
            text = offer.sentences[row].text
            stands = not (_LEANS.match(text) or _ONLY_ASKS.search(text) or repeats(text, extract.paper.title))
            own = offer.features[row, _OWN].sum() > _LEAST_OWN
            return is_quotable(offer.sentences[row], extract), stands and own, chances[row, 0]

        if not offer.sentences:
            return Draft(extract, dict.fromkeys(views, (Candidate(""),)))
        best = offer.sentences[max(range(len(offer.sentences)), key=rank)]
        evidence = Evidence(sentence=best.text, support=1.0, sources=(Passage.of(extract.paper.sentences[best.index]),))
        return Draft(extract, dict.fromkeys(views, (Candidate(best.text, evidence=(evidence,)),)))
