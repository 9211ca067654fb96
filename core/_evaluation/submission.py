"""A MuP submission: `testing.csv` with `paper_id,summary`, and a zip that holds it."""

import csv
import io
import zipfile
from collections.abc import Sequence
from pathlib import Path

from .._base.errors import InputError
from .._base.escaping import cell
from .._base.files import atomic_path, atomic_text
from .._data.paper import Paper
from .._data.summary import Summary
from .predictions import some


def write_submission(papers: Sequence[Paper], summaries: Sequence[Summary], folder: Path) -> Path:
    """MuP's scorer refuses a file that lacks a paper, so one that failed gets its title in place of a summary."""
    if lacking := [each.paper_id for each in summaries if not each.summaries.get("summary", "").strip()]:
        raise InputError(
            f"MuP's scorer needs a text in the view 'summary' for every paper. There is none for {some(lacking)}."
        )
    table = io.StringIO()
    writer = csv.writer(table, lineterminator="\n")
    writer.writerow(["paper_id", "summary"])
    # Ids stay as they are, since the scorer joins on them. ROUGE ignores the apostrophe that guards a summary.
    texts = {each.paper_id: " ".join(each.summaries["summary"].split()) for each in summaries}
    writer.writerows([paper.paper_id, cell(texts.get(paper.paper_id) or paper.title or ".")] for paper in papers)
    with atomic_text(folder / "testing.csv") as file:
        file.write(table.getvalue())
    with atomic_path(folder / "submission.zip") as path, zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(folder / "testing.csv", "testing.csv")
    return folder / "submission.zip"
