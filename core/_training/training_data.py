"""The examples of a training run and the items made of them, on disk once they are many."""

import hashlib
import itertools
import logging
import os
import pickle
import random
import tempfile
import weakref
from collections.abc import Sequence
from dataclasses import fields
from pathlib import Path
from typing import IO, Any

from .._base.batching import batched, progress
from .._base.cache import cache_key
from .._base.errors import InputError
from .._data.example import Example
from .._models.checkpoint import paper_mark
from .._pipeline.datasets import Data, load_examples, place_of
from .._plugin.interfaces import Dataset
from .._plugin.trainable import Trainable, TrainingRequest

log = logging.getLogger("toolkit")

_IN_MEMORY = 5000


class Spool:
    """A list whose later entries lie in a nameless temporary file. It unpickles only what it wrote itself."""

    def __init__(self) -> None:
        self._first: list[Any] = []
        self._offsets: list[int] = []
        self._file: IO[bytes] | None = None

    def append(self, item: Any) -> None:
        if len(self._first) < _IN_MEMORY:
            self._first.append(item)
            return
        if self._file is None:
            self._file = tempfile.TemporaryFile()  # noqa: SIM115
            weakref.finalize(self, self._file.close)
        self._offsets.append(self._file.seek(0, os.SEEK_END))
        pickle.dump(item, self._file)

    def __len__(self) -> int:
        return len(self._first) + len(self._offsets)

    def __getitem__(self, index: int) -> Any:
        if self._file is None or index < len(self._first):
            return self._first[index]
        self._file.seek(self._offsets[index - len(self._first)])
        return pickle.load(self._file)


class TrainingData:
    """`views` are those that the training examples have references for, and `fields` those that any of them fills."""

    def __init__(
        self, dataset: Dataset, data: Sequence[Data], validation: Sequence[Data], *, limit: int | None, holdout: float
    ) -> None:
        self._examples = Spool()
        self._digest = hashlib.sha256()
        self._origins: set[str] = set()
        self._facts: list[tuple[str, tuple[str, ...]]] = []  # each example's paper id and views
        self._marks: list[str] = []
        self.fields: set[str] = set()
        self._train, self._held_out = (self._read(dataset, paths, limit) for paths in (data, validation))
        ids = {self._facts[index][0] for index in self._train}
        if both := sorted(ids & {self._facts[index][0] for index in self._held_out}):
            raise InputError(f"{len(both)} papers, such as '{both[0]}', are in both the training and validation data.")
        if not self._held_out:
            if len(ids) < 2:
                raise InputError("training needs at least two papers, one of them for validation.")
            aside = set(sorted(ids, key=cache_key)[: max(1, round(holdout * len(ids)))])
            self._held_out = [index for index in self._train if self._facts[index][0] in aside]
            self._train = [index for index in self._train if self._facts[index][0] not in aside]
        self.views = tuple(dict.fromkeys(view for index in self._train for view in self._facts[index][1]))
        self.description = {
            "files": ["/".join(Path(place_of(each, "in memory")).parts[-2:]) for each in data],
            "examples": len(self._train),
            "validation_examples": len(self._held_out),
            "origins": sorted(self._origins - {""}),
            "digest": self._digest.hexdigest()[:32],
        }

    def _read(self, dataset: Dataset, paths: Sequence[Data], limit: int | None) -> list[int]:
        start = len(self._examples)
        for path in paths:
            for each in itertools.islice(load_examples(dataset, path), limit):
                self._examples.append(each)
                self._facts.append(
                    (each.paper.paper_id, tuple(view for view, texts in each.references.items() if texts))
                )
                self._marks.append(paper_mark(each.paper))
                self._origins.add(each.origin)
                self.fields.update(field.name for field in fields(each) if getattr(each, field.name))
                content = (each.paper.digest(), each.references, each.labels, each.inbound, each.outbound)
                self._digest.update(cache_key(content).encode())
                if len(self._examples) % 20_000 == 0:
                    log.info("%d examples read.", len(self._examples))
        return list(range(start, len(self._examples)))

    @property
    def marks(self) -> list[str]:
        """Of the papers that are trained on."""
        return sorted({self._marks[index] for index in self._train})

    def held_out(self, most: int) -> list[Example]:
        return [self._examples[index] for index in sorted(_sample(self._held_out, most))]

    def items(self, plugin: Trainable, request: TrainingRequest, most_checks: int) -> tuple[Spool, list[Any]]:
        """The items to train on, and a sample of those to validate on."""
        log.info("Preparing %d examples, and %d for validation.", len(self._train), len(self._held_out))
        items, checks = Spool(), Spool()
        for indices, spool in ((self._train, items), (sorted(_sample(self._held_out, 4 * most_checks)), checks)):
            for batch in batched(progress(indices, "Preparing"), 8):
                for item in plugin.training_items([self._examples[index] for index in batch], request):
                    spool.append(item)
            if not spool:
                which = "validation" if items else "training"
                raise InputError(
                    f"the {which} data holds nothing that '{plugin.name}' can learn from. Check --dataset."
                )
        return items, [checks[index] for index in _sample(range(len(checks)), most_checks)]


def _sample(indices: Sequence[int], most: int) -> list[int]:
    return random.Random(0).sample(indices, min(len(indices), most))
