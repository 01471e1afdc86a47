"""Races semlat's BM25 against bm25s. docs/performance.md and docs/experiments.md have the results.

python scripts/races/search.py speed DATA
python scripts/races/search.py quality DATA
"""

import argparse
import gzip
import json
import statistics
import subprocess
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import bm25s
import numpy as np
import Stemmer
from corpora import ARTICLES, texts

THREADS = 2
TEXT_WORDS = 15
QUERY_WORDS = 6
QUERIES = 1000
TOP = 10

Semlat = Callable[..., list[dict[str, Any]]]


def run(binary: Path, folder: str, *words: object) -> list[dict[str, Any]]:
    line = [str(word) for word in (binary, "--json", "--threads", THREADS, *words)]
    done = subprocess.run(line, cwd=folder, capture_output=True, check=True)
    return [json.loads(row) for row in done.stdout.splitlines()]


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def records(path: Path) -> list[dict[str, Any]]:
    with gzip.open(path) if path.suffix == ".gz" else path.open() as lines:
        return [json.loads(line) for line in lines]


def short_texts(data: Path, count: int) -> list[str]:
    """Consecutive pieces of the articles, as they are written."""
    articles = (text.split() for text in texts(data / ARTICLES))
    pieces = (words[at : at + TEXT_WORDS] for words in articles for at in range(0, len(words), TEXT_WORDS))
    return [" ".join(piece) for piece in islice(pieces, count)]


def queries_from(documents: list[str]) -> list[str]:
    return [" ".join(text.split()[:QUERY_WORDS]) for text in documents[:: len(documents) // QUERIES][:QUERIES]]


def speed(semlat: Semlat, data: Path, folder: Path, size: int) -> None:
    documents = short_texts(data, size)
    queries = queries_from(documents)
    for name, lines in ("documents", documents), ("queries", queries):
        (folder / f"{name}.jsonl").write_text("".join(json.dumps({"text": line}) + "\n" for line in lines))

    built = seconds(lambda: semlat("train", "bm25", "documents.jsonl", "-o", "m.slm"))
    built += seconds(lambda: semlat("index", "m.slm", "documents.jsonl", "-o", "i.sli"))
    one = statistics.median(seconds(partial(semlat, "search", "i.sli", "--plain", "--", q)) for q in queries[:21])
    many = seconds(lambda: semlat("search", "i.sli", "--plain", "--queries", "queries.jsonl", "-o", "hits.csv"))
    print(f"semlat: built in {built:.2f} s, one query in {1000 * one:.1f} ms, {QUERIES} queries in {many:.3f} s")

    # With its own short stop list, bm25s would have longer postings to go through.
    stop_words = [row["word"] for row in semlat("info", "m.slm", "--dropped")]
    tokenize = partial(bm25s.tokenize, stopwords=stop_words, show_progress=False)
    peer = bm25s.BM25()
    print(f"bm25s: built in {seconds(lambda: peer.index(tokenize(documents), show_progress=False)):.2f} s")
    tokens = tokenize(queries, return_ids=False)
    retrieve = partial(peer.retrieve, k=TOP, n_threads=THREADS, show_progress=False)
    for backend in "numpy", "numba":
        peer.backend = backend
        # The first call compiles.
        retrieve(tokens[:TOP])
        theirs = seconds(lambda: retrieve(tokens))
        print(f"bm25s with {backend}: {QUERIES} queries in {theirs:.3f} s, a ratio of {theirs / many:.1f}")


def peer_map(collection: Path, algorithm: str | None) -> float:
    """As `semlat evaluate` scores: every document is ranked, and a tie goes to the earlier."""
    documents = records(collection / "docs.jsonl.gz")
    relevant = defaultdict(set)
    for query_id, _, document_id, grade in map(str.split, (collection / "qrels.txt").read_text().splitlines()):
        if int(grade) > 0:
            relevant[query_id].add(document_id)
    stemmer = Stemmer.Stemmer(algorithm) if algorithm else None
    tokenize = partial(bm25s.tokenize, stopwords="en", stemmer=stemmer, return_ids=False, show_progress=False)
    peer = bm25s.BM25()
    peer.index(tokenize([document["text"] for document in documents]), show_progress=False)
    precisions = []
    for query in records(collection / "queries.jsonl"):
        if wanted := relevant[str(query["id"])]:
            order = np.argsort(-peer.get_scores(tokenize(query["text"])[0]), kind="stable")
            ranks = np.flatnonzero([str(documents[at]["id"]) in wanted for at in order]) + 1
            precisions.append(np.sum(np.arange(1, len(ranks) + 1) / ranks) / len(wanted))
    return float(np.mean(precisions))


def quality(semlat: Semlat, data: Path) -> None:
    for name in "med", "cranfield", "cisi":
        collection = data / name
        documents = collection / "docs.jsonl.gz"
        judged = ["--queries", collection / "queries.jsonl", "--qrels", collection / "qrels.txt"]
        # semlat stems by Porter's algorithm, and bm25s's own examples by Snowball's.
        for options, stemmers in ([], [None]), (["--stem"], ["porter", "english"]):
            semlat("train", "bm25", documents, *options, "-o", "m.slm")
            ours = semlat("evaluate", "m.slm", documents, *judged)[0]["map"]
            theirs = (f"bm25s {peer_map(collection, stemmer):.4f} (stemmer {stemmer})" for stemmer in stemmers)
            print(name, *options, f"semlat {ours:.4f}", *theirs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("race", choices=["speed", "quality"])
    parser.add_argument("data", type=Path, help="the folder of the corpora")
    parser.add_argument("--semlat", type=Path, default=Path("target/release/semlat"))
    parser.add_argument("--size", type=int, default=1_000_000, help="the number of short texts")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        semlat = partial(run, args.semlat.resolve(), folder)
        if args.race == "speed":
            speed(semlat, args.data.resolve(), Path(folder), args.size)
        else:
            quality(semlat, args.data.resolve())


if __name__ == "__main__":
    main()
