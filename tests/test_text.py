"""Cleaning, sentences and roles."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import paper_of, texts

from toolkit.core import Paper, RawSection, clean, split_sentences, split_view


@pytest.mark.parametrize(
    ("raw", "expected"),
    [
        ("The \ufb01eld grew.", "The field grew."),
        ("Models are large [3, 12-14] and slow [7].", "Models are large and slow."),
        ("It works (Li et al., 2020; van Dam and Roy, 2019a).", "It works."),
        ("Li and Roy (2020) found it.", "Li and Roy found it."),
        ("[14] showed it, as in [2].", "Prior work showed it, as in prior work."),
        ("It was seen in Brazil 2, 3 . Then, it spread.", "It was seen in Brazil. Then, it spread."),
        ("Scores lie in [0, 1] or the range [1, 5].", "Scores lie in [0, 1] or the range [1, 5]."),
        ("We sampled once (in March 2020).", "We sampled once (in March 2020)."),
        ("It reaches 117 . 8 points.", "It reaches 117.8 points."),
        (r"With \(\alpha_{i} \leq 1\) it costs $5 and $6.", "With α_i ≤ 1 it costs $5 and $6."),
        ("A _new_ and **bold** use of snake_case_names.", "A new and bold use of snake_case_names."),
        ("Value iteration ( VI ) is old [ 9 , 28 ] , and slow .", "Value iteration (VI) is old, and slow."),
        ("Red \x1b[31mtext\u202e.", "Red text."),
    ],
)
def test_cleaning(raw, expected):
    assert clean(raw) == expected


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("Li et al. [2020] use Eq. 3 in Fig. 2. It works.", 2),
        ("See Figs. 2 and 3, Tab. 4 and Sec. 5, resp. for more. Done.", 2),
        ("J. Smith grew E. coli (e.g. Strain B). See Appendix C. Results follow.", 3),
        ('An unclosed "quote starts. It must not swallow this. Nor this.', 3),
    ],
)
def test_sentence_boundaries(text, count):
    assert len(split_sentences(text)) == len(paper_of(text).sentences) == count


@pytest.mark.parametrize("unit", [".. " + "[123] " * 10, "(", "[1,", "_a ", "\\(", "$a ", "A. ", "(Li, 2020; "])
def test_input_that_makes_patterns_backtrack_is_read(unit):
    assert texts(paper_of("It starts well.", unit * 3000))[0] == "It starts well."


def test_only_prose_is_kept_and_a_sentence_cut_by_a_float_is_joined():
    paper = paper_of(
        "**Setup.** We train the model on all of the",
        "Figure 1: The model at work.",
        "| a | b |",
        "∗ Corresponding author.",
        "\\begin{table}",
        "cells that look like text",
        "\\end{table}",
        "data that we have. Table 2 shows the result.",
        "\\[x = y^2\\] (1)",
        "85",
    )
    assert texts(paper) == ["We train the model on all of the data that we have.", "Table 2 shows the result."]


def test_a_subsection_takes_its_parents_role_and_references_are_dropped():
    headings = ["", "1 Introduction", "2 Related Work", "2.1 Graphs", "3 Ours", "4 Results", "Datasets", "5.1 Methods"]
    sections = [RawSection(each, "Some text is here.") for each in [*headings, "References", "A Proofs"]]
    sections[2] = RawSection("2 Related Work", "")
    roles = [section.role for section in Paper.build(sections=sections).sections]
    assert roles == "other introduction background background other results results method appendix".split()


def test_an_opening_that_repeats_the_abstract_counts_once():
    abstract = "We study tides in small bays. They rise twice a day."
    assert texts(paper_of(abstract, "Bays differ.", abstract=abstract)) == [*split_sentences(abstract), "Bays differ."]


def test_hiding_the_abstract_also_hides_its_noisy_repeats_anywhere():
    sections = [RawSection(str(n), "Bays differ.") for n in "ABC"]
    sections.append(RawSection("D", "We study the tides of small bays along the western c0ast."))
    paper = Paper.build(abstract="We study the tides of small bays along the western coast.", sections=sections)
    assert texts(paper.without_abstract()) == ["Bays differ."] * 3


PIECES = st.sampled_from([*" .,;[]()\\$_*{}\n", "et al.", "Fig.", "2020", "12", "We", "use it", "\\(", "é", "\ud800"])


@given(st.lists(PIECES).map("".join) | st.text())
def test_splitting_loses_no_character_and_papers_survive_storage(text):
    plain = clean(text)
    assert "".join(split_sentences(plain)).replace(" ", "") == plain.replace(" ", "")
    paper = paper_of(text, abstract=text)
    assert Paper.from_dict(paper.to_dict()) == paper
    assert [sentence.index for sentence in paper.sentences] == list(range(len(paper.sentences)))


def test_a_line_break_ends_a_sentence_of_a_view():
    text = "Tides rose by 4 cm\nBays differ. Rivers do not.\n\n"
    assert split_view(text) == ["Tides rose by 4 cm", "Bays differ.", "Rivers do not."]
