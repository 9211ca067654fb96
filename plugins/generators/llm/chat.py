"""What both back ends offer, and how a chat's reply becomes prose."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from toolkit.core import clean, ends_sentence, split_sentences

from ..._shared.wording.finishing import finished, without_repeats

Messages = list[dict[str, str]]

_OPENS = re.compile(r"<(?:think|thinking|thought|reasoning)>|\[THINK\]|<\|channel\|>analysis")
_CLOSES = re.compile(r"</(?:think|thinking|thought|reasoning)>|\[/THINK\]|<\|channel\|>final<\|message\|>")
_MUSES = re.compile(
    r"\W*(?:Okay|OK|Alright|Hmm+|Well|So)\b[,.]|\W*(?:Let me|Let's|First, I|I (?:need|should|will)|We (?:need"
    r"|are asked)|The user|Thinking)\b"
)


@dataclass(frozen=True, kw_only=True)
class Reply:
    """`cut` says that the model ran out of tokens. `error` says why there is no reply.

    `thought` says that it reasoned first, and `prompt_cut` to how many tokens a server cut the prompt.
    """

    text: str = ""
    cut: bool = False
    prompt_tokens: int = 0
    reply_tokens: int = 0
    error: str | None = None
    thought: bool = False
    prompt_cut: int | None = None


class Chat(Protocol):
    context_tokens: int

    def count(self, text: str) -> int:
        """The tokens of a text, or a high estimate."""

    def reply(self, chats: Sequence[Messages], *, max_tokens: int, temperature: float | None) -> list[Reply]: ...


def without_thoughts(text: str, *, cut: bool, reasons: bool) -> str:
    """Some templates open the thoughts in the prompt, so a reply that is cut in them has no tag at all.

    It is told by how it begins, or because the model `reasons` in its text, as other replies showed.
    """
    *thoughts, answer = _CLOSES.split(text)
    if cut and not thoughts and (reasons or _MUSES.match(text)):
        return ""
    return _OPENS.split(answer)[0]


def prose(reply: Reply) -> str:
    """Whole sentences, without a model's reasoning, its headings, its list marks or its "Here is a summary:"."""
    answer = without_thoughts(reply.text, cut=reply.cut, reasons=False)
    lines = [re.sub(r"</?paper>|^\s*(?:[-*•]|\d{1,2}[.)]) ", "", line) for line in answer.splitlines()]
    lines = [clean(line, citations=False) for line in lines if not re.match(r"\s*(#|```|\*\*[^*.]*\*\*:?\s*$)", line)]
    lines = [line for line in lines if re.search(r"\w", line) and not line.endswith(":")]
    whole = len(lines) - reply.cut  # a list's items often lack their full stop
    lines = [f"{line}." if number < whole and not ends_sentence(line) else line for number, line in enumerate(lines)]
    return " ".join(without_repeats(finished(split_sentences(" ".join(lines)))))
