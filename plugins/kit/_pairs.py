"""The pairs of source and target that a generator is trained on."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from pydantic import Field

from toolkit.core import Example, Extract, Paper, Request, TrainingPair, TrainingRequest

from ._supervision import AbstractOptions, training_papers, training_references
from ._targets import fit_target, typical_first


class PairOptions(AbstractOptions):
    max_tokens: int = Field(200, ge=8, description="of a summary")
    references: int = Field(1, gt=0, description="how many of a view's references to train on, the most typical first")
    grounded: bool = Field(True, description="do not train on sentences with numbers that the extract lacks")


def training_pairs(
    example: Example,
    request: TrainingRequest,
    options: PairOptions,
    *,
    source_of: Callable[[Extract, str], str],
    count: Callable[[str], int],
    views: Sequence[str],
) -> list[TrainingPair]:
    """`source_of` gives what the generator reads of an extract for a view, and `count` a text's tokens."""
    pairs = []
    for extract, group in training_extracts(example, request, options, views):
        for view in group:
            source = source_of(extract, view)
            pairs += fitted_pairs(example, request, options, view, source, targets_of(example, view, options), count)
    return pairs


def training_extracts(
    example: Example, request: TrainingRequest, options: AbstractOptions, views: Sequence[str]
) -> Iterator[tuple[Extract, tuple[str, ...]]]:
    """The extract of each form of the paper that is shown, with the views to learn from it."""
    assert request.extractor
    for paper, group in training_papers(example, views, options, request.seed):
        (extract,) = request.extractor.extract([paper], Request(views=tuple(views), training=True))
        if isinstance(extract, Extract):
            yield extract, group


def targets_of(example: Example, view: str, options: PairOptions) -> list[str]:
    return typical_first(training_references(example, view))[: options.references]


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
        example = replace(example, paper=Paper(paper_id=example.paper.paper_id, title=example.paper.title))
    grounds = source if options.grounded else None
    targets = (fit_target(each, grounds, budget=options.max_tokens - 2, count=count) for each in references)
    return [TrainingPair(example=example, view=view, source=source, target=target) for target in targets if target]
