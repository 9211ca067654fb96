"""From a reference manager and back, papers by id, and the files that a command must not destroy."""

import csv
import io
import json
import os
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import docx
import pybtex.database
import pytest
import rispy
from samples import record, texts, write_jsonl
from test_pdf import BODY, draw, two_column_pages

from toolkit.core import EXAMPLE_PAPER, atomic_text, read
from toolkit.core._commands import downloads

PDF = draw(two_column_pages())
NAMES = r"M{\"u}ller, J{\'o}zef and {Food and Drug Office} and van der Berg, Jr., Ann"
ABSTRACT = record(0)["abstractText"]


def entry(number, file=""):
    return (
        f"@{['article', 'inproceedings', 'thesis'][number % 3]}{{Key:{number},\n author = {{{NAMES}}},\n"
        f' title = "The {{DNA}} of 50% of bay {number}", journal = tides # " Letters", year = 2020, month = jan,\n'
        f" note = {{Mine, {{all}} mine}}, my-field = {{a\\_b}}, file = {{{file}}},\n"
        + (f" abstract = {{{ABSTRACT}}}\n" if number % 10 else "")
        + "}\n"
    )


def test_a_library_of_30_comes_back_with_every_field(cli, tmp_path):
    source = tmp_path / "library.bib"
    source.write_text('@string{tides = "Tide"}\n' + "".join(entry(n, ":gone.pdf:PDF") for n in range(30)))
    result = cli("run", source, "--pipeline=abstract", "-o", tmp_path / "out.bib")
    assert result.code == 1 and "gone.pdf is missing" in result.err and "Key:10" in result.err
    assert cli("run", tmp_path / "out.bib", "--pipeline=abstract", "-o", tmp_path / "again.bib").code == 1
    assert (tmp_path / "again.bib").read_text() == (tmp_path / "out.bib").read_text()
    before, after = (pybtex.database.parse_file(path).entries for path in (source, tmp_path / "out.bib"))
    assert list(before) == list(after) and len(after) == 30
    for key, old in before.items():
        fields = dict(after[key].fields)
        assert ("glacier" in fields.pop("annote", "")) == ("abstract" in fields)
        assert (after[key].type, after[key].persons, fields) == (old.type, old.persons, dict(old.fields))


@pytest.mark.parametrize(
    "file",
    [
        "Full Text PDF:files/7/a b_c.pdf:application/pdf;Snapshot:files/8/x.html:text/html",
        ":files/7/a b_c.pdf:PDF",
        r":C$\backslash$:/Users/ann/files/7/a b{\_}c.pdf:pdf",
        r"PDF:C\:\\Users\\ann\\files\\7\\a b_c.pdf:application/pdf",
        "HERE/files/7/a b_c.pdf",
    ],
)
def test_an_attachment_is_read_once_under_its_entrys_metadata(tmp_path, file):
    (tmp_path / "files/7").mkdir(parents=True)
    (tmp_path / "files/7/a b_c.pdf").write_bytes(PDF)
    (tmp_path / "library.bib").write_text(entry(0, file.replace("HERE", str(tmp_path))))
    (paper,) = read(tmp_path)
    assert (paper.paper_id, paper.title, paper.year, texts(paper)[-1]) == (
        "Key:0",
        "The DNA of 50% of bay 0",
        2020,
        BODY[-1],
    )
    assert paper.authors == ("Józef Müller", "Food and Drug Office", "Ann van der Berg Jr.")


def exports():
    table = io.StringIO()
    header = [
        "Key",
        "Item Type",
        "Publication Year",
        "Author",
        "Title",
        "Publication Title",
        "Abstract Note",
        "File Attachments",
    ]
    csv.writer(table).writerows(
        [
            header,
            [
                "K1",
                "journalArticle",
                2020,
                "Müller, Józef; Food and Drug Office",
                "Bays",
                "Tides",
                ABSTRACT,
                "/x/a.pdf",
            ],
        ]
    )
    names = [{"family": "Müller", "given": "Józef"}, {"literal": "Food and Drug Office"}]
    item = {"id": "K1", "type": "article-journal", "title": "Bays", "container-title": "Tides", "author": names}
    return {
        "ris": "TY  - JOUR\nID  - K1\nAU  - Müller, Józef\nAU  - Food and Drug Office,\nTI  - Bays\nT2  - Tides\n"
        f"PY  - 2020///\nAB  - {ABSTRACT[:29]}\n{ABSTRACT[30:]}\nC7  - mine\nL1  - file:///x/a.pdf\nER  - \n",
        "json": json.dumps([{**item, "issued": {"date-parts": [[2020, 5]]}, "abstract": ABSTRACT}], indent=1),
        "csv": "\ufeff" + table.getvalue(),
    }


@pytest.mark.parametrize("ending", exports())
def test_other_exports_come_back_as_bibtex_and_ris(cli, tmp_path, ending):
    (path := tmp_path / f"library.{ending}").write_text(exports()[ending], encoding="utf-8")
    (found,) = pybtex.database.parse_string(
        cli("run", path, "--pipeline=abstract", "--format=bibtex").out, "bibtex"
    ).entries.values()
    assert (found.key, found.type, found.fields["journal"]) == ("K1", "article", "Tides")
    assert [str(each) for each in found.persons["author"]] == ["Müller, Józef", "{Food and Drug Office}"]
    text = cli("run", path, "--pipeline=abstract", "--format=ris").out
    assert "halves the error" in rispy.loads(text)[0]["notes"][0] and ("C7  - mine" in text) == (ending == "ris")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.bib", "@article{cut, title = {A\n" + entry(1)),
        ("a.bib", "@article{cut, title = {A} and B}\n" + entry(1)),
        ("a.ris", "TY  - JOUR\nTI  - A\n" + exports()["ris"]),
    ],
)
def test_a_broken_entry_is_named_and_the_next_is_read(tmp_path, name, text):
    (tmp_path / name).write_text(text, encoding="utf-8")
    failure, paper = read(tmp_path / name)
    assert "cut off" in failure.message and paper.abstract == ABSTRACT


def test_a_saved_page(tmp_path):
    (tmp_path / "a.html").write_text(
        '<!DOCTYPE html><html><head><meta name="citation_title" content="Bays">'
        '<meta name="citation_author" content="Roy, Ann">'
        "</head><body><nav><p>Sign in to see more of the articles that we have for you.</p></nav><article><h1>Bays</h1>"
        f"<h2>Abstract</h2><div>{ABSTRACT}</div><h2>Results</h2>"
        '<p>We found 3 × 10<sup>6</sup> cells<sup><a href="#r1">1</a></sup>.</p>'
        f"<figure><p>A caption stands here.</p></figure><div>{BODY[0]}<p>{BODY[1]}</p>{BODY[2]}</div>"
        "<h2>References</h2>"
        '<ol><li id="r1">Lind B. A history of the tides. 1999.</li></ol></article></body></html>',
        encoding="utf-8",
    )
    (paper,) = read(tmp_path / "a.html")
    assert (paper.title, paper.authors, paper.abstract) == ("Bays", ("Ann Roy",), ABSTRACT)
    assert texts(paper)[3:] == ["We found 3 × 10⁶ cells.", *BODY[:3]] and paper.sentences[3].citations == ("1",)


def test_a_word_file(tmp_path):
    document = docx.Document()
    for level, heading, text in [(0, "Bays", ""), (1, "Abstract", ABSTRACT), (1, "Results", "We found 10")]:
        document.add_heading(heading, level)
        paragraph = document.add_paragraph(text)
    paragraph.add_run("6").font.superscript = True
    for tag, text in (("del", " dead"), ("ins", " living")):
        paragraph._p.append(change := docx.oxml.OxmlElement(f"w:{tag}"))
        change.append(paragraph.add_run(text)._r)
    paragraph.add_run(" cells.")
    document.save(tmp_path / "a.docx")
    (paper,) = read(tmp_path / "a.docx")
    assert (paper.title, paper.abstract, texts(paper)[-1]) == ("Bays", ABSTRACT, "We found 10⁶ living cells.")


class Services(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append((time.monotonic(), self.path))
        rows = [{"pmcid": "PMC1234567", "isOpenAccess": "Y" if "open" in self.path else "N"}]
        places = {"oa_locations": [{"url_for_pdf": f"http://127.0.0.1:{self.server.server_port}/pdf/2101.00001"}]}
        article = f"<article><body><p>{ABSTRACT}</p></body></article>"
        bodies = {
            "/pdf/2101.00001": PDF,
            "/pdf/2101.00002": b"<html>Wait</html>",
            "/PMC1234567/fullTextXML": article.encode(),
        }
        bodies |= {
            "/search": json.dumps({"resultList": {"result": rows}}).encode(),
            "/10.1234/green": json.dumps(places).encode(),
        }
        body = bodies.get(self.path.partition("?")[0])
        self.send_response(200 if body else 404)
        self.end_headers()
        self.wfile.write(body or b"")

    def log_message(self, *_):
        pass


@pytest.fixture
def services(tmp_path, monkeypatch):
    monkeypatch.setenv("TOOLKIT_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("TOOLKIT_EMAIL", raising=False)
    monkeypatch.setattr(downloads, "PAUSES", dict.fromkeys(downloads.PAUSES, 0.05))
    with ThreadingHTTPServer(("127.0.0.1", 0), Services) as server:
        server.asked, server.flag = [], f"--registry={tmp_path}/local.toml"
        (tmp_path / "local.toml").write_text(
            "".join(f'services.{name} = "http://127.0.0.1:{server.server_port}"\n' for name in downloads.PAUSES)
        )
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_papers_by_id_are_fetched_once(cli, services, monkeypatch):
    ids = ["arXiv:2101.00001", "https://arxiv.org/pdf/2101.00001.pdf", "PMC1234567", "https://doi.org/10.1234/open"]
    rows = cli("read", *ids, services.flag, "--format", "jsonl").rows
    assert [row["paper_id"] for row in rows] == ["2101.00001", "2101.00001", "PMC1234567", "10.1234/open"]
    count = len(services.asked)
    assert cli("read", *ids, services.flag).code == 0 and len(services.asked) == count == 4
    assert "no open copy" in cli("read", "10.1234/green", services.flag).err
    monkeypatch.setenv("TOOLKIT_EMAIL", "reader@example.org")
    assert "Small Bays" in cli("read", "10.1234/green", services.flag).out


def test_downloads_that_fail_are_named_and_keep_their_pause(cli, services, monkeypatch):
    monkeypatch.setattr(downloads, "MAX_BYTES", 1000)
    result = cli("read", "2101.00001", "2101.00002", "2101.00003", EXAMPLE_PAPER, services.flag)
    assert result.code == 1 and all(
        each in result.err for each in ("over the limit", "not a whole paper", "no paper with")
    )
    assert services.asked[2][0] - services.asked[0][0] > 0.08


@pytest.mark.parametrize(
    ("arguments", "kept"),
    [
        ("in -o in/notes.md", "in/notes.md"),
        ("-o in/a.pdf in/b.md", "in/a.pdf"),
        ("-o in/a.pdf in/b.md --format text", "in/a.pdf"),
        ("-o in/c.md in/b.md", "in/c.md"),
        ("in/b.md -o library.bib", "library.bib"),
    ],
)
def test_no_paper_or_library_is_overwritten(cli, tmp_path, monkeypatch, arguments, kept):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in").mkdir()
    files = {"in/notes.md": b"## To do\n\nmilk\n\n### Summary\n", "in/a.pdf": PDF, "library.bib": entry(1).encode()}
    for name, content in (files := files | dict.fromkeys(["in/b.md", "in/c.md"], EXAMPLE_PAPER.read_bytes())).items():
        (tmp_path / name).write_bytes(content)
    result = cli("run", *arguments.split(), "--pipeline=lead")
    assert result.code == 2 and kept in result.err and (tmp_path / kept).read_bytes() == files[kept]


def test_a_folders_own_digests_are_replaced_and_never_read(cli, tmp_path):
    (tmp_path / "my paper.md").write_bytes(EXAMPLE_PAPER.read_bytes())
    for ending in 2 * ["md", "txt", "jsonl", "csv", "html", "bib", "ris"]:
        result = cli("run", tmp_path, "--pipeline=lead", "-o", tmp_path / f"digest.{ending}")
        assert (result.code, result.err) == (0, "")
    assert len(list(read(tmp_path))) == 1 and "no format" in cli("run", "--pipeline=lead", "-o", tmp_path / "a.xyz").err


def test_a_build_that_fails_leaves_the_data_as_it_was(cli, mup, tmp_path):
    (tmp_path / "splits.json").write_text('{"train": ["mistyped"]}')
    (tmp_path / "train.jsonl").write_text("good")
    result = cli(
        "build",
        "abstracts",
        mup,
        f"--splits={tmp_path}/splits.json",
        "--set=builder.roles=shipped:roles",
        "-o",
        tmp_path,
    )
    assert result.code == 2 and (tmp_path / "train.jsonl").read_text() == "good"


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_write_keeps_the_mode_and_clears_what_a_killed_one_left(tmp_path):
    (path := tmp_path / "a.txt").touch(0o600)
    if not (child := os.fork()):
        with atomic_text(path):
            os._exit(0)
    os.waitpid(child, 0)
    assert len(os.listdir(tmp_path)) == 2
    with atomic_text(path) as file:
        file.write("new")
    assert os.listdir(tmp_path) == ["a.txt"] and path.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("form", ["text", "markdown", "csv", "bibtex", "ris"])
def test_no_control_character_is_written(cli, tmp_path, form):
    row = {**next(read(EXAMPLE_PAPER)).to_dict(), "paper_id": "a\x1b[2J", "year": "1999}\x1b"}
    result = cli("run", write_jsonl(tmp_path / "b\x1b.jsonl", [row]), "--pipeline=lead", f"--format={form}")
    assert result.code == 0 and "\x1b" not in result.out
