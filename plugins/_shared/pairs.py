"""The pairs of source and target that a generator is trained on."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from pydantic import Field

from toolkit.core import Example, Extract, Paper, Request, TrainingPair, TrainingRequest

from .supervision import AbstractOptions, training_papers, training_references
from .targets import fit_target, typical_first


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
    assert request.extractor
    kept = example
    if not any("paper" in objective.fields for objective in request.objectives):
        kept = replace(example, paper=Paper(paper_id=example.paper.paper_id, title=example.paper.title))
    pairs = []
    for paper, group in training_papers(example, views, options, request.seed):
        (extract,) = request.extractor.extract([paper], Request(views=tuple(views), training=True))
        if not isinstance(extract, Extract):
            continue
        for view in group:
            source = source_of(extract, view)
            grounds = source if options.grounded else None
            for reference in typical_first(training_references(example, view))[: options.references]:
                if target := fit_target(reference, grounds, budget=options.max_tokens - 2, count=count):
                    pairs.append(TrainingPair(example=kept, view=view, source=source, target=target))
    return pairs
