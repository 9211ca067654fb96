"""Pair a prediction's views with their references, and name the values of several views."""

from collections.abc import Mapping, Sequence

from toolkit.core import InputError, Measures, Prediction, Request


def written(prediction: Prediction, view: str) -> str:
    if view not in prediction.summaries:
        has = ", ".join(prediction.summaries) or "none"
        paper_id = prediction.example.paper.paper_id
        raise InputError(f"the paper '{paper_id}' has no summary for the view '{view}' (it has: {has}). Check --view.")
    return prediction.summaries[view]


def view_pairs(prediction: Prediction, request: Request) -> dict[str, tuple[str, Sequence[str]]]:
    """(text, references) for each of the requested views that the example has references for."""
    references = prediction.example.references
    return {
        view: (written(prediction, view), references[view])
        for view in request.views
        if any(reference.strip() for reference in references.get(view, ()))
    }


def across_views(
    by_view: Mapping[str, tuple[Mapping[str, float], float]], request: Request, notes: tuple[str, ...] = ()
) -> Measures:
    """From (values, weight) by view: each value's mean over the views and, with several views, VIEW_NAME too."""
    values: dict[str, float] = {}
    weights: dict[str, float] = {}
    total = sum(weight for _, weight in by_view.values())
    for own, weight in by_view.values():
        for name, value in own.items():
            values[name], weights[name] = values.get(name, 0) + value * weight / total, total
    for view, (own, weight) in by_view.items() if len(request.views) > 1 else ():
        for name, value in own.items():
            values[f"{view}_{name}"], weights[f"{view}_{name}"] = value, weight
    return Measures(values, weights, notes)
