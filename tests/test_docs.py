"""The manual's examples run, and its links lead somewhere."""

import json
import re
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]


def code(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(encoding="utf-8"), re.S)[0]


def test_the_tutorial(tmp_path, cli, monkeypatch):
    monkeypatch.chdir(shutil.copytree(ROOT / "examples", tmp_path / "examples"))
    Path("cues.py").write_text(code("tutorial.md", "python"))
    Path("mine.toml").write_text(code("tutorial.md", "toml"))
    for command in re.findall(r"^    toolkit (.*)", (ROOT / "docs/tutorial.md").read_text(encoding="utf-8"), re.M):
        assert (result := cli(*command.split())).code == 0, result.err
    scores = {
        s["name"]: s["scores"]["rouge_mean"] for s in json.loads(Path("report/results.json").read_text())["systems"]
    }
    assert scores["run"] > scores["lead"]


@pytest.mark.shipped
def test_the_python_example(capsys):
    exec(code("usage.md", "python"), {})
    assert "Tidemark" in capsys.readouterr().out


def test_links():
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("plugins/weights/*/README.md")]:
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text(encoding="utf-8")):
            assert (page.parent / target).exists(), f"{page}: {target}"
