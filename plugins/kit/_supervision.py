"""What a model is shown and what it is taught, for each example and view."""

import random
import re
from collections.abc import Iterator, Sequence

from pydantic import Field

from toolkit import core
from toolkit.core import Example, Paper, clean, split_sentences

_CHATTER = re.compile(
    r"(?<![Pp]hase )(?<![Tt]ype )(?<![Ss]tage )(?<![Cc]lass )\b(?:I|[Mm]y|me)\b(?![.)/-])(?<!\(I)"
    r"|[Rr]ebuttal|\b(?:EDIT|Edit|UPDATE|Update) ?:|[Aa]uthors?['’]?s? response"
    r"|https?://|www\.|github"
)


class AbstractOptions(core.Options):
    """How often `training_papers` shows a paper with its abstract."""

    show_own_abstract: float = Field(0.25, ge=0, le=1, description="how often, when the target is cut from it")
    show_abstract: float = Field(0.9, ge=0, le=1, description="how often, for any other target")
    also_hidden: float = Field(0, ge=0, le=1, description="how often a paper shown with its own is also shown without")


def training_references(example: Example, view: str) -> list[str]:
    """What to teach for a view: the example's targets if it has them, and else its references.

    Reviews lose their chatter, links and list marks, none of which a model should learn to write.
    """
    texts = example.targets.get(view, example.references.get(view, ()))
    return list(filter(None, texts if view in example.from_abstract else map(_without_chatter, texts)))


def _without_chatter(review: str) -> str:
    lines = (re.sub(r"^\s*(?:[-*•#]+|\(?\d[.)]) ", "", line) for line in review.splitlines())
    return " ".join(each for line in lines for each in split_sentences(clean(line)) if not _CHATTER.search(each))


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
        if example.targets.get(view, example.references.get(view)):
            cut = view in example.from_abstract
            shown = bool(abstract) and draw < (options.show_own_abstract if cut else options.show_abstract)
            groups.setdefault(shown, []).append(view)
            if cut and shown and draw < options.show_own_abstract * options.also_hidden:
                groups.setdefault(False, []).append(view)
    for shown, group in groups.items():
        if shown:
            yield paper if paper.abstract else paper.with_abstract(abstract), tuple(group)
        elif (hidden := paper.without_abstract() if paper.abstract else paper).sentences:
            yield hidden, tuple(group)
