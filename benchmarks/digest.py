"""The time of a digest as the papers grow in number, on generated ones.

usage: python benchmarks/digest.py [PAPERS]...
"""

import json
import sys
import tempfile
from pathlib import Path

from measuring import TOOLKIT, measured

for count in map(int, sys.argv[1:] or ("1500", "15000")):
    with tempfile.TemporaryDirectory() as folder:
        with (corpus := Path(folder, "corpus.jsonl")).open("w") as file:
            for number in range(count):
                text = " ".join(f"We measured the depth of the bay at site {number} on day {day}." for day in range(5))
                print(
                    json.dumps({"paper_id": number, "title": f"Site {number}", "abstractText": text, "sections": []}),
                    file=file,
                )
        flags = ["--pipeline=abstract", "--no-cache", f"--output={folder}/digest.html"]
        print("{} papers: {:.1f} s, {:.0f} MB".format(count, *measured([*TOOLKIT, "run", corpus, *flags])))
