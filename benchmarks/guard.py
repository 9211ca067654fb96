"""Run the default pipeline once, and keep its summaries from before and after the guard for scoring.

It prints the guard's share of the time, and how many summaries have a number that their paper lacks.

usage: python benchmarks/guard.py PAPERS FOLDER VIEW...
"""

import json
import re
import sys
import time
from collections.abc import Sequence
from pathlib import Path

from toolkit.core import Draft, Failure, Paper, Pipeline, Refiner, Registry, Request, read

NUMBER = re.compile(r"\d+(?:[.,]\d+)*")


class Watched(Refiner):
    def load(self) -> None:
        self.guard = Registry().create("refiner", "guard")
        self.before: dict[str, dict[str, str]] = {}
        self.seconds = 0.0

    @property
    def candidates(self) -> int:
        return int(self.guard.candidates)

    def refine(self, drafts: Sequence[Draft], request: Request) -> list[Draft]:
        for draft in drafts:
            self.before[draft.extract.paper.paper_id] = {v: found[0].text for v, found in draft.candidates.items()}
        start = time.perf_counter()
        refined = list(self.guard.refine(drafts, request))
        self.seconds += time.perf_counter() - start
        return refined


def main(data: str, folder: str, *views: str) -> None:
    papers = [each for each in read(data) if isinstance(each, Paper)]
    watched = Watched()
    pipeline = Pipeline.load(refiners=[watched, "evidence"], options={"extractor.store_embeddings": True})
    after, seconds = {}, 0.0
    for result in pipeline.summarize(papers, views=views):
        if isinstance(result, Failure):
            sys.exit(str(result))
        after[result.paper_id] = dict(result.summaries)
        seconds += result.seconds or 0
    print(f"The guard took {watched.seconds / seconds:.1%} of {seconds / len(papers):.2f} s a paper.")
    known = {p.paper_id: set(NUMBER.findall(" ".join([p.title, *(s.text for s in p.sentences)]))) for p in papers}
    Path(folder).mkdir(parents=True, exist_ok=True)
    for name, texts in (("on", after), ("off", watched.before)):
        rows = [json.dumps({"paper_id": key, "summaries": summaries}) + "\n" for key, summaries in texts.items()]
        Path(folder, f"{name}.jsonl").write_text("".join(rows))
        foreign = [set(NUMBER.findall(text)) - known[key] for key, each in texts.items() for text in each.values()]
        print(f"Guard {name}: {sum(map(bool, foreign))} of {len(foreign)} summaries have a foreign number.")


if __name__ == "__main__":
    main(*sys.argv[1:])
