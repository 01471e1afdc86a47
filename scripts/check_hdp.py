"""Counts the topics that `train hdp` finds, with no options, in corpora with a planted number.

    python scripts/check_hdp.py SEMLAT [--seeds N]

It prints the table of docs/hdp.md, and fails if any count is more than 15% off.
"""

import argparse
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

TOPIC_COUNTS = (5, 12, 30, 60)
TOLERANCE = 0.15
FIRST_SEED = 201

Weights = NDArray[np.float64]
# From a generator and the words' frequencies by Zipf's law, the weights of one topic's words.
TopicDraw = Callable[[np.random.Generator, Weights], Weights]


@dataclass(frozen=True)
class Shape:
    """How a corpus is drawn from LDA. A topic's size falls with its rank to the power `skew`."""

    title: str
    draw_topic: TopicDraw
    documents: int
    mean_tokens: int
    words: int
    alpha_sum: float
    skew: float = 0.0


def sparse(concentration: float) -> TopicDraw:
    return lambda random, zipf: random.gamma(concentration, size=len(zipf))


def shuffled(random: np.random.Generator, zipf: Weights) -> Weights:
    return random.permutation(zipf**1.1)


def log_normal(random: np.random.Generator, zipf: Weights) -> Weights:
    return zipf * np.exp(2.2 * random.normal(size=len(zipf)))


def overlapping(random: np.random.Generator, zipf: Weights) -> Weights:
    return random.gamma(400 * zipf)


SHAPES = [
    Shape("Sparse Dirichlet", sparse(0.03), 1500, 70, words=2500, alpha_sum=2.5),
    Shape("Zipf's law in a random order", shuffled, 4000, 90, words=4000, alpha_sum=1.5, skew=0.6),
    Shape("Log-normal about shared frequencies", log_normal, 2500, 120, words=3000, alpha_sum=2, skew=0.3),
    Shape("Sparse Dirichlet", sparse(0.02), 12000, 14, words=2500, alpha_sum=0.8, skew=0.3),
    Shape("Dirichlet about shared frequencies", overlapping, 400, 600, words=3000, alpha_sum=4),
]


def draw_texts(shape: Shape, topics: int, seed: int) -> list[str]:
    random = np.random.default_rng([seed, topics, shape.documents])
    zipf = 1 / (np.arange(shape.words) + 5.0)
    sizes = np.arange(1.0, topics + 1) ** -shape.skew
    shares = random.dirichlet(shape.alpha_sum * sizes / sizes.sum(), shape.documents)
    lengths = np.maximum(2, random.negative_binomial(5, 5 / (5 + shape.mean_tokens), shape.documents))
    documents = []
    words = []
    for counts in random.multinomial(lengths, shares).T:
        weights = shape.draw_topic(random, zipf / zipf.sum())
        documents.append(np.repeat(np.arange(shape.documents), counts))
        words.append(random.choice(shape.words, counts.sum(), p=weights / weights.sum()))
    order = np.lexsort((random.random(lengths.sum()), np.concatenate(documents)))
    names = np.array([f"w{word}" for word in range(shape.words)], dtype=object)
    tokens = names[np.concatenate(words)[order]]
    return [" ".join(text) for text in np.split(tokens, np.cumsum(lengths)[:-1])]


def topics_found(semlat: Path, texts: list[str], seed: int) -> int:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "texts.txt").write_text("\n".join(texts))
        command = [str(semlat), *f"train hdp texts.txt --seed {seed} --quiet --json -o m.slm".split()]
        rows = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, check=True).stdout
    return len(rows.splitlines())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("semlat", type=Path)
    parser.add_argument("--seeds", type=int, default=2, help="one more corpus has three times the documents")
    arguments = parser.parse_args()
    semlat = arguments.semlat.resolve()

    print("| Documents x mean tokens | Topics' words | " + " | ".join(f"{k} topics" for k in TOPIC_COUNTS) + " |")
    print("| --- " * (2 + len(TOPIC_COUNTS)) + "|")
    misses = 0
    for shape in SHAPES:
        runs = [shape] * arguments.seeds + [replace(shape, documents=3 * shape.documents)]
        cells = [f"{shape.documents:,} x {shape.mean_tokens}", shape.title]
        for topics in TOPIC_COUNTS:
            seeded = enumerate(runs, FIRST_SEED)
            found = [topics_found(semlat, draw_texts(run, topics, seed), seed) for seed, run in seeded]
            misses += sum(abs(count - topics) > TOLERANCE * topics for count in found)
            cells.append(f"{', '.join(map(str, found[:-1]))}; {found[-1]}")
        print(f"| {' | '.join(cells)} |", flush=True)
    if misses:
        sys.exit(f"{misses} counts are more than {TOLERANCE:.0%} off")


if __name__ == "__main__":
    main()
