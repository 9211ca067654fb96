"""The results of filled-in study sheets, with the raters' agreement."""

import json
import re
import string
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

from .._base.errors import Failure, InputError, describe
from .._base.files import check_format
from .._data.source import Source
from .statistics import fleiss_kappa
from .study_sheets import QUESTIONS, SCALES
from .tables import aligned, number


def analyze_study(folder: Path, sheets: Sequence[Path] = ()) -> dict[str, Any]:
    """`sheets` are by default those in the study's own folder. Rows left blank are counted and left out."""
    try:
        key = json.loads((folder / "key.json").read_bytes())
        check_format(key, "toolkit-study", 1)
    except (OSError, ValueError, AttributeError, InputError) as error:
        raise InputError(f"{folder}: not a folder that `toolkit study sheets` wrote ({describe(error)}).") from error
    kind, items = key["kind"], key["items"]
    answers = _read_answers(sheets or sorted((folder / "sheets").glob("*.[cC][sS][vV]")), kind, items)
    if not answers:
        raise InputError(f"{folder}: no sheet has an answer yet.")
    values: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    ratings: dict[str, dict[object, list[str]]] = defaultdict(lambda: defaultdict(list))
    for item, answer in answers.items():
        systems = items[item]["systems"]
        for question, label in answer.items():
            ratings[question][items[item]["paper_id"], *sorted(systems)].append(label)
        for system in systems:
            if kind == "usefulness":
                values[system]["preferred_percent"].append(100 * (answer["preferred"] == system))
            elif kind == "best-worst":
                values[system]["best_minus_worst"].append((answer["best"] == system) - (answer["worst"] == system))
            else:
                for scale in SCALES:
                    values[system][scale].append(int(answer[scale]))
                values[system]["summary_style_percent"].append(100 * (answer["style"] == "summary"))
    return {
        "kind": kind,
        "raters": len({items[item]["rater"] for item in answers}),
        "answered": len(answers),
        "unanswered": len(items) - len(answers),
        "systems": {name: {measure: fmean(each) for measure, each in values[name].items()} for name in sorted(values)},
        "fleiss_kappa": {question: fleiss_kappa(list(by_item.values())) for question, by_item in ratings.items()},
    }


def _read_answers(sheets: Sequence[Path], kind: str, items: dict[str, Any]) -> dict[str, dict[str, str]]:
    answers: dict[str, dict[str, str]] = {}
    for sheet in sheets:
        try:
            rows = list(Source(sheet).rows(["item", *QUESTIONS[kind]]))
        except InputError as error:
            raise InputError(f"{sheet}: {error}") from error
        for place, row in rows:
            if isinstance(row, Failure):
                raise InputError(str(row))
            if not any(row[question] for question in QUESTIONS[kind]):
                continue
            if (item := row["item"].lower()) not in items or item in answers:
                raise InputError(f"{place}: the item '{item}' is {'answered twice' if item in answers else 'unknown'}.")
            answers[item] = {
                question: _label(place, row, question, items[item]["systems"]) for question in QUESTIONS[kind]
            }
            if kind == "best-worst" and answers[item]["best"] == answers[item]["worst"]:
                raise InputError(f"{place}: best and worst are the same letter.")
    return answers


def _label(place: str, row: dict[str, str], question: str, systems: list[str]) -> str:
    allowed = dict(zip(string.ascii_uppercase, systems, strict=False))
    if question in (*SCALES, "style"):
        allowed = {each.upper(): each for each in ("12345" if question in SCALES else ("summary", "review"))}
    answer = re.sub(r"[.,]0+$", "", row[question]).upper()
    if answer not in allowed:
        raise InputError(f"{place}: {question} is '{row[question]}', and must be one of {', '.join(allowed)}.")
    return allowed[answer]


def study_text(result: dict[str, Any]) -> str:
    measures = list(next(iter(result["systems"].values())))
    rows = [["system", *measures], *([name, *map(number, row.values())] for name, row in result["systems"].items())]
    kappas = ", ".join(f"{question} {number(value)}" for question, value in result["fleiss_kappa"].items())
    counts = f"{result['raters']} raters, {result['answered']} rows answered, {result['unanswered']} not."
    return f"{aligned(rows)}\nFleiss' kappa: {kappas}\n{counts}"
