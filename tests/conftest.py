import json
import os
import shutil
import sys
from types import SimpleNamespace

import pytest
from hypothesis import HealthCheck, settings
from samples import record, write_jsonl

from toolkit import cli as command_line
from toolkit.core import EXAMPLE_PAPER, Example, read, train

settings.register_profile(
    "quick", derandomize=True, max_examples=60, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    os.environ["TOOLKIT_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture
def cli(monkeypatch, capsys):
    """Runs the command in this process."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["toolkit", *map(str, arguments)])
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            command_line.main()
        out, err = capsys.readouterr()
        rows = [json.loads(line) for line in out.splitlines()] if arguments[-2:] == ("--format", "jsonl") else None
        return SimpleNamespace(code=stop.value.code, out=out, err=err, rows=rows)

    return run


@pytest.fixture(scope="session")
def mup(tmp_path_factory):
    return write_jsonl(tmp_path_factory.mktemp("data") / "mup.jsonl", map(record, range(10)))


def _corpus():
    return [EXAMPLE_PAPER.read_text(encoding="utf-8"), *(json.dumps(record(number)) for number in range(10))]


@pytest.fixture(scope="session")
def tiny_bert(tmp_path_factory):
    """A random BERT in the layout of sentence-transformers."""
    import torch
    from transformers import BertConfig, BertModel, BertTokenizer

    folder = tmp_path_factory.mktemp("bert")
    tokenizer = BertTokenizer().train_new_from_iterator(_corpus(), 700)
    tokenizer.save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 64}
    BertModel(BertConfig(vocab_size=len(tokenizer), **sizes)).save_pretrained(folder)
    (folder / "1_Pooling").mkdir()
    (folder / "1_Pooling/config.json").write_text('{"word_embedding_dimension": 32, "pooling_mode_mean_tokens": true}')
    modules = [
        {"idx": 0, "name": "0", "path": "", "type": "sentence_transformers.models.Transformer"},
        {"idx": 1, "name": "1", "path": "1_Pooling", "type": "sentence_transformers.models.Pooling"},
    ]
    (folder / "modules.json").write_text(json.dumps(modules))
    return str(folder)


@pytest.fixture(scope="session")
def tiny_bart(tmp_path_factory):
    import torch
    from transformers import BartConfig, BartForConditionalGeneration, BartTokenizer

    folder = tmp_path_factory.mktemp("bart")
    tokenizer = BartTokenizer().train_new_from_iterator(_corpus(), 900)
    tokenizer.save_pretrained(folder)
    sizes = {"layers": 2, "attention_heads": 2, "ffn_dim": 64}
    config = BartConfig(
        vocab_size=len(tokenizer),
        d_model=48,
        **{f"{side}_{name}": size for side in ("encoder", "decoder") for name, size in sizes.items()},
        **{f"{name}_token_id": getattr(tokenizer, f"{name}_token_id") for name in ("bos", "eos", "pad")},
        decoder_start_token_id=tokenizer.eos_token_id,
        forced_eos_token_id=tokenizer.eos_token_id,
    )
    torch.manual_seed(0)
    BartForConditionalGeneration(config).save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="session")
def tiny_chat(tmp_path_factory):
    """A random Llama with a chat template."""
    import torch
    from transformers import GPT2Tokenizer, LlamaConfig, LlamaForCausalLM

    folder = tmp_path_factory.mktemp("chat")
    tokenizer = GPT2Tokenizer().train_new_from_iterator(_corpus(), 900)
    tokenizer.chat_template = (
        "{% for m in messages %}{{ m.role }}\n{{ m.content }}<|endoftext|>{% endfor %}"
        "{% if add_generation_prompt %}assistant\n{% endif %}"
    )
    tokenizer.save_pretrained(folder)
    sizes = {"hidden_size": 48, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 64}
    config = LlamaConfig(vocab_size=len(tokenizer), eos_token_id=tokenizer.eos_token_id, **sizes)
    torch.manual_seed(0)
    LlamaForCausalLM(config).save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """Examples with two views and citing sentences, as `build s2orc` writes them."""
    rows = []
    for number, paper in enumerate(read(b"\n".join(json.dumps(record(n)).encode() for n in range(10)))):
        old, new, _ = (each.text for each in paper.abstract_sentences)
        example = Example(
            paper=paper.without_abstract(),
            references={"contribution": [new], "context": [old]},
            inbound=(f"Roy mapped site {number} from the air.",),
            outbound=("Hand surveys go back to Lind.",),
            hidden_abstract=paper.abstract,
        )
        rows.append(example.to_dict())
    return write_jsonl(tmp_path_factory.mktemp("built") / "train.jsonl", rows)


@pytest.fixture(scope="session")
def tiny_cc(tmp_path_factory, tiny_bart, mup):
    """A generator that has learnt its few references by heart."""
    options = {"generator.model": tiny_bart, "generator.lora_rank": None, "train.steps": 120, "train.batch_size": 4}
    options |= {"train.learning_rate": 5e-3, "train.precision": "float32", "train.validations": 1}
    folder = tmp_path_factory.mktemp("runs") / "cc"
    return str(train(extractor="lead", dataset="mup", data=mup, output=folder, options=options).folder)


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import sync_playwright

    program = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if program is None:
        pytest.skip("needs Chromium or Chrome on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def open_page(browser):
    """Opens a file, and fails the test if the page logs an error, opens a dialog or asks for anything else."""
    problems = []

    def open_file(path, width=1200):
        page = browser.new_page(viewport={"width": width, "height": 800})
        page.on("pageerror", problems.append)
        page.on("console", lambda message: message.type == "error" and problems.append(message.text))
        page.on("dialog", lambda dialog: (problems.append("a dialog"), dialog.dismiss()))
        page.on(
            "request",
            lambda request: request.url not in (path.as_uri(), "about:blank") and problems.append(request.url),
        )
        page.goto(path.as_uri())
        return page

    yield open_file
    assert not problems
