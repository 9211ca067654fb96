"""The time and peak memory of `toolkit build s2orc` on generated records in the layout of 20200705.

Each record cites six others, in two short paragraphs. One in ten is cited often enough to become an example. Gold
labels stand in for the classifier, whose cost is the same for every example.

usage: python benchmarks/builder.py [RECORDS]...
"""

import gzip
import json
import random
import sys
import tempfile
from pathlib import Path

from measuring import TOOLKIT, measured

OLD, NEW = "Surveys of the coast are slow.", "We map it from photographs."
PER_SHARD = 250_000


def parse(number: int, cited: list[int]) -> dict[str, object]:
    body = []
    for group in (cited[:3], cited[3:]):
        text = f"Site {number} was surveyed with the methods of [1], [2] and [3]. The survey took {group[0]} minutes."
        starts = [text.index(f"[{n}]") for n in (1, 2, 3)]
        spans = [{"start": s, "end": s + 3, "ref_id": f"B{other}"} for s, other in zip(starts, group, strict=True)]
        body.append({"section": "Method", "text": text, "cite_spans": spans})
    return {"paper_id": str(number), "body_text": body, "bib_entries": {f"B{n}": {"link": str(n)} for n in cited}}


def generate(folder: Path, count: int) -> None:
    draw = random.Random(0)
    for start in range(0, count, PER_SHARD):
        with (
            gzip.open(folder / f"pdf_parses_{start}.jsonl.gz", "wt", compresslevel=1) as parses,
            gzip.open(folder / f"metadata_{start}.jsonl.gz", "wt", compresslevel=1) as metadata,
        ):
            for number in range(start, min(start + PER_SHARD, count)):
                print(json.dumps(parse(number, draw.sample(range(0, count, 10), 6))), file=parses)
                row = {"paper_id": str(number), "title": f"Site {number}", "abstract": f"{OLD} {NEW}"}
                print(json.dumps(row), file=metadata)
    (folder / "gold.tsv").write_text(f"{OLD} `\t0\n{NEW} @\t1\n")


def main(*counts: str) -> None:
    for count in map(int, counts or ("100000", "1000000")):
        with tempfile.TemporaryDirectory() as folder:
            generate(Path(folder), count)
            command = [*TOOLKIT, "build", "s2orc", folder, f"--output={folder}/built"]
            command += ["--set=builder.classifier=none", f"--set=builder.labels={folder}/gold.tsv"]
            print("{} records: {:.0f} s, {:.0f} MB".format(count, *measured(command)))


if __name__ == "__main__":
    main(*sys.argv[1:])
