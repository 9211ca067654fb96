"""What both back ends offer, and how a chat's reply becomes prose."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from toolkit.core import clean, ends_sentence, split_sentences

from ..._shared.wording.finishing import finished, without_repeats

Messages = list[dict[str, str]]


@dataclass(frozen=True, kw_only=True)
class Reply:
    """`cut` says that the model ran out of tokens. `error` says why there is no reply."""

    text: str = ""
    cut: bool = False
    prompt_tokens: int = 0
    reply_tokens: int = 0
    error: str | None = None


class Chat(Protocol):
    context_tokens: int

    def count(self, text: str) -> int:
        """The tokens of a text, or a high estimate."""

    def reply(self, chats: Sequence[Messages], *, max_tokens: int, temperature: float | None) -> list[Reply]: ...


def prose(reply: Reply) -> str:
    """Whole sentences, without a model's reasoning, its headings, its list marks or its "Here is a summary:"."""
    answer = reply.text.rpartition("</think>")[2].partition("<think>")[0]
    lines = [re.sub(r"</?paper>|^\s*(?:[-*•]|\d{1,2}[.)]) ", "", line) for line in answer.splitlines()]
    lines = [clean(line, citations=False) for line in lines if not re.match(r"\s*(#|```|\*\*[^*.]*\*\*:?\s*$)", line)]
    lines = [line for line in lines if re.search(r"\w", line) and not line.endswith(":")]
    whole = len(lines) - reply.cut  # a list's items often lack their full stop
    lines = [f"{line}." if number < whole and not ends_sentence(line) else line for number, line in enumerate(lines)]
    return " ".join(without_repeats(finished(split_sentences(" ".join(lines)))))
