"""The check of a claim: find its evidence, compare them exactly, and then ask an entailment model."""

import re
from collections.abc import Sequence, Set
from dataclasses import replace
from functools import cached_property

import numpy as np
from pydantic import Field

from toolkit.core import Checkpoint, Evidence, Paper, Refiner
from toolkit.plugins.kit import Entailment, EntailmentOptions, SentenceRoles

from .._shared.wording.reversals import reversals, swapped
from .._shared.wording.support import SupportIndex
from .._shared.wording.voice import is_personal
from ._claims import CLOSE, is_quotation, objection

_AS_OWN = re.compile(
    r"\b(?:we|the (?:authors|researchers)|(?:this|the|our|their) (?:present )?(?:paper|study|work|trial|results|data))"
    r" (?:\w+ly |also |have )?(?:f[io]u?nd|show|demonstrat|report|observ"
    r"|conclud|discover|prov|reveal|identif|establish)",
    re.I,
)
_QUESTION = re.compile(r"^[^,;]*\bwhether\b[^,;]*$|\?$")  # such a sentence holds a claim's words, and asserts none
_ASKS = re.compile(
    r"\b(?:whether|if|aim\w*|ask\w*|test\w*|examin\w+|investigat\w+|assess\w*|evaluat\w+|un(?:known|clear))\b|\?"
)
_CLOSER, _CERTAIN = (0.65, 0.87), 0.85  # over this range of support, the threshold rises to that chance
_AGAINST = 0.8  # of the chance of a contradiction, which that of entailment has to pass
_CLEARLY = 1.15  # how much better the reverse must fit
_RELATED = 0.1  # the support below which a claim's sources are about something else


class CheckingOptions(EntailmentOptions):
    checkpoint: str | None = Field("shipped:entailment", description="none takes the model as it is")
    threshold: float = Field(0.1, gt=0, lt=1, description="the chance of entailment from which a paraphrase stands")


class Grounds:
    """A paper, to check claims against."""

    def __init__(self, paper: Paper) -> None:
        self.index = SupportIndex(paper)
        self.questions = frozenset(each.index for each in paper.sentences if _QUESTION.search(each.text))

    @cached_property
    def cited(self) -> frozenset[int]:
        """The sentences that give other people's claims."""
        paper = self.index.paper
        return frozenset(
            sentence.index
            for sentence, role in zip(paper.sentences, SentenceRoles().of(paper), strict=True)
            if (role == "earlier-work" or (sentence.cites and role == "background")) and not is_personal(sentence.text)
        )


class Checking(Refiner):
    """What the guard and `verdicts` share. Without a model, only the exact checks are made."""

    Options = CheckingOptions
    options: CheckingOptions
    _model: Entailment | None = None

    @cached_property
    def _checkpoint(self) -> Checkpoint | None:
        is_default = (
            self.options.model == CheckingOptions.model_fields["model"].default
            or "checkpoint" in self.options.model_fields_set
        )
        return Checkpoint.open(self.options.checkpoint) if self.options.checkpoint and is_default else None

    def _stamp(self) -> str:
        weights = self._checkpoint.digest if self._checkpoint else ""
        return weights + self.runtime.model_stamp(self.options.model, option=f"{self.name}.model")

    def _load_model(self) -> None:
        self._model = Entailment(self.runtime, self.options, self._checkpoint)

    def checked(self, claims: Sequence[str], grounds: Grounds) -> list[Evidence]:
        """Each with its verdict."""
        return [self._checked(claim, grounds) for claim in claims]

    def _checked(self, claim: str, grounds: Grounds) -> Evidence:
        found = self._judged(claim, grounds)
        if not (self._model and found.sources) or is_quotation(found) or found.sources[0].index not in grounds.cited:
            return found
        own = self._judged(claim, grounds, grounds.cited)
        if own.verdict == "supported" or (own.verdict == "contradicted" and own.support >= 0.6 * found.support):
            return own
        if found.verdict != "supported":
            return found
        verdict = "not-found" if _AS_OWN.search(claim) else "supported"
        return replace(found, verdict=verdict, reason="a claim of earlier work, which the paper cites")

    def _judged(self, claim: str, grounds: Grounds, without: Set[int] = frozenset()) -> Evidence:
        index = grounds.index
        evidence = index.evidence(claim, without if _ASKS.search(claim) else without | grounds.questions)
        if is_quotation(evidence):
            return replace(evidence, verdict="supported")
        if not evidence.sources:
            return replace(evidence, verdict="not-found", reason="no sentence of the paper is like it")
        if (reason := objection(evidence, index)) and (evidence.support >= CLOSE or not self._model):
            return replace(evidence, verdict="not-found" if "twice" in reason else "contradicted", reason=reason)
        if not self._model:
            return replace(evidence, verdict="supported")
        premise = index.premise(evidence)
        ((entailed, contradicted, neutral),) = self._model.chances([(premise, claim)])
        # A true sentence that stays close to its source leaves the model in little doubt.
        threshold = self.options.threshold
        needed = np.interp(evidence.support, _CLOSER, (threshold, max(threshold, _CERTAIN)))
        if entailed >= needed and entailed > _AGAINST * contradicted and not reason:
            # Shared words make a claim look entailed. They do the same for its reverse, so the two are compared.
            swaps = list(dict.fromkeys(reversals(claim)))[:3] if entailed < _CERTAIN else []
            reverse = self._model.chances([(premise, swapped(claim, each)) for each in swaps])[:, 0]
            if (reverse < _CLEARLY * entailed).all():
                return replace(evidence, verdict="supported")
            return replace(evidence, verdict="contradicted", reason="its sources fit the reverse better")
        if evidence.support >= _RELATED and (contradicted > neutral or (reason and entailed > neutral)):
            return replace(evidence, verdict="contradicted", reason=reason or "its sources say otherwise")
        return replace(evidence, verdict="not-found", reason=reason or "its sources do not say so")
