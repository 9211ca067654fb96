"""TeX as tokens, and a stack from which commands take their arguments."""

import re
from collections.abc import Iterable

_TOKEN = re.compile(
    r"\\begin\{(verbatim|lstlisting|minted|comment)\*?\}(?s:.*?)(?:\\end\{\1\*?\}|\Z)"
    r"|\\verb\*?([^a-zA-Z\s]).{0,200}?\2|\\url\{[^{}]{0,500}\}"
    r"|%.*(?:\n[ \t]*(?=\S)|$)|\\[a-zA-Z@]+|\\(?s:.)|\$\$|#\d|\n\s*\n|\s+|[^\W_]+|.",
    re.M,
)
PARAGRAPH = "\\par"


def tokenize(text: str) -> list[str]:
    """Comments and verbatim blocks are dropped. Any run of space is " ", or PARAGRAPH if it holds an empty line."""
    tokens = []
    for match in _TOKEN.finditer(text):
        token = match[0]
        if match[2]:
            tokens.append(token.partition(match[2])[2][:-1].replace("\\", ""))
        elif token.startswith("\\url{"):
            tokens.append(token[5:-1].replace("\\", ""))
        elif token.isspace():
            tokens.append(PARAGRAPH if token.count("\n") > 1 else " ")
        elif not (match[1] or token[0] == "%"):
            tokens.append(token)
    return list(filter(None, tokens))


class Stack:
    def __init__(self, tokens: Iterable[str]) -> None:
        self._tokens = list(tokens)[::-1]

    def __bool__(self) -> bool:
        return bool(self._tokens)

    def pop(self) -> str:
        return self._tokens.pop() if self._tokens else ""

    def push(self, tokens: list[str]) -> None:
        self._tokens.extend(reversed(tokens))

    def peek(self) -> str:
        """The next token that is not a space."""
        return next((token for token in reversed(self._tokens) if token != " "), "")

    def skip_spaces(self) -> bool:
        """Whether anything is left after them."""
        while self._tokens[-1:] == [" "]:
            self._tokens.pop()
        return bool(self._tokens)

    def take(self, token: str) -> bool:
        """Pass over the token, and spaces before it, if it comes next."""
        if self.peek() != token:
            return False
        while self.pop() != token:
            pass
        return True

    def until(self, *closers: str) -> list[str]:
        """The tokens before the first closer that is outside any braces. The closer is consumed."""
        taken, depth = [], 0
        while self._tokens:
            token = self._tokens.pop()
            if depth <= 0 and token in closers:
                break
            depth += (token == "{") - (token == "}")
            taken.append(token)
        return taken

    def optional(self) -> list[str] | None:
        return self.until("]", PARAGRAPH) if self.take("[") else None

    def argument(self) -> list[str]:
        if self.take("{"):
            return self.until("}")
        while (token := self.pop()) == " ":
            pass
        if token.isalnum() and len(token) > 1:
            self.push([token[1:]])
            return [token[0]]
        return [token] if token else []

    def name(self) -> str:
        return "".join(self.argument()).strip()
