"""The `toolkit` command. It parses arguments and prints; the work is done in `toolkit.core`."""

import itertools
import logging
import os
import sys
from collections.abc import Iterator
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from . import __version__, core
from .core import _listing, _output
from .core._console import NothingDoneError, Tally, destination, parse_pairs, set_up
from .core._errors import describe

log = logging.getLogger("toolkit")

app = typer.Typer(
    help="Summarize scientific papers: what is new, what is background, and where the paper says so.",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
plugins_app = typer.Typer(rich_markup_mode=None)
app.add_typer(plugins_app, name="plugins")

Paths = Annotated[list[str] | None, Argument(metavar="[PATH]...", help="Files, folders, or - for standard input.")]
PipelineName = Annotated[str, Option("--pipeline", metavar="NAME", help="A named pipeline; see `toolkit plugins`.")]
ExtractorName = Annotated[str | None, Option(metavar="NAME", help="In place of the pipeline's extractor.")]
GeneratorName = Annotated[str | None, Option(metavar="NAME", help="In place of the pipeline's generator.")]
DatasetName = Annotated[str, Option(metavar="NAME", help="A dataset plugin, such as mup or s2orc.")]
Settings = Annotated[list[str] | None, Option("--set", metavar="STAGE.KEY=VALUE", help="Set an option. Repeatable.")]
RegistryFile = Annotated[Path | None, Option("--registry", metavar="FILE", help="Your own registry.toml.")]
Device = Annotated[str, Option(metavar="D", help="auto, cpu, cuda, cuda:N or mps.")]
Limit = Annotated[int | None, Option(min=1, metavar="N", help="Take only the first N papers.")]
NoCache = Annotated[bool, Option("--no-cache", help="Neither reuse nor store results.")]
OutputFile = Annotated[Path | None, Option("--output", "-o", metavar="FILE", help="In place of standard output.")]
OutputFolder = Annotated[Path, Option("--output", "-o", metavar="DIR", help="The folder to write.")]
Debug = Annotated[bool, Option("--debug", help="Show tracebacks.")]  # read by main


class RunFormat(StrEnum):
    text = "text"
    markdown = "markdown"
    jsonl = "jsonl"
    csv = "csv"


class ReadFormat(StrEnum):
    text = "text"
    jsonl = "jsonl"


_FORMAT_OF_SUFFIX = {".md": "markdown", ".jsonl": "jsonl", ".csv": "csv"}


def _options(settings: list[str] | None) -> dict[str, str]:
    return parse_pairs(settings, "STAGE.KEY=VALUE, such as generator.beams=2")


def _runtime(device: str) -> core.Runtime:
    return core.Runtime(device=device, progress=True)


def _papers(paths: list[str], registry: core.Registry, limit: int | None) -> Iterator[core.Paper | core.Failure]:
    papers = core.read(*(sys.stdin.buffer if path == "-" else path for path in paths), registry=registry)
    return itertools.islice(papers, limit)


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
    view: Annotated[list[str] | None, Option(metavar="NAME", help="contribution, context or summary.")] = None,
    settings: Settings = None,
    evidence: Annotated[bool, Option("--evidence", help="In text and Markdown, show each sentence's sources.")] = False,
    format: Annotated[RunFormat | None, Option(help="By default from the output's name, else text.")] = None,
    output: OutputFile = None,
    limit: Limit = None,
    device: Device = "auto",
    no_cache: NoCache = False,
    registry_file: RegistryFile = None,
    debug: Debug = False,
) -> None:
    """Summarize papers, or with no PATH the bundled example.

    \b
      toolkit run paper.pdf --evidence
      toolkit run ~/papers --view summary --output digest.csv
    """
    registry = core.Registry(registry_file)
    if not paths:
        log.info("No PATH was given, so this is the bundled example, an invented paper.")
    papers = _papers(paths or [str(core.EXAMPLE_PAPER)], registry, limit)
    loaded = core.Pipeline.load(
        pipeline,
        extractor=extractor,
        generator=generator,
        options=_options(settings),
        registry=registry,
        runtime=_runtime(device),
        cache=not no_cache,
    )
    tally = Tally()
    summaries = tally.successes(loaded.summarize(papers, views=view))
    with destination(output, paths or ()) as out:
        match format or _FORMAT_OF_SUFFIX.get(output.suffix.lower() if output else ""):
            case "jsonl":
                _output.write_jsonl((summary.to_dict() for summary in summaries), out)
            case "csv":
                _output.write_csv(summaries, out, views=list(dict.fromkeys(view or loaded.views)))
            case "markdown":
                _output.write_markdown(summaries, out, evidence=evidence)
            case _:
                _output.write_text(summaries, out, evidence=evidence)
    raise typer.Exit(tally.exit_code)


@app.command()
def read(
    paths: Annotated[list[str], Argument(metavar="PATH...", help="Files, folders, or - for standard input.")],
    format: Annotated[ReadFormat | None, Option(help="By default from the output's name, else text.")] = None,
    output: OutputFile = None,
    limit: Limit = None,
    registry_file: RegistryFile = None,
    debug: Debug = False,
) -> None:
    """Show papers as the pipelines see them: sections, roles and sentences."""
    tally = Tally()
    papers = tally.successes(_papers(paths, core.Registry(registry_file), limit))
    with destination(output, paths) as out:
        if (format or _FORMAT_OF_SUFFIX.get(output.suffix.lower() if output else "")) == "jsonl":
            _output.write_jsonl((paper.to_dict() for paper in papers), out)
        else:
            _output.write_papers(papers, out)
    raise typer.Exit(tally.exit_code)


@app.command()
def build(
    builder: Annotated[str, Argument(help="s2orc, abstracts, or another builder plugin.")],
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
    seed: Annotated[int, Option(min=0, max=2**32, metavar="N")] = 0,
    settings: Settings = None,
    device: Device = "auto",
    registry_file: RegistryFile = None,
    debug: Debug = False,
) -> None:
    """Train a pipeline's generator, or its extractor if the generator has no weights. Run it again to resume.

    \b
      toolkit train --pipeline default --dataset mup --data train.jsonl --output runs/mine
      toolkit run paper.pdf --set generator.checkpoint=runs/mine
    """
    checkpoint = core.train(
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
    print(f"Trained. Use it with --set {checkpoint.record['stage']}.checkpoint={output}")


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
    print(_listing.options(registry, name) if name else _listing.overview(registry))
    for problem in _listing.problems(registry):
        log.warning("%s", problem)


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
