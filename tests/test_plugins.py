"""Outside plugins, a user's registry, and the rules of the package's layout."""

import ast
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from toolkit import core
from toolkit.core import ConfigError, Pipeline, Registry, _catalog

ROOT = Path(__file__).resolve().parents[1]
LAST = """
from toolkit.core import Extract, Extractor, PluginSpec, hookimpl

class Last(Extractor):
    def extract(self, papers, request):
        return [Extract(p, {view: range(len(p.sentences)) for view in request.views}) for p in papers]

@hookimpl
def toolkit_plugins():
    return [PluginSpec("extractor", NAME, __name__ + ":Last", "The last sentences")]
"""


@pytest.fixture
def install(tmp_path, monkeypatch):
    def add(package, code):
        (tmp_path / f"{package}.py").write_text(code)
        info = tmp_path / f"{package}-1.dist-info"
        info.mkdir()
        (info / "METADATA").write_text(f"Name: {package}\nVersion: 1\n")
        (info / "entry_points.txt").write_text(f"[toolkit]\n{package} = {package}\n")
        monkeypatch.syspath_prepend(tmp_path)
        _catalog._installed.cache_clear()

    yield add
    _catalog._installed.cache_clear()


def test_an_outside_plugin_works_beside_broken_and_clashing_ones(install, cli):
    install("good_one", LAST.replace("NAME", "'last'"))
    install("broken_one", "import nothing_of_the_kind")
    install("misspelt_one", LAST.replace("toolkit_plugins", "toolkit_plugin"))
    install("rival_one", LAST.replace("NAME", "'lexrank'"))
    listing = cli("plugins")
    assert listing.code == 0 and "The last sentences (from good_one)" in listing.out
    assert all(name in listing.err for name in ("broken_one", "misspelt_one", "rival_one"))
    assert "sensor networks" in cli("run", "--extractor", "last", "--generator", "extractive").out
    clash = cli("run", "--pipeline", "lexrank")
    assert clash.code == 2 and "rival_one" in clash.err and "toolkit (" in clash.err


def test_a_users_registry_is_laid_over_ours(tmp_path, cli):
    (tmp_path / "last.py").write_text(LAST)
    (tmp_path / "mine.toml").write_text("""
        defaults.generator.extractive = { third_person = true }
        plugins.extractor.last = { target = "last.py:Last" }
        pipelines.lead.options.generator = { sentences = 1 }
        pipelines.ending = { extends = "lead", extractor = "last", options.generator.sentences = 3 }
    """)
    (row,) = cli("run", "--registry", tmp_path / "mine.toml", "--pipeline", "ending", "--format", "jsonl").rows
    assert row["summaries"]["summary"].startswith("The authors showed")
    assert Pipeline.load("lead", registry=tmp_path / "mine.toml").generator.options.sentences == 1


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("pipelines.a.extracter = 'lead'", "pipelines.a.extracter: unknown key.*extractor"),
        ("defaults.extractor.nope.a = 1", "unknown extractor 'nope'"),
        ("pipelines.a = {extends = 'lead', options.genrator.words = 5}", "unknown stage 'genrator'"),
        ("pipelines.a.extends = 'a'", "extends itself"),
        ("version = 2", "newer"),
        ("= 1", "line 1"),
    ],
)
def test_a_bad_registry_is_named(tmp_path, text, cause):
    (tmp_path / "mine.toml").write_text(text)
    with pytest.raises(ConfigError, match=cause):
        Pipeline.load("a", registry=tmp_path / "mine.toml")


def test_every_built_in_loads_and_lists_its_options(cli):
    for name in {spec.name for spec in Registry().plugins}:
        assert cli("plugins", "list", name).code == 0
    assert "beams = " in cli("plugins", "list", "cc").out


def imports(folder):
    for path in (ROOT / folder).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                yield from ((path, alias.name, []) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                base = ["toolkit", *path.relative_to(ROOT).parts][: -node.level] if node.level else []
                yield path, ".".join([*base, *filter(None, [node.module])]), [alias.name for alias in node.names]


def test_the_core_imports_no_plugin_and_plugins_only_what_is_public():
    assert not [path for path, module, _ in imports("core") if module.startswith("toolkit.plugins")]
    for path, module, names in imports("plugins"):
        own = ".".join(["toolkit", *path.relative_to(ROOT).parts[:3]])
        if module == "toolkit.core":
            assert set(names) <= set(core.__all__), path
        elif module.startswith("toolkit."):
            assert module.startswith(("toolkit.plugins._shared", own)), path


def test_the_wheel_holds_every_module_and_weight_file(tmp_path):
    source = tmp_path / "source"
    shutil.copytree(
        ROOT, source, ignore=shutil.ignore_patterns(".*", "runs", "build", "toolkit", "*.egg-info", "__pycache__")
    )
    wanted = {
        f"toolkit/{p.relative_to(source).as_posix()}"
        for top in ("core", "plugins")
        for p in (source / top).rglob("*.*")
    }
    subprocess.run(
        [sys.executable, "-m", "build", "--wheel", "--no-isolation", source], check=True, capture_output=True
    )
    (wheel,) = (source / "dist").glob("*.whl")
    names = set(zipfile.ZipFile(wheel).namelist())
    assert wanted | {"toolkit/cli.py", "toolkit/registry.toml"} <= names
    assert all(name.startswith("toolkit") for name in names)
    assert 0 < sum(path.stat().st_size for path in source.rglob("*.safetensors")) < 60e6
