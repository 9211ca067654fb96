"""The default pipeline beside that of an earlier release, and beside `brief`, in one run.

Each runs in a cold process with the cache of results off. Models are downloaded and converted beforehand.

usage: python benchmarks/release.py FOLDER PAPERS.jsonl PAPER.pdf    (the release is in FOLDER/toolkit)
"""

import itertools
import json
import sys
import tempfile
from pathlib import Path
from statistics import median

from measuring import TOOLKIT, measured

from toolkit.core import Source

PAPERS = 24
ROUNDS = 5  # of the PDF, in turns, since a run of seconds varies by a fifth on a shared machine


def main(release: str, data: str, pdf: str) -> None:
    systems = {
        "release": ["env", f"PYTHONPATH={release}", *TOOLKIT, "run"],
        "default": [*TOOLKIT, "run"],
        "default, no guard": [*TOOLKIT, "run", "--set=guard.enabled=false"],
        "brief": [*TOOLKIT, "run", "--pipeline=brief"],
    }
    with tempfile.TemporaryDirectory() as name:
        many, backwards, output = (Path(name, f"{each}.jsonl") for each in ("many", "backwards", "output"))
        lines = list(itertools.islice(Source(Path(data)).lines(), PAPERS))
        many.write_text("".join(lines), encoding="utf-8")
        backwards.write_text("".join(sorted(lines)), encoding="utf-8")

        def summaries(command: list[str], papers: object) -> tuple[float, float, dict[str, object]]:
            seconds, megabytes = measured([*command, papers, "--no-cache", "--device=cpu", f"--output={output}"])
            rows = map(json.loads, output.read_text(encoding="utf-8").splitlines())
            return seconds, megabytes, {row["paper_id"]: row["summaries"] for row in rows}

        _, *rounds = [{system: summaries(each, pdf)[0] for system, each in systems.items()} for _ in range(1 + ROUNDS)]
        for system, command in systems.items():
            cold, (seconds, megabytes, texts) = median(each[system] for each in rounds), summaries(command, many)
            print(f"{system}: {seconds:.1f} s and {megabytes:.0f} MB for {PAPERS} papers, {cold:.1f} s for the PDF")
            if system == "default":
                same = sum(each == texts[key] for key, each in summaries(command, backwards)[2].items())
                print(f"  In other batches, {same} of the papers get the same summaries.", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
