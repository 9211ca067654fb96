"""The default pipeline on one Ray worker and on two, each with a core of its own. Linux only.

The times are of the whole command: starting Ray, reading, loading the models and summarizing.

usage: python benchmarks/workers.py CORPUS [PAPERS]
"""

import os
import sys
import tempfile
from pathlib import Path

from measuring import TOOLKIT, measured


def main(corpus: str, papers: str = "200") -> None:
    cores = sorted(os.sched_getaffinity(0))
    os.environ["OMP_NUM_THREADS"] = "1"
    run = [*TOOLKIT, "run", corpus, "--no-cache", "--device=cpu"]
    seconds, written = [], []
    with tempfile.TemporaryDirectory() as folder:
        measured([*run, "--limit=1", f"--output={folder}/warm.jsonl"])
        for workers in (1, 2):
            os.sched_setaffinity(0, cores[:workers])
            output = Path(folder, f"{workers}.jsonl")
            flags = [f"--limit={papers}", "--engine=ray", f"--workers={workers}", f"--output={output}"]
            seconds.append(measured([*run, *flags])[0])
            written.append(output.read_bytes())
    print(f"One worker: {seconds[0]:.1f} s. Two: {seconds[1]:.1f} s, {seconds[0] / seconds[1]:.2f} times as fast.")
    print("The summaries are the same." if written[0] == written[1] else "The summaries differ.")


if __name__ == "__main__":
    main(*sys.argv[1:])
