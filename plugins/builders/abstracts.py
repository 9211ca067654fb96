"""Give any data set the views `contribution` and `context`, cut from its abstracts."""

import itertools
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from pydantic import Field

from toolkit.core import Builder, BuildReport, BuildRequest

from ._by_roles import RoleSplitter
from ._silver import UNLABELLED, AbstractSplitter, SplitterOptions
from ._splits import Splits, line_of, write_splits


class Abstracts(Builder):
    """Adds references to a data set.

    Without `--splits`, the source stays one split under its own name: train.jsonl.gz gives train.jsonl.
    """

    class Options(SplitterOptions):
        dataset: str = "mup"
        dataset_options: dict[str, str] = Field({}, description="as in dataset_options.abstract=shown")
        roles: str | None = Field(None, description="split by sentence roles, such as shipped:roles, not by classifier")
        limit: int | None = Field(None, gt=0)

    options: Options

    def build(self, request: BuildRequest) -> BuildReport:
        dataset = self.registry.create(
            "dataset", self.options.dataset, self.options.dataset_options, runtime=self.runtime
        )
        dataset.load()
        splits = Splits(request.splits) if request.splits else None
        own_name = request.source.name.partition(".")[0]
        roles = self.options.roles
        splitter = RoleSplitter(roles) if roles else AbstractSplitter(self.options, self.registry, self.runtime)
        dropped: Counter[str] = Counter()

        def examples() -> Iterator[tuple[str, str]]:
            for example in itertools.islice(dataset.examples(request.source), self.options.limit):
                if example.hidden_abstract:
                    example = replace(
                        example, paper=example.paper.with_abstract(example.hidden_abstract), hidden_abstract=""
                    )
                if not (split := splits.of(example.paper) if splits else own_name):
                    dropped["in no split"] += 1
                elif not 0 < len(example.paper.abstract_sentences) < len(example.paper.sentences):
                    dropped["no abstract or no body"] += 1
                elif labelled := splitter.split(example):
                    yield split, line_of(labelled)
                else:
                    dropped[UNLABELLED] += 1

        written = write_splits(request, splits.names if splits else [own_name], examples())
        return BuildReport(written=written, dropped=dropped)
