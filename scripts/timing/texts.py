"""Generated texts of several shapes, in which each class has a topic of its own."""

import itertools
from dataclasses import dataclass

import numpy as np
import pandas as pd

WORDS = 50_000
TOPIC_WORDS = 200
TOPICAL_SHARE = 0.4
YEARS = 10


@dataclass(frozen=True)
class Shape:
    documents: int
    length: int
    classes: int
    topics: int


# The smaller of each shape's two sizes.
SHAPES = {
    "short": Shape(documents=10_000, length=12, classes=10, topics=20),
    "long": Shape(documents=120, length=2_000, classes=3, topics=20),
    "classes": Shape(documents=2_000, length=30, classes=200, topics=20),
    "topics": Shape(documents=1_000, length=60, classes=10, topics=400),
}


def vocabulary() -> np.ndarray:
    """Words of three syllables, the most frequent first."""
    syllables = ["".join(pair) for pair in itertools.product("bdfgklmnprstvz", "aeiou")]
    words = ["".join(parts) for parts in itertools.product(syllables, repeat=3)]
    return np.random.default_rng(0).choice(words, WORDS, replace=False)


def zipf(random: np.random.Generator, words: int, size: tuple[int, int]) -> np.ndarray:
    weights = 1 / np.arange(1, words + 1)
    return random.choice(words, size, p=weights / weights.sum())


def generate(shape: Shape, times: int) -> pd.DataFrame:
    random = np.random.default_rng(times)
    documents = shape.documents * times
    size = (documents, shape.length)
    labels = np.arange(documents) % shape.classes
    topics = random.integers(WORDS, size=(shape.classes, TOPIC_WORDS))
    topical = topics[labels[:, None], zipf(random, TOPIC_WORDS, size)]
    tokens = np.where(random.random(size) < TOPICAL_SHARE, topical, zipf(random, WORDS, size))
    columns = {
        "id": [f"d{number}" for number in range(documents)],
        "label": [f"class {label}" for label in labels],
        "side": random.choice(["left", "right"], documents),
        "year": 2000 + np.arange(documents) * YEARS // documents,
        "text": [" ".join(words) for words in vocabulary()[tokens]],
    }
    return pd.DataFrame(columns)
