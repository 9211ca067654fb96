"""Files, folders, encodings, text, Markdown, CSV and the corpus layouts."""

import gzip
import io
import json
import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import SHARED, needs_shared, record, texts, write_jsonl

from toolkit.core import EXAMPLE_PAPER, Failure, InputError, Paper, Registry, read
from toolkit.core._data import source as _source

TEXT = """Tides of the Café Coast

Abstract

We measured the tides of twelve bays — all of them small — for a whole year, and found a rule for their height.

1 Introduction

Tides are well understood in the open sea, but the “small bay” has been studied far less often than it deserves. \
We fill that gap with a year of hourly measurements, which were taken by volunteers along the whole coast.

2 Results

The height of the tide grows with the length of the bay, whatever the season or the direction of the wind.

References

Roy, A. A history of tides. 1999.
"""
WRAPPED = "\n".join(textwrap.fill(line, 60) for line in TEXT.splitlines())


def one(content, name=None, folder=None):
    if name:
        (folder / name).write_bytes(content)
    (result,) = read(folder / name if name else content)
    return result


def test_plain_text():
    paper = Paper.from_text(TEXT)
    assert paper.title == "Tides of the Café Coast"
    assert paper.abstract.startswith("We measured") and paper.abstract.endswith("their height.")
    assert [(s.role, len(s.sentences)) for s in paper.sections] == [("introduction", 2), ("results", 1)]


@pytest.mark.parametrize(
    "content",
    [
        *(
            TEXT.encode(name)
            for name in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252", "mac-roman")
        ),
        TEXT.replace("\n", "\r\n").encode(),
        TEXT.replace("\n", "\r").encode(),
        WRAPPED.encode(),
        WRAPPED.replace("\n\n", "\n").encode(),
        gzip.compress(TEXT.encode()),
    ],
    ids=range(12),
)
def test_text_as_people_save_it(content):
    assert one(content).digest() == Paper.from_text(TEXT).digest()


def test_markdown():
    (paper,) = read(EXAMPLE_PAPER)
    assert paper.title.endswith("(an invented example)")
    assert [s.role for s in paper.sections] == "introduction background method results discussion conclusion".split()
    assert not any("|" in text or "Table 1" in text or "[" in text for text in texts(paper))
    marked = "# T\n\n## Method\n\nSee [our site](https://example.org) &amp; `code`.\n\n```\nx = 1\n```\n\n![a](b.png)"
    assert texts(Paper.from_text(marked)) == ["See our site & code."]


def test_streams_and_bytes_give_the_same_paper():
    found = [next(read(each)).digest() for each in (TEXT.encode(), io.BytesIO(TEXT.encode()), io.StringIO(TEXT))]
    assert len(set(found)) == 1


def _layouts():
    flat = record(0)
    inner = {key: flat[key] for key in ("title", "abstractText", "sections")}
    body = [{"section": each["heading"], "text": each["text"], "cite_spans": []} for each in flat["sections"]]
    parse = {"abstract": [{"text": flat["abstractText"]}], "body_text": body}
    pieces = [("title", flat["title"]), ("abstract", flat["abstractText"])]
    pieces += [pair for s in flat["sections"] for pair in (("sectionheader", s["heading"]), ("paragraph", s["text"]))]
    text, spans = "", {}
    for name, piece in pieces:
        spans.setdefault(name, []).append({"start": str(len(text)), "end": len(text) + len(piece)})
        text += piece + "\n"
    annotations = {name: json.dumps(found) for name, found in spans.items()}
    v2 = {"paragraph": annotations["paragraph"], "section_header": annotations["sectionheader"], "bib_ref": None}
    return {
        "mup flat": [flat],
        "mup official": [{"paper_id": "SP:0", "summary": each, "paper": inner} for each in ("a", None)],
        "science parse": [{"name": "x.pdf", "metadata": inner}],
        "s2orc 2019": [
            {"paper_id": 1, "metadata": {"title": flat["title"]}, "grobid_parse": None, "latex_parse": parse}
        ],
        "s2orc 2020": [{"paper_id": "1", "title": flat["title"], **parse}],
        "cord-19": [{"paper_id": "1", "metadata": {"title": flat["title"], "authors": []}, **parse}],
        "s2orc api": [{"corpusid": 1, "content": {"text": text, "annotations": {**annotations, "bibref": None}}}],
        "s2orc_v2": [{"corpusid": 1, "title": flat["title"], "body": {"text": text, "annotations": v2}}],
    }


@pytest.mark.parametrize("layout", _layouts())
@pytest.mark.parametrize("form", ["lines", "array", "indented"])
def test_every_layout_is_found_from_its_content(layout, form, tmp_path):
    rows = _layouts()[layout]
    content = {
        "lines": "\n".join(map(json.dumps, rows)),
        "array": json.dumps(rows),
        "indented": json.dumps(rows[0], indent=1),
    }
    paper, expected = one(content[form].encode(), "download", tmp_path), one(json.dumps(record(0)).encode())
    assert (paper.title, paper.sections) == (expected.title, expected.sections)
    assert paper.abstract == ("" if layout == "s2orc_v2" else expected.abstract)


def test_null_headings_empty_sections_and_no_abstract():
    sections = [{"heading": None, "text": "It begins."}, {"text": "It goes on."}, {"heading": "End", "text": None}]
    paper = one(json.dumps({"paper_id": "a", "abstractText": None, "sections": sections}).encode())
    assert (paper.abstract, texts(paper)) == ("", ["It begins.", "It goes on."])


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("above", ["", "My papers\n\n", "sep=,\n"])
def test_csv(separator, above, tmp_path):
    body = '"1 INTRODUCTION . Tides rise , and fall . 2 RELATED WORK . Others ( few ) wrote of it ."'
    rows = [["", "Paper ID", "TEXT", "summary"], ["0", "007", body, "a"], ["", "", "", ""], ["1", "007", body, "b"]]
    paper = one((above + "\r\n".join(map(separator.join, rows))).encode("utf-16"), "PAPERS.CSV", tmp_path)
    assert paper.paper_id == "007"
    assert texts(paper) == ["Tides rise, and fall.", "Others (few) wrote of it."]
    assert [section.role for section in paper.sections] == ["introduction", "background"]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.txt", b" \n", "empty"),
        ("a.txt", bytes(range(256)) * 9, "binary"),
        ("a.txt", b"12 34\n56", "no prose"),
        ("a.json", b'{"paper_id": "a", "sections": [', "cut off"),
        ("a.json", b'{"colour": "red"}', "colour"),
        ("a.json", b"[" * 100_000, "nested too deeply"),
        ("a.jsonl.gz", gzip.compress(TEXT.encode())[:-30], "cut off"),
        ("a.pdf", b"<!DOCTYPE html><html>Please sign in</html>", "web page"),
        ("a.csv", b"name,size\nx,1\n", "columns text"),
        ("a.csv", b"paper_id,text\n1,It rose, then it fell.\n", "quotes"),
    ],
    ids=range(10),
)
def test_bad_files_are_named_with_their_cause(name, content, cause, tmp_path):
    failure = one(content, name, tmp_path)
    assert name in failure.source and cause in failure.message


def test_a_bad_record_does_not_stop_its_file(tmp_path):
    lines = ["{broken", json.dumps(record(1)), json.dumps({**record(2), "sections": 5}), "[]", json.dumps(record(3))]
    (tmp_path / "a.jsonl").write_text("\n".join(lines))
    results = list(read(tmp_path / "a.jsonl"))
    assert [type(each) for each in results] == [Failure, Paper, Failure, Failure, Paper]
    assert "line 3" in results[2].source and results[2].paper_id == "SP:2"


def test_a_gzip_bomb_stops_at_the_limit(monkeypatch):
    monkeypatch.setattr(_source, "MAX_BYTES", 2**20)
    assert "limit of 1 MB" in one(gzip.compress(b"word " * 2**20)).message


def test_files_of_one_name_get_different_stable_ids(tmp_path):
    for name, text in (("a", TEXT), ("b", TEXT.replace("twelve", "ten")), ("c", TEXT)):
        (tmp_path / name).mkdir()
        (tmp_path / name / "paper.txt").write_text(text, encoding="utf-8")
    (tmp_path / "a" / "loop").symlink_to(tmp_path)
    (tmp_path / "photo.png").write_bytes(b"\x89PNG\0\0\0")
    ids = [paper.paper_id for paper in read(tmp_path)]
    assert len(ids) == len(set(ids)) == 3
    assert next(read(tmp_path / "b/paper.txt")).paper_id == ids[1]


def test_a_missing_path(tmp_path):
    with pytest.raises(InputError, match="no such file"):
        read(tmp_path / "none.pdf")
    assert [type(each) for each in read(tmp_path / "none.pdf", EXAMPLE_PAPER)] == [Failure, Paper]


def test_other_languages_get_a_warning():
    german = "Die Gezeiten in kleinen Buchten wurden bisher kaum untersucht, obwohl sie dort besonders stark sind. " * 5
    assert "English" in Paper.from_text(german).warnings[0]
    assert (
        "English" in one(("Приливы в малых бухтах изучены плохо, хотя они сильны. " * 9).encode("cp1251")).warnings[0]
    )
    assert not Paper.from_text(TEXT).warnings


def test_what_read_prints_can_be_read_again(tmp_path):
    (paper,) = read(EXAMPLE_PAPER)
    (again,) = read(write_jsonl(tmp_path / "read.jsonl", [paper.to_dict()]))
    assert (again.paper_id, again.parts) == (paper.paper_id, paper.parts)


JSON = st.recursive(
    st.none() | st.integers() | st.text(max_size=9),
    lambda c: st.lists(c) | st.dictionaries(st.sampled_from(["text", "heading", "start"]), c),
    max_leaves=6,
)


@given(st.sampled_from(sorted(_layouts())), st.data())
def test_a_record_with_any_field_replaced_is_read_or_named(layout, data):
    row = _layouts()[layout][0]
    (result,) = read(json.dumps({**row, data.draw(st.sampled_from(sorted(row))): data.draw(JSON)}).encode())
    assert isinstance(result, Paper) or "Error" not in result.message


@given(st.lists(st.sampled_from([*'\n\n#,"-|>*` ', "paper_id,text\n", "Abstract", "1 Intro", "It is so.", "---\n"])))
def test_any_text_is_read_or_named(pieces):
    results = list(read("".join(pieces).encode()))
    assert results and all(isinstance(each, Paper) or "Error" not in each.message for each in results)


@needs_shared
@pytest.mark.parametrize("folder", ["formats", "layouts/cord-19", "layouts/s2orc-20190928", "layouts/science-parse"])
def test_real_files(folder):
    papers = list(read(SHARED / "data" / folder))
    assert papers and all(isinstance(paper, Paper) and len(paper.sentences) > 10 for paper in papers)


def test_a_long_file_with_few_signs_beyond_ascii_is_read_as_utf8(tmp_path):
    rows = [{**record(n), "title": "A χ² test of ±3 µg"} if n % 90 == 3 else record(n) for n in range(100)]
    (tmp_path / "a.jsonl").write_text(
        "\n".join(json.dumps(each, ensure_ascii=False) for each in rows), encoding="utf-8"
    )
    assert {paper.title for paper in read(tmp_path / "a.jsonl") if "test" in paper.title} == {rows[3]["title"]}


def test_the_rows_after_an_unclosed_quote_survive(tmp_path):
    rows = ["paper_id,text", "a,The tide rose.", 'b,"The tide fell.', "c,The sea was calm.", 'd,"It rained, a little."']
    (tmp_path / "a.csv").write_text("\n".join(rows))
    first, bad, *rest = read(tmp_path / "a.csv")
    assert [each.paper_id for each in (first, *rest)] == ["a", "c", "d"] and "line 3" in bad.source


def test_the_records_after_an_overlong_line_survive(tmp_path, monkeypatch):
    monkeypatch.setattr(_source, "MAX_LINE", 2000)
    results = list(read(write_jsonl(tmp_path / "a.jsonl", [record(0), {**record(1), "title": "x" * 9000}, record(2)])))
    assert [type(each) for each in results] == [Paper, Failure, Paper] and "line 2" in results[1].source


def test_another_paper_under_a_repeated_id_is_named(tmp_path):
    rows = [{"paper_id": "same", "summary": "s", "paper": record(n)} for n in (0, 0, 1)]
    paper, failure = read(path := write_jsonl(tmp_path / "a.jsonl", rows))
    assert "glacier" in paper.title and "line 3" in failure.source and "different paper" in failure.message
    with pytest.raises(InputError, match="different paper"):
        list(Registry().create("dataset", "mup").examples(path))


def test_ids_of_s2orc_v2_and_the_metadata_of_the_sample(tmp_path):
    (row,) = _layouts()["s2orc_v2"]
    assert one(json.dumps({**row, "openaccessinfo": {"externalids": {"DOI": "10.1234/a"}}}).encode()).doi == "10.1234/a"
    for name, rows in {
        "metadata": [{"paper_id": "1", "title": "Known"}],
        "pdf_parses": _layouts()["s2orc 2020"],
    }.items():
        (tmp_path / name).mkdir()
        write_jsonl(tmp_path / name / "sample.jsonl", rows)
    assert [paper.title for paper in read(tmp_path)] == ["Known"]
