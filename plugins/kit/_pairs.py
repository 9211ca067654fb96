"""The pairs of source and target that a generator is trained on."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from pydantic import Field, PositiveInt

from toolkit.core import Example, Extract, Paper, Request, TrainingPair, TrainingRequest

from ._grounding import edited_target, grounded_target
from ._supervision import AbstractOptions, training_papers, training_references
from ._targets import fit_target, typical_first


class PairOptions(AbstractOptions):
    """How `training_pairs` makes targets."""

    max_tokens: int = Field(200, ge=8, description="of a summary")
    references: int = Field(1, gt=0, description="how many of a view's references to train on, the most typical first")
    grounded: bool = Field(True, description="do not train on sentences with numbers that the extract lacks")
    target_words: dict[str, PositiveInt] = Field(
        {}, description="by view: teach only what the extract backs, filled up to this length with its own sentences"
    )
    edited: tuple[str, ...] = Field(
        (), description="views for which it learns to edit its whole source, and not to choose"
    )


def training_pairs(
    example: Example,
    request: TrainingRequest,
    options: PairOptions,
    *,
    source_of: Callable[[Extract, str], str],
    count: Callable[[str], int],
    views: Sequence[str],
    scored: Sequence[str] = (),
) -> list[TrainingPair]:
    """The pairs of one example. `source_of` gives what the generator reads of an extract for a view, `count` a text's
    tokens, and `scored` further views that the extracts need scores for.
    """
    pairs = []
    for extract, group in training_extracts(example, request, options, views, scored):
        for view in group:
            source = source_of(extract, view)
            targets = targets_of(example, view, options)
            if view in options.edited and targets:
                title, of_a_review = extract.paper.title, view not in example.from_abstract
                targets = [edited_target(targets[0], source, title, reported=of_a_review)]
            elif view in example.targets and view in options.target_words:
                whole = training_references(example, view)
                targets = [grounded_target(whole, source, extract.paper.title, options.target_words[view])]
            pairs += fitted_pairs(example, request, options, view, source, targets, count)
    return pairs


def training_extracts(
    example: Example,
    request: TrainingRequest,
    options: AbstractOptions,
    views: Sequence[str],
    scored: Sequence[str] = (),
) -> Iterator[tuple[Extract, tuple[str, ...]]]:
    """The extract of each form of the paper that is shown, with the views to learn from it."""
    assert request.extractor
    for paper, group in training_papers(example, views, options, request.seed):
        (extract,) = request.extractor.extract(
            [paper], Request(views=tuple(dict.fromkeys([*views, *scored])), training=True)
        )
        if isinstance(extract, Extract):
            yield extract, group


def targets_of(example: Example, view: str, options: PairOptions) -> list[str]:
    """The texts to teach for a view, as many as the option `references` allows."""
    texts = training_references(example, view)
    return texts[:1] if view in example.targets else typical_first(texts)[: options.references]


def fitted_pairs(
    example: Example,
    request: TrainingRequest,
    options: PairOptions,
    view: str,
    source: str,
    references: Sequence[str],
    count: Callable[[str], int],
) -> list[TrainingPair]:
    """A pair for each reference of which something is left once it is cut to length and to its source's numbers."""
    if not any("paper" in objective.fields for objective in request.objectives):
        example = replace(example, roles={}, paper=Paper(paper_id=example.paper.paper_id, title=example.paper.title))
    grounds = source if options.grounded else None
    targets = (fit_target(each, grounds, budget=options.max_tokens - 2, count=count) for each in references)
    return [TrainingPair(example=example, view=view, source=source, target=target) for target in targets if target]
