"""BERTScore (Zhang et al., 2020) without idf or rescaling: each token is matched to its closest in the other text."""

from collections.abc import Sequence
from statistics import fmean
from typing import Literal

import torch
from pydantic import Field

from toolkit import core
from toolkit.core import ConfigError, Measures, Metric, Prediction, Request

from ._views import across_views, view_pairs

_OPTION = "bertscore.model"


class BertScore(Metric):
    class Options(core.Options):
        model: str = "google-bert/bert-base-uncased"
        layer: int = Field(8, gt=0)
        references: Literal["flat", "mean", "best"] = Field("flat", description="as for rouge")

    options: Options
    headline = ("bertscore",)

    def signature(self) -> str:
        weights = self.runtime.model_stamp(self.options.model, option=_OPTION)[:8]
        return super().signature() + f"|weights:{weights}|idf:no|rescale:no"

    def load(self) -> None:
        options = self.options
        config = self.runtime.model_config(options.model, option=_OPTION)
        if options.layer > (layers := config.get("num_hidden_layers", options.layer)):
            raise ConfigError(f"bertscore: '{options.model}' has only {layers} layers. Lower bertscore.layer.")
        self._tokenizer = self.runtime.load_tokenizer(options.model, option=_OPTION)
        self._model = self.runtime.load_model(
            "AutoModel", options.model, option=_OPTION, num_hidden_layers=options.layer
        )
        self.runtime.for_inference(self._model, fine=True)
        reserved = 2 if "roberta" in config.get("model_type", "") else 0  # its positions start at 2
        self._limit = min(self._tokenizer.model_max_length, config.get("max_position_embeddings", 512) - reserved)

    def _embed(self, text: str) -> tuple[torch.Tensor, bool]:
        """Unit vectors, (tokens, hidden), and whether the text was cut. One text at a time leaves no padding."""
        batch = self._tokenizer(text.strip(), truncation=True, max_length=self._limit, return_tensors="pt")
        with torch.inference_mode():
            states = self._model(**batch.to(self._model.device)).last_hidden_state[0].float()
        return torch.nn.functional.normalize(states, dim=1), bool(batch.encodings and batch.encodings[0].overflowing)

    def score(self, predictions: Sequence[Prediction], request: Request) -> list[Measures]:
        results = []
        for prediction in predictions:
            by_view, cut = {}, False
            for view, (text, references) in view_pairs(prediction, request).items():
                embedded = [self._embed(each) for each in (text, *references)]
                cut = cut or any(was_cut for _, was_cut in embedded)
                rows = [_match(embedded[0][0], reference) for reference, _ in embedded[1:]]
                rows = [max(rows, key=lambda row: row["bertscore"])] if self.options.references == "best" else rows
                values = {name: 100 * fmean(row[name] for row in rows) for name in rows[0]}
                by_view[view] = (values, len(rows) if self.options.references == "flat" else 1)
            results.append(across_views(by_view, request, (f"a text was cut to {self._limit} tokens",) if cut else ()))
        return results


def _match(text: torch.Tensor, reference: torch.Tensor) -> dict[str, float]:
    """The start and end tokens can be matched to, but are not counted themselves."""
    precision = recall = 0.0
    if len(text) > 2 and len(reference) > 2:
        cosine = text @ reference.T
        precision, recall = cosine[1:-1].amax(dim=1).mean().item(), cosine[:, 1:-1].amax(dim=0).mean().item()
    f1 = 2 * precision * recall / (precision + recall) if precision + recall else 0.0
    return {"bertscore": f1, "bertscore_precision": precision, "bertscore_recall": recall}
