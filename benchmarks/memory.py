"""Peak memory of `toolkit run` as the corpus grows.

usage: python benchmarks/memory.py PIPELINE CORPUS [PAPERS]...
"""

import sys
import tempfile

from measuring import TOOLKIT, measured

pipeline, corpus, *counts = sys.argv[1:]
for count in counts or ("100", "1000"):
    with tempfile.TemporaryDirectory() as folder:
        flags = [f"--pipeline={pipeline}", f"--limit={count}", "--no-cache", f"--output={folder}/summaries.jsonl"]
        print("{} papers: {:.0f} s, {:.0f} MB".format(count, *measured([*TOOLKIT, "run", corpus, *flags])))
