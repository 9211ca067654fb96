"""A chat model behind an OpenAI-compatible API. The client retries rate limits, time-outs and server errors."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any
from urllib.parse import urlsplit

import openai

from toolkit.core import ConfigError, ModelError, normalize

from .chat import Messages, Reply, prose, without_thoughts

_BYTES_PER_TOKEN = 3  # the server's tokenizer is unknown; English prose has four to five
_MOST_BYTES_PER_TOKEN = 6.5
_USUAL_LIMITS = (2048, 4096, 8192)  # to which Ollama cuts a prompt in silence


class ServerChat:
    context_tokens = 8192

    def __init__(
        self,
        address: str,
        model: str,
        *,
        key_variable: str,
        concurrency: int,
        timeout: float,
        retries: int,
        thinking_tokens: int,
    ) -> None:
        self._address, self._model, self._concurrency, self._variable = address, model, concurrency, key_variable
        self._key = os.environ.get(key_variable, "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise ConfigError(f"the key in {key_variable} holds a character that cannot be sent.")
        # Text goes to the named server alone: not through a proxy if it is on this machine, and after no redirect.
        here = urlsplit(address).hostname in ("localhost", "127.0.0.1", "::1")
        self._client = openai.OpenAI(
            base_url=address,
            api_key=self._key or "none",
            timeout=timeout,
            max_retries=retries,
            http_client=openai.DefaultHttpxClient(follow_redirects=False, trust_env=not here),
        )
        self._limit_name = "max_tokens"
        self._answered, self._takes_temperature = False, True
        self._thinking_tokens, self._reasons, self._reasons_in_text = thinking_tokens, False, False

    def count(self, text: str) -> int:
        return len(text.encode(errors="replace")) // _BYTES_PER_TOKEN + 1

    def reply(self, chats: Sequence[Messages], *, max_tokens: int, temperature: float | None) -> list[Reply]:
        """A fault of the set-up stops the run, unless the server has answered before: then it fails its papers."""
        faults: list[str] = []

        def ask(chat: Messages) -> Reply:
            if faults and not self._answered:
                return Reply(error=faults[0])
            try:
                return self._ask_twice(chat, max_tokens, temperature)
            except (openai.OpenAIError, ValueError) as error:
                cause, general = self._cause(error)
                if general:
                    faults.append(cause)
                return Reply(error=cause)

        pool = ThreadPoolExecutor(self._concurrency)
        try:
            replies = list(pool.map(ask, chats))
        finally:
            pool.shutdown(cancel_futures=True)
        if faults and not self._answered:
            raise ModelError(f"{faults[0]}.")
        return replies

    def _ask_twice(self, chat: Messages, max_tokens: int, temperature: float | None) -> Reply:
        """An empty or cut reply is asked for once more, the cut one with twice the room, and room to reason."""
        first = self._ask(chat, max_tokens, temperature)
        if prose(first) and not first.cut:
            return first
        try:
            second = self._ask(chat, max_tokens * (1 + first.cut), temperature)
        except (openai.OpenAIError, ValueError):
            return first
        if second.thought and not first.thought:
            first = replace(first, text="")  # it was cut in its thoughts
        return replace(
            second if prose(second) or not prose(first) else first,
            prompt_tokens=first.prompt_tokens + second.prompt_tokens,
            reply_tokens=first.reply_tokens + second.reply_tokens,
        )

    def _ask(self, chat: Messages, max_tokens: int, temperature: float | None) -> Reply:
        limit = max_tokens + (self._thinking_tokens if self._reasons else 0)
        settings: dict[str, Any] = {"model": self._model, "messages": chat, self._limit_name: limit}
        if temperature is not None and self._takes_temperature:
            settings["temperature"] = temperature
        try:
            response = self._client.chat.completions.create(**settings)
        except openai.BadRequestError as error:
            if "max_tokens" in settings and "max_completion" in error.message:
                self._limit_name = "max_completion_tokens"  # some hosted models know only this name, many servers not
            elif "temperature" in settings and "temperature" in error.message:
                self._takes_temperature = False  # reasoning models allow only their own
            else:
                raise
            return self._ask(chat, max_tokens, temperature)
        try:
            reply = self._reply(response, chat)
        except (AttributeError, IndexError, KeyError, TypeError):
            raise ValueError from None
        self._answered = True
        return reply

    def _cause(self, error: Exception) -> tuple[str, bool]:
        """What went wrong, and whether it would for any paper."""
        request = getattr(error, "request", None)
        retried = int(request.headers.get("x-stainless-retry-count", 0)) if request else 0
        server, tries = f"the server {self._address}", f"(tries: {retried + 1})"
        if isinstance(error, openai.APITimeoutError):
            return f"{server} timed out {tries}. Raise generator.timeout", False
        if isinstance(error, openai.APIConnectionError):
            refused = type(error.__cause__).__name__ == "ConnectError"
            return f"{server} {'cannot be reached' if refused else 'broke the connection'} {tries}", refused
        if not isinstance(error, openai.APIStatusError):
            return f"{server} sent something that is not a chat completion", False
        status = error.status_code
        said = error.body.get("message", error.body) if isinstance(error.body, dict) else error.body
        cause = (
            f"{server} answered {status}: {self._hidden(normalize(str(said or 'no reason given')))[:200].rstrip('.')}"
        )
        if status in (401, 403):
            return f"{cause}. Put a valid key in the environment variable {self._variable}", True
        if status in (404, 405) or status < 400:
            return f"{cause}. Check generator.model, and generator.server, which usually ends in /v1", True
        if wait := error.response.headers.get("retry-after"):
            tries = f"{tries[:-1]}; it asks to wait: Retry-After {normalize(wait)[:40]})"
        return f"{cause} {tries}" if status == 429 or status >= 500 else cause, False

    def _reply(self, response: Any, chat: Messages) -> Reply:
        choice, usage = response.choices[0], response.usage
        content, cut = choice.message.content or "", choice.finish_reason in ("length", "content_filter")
        text = (
            content if isinstance(content, str) else "".join(each["text"] for each in content if each["type"] == "text")
        )
        apart = any(getattr(choice.message, name, None) for name in ("reasoning", "reasoning_content"))
        apart |= bool(getattr(getattr(usage, "completion_tokens_details", None), "reasoning_tokens", 0))
        apart |= not isinstance(content, str) and any(each["type"] == "thinking" for each in content)
        answer = without_thoughts(text, cut=cut, reasons=self._reasons_in_text)
        self._reasons_in_text |= answer != text
        self._reasons |= apart or answer != text
        read, size = (
            int(getattr(usage, "prompt_tokens", 0) or 0),
            sum(len(each["content"].encode(errors="replace")) for each in chat),
        )
        at_a_limit = any(abs(read - limit) <= 1 for limit in _USUAL_LIMITS) and size > _BYTES_PER_TOKEN * read
        return Reply(
            text=self._hidden(answer),
            cut=cut,
            thought=apart or answer != text,
            prompt_cut=read if at_a_limit or 1000 < read < size / _MOST_BYTES_PER_TOKEN else None,
            prompt_tokens=read,
            reply_tokens=int(getattr(usage, "completion_tokens", 0) or 0),
        )

    def _hidden(self, text: str) -> str:
        """Some servers repeat the key in what they send back. A placeholder such as "x" is no secret."""
        return text.replace(self._key, "[key]") if len(self._key) > 7 else text
