"""A comparison's results as tables: for the terminal, Markdown, LaTeX and CSV."""

import csv
import io
import itertools
import re
from collections.abc import Mapping, Sequence
from typing import Any

from .._base.escaping import cell, latex, markdown, terminal

Results = Mapping[str, Any]
Rows = Sequence[Sequence[str]]

ALPHA = 0.05
_TOKENS = {"prompt": "tokens in", "reply": "tokens out"}


def label(system: Mapping[str, Any]) -> str:
    return f"{system['name']} (upper bound)" if system["kind"] == "upper bound" else str(system["name"])


def number(value: float | None) -> str:
    return "-" if value is None else f"{value:.2f}"


def main_table(results: Results) -> Rows:
    """Intervals are shown for the scores that are tested; `results.json` has them for all."""
    tested = results["statistics"]["tested"]
    tokens = _TOKENS if any(system["tokens"] for system in results["systems"]) else {}
    rows = [["system", *results["columns"], "words", "s/paper", *tokens.values()]]
    for system in results["systems"]:
        brackets = {name: " [{:.2f}, {:.2f}]".format(*system["intervals"][name]) for name in tested}
        cells = [number(system["scores"][name]) + brackets.get(name, "") for name in results["columns"]]
        cells += [f"{system['words']:.0f}", number(system["seconds_per_paper"])]
        rows.append([label(system), *cells, *(str(system["tokens"].get(kind, "-")) for kind in tokens)])
    return rows


def change_table(results: Results) -> Rows:
    """In how many papers each step changed what a system wrote, and how many got a warning. Empty if none did."""
    systems = results["systems"]
    steps = list(dict.fromkeys(name for system in systems for name in system["mended"]))
    rows = [
        [label(s), *(str(s["mended"].get(name, 0)) for name in steps), str(s["warned"]), str(len(s["failures"]))]
        for s in systems
    ]
    header = ["papers changed by", *steps, "warned", "failed"]
    return [header, *rows] if steps or any(s["warned"] or s["failures"] for s in systems) else []


def seed_table(results: Results) -> Rows:
    """Empty unless some systems differ in their seed alone."""
    rows = [
        [
            f"{group['recipe']} ({', '.join(group['systems'])})",
            *(f"{group['mean'][name]:.2f} ± {group['deviation'][name]:.2f}" for name in results["columns"]),
        ]
        for group in results["seeds"]
    ]
    return [["mean ± deviation over seeds", *results["columns"]], *rows] if rows else []


def signatures(results: Results) -> list[tuple[str, str]]:
    systems = [(system["name"], system["signature"]) for system in results["systems"] if system["signature"]]
    return [*results["signatures"].items(), *systems]


def field_table(results: Results) -> Rows:
    """Empty when all papers are of one field."""
    name, fields = results["columns"][0], results["fields"]
    rows = [[f"{name} by field", *(f"{field} ({count})" for field, count in fields.items())]]
    rows += [[label(s), *(number(s["by_field"][field].get(name)) for field in fields)] for s in results["systems"]]
    return rows if len(fields) > 1 else []


def verdicts(results: Results) -> list[str]:
    """Each system against the next one down, on the first score."""
    tests = {frozenset((t["better"], t["worse"])): t for t in results["tests"] if t["score"] == results["columns"][0]}
    lines = []
    for pair in itertools.pairwise(system["name"] for system in results["systems"]):
        if test := tests.get(frozenset(pair)):
            verb = "is better than" if test["p_adjusted"] < ALPHA else "cannot be told from"
            low, high = test["interval"]
            sign = "<=" if test["p"] < 1 / results["statistics"]["resamples"] else "="  # no draw was as extreme
            lines.append(
                f"{pair[0]} {verb} {pair[1]}: {test['difference']:+.2f} [{low:+.2f}, {high:+.2f}] {test['score']}, "
                f"p {sign} {test['p_adjusted']:.3g}."
            )
    return lines


def method(results: Results) -> str:
    sentences = [f"{results['papers']} papers. Brackets are 95% bootstrap intervals over papers."]
    if results["tests"]:
        sentences.append(f"Paired randomization tests, with Holm's correction for {len(results['tests'])}.")
    if any(system["kind"] == "upper bound" for system in results["systems"]):
        sentences.append(
            "The oracle picks sentences greedily by the references: it roughly bounds the ROUGE of quoting, "
            "not of rewriting."
        )
    return " ".join(sentences)


def notes(results: Results) -> list[str]:
    """Each kind of note stands once, with its count for every system that has it."""
    counts: dict[str, dict[str, str]] = {}
    for system in results["systems"]:
        for note in system["notes"]:
            text, _, count = note.rpartition(": ")
            counts.setdefault(text, {})[system["name"]] = count
    lines = []
    for text, by_system in counts.items():
        alike = len(by_system) == len(results["systems"]) and len(set(by_system.values())) == 1
        each = list(by_system.values())[:1] if alike else [f"{name} {count}" for name, count in by_system.items()]
        lines.append(f"{text}: {', '.join(each)}")
    return lines


def aligned(rows: Rows) -> str:
    cells = [[terminal(text) for text in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "".join("  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) + "\n" for row in cells)


def _all_tables(results: Results) -> list[Rows]:
    return [rows for table in (main_table, change_table, seed_table, field_table) if (rows := table(results))]


def as_text(results: Results) -> str:
    lines = "".join(terminal(line) + "\n" for line in [*verdicts(results), method(results)])
    return "\n".join(filter(None, [*map(aligned, _all_tables(results)), lines]))


def scores_text(scores: Mapping[str, Any]) -> str:
    """What `toolkit score` prints."""
    rows = [["papers", str(scores["papers"])], *([name, number(value)] for name, value in scores["scores"].items())]
    return "\n".join([aligned(rows), *map(terminal, scores["signatures"].values())])


def as_markdown(results: Results) -> str:
    def table(rows: Rows) -> str:
        # Brackets and underscores inside words need no escape, and read better without.
        cells = [[re.sub(r"(?<=\w)\\_(?=\w)|\\(\[[-\d., ]+)\\(\])$", _plain, markdown(c)) for c in row] for row in rows]
        lines = [cells[0], ["---", *["---:"] * (len(cells[0]) - 1)], *cells[1:]]
        return "".join(f"| {' | '.join(line)} |\n" for line in lines)

    signed = [f"{name}: {text}" for name, text in signatures(results)]
    remarks = "".join(
        f"- {markdown(line)}\n" for line in [*verdicts(results), method(results), *notes(results), *signed]
    )
    return "\n".join([*map(table, _all_tables(results)), remarks])


def _plain(match: re.Match[str]) -> str:
    return match[0].replace("\\", "")


def as_latex(results: Results) -> str:
    """The best score of each column is bold, and a dagger marks a system that is significantly worse than it."""
    columns, rivals = results["columns"], [each for each in results["systems"] if each["kind"] != "upper bound"]
    worse = {(t["score"], t["better"], t["worse"]) for t in results["tests"] if t["p_adjusted"] < ALPHA}

    def score(system: Mapping[str, Any], name: str) -> str:
        best = (max if results["higher_is_better"][name] else min)(
            rivals or [system], key=lambda each: each["scores"][name]
        )
        text = number(system["scores"][name])
        if system in rivals and text == number(best["scores"][name]):
            return rf"\textbf{{{text}}}"
        return rf"{text}$^\dagger$" if (name, best["name"], system["name"]) in worse else text

    rows = [[latex(label(system)), *(score(system, name) for name in columns)] for system in results["systems"]]
    seeds = [[latex(each).replace("±", r"$\pm$") for each in row] for row in seed_table(results)[1:]]
    header, *lines = (" & ".join(row) + r" \\" for row in [list(map(latex, ["system", *columns])), *rows, *seeds])
    if seeds:
        lines.insert(len(rows), r"\midrule")
    marks = (
        f"Bold is the best. A dagger is worse than it at p < {ALPHA}; tested: "
        f"{', '.join(results['statistics']['tested'])}."
    )
    changes = [", ".join(row) for row in change_table(results)]
    remarks = ("Needs booktabs.", method(results), marks, *changes, *results["signatures"].values())
    opening = [*(f"% {' '.join(line.split())}" for line in remarks), rf"\begin{{tabular}}{{l{'r' * len(columns)}}}"]
    return "\n".join([*opening, r"\toprule", header, r"\midrule", *lines, r"\bottomrule", r"\end{tabular}", ""])


def as_csv(results: Results) -> str:
    out = io.StringIO()
    writer, names = csv.writer(out, lineterminator="\n"), list(results["higher_is_better"])
    steps = list(dict.fromkeys(name for system in results["systems"] for name in system["mended"]))
    header = [
        "system",
        "kind",
        "words",
        "seconds_per_paper",
        *(f"{kind}_tokens" for kind in _TOKENS),
        *(n + end for n in names for end in ("", "_low", "_high")),
        "warned",
        *(f"changed_by_{step}" for step in steps),
        *(n + end for n in (names if results["seeds"] else ()) for end in ("_seed_mean", "_seed_deviation")),
    ]
    writer.writerow(map(cell, header))
    for system in results["systems"]:
        scores = [round(value, 4) for name in names for value in (system["scores"][name], *system["intervals"][name])]
        seconds = system["seconds_per_paper"] and round(system["seconds_per_paper"], 4)
        tokens = map(system["tokens"].get, _TOKENS)
        changes = [system["warned"], *(system["mended"].get(step, 0) for step in steps)]
        groups = (group for group in results["seeds"] if system["name"] in group["systems"])
        spread = [round(group[kind][name], 4) for group in groups for name in names for kind in ("mean", "deviation")]
        row = [
            cell(system["name"]),
            system["kind"],
            round(system["words"], 1),
            seconds,
            *tokens,
            *scores,
            *changes,
            *spread,
        ]
        writer.writerow(row + [""] * (len(header) - len(row)))
    return out.getvalue()
