"""Peak memory of `toolkit run` as the corpus grows, on generated papers of 60 sentences.

python benchmarks/memory.py PIPELINE [PAPERS]...
"""

import json
import random
import sys
import tempfile
from pathlib import Path

from measuring import TOOLKIT, measured


def paper(number: int, draw: random.Random) -> str:
    def text(sentences: int) -> str:
        words = [["".join(draw.choices("aeiostnrl", k=4)) for _ in range(12)] for _ in range(sentences)]
        return " ".join(f"We show that {' '.join(each)}." for each in words)

    sections = [{"heading": heading, "text": text(18)} for heading in ("Introduction", "Results", "Conclusion")]
    return json.dumps({"paper_id": number, "title": f"Site {number}", "abstractText": text(6), "sections": sections})


pipeline, *counts = sys.argv[1:]
for count in map(int, counts or ("100", "10000")):
    with tempfile.TemporaryDirectory() as folder:
        corpus, draw = Path(folder, "corpus.jsonl"), random.Random(0)
        with corpus.open("w") as file:
            file.writelines(paper(number, draw) + "\n" for number in range(count))
        flags = [f"--pipeline={pipeline}", "--no-cache", f"--output={folder}/summaries.jsonl"]
        print("{} papers: {:.0f} s, {:.0f} MB".format(count, *measured([*TOOLKIT, "run", corpus, *flags])))
