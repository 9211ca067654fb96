"""Commands, formats, exit codes and messages."""

import csv
import io
import os
import subprocess
import sys

import pytest
from samples import record, write_jsonl

from toolkit.core import EXAMPLE_PAPER


def test_no_path_summarizes_the_example_and_says_so(cli):
    result = cli("run", "--pipeline", "lead")
    assert result.code == 0 and "Urban flash floods" in result.out and "bundled example" in result.err


def test_the_promised_rows(cli, mup):
    (paper,) = cli("read", mup, "--limit", "1", "--format", "jsonl").rows
    (row,) = cli("run", mup, "--limit", "1", "--pipeline", "lead", "--view", "a", "--format", "jsonl").rows
    assert (row["paper_id"], row["title"], row["warnings"]) == ("SP:0", paper["title"], [])
    first = row["evidence"]["a"][0]
    assert row["summaries"]["a"].startswith(first["sentence"]) and first["support"] == 1
    section = paper["sections"][0]
    assert (first["sources"][0]["section"], first["sources"][0]["text"]) == (
        section["heading"],
        section["sentences"][0],
    )


def test_standard_input(cli, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(EXAMPLE_PAPER.read_bytes())))
    assert cli("run", "-", "--pipeline", "lead", "--format", "jsonl").rows[0]["title"].startswith("Tidemark")


def test_exit_codes_and_atomic_output(cli, tmp_path, mup):
    bad, out = tmp_path / "bad.txt", tmp_path / "out.jsonl"
    bad.touch()
    partly = cli("run", bad, mup, tmp_path / "none.pdf", "--pipeline", "lead", "-o", out)
    assert partly.code == 1 and "bad.txt" in partly.err and "none.pdf" in partly.err
    assert cli("run", bad, "--pipeline", "lead", "-o", out).code == 2
    assert cli("run", out, "--pipeline", "lead", "-o", out).code == 2
    assert len(out.read_text().splitlines()) == 10 and sorted(os.listdir(tmp_path)) == ["bad.txt", "out.jsonl"]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--extractor", "gta"], ["gta", "Did you mean 'gat'", "lexrank"]),
        (["--pipeline", "nope"], ["nope", "default"]),
        (["--pipeline", "lead", "--set", "generator.wrods=3"], ["wrods", "words", "sentences"]),
        (["--pipeline", "lead", "--set", "generator.words=many"], ["words", "'many'", "integer"]),
        (["--pipeline", "lead", "--set", "decoder.words=3"], ["decoder", "generator"]),
        (["--pipeline", "lead", "--set", "words"], ["STAGE.KEY=VALUE"]),
        (["--pipeline", "lead", "--device", "tpu"], ["tpu", "cuda"]),
        (["--pipeline", "lead", "none.pdf"], ["none.pdf", "no such file"]),
        (["--pipeline", "lead", "--registry", "none.toml"], ["none.toml"]),
        (["--extractor", "lead", "--set", "generator.checkpoint=none-here"], ["none-here", "toolkit train"]),
        (["--extractor", "lead", "--set", "generator.model=other/model"], ["other/model", "folder"]),
        (["--pipeline", "hayashi-classifier"], ["toolkit train --pipeline hayashi-classifier"]),
    ],
)
def test_mistakes_get_one_line_that_says_what_to_do(cli, arguments, words):
    result = cli("run", *arguments, *([] if "none.pdf" in arguments else [EXAMPLE_PAPER]))
    assert (result.code, result.out, len(result.err.splitlines())) == (2, "", 1)
    assert all(word in result.err for word in words)


def test_users_text_stays_text(cli, tmp_path):
    path = write_jsonl(tmp_path / "a.jsonl", [{**record(0), "title": "=SUM(A1) <script>x</script> [a](b)"}])
    (row,) = csv.DictReader(io.StringIO(cli("run", path, "--pipeline", "lead", "--format", "csv").out))
    assert row["title"].startswith("'=SUM")
    page = cli("run", path, "--pipeline", "lead", "--format", "markdown", "--evidence").out
    assert "<script>" not in page and "[a](b)" not in page and "> People have long" in page


def python(code, **environment):
    return subprocess.run(
        [sys.executable, "-I", "-c", code], capture_output=True, text=True, env=os.environ | environment
    )


def test_offline_with_no_model(tmp_path):
    def run(*arguments):
        argv = ["toolkit", "run", str(EXAMPLE_PAPER), *arguments]
        code = f"import sys, toolkit.cli; sys.argv = {argv}; toolkit.cli.main()"
        return python(code, HF_HUB_OFFLINE="1", HF_HOME=str(tmp_path), HF_HUB_CACHE=str(tmp_path))

    result = run("--extractor", "lead")
    assert (result.returncode, len(result.stderr.splitlines())) == (2, 1)
    assert "facebook/bart-base" in result.stderr and "--set generator.model=FOLDER" in result.stderr
    assert run("--pipeline", "lead").returncode == run("--pipeline", "lexrank").returncode == 0


def test_light_commands_import_no_torch():
    commands = [["--help"], ["plugins"], ["read", str(EXAMPLE_PAPER)], ["run", "--pipeline", "lead"]]
    code = f"import sys, toolkit.cli\nfor c in {commands}: toolkit.cli.app(c, standalone_mode=False)"
    result = python(code + "\nassert 'torch' not in sys.modules")
    assert result.returncode == 0, result.stderr
