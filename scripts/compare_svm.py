"""Compares the default SVM with scikit-learn's default TF-IDF and LinearSVC, on the same splits.

    python scripts/compare_svm.py SEMLAT DATA [CORPUS]...

DATA holds the corpora of docs/experiments.md. It prints a table of accuracies, and fails if semlat
is more than 0.005 behind on any corpus, whole or cut to its first ten words.
"""

import argparse
import gzip
import json
import subprocess
import sys
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.model_selection import RepeatedKFold
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

TOLERANCE = 0.005
FOLDS = 5
FIRST_WORDS = 10

Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Corpus:
    """With two files, the second is the test part. One file is cross-validated `repeats` times."""

    files: tuple[str, ...]
    label: str = "label"
    repeats: int = 1
    # Whole texts that are slow to train on take only this many of the splits.
    max_whole_splits: int | None = None


CORPORA = {
    "newsgroups": Corpus(("20newsgroups/train", "20newsgroups/test")),
    "newsgroups-stripped": Corpus(("20newsgroups/train-stripped", "20newsgroups/test-stripped")),
    "mcintire": Corpus(("fake-news/mcintire",)),
    "horne-adali": Corpus(("fake-news/horne-adali",), repeats=10),
    "enron-genres": Corpus(("enron/berkeley",), repeats=12),
    "enron-spam": Corpus(("enron/enron1-spam",)),
    "novels": Corpus(("novels/novels",), label="author", repeats=20, max_whole_splits=FOLDS),
    "poliblog": Corpus(("poliblog/poliblog5k",), label="rating"),
    "gadarian": Corpus(("gadarian/gadarian",), label="treatment", repeats=20),
    "sotu": Corpus(("sotu/sotu",), label="party", repeats=10),
}


@dataclass(frozen=True)
class Task:
    texts: list[str]
    labels: list[str]
    # For each split, which documents are held out.
    splits: list[Mask]

    def first_words(self) -> "Task":
        texts = [" ".join(text.split(maxsplit=FIRST_WORDS)[:FIRST_WORDS]) for text in self.texts]
        return Task(texts, self.labels, self.splits)


def read_rows(path: Path) -> list[dict[str, Any]]:
    with gzip.open(path, "rb") as lines:
        return [json.loads(line) for line in lines]


def load(corpus: Corpus, data: Path) -> Task:
    parts = [read_rows(data / f"{name}.jsonl.gz") for name in corpus.files]
    rows = [row for part in parts for row in part]
    places = np.arange(len(rows))
    if len(parts) == 2:
        splits = [places >= len(parts[0])]
    else:
        folds = RepeatedKFold(n_splits=FOLDS, n_repeats=corpus.repeats, random_state=1)
        splits = [np.isin(places, test) for _, test in folds.split(places)]
    return Task([row["text"] for row in rows], [str(row[corpus.label]) for row in rows], splits)


def scikit_learn_accuracy(task: Task) -> float:
    # Counting once and keeping each training side's terms is TfidfVectorizer, with less work.
    counts = CountVectorizer().fit_transform(task.texts)
    labels = np.array(task.labels)
    scores = []
    for held in task.splits:
        known = counts[:, counts[~held].getnnz(axis=0) > 0]
        model = make_pipeline(TfidfTransformer(), LinearSVC(random_state=1))
        scores.append(model.fit(known[~held], labels[~held]).score(known[held], labels[held]))
    return float(np.mean(scores))


def semlat_accuracy(task: Task, program: Path) -> float:
    with tempfile.TemporaryDirectory() as folder:

        def semlat(arguments: str) -> str:
            command = [str(program), *arguments.split(), "--quiet", "--json"]
            done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
            if done.returncode != 0:
                sys.exit(f"semlat {arguments}: {done.stderr}")
            return done.stdout

        with open(Path(folder, "all.jsonl"), "w") as file:
            for place, (text, label) in enumerate(zip(task.texts, task.labels, strict=True)):
                sides = {f"split{n}": "test" if held[place] else "train" for n, held in enumerate(task.splits)}
                print(json.dumps({"text": text, "label": label, **sides}), file=file)
        semlat("prepare all.jsonl -o all.slc")
        scores = []
        for n in range(len(task.splits)):
            semlat(f"train svm all.slc --where split{n}=train -o svm.slm")
            scores.append(json.loads(semlat(f"evaluate svm.slm all.slc --where split{n}=test"))["accuracy"])
        return float(np.mean(scores))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("semlat", type=Path)
    parser.add_argument("data", type=Path)
    parser.add_argument("corpora", nargs="*", metavar="corpus", help=f"any of {', '.join(CORPORA)}; by default, all")
    arguments = parser.parse_args()
    if unknown := set(arguments.corpora) - set(CORPORA):
        parser.error(f"there is no corpus called {min(unknown)}")

    print("| Accuracy | Whole: splits | semlat | scikit-learn | Ten words: splits | semlat | scikit-learn |")
    print("| --- | ---: | ---: | ---: | ---: | ---: | ---: |")
    behind = []
    for name in arguments.corpora or CORPORA:
        corpus = CORPORA[name]
        loaded = load(corpus, arguments.data)
        whole = replace(loaded, splits=loaded.splits[: corpus.max_whole_splits])
        cells = [name]
        for length, task in {"whole": whole, "ten words": loaded.first_words()}.items():
            ours = semlat_accuracy(task, arguments.semlat.resolve())
            theirs = scikit_learn_accuracy(task)
            cells += [str(len(task.splits)), f"{ours:.3f}", f"{theirs:.3f}"]
            if ours < theirs - TOLERANCE:
                behind.append(f"{name} ({length})")
        print(f"| {' | '.join(cells)} |", flush=True)
    if behind:
        sys.exit(f"semlat is more than {TOLERANCE} behind on {', '.join(behind)}")


if __name__ == "__main__":
    main()
