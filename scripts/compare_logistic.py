"""Compares `train logistic`, which chooses its own cost, with scikit-learn's tuned logistic regression.

    python scripts/compare_logistic.py SEMLAT DATA [CORPUS]...

DATA holds the corpora of docs/experiments.md, which are split as in compare_svm.py. scikit-learn takes TF-IDF of the
logs of counts, and the C with the best accuracy in five folds. Times are of the processor, on one thread and from raw
text. It fails if semlat is more than 0.005 behind, or if its mean confidence is more than 0.05 from its accuracy.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from itertools import compress
from pathlib import Path

import numpy as np
from compare_svm import CORPORA, TOLERANCE, Mask, Task, load
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from threadpoolctl import threadpool_limits

COSTS = [1, 10, 100, 1000]
MAX_CONFIDENCE_GAP = 0.05


def childrens_seconds() -> float:
    times = os.times()
    return times.children_user + times.children_system


def scikit_learn(task: Task, held: Mask) -> list[float]:
    """Its accuracy, its mean confidence, and the seconds of its terms, its search and its last fit."""
    labels = np.array(task.labels)
    terms = TfidfVectorizer(sublinear_tf=True)
    folds = StratifiedKFold(shuffle=True, random_state=1)
    search = GridSearchCV(LogisticRegression(max_iter=1000), {"C": COSTS}, cv=folds)
    start = time.process_time()
    with threadpool_limits(1):
        search.fit(terms.fit_transform(compress(task.texts, ~held)), labels[~held])
    seconds = time.process_time() - start
    rows = terms.transform(compress(task.texts, held))
    return [search.score(rows, labels[held]), search.predict_proba(rows).max(axis=1).mean(), seconds]


def semlat(task: Task, held: Mask, program: Path) -> list[float]:
    """Its accuracy, its mean confidence, and the seconds of the whole training process."""
    with tempfile.TemporaryDirectory() as folder:

        def run(arguments: str) -> str:
            command = [str(program), *arguments.split(), "--quiet", "--json"]
            return subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, text=True, check=True).stdout

        for name, side in {"train": ~held, "test": held}.items():
            pairs = compress(zip(task.texts, task.labels, strict=True), side)
            lines = (json.dumps({"text": text, "label": label}) for text, label in pairs)
            Path(folder, f"{name}.jsonl").write_text("\n".join(lines))
        start = childrens_seconds()
        run("train logistic train.jsonl --threads 1 -o m.slm")
        seconds = childrens_seconds() - start
        scores = [json.loads(line)["scores"] for line in run("predict m.slm test.jsonl").splitlines()]
    given = np.array([max(row, key=row.get) for row in scores])
    confidence = np.mean([max(row.values()) for row in scores])
    return [float(np.mean(given == np.array(task.labels)[held])), float(confidence), seconds]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("semlat", type=Path)
    parser.add_argument("data", type=Path)
    parser.add_argument("corpora", nargs="*", metavar="corpus", help=f"any of {', '.join(CORPORA)}; by default, all")
    arguments = parser.parse_args()
    if unknown := set(arguments.corpora) - set(CORPORA):
        parser.error(f"there is no corpus called {min(unknown)}")

    print("| Corpus | Splits | semlat: accuracy | Confidence | Time | scikit-learn: accuracy | Confidence | Time |")
    print("| --- | ---: | ---: | ---: | ---: | ---: | ---: | ---: |")
    faults = []
    for name in arguments.corpora or CORPORA:
        task = load(CORPORA[name], arguments.data)
        splits = task.splits[: CORPORA[name].max_whole_splits]
        ours = np.mean([semlat(task, held, arguments.semlat.resolve()) for held in splits], axis=0)
        theirs = np.mean([scikit_learn(task, held) for held in splits], axis=0)
        cells = ("{:.3f} | {:.3f} | {:.2f} s".format(*side) for side in (ours, theirs))
        print(f"| {name} | {len(splits)} | {' | '.join(cells)} |", flush=True)
        accuracy, confidence, _ = ours
        if accuracy < theirs[0] - TOLERANCE or abs(confidence - accuracy) > MAX_CONFIDENCE_GAP:
            faults.append(name)
    if faults:
        sys.exit(f"semlat is behind, or its confidence is off, on {', '.join(faults)}")


if __name__ == "__main__":
    main()
