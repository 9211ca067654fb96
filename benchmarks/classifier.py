"""Accuracy and AUC of the contribution classifier on labelled sentences.

usage: python benchmarks/classifier.py LABELS.tsv [CHECKPOINT]
"""

import sys
from pathlib import Path

from sklearn.metrics import accuracy_score, roc_auc_score

from toolkit.core import Registry


def main(data: str, checkpoint: str = "shipped:classifier") -> None:
    registry = Registry()
    labels = [label for each in registry.create("dataset", "labels").examples(Path(data)) for label in each.labels]
    classifier = registry.create("extractor", "classifier", {"checkpoint": checkpoint})
    classifier.load()
    chances = classifier.probabilities([(label.text, label.third) for label in labels])
    truth = [label.contribution for label in labels]
    accuracy = accuracy_score(truth, [chance > 0.5 for chance in chances])
    print(f"{len(labels)} sentences: accuracy {accuracy:.1%}, AUC {roc_auc_score(truth, chances):.3f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
