"""The scores of topics as plain numbers and arrays, taken from the rows of `evaluate`."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from ._call import Call
from ._documents import Documents, settled
from ._estimator import Estimator
from ._native import judging
from ._scores import Coherence, Exposure, Score
from ._table import Table
from ._tables import rows_of
from ._tasks.judging import evaluate
from .errors import InputError


def perplexity(model: Estimator, documents: Documents) -> Score:
    """A fitted topic model's perplexity by document completion."""
    rows = _evaluate(model, documents, scores="perplexity", random_state=model.random_state)
    return Score(rows["perplexity"][0], _exposure(rows))


def coherence(
    topics: Estimator | Iterable[Iterable[str]],
    documents: Documents,
    *,
    top: int | None = None,
    window: int | None = None,
    c_v_window: int | None = None,
) -> Coherence:
    """Each topic's `umass`, `uci`, `npmi` and `c_v`. A matrix has no word order, and so gives only `umass`.

    `topics` is a fitted topic model, or any tool's lists of words with the best first. By default it takes each
    topic's `top` 10 words, a `window` of 10 tokens for UCI and NPMI, and a `c_v_window` of 110.
    """
    sizes = {"top": top, "window": window, "c_v_window": c_v_window}
    if isinstance(topics, Estimator):
        # Counting has no kernel, so the estimator's device does not apply.
        rows = _evaluate(topics, documents, by_topic=True, device="cpu", **sizes)
    else:
        call = Call(sizes)
        rows = call.table(
            judging.coherence_of_words, _lists(topics), call.documents(settled(documents).without_index())
        )
    names = [name for name in ("umass", "uci", "npmi", "c_v") if not np.isnan(rows[name]).all()]
    result = Coherence({name: rows[name] for name in names})
    result.exposure, result.trained_share = _exposure(rows)
    return result


def _lists(topics: Iterable[Iterable[str]]) -> list[list[str]]:
    given = topics.tolist() if isinstance(topics, np.ndarray) else rows_of(topics, "topics")
    is_unfit = any(isinstance(words, str) or not all(isinstance(word, str) for word in words) for words in given)
    if is_unfit or not given:
        raise InputError("topics must be a fitted model, or a list of words for each topic")
    return [list(words) for words in given]


def _evaluate(model: Estimator, documents: Documents, **options: Any) -> Table:
    given = model._new_documents(documents)
    return evaluate(model, given, **(model._reading_options(given) | options))


def _exposure(rows: Table) -> Exposure:
    share = float(rows["trained_share"][0])
    return rows["exposure"][0], None if math.isnan(share) else share
