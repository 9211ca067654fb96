"""The ranker's forward pass in NumPy, since importing torch and torch-geometric takes longer than a paper does."""

import math
from collections.abc import Mapping

import numpy as np

from .inputs import Inputs

HEADS = 4
_ERF = (1.061405429, -1.453152027, 1.421413741, -0.284496736, 0.254829592, 0)

Weights = Mapping[str, np.ndarray]


def log_chances(weights: Weights, inputs: Inputs) -> np.ndarray:
    """(sentences, views). Each view's column is a distribution."""
    states = _linear(weights, "place", inputs.x)
    if "meaning.0.weight" in weights:
        states += _linear(weights, "meaning.0", inputs.embedding.astype(np.float32))
    if inputs.bags:
        states[inputs.is_sentence] += _linear(weights, "wording", np.tanh(inputs.bags.pooled(weights["words.weight"])))
    for layer in range(layer_count(weights, "mixers")):
        if f"attention.{layer}.att" in weights:
            states = states + _attend(weights, f"attention.{layer}", _norm(weights, f"norms.{layer}", states), inputs)
        inner = _linear(weights, f"mixers.{layer}.1", _norm(weights, f"mixers.{layer}.0", states))
        states = states + _linear(weights, f"mixers.{layer}.3", _gelu(inner))
    scores = _linear(weights, "score", states)[inputs.is_sentence]
    return scores - np.logaddexp.reduce(scores, axis=0)


def layer_count(weights: Weights, kind: str) -> int:
    return len({name.split(".")[1] for name in weights if name.startswith(f"{kind}.")})


def _linear(weights: Weights, name: str, rows: np.ndarray) -> np.ndarray:
    return rows @ weights[f"{name}.weight"].T + weights.get(f"{name}.bias", 0)


def _norm(weights: Weights, name: str, rows: np.ndarray) -> np.ndarray:
    standard = (rows - rows.mean(axis=1, keepdims=True)) / np.sqrt(rows.var(axis=1, keepdims=True) + 1e-5)
    return standard * weights[f"{name}.weight"] + weights[f"{name}.bias"]


def _gelu(rows: np.ndarray) -> np.ndarray:
    """With Abramowitz and Stegun's formula 7.1.26 for erf, which NumPy lacks. Its error is under 2e-7."""
    step = 1 / (1 + 0.3275911 / math.sqrt(2) * np.abs(rows))
    series = np.polyval(np.array(_ERF, np.float32), step)
    return rows * (1 + np.sign(rows) * (1 - series * np.exp(-(rows**2) / 2))) / 2


def _attend(weights: Weights, name: str, states: np.ndarray, inputs: Inputs) -> np.ndarray:
    """GATv2: each node takes a softmax over the edges that lead to it."""
    source, target = inputs.edge_index
    messages = _linear(weights, f"{name}.lin_l", states)[source]  # (edges, hidden)
    mixed = messages + _linear(weights, f"{name}.lin_r", states)[target]
    mixed = mixed + _linear(weights, f"{name}.lin_edge", inputs.edge_attr)
    logits = (np.maximum(mixed, 0.2 * mixed).reshape(len(source), HEADS, -1) * weights[f"{name}.att"]).sum(axis=2)
    order = np.argsort(target, kind="stable")
    starts = np.searchsorted(target[order], np.arange(len(states)))  # every node has an edge that leads to it
    shares = np.exp(logits - np.maximum.reduceat(logits[order], starts)[target])
    shares = (shares / np.add.reduceat(shares[order], starts)[target]).repeat(states.shape[1] // HEADS, axis=1)
    return np.add.reduceat((shares * messages)[order], starts) + weights[f"{name}.bias"]
