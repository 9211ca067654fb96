"""The PDF reader against the publisher's JATS, and its time on 12 pages.

usage: python benchmarks/pdf.py FOLDER [MEASURE]...    (of NAME.pdf beside NAME.xml or NAME.xml.gz)

The errors of the named measures are printed.
"""

import difflib
import io
import re
import sys
import time
import unicodedata
from collections import Counter
from pathlib import Path

import pypdfium2

from toolkit.core import Paper, read

QUANTITY = re.compile(
    r"(?<![\w.,])[-−–]?\d+(?:[.,]\d+)*(?:[⁺⁻]?[⁰¹²³⁴-⁹]+| ?(?:%|°C?|[µμnmck]?(?:g|[lL]|m|M|mol)\b[⁻²³¹]*))"
)

Verdicts = list[tuple[bool, str]]


def letters(text: str) -> str:
    """Citation markers, spacing and symbols differ between the two files without a sentence being broken."""
    return re.sub("[^a-z]", "", unicodedata.normalize("NFKD", text).lower().replace("prior work", ""))


def exact(text: str) -> str:
    return text.translate(str.maketrans("−–µ·", "--μ.", " "))


def paper_in(content: Path | bytes) -> Paper:
    (paper,) = read(content)
    return paper if isinstance(paper, Paper) else Paper(paper_id=str(paper))


def verdicts(ours: Paper, truth: Paper) -> dict[str, Verdicts]:
    whole = " ".join(each.text for each in ours.sentences)
    text, symbols = letters(whole), exact(whole)
    body = [each.text for each in truth.sentences if each.role not in ("abstract", "appendix") and len(each.text) > 30]
    words = [[letters(word) for word in paper.abstract.split()] for paper in (ours, truth)]
    alike = difflib.SequenceMatcher(None, *words, autojunk=False).ratio()
    titles = [letters(each.title) for each in truth.references if each.title and len(each.title) > 25]
    entries = [
        [title for title in set(titles) if title in entry] for entry in (letters(e.text) for e in ours.references)
    ]
    alone = {title for found in entries for title in found if all(a in b or b in a for a in found for b in found)}
    known = letters(" ".join(each.text for each in truth.sentences))
    return {
        "title": [(letters(ours.title) == letters(truth.title), f"{ours.title} | {truth.title}")],
        "abstract": [(alike >= 0.8, f"{ours.abstract[:200]} … {ours.abstract[-200:]} | {truth.abstract[-100:]}")],
        "authors": [
            ([*map(letters, ours.authors)] == [*map(letters, truth.authors)], f"{ours.authors} | {truth.authors}")
        ],
        "doi": [((ours.doi or "").lower() == (truth.doi or "").lower(), f"{ours.doi} | {truth.doi}")],
        "sentences": [(letters(each) in text, each) for each in body],
        "quantities": [
            (exact(found[0]) in symbols, each[max(found.start() - 20, 0) : found.end() + 10])
            for each in body
            for found in QUANTITY.finditer(each)
        ],
        "references": [(title in alone, title) for title in titles],
        "precision": [(letters(each.text) in known, each.text) for each in ours.sentences],
    }


def seconds_for_12_pages(pdf: Path) -> float:
    source = pypdfium2.PdfDocument(pdf)
    twelve, out = pypdfium2.PdfDocument.new(), io.BytesIO()
    twelve.import_pages(source, [index % len(source) for index in range(12)])
    twelve.save(out)
    start = time.perf_counter()
    paper_in(out.getvalue())
    return time.perf_counter() - start


def main(folder: Path, shown: list[str]) -> None:
    right, total = Counter[str](), Counter[str]()
    files = sorted(folder.glob("*.pdf"))
    for pdf in files:
        truth = paper_in(next(folder.glob(f"{pdf.stem}.xml*")))
        for name, found in verdicts(paper_in(pdf), truth).items():
            errors = [note for is_right, note in found if not is_right]
            right[name], total[name] = right[name] + len(found) - len(errors), total[name] + len(found)
            if errors and name in shown:
                print(f"{pdf.stem}, {name}, {len(errors)} of {len(found)}:", *errors[:4], sep="\n    ")
    for name, count in total.items():
        print(f"{name}: {right[name] / count:.1%} of {count}")
    if not shown:
        print(f"12 pages: at most {max(map(seconds_for_12_pages, files)):.2f} s")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
