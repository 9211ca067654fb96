"""What a model is shown and what it is taught, for each example and view."""

import random
import re
from collections.abc import Iterator, Sequence

from pydantic import Field

from toolkit import core
from toolkit.core import Example, Paper, clean, split_sentences

_CHATTER = re.compile(
    r"\b(?:I|[Mm]y|me)\b(?![.)-])(?<!\(I)|[Rr]ebuttal|\b(?:EDIT|Edit|UPDATE|Update) ?:|[Aa]uthors?['’]?s? response"
    r"|https?://|www\.|github"
)


class AbstractOptions(core.Options):
    show_own_abstract: float = Field(0.25, ge=0, le=1, description="how often, when the target is cut from it")
    show_abstract: float = Field(0.9, ge=0, le=1, description="how often, for any other target")


def training_references(example: Example, view: str) -> list[str]:
    """The references without review chatter, links and list marks, none of which a model should learn to write."""
    texts = []
    for reference in example.references.get(view, ()):
        lines = (re.sub(r"^\s*(?:[-*•#]+|\(?\d[.)]) ", "", line) for line in reference.splitlines())
        sentences = [each for line in lines for each in split_sentences(clean(line)) if not _CHATTER.search(each)]
        texts.append(" ".join(sentences))
    return list(filter(None, texts))


def training_papers(
    example: Example, views: Sequence[str], options: AbstractOptions, seed: int
) -> Iterator[tuple[Paper, tuple[str, ...]]]:
    """The paper with its abstract, without it, or both, each with the views to learn from it.

    A model that always sees the abstract which its target is cut from learns only to copy.
    """
    paper = example.paper
    abstract = example.hidden_abstract or paper.abstract
    draw = random.Random(f"{seed}:{paper.paper_id}").random()
    groups: dict[bool, list[str]] = {}
    for view in views:
        if references := example.references.get(view):
            cut_from_it = any(sentence in abstract for sentence in split_sentences(references[0]) if len(sentence) > 30)
            shown = draw < options.show_own_abstract if cut_from_it else draw < options.show_abstract
            groups.setdefault(bool(abstract) and shown, []).append(view)
    for shown, group in groups.items():
        if shown:
            yield paper if paper.abstract else paper.with_abstract(abstract), tuple(group)
        elif (hidden := paper.without_abstract() if paper.abstract else paper).sentences:
            yield hidden, tuple(group)
