"""The named steps that mend a model's text, and the targets that make them needless."""

import pytest
from samples import paper_of

from toolkit.core import Candidate, Draft, Extract, Registry, Request
from toolkit.plugins.kit._grounding import edited_target, grounded_target

PAPER = paper_of("Tides rise.", "We found a rule.", "The rule is simple.")
REQUEST = Request(views=("contribution", "context"))


@pytest.mark.parametrize(
    ("step", "options", "text", "expected"),
    [
        ("whole-sentences", {}, "We propose X. It is in Fig.", "We propose X."),
        ("no-repeats", {}, "We propose rules. We propose rules. They hold.", "We propose rules. They hold."),
        ("impersonal", {}, "Tides rise. We propose a rule.", "Tides rise."),
        ("third-person", {"views": "context"}, "We test our rule.", "The authors test their rule."),
        ("third-person", {}, "We test our rule.", "We test our rule."),
        ("once", {}, "Tides rise twice daily. The rule holds.", "The rule holds."),
    ],
)
def test_a_step(step, options, text, expected):
    draft = Draft(
        Extract(PAPER, {"context": [1, 2, 3]}, said=("Tides rise twice daily.",)), {"context": [Candidate(text)]}
    )
    (mended,) = Registry().create("refiner", step, options).refine([draft], REQUEST)
    assert mended.candidates["context"][0].text == expected


def test_views_that_are_kept_apart_share_no_sentence():
    extracts = [Extract(PAPER, {"contribution": [0, 1, 3], "context": [2, 2, 2]})]
    for step in ("impersonal", "apart"):
        extracts = Registry().create("refiner", step).prepare(extracts, REQUEST)
    assert [[each.index for each in extracts[0].ranked(view)] for view in REQUEST.views] == [[2, 1], [0]]


def test_a_target_says_only_what_its_source_does_and_opens_alone():
    source = "Tides of bays. However, the new gauge cut the error by 12% (Table 2). Sand is yellow."
    target = grounded_target(["Our gauge lowered the error by 40% in all weathers."], source, "Tides of bays", 40)
    assert target == "The new gauge cut the error by 12%."


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("However, the gauge cut the error (Table 2). Moreover, it is cheap to run.", None),
        ("These are old tables. Results: The gauge cut the error. (2) It is cheap to run.", None),
        ("The gauge cut the error. Section 4 has the proofs. It is cheap to run. And then the", None),
        ("To assess whether the gauge is right.", "The aim was to assess whether the gauge is right."),
        *(
            (each, each)
            for each in (
                "To the best of our knowledge, no gauge is as cheap.",
                "To separate the two tides, gauges were sunk in pairs.",
                "To test whether it floats we sank it.",
            )
        ),
    ],
)
def test_an_edited_target_keeps_all_that_its_source_says(source, expected):
    target = edited_target("Sand is yellow.", f"Tides of bays. {source}", "Tides of bays", reported=False)
    assert target == (expected or "The gauge cut the error. It is cheap to run.")


def test_an_edited_target_takes_a_rewording_unless_it_loses_a_number():
    source = "In our long trial we cut the gauge error by 12%."
    for reference, expected in {
        "The trial cut the gauge error by 12%.": "The trial cut the gauge error by 12%.",
        "The trial cut the gauge error.": "In their long trial they cut the gauge error by 12%.",
    }.items():
        assert edited_target(reference, source, "", reported=True).replace("the authors", "they") == expected
