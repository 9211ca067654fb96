"""An outside objective: of a few sampled summaries, the model should prefer those that are closer to the target.

toolkit train --registry examples/registry.toml --pipeline ranked --dataset mup --data train.jsonl --output runs/a
"""

from collections.abc import Sequence
from dataclasses import replace

import torch
from rouge_score_rs import RougeScorer

from toolkit.core import Objective, ObjectiveOptions, TargetModel, TrainingPair

ROUGE = RougeScorer(["rouge1"], use_stemmer=True)


class RankingLoss(Objective):
    class Options(ObjectiveOptions):
        samples: int = 3
        margin: float = 0.01

    options: Options

    def loss(self, model: TargetModel, pairs: Sequence[TrainingPair]) -> torch.Tensor:
        sampled = list(zip(pairs, model.sample(pairs, self.options.samples), strict=True))
        candidates = [replace(pair, target=text) for pair, texts in sampled for text in texts]
        costs = model.score(candidates).cross_entropy().view(len(pairs), -1)  # (pairs, samples)
        quality = costs.new_tensor(
            [[ROUGE.score(pair.target, text)["rouge1"].fmeasure for text in texts] for pair, texts in sampled]
        )
        better = quality[:, :, None] > quality[:, None, :]
        excess = (costs[:, :, None] - costs[:, None, :] + self.options.margin).relu()
        return (excess * better).sum() / len(pairs)
