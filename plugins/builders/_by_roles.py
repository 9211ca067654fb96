"""References and targets from an abstract, by the role of each of its sentences."""

import re
from collections.abc import Sequence
from dataclasses import replace

from toolkit.core import Example, Paper, content_terms
from toolkit.plugins.kit import SENTENCE_ROLES, SentenceRoles

_BACKGROUND = ("background", "earlier-work")
_CONTRIBUTION_WORDS = 122
_CONTEXT_WORDS = 80
_NOTICE = re.compile(r"\bregist(?:ered|ration)\b|\b(?:NCT|ISRCTN|ACTRN) ?\d|https?://|www\.|\bfunded by\b|©")
_TELLING = 0.12  # the weight below which a result is about recruitment or the like
_ESSENTIAL = 3
# The order in which a contribution takes sentences while it has room. The essential ones are taken in any case.
_WANTED = [
    *[("conclusion", 0), ("result", 0), ("aim", 0), ("result", 1), ("conclusion", 1)],
    *[("method", 0), ("result", 2), ("aim", 1), ("method", 1), ("result", 3)],
]


class RoleSplitter:
    """Splits abstracts by their authors' labels, and by a model of sentence roles where those do not settle it.

    The references are the results with the conclusion, and the background with the aim. The targets are what a reader
    wants: a short contribution that also says what was done, and a context without the paper's own aim. The
    contribution's further targets are all the findings, and the three sentences that it must not lack.
    """

    def __init__(self, checkpoint: str) -> None:
        self._model = SentenceRoles(checkpoint)
        self.origin = f"abstracts split by their labels, else by the roles {self._model.checkpoint.digest}"

    def split(self, example: Example) -> Example:
        """The example with its abstract still in it. The dataset `examples` hides it."""
        paper = example.paper
        texts = [sentence.text for sentence in paper.abstract_sentences]
        labelled = [
            replace(each, label=each.label or "/".join(example.roles.get(each.text, ())))
            for each in paper.abstract_sentences
        ]
        chances = self._model.chances(Paper(paper_id=paper.paper_id, abstract_sentences=tuple(labelled)))
        roles = [SENTENCE_ROLES[index] for index in chances.argmax(axis=1)]

        def having(*wanted: str) -> list[str]:
            return [text for text, role in zip(texts, roles, strict=True) if role in wanted]

        found = having("result", "conclusion", "limitation") or having("aim", "method")
        references = {"contribution": _texts(found), "context": _texts(having(*_BACKGROUND, "aim"))}
        wanted = _contribution(paper.title, texts, roles)
        targets = {
            "contribution": _texts(
                [texts[index] for index in sorted(wanted)],
                [text for text in found if not _NOTICE.search(text)],
                [texts[index] for index in sorted(wanted[:_ESSENTIAL])],
            ),
            "context": _texts(_within(having(*_BACKGROUND), _CONTEXT_WORDS)),
        }
        return replace(
            example,
            references={**example.references, **references},
            targets={**example.targets, **targets},
            from_abstract=tuple(references),
            origin=self.origin,
        )


def _texts(*groups: Sequence[str]) -> tuple[str, ...]:
    return tuple(" ".join(group) for group in groups if group)


def _within(texts: list[str], words: int) -> list[str]:
    """The middle gives way first: a background opens with the field and closes with the gap."""
    while len(texts) > 2 and len(" ".join(texts).split()) > words:
        texts = [*texts[:-2], texts[-1]] if len(texts) > 3 else [texts[0], texts[-1]]
    return texts


def _contribution(title: str, texts: Sequence[str], roles: Sequence[str]) -> list[int]:
    """The most wanted first. The main result is the one that the title and the conclusion speak of, best with its
    number, and early.
    """
    usable = [index for index, text in enumerate(texts) if not _NOTICE.search(text)]
    by_role = {role: [index for index in usable if roles[index] == role] for role in SENTENCE_ROLES}
    by_role["aim"] = by_role["aim"] or by_role["method"][:1]
    point = set(content_terms(" ".join([title, *(texts[index] for index in by_role["conclusion"][:2])])))
    first = min(by_role["result"], default=0)

    def weight(index: int) -> float:
        text = texts[index]
        terms = {term for term in content_terms(text) if term.isalpha()}
        compared = re.search(r"\b[pP] ?[<=>]|\bCI\b|\bvs\b|versus|significant|\bthan\b|compared|outperform", text)
        measured = re.search(r"\d\.\d|\d ?%|-fold", text)
        share = len(terms & point) / (len(terms) + 4)
        return share + 0.2 * bool(compared) + 0.1 * bool(measured) - 0.04 * (index - first) - len(text) / 3000

    results = sorted(by_role["result"], key=weight, reverse=True)
    by_role["result"] = results[:1] + [index for index in results[1:] if index > results[0] or weight(index) > _TELLING]
    chosen: list[int] = []
    for turn, (role, rank) in enumerate(_WANTED):
        for index in by_role[role][rank : rank + 1]:
            words = sum(len(texts[each].split()) for each in [*chosen, index])
            if index not in chosen and (turn < _ESSENTIAL or words <= _CONTRIBUTION_WORDS):
                chosen.append(index)
    return chosen
