"""Outside plugins, a user's registry, and the rules of the package's layout."""

import ast
import re
import runpy
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from toolkit import core
from toolkit.core import ConfigError, Pipeline, Registry
from toolkit.core._plugin import catalog as _catalog
from toolkit.plugins import kit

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
    for path, content in runpy.run_path(ROOT / "tools/generate.py")["FILES"].items():
        assert path.read_text(encoding="utf-8") == content(), f"{path.name} is stale: run `make generated`"
    assert "beams, " in cli("plugins").out and "beams = " in cli("plugins", "list", "cc").out


@pytest.mark.parametrize("kind", ["extractor", "generator", "objective", "metric", "reader", "dataset", "refiner"])
def test_a_new_package_installs_and_works(kind, tmp_path, cli, monkeypatch, install, mup, tiny_bart):
    monkeypatch.chdir(tmp_path)
    name = f"my-{kind}"
    made = cli("plugins", "new", name, "--kind", kind)
    assert made.code == 0 and cli("plugins", "new", name).code == 2
    pip = [sys.executable, "-m", "pip", "install", "--no-index", "--no-build-isolation", "--target=site", f"./{name}"]
    subprocess.run(pip, check=True, capture_output=True)
    monkeypatch.syspath_prepend(tmp_path / "site")
    _catalog._installed.cache_clear()
    monkeypatch.chdir(name)
    runpy.run_path("test_plugin.py")["test_it_keeps_the_contract"]()
    assert cli("plugins", "check").out == f"passed: {kind} {name}\n"
    _, *command = re.sub(r"[A-Z]+\.jsonl", lambda _: str(mup), made.out.splitlines()[-1]).split()
    without_downloads = {
        "objective": ["--extractor=lead", f"--set=generator.model={tiny_bart}", "--set=train.steps=1"],
        "refiner": ["--extractor=lead", "--generator=extractive"],
    }
    result = cli(*command, *without_downloads.get(kind, []))
    assert result.code == 0 and result.out, result.err


@pytest.mark.parametrize(
    ("kind", "method", "complaint"),
    [
        ("Extractor", "extract(self, papers, request): return []", "one Extract for each"),
        (
            "Extractor",
            "extract(self, ps, r): return [Extract(p, dict.fromkeys(r.views, [len(ps)] * len(p.sentences))) "
            "for p in ps]",
            "depend on the batch",
        ),
        (
            "Generator",
            "generate(self, es, r): return [Draft(e, {v: [Candidate(e.paper.abstract)] for v in r.views}) for e in es]",
            "without an abstract: a summary is empty",
        ),
        ("Refiner", "refine(self, drafts, request): return drafts[::-1]", "its own paper"),
        ("Objective", "loss(self, model, pairs): return model.score(pairs).log_probs.mean().detach()", "no gradient"),
        ("Metric", "score(self, ps, request): return [Measures({'n': len(ps)}) for _ in ps]", "depends on the batch"),
        ("Dataset", "examples(self, path): return [path.read_text()[0]]", "an empty file"),
    ],
)
def test_the_check_names_a_broken_promise(kind, method, complaint, tmp_path, cli):
    (tmp_path / "bad.py").write_text(f"from toolkit.core import *\nclass Bad({kind}):\n    def {method}\n")
    (tmp_path / "mine.toml").write_text(f'plugins.{kind.lower()}.bad.target = "bad.py:Bad"')
    result = cli("plugins", "check", "bad", "lead", "--registry", tmp_path / "mine.toml")
    assert result.code == 1 and "'bad'" in result.err and complaint in result.err
    assert "passed: extractor lead" in result.out


def test_built_ins_without_a_model_keep_the_contract(tmp_path):
    """Those with one are checked where their tests make one."""
    (tmp_path / "gold.tsv").write_text("It is old. `\t0\n")
    for spec in Registry().plugins:
        plugin = Registry().plugin_class(spec.kind, spec.name)
        if "model" not in (fields := plugin.Options.model_fields) or spec.name == "gat":
            gold = {"classifier": None, "labels": tmp_path / "gold.tsv"} if "classifier" in fields else {}
            assert core.check_plugin(Registry().create(spec.kind, spec.name, gold)) is None


def test_the_cache_is_shown_and_cleared(tmp_path, cli, monkeypatch):
    monkeypatch.setenv("TOOLKIT_CACHE", str(tmp_path))
    (tmp_path / "notes.txt").write_text("mine")
    cli("run", "--pipeline=lead")
    assert str(tmp_path) in cli("cache").out and len(list(tmp_path.iterdir())) == 2
    assert cli("cache", "--clear").code == 0 and [path.name for path in tmp_path.iterdir()] == ["notes.txt"]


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
        own = ".".join(["toolkit", *path.relative_to(ROOT).parts[:2]])
        if module == "toolkit.core":
            assert set(names) <= set(core.__all__), path
        elif module.startswith("toolkit."):
            assert module == "toolkit.plugins.kit" or module.startswith(("toolkit.plugins._shared", own)), path
            assert module != "toolkit.plugins.kit" or set(names) <= set(kit.__all__), path


def test_each_folder_of_the_core_imports_only_those_before_it():
    layers = "_base _text _data _models _plugin _pipeline _output _evaluation _training _commands".split()
    assert {path.name for path in (ROOT / "core").glob("_[!_]*")} == set(layers)
    for number, layer in enumerate(layers):
        for path, module, _ in imports(f"core/{layer}"):
            if module.startswith("toolkit.core"):
                assert module.split(".")[2:3] in ([each] for each in layers[: number + 1]), f"{path}: {module}"


def test_a_one_file_plugin_imports_its_sibling_and_gets_the_users_registry(tmp_path):
    (tmp_path / "sibling_of_last.py").write_text(LAST)
    (tmp_path / "mine.py").write_text("from sibling_of_last import Last\nclass Mine(Last): pass\n")
    (tmp_path / "mine.toml").write_text('plugins.extractor.mine.target = "mine.py:Mine"')
    pipeline = Pipeline.load("lead", extractor="mine", registry=tmp_path / "mine.toml")
    assert pipeline.generator.registry.create("extractor", "mine").name == "mine"


@pytest.mark.parametrize("kind", ["extractor", "generator"])
def test_a_scaffold_from_the_kit_keeps_the_contract(kind, tmp_path, cli, tiny_bert, tiny_bart):
    assert cli("plugins", "new", tmp_path / "mine", "--kind", kind, "--kit").code == 0
    plugin = runpy.run_path(tmp_path / "mine/toolkit_mine/plugin.py")[f"Mine{kind.title()}"]
    options = (
        {"model": tiny_bert} if kind == "extractor" else {"model": tiny_bart, "max_tokens": 12, "backend": "torch"}
    )
    assert core.check_plugin(plugin(options)) is None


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
