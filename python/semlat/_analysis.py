"""Judging topics."""

from collections.abc import Iterable

import numpy as np

from . import _native
from ._documents import Documents, Reader, settled
from ._estimator import Estimator
from ._scores import Coherence
from ._tables import rows_of
from ._work import Work
from .errors import InputError, SettingError


def coherence(
    topics: Estimator | Iterable[Iterable[str]],
    documents: Documents,
    *,
    top: int = 10,
    window: int = 10,
    c_v_window: int = 110,
) -> Coherence:
    """Each topic's `umass`, `uci`, `npmi` and `c_v`. A matrix has no word order, and so gives only `umass`.

    `topics` is a fitted topic model, or any tool's lists of words with the best first.
    """
    if min(top, window, c_v_window) < 2:
        raise SettingError("top, window and c_v_window must be at least 2")
    sizes = (top, window, c_v_window)
    if isinstance(topics, Estimator):
        with topics._work() as work:
            scores, exposure = _native.coherence(topics._fitted, topics._read(documents), sizes, work)
    else:
        given = topics.tolist() if isinstance(topics, np.ndarray) else rows_of(topics, "topics")
        if any(isinstance(words, str) or not all(isinstance(word, str) for word in words) for words in given):
            raise InputError("topics must be a fitted model, or a list of words for each topic")
        corpus = settled(documents).without_index().native(Reader())
        scores, exposure = _native.coherence([list(words) for words in given], corpus, sizes, Work())
    result = Coherence({name: np.array(scores[name]) for name in ("umass", "uci", "npmi", "c_v") if name in scores})
    result.exposure, result.trained_share = exposure
    return result
