"""Pipelines, extracts and the cache, on plugins that need no model."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from samples import paper_of

from toolkit.core import (
    EXAMPLE_PAPER,
    Extract,
    Extractor,
    Failure,
    Options,
    Paper,
    Pipeline,
    PluginError,
    Runtime,
    Summary,
    map_batches,
    read,
    split_sentences,
)

FIVE = ["Ash trees grow tall.", "Beech trees grow wide.", "Cedars grow slowly.", "Elms grow sick.", "Firs grow fast."]


class Counting(Extractor):
    """Prefers late sentences, notes what it is given, and fails on request."""

    class Options(Options):
        weights: str = ""

    def __init__(self, *arguments, fail=None, **keywords):
        super().__init__(*arguments, **keywords)
        self.seen, self.fail, self.loads = [], fail or {}, 0

    def load(self):
        self.loads += 1

    def extract(self, papers, request):
        for paper in papers:
            if error := self.fail.get(paper.paper_id) or (len(papers) > 2 and self.fail.get("large batch")):
                raise error
        self.seen += [paper.paper_id for paper in papers]
        return [Extract(paper, dict.fromkeys(request.views, range(len(paper.sentences)))) for paper in papers]


def papers(count):
    return [paper_of(" ".join(FIVE), paper_id=str(number)) for number in range(count)]


@pytest.mark.parametrize(("asked", "expected"), [(1, FIVE[4:]), (3, FIVE[2:]), (9, FIVE)])
def test_the_number_of_sentences_asked_for_in_paper_order(asked, expected):
    pipeline = Pipeline.load("lead", extractor=Counting(), options={"generator.sentences": asked})
    assert split_sentences(next(pipeline.summarize(papers(1))).summaries["summary"]) == expected


def test_views_take_turns_in_a_shared_extract():
    extract = Extract(papers(1)[0], {"a": [5, 4, 3, 2, 1], "b": [1, 2, 3, 4, 5]})
    assert [each.text for each in extract.select(["a", "b"], budget=8)] == [FIVE[0], FIVE[4]]


@pytest.mark.parametrize("name", ["lead", "abstract", "abstract-rule", "lexrank"])
def test_baselines_work_with_and_without_an_abstract(name):
    (paper,) = read(EXAMPLE_PAPER)
    only_abstract = Paper.build(abstract=paper.abstract)
    full, hidden, _ = results = list(Pipeline.load(name).summarize([paper, paper.without_abstract(), only_abstract]))
    assert all(30 < len(each.summaries["summary"].split()) < 200 for each in results)
    starts = {"lead": "Urban flash floods", "abstract": "Flash floods close", "abstract-rule": "We introduce Tidemark"}
    assert full.summaries["summary"].startswith(starts.get(name, ""))
    assert Summary.from_dict(json.loads(json.dumps(hidden.to_dict()))) == hidden


def test_text_with_no_full_stop_still_gets_a_summary():
    (summary,) = Pipeline.load("lexrank").summarize(Paper.from_text("the tide rose and the boats went out " * 22))
    assert summary.summaries["summary"].startswith("the tide rose")


def test_one_bad_paper_leaves_the_others():
    results = list(Pipeline.load("lead", extractor=Counting(fail={"2": ValueError("no")})).summarize(papers(5)))
    assert [isinstance(each, Failure) for each in results] == [False, False, True, False, False]
    assert results[2].paper_id == "2" and "Counting" in results[2].message


def test_a_lack_of_memory_retries_smaller_batches():
    pipeline = Pipeline.load("lead", extractor=Counting(fail={"large batch": MemoryError()}))
    assert [each.paper_id for each in pipeline.summarize(papers(8)) if isinstance(each, Summary)] == list("01234567")

    def double(batch):
        if len(batch) > 1:
            raise RuntimeError("CUDA out of memory")
        return [2 * batch[0]]

    assert map_batches(double, [1, 3, 2], size=8, length=int) == [2, 6, 4]


def test_a_plugin_that_returns_the_wrong_shape_is_named():
    class Wrong(Extractor):
        def extract(self, papers, request):
            return [[1, 2]]

    with pytest.raises(PluginError, match="'Wrong' must return one Extract"):
        list(Pipeline.load("lead", extractor=Wrong()).summarize(papers(1)))


def test_threads_share_one_loaded_pipeline_that_prints_nothing(capfd):
    extractor = Counting()
    pipeline = Pipeline.load("lead", extractor=extractor)
    with ThreadPoolExecutor(4) as threads:
        results = list(threads.map(lambda paper: next(pipeline.summarize(paper)), papers(20)))
    assert results == list(pipeline.summarize(papers(20)))
    assert extractor.loads == 1 and capfd.readouterr() == ("", "")


def cached(folder, extractor, **options):
    return Pipeline.load("lead", extractor=extractor, options=options, cache=True, runtime=Runtime(cache_dir=folder))


def test_the_cache_key_covers_input_version_options_and_weights(tmp_path):
    weights = tmp_path / "weights.bin"
    weights.write_text("old")

    def computed(paper=None, version="1", **options):
        extractor = Counting({"weights": weights})
        extractor.version = version
        list(cached(tmp_path, extractor, **options).summarize(paper or papers(1)))
        return bool(extractor.seen)

    assert computed() and not computed()
    assert (
        computed(paper_of("Other text.", paper_id="0")) and computed(version="2") and computed(**{"generator.words": 9})
    )
    weights.write_text("newer")
    assert computed() and not computed()


def test_a_killed_run_resumes_to_the_same_result(tmp_path):
    with pytest.raises(KeyboardInterrupt):
        list(cached(tmp_path, Counting(fail={"10": KeyboardInterrupt()})).summarize(papers(16)))
    second, third = Counting(), Counting()
    runs = [list(cached(tmp_path, extractor).summarize(papers(16))) for extractor in (second, third)]
    assert runs[0] == runs[1] == list(Pipeline.load("lead", extractor=Counting()).summarize(papers(16)))
    assert (len(second.seen), third.seen, third.loads) == (8, [], 0)


def test_a_damaged_cache_costs_only_time(tmp_path):
    def computed():
        extractor = Counting()
        assert list(cached(tmp_path, extractor).summarize(papers(1))) == expected
        return bool(extractor.seen)

    expected = list(cached(tmp_path, Counting()).summarize(papers(1)))
    (path,) = tmp_path.glob("*.sqlite")
    path.write_bytes(path.read_bytes().replace(b"Elms", b"Oaks"))
    assert computed() and not computed()
    path.write_text("not a database " * 99)
    assert computed() and not computed()


def test_a_class_defined_anew_or_on_a_changed_base_is_not_served_old_results():
    def fingerprint(base, own):
        code = (
            f"class Base(Extractor):\n def extract(self, p, r): return {base}\nclass Mine(Base):\n def "
            f"load(self): {own}"
        )
        exec(code, cell := {"Extractor": Extractor, "__name__": "notebook"})
        return cell["Mine"]().fingerprint()

    assert fingerprint(1, "f()") == fingerprint(1, "f()")
    assert len({fingerprint(1, "f()"), fingerprint(2, "f()"), fingerprint(1, "g()")}) == 3


def test_a_damaged_conversion_is_made_again(tmp_path):
    def make(folder):
        (folder / "model.bin").write_bytes(b"weights")

    path = Runtime(cache_dir=tmp_path).derived_folder("key", make) / "model.bin"
    path.write_bytes(b"weighty")
    assert (Runtime(cache_dir=tmp_path).derived_folder("key", make) / "model.bin").read_bytes() == b"weights"
