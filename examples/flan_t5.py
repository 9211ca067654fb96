"""A generator that fine-tunes FLAN-T5 with LoRA, under any objective. The kit does the rest.

toolkit build s2orc CORPUS --output data
toolkit train --registry examples/registry.toml --pipeline flan --dataset s2orc --data data/train.jsonl -o runs/flan
toolkit run paper.pdf --registry examples/registry.toml --checkpoint runs/flan
"""

from pydantic import Field

from toolkit.plugins.kit import Seq2Seq, Seq2SeqOptions

QUESTIONS = {
    "contribution": "What did this study do and find?",
    "context": "What was the problem, and what was known before?",
}


class FlanT5(Seq2Seq):
    """Asks a question for each view, since FLAN-T5 was tuned to answer them."""

    class Options(Seq2SeqOptions):
        model: str = "google/flan-t5-small"
        lora_rank: int | None = 8
        questions: dict[str, str] = Field(QUESTIONS, description="by view")

    options: Options
    learned = (*Seq2Seq.learned, "questions")  # a checkpoint brings these along

    def prompt(self, view: str, source: str) -> str:
        question = self.options.questions.get(view, "Summarize this paper.")
        return f"{question}\n\n{source}"
