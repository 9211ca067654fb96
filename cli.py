"""The `toolkit` command. It parses arguments and prints; the work is done in `toolkit.core`."""

import json
import logging
import os
import shlex
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from . import __version__, core
from .core._base.errors import describe
from .core._commands import actions, listing, running
from .core._commands.console import NothingDoneError, Tally, parse_pairs, set_up
from .core._commands.destination import destination, format_of
from .core._commands.doctor import findings
from .core._commands.inputs import papers_named
from .core._commands.scaffold import write_package
from .core._evaluation import tables
from .core._evaluation.verifying import verified
from .core._models import storage
from .core._output.output import write_jsonl, write_papers
from .core._pipeline.stages import MOST_PERSPECTIVES

log = logging.getLogger("toolkit")

app = typer.Typer(
    help="Summarize scientific papers: what is new, what is background, and where the paper says so.",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
plugins_app = typer.Typer(rich_markup_mode=None)
study_app = typer.Typer(help="Make sheets for a human evaluation, and analyze them.", rich_markup_mode=None)
app.add_typer(study_app, name="study", no_args_is_help=True)
app.add_typer(plugins_app, name="plugins")

_PATHS = "Files, folders, libraries, ids (arXiv, PMCID, DOI), or - for standard input."
Paths = Annotated[list[str] | None, Argument(metavar="[PATH]...", help=_PATHS)]
PipelineName = Annotated[str, Option("--pipeline", metavar="NAME", help="A named pipeline; see `toolkit plugins`.")]
Trained = Annotated[str | None, Option("--checkpoint", metavar="DIR", help="Run the system that was trained there.")]
ExtractorName = Annotated[str | None, Option(metavar="NAME", help="In place of the pipeline's extractor.")]
GeneratorName = Annotated[str | None, Option(metavar="NAME", help="In place of the pipeline's generator.")]
DatasetName = Annotated[str, Option(metavar="NAME", help="A dataset plugin, such as mup or s2orc.")]
Data = Annotated[Path, Option(metavar="PATH", help="The data set's file.")]
Metrics = Annotated[list[str] | None, Option(metavar="NAME", help="In place of the dataset's own. Repeatable.")]
ScoredViews = Annotated[list[str] | None, Option(metavar="NAME", help="By default all that have references.")]
Predictions = Annotated[list[str] | None, Option(metavar="NAME=FILE", help="A system's summaries. Repeatable.")]
Perspectives = Annotated[
    int | None, Option(min=1, max=MOST_PERSPECTIVES, metavar="K", help="Add K summaries that stress different things.")
]
Seed = Annotated[int, Option(min=0, max=2**32, metavar="N")]
Settings = Annotated[list[str] | None, Option("--set", metavar="STAGE.KEY=VALUE", help="Set an option. Repeatable.")]
RegistryFile = Annotated[Path | None, Option("--registry", metavar="FILE", help="Your own registry.toml.")]
Device = Annotated[str, Option(metavar="D", help="auto, cpu, cuda, cuda:N or mps.")]
Limit = Annotated[int | None, Option(min=1, metavar="N", help="Take only the first N papers.")]
NoCache = Annotated[bool, Option("--no-cache", help="Neither reuse nor store results.")]
OutputFile = Annotated[Path | None, Option("--output", "-o", metavar="FILE", help="In place of standard output.")]
OutputFolder = Annotated[Path, Option("--output", "-o", metavar="DIR", help="The folder to write.")]
Debug = Annotated[bool, Option("--debug", help="Show tracebacks.")]  # read by main


class EngineName(StrEnum):
    local = "local"
    ray = "ray"


Engine = Annotated[EngineName, Option(help="ray spreads the papers over processes or machines.")]
Address = Annotated[str | None, Option(metavar="HOST:PORT", help="Of a Ray cluster; else one is started here.")]
Workers = Annotated[int | None, Option(min=1, metavar="N", help="Of Ray; by default one to a GPU, or to a core.")]


class RunFormat(StrEnum):
    text = "text"
    markdown = "markdown"
    jsonl = "jsonl"
    csv = "csv"
    html = "html"
    bibtex = "bibtex"
    ris = "ris"


class ReadFormat(StrEnum):
    text = "text"
    jsonl = "jsonl"


class VerifyFormat(StrEnum):
    text = "text"
    jsonl = "jsonl"
    html = "html"


class ScoreFormat(StrEnum):
    text = "text"
    json = "json"


class NewKind(StrEnum):
    extractor = "extractor"
    generator = "generator"
    objective = "objective"
    metric = "metric"
    reader = "reader"
    dataset = "dataset"
    refiner = "refiner"


class StudyKind(StrEnum):
    usefulness = "usefulness"
    best_worst = "best-worst"
    mup = "mup"


def _options(settings: list[str] | None) -> dict[str, str]:
    return parse_pairs(settings, "STAGE.KEY=VALUE, such as generator.beams=2")


def _files(predictions: list[str] | None) -> dict[str, str]:
    files = parse_pairs(predictions, "NAME=FILE")
    if len(files) < len(predictions or ()):
        raise core.ConfigError("two --predictions have the same name. Give each a name of its own.")
    return files


def _runtime(device: str) -> core.Runtime:
    return core.Runtime(device=device, progress=True)


def _engine(name: EngineName, address: str | None, workers: int | None) -> core.Ray | None:
    if name == "local" and (address or workers):
        raise core.ConfigError("--address and --workers are for --engine ray.")
    return core.Ray(address=address, workers=workers) if name == "ray" else None


@app.callback(invoke_without_command=True)
def _top(
    version: Annotated[bool, Option("--version", help="Print the version.")] = False,
    debug: Debug = False,
) -> None:
    if version:
        print(f"toolkit {__version__}")
        raise typer.Exit


@app.command()
def run(
    paths: Paths = None,
    pipeline: PipelineName = "default",
    extractor: ExtractorName = None,
    generator: GeneratorName = None,
    checkpoint: Trained = None,
    view: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="contribution, context, tldr, findings, limitations, prior-work or summary."),
    ] = None,
    settings: Settings = None,
    perspectives: Perspectives = None,
    query: Annotated[str | None, Option(metavar="TEXT", help="Rank the papers by relevance to this.")] = None,
    evidence: Annotated[bool, Option("--evidence", help="In text and Markdown, show each sentence's sources.")] = False,
    format: Annotated[RunFormat | None, Option(help="By default from the output's name, else text.")] = None,
    output: OutputFile = None,
    shard_size: Annotated[int | None, Option(min=1, metavar="N", help="Make the output a folder of shards.")] = None,
    limit: Limit = None,
    device: Device = "auto",
    engine: Engine = EngineName.local,
    address: Address = None,
    workers: Workers = None,
    no_cache: NoCache = False,
    registry_file: RegistryFile = None,
    debug: Debug = False,
) -> None:
    """Summarize papers, or with no PATH the bundled example.

    \b
      toolkit run paper.pdf --evidence
      toolkit run arXiv:1810.04805 --pipeline brief
      toolkit run library.bib --output summarized.bib
      toolkit run ~/papers --query "sparse attention" --output digest.html
      toolkit run corpus.jsonl.gz --pipeline fast --engine ray --output shards
    """
    registry = core.Registry(registry_file)
    if not paths:
        log.info("No PATH was given, so this is the bundled example, an invented paper.")
    workforce = _engine(engine, address, workers)
    size = running.shard_size(shard_size, output, format, query, on_ray=bool(workforce))
    chosen = "jsonl" if size else format_of(output, format, list(RunFormat))
    papers = papers_named(paths or [str(core.EXAMPLE_PAPER)], registry, limit, output, workforce)
    loaded = core.Pipeline.load(
        pipeline,
        extractor=extractor,
        generator=generator,
        options=_options(settings),
        registry=registry,
        runtime=_runtime(device),
        cache=not no_cache,
        engine=workforce,
        checkpoint=checkpoint,
    )
    tally, views, count = Tally(), view or (), perspectives or 0
    if size and output:
        running.run_into_shards(loaded, papers, output, size=size, views=views, perspectives=count, tally=tally)
        raise typer.Exit(tally.exit_code)
    with destination(output, paths or (), registry) as out:
        running.run_and_write(
            loaded,
            papers,
            out,
            format=chosen,
            views=views,
            perspectives=count,
            query=query,
            evidence=evidence,
            tally=tally,
        )
    raise typer.Exit(tally.exit_code)


@app.command()
def read(
    paths: Annotated[list[str], Argument(metavar="PATH...", help=_PATHS)],
    format: Annotated[ReadFormat | None, Option(help="By default from the output's name, else text.")] = None,
    output: OutputFile = None,
    limit: Limit = None,
    registry_file: RegistryFile = None,
    debug: Debug = False,
) -> None:
    """Show papers as the pipelines see them: sections, roles and sentences."""
    tally = Tally()
    registry, chosen = core.Registry(registry_file), format_of(output, format, list(ReadFormat))
    papers = tally.successes(papers_named(paths, registry, limit, output))
    with destination(output, paths, registry) as out:
        if chosen == "jsonl":
            write_jsonl((paper.to_dict() for paper in papers), out)
        else:
            write_papers(papers, out)
    raise typer.Exit(tally.exit_code)


@app.command()
def verify(
    paths: Annotated[list[str], Argument(metavar="PATH...", help=_PATHS)],
    summary: Annotated[str | None, Option(metavar="FILE", help="A summary as text or Markdown; - reads it in.")] = None,
    predictions: Annotated[Path | None, Option(metavar="FILE", help="JSON Lines with paper_id and summaries.")] = None,
    format: Annotated[VerifyFormat | None, Option(help="By default from the output's name, else text.")] = None,
    output: OutputFile = None,
    settings: Settings = None,
    device: Device = "auto",
    registry_file: RegistryFile = None,
    debug: Debug = False,
) -> None:
    """Check a summary from anywhere: is each sentence supported by the paper, contradicted, or not found?

    \b
      toolkit verify paper.pdf --summary answer.md
      toolkit verify papers --predictions summaries.jsonl --output checked.html
    """
    tally, registry, chosen = Tally(), core.Registry(registry_file), format_of(output, format, list(VerifyFormat))
    text, papers = actions.summary_text(summary, paths), papers_named(paths, registry, None, output)
    with destination(output, [*paths, str(summary or predictions)], registry) as out:
        results = verified(papers, text, predictions, _options(settings), registry, _runtime(device))
        actions.write_verified(results, out, chosen, tally)
    raise typer.Exit(tally.exit_code)


@app.command()
def score(
    predictions: Annotated[Path, Argument(help="JSON Lines with paper_id and summaries.")],
    dataset: DatasetName,
    data: Data,
    metric: Metrics = None,
    view: ScoredViews = None,
    settings: Settings = None,
    format: ScoreFormat = ScoreFormat.text,
    limit: Limit = None,
    device: Device = "auto",
    registry_file: RegistryFile = None,
    debug: Debug = False,
) -> None:
    """Score summaries from anywhere.

    \b
      toolkit score mine.jsonl --dataset mup --data validation.jsonl --metric rouge --metric bertscore
    """
    scores = core.score(
        predictions,
        dataset=dataset,
        data=data,
        metrics=metric,
        views=view,
        limit=limit,
        options=_options(settings),
        registry=core.Registry(registry_file),
        runtime=_runtime(device),
    )
    for note in scores.notes:
        log.warning("%s", note)
    print(json.dumps(scores.to_dict(), indent=1) if format == "json" else tables.scores_text(scores.to_dict()))


@app.command()
def compare(
    dataset: DatasetName,
    data: Data,
    output: OutputFolder,
    pipeline: Annotated[
        list[str] | None, Option(metavar="NAME", help="Repeatable. NAME=PIPELINE renames one; oracle is a bound.")
    ] = None,
    checkpoint: Annotated[list[str] | None, Option(metavar="DIR", help="A trained folder. Repeatable.")] = None,
    predictions: Predictions = None,
    metric: Metrics = None,
    view: ScoredViews = None,
    perspectives: Perspectives = None,
    settings: Settings = None,
    sweep: Annotated[
        list[str] | None, Option(metavar="STAGE.KEY=A,B", help="A system for each value. Repeatable.")
    ] = None,
    column: Annotated[list[str] | None, Option(metavar="SCORE", help="A score to show and test. Repeatable.")] = None,
    limit: Limit = None,
    seed: Seed = 0,
    device: Device = "auto",
    engine: Engine = EngineName.local,
    address: Address = None,
    workers: Workers = None,
    no_cache: NoCache = False,
    registry_file: RegistryFile = None,
    debug: Debug = False,
) -> None:
    """Compare systems on the same papers, with intervals and paired tests. Finished work is reused.

    \b
      toolkit compare --dataset mup --data validation.jsonl --pipeline lead --pipeline default --output report
    To set an option for one pipeline only: --set default:generator.beams=2
    """
    results = core.compare(
        pipeline or (),
        dataset=dataset,
        data=data,
        output=output,
        predictions=_files(predictions),
        checkpoints=checkpoint or (),
        perspectives=perspectives or 0,
        metrics=metric,
        views=view,
        limit=limit,
        options=_options(settings),
        sweep={key: values.split(",") for key, values in parse_pairs(sweep, "STAGE.KEY=A,B,C").items()},
        columns=column,
        seed=seed,
        cache=not no_cache,
        registry=core.Registry(registry_file),
        runtime=_runtime(device),
        engine=_engine(engine, address, workers),
    )
    for note in tables.notes(results):
        log.warning("%s", note)
    print(tables.as_text(results), end="")
    log.info("The report is %s", output / "report.html")
    raise typer.Exit(1 if any(system["failures"] for system in results["systems"]) else 0)


@app.command()
def submit(
    data: Annotated[Path, Option(metavar="PATH", help="MuP's test file, as JSON Lines or CSV.")],
    output: OutputFolder,
    pipeline: PipelineName = "default",
    checkpoint: Trained = None,
    predictions: Annotated[Path | None, Option(metavar="FILE", help="Finished summaries, not a pipeline's.")] = None,
    settings: Settings = None,
    device: Device = "auto",
    no_cache: NoCache = False,
    registry_file: RegistryFile = None,
    debug: Debug = False,
) -> None:
    """Write a MuP submission: testing.csv and submission.zip. Nothing is uploaded."""
    system = {"pipeline": pipeline, "checkpoint": checkpoint, "options": _options(settings), "cache": not no_cache}
    tally, registry = Tally(), core.Registry(registry_file)
    print(actions.submit(data, output, predictions, tally, registry, **system, runtime=_runtime(device)))
    raise typer.Exit(tally.exit_code)


@study_app.command()
def sheets(
    kind: Annotated[StudyKind, Argument()],
    dataset: DatasetName,
    data: Data,
    predictions: Predictions,
    output: OutputFolder,
    papers: Annotated[int, Option(min=1, metavar="N", help="How many papers to draw.")] = 50,
    raters: Annotated[int, Option(min=1, metavar="N")] = 3,
    seed: Seed = 0,
    limit: Limit = None,
    settings: Settings = None,
    registry_file: RegistryFile = None,
    debug: Debug = False,
) -> None:
    """Write a blinded sheet for each rater, and the key."""
    source = {
        "dataset": dataset,
        "data": data,
        "limit": limit,
        "registry": core.Registry(registry_file),
        "options": _options(settings),
    }
    actions.make_sheets(kind.value, output, _files(predictions), source, papers=papers, raters=raters, seed=seed)
    print(f"Give the raters {output / 'sheets'}, and keep {output / 'key.json'} from them.")


@study_app.command()
def analyze(
    folder: Annotated[Path, Argument(help="The folder that `study sheets` wrote.")],
    filled: Annotated[list[Path] | None, Argument(help="Filled-in sheets; by default those in the folder.")] = None,
    format: ScoreFormat = ScoreFormat.text,
    debug: Debug = False,
) -> None:
    """Unblind filled-in sheets, and print each system's result and Fleiss' kappa."""
    from .core._evaluation.study_analysis import analyze_study, study_text  # it needs numpy, which --help does not

    result = analyze_study(folder, filled or ())
    print(json.dumps(result, indent=1) if format == "json" else study_text(result))


@app.command()
def build(
    builder: Annotated[str, Argument(help="s2orc, mup, abstracts, or another builder plugin.")],
    source: Annotated[Path, Argument(help="The corpus.")],
    output: OutputFolder,
    splits: Annotated[Path | None, Option(metavar="FILE", help="JSON that lists each split's paper ids.")] = None,
    settings: Settings = None,
    device: Device = "auto",
    registry_file: RegistryFile = None,
    debug: Debug = False,
) -> None:
    """Turn a corpus into examples for training and scoring.

    \b
      toolkit build s2orc 20200705v1/full --output data
      toolkit build mup openreview-export --output data
    """
    report = core.build(
        builder,
        source,
        output=output,
        splits=splits,
        options=_options(settings),
        registry=core.Registry(registry_file),
        runtime=_runtime(device),
    )
    for failure in report.failures:
        log.error("%s", failure)
    for reason, count in report.dropped.items():
        print(f"{count:8} dropped: {reason}")
    for split, count in report.written.items():
        print(f"{count:8} written: {output / split}.jsonl")
    if not any(report.written.values()):
        raise core.InputError(f"{source}: no paper passed the filters.")
    raise typer.Exit(1 if report.failures else 0)


@app.command()
def train(
    dataset: DatasetName,
    data: Annotated[list[Path], Option(metavar="PATH", help="Training data. Repeatable.")],
    output: OutputFolder,
    pipeline: PipelineName = "default",
    extractor: ExtractorName = None,
    generator: GeneratorName = None,
    objective: Annotated[list[str] | None, Option(metavar="NAME", help="In place of the pipeline's.")] = None,
    validation: Annotated[list[Path] | None, Option(metavar="PATH", help="Else a share of the data is used.")] = None,
    seed: Seed = 0,
    settings: Settings = None,
    device: Device = "auto",
    registry_file: RegistryFile = None,
    debug: Debug = False,
) -> None:
    """Train a pipeline's generator, or its extractor if the generator has no weights. Run it again to resume.

    \b
      toolkit train --pipeline default --dataset mup --data train.jsonl --output runs/mine
      toolkit run paper.pdf --checkpoint runs/mine
    """
    core.train(
        pipeline,
        dataset=dataset,
        data=data,
        output=output,
        validation=validation or (),
        extractor=extractor,
        generator=generator,
        objectives=objective,
        options=_options(settings),
        seed=seed,
        registry=registry_file,
        runtime=_runtime(device),
    )
    print(f"Trained. Use it with: toolkit run paper.pdf --checkpoint {shlex.quote(str(output))}")


@app.command()
def export(
    checkpoint: Annotated[str, Argument(help="A trained folder, or shipped:cc.")],
    output: OutputFolder,
    adapter: Annotated[bool, Option("--adapter", help="Only the LoRA adapters, for PEFT.")] = False,
    registry_file: RegistryFile = None,
    debug: Debug = False,
) -> None:
    """Write a trained generator as a folder that transformers, or PEFT, loads without the toolkit."""
    print(core.export(checkpoint, output=output, adapter=adapter, registry=registry_file, runtime=_runtime("cpu")))


@app.command()
def doctor(device: Device = "auto", debug: Debug = False) -> None:
    """Show what this machine has, and what a run would use."""
    for line in findings(_runtime(device)):
        print(line)


@plugins_app.callback(invoke_without_command=True)
def _plugins(context: typer.Context, registry_file: RegistryFile = None, debug: Debug = False) -> None:
    """List the plugins and named pipelines."""
    if context.invoked_subcommand is None:
        list_plugins(None, registry_file)


@plugins_app.command("list")
def list_plugins(
    name: Annotated[str | None, Argument(help="Show the options of the plugins with this name.")] = None,
    registry_file: RegistryFile = None,
    debug: Debug = False,
) -> None:
    """List the plugins and named pipelines, or one plugin's options."""
    registry = core.Registry(registry_file)
    print(listing.options(registry, name) if name else listing.overview(registry))
    for problem in listing.problems(registry):
        log.warning("%s", problem)


@plugins_app.command("new")
def new_plugin(
    name: Annotated[Path, Argument(help="The plugin's name, and the folder to write.")],
    kind: NewKind = NewKind.extractor,
    kit: Annotated[bool, Option("--kit", help="Start an extractor or a generator from the kit's models.")] = False,
    debug: Debug = False,
) -> None:
    """Write an installable package with a working plugin, its test and a README."""
    use = write_package(name, kind.value, core.Registry(), from_kit=kit)
    print(
        f"Wrote the {kind.value} '{name.name}'. Try it:\n\n  cd {shlex.quote(str(name))}\n  pip install -e .\n  {use}"
    )


@plugins_app.command("check")
def check_plugins(
    names: Annotated[list[str] | None, Argument(metavar="[NAME]...", help="By default all outside plugins.")] = None,
    kind: Annotated[str | None, Option("--kind", metavar="KIND", help="Only plugins of this kind.")] = None,
    sample: Annotated[Path | None, Option(metavar="PATH", help="Good input for a reader, dataset or builder.")] = None,
    settings: Settings = None,
    device: Device = "auto",
    registry_file: RegistryFile = None,
    debug: Debug = False,
) -> None:
    """Try plugins against what their interfaces promise. The exit code is 1 if one fails.

    \b
      toolkit plugins check
      toolkit plugins check cc --set generator.checkpoint=runs/mine
    """
    registry = core.Registry(registry_file)
    problems, count = [] if names else list(registry.problems), 0
    for plugin, problem in actions.checks(registry, names or (), kind, _options(settings), _runtime(device), sample):
        print("FAILED:" if problem else "passed:", plugin)
        problems, count = [*problems, problem] if problem else problems, count + 1
    for problem in problems:
        log.error("%s", problem)
    if not count and not problems:
        print("No outside plugin is installed. Name a built-in one to check it.")
    raise typer.Exit(1 if problems else 0)


@app.command()
def fetch(
    output: OutputFolder,
    pipeline: PipelineName = "default",
    extractor: ExtractorName = None,
    generator: GeneratorName = None,
    settings: Settings = None,
    registry_file: RegistryFile = None,
    debug: Debug = False,
) -> None:
    """Download and convert a pipeline's models into a folder, for use offline and read-only.

    \b
      toolkit fetch --output models
      TOOLKIT_MODELS=models toolkit run paper.pdf
    """
    stages = {"pipeline": pipeline, "extractor": extractor, "generator": generator}
    actions.fetch_models(output, **stages, options=_options(settings), registry=registry_file)
    print(f"Set TOOLKIT_MODELS={output.resolve()} to use them." if output.is_dir() else "This pipeline needs no model.")


@app.command()
def cache(clear: Annotated[bool, Option("--clear", help="Empty it.")] = False, debug: Debug = False) -> None:
    """Show where the cache is and what it holds. Downloaded models are in Hugging Face's own cache."""
    folder = core.Runtime().cache_dir
    if clear:
        storage.clear_cache(folder)
    print(folder)
    for part, size in storage.cache_sizes(folder).items():
        print(f"{size / 1e6:9.1f} MB  {part}")


def main() -> None:
    debug = "--debug" in sys.argv
    set_up(debug=debug)
    try:
        app(prog_name="toolkit")
    except NothingDoneError:
        sys.exit(2)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except Exception as error:
        hint = "" if isinstance(error, core.ToolkitError | OSError) else " (--debug shows where)"
        log.error("%s%s", describe(error), hint, exc_info=debug)
        sys.exit(2)
