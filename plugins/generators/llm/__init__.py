"""A chat model as a generator, run here or by a server that the user names. Each view is a prompt."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Literal
from urllib.parse import urlsplit

from pydantic import Field

from toolkit.core import (
    Candidate,
    ConfigError,
    Draft,
    Example,
    Extract,
    Failure,
    Generator,
    Request,
    TokenScores,
    Trainable,
    TrainingPair,
    TrainingRequest,
    cache_key,
)
from toolkit.plugins.kit import PairOptions, TuningOptions, apply_weights, make_trainable, save_adapter, training_pairs

from .chat import Chat, Messages, Reply, prose
from .local import MODEL_OPTION, LocalChat
from .sources import Shots, extract_text, paper_text

if TYPE_CHECKING:
    import torch

_TURN_TOKENS = 48  # what a chat template may add to one exchange


class Llm(Generator, Trainable):
    class Options(TuningOptions, PairOptions):
        model: str = Field(
            "HuggingFaceTB/SmolLM2-135M-Instruct", description="a chat model, or the server's name of one"
        )
        prompts: dict[str, str] = Field({}, description="by view, as in prompts.limitations=TEXT")
        source: Literal["extract", "paper"] = "extract"
        source_tokens: int = Field(600, ge=32, description="of an extract, and of each example's paper")
        context_tokens: int | None = Field(None, ge=128, description="by default the model's own, or 8192 for a server")
        max_tokens: int = Field(256, ge=8, description="of a reply")
        temperature: float | None = Field(0, ge=0, description="none leaves it to the server")
        thinking_tokens: int = Field(
            4096, ge=0, description="that a server's model gets beside, once it is seen to reason"
        )
        shots: int = Field(0, ge=0, description="how many examples to show")
        examples: str | None = Field(None, description="the training split that they come from")
        dataset: str = Field("mup", description="the dataset plugin that reads it")
        batch_size: int = Field(8, gt=0, exclude=True, description="of a local model")
        server: str | None = Field(None, description="an OpenAI-compatible API, such as http://localhost:8000/v1")
        # These do not change a reply, so finished papers stay in the cache when they change.
        key_variable: str = Field("OPENAI_API_KEY", exclude=True, description="the environment variable with the key")
        concurrency: int = Field(4, gt=0, le=256, exclude=True, description="requests at once")
        timeout: float = Field(120, gt=0, exclude=True, description="seconds")
        retries: int = Field(3, ge=0, le=10, exclude=True)

    options: Options
    learned = ("model", "lora_rank", "source", "source_tokens")
    needs_checkpoint = False
    _chat: Chat

    @property
    def views(self) -> Sequence[str]:
        return tuple(self.options.prompts)

    @property
    def papers_at_once(self) -> int:
        return max(8, 2 * self.options.concurrency if self.options.server else self.options.batch_size)

    @property
    def uses_device(self) -> bool:  # type: ignore[override]
        return not self.options.server

    def fingerprint(self) -> str:
        self._check()
        return cache_key(super().fingerprint(), self._revision())

    def signature(self) -> str:
        return super().signature() + (f"|revision:{revision[:8]}" if (revision := self._revision()) else "")

    def _revision(self) -> str:
        return "" if self.options.server else self.runtime.model_stamp(self.options.model, option=MODEL_OPTION)

    def _check(self) -> None:
        options = self.options
        if not options.prompts or not all(prompt.strip() for prompt in options.prompts.values()):
            raise ConfigError(f"{self.name}: each view needs a prompt. Set generator.prompts.VIEW=TEXT.")
        if bool(options.shots) != bool(options.examples):
            raise ConfigError(f"{self.name}: set both generator.shots=N and generator.examples=TRAINING_FILE.")
        if options.server is None:
            return
        address = urlsplit(options.server)
        if address.username or address.password or address.query:  # it is not shown, since it may hold a secret
            raise ConfigError(f"{self.name}: the server's address goes into reports. Put the key in the environment.")
        if address.scheme not in ("http", "https") or not address.hostname:
            raise ConfigError(f"{self.name}: write the server as a URL, such as http://localhost:8000/v1.")
        if options.checkpoint:
            raise ConfigError(f"{self.name}: a checkpoint is for a local model. Leave out generator.server.")

    def load(self) -> None:
        self._check()
        options = self.options
        if options.server:
            from .server import ServerChat

            settings = ("key_variable", "concurrency", "timeout", "retries", "thinking_tokens")
            self._use(ServerChat(options.server, options.model, **{name: getattr(options, name) for name in settings}))
            return
        # An adapter's small updates would be rounded away in bfloat16.
        local = LocalChat(self.runtime, options.model, options.batch_size, exact=bool(options.checkpoint))
        if options.checkpoint:
            apply_weights(local.model, self.checkpoint.tensors())
        local.model.to(self.runtime.torch_device())
        self._use(local)

    def _use(self, chat: Chat) -> None:
        options = self.options
        self._chat = chat
        self._context = options.context_tokens or chat.context_tokens
        self._shots = Shots(
            options.examples, options.dataset, options.shots, options.source_tokens, chat.count, self.registry
        )

    def _messages(self, view: str, source: str, paper_id: str, title: str, focus: str | None = None) -> Messages:
        def question(text: str, stress: str = "") -> dict[str, str]:
            return {"role": "user", "content": f"<paper>\n{text}\n</paper>\n\n{self.options.prompts[view]}{stress}"}

        messages = []
        for text, answer in self._shots.of(view, paper_id, title):
            messages += [question(text), {"role": "assistant", "content": answer}]
        return [*messages, question(source, f" Stress {focus}." if focus else "")]

    def _source(self, extract: Extract, view: str, focus: str | None = None) -> tuple[str, str | None]:
        """The text to show, and a warning if it is less than was asked for."""
        options, count, paper = self.options, self._chat.count, extract.paper
        frame = self._messages(view, "", paper.paper_id, paper.title, focus)
        room = self._context - options.max_tokens - sum(count(each["content"]) for each in frame)
        room -= _TURN_TOKENS * (len(frame) + 1) // 2
        if room < 32:
            raise ConfigError(
                f"{self.name}: the prompt, the examples and the reply fill the context of {self._context} tokens. "
                "Lower generator.shots, source_tokens or max_tokens."
            )
        if options.source == "paper" and count(whole := paper_text(paper.title, paper.sentences)) <= room:
            return whole, None
        budget = room if options.source == "paper" else min(room, options.source_tokens)
        text, cut = extract_text(extract, view, budget, count)
        if options.source == "paper":
            return text, f"The paper is longer than the context of {self._context} tokens: its best part was read."
        return text, f"A sentence was cut to the limit of {budget} tokens." if cut else None

    def generate(self, extracts: Sequence[Extract], request: Request) -> list[Draft | Failure]:
        chats, notes = [], []
        for extract in extracts:
            for view in request.views:
                source, note = self._source(extract, view, request.focus)
                chats.append(self._messages(view, source, extract.paper.paper_id, extract.paper.title, request.focus))
                notes.append(note)
        replies = self._chat.reply(chats, max_tokens=self.options.max_tokens, temperature=self.options.temperature)
        outcomes = iter(zip(replies, notes, strict=True))
        return [self._draft(extract, {view: next(outcomes) for view in request.views}) for extract in extracts]

    def _draft(self, extract: Extract, outcomes: dict[str, tuple[Reply, str | None]]) -> Draft | Failure:
        candidates, warnings = {}, []
        for view, (reply, note) in outcomes.items():
            if reply.error or not (text := prose(reply)):
                cut = "was cut off before its first full stop (raise generator.max_tokens)"
                cut = "ended in its reasoning (raise generator.thinking_tokens)" if reply.thought else cut
                cause = reply.error or f"the model's reply {cut if reply.cut else 'was empty'}"
                return Failure(source=self.name, message=f"no {view}: {re.sub(r'[.]$', '', cause)}.")
            candidates[view] = [Candidate(text)]
            warnings += [note] if note else []
            if reply.cut:
                warnings.append(f"The {view} was cut off, and ends at its last whole sentence.")
            if reply.prompt_cut:
                warnings.append(
                    f"The server read only about {reply.prompt_cut} tokens of the prompt. Raise its context length "
                    f"(for Ollama, OLLAMA_CONTEXT_LENGTH), or set generator.context_tokens={reply.prompt_cut}."
                )
        replies = [reply for reply, _ in outcomes.values()]
        tokens = {"prompt": sum(r.prompt_tokens for r in replies), "reply": sum(r.reply_tokens for r in replies)}
        return Draft(extract, candidates, tuple(warnings), tokens)

    def export(self, folder: Path, *, adapter: bool = False) -> None:
        if adapter:
            save_adapter(self.checkpoint, folder, self.options, "CAUSAL_LM")
            return
        model = self.runtime.load_model("AutoModelForCausalLM", self.options.model, option=MODEL_OPTION)
        apply_weights(model, self.checkpoint.tensors())
        with self.runtime.quiet():
            model.save_pretrained(folder)
            self.runtime.load_tokenizer(self.options.model, option=MODEL_OPTION).save_pretrained(folder)

    def start_training(self, request: TrainingRequest) -> "torch.nn.Module":
        self._check()
        if self.options.server:
            raise ConfigError(f"{self.name}: only a local model can be trained. Leave out generator.server.")
        for view in set(request.views) - set(self.views):
            raise ConfigError(f"{self.name}: the data has the view '{view}'. Set generator.prompts.{view}=TEXT.")
        self._local = LocalChat(self.runtime, self.options.model, self.options.batch_size, exact=True)
        make_trainable(self._local.model, self.options, self.runtime)
        self._use(self._local)
        return self._local.model

    def training_items(self, examples: Sequence[Example], request: TrainingRequest) -> list[TrainingPair]:
        def source(extract: Extract, view: str) -> str:
            return self._source(extract, view)[0]

        count, views = self._chat.count, request.views
        found = (
            training_pairs(each, request, self.options, source_of=source, count=count, views=views) for each in examples
        )
        return [pair for pairs in found for pair in pairs]

    def item_length(self, item: TrainingPair) -> int:
        return len(item.source) + len(item.target)

    def losses(self, items: Sequence[TrainingPair], request: TrainingRequest) -> "dict[str, torch.Tensor]":
        return request.objective_losses(self, items)

    def _asked(self, pair: TrainingPair) -> Messages:
        limit = min(pair.source_tokens or self._context, self._context - self.options.max_tokens)
        paper = pair.example.paper
        return self._messages(pair.view, self._local.shortened(pair.source, limit), paper.paper_id, paper.title)

    def score(self, pairs: Sequence[TrainingPair], *, logits: bool = False, hidden: bool = False) -> TokenScores:
        targets = [self._local.shortened(pair.target, self.options.max_tokens) for pair in pairs]
        return self._local.score(list(map(self._asked, pairs)), targets, logits=logits, hidden=hidden)

    def sample(self, pairs: Sequence[TrainingPair], count: int) -> list[list[str]]:
        chats = [self._asked(pair) for pair in pairs for _ in range(count)]
        replies = iter(self._local.reply(chats, max_tokens=self.options.max_tokens, temperature=1))
        return [[next(replies).text.strip() for _ in range(count)] for _ in pairs]
