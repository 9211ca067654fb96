"""What the metrics that are built on ROUGE share. rouge-score-rs gives rouge-score's numbers, much faster."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from pydantic import Field
from rouge_score_rs import RougeScorer
from rouge_score_rs.tokenizers import DefaultTokenizer, UnicodeTokenizer

from toolkit.core import Metric, Options

KINDS = ("rouge1", "rouge2", "rougeL")
VIEWS = ("contribution", "context")


class RougeOptions(Options):
    stem: bool = True
    unicode: bool = Field(False, description="score letters outside a-z too; published scores do not")


class _AllLetters:
    """rouge-score's tokens, widened to every alphabet. Plain English scores the same as without it."""

    def __init__(self, *, stem: bool) -> None:
        self._english = DefaultTokenizer(use_stemmer=stem)

    def tokenize(self, text: str) -> list[str]:
        words = UnicodeTokenizer().tokenize(text)
        return [token for word in words for token in (self._english.tokenize(word) if word.isascii() else [word])]


class RougeMetric(Metric):
    Options = RougeOptions

    def rouge(self, pairs: Sequence[tuple[str, str]], kinds: Sequence[str]) -> list[dict[str, Any]]:
        """For each (text, reference), the precision, recall and F1 of each kind."""
        tokenizer = _AllLetters(stem=self.options.stem) if self.options.unicode else None
        scorer = RougeScorer(list(kinds), use_stemmer=self.options.stem, tokenizer=tokenizer)
        return list(scorer.score_batch([reference for _, reference in pairs], [text for text, _ in pairs]))

    def has_words(self, text: str) -> bool:
        return bool(re.search(r"[^\W_]" if self.options.unicode else r"[A-Za-z0-9]", text))

    def notes(self, texts: Iterable[str]) -> tuple[str, ...]:
        if self.options.unicode or not any(re.search(r"[^\W\x00-\x7f]", text) for text in texts if not text.isascii()):
            return ()
        return (f"letters outside a-z were dropped, as in rouge-score ({self.name}.unicode=true scores them)",)
