"""The tasks that show what a model has found."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse
from numpy.typing import NDArray

from .._call import Call, Finished, Fitted, Model, is_estimator, summary_of
from .._documents import Documents, settled, with_columns
from .._index import SearchIndex
from .._native import topics as native
from .._precomputed import Precomputed
from .._report import Report
from .._table import NativeColumn, Notice, Table
from .._tables import cells


class Vectors(Table):
    """The rows of `transform`. `vectors["vector"]` is one matrix, and `feature_names` names its columns.

    For TF-IDF it is a SciPy sparse matrix, and in a data frame each row's vector is a mapping from terms to weights.
    """

    def __init__(
        self, columns: Iterable[NativeColumn], matrix: Any, feature_names: list[str], summary: Iterable[Notice]
    ) -> None:
        # A user's column must not hide the vectors.
        own = [("vector_original" if name == "vector" else name, values, places) for name, values, places in columns]
        places = None if scipy.sparse.issparse(matrix) else feature_names
        super().__init__([*own, ("vector", matrix, places)], summary)
        self.feature_names = feature_names

    def _flat(self) -> dict[str, NDArray[Any]]:
        flat = super()._flat()
        matrix: Any = self["vector"]
        if scipy.sparse.issparse(matrix):
            terms = np.array(self.feature_names, object)[matrix.indices].tolist()
            weights = matrix.data.tolist()
            spans = map(slice, matrix.indptr, matrix.indptr[1:])
            flat["vector"] = np.array([dict(zip(terms[at], weights[at], strict=True)) for at in spans], object)
        return flat


def topics(model: Model, documents: Documents | None = None, **options: Any) -> Table:
    """Each `topic` with its `share`, top `words` and their `weights`, as `semlat topics` gives them.

    With documents, each topic's `share` of each `group`, and its `difference` from a baseline, both with intervals.
    `by` names a column, or has a value for each document. `names` is a list, a mapping from numbers, or a file.
    `lambda_` stands for `--lambda`.

    With `correlations=True`, each pair of a `topic` and an `other` has its `correlation`. With no documents and `by`
    an STM's content column, each `group` has its own `words`, and the `distinctive` ones.

    `tree=True` gives a row for each merge of the topics' hierarchy, and `typical=5` each topic's best documents.
    `merge`, `drop` and `cut` edit the topics first, as an estimator's `edit_topics` does, and `save_model` stores them.

    For a dynamic model and no documents, `by="period"` gives each `period`'s `share` and `words`. `changes=True` gives
    the `words` that rise and fall most, and `follow` some words' `probability` in each `period`.
    """
    documents = _grouped(documents, options)
    options["merge"] = _groups(options.get("merge"))
    _as_text(options, "baseline")
    call = Call(options, aliases={"lambda_": "lambda"})
    return call.table(native.topics, call.model(model), None if documents is None else call.documents(documents))


def edit_topics(model: Model, merge: Any, **options: Any) -> Finished:
    """The task behind an estimator's `edit_topics`. Its result is the edited model."""
    call = Call({**options, "merge": _groups(merge)})
    return call.run(native.edit_topics, call.model(model))


def effects(model: Model, documents: Documents, formula: str | None = None, **options: Any) -> Table:
    """Each `term` of each `topic`, with its `estimate`, interval and `p`, as `semlat effects` gives them.

    `formula` names columns of the documents, as in `"party * s(year)"`, and is an STM's own by default. `cluster_by`
    names a column, or has a value for each document. With `at`, such as `{"party": ["Green", "Labour"], "year": None}`,
    the rows are predicted shares instead; `None` stands for all of a column's values.
    """
    documents = _with_column("cluster_by", "cluster", documents, options)
    call = Call({**options, "formula": formula})
    return call.table(native.effects, call.model(model), call.documents(documents))


def transform(model: Model, documents: Documents, **options: Any) -> Table:
    """Each document's `id`, known `tokens` and `vector`, as `semlat transform` gives them.

    The vectors are one matrix, which is sparse for TF-IDF, and the result's `feature_names` names its columns.
    `map="pca"` or `"mds"` gives two coordinates instead.
    """
    call = Call(options)
    finished = call.run(native.transform, call.model(model), call.documents(documents))
    if finished["result"] is None:
        return Table(summary=summary_of(finished))
    matrix, feature_names = finished["result"]
    return Vectors(finished["table"] or (), matrix, feature_names, summary_of(finished))


def embed(model: Model, documents: Documents, **options: Any) -> tuple[NDArray[np.float32], NDArray[np.int64]]:
    """The `vector` and `tokens` of `transform`, without the cost of its ids and names. TF-IDF's are sparse."""
    call = Call(options)
    matrix, tokens = call.run(native.embed, call.model(model), call.documents(documents))["result"]
    return matrix, np.array(tokens, np.int64)


def explain(model: Model, documents: Documents, **options: Any) -> Table:
    """One document's `share` of each `topic`, with that topic's `tokens` and `words` in it, as in `semlat explain`.

    `id` picks the document, unless it is the only one. With `by_word=True`, each known token has a row: its `text`,
    `word`, `topic` and `probability`.
    """
    _as_text(options, "id")
    call = Call(options)
    return call.table(native.explain, call.model(model), call.documents(documents))


def report(
    model: Model, documents: Documents | None = None, *, vectors: Precomputed | None = None, **options: Any
) -> Report:
    """The page of `semlat report`, which a notebook shows. It quotes documents, unless `no_text` is true.

    `by` names a column, or has a value for each document. Word vectors need no documents. A classifier that was
    trained on your own embeddings needs those of the documents, as `vectors`.
    """
    documents = _grouped(documents, options)
    if isinstance(model, Fitted) and options.get("title") is None:
        options["title"] = type(model).__name__
    call = Call(options)
    shown = call.model(model)
    finished = call.run(native.report, shown, None if documents is None else call.documents(documents, vectors=vectors))
    html, quoted = finished["result"]
    return Report(html, quoted, summary=summary_of(finished), _access=finished["access"])


def info(subject: Model | Documents | SearchIndex, **options: Any) -> Table:
    """One row that describes a model, documents or an index, as `semlat info` gives it. A string is a file's path.

    Every row has a `kind`, `documents` where they are known, and `words`. With `dropped=True`, each `word` that a
    model dropped has a row, with its `filter`.
    """
    call = Call(options)
    if isinstance(subject, SearchIndex):
        subject = subject.path
    if isinstance(subject, str | os.PathLike):
        return call.table(native.info, call.documents(Path(subject)))
    return call.table(native.info, call.model(subject) if is_estimator(subject) else call.documents(subject))  # type: ignore[arg-type]


def _groups(merge: Any) -> Any:
    """A plain list of topics is one group."""

    def is_list(value: Any) -> bool:
        return isinstance(value, Iterable) and not isinstance(value, str)

    if not is_list(merge):
        return None if merge is None else [[merge]]
    items = list(merge)
    return items if all(map(is_list, items)) else [items]


def _grouped(documents: Documents | None, options: dict[str, Any]) -> Documents | None:
    if documents is None:
        # The library says that these need documents, whatever their values.
        options.update({name: name for name in ("by", "cluster_by") if not isinstance(options.get(name), str | None)})
        return None
    return _with_column("cluster_by", "cluster", _with_column("by", "group", documents, options), options)


def _with_column(option: str, default_name: str, documents: Documents, options: dict[str, Any]) -> Documents:
    """Makes the values of an option a column of the documents, and the option that column's name."""
    values = options.get(option)
    if values is None or isinstance(values, str):
        return documents
    name = str(getattr(values, "name", None) or default_name)
    # A column called `id` would name the documents instead.
    options[option] = default_name if name.lower() == "id" else name
    given = settled(documents, names_column=options.get("text_column") is not None)
    return with_columns(given, **{options[option]: values})


def _as_text(options: dict[str, Any], name: str) -> None:
    """Ids and groups are text, though a caller may hold them as numbers."""
    if options.get(name) is not None:
        [options[name]] = cells([options[name]], name)
