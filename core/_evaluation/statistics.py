"""How sure a comparison is. Papers are the unit that is resampled, and every draw is seeded."""

from collections.abc import Iterator, Sequence

import numpy as np

RESAMPLES = 10_000
_CHUNK = 200


def _chunks(seed: int) -> Iterator[np.random.Generator]:
    generator = np.random.default_rng(seed)
    return (generator for _ in range(RESAMPLES // _CHUNK))


def bootstrap_means(values: np.ndarray, weights: np.ndarray, seed: int) -> np.ndarray:
    """The weighted mean of each column in each resample: (papers, columns) gives (RESAMPLES, columns).

    The draws depend on the seed and the number of papers alone, so all columns are paired.
    """
    papers, means = len(values), []
    for generator in _chunks(seed):
        draws = generator.integers(papers, size=(_CHUNK, papers)) + papers * np.arange(_CHUNK)[:, None]
        counts = np.bincount(draws.ravel(), minlength=_CHUNK * papers).reshape(_CHUNK, papers).astype(float)
        with np.errstate(invalid="ignore"):
            means.append(counts @ (values * weights) / (counts @ weights))
    return np.concatenate(means)


def interval(samples: np.ndarray) -> tuple[float, float]:
    """The middle 95%."""
    low, high = np.nanpercentile(samples, [2.5, 97.5])
    return round(float(low), 6), round(float(high), 6)


def permutation_p_values(differences: np.ndarray, seed: int) -> np.ndarray:
    """Two-sided paired randomization tests: each paper's weighted difference, (papers, tests), gets a random sign."""
    observed = np.abs(differences.sum(axis=0))
    extreme = np.zeros(differences.shape[1])
    for generator in _chunks(seed):
        signs = generator.choice([-1.0, 1.0], size=(_CHUNK, len(differences)))
        extreme += (np.abs(signs @ differences) >= observed - 1e-9).sum(axis=0)
    return (extreme + 1) / (RESAMPLES + 1)


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's correction, which bounds the chance of any false finding among all the tests."""
    adjusted, highest = [0.0] * len(p_values), 0.0
    for rank, index in enumerate(np.argsort(p_values, kind="stable")):
        highest = max(highest, min(1.0, float(p_values[index]) * (len(p_values) - rank)))
        adjusted[index] = highest
    return adjusted


def fleiss_kappa(ratings: Sequence[Sequence[str]]) -> float | None:
    """Agreement beyond chance, from each item's labels. None if it is undefined: one rater, or one label throughout."""
    items = [item for item in ratings if len(item) > 1]
    labels = sorted({label for item in items for label in item})
    if len(labels) < 2:
        return None
    counts = np.array([[item.count(label) for label in labels] for item in items])
    raters = counts.sum(axis=1)
    observed = ((counts * (counts - 1)).sum(axis=1) / (raters * (raters - 1))).mean()
    chance = ((counts.sum(axis=0) / counts.sum()) ** 2).sum()
    return float((observed - chance) / (1 - chance))
