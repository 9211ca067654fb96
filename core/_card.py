"""The model card and the loss history that go with a checkpoint."""

import csv
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ._files import atomic_text


def write_card(folder: Path, record: Mapping[str, Any], history: Sequence[Mapping[str, float]]) -> None:
    with atomic_text(folder / "history.csv") as file:
        writer = csv.DictWriter(file, list(dict.fromkeys(key for row in history for key in row)))
        writer.writeheader()
        writer.writerows({key: round(value, 5) for key, value in row.items()} for row in history)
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
    }
    with atomic_text(folder / "README.md") as file:
        file.write(f"# Weights for the {stage} `{record['plugin']}`\n\n")
        file.write(f"    toolkit run --pipeline {record['pipeline']} --{stage} {record['plugin']} ")
        file.write(f"--set {stage}.checkpoint=THIS_FOLDER\n\n")
        file.writelines(f"- **{name}:** {value}\n" for name, value in facts.items() if value)
        file.write("\n`checkpoint.json` holds every setting, and `history.csv` the loss at each step.\n")
