"""The generator `llm`: against a mock server on this machine, on a tiny model, and on a real one in both back ends."""

import csv
import json
import os
import socket
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
import torch
from samples import paper_of, record, write_jsonl

from toolkit.core import (
    EXAMPLE_PAPER,
    ConfigError,
    Example,
    Failure,
    ModelError,
    Pipeline,
    Registry,
    Runtime,
    TrainingPair,
    TrainingRequest,
    check_plugin,
    ends_sentence,
    read,
    train,
)
from toolkit.plugins.generators.llm.chat import Reply, prose

KEY = "sk-invented-0123456789"
ANSWER = "Our method needs no marks on the ground."
SMOL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def completion(text=ANSWER, finish="stop"):
    choice = {"index": 0, "message": {"role": "assistant", "content": text}, "finish_reason": finish}
    return 200, {"choices": [choice], "usage": {"prompt_tokens": 100, "completion_tokens": 9}}


def refusal(status, message="no"):
    return status, {"error": {"message": message}}


class Mock(ThreadingHTTPServer):
    """`answer` turns the last message of a request into a status and a body."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.address = f"http://127.0.0.1:{self.server_port}/v1"
        self.requests, self.answer = [], lambda _: completion()
        self.headers = {"retry-after-ms": "1", "Location": "/moved"}

    def handle_error(self, *_):
        """A client that timed out has hung up."""

    def asked(self, word):
        return sum(word in each["messages"][-1]["content"] for each in self.requests)

    def flags(self, *more):
        settings = [f"server={self.address}", "model=mock", *more]
        return ["--pipeline=llm", "--extractor=lead", *(f"--set=generator.{each}" for each in settings)]

    def pipeline(self, **options):
        options = {f"generator.{key}": value for key, value in {"server": self.address, **options}.items()}
        return Pipeline.load("llm", extractor="lead", options=options)


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append({**request, "key": self.headers["Authorization"]})
        status, body = self.server.answer(request["messages"][-1]["content"])
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", **self.server.headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body if isinstance(body, bytes) else json.dumps(body).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def mock(monkeypatch, tmp_path):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("TOOLKIT_CACHE", str(tmp_path / "cache"))
    with Mock() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def slow():
    time.sleep(3)
    return completion()


@pytest.mark.parametrize(
    ("trouble", "tries", "cause"),
    [
        (lambda: refusal(429), 2, "answered 429"),
        (lambda: refusal(503), 2, "answered 503"),
        (lambda: refusal(400, "too long"), 1, "too long"),
        (slow, 2, "timed out"),
        (lambda: completion(""), 2, "was empty"),
        (lambda: completion(None), 2, "was empty"),
        (lambda: completion("The paper is about the", "length"), 2, "cut off"),
        (lambda: (200, b'{"choices": ['), 1, "not a chat completion"),
        (lambda: (200, {"choices": []}), 1, "not a chat completion"),
    ],
)
def test_trouble_with_one_paper_is_bounded_and_the_others_are_kept(mock, mup, cli, trouble, tries, cause):
    mock.answer = lambda text: trouble() if "bridge" in text else completion()
    command = ["run", mup, "--limit=3", "--view=summary", *mock.flags("retries=1", "timeout=1.5"), "--format", "jsonl"]
    result = cli(*command)
    assert result.code == 1 and [row["paper_id"] for row in result.rows] == ["SP:0", "SP:2"]
    assert "SP:1" in result.err and cause in result.err and mock.asked("bridge") == tries
    mock.answer = lambda _: completion()
    assert cli(*command).code == 0 and mock.asked("glacier") == 1


def test_it_keeps_the_contract(mock):
    check_plugin(mock.pipeline().generator)
    assert mock.requests


def test_passing_trouble_is_overcome(mock, mup):
    answers = [refusal(429), refusal(500), completion("It is cut. And", "length"), completion()]
    mock.answer = lambda _: answers.pop(0)
    (summary,) = mock.pipeline().summarize(next(read(mup)), views=["summary"])
    assert summary.summaries["summary"] == ANSWER and summary.tokens == {"prompt": 200, "reply": 18}
    assert [each["max_tokens"] for each in mock.requests] == [256, 256, 256, 512]


@pytest.mark.parametrize(("status", "advice"), [(401, "OPENAI_API_KEY"), (404, "generator.model"), (307, "/v1")])
def test_a_fault_of_the_set_up_stops_the_run(mock, mup, status, advice):
    mock.answer = lambda _: refusal(status)
    with pytest.raises(ModelError, match=advice):
        list(mock.pipeline(concurrency=1).summarize(read(mup)))
    assert len(mock.requests) == 1


def test_requests_run_at_once_up_to_the_limit(mock, mup):
    together, active, counts = threading.Barrier(3, timeout=20), [], []

    def answer(_):
        active.append(1)
        together.wait()
        counts.append(len(active))
        time.sleep(0.05)
        active.pop()
        return completion()

    mock.answer = answer
    results = list(mock.pipeline(concurrency=3).summarize(list(read(mup))[:6]))
    assert not any(isinstance(each, Failure) for each in results) and max(counts) == 3


def test_a_comparison_reports_model_prompt_and_tokens_but_never_the_key(mock, mup, tmp_path, cli):
    mock.answer = lambda text: refusal(400, f"bad {KEY}") if "bridge" in text else completion(f"{ANSWER} It is {KEY}.")
    (tmp_path / "mine.toml").write_text('pipelines.llm.extractor = "lead"')
    flags = [each for each in mock.flags() if "extractor" not in each] + [f"--registry={tmp_path}/mine.toml", "--debug"]
    result = cli("compare", "--dataset=mup", f"--data={mup}", "--limit=3", f"--output={tmp_path}/report", *flags)
    (system,) = json.loads((tmp_path / "report/results.json").read_text())["systems"]
    assert system["tokens"] == {"prompt": 200, "reply": 18} and "tokens in" in result.out
    assert "mock" in system["signature"] and "as a reviewer would" in system["signature"]
    assert mock.requests[0]["key"] == f"Bearer {KEY}" and KEY not in result.out + result.err
    files = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert any("cache" in path.parts for path in files) and not any(KEY.encode() in path.read_bytes() for path in files)
    refused = cli("run", *mock.flags(f"server=http://me:{KEY}@127.0.0.1:{mock.server_port}/v1"))
    assert refused.code == 2 and KEY not in refused.err


def test_a_view_is_a_prompt_in_the_registry(mock, tmp_path, cli):
    for prompt in ("Name the limitations.", "Name the flaws.", "Name the flaws."):
        (tmp_path / "mine.toml").write_text(f'defaults.generator.llm.prompts.limitations = "{prompt}"')
        views = ["--view=limitations", "--view=context"]
        (row,) = cli("run", *mock.flags(), *views, f"--registry={tmp_path}/mine.toml", "--format", "jsonl").rows
        assert list(row["summaries"]) == ["limitations", "context"] and mock.asked(prompt) == 1


def test_the_guard_evidence_and_perspectives(mock, mup, cli):
    mock.answer = lambda text: completion("We mapped 77 sites in one summer." if "the results." in text else ANSWER)
    (row,) = cli("run", mup, "--limit=1", *mock.flags(), "--perspectives=3", "--format", "jsonl").rows
    assert row["evidence"]["context"][0]["sources"][0]["text"] == ANSWER
    assert row["perspectives"][2] == "We mapped 5 sites in one summer." and "a number" in row["warnings"][0]


def test_examples_come_from_a_training_split_and_never_from_the_paper_itself(mock, mup, tmp_path):
    examples = write_jsonl(tmp_path / "train.jsonl", map(record, range(4)))
    list(mock.pipeline(shots=2, examples=str(examples)).summarize(next(read(mup)), views=["summary"]))
    *shots, _ = messages = mock.requests[0]["messages"]
    assert [each["role"] for each in messages] == ["user", "assistant"] * 2 + ["user"]
    assert "bridge" in shots[1]["content"] and "glacier" not in json.dumps(shots)
    with pytest.raises(ConfigError, match="training split"):
        list(mock.pipeline(shots=1, examples=str(examples.rename(tmp_path / "test.jsonl"))).summarize(read(mup)))


def test_the_whole_paper_is_read_if_it_fits_the_context(mock):
    (paper,) = read(EXAMPLE_PAPER)
    list(mock.pipeline(source="paper").summarize(paper, views=["summary"]))
    assert all(mock.asked(sentence.text) for sentence in paper.sentences)
    (summary,) = mock.pipeline(source="paper", context_tokens=600).summarize(paper, views=["summary"])
    assert len(mock.requests[1]["messages"][0]["content"]) < 3 * (600 - 256) and "longer than" in summary.warnings[0]


def test_a_chats_habits_are_not_prose():
    text = "<think>Hm.</think>Here is a summary:\n## Summary\n- It maps **coasts**\n2. It is fast.\nAnd it also"
    assert prose(Reply(text=text, cut=True)) == "It maps coasts. It is fast."


def test_a_local_models_scores_ignore_padding_and_control_tokens_in_a_paper(tiny_chat):
    llm = Registry().create("generator", "llm", {"model": tiny_chat})
    llm.start_training(TrainingRequest(views=("summary",), seed=0))
    example = Example(paper=paper_of("Tides rise."))
    short = TrainingPair(example=example, view="summary", source="Tides <|endoftext|> rise.", target="They do.")
    long = TrainingPair(example=example, view="summary", source="Tides rise. " * 9, target="They do, twice a day.")
    assert torch.allclose(llm.score([short, long]).cross_entropy()[0], llm.score([short]).cross_entropy()[0], atol=1e-5)
    assert llm._local._render(llm._asked(short)).count("<|endoftext|>") == 1


def test_a_local_model_learns(tiny_chat, mup, tmp_path):
    options = {"generator.model": tiny_chat, "generator.lora_rank": None, "generator.source_tokens": 48}
    options |= {"train.steps": 80, "train.learning_rate": 1e-2, "train.micro_batch_size": 4, "train.validations": 1}
    run = train("llm", extractor="lead", dataset="mup", data=mup, output=tmp_path / "run", options=options)
    pipeline = Pipeline.load("llm", extractor="lead", refiners=[], options={"generator.checkpoint": run.folder})
    assert "photographs" in next(pipeline.summarize(read(mup), views=["summary"])).summaries["summary"]


def test_adapters_train_under_any_objective(tiny_chat, built, tmp_path):
    run = train(
        "llm",
        extractor="lead",
        objectives=["cross-entropy", "informativeness", "ranking"],
        registry=Path(__file__).resolve().parents[1] / "examples/registry.toml",
        dataset="s2orc",
        data=built,
        output=tmp_path / "run",
        options={
            "generator.model": tiny_chat,
            "generator.max_tokens": 32,
            "generator.grounded": False,
            "train.steps": 2,
        },
    )
    assert all("lora" in name and tensor.any() for name, tensor in run.tensors().items())
    with open(run.folder / "history.csv") as file:
        assert float(next(csv.DictReader(file))["informativeness"]) < 0


def short_summary(**options):
    options = {f"generator.{key}": value for key, value in {"source_tokens": 200, "max_tokens": 72, **options}.items()}
    pipeline = Pipeline.load("llm", extractor="abstract", refiners=["evidence"], options=options)
    (summary,) = pipeline.summarize(read(EXAMPLE_PAPER), views=["summary"])
    assert not isinstance(summary, Failure), summary
    assert "flood" in summary.summaries["summary"].lower() and ends_sentence(summary.summaries["summary"])
    assert summary.tokens["prompt"] > 100 and summary.tokens["reply"] > 10


@pytest.mark.shipped
def test_a_real_local_model():
    short_summary(model=SMOL)


@pytest.mark.shipped
def test_a_real_server(tmp_path):
    model = str(Runtime().model_folder(SMOL, option="generator.model"))
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [Path(sys.executable).with_name("transformers"), "serve", "--host=127.0.0.1", f"--port={port}"]
    log = tmp_path / "server.log"
    with log.open("w") as file:
        server = subprocess.Popen(
            [*command, "--dtype=float32"], env={**os.environ, "HF_HUB_OFFLINE": "1"}, stdout=file, stderr=file
        )
    try:
        for _ in range(600):
            assert server.poll() is None, log.read_text()
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            time.sleep(0.2)
        short_summary(server=f"http://127.0.0.1:{port}/v1", model=model)
    finally:
        server.kill()
        server.wait()


THOUGHTS = "Okay, the user wants a summary. The paper is about maps."


@pytest.mark.parametrize(
    "content",
    [
        f"<think>{THOUGHTS}</think>{ANSWER}",
        f"{THOUGHTS}\n</think>\n{ANSWER}",
        f"[THINK]{THOUGHTS}[/THINK]{ANSWER}",
        [{"type": "thinking", "thinking": [{"type": "text", "text": THOUGHTS}]}, {"type": "text", "text": ANSWER}],
    ],
)
def test_a_reasoning_model_gets_room_and_its_thoughts_are_not_published(mock, mup, content):
    cut = content[:1] if isinstance(content, list) else content[: content.index("maps.") + 5]

    def answer(_):
        if "temperature" in (request := mock.requests[-1]):
            return refusal(400, "Unsupported value: 'temperature' does not support 0 with this model.")
        return completion(content) if request["max_tokens"] > 1000 else completion(cut, "length")

    mock.answer = answer
    assert next(mock.pipeline().summarize(read(mup), views=["summary"])).summaries == {"summary": ANSWER}
    assert "reasoning" in next(mock.pipeline(thinking_tokens=0).summarize(read(mup), views=["summary"])).message


def test_a_prompt_that_the_server_cut_is_reported(mock):
    mock.answer = lambda _: (200, {**completion()[1], "usage": {"prompt_tokens": 4096, "completion_tokens": 9}})
    paper = paper_of(ANSWER, *(f"The tide rose again on day {number} of our long survey." for number in range(420)))
    summary = next(mock.pipeline(source="paper").summarize(paper, views=["summary"]))
    assert any("only about 4096 tokens" in each for each in summary.warnings)


def test_a_long_retry_after_is_one_try_and_says_so(mock, mup):
    mock.answer, mock.headers = lambda _: refusal(429), {"Retry-After": "3600"}
    failure = next(mock.pipeline().summarize(next(read(mup)), views=["summary"]))
    assert f"tries: {len(mock.requests)};" in failure.message and "3600" in failure.message
