"""How often the first sentence of a reviewer's summary, as a query, puts its paper in the top three.

usage: python benchmarks/search.py MUP_DATA
"""

import sys
from functools import cache
from pathlib import Path
from statistics import fmean
from unittest import mock

from toolkit.core import Registry, _search, rank, split_sentences


def main(data: str) -> None:
    examples = list(Registry().create("dataset", "mup").examples(Path(data)))
    papers, found = [example.paper for example in examples], []
    # The same papers are ranked for every query, so their sentences need splitting into terms only once.
    with mock.patch.object(_search, "_features", cache(_search._features)):
        for example in examples:
            query = split_sentences(example.references["summary"][0])[0]
            found.append(any(match.paper is example.paper for match in rank(papers, query)[:3]))
    print(f"{len(found)} queries: {fmean(found):.1%} in the top three")


if __name__ == "__main__":
    main(*sys.argv[1:])
