"""A Hugging Face chat model in this process."""

from collections.abc import Sequence
from typing import Any

from toolkit.core import ModelError, Runtime, TokenScores, map_batches

from .chat import Messages, Reply

MODEL_OPTION = "generator.model"


class LocalChat:
    """`exact` loads the weights in float32, and otherwise in the device's fast type."""

    def __init__(self, runtime: Runtime, name: str, batch_size: int, *, exact: bool) -> None:
        self._runtime, self._batch_size = runtime, batch_size
        self._tokenizer = runtime.load_tokenizer(name, option=MODEL_OPTION)
        if not self._tokenizer.chat_template:
            raise ModelError(f"the model '{name}' has no chat template. Set {MODEL_OPTION} to a chat model.")
        precision = {} if exact else {"dtype": runtime.fast_dtype()}
        self.model = runtime.load_model("AutoModelForCausalLM", name, option=MODEL_OPTION, **precision)
        self.context_tokens: int = getattr(self.model.config.get_text_config(), "max_position_embeddings", None) or 2048
        ends = self.model.generation_config.eos_token_id
        self._ends = [
            each
            for each in (self._tokenizer.eos_token_id, *(ends if isinstance(ends, list) else [ends]))
            if each is not None
        ]
        self._marks = [token.content for token in self._tokenizer.added_tokens_decoder.values() if token.special]

    def _encode(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text, add_special_tokens=False, verbose=False))

    def count(self, text: str) -> int:
        return len(self._encode(text))

    def shortened(self, text: str, tokens: int) -> str:
        ids = self._encode(text)
        return text if len(ids) <= tokens else str(self._tokenizer.decode(ids[:tokens]))

    def _render(self, messages: Messages) -> str:
        """A paper that quotes one of the template's control tokens must not end its turn."""
        plain = [dict(message) for message in messages]
        for message in plain:
            for mark in self._marks:
                message["content"] = message["content"].replace(mark, f"{mark[:1]} {mark[1:]}")
        asked = messages[-1]["role"] == "user"
        settings = {"tokenize": False, "add_generation_prompt": asked, "enable_thinking": False}
        return str(self._tokenizer.apply_chat_template(plain, **settings))

    def _padded(self, rows: Sequence[list[int]], *, left: bool) -> tuple[Any, Any]:
        """Token ids and their mask, (rows, tokens)."""
        import torch

        width = max(map(len, rows))
        rows = [[-1] * (width - len(row)) + row if left else row + [-1] * (width - len(row)) for row in rows]
        ids = torch.tensor(rows, device=self.model.device)
        return ids.masked_fill(ids < 0, self._ends[0]), ids >= 0

    def reply(self, chats: Sequence[Messages], *, max_tokens: int, temperature: float | None) -> list[Reply]:
        import torch

        def run(prompts: list[list[int]]) -> list[Reply]:
            ids, mask = self._padded(prompts, left=True)
            with torch.no_grad(), self._runtime.quiet():
                output = self.model.generate(
                    input_ids=ids,
                    attention_mask=mask.long(),
                    max_new_tokens=max_tokens,
                    eos_token_id=self._ends,
                    pad_token_id=self._ends[0],
                    **({"do_sample": True, "temperature": float(temperature)} if temperature else {"do_sample": False}),
                )
            replies = []
            for prompt, row in zip(prompts, output[:, ids.shape[1] :].tolist(), strict=True):
                end = next((index + 1 for index, token in enumerate(row) if token in self._ends), None)
                text = self._tokenizer.decode(row[:end], skip_special_tokens=True)
                if self._tokenizer.decode(prompt[-4:]).rstrip().endswith("<think>"):
                    text = f"<think>{text}"
                replies.append(Reply(text=text, cut=not end, prompt_tokens=len(prompt), reply_tokens=end or len(row)))
            return replies

        return map_batches(run, [self._encode(self._render(chat)) for chat in chats], size=self._batch_size, length=len)

    def score(self, chats: Sequence[Messages], answers: Sequence[str], *, logits: bool, hidden: bool) -> TokenScores:
        """Prompts are padded on the left and answers on the right, so that only the answers' columns need logits."""
        import torch

        asked, replied = list(map(self._render, chats)), []
        for chat, prompt, answer in zip(chats, asked, answers, strict=True):
            whole = self._render([*chat, {"role": "assistant", "content": answer}])
            # The template knows which token ends a turn.
            ending = whole[len(prompt) :].rstrip() if whole.startswith(prompt) else answer + self._tokenizer.eos_token
            replied.append(self._encode(ending))
        prompts, prompt_mask = self._padded(list(map(self._encode, asked)), left=True)
        targets, mask = self._padded(replied, left=False)
        seen = torch.cat([prompt_mask, mask[:, :-1]], dim=1).long()
        width = targets.shape[1]
        output = self.model(
            input_ids=torch.cat([prompts, targets[:, :-1]], dim=1),
            attention_mask=seen,
            position_ids=(seen.cumsum(dim=1) - 1).clamp(min=0),
            logits_to_keep=width,
            output_hidden_states=hidden,
            use_cache=False,
        )
        kept = output.logits[:, -width:]  # (pairs, tokens, vocabulary)
        losses = torch.nn.functional.cross_entropy(kept.flatten(0, 1), targets.flatten(), reduction="none")
        return TokenScores(
            log_probs=-losses.view_as(targets),
            mask=mask,
            logits=kept if logits else None,
            hidden=output.hidden_states[-1][:, -width:] if hidden else None,
        )
