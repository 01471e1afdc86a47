"""The tokens that every tool trains on. docs/performance.md describes them."""

import gzip
import json
import re
from collections import Counter
from collections.abc import Container, Iterable, Iterator
from pathlib import Path

from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

Documents = list[list[str]]

ARTICLES = "wikipedia/articles.jsonl.gz"
PASSAGE_TOKENS = 300
MIN_TOKENS = 10


def texts(path: Path) -> list[str]:
    with gzip.open(path) as lines:
        return [json.loads(line)["text"] for line in lines]


def words(text: str) -> list[str]:
    return re.findall("[a-z]+", text.lower())


def telling_words(text: str) -> list[str]:
    return [word for word in words(text) if len(word) >= 3 and word not in ENGLISH_STOP_WORDS]


def passages(articles: Iterable[str]) -> Iterator[list[str]]:
    """Whole paragraphs, until there are enough tokens or the article ends."""
    for article in articles:
        parts: Documents = [[]]
        for paragraph in article.split("\n"):
            if len(parts[-1]) >= PASSAGE_TOKENS:
                parts.append([])
            parts[-1].extend(telling_words(paragraph))
        yield from parts


def restricted(documents: Iterable[list[str]], known: Container[str]) -> Documents:
    shortened = ([word for word in document if word in known] for document in documents)
    return [document for document in shortened if len(document) >= MIN_TOKENS]


def for_topics(data: Path, name: str) -> tuple[Documents, Documents]:
    """The training and the held-out part of `news` or `wiki`."""
    if name == "news":
        files = [data / "20newsgroups" / f"{part}-stripped.jsonl.gz" for part in ("train", "test")]
        train, test = ([telling_words(text) for text in texts(file)] for file in files)
    else:
        articles = texts(data / ARTICLES)
        test = list(passages(articles[::20]))
        del articles[::20]
        train = list(passages(articles))
    spread = Counter(word for document in train for word in set(document))
    least = 5 if name == "news" else 10
    train = restricted(train, {word for word, documents in spread.items() if documents >= least})
    return train, restricted(test, set().union(*train))


def for_vectors(data: Path) -> Documents:
    paragraphs = (words(line) for article in texts(data / ARTICLES) for line in article.split("\n"))
    return [paragraph for paragraph in paragraphs if len(paragraph) >= 5]


def save(documents: Documents, path: Path) -> Path:
    with path.open("w") as out:
        out.writelines(f"{' '.join(document)}\n" for document in documents)
    return path
