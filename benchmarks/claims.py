"""How many of SciFact's claims `verify` passes, by the label that people gave them.

usage: python benchmarks/claims.py CLAIMS.jsonl.gz [verify.KEY=VALUE]...
"""

import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path

from toolkit.core import Paper, Sentence, Source, Summary, clean, verify


def main(data: str, *settings: str) -> None:
    rows = [row for _, row in Source(Path(data)).records()]
    papers = [
        replace(
            Paper(paper_id=str(n), title=row["title"]),
            abstract_sentences=tuple(Sentence(text=clean(each)) for each in row["abstract"]),
        )
        for n, row in enumerate(rows)
    ]
    claims = {str(number): row["claim"] for number, row in enumerate(rows)}
    counts = {label: Counter[str]() for label in ("supported", "contradicted", "not-found")}
    options = dict(each.split("=", 1) for each in settings)
    for row, result in zip(rows, verify(papers, predictions=claims, options=options), strict=True):
        assert isinstance(result, Summary), result
        counts[row["label"]][min(str(each.verdict) for each in result.evidence["summary"])] += 1
    for label, found in counts.items():
        shares = ", ".join(f"{found[verdict] / found.total():.1%} {verdict}" for verdict in counts)
        print(f"labelled {label} ({found.total()}): {shares}")


if __name__ == "__main__":
    main(*sys.argv[1:])
