"""Our pipelines beside the usual recipes, on the same papers: time, peak memory, ROUGE, and our time by stage.

Each system runs in a cold process with the cache of results off. Models are downloaded and converted beforehand.
"""

import argparse
import itertools
import os
import shutil
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from typing import Any

from measuring import TOOLKIT, measured

from toolkit.core import EXAMPLE_PAPER, Pipeline, Runtime, Source, read, score

LARGE = "facebook/bart-large-cnn"
RIVALS = ("transformers", "ctranslate2", "sumy")
SYSTEMS = ("fast", "default", "reviewer", "gat", "lexrank", *reversed(RIVALS))


def model_for(rival: str) -> Path | str:
    if rival == "sumy":
        return "none"
    folder = Runtime().model_folder(LARGE, option="none")
    if rival == "transformers":
        return folder

    def convert(target: Path) -> None:
        from ctranslate2.converters import TransformersConverter

        converter, model = (
            TransformersConverter(str(folder)),
            Runtime().load_model("AutoModelForSeq2SeqLM", LARGE, option=""),
        )
        model.config.normalize_before = False
        converter.load_model = lambda *_, **__: model
        converter.convert(str(target), quantization="int8", force=True)
        shutil.copy(folder / "tokenizer.json", target)

    return Runtime().derived_folder("benchmark-bart-large-cnn", convert)


def command(system: str, papers: Path, output: Path, device: str) -> list[object]:
    if system in RIVALS:
        return [
            sys.executable,
            Path(__file__).with_name("rivals.py"),
            system,
            papers,
            output,
            device,
            model_for(system),
        ]
    flags = [f"--pipeline={system}", "--view=summary", "--no-cache", f"--device={device}", f"--output={output}"]
    return [*TOOLKIT, "run", papers, *flags]


def prepare(system: str, device: str) -> None:
    if system in RIVALS:
        model_for(system)
    else:
        next(Pipeline.load(system, device=device).summarize(read(EXAMPLE_PAPER)))


def stages(system: str, source: Path, device: str) -> None:
    seconds: Counter[str] = Counter()

    def timed(label: str, function: Any) -> Any:
        def wrapper(*arguments: Any) -> Any:
            start = time.perf_counter()
            result = function(*arguments)
            seconds[label] += time.perf_counter() - start
            return result

        return wrapper

    papers = timed("reading", lambda: list(read(source)))()
    pipeline = timed("loading", lambda: Pipeline.load(system, device=device))()
    methods = [(pipeline.extractor, "extract"), (pipeline.generator, "generate")]
    for plugin, method in [*methods, *((each, "refine") for each in pipeline.refiners)]:
        plugin.load = timed("loading", plugin.load)
        setattr(plugin, method, timed(plugin.name, getattr(plugin, method)))
    list(pipeline.summarize(papers, views=["summary"]))
    print(f"{system}, seconds by stage:", ", ".join(f"{label} {value:.1f}" for label, value in seconds.items()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="papers and references in MuP's flat layout")
    parser.add_argument("--papers", type=int, default=32)
    parser.add_argument("--device", default="cpu", help="cpu, cuda or cuda:N")
    parser.add_argument("--systems", nargs="+", default=SYSTEMS, help="pipelines, or " + ", ".join(RIVALS))
    parser.add_argument("--step", choices=["prepare", "stages"], help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    device = arguments.device
    if arguments.step:  # these run in a process of their own, since a child's peak memory starts at its parent's
        (system,) = arguments.systems
        return prepare(system, device) if arguments.step == "prepare" else stages(system, arguments.data, device)
    os.environ["OMP_NUM_THREADS"] = str(Runtime().threads)
    with tempfile.TemporaryDirectory() as name:
        many, one, output = (Path(name, f"{each}.jsonl") for each in ("many", "one", "output"))
        lines = list(itertools.islice(Source(arguments.data).lines(), arguments.papers))
        many.write_text("".join(lines), encoding="utf-8")
        one.write_text(lines[0], encoding="utf-8")
        for system in arguments.systems:
            step = [sys.executable, __file__, many, "--systems", system, "--device", device, "--step"]
            measured([*step, "prepare"])
            cold, _ = measured(command(system, one, output, device))
            seconds, megabytes = measured(command(system, many, output, device))
            rouge = score(output, dataset="mup", data=many).scores["rouge_mean"]
            print(
                f"{system}: {seconds / len(lines):.2f} s a paper over {len(lines)}, {megabytes:.0f} MB, "
                f"mean ROUGE {rouge:.2f}; one paper alone {cold:.1f} s",
                flush=True,
            )
            if system in ("fast", "default"):
                measured([*step, "stages"])


if __name__ == "__main__":
    main()
