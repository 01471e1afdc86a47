"""One call of a task: its inputs and keywords go to the library, and its outcome comes back."""

import json
import math
import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any, Protocol, TypeAlias, TypedDict, runtime_checkable

import numpy as np

from . import _native
from ._documents import Documents, Reader, settled
from ._index import SearchIndex
from ._precomputed import DEFAULT_NAME, Precomputed, check_order, is_array, native_vectors
from ._table import NativeColumn, Notice, Summary, Table
from ._tables import words_of
from ._work import Work, thread_count
from .errors import SettingError

# scikit-learn's names, which every task takes too.
ALIASES = {"n_jobs": "threads", "random_state": "seed"}
WORD_LISTS = ("stop_words", "extra_stop_words", "protect")


@runtime_checkable
class Fitted(Protocol):
    """An estimator, as a task sees it."""

    _access: _native.Access
    _columns: list[str] | None
    _model: _native.Model
    pretokenized: bool


# A fitted estimator, the path of a model's file, or the documents' own vectors in place of a model.
Model: TypeAlias = Fitted | str | os.PathLike[str] | Precomputed


class Finished(TypedDict):
    """Twin: src/call.rs."""

    result: Any
    notices: list[tuple[str, str]]
    table: list[NativeColumn] | None
    side_tables: list[tuple[str, list[NativeColumn]]]
    access: _native.Access


class Call:
    """Twin: src/call.rs. `aliases` maps keywords to the fields that they stand for, beside `ALIASES`."""

    def __init__(self, options: Mapping[str, Any], aliases: Mapping[str, str] | None = None) -> None:
        given = dict(options)
        progress = given.pop("progress", True)
        if given.get("n_jobs") is not None:
            given["n_jobs"] = thread_count(given["n_jobs"])
        used = {keyword: field for keyword, field in ALIASES.items() if keyword in given} | dict(aliases or {})
        self.options = json.dumps({used.get(name, name): _option(name, value) for name, value in given.items()})
        self.access = _native.Access()
        self._reader = Reader(pretokenized=bool(given.get("pretokenized")))
        self._names_column = given.get("text_column") is not None
        # The array that was given in place of a model.
        self._stand_in: Precomputed | None = None
        self.work = Work(progress=progress, keywords={field: keyword for keyword, field in used.items()})

    def model(self, model: Model) -> _native.Model | _native.Vectors | str | os.PathLike[str]:
        """A model as the library takes it. Documents that are converted after it are for this model."""
        if isinstance(model, str | os.PathLike):
            self._reader = replace(self._reader, path=model)
            return model
        if not isinstance(model, Fitted):
            if is_array(model):
                self._stand_in = model
                return native_vectors(model)
            raise SettingError(
                "model must be one of semlat's estimators after `fit`, the path of a model's file, "
                "or an array with a row for each document"
            )
        self.access = self.access.and_access(model._access)
        pretokenized = self._reader.pretokenized or model.pretokenized
        self._reader = Reader(model._model, model._columns, pretokenized, type(model).__name__)
        return model._model

    def index(self, index: SearchIndex | str | os.PathLike[str]) -> _native.SearchIndex | str | os.PathLike[str]:
        """The same for an index, whose model the queries are for."""
        if not isinstance(index, SearchIndex):
            self._reader = replace(self._reader, path=index)
            return index
        self._reader = Reader(index._index.model, pretokenized=self._reader.pretokenized)
        return index._index

    def documents(
        self,
        documents: Documents,
        name: str | None = None,
        *,
        shows_ids: bool = True,
        vectors: Precomputed | None = None,
    ) -> _native.Documents:
        """Documents of any form as the library takes them. Messages call those that are no file `name`.

        A data frame's index is taken for ids only if the result `shows_ids`. `vectors` are the documents' own.
        """
        given = settled(documents, names_column=self._names_column)
        # The main documents are those with no name.
        check_order(self._stand_in if vectors is None and name is None else vectors, documents)
        if vectors is not None:
            given = replace(given, vectors=native_vectors(vectors, f"the vectors of {name}" if name else DEFAULT_NAME))
        return (given if shows_ids else given.without_index()).native(self._reader, name)

    def run(self, task: Callable[..., Finished], *inputs: Any) -> Finished:
        """For a task whose result is more than rows."""
        with self.work:
            return task(self, *inputs)

    def table(self, task: Callable[..., Finished], *inputs: Any) -> Table:
        """The task's rows. There are none if `output` names a file for them."""
        return table_of(self.run(task, *inputs))


def summary_of(finished: Finished) -> Summary:
    return Summary(Notice(*notice) for notice in finished["notices"])


def side_tables_of(finished: Finished) -> dict[str, Table]:
    return {name: Table(columns) for name, columns in finished["side_tables"]}


def table_of(finished: Finished) -> Table:
    return Table(finished["table"] or (), summary_of(finished), side_tables_of(finished))


def is_estimator(subject: object) -> bool:
    """Also before `fit`. It asks the class, since a data frame may have a column called `fit`."""
    return hasattr(type(subject), "fit")


def _option(name: str, value: Any) -> Any:
    if name.endswith("where") and isinstance(value, Mapping):
        return [{"column": column, "values": _cells(values)} for column, values in value.items()]
    if name == "at" and isinstance(value, Mapping):
        chosen = value.items()
        return [column if values is None else {"column": column, "values": _cells(values)} for column, values in chosen]
    if name in WORD_LISTS and not isinstance(value, os.PathLike | None):
        return _word_list(name, value)
    if name == "language" and value is not None:
        return words_of(value.split(",") if isinstance(value, str) else value, name)
    if name == "seed_words" and isinstance(value, Mapping):
        lists = {topic: [words] if isinstance(words, str) else words for topic, words in value.items()}
        return {str(topic): words_of(words, "seed words") for topic, words in lists.items()}
    if name == "class_weight" and not isinstance(value, str | None):
        raise SettingError(
            "class_weight must be 'balanced' or None, since a weight of your own for each class is not supported\n"
            "  To give a class more weight, repeat its documents."
        )
    return _plain(name, value)


def _word_list(name: str, words: Any) -> Any:
    if isinstance(words, str):
        advice = "" if name == "protect" else "; for a built-in list, give language='english'"
        raise SettingError(f"{name} is a list of words or a pathlib.Path{advice}")
    has_files = isinstance(words, list | tuple) and any(isinstance(word, os.PathLike) for word in words)
    return _plain(name, words) if has_files else words_of(words, name)


def _cells(values: Any) -> list[str]:
    several = values if isinstance(values, Iterable) and not isinstance(values, str) else [values]
    return ["" if value is None else str(value) for value in several]


def _plain(name: str, value: Any) -> Any:
    """A value as JSON can hold it."""
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float) and not math.isfinite(value):
        raise SettingError(f"{name} must be finite, not {value}")
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, os.PathLike):
        return json.loads(_native.path_option(value))
    if isinstance(value, Mapping):
        return {str(key): _plain(name, item) for key, item in value.items()}
    if isinstance(value, Iterable) and not isinstance(value, bytes):
        return [_plain(name, item) for item in value]
    raise SettingError(f"{name} cannot be {value!r:.60}")
