"""Measures how often the 95% intervals of `train --folds` hold the scores that new documents give.

    python scripts/check_intervals.py SEMLAT DATA [--samples N] [--rows FILE]

DATA holds the corpora of docs/experiments.md. Each corpus stands for a population. A sample of it
is cross-validated, and the model that this saves is scored on the rest of the corpus.
"""

import argparse
import gzip
import json
import random
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

FIRST_WORDS = 40
MAX_NEW_DOCUMENTS = 4000
SCORES = ("accuracy", "macro_f1")


@dataclass(frozen=True)
class Case:
    corpus: str
    kind: str
    documents: int
    folds: int
    label: str = "label"


CASES = [
    Case("20newsgroups/train-stripped", "nb", 400, 10),
    Case("fake-news/mcintire", "svm", 200, 5),
    Case("fake-news/mcintire", "nb", 60, 10),
    Case("enron/enron1-spam", "nb", 300, 5),
    Case("enron/berkeley", "svm", 200, 5),
    Case("poliblog/poliblog5k", "nb", 300, 10, label="rating"),
]


def population(data: Path, case: Case) -> list[str]:
    """The corpus's distinct texts, cut short, as lines of JSON."""
    with gzip.open(data / f"{case.corpus}.jsonl.gz", "rt") as lines:
        labels = {" ".join(row["text"].split()[:FIRST_WORDS]): row[case.label] for row in map(json.loads, lines)}
    return [json.dumps({"label": label, "text": text}) + "\n" for text, label in labels.items() if text]


def trial(semlat: Path, case: Case, rows: list[str], seed: int) -> dict[str, Any]:
    """One sample's cross-validation, with the saved model's scores on other documents as `new_accuracy` and so on."""
    rows = random.Random(seed).sample(rows, min(len(rows), case.documents + MAX_NEW_DOCUMENTS))
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "sample.jsonl").write_text("".join(rows[: case.documents]))
        Path(folder, "new.jsonl").write_text("".join(rows[case.documents :]))

        def run(command: str) -> dict[str, Any]:
            arguments = [str(semlat), *command.split(), "--json", "--threads", "1"]
            row: dict[str, Any] = json.loads(subprocess.check_output(arguments, cwd=folder, stderr=subprocess.DEVNULL))
            return row

        folded = run(f"train {case.kind} sample.jsonl --folds {case.folds} -o model.slm")
        new = run("evaluate model.slm new.jsonl")
    return folded | {f"new_{score}": new[score] for score in SCORES}


def coverage(trials: list[dict[str, Any]], score: str) -> str:
    held = sum(row[f"{score}_low"] <= row[f"new_{score}"] <= row[f"{score}_high"] for row in trials)
    return f"{held / len(trials):.0%}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("semlat", type=Path)
    parser.add_argument("data", type=Path)
    parser.add_argument("--samples", type=int, default=200, help="how many samples each case draws")
    parser.add_argument("--rows", type=Path, help="a JSON file for every sample's scores")
    arguments = parser.parse_args()
    print("| Corpus | Classifier | Documents | Folds | Accuracy | Macro F1 |")
    print("| --- | --- | ---: | ---: | ---: | ---: |")
    every = []
    for case in CASES:
        rows = population(arguments.data, case)
        trials = [trial(arguments.semlat.resolve(), case, rows, seed) for seed in range(arguments.samples)]
        cells = [case.corpus, case.kind, case.documents, case.folds, *(coverage(trials, score) for score in SCORES)]
        print("|", " | ".join(map(str, cells)), "|", flush=True)
        every.append(trials)
    if arguments.rows:
        arguments.rows.write_text(json.dumps(every))


if __name__ == "__main__":
    main()
