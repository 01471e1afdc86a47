"""Comparing vectors, judging topics, and filtering documents."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal, overload

import numpy as np
import scipy.sparse
from numpy.typing import NDArray

from . import _native
from ._documents import Documents, Reader, settled
from ._estimator import Estimator
from ._scores import Coherence
from ._tables import collected, rows_of
from ._work import Work, warn
from .errors import InputError, SettingError


def _rows(matrix: Any, name: str, as_sparse: bool) -> Any:
    is_sparse = scipy.sparse.issparse(matrix)
    values: Any = matrix if is_sparse else np.asarray(collected(matrix))
    if values.ndim != 2 or values.dtype.kind not in "biuf":
        raise InputError(f"{name} must be a matrix of numbers with a row for each item, such as `transform` gives")
    values = values.astype(np.float32 if values.dtype == np.float32 else np.float64, copy=False)
    if not as_sparse:
        return values.toarray() if is_sparse else values
    rows = scipy.sparse.csr_array(values)
    rows.check_format()
    return rows.indptr.tolist(), rows.indices.astype(np.uint32), rows.data.astype(np.float32), rows.shape[1]


@overload
def pairwise(
    a: Any, b: Any = ..., *, metric: str = ..., top: None = ..., device: str = ..., n_jobs: int | None = ...
) -> NDArray[np.float32]: ...
@overload
def pairwise(
    a: Any, b: Any = ..., *, metric: str = ..., top: int, device: str = ..., n_jobs: int | None = ...
) -> tuple[NDArray[np.float32], NDArray[np.int64]]: ...
def pairwise(
    a: Any,
    b: Any = None,
    *,
    metric: str = "cosine",
    top: int | None = None,
    device: str = "auto",
    n_jobs: int | None = None,
) -> Any:
    """The value for each row of `a` and each of `b`, which is `a` by default.

    `cosine` is a similarity. `jensen-shannon`, `hellinger`, `euclidean` and `kullback-leibler` are distances.
    With `top`, it returns the values of each row's nearest and their places in `b`, and never holds the whole
    matrix; without `b`, a row is not among its own.

    Under a metric for distributions, a row of zeros is a document with no known word. Its values are NaN, it is
    never among the nearest, and a place that stays unfilled is -1.
    """
    if top is not None and top < 1:
        raise SettingError("top must be at least 1")
    # The metrics for distributions have only dense kernels.
    as_sparse = metric in ("cosine", "euclidean") and any(map(scipy.sparse.issparse, (a, b)))
    left, right = _rows(a, "a", as_sparse), None if b is None else _rows(b, "b", as_sparse)
    with Work(device, n_jobs, progress=True, keywords={"threads": "n_jobs"}) as work:
        values, places = _native.pairwise(left, right, metric, top, work)
    return values if places is None else (values, places)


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


@dataclass(frozen=True)
class Relevance:
    """A document with no known word has a score of NaN, and is kept.

    `expected_recall` is NaN where no recall can be promised, and a warning says why.
    """

    scores: NDArray[np.float64]
    keep: NDArray[np.bool_]
    threshold: float
    expected_recall: float


def relevance(
    model: Estimator,
    documents: Documents,
    reference: Documents,
    *,
    recall: float = 0.95,
    metric: str | None = None,
    index: Literal["median", "mean", "nearest"] | None = None,
    nearest: int = 10,
) -> Relevance:
    """Scores documents by their likeness to a reference set, as `semlat relevance` does.

    The threshold comes from the reference alone, and keeps about `recall` of the documents that are like it.
    """
    if not isinstance(model, Estimator) or nearest < 1:
        raise SettingError("model must be one of semlat's estimators, and nearest at least 1")
    sets = model._read(documents), model._read(reference)
    with model._work() as work:
        found, threshold, expected, doubt = _native.relevance(
            model._fitted, sets, (metric, index, nearest), recall, work
        )
    if doubt:
        warn(f"no recall can be promised: {doubt}")
    elif expected < recall - 1e-9:
        warn(f"the reference is too small to promise a recall of {recall}; expect {expected:.3f}")
    scores = np.array(found, dtype=np.float64)
    return Relevance(scores, ~(scores < threshold), threshold, expected)
