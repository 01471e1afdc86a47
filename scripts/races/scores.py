"""One measure of quality for each kind of result, in float64, whichever tool made it."""

from pathlib import Path
from typing import Any

import numpy as np
from corpora import Documents
from gensim.models import KeyedVectors

Scores = dict[str, float]

ALPHA_SUM = 10.0
SCORED_DOCUMENTS = 1500


def of_topics(topic_words: Any, vocabulary: list[str], held_out: Documents) -> Scores:
    """Perplexity of each document's odd tokens, under shares that are fitted to its even ones."""
    table = np.array(topic_words, dtype=np.float64)
    # A tool may give a pair that it never saw no chance at all.
    by_word = (table / table.sum(axis=1, keepdims=True) + 1e-12).T.copy()
    number = {word: at for at, word in enumerate(vocabulary)}
    logs = []
    for document in held_out[:: len(held_out) // SCORED_DOCUMENTS or 1]:
        rows = by_word[[number[word] for word in document]]
        shown, hidden, shares = rows[::2], rows[1::2], np.ones(len(table))
        for _ in range(30):
            shares = shares * (shown.T @ (1 / (shown @ shares))) + ALPHA_SUM / len(table)
        logs.append(np.log(hidden @ shares / shares.sum()))
    return {"perplexity": float(np.exp(-np.concatenate(logs).mean()))}


def of_vectors(vectors: KeyedVectors, data: Path) -> Scores:
    sets = data / "word-eval"
    analogies, _ = vectors.evaluate_word_analogies(str(sets / "questions-words.txt.gz"), restrict_vocab=30_000)
    scores = {"analogies": analogies}
    for name, file in ("wordsim", "wordsim353.tsv"), ("simlex", "simlex999.txt"):
        _, spearman, _ = vectors.evaluate_word_pairs(str(sets / file))
        scores[name] = spearman.statistic
    return scores


def of_components(components: Any, counts: Any) -> Scores:
    """The part of the counts' sum of squares that lies in the components' span."""
    counts = counts.astype(np.float64)
    axes = np.linalg.qr(np.array(components, dtype=np.float64).T).Q
    return {"energy": float(np.linalg.norm(counts @ axes) ** 2 / (counts.data @ counts.data))}


def shortfall(scores: Scores, rivals: list[Scores]) -> float:
    """How far the worst score lies behind the rivals' best, where 1 is the most that is allowed."""

    def behind(name: str, value: float) -> float:
        theirs = [rival[name] for rival in rivals]
        match name:
            case "perplexity":
                return (value - min(theirs)) / (0.02 * min(theirs))
            case "energy":
                return (max(theirs) - value) / (0.001 * max(theirs))
            case "error":
                return value / 1e-5
        return (max(theirs) - value) / {"analogies": 0.01, "wordsim": 0.02, "simlex": 0.025}[name]

    return float(np.max([behind(name, value) for name, value in scores.items()]))
