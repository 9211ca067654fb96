"""The default pipeline beside that of an earlier release, and beside `brief`, in one run.

Each runs in a cold process with the cache of results off. Models are downloaded and converted beforehand.

usage: python benchmarks/release.py FOLDER PAPERS.jsonl PAPER.pdf    (the release is in FOLDER/toolkit)
"""

import itertools
import json
import sys
import tempfile
from pathlib import Path

from measuring import TOOLKIT, measured

from toolkit.core import Source

PAPERS = 24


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

        for system, command in systems.items():
            summaries(command, pdf)
            cold, (seconds, megabytes, texts) = summaries(command, pdf)[0], summaries(command, many)
            print(f"{system}: {seconds:.1f} s and {megabytes:.0f} MB for {PAPERS} papers, {cold:.1f} s for the PDF")
            if system == "default":
                same = sum(each == texts[key] for key, each in summaries(command, backwards)[2].items())
                print(f"  In other batches, {same} of the papers get the same summaries.", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
