"""What a generator reads of an extract, and which tokens it may write."""

import pytest
from samples import paper_of
from tokenizers import Tokenizer
from tokenizers.models import BPE

from toolkit.core import Example, Extract, Registry, TrainingPair, TrainingRequest
from toolkit.plugins.kit._sources import SourceBuilder, SourceOptions
from toolkit.plugins.kit._vocabulary import Shortlist

NAMES = ["Tides", "Winds", "Rains", "Snows", "Fogs", "Dews"]
PAPER = paper_of(*(f"{name} come and go." for name in NAMES))


@pytest.mark.parametrize("scale", [0.01, 1, 100])
@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, NAMES),
        ({"source_words": {"context": 9}}, ["Winds", "Snows"]),
        ({"source_words": {"context": 9}, "source_sentences": {"context": 3}}, ["Tides", "Winds", "Snows"]),
        ({"source_spread": {"context": 1}}, ["Tides", "Winds", "Snows"]),
        ({"source_spread": {"context": 0.01}, "source_sentences": {"context": 2}}, ["Winds", "Snows"]),
        ({"source_words": {"summary": 4}, "source_spread": {"summary": 0.01}}, NAMES),
    ],
)
def test_the_limits_of_a_source(tiny_bart, options, expected, scale):
    tokenizer = Tokenizer.from_file(f"{tiny_bart}/tokenizer.json")
    builder = SourceBuilder(tokenizer, SourceOptions(title=False, **options), lambda _, source: source)
    extract = Extract(PAPER, {"context": [scale * each for each in (8, 10, 1, 9, 0, 2)]})
    assert builder.text(extract, "context").split()[::4] == expected


def test_a_context_with_one_good_sentence_is_filled_from_the_body_and_not_with_the_abstracts_method(tiny_bart):
    paper = paper_of("Tides come and go.", "Winds come and go.", abstract="Floods close streets. We logged buses.")
    options = SourceOptions(title=False, source_spread={"context": 0.1}, source_sentences={"context": 2})
    builder = SourceBuilder(Tokenizer.from_file(f"{tiny_bart}/tokenizer.json"), options, lambda _, source: source)
    extract = Extract(paper, {"context": [9, 5, 0, 4]})
    assert builder.text(extract, "context") == "Floods close streets. Winds come and go."


@pytest.mark.parametrize(
    ("body", "kept"),
    [
        ("False alarms were cut by buses.", False),
        ("Buses cut false alarms by 40%.", True),
        ("Buses need no new hardware or sensors.", True),
    ],
)
def test_a_sentence_of_the_body_that_only_echoes_the_abstract_gives_way(tiny_bart, body, kept):
    abstract, spare = "Buses cut false alarms. False alarms fell with buses.", "Radar missed half the floods."
    options = SourceOptions(
        title=False, source_overlap=0.6, source_words={"context": 4}, source_sentences={"context": 3}
    )
    builder = SourceBuilder(Tokenizer.from_file(f"{tiny_bart}/tokenizer.json"), options, lambda _, source: source)
    extract = Extract(paper_of(body, spare, abstract=abstract), {"context": [3, 2, 4, 1]})
    assert builder.text(extract, "context") == f"{abstract} {body if kept else spare}"


def shortlist_of(*tokens):
    words = [*(f"common{number}" for number in range(5000)), *tokens]
    return Shortlist(Tokenizer(BPE({word: number for number, word in enumerate(words)}, [])))


def test_a_shortlist_allows_the_forms_of_its_own_source_alone():
    shortlist = shortlist_of("Ġtide", "Tides", "Ġglacier")
    assert shortlist.allows(["Ġtide"], ["common7", "Tides"]) and not shortlist.allows(["Ġtide"], ["Ġglacier"])


def test_a_shortlist_allows_the_pieces_of_a_word_that_opens_the_text():
    shortlist = shortlist_of("ĠRye", "ĠOat", *"Rye")
    assert shortlist.allows(["ĠRye"], list("Rye")) and not shortlist.allows(["ĠOat"], list("Rye"))


def test_an_edit_is_taught_in_the_tokens_of_its_source(tiny_bart):
    options = {"model": tiny_bart, "checkpoint": None, "edited": ["context"]}
    generator = Registry().create("generator", "cc", options)
    generator.start_training(TrainingRequest(views=("context", "summary"), seed=0))
    example, text = Example(paper=PAPER), "photographs of a glacier"
    pairs = [TrainingPair(example=example, view=view, source=text, target=text) for view in ("context", "summary")]
    edited, other = generator.score(pairs).mask.sum(1).tolist()
    assert edited == generator.sources.count(text) + 2 < other
