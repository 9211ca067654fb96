"""The pipeline `reviewer`: its rewording, its search, and its shipped weights."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import paper_of

from toolkit.core import EXAMPLE_PAPER, Extract, Pipeline, Request, ends_sentence, read, split_sentences
from toolkit.plugins._shared.wording.support import repeats
from toolkit.plugins.generators.consensus.phrases import describe
from toolkit.plugins.generators.consensus.pieces import pieces_of
from toolkit.plugins.generators.consensus.search import Search
from toolkit.plugins.generators.consensus.wording import is_fit, wordings

(PAPER,) = read(EXAMPLE_PAPER)


@pytest.fixture(scope="module")
def reviewer():
    return Pipeline.load("reviewer")


def texts_of(sentence):
    return [each.text for each in wordings(sentence)]


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("To address this, we introduce Tide, a map.", "This paper proposes Tide, a map."),
        ("In this work, we investigate tides.", "This paper studies tides."),
        ("We propose Tide and show that it works.", "In this paper, the authors propose Tide and show that it works."),
        ("Moreover, our method maps our sites.", "The proposed method maps the sites."),
        ("Finally, iMap is fast.", "iMap is fast."),
        (
            "Tide can map each street of a city in a minute, making surveys cheap.",
            "Tide can map each street of a city in a minute.",
        ),
    ],
)
def test_a_reviewers_wording(sentence, expected):
    assert expected in texts_of(sentence)


def test_rewording_keeps_conditions_and_grammar():
    assert all(text.startswith("If tides are low") for text in texts_of("If tides are low, we show that maps work."))
    assert not any("proposes" in text for text in texts_of("We present an analysis of tides and show a bound."))
    assert len(texts_of("The map that we drew of the harbour, which took weeks, is exact.")) == 1
    assert not any(map(is_fit, ["As Figure 2 shows, the map is exact.", "Code is available at https://a.example now."]))


def search_of(abstract, favoured):
    paper = paper_of(abstract=abstract)
    pieces = pieces_of(Extract(paper, {"summary": [0] * len(paper.sentences)}), "summary")
    phrases = describe(paper, [piece.wording.text for piece in pieces])
    worth = np.array([[float(phrase in favoured), 0] for phrase in phrases.rows])
    return [piece.sentence.index for piece in Search(pieces, phrases.rows).best(worth, 80, np.ones(len(pieces)))]


def test_the_search_takes_what_reviewers_would_say_and_keeps_it_readable():
    abstract = (
        "We propose a map of the old harbour. Gulls nest on every roof in the town. Drones fly over the quay at noon. "
        "They carry a lidar and two cameras. Drones fly over the long quay at noon too."
    )
    assert search_of(abstract, {"map", "gull"}) == [0, 1]
    assert search_of(abstract, {"map", "drone", "lidar"}) == [0, 2, 3]  # "They" needs the sentence before it
    assert len({2, 4} & set(search_of(abstract, {"map", "drone", "long", "quay"}))) == 1


@pytest.mark.parametrize("paper", [PAPER, PAPER.without_abstract()], ids=["with abstract", "without"])
def test_the_shipped_reviewer_reports_on_the_paper(reviewer, paper):
    (result,) = reviewer.summarize(paper)
    text = result.summaries["summary"]
    assert "Tidemark" in text and " we " not in text.lower()
    assert text.startswith("This paper") or not paper.abstract
    assert 50 < len(text.split()) < 130 and min(each.support for each in result.evidence["summary"]) > 0.7
    sentences = split_sentences(text)
    assert not any(repeats(one, other) for one in sentences for other in sentences if one is not other)


def test_its_perspectives_differ_and_so_do_its_samples(reviewer):
    (result,) = reviewer.summarize(PAPER, perspectives=3)
    plain, long, short = (len(text.split()) for text in result.perspectives)
    assert short < plain < long and all("Tidemark" in text for text in result.perspectives)
    assert any(word in result.perspectives[2] for word in ("%", "showed"))  # it is on the results
    sampler = Pipeline.load("reviewer", options={"generator.temperature": 0.5}).generator
    sampler.load()
    request = Request(views=("summary",), candidates=3)
    (draft,) = sampler.generate(reviewer.extractor.extract([PAPER], request), request)
    assert len({each.text for each in draft.candidates["summary"]}) > 1


@given(
    st.lists(
        st.sampled_from([each.text for each in PAPER.sentences] + ["数据 很 好 的 一 个 图.", "We we we."]), min_size=1
    )
)
def test_any_sentences_give_a_whole_summary(reviewer, sentences):
    (result,) = reviewer.summarize(paper_of("The tide rose.", *sentences))
    assert ends_sentence(result.summaries["summary"])


def test_a_paper_in_another_alphabet_is_quoted_with_a_warning(reviewer):
    sentence = "Мы строим карту берега по снимкам с воздуха."
    (result,) = reviewer.summarize(paper_of(sentence))
    assert result.summaries["summary"] == sentence and any("quoted" in each for each in result.warnings)
