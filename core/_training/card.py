"""The model card, the loss history and its curve, which go with a checkpoint."""

import csv
import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

from .._base.batching import batched
from .._base.files import atomic_text


def write_card(folder: Path, record: Mapping[str, Any], history: Sequence[Mapping[str, float]]) -> None:
    with atomic_text(folder / "history.csv") as file:
        writer = csv.DictWriter(file, list(dict.fromkeys(key for row in history for key in row)))
        writer.writeheader()
        writer.writerows({key: round(value, 5) for key, value in row.items()} for row in history)
    with atomic_text(folder / "loss.svg") as file:
        file.write(_curve(history))
    data, result, stage = record["data"], record["result"], record["stage"]
    facts = {
        "Backbone": record["options"].get("model"),
        "Views": ", ".join(record["views"]),
        "Data": f"{', '.join(data['files'])} (`{data['dataset']}`), {data['examples']} examples",
        "References": "; ".join(data["origins"]),
        "Extractor": record["extractor"] and record["extractor"]["name"],
        "Objectives": ", ".join(record["objectives"]),
        "Training": f"{result['steps']} steps of {record['train']['batch_size']} items, seed {record['seed']}, "
        f"{result['minutes']} min on {result['device']} in {result['precision']}",
        "Validation loss": f"{result['validation_loss']} at step {result['best_step']}",
        f"Chosen by {record['train']['select']}": result.get("validation_score"),
    }
    with atomic_text(folder / "README.md") as file:
        file.write(f"# Weights for the {stage} `{record['plugin']}`\n\n")
        file.write("    toolkit run paper.pdf --checkpoint THIS_FOLDER\n\n")
        file.writelines(f"- **{name}:** {value}\n" for name, value in facts.items() if value)
        file.write("\n![The loss](loss.svg)\n")
        file.write("\n`checkpoint.json` holds every setting, and `history.csv` the loss at each step.\n")


def _curve(history: Sequence[Mapping[str, float]]) -> str:
    """The training loss as a line of at most 200 means, and the validation loss as dots."""
    stretches = batched(history, math.ceil(len(history) / 200))
    line = [(rows[-1]["step"], fmean(row["loss"] for row in rows)) for rows in stretches]
    dots = [(row["step"], row["validation"]) for row in history if "validation" in row]
    low, high = min(loss for _, loss in line + dots), max(loss for _, loss in line + dots)

    def place(step: float, loss: float) -> tuple[int, int]:
        return round(60 + 560 * step / len(history)), round(280 - 250 * (loss - low) / (high - low or 1))

    points = " ".join("{},{}".format(*place(*point)) for point in line)
    circles = "".join('<circle cx="{}" cy="{}" r="4" fill="#c2410c"/>'.format(*place(*dot)) for dot in dots)
    return f"""<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 640 320" font-family="sans-serif" font-size="12">
<rect width="640" height="320" fill="white"/><path d="M60 24V288H626" fill="none" stroke="gray"/>
<polyline points="{points}" fill="none" stroke="#1f5fbf"/>{circles}
<text x="70" y="16" fill="#1f5fbf">training loss</text><text x="170" y="16" fill="#c2410c">validation loss</text>
<g text-anchor="end"><text x="54" y="34">{high:.3g}</text><text x="54" y="284">{low:.3g}</text>
<text x="64" y="306">0</text><text x="626" y="306">step {len(history)}</text></g>
</svg>
"""
