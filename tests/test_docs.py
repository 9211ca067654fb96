"""The manual's examples run, and its links lead somewhere."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]


def code(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(encoding="utf-8"), re.S)[0]


def test_the_plugin_example(tmp_path, cli):
    (tmp_path / "short.py").write_text(code("plugins.md", "python"))
    (tmp_path / "mine.toml").write_text(code("plugins.md", "toml"))
    (row,) = cli("run", "--registry", tmp_path / "mine.toml", "--pipeline", "short", "--format", "jsonl").rows
    assert max(len(each["sentence"].split()) for each in row["evidence"]["summary"]) < 15


@pytest.mark.shipped
def test_the_python_example(capsys):
    exec(code("usage.md", "python"), {})
    assert "Tidemark" in capsys.readouterr().out


def test_links():
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("plugins/weights/*/README.md")]:
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text(encoding="utf-8")):
            assert (page.parent / target).exists(), f"{page}: {target}"
