"""The tasks that compare documents or words.

`word_similarity` may be a fitted model of word vectors, a model's path or "levenshtein".
An array with a row for each document, or the path of a `.npy` file, may stand in for a `model`.
"""

import os
from collections.abc import Mapping
from functools import cached_property
from typing import Any, TypeAlias, overload

import numpy as np
import scipy.sparse
from numpy.typing import NDArray

from .. import _native
from .._call import Call, Finished, Fitted, Model, side_tables_of, summary_of, table_of
from .._documents import Documents, Matrix
from .._index import SearchIndex
from .._native import comparing
from .._precomputed import Precomputed
from .._table import Summary, Table
from .._tables import collected
from ..errors import InputError, SettingError

_Path: TypeAlias = str | os.PathLike[str]


class Relevance(Table):
    """The rows of `relevance`, and its filter.

    `scores` and `keep` are in input order, even with `sort`. A document with no known word has a score of NaN,
    and is kept. `expected_recall` is NaN where no recall can be promised, and a warning says why.
    """

    def __init__(self, finished: Finished) -> None:
        super().__init__(finished["table"] or (), summary_of(finished), side_tables_of(finished))
        found = finished["result"]
        self.scores: NDArray[np.float64] = np.array(found["scores"], dtype=np.float64)
        self.keep: NDArray[np.bool_] = np.array(found["keep"], dtype=np.bool_)
        self.threshold: float = found["threshold"]
        self.expected_recall: float = found["expected_recall"]


class Pairs(Table):
    """Every pair of two sets of documents. `matrix` has a row for each of `ids` and a column for each of `other_ids`.

    The fields `id`, `other` and `value` take five times the matrix's memory, so they are made at their first use.
    """

    def __init__(self, matrix: NDArray[np.float32], ids: list[str], other_ids: list[str], summary: Summary) -> None:
        self.matrix = matrix
        self.ids = np.array(ids, dtype=object)
        self.other_ids = np.array(other_ids, dtype=object)
        self.summary = summary
        self.tables = {}

    @cached_property
    def _columns(self) -> dict[str, tuple[NDArray[Any], list[str] | None]]:  # type: ignore[override]
        rows, others = self.matrix.shape
        return {
            "id": (np.repeat(self.ids, others), None),
            "other": (np.tile(self.other_ids, rows), None),
            "value": (self.matrix.reshape(-1), None),
        }

    def __len__(self) -> int:
        """The number of pairs."""
        return self.matrix.size

    def __repr__(self) -> str:
        return f"<semlat.Pairs of {len(self.ids)} x {len(self.other_ids)} documents: id, other, value>"


def index(model: Model, documents: Documents, output: _Path, **options: Any) -> Summary:
    """Stores documents with a model and their vectors, in a `.sli` file that `search` answers from at once."""
    call = Call(options | {"output": output})
    return summary_of(call.run(comparing.index, call.model(model), call.documents(documents)))


def search(
    model: Model | SearchIndex,
    documents: Documents | None = None,
    query: str | Documents | None = None,
    *,
    queries: Documents | None = None,
    like: str | int | None = None,
    **options: Any,
) -> Table:
    """Each hit's `query`, `rank`, `id`, `score` and `snippet`, as `semlat search` gives them.

    `query` is one string, or several queries in any form that documents take, such as a list or a file's `Path`.
    Several may also be given as `queries`, and rows name them by their ids. `like` takes the document with that
    id as the query, and is the only kind of query if an array stands in for the model.

    A `SearchIndex`, or the path of one, stands for both `model` and `documents`: `search(index, "brake pads")`.
    """
    if isinstance(model, SearchIndex) or (isinstance(model, str | os.PathLike) and _native.SearchIndex.is_at(model)):
        if documents is not None and any(given is not None for given in (query, queries, like)):
            raise SettingError("an index holds its own documents; give only the index and the query")
        call = Call(options)
        stored = call.index(model)
        asked = _query(call, query if documents is None else documents, queries, like)
        return call.table(comparing.search_index, stored, asked)
    if documents is None:
        raise SettingError("give the documents after the model, or an index in place of both")
    call, models = _call_with(model, options)
    return call.table(comparing.search, models, call.documents(documents), _query(call, query, queries, like))


def _query(call: Call, query: str | Documents | None, queries: Documents | None, like: str | int | None) -> Any:
    """Twin: `QueryArgument` in src/tasks/comparing.rs."""
    if sum(given is not None for given in (query, queries, like)) != 1:
        raise SettingError("give exactly one of query, queries and like")
    if like is not None:
        return {"like": str(like)}
    return query if isinstance(query, str) else call.documents(queries if query is None else query, "the queries")


@overload
def pairwise(a: Documents, b: Documents | None = ..., *, model: Model, top: int, **options: Any) -> Table: ...
@overload
def pairwise(a: Any, b: Any = ..., *, output: _Path, **options: Any) -> Table: ...
@overload
def pairwise(a: Documents, b: Documents | None = ..., *, model: Model, **options: Any) -> Pairs: ...
@overload
def pairwise(a: Any, b: Any = ..., *, top: int, **options: Any) -> tuple[NDArray[np.float32], NDArray[np.int64]]: ...
@overload
def pairwise(a: Any, b: Any = ..., **options: Any) -> NDArray[np.float32]: ...
def pairwise(a: Any, b: Any = None, *, model: Model | None = None, **options: Any) -> Any:
    """The value for each row or document of `a` and each of `b`, which is `a` by default, as in `semlat pairwise`.

    The `metric` `cosine` is a similarity. `jensen-shannon`, `hellinger`, `euclidean` and `kullback-leibler` are
    distances. `top` keeps only each row's nearest, and never holds the whole matrix; without `b`, a row is not
    among its own.

    With a `model`, `a` and `b` are documents, and the result is a table of `id`, `other` and `value`. Without
    `top` it is `Pairs`, whose `matrix` has the values as one array.

    Otherwise they are matrices or the paths of `.npy` files, and the result is a matrix, or with `top` the values of
    each row's nearest and their places in `b`. Under a metric for distributions, a row of zeros is a document with no
    known word. Its values are NaN, it is never among the nearest, and a place that stays unfilled is -1.
    """
    if model is None:
        return _pairwise_on_matrices(a, b, options)
    call, models = _call_with(model, options)
    first = call.documents(a)
    second = None if b is None else call.documents(b, "the others")
    finished = call.run(comparing.pairwise, models, first, second)
    if finished["result"] is None:
        return table_of(finished)
    matrix, ids, other_ids = finished["result"]
    return Pairs(matrix, ids, other_ids, summary_of(finished))


def relevance(
    model: Model,
    documents: Documents,
    reference: Documents | None = None,
    *,
    reference_vectors: Precomputed | None = None,
    **options: Any,
) -> Relevance:
    """Each document's `id`, known `tokens`, `score` against a reference set and `keep`, as in `semlat relevance`.

    The threshold comes from the reference alone, and keeps about `recall` of the documents that are like it.
    With no `reference`, `reference_where` picks one from the documents. `tables["summary"]` has the filter's figures.
    An estimator's own `device`, `n_jobs` and `progress` are the defaults.
    If an array stands in for the model, a `reference` needs its `reference_vectors`.
    """
    # An array has a `device` too.
    names = ("device", "n_jobs", "progress") if isinstance(model, Fitted) else ()
    inherited = {name: getattr(model, name) for name in names if hasattr(model, name)}
    if "threads" in options:
        inherited.pop("n_jobs", None)
    return Relevance(_score(comparing.relevance, model, documents, reference, reference_vectors, inherited | options))


def compare(
    model: Model,
    documents: Documents,
    reference: Documents | None = None,
    *,
    reference_vectors: Precomputed | None = None,
    **options: Any,
) -> Table:
    """Tests whether groups of documents differ in their likeness to a reference set, as `semlat compare` does.

    The column `by` has the groups. Each row is a `group` and an `other`, with `ks`, `ks_p`, `welch_t`, `welch_df` and
    `welch_p`, each one's `documents`, `mean` and `median`, and the `anderson_darling` test of all groups.
    With no `reference`, `reference_where` picks one from the documents. `tables["curves"]` has the distributions.
    If an array stands in for the model, a `reference` needs its `reference_vectors`.
    """
    return table_of(_score(comparing.compare, model, documents, reference, reference_vectors, options))


def cluster(model: Model, documents: Documents, **options: Any) -> Table:
    """Each document's `id`, `cluster`, `distance` and known `tokens`, as `semlat cluster` gives them.

    Give the number of `clusters` for k-means, or `seeds`: a list of texts, or the path of a file of them.
    `tables["summary"]` has a row for each cluster, with its `documents`, `cohesion` and telling `words`.
    Your own embeddings may stand in for the model, as an array with a row for each document.
    """
    call, models = _call_with(model, options)
    return call.table(comparing.cluster, models, call.documents(documents))


def neighbors(model: Model, word: str, **options: Any) -> Table:
    """Each of the nearest words as `word` and `score`, as in `semlat neighbors`. `plus` and `minus` make an analogy."""
    if not isinstance(word, str):
        raise SettingError("word must be one string; give further words as plus")
    call = Call(options)
    return call.table(comparing.neighbors, call.model(model), word)


def _call_with(model: Model, options: Mapping[str, Any]) -> tuple[Call, tuple[Any, Any]]:
    """A call, and its `Models` as src/tasks/comparing.rs takes them."""
    words = options.get("word_similarity")
    if not isinstance(words, Fitted):
        call = Call(options)
        return call, (call.model(model), None)
    call = Call({**options, "word_similarity": None})
    # Only its access counts, since documents are read for the other model.
    call.access = call.access.and_access(words._access)
    return call, (call.model(model), words._model)


def _score(
    task: Any,
    model: Model,
    documents: Documents,
    reference: Documents | None,
    vectors: Precomputed | None,
    options: Mapping[str, Any],
) -> Finished:
    """Runs a task that scores documents against a reference set. `vectors` are the reference's own."""
    if reference is None and vectors is not None:
        raise SettingError("reference_vectors needs reference, the documents that its rows belong to")
    call, models = _call_with(model, options)
    scored = call.documents(documents)
    against = (
        None if reference is None else call.documents(reference, "the reference", shows_ids=False, vectors=vectors)
    )
    return call.run(task, models, scored, against)


def _pairwise_on_matrices(a: Any, b: Any, options: Mapping[str, Any]) -> Any:
    # The metrics for distributions have only dense kernels.
    has_sparse_kernel = options.get("metric") in (None, "cosine", "euclidean")
    as_sparse = has_sparse_kernel and any(map(scipy.sparse.issparse, (a, b)))
    first = _matrix(a, "a", as_sparse)
    second = None if b is None else _matrix(b, "b", as_sparse)
    finished = Call(options).run(comparing.pairwise_on_matrices, first, second)
    if finished["result"] is None:
        return table_of(finished)
    return finished["result"]


def _matrix(matrix: Any, name: str, as_sparse: bool) -> Any:
    """Twin: src/matrices.rs."""
    if isinstance(matrix, str | os.PathLike):
        return matrix
    is_sparse = scipy.sparse.issparse(matrix)
    values: Any = matrix if is_sparse else np.asarray(collected(matrix))
    if values.ndim != 2 or values.dtype.kind not in "biuf":
        raise InputError(
            f"{name} must be a matrix of numbers with a row for each item, such as `transform` gives\n"
            "  For documents, give the model that turns them into vectors."
        )
    values = values.astype(np.float32 if values.dtype == np.float32 else np.float64, copy=False)
    if not as_sparse:
        return values.toarray() if is_sparse else np.require(values, requirements="A")
    rows = scipy.sparse.csr_array(values)
    rows.check_format()
    return Matrix(rows, None).weights()
