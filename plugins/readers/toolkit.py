"""The toolkit's own rows: papers from `toolkit read`, and the papers of built examples."""

from toolkit.core import Example, Paper

from .._shared.corpora.records import Record, RecordReader


class Toolkit(RecordReader):
    def fits(self, record: Record) -> bool:
        sections = record.get("sections")
        split = isinstance(sections, list) and any(isinstance(each, dict) and "sentences" in each for each in sections)
        return split or record.get("format") in ("toolkit-paper", "toolkit-example")

    def paper(self, record: Record) -> Paper:
        return Example.from_dict(record).paper if record.get("format") == "toolkit-example" else Paper.from_dict(record)
