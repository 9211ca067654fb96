"""Writes the files beside it. Run it with a release, in an empty folder, to keep what that release stored.

usage: PYTHONPATH=RELEASE:tests python tests/release/write.py
"""

import inspect
import json
import subprocess
import sys
from pathlib import Path

import torch
import typer
from samples import record, write_jsonl
from transformers import BartConfig, BartForConditionalGeneration, BartTokenizer, BertConfig, BertModel, BertTokenizer

from toolkit import cli, core
from toolkit.plugins.generators.cc import ControlCode

REGISTRY = """version = 1
defaults.generator.extractive = { third_person = true }
pipelines.short = { extends = "lead", options.generator.sentences = 2 }
"""


def run(command):
    subprocess.run([sys.executable, "-m", "toolkit", *command.split()], check=True)


def write_models():
    corpus = [json.dumps(record(number)) for number in range(4)]
    words = BertTokenizer().train_new_from_iterator(corpus, 300)
    words.save_pretrained("bert")
    sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 16}
    BertModel(BertConfig(vocab_size=len(words), max_position_embeddings=64, **sizes)).save_pretrained("bert")
    Path("bert/1_Pooling").mkdir()
    Path("bert/1_Pooling/config.json").write_text('{"word_embedding_dimension": 16, "pooling_mode_mean_tokens": true}')
    kinds = {"": "Transformer", "1_Pooling": "Pooling"}
    modules = [{"name": v, "path": k, "type": f"sentence_transformers.models.{v}"} for k, v in kinds.items()]
    Path("bert/modules.json").write_text(json.dumps(modules))
    pieces = BartTokenizer().train_new_from_iterator(corpus, 520)
    pieces.save_pretrained("bart")
    sizes = {"layers": 1, "attention_heads": 2, "ffn_dim": 32}
    sizes = {f"{side}_{name}": size for side in ("encoder", "decoder") for name, size in sizes.items()}
    ids = {f"{name}_token_id": getattr(pieces, f"{name}_token_id") for name in ("bos", "eos", "pad")}
    config = BartConfig(vocab_size=len(pieces), d_model=24, max_position_embeddings=256, **sizes, **ids)
    BartForConditionalGeneration(config).save_pretrained("bart")


def write_trained():
    data = {"dataset": "mup", "data": "mup.jsonl"}
    core.train(
        "gat", **data, output="gat", options={"extractor.model": "bert", "extractor.hidden": 8, "train.steps": 30}
    )
    options = {"generator.model": "bart", "generator.source_tokens": 256, "generator.max_tokens": 40}
    options |= {"train.batch_size": 4, "train.validations": 1}
    whole = {"generator.lora_rank": None, "train.steps": 150, "train.learning_rate": 1e-2}
    core.train(extractor="lead", **data, output="cc", options=options | whole)
    losses, calls = ControlCode.losses, iter(range(4, -99, -1))
    ControlCode.losses = lambda *arguments: losses(*arguments) if next(calls) else sys.exit()
    try:
        core.train(
            extractor="lead",
            **data,
            output="unfinished",
            options=options | {"generator.lora_rank": 2, "train.steps": 6},
        )
    except SystemExit:
        ControlCode.losses = losses


def public_names():
    def parameters(thing):
        try:
            return [name for name in inspect.signature(thing).parameters if name != "self"]
        except (TypeError, ValueError):
            return []

    def flags(command, name):
        yield name, sorted(flag for each in command.params for flag in each.opts if flag.startswith("-"))
        for key, each in getattr(command, "commands", {}).items():
            yield from flags(each, f"{name} {key}")

    names = {name: parameters(getattr(core, name)) for name in core.__all__}
    for name in core.__all__:
        if inspect.isclass(owner := getattr(core, name)):
            names |= {
                f"{name}.{key}": parameters(getattr(owner, key))
                for base in owner.__mro__
                if base.__module__.startswith("toolkit.")
                for key in vars(base)
                if not key.startswith(("_", "model_"))
            }
    registry = core.Registry()
    options = {
        f"{s.kind} {s.name}": list(registry.plugin_class(s.kind, s.name).Options.model_fields) for s in registry.plugins
    }
    commands = dict(flags(typer.main.get_command(cli.app), "toolkit"))
    return {"names": names, "options": options, "flags": commands, "pipelines": list(registry.pipelines)}


if __name__ == "__main__":
    torch.manual_seed(0)
    write_jsonl(Path("mup.jsonl"), map(record, range(4)))
    Path("registry.toml").write_text(REGISTRY)
    Path("gold.tsv").write_text(
        "".join(
            f"{text}\t{n % 2}\n"
            for r in range(4)
            for n, text in enumerate(f"{each}. `" for each in record(r)["abstractText"].rstrip(".").split(". "))
        )
    )
    Path("paper.md").write_text(
        "# Cold tides\n\n## Results\n\nThe water held 3 × 10<sup>6</sup> cells. " + record(0)["sections"][1]["text"]
    )
    write_models()
    write_trained()
    run("build abstracts mup.jsonl --set builder.classifier=none --set builder.labels=gold.tsv -o built")
    run("run mup.jsonl --set extractor.checkpoint=gat --set extractor.backend=torch --pipeline gat -o gat.jsonl")
    run("run mup.jsonl --set generator.checkpoint=cc --extractor lead -o cc.jsonl")
    run("run mup.jsonl --registry registry.toml --pipeline short -o short.jsonl")
    run("run paper.md mup.jsonl --pipeline lead --shard-size 2 --limit 3 -o shards")
    run("read mup.jsonl --limit 1 -o read.jsonl")
    run(
        "study sheets usefulness --dataset mup --data mup.jsonl --predictions a=gat.jsonl --predictions "
        "b=cc.jsonl --papers 2 --raters 2 -o study"
    )
    Path("public.json").write_text(json.dumps(public_names(), indent=0))
