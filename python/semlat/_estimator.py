"""What all estimators share: the vocabulary's filters, fitting, transforming and saving."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from . import _native
from ._documents import Documents, Frame, Matrix, Reader, Settled, listed_words, settled, with_columns
from ._report import Report
from ._tables import words_of
from ._tasks import topics as tasks
from ._work import ESTIMATOR_KEYWORDS, Work, warn
from .errors import SettingError

# A value for each document, or the name of a column.
Column: TypeAlias = Iterable[object] | str


def _with_file(access: _native.Access, documents: Settled) -> _native.Access:
    for path in documents.paths:
        access = access.and_file(path)
    return access


@dataclass(kw_only=True, eq=False, repr=False)
class Estimator(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """The filters are the command line's options of the same names, and `None` picks its default.

    `random_state` is 1 by default, and `n_jobs` all cores; the model depends on the first alone.
    """

    _kind: ClassVar[str]

    language: str | Iterable[str] | None = None
    stop_words: Iterable[str] | os.PathLike[str] | None = None
    extra_stop_words: Iterable[str] | os.PathLike[str] | None = None
    min_length: int | None = None
    min_count: int | None = None
    min_df: int | float | None = None
    max_df: int | float | None = None
    max_words: int | None = None
    stem: bool = False
    lemmatize: bool = False
    strip_accents: bool = False
    phrases: bool = False
    phrase_threshold: float | None = None
    keep_all: bool = False
    pretokenized: bool = False
    protect: Iterable[str] | os.PathLike[str] | None = None
    strip_quoted: bool = False
    random_state: int | None = None
    device: str = "auto"
    n_jobs: int | None = None
    progress: bool = True

    def fit(self, X: Documents, y: object = None, *, words: Iterable[str] | None = None) -> Self:
        """Trains on strings, token lists, a matrix of counts or a `Path`. `words` names a matrix's columns."""
        given = settled(X).without_index()
        columns = None
        if isinstance(given.form, Matrix):
            columns = given.form.words_for(Reader()) if words is None else listed_words(words)
            given = replace(given, form=replace(given.form, words=columns))
        elif words is not None:
            raise SettingError("words names the columns of a matrix, and these documents are none")
        documents = given.native(Reader(pretokenized=self.pretokenized))
        with self._work() as work:
            model = _native.train(self._kind, self._settings(), documents, work)
        self._adopt(model, columns, _with_file(self._access_of_settings(), given))
        if warning := self._model.facts().get("warning"):
            warn(warning)
        return self

    def transform(self, X: Documents) -> NDArray[np.float32]:
        """A row for each document, in order. One with no known word gets zeros, and draws a warning."""
        check_is_fitted(self)
        documents = settled(X).without_index()
        if documents.is_empty:
            return np.zeros((0, self.n_components_), np.float32)
        vectors, tokens = tasks.embed(self, documents, **self._transform_options())
        empty = np.flatnonzero(tokens == 0)
        if len(empty):
            # The prior's shares would pass for a result, and NaN would stop a Pipeline.
            vectors[empty] = 0
            warn(
                f"{len(empty)} of {len(vectors)} documents have no word that the model knows, such as the one at "
                f"position {empty[0]}, and their rows are zeros\n  known_tokens(X) > 0 picks the others."
            )
        return vectors

    def known_tokens(self, X: Documents) -> NDArray[np.int64]:
        """How many of each document's tokens the model knows, as in the command line's `tokens`."""
        with self._work() as work:
            return np.array(self._fitted.known_tokens(self._read(X), work), dtype=np.int64)

    def fit_transform(self, X: Documents, y: object = None, *, words: Iterable[str] | None = None) -> Any:
        documents = settled(X)
        return self.fit(documents, words=words).transform(documents)

    def get_feature_names_out(self, input_features: object = None) -> NDArray[np.object_]:
        """The names of `transform`'s columns, as in the command line's CSV."""
        facts = self._fitted.facts()
        return np.array(facts.get("columns") or [f"dimension_{at}" for at in range(facts["n_components"])], object)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a `.slm` file, which `semlat.load` and the command line read.

        It replaces only another model, and is no more readable than the files that this one came from.
        """
        self._fitted.save(path, self._access, Work())

    def report(
        self,
        X: Documents | None = None,
        *,
        by: Column | None = None,
        dates: Column | None = None,
        period: str = "month",
        date_order: str | None = None,
        ids: Iterable[object] | None = None,
        text: bool = True,
        title: str | None = None,
    ) -> Report:
        """The page of `semlat report`, which a notebook shows. It quotes documents, unless `text` is false.

        Without text it also leaves out the words, ids and groups that only one document has.
        `by` and `dates` have a value for each document, or name a column of a table or a `Path`. `ids` are
        by default a pandas column's index, or else count from 1. Word vectors need no documents.
        """
        check_is_fitted(self)
        options = {"by": by, "no_text": not text, "title": title or None, "random_state": self.random_state}
        if dates is not None:
            date_column = dates if isinstance(dates, str) else "dates"
            options |= {"date_column": date_column, "period": period, "date_order": date_order}
        documents = None
        if X is not None:
            documents = settled(X)
            # A table may have ids of its own, which its index gives way to.
            if ids is None and hasattr(X, "iloc") and not isinstance(documents.form, Frame):
                ids = X.index  # type: ignore[union-attr]
            documents = with_columns(documents, id=ids, dates=None if isinstance(dates, str) else dates)
        report = tasks.report(self, documents, **options, **self._run_options())
        return replace(report, _without_text="text=False")

    @cached_property
    def words_(self) -> NDArray[np.object_]:
        """The model's terms, the commonest first. After a fit on a matrix, its columns, if the terms are among them."""
        return np.array(self._term_columns or self._fitted.terms(), dtype=object)

    @cached_property
    def _term_columns(self) -> list[str] | None:
        """Stems, lemmas and the like are no columns."""
        terms = self._fitted.terms()
        return self._columns if self._columns and set(terms) <= set(self._columns) else None

    @cached_property
    def vocabulary_(self) -> dict[str, int]:
        """Each word's place in `words_`."""
        return {word: place for place, word in enumerate(self.words_)}

    @property
    def _fitted(self) -> _native.Model:
        check_is_fitted(self)
        return self._model

    def _adopt(self, model: _native.Model, columns: list[str] | None, access: _native.Access) -> None:
        for name in self._cached():
            del self.__dict__[name]
        self._model, self._columns = model, columns
        self._access = access
        facts = model.facts()
        self.n_components_: int = facts["n_components"]
        self.n_iter_: int | None = facts.get("iterations")
        self._note(facts)

    def _note(self, facts: dict[str, Any]) -> None:
        """Sets the attributes that one kind of model has."""

    def _cached(self) -> list[str]:
        return [name for name in vars(self) if isinstance(getattr(type(self), name, None), cached_property)]

    def _in_own_columns(self, matrix: NDArray[np.float64]) -> NDArray[np.float64]:
        """Lines the model's terms up with `words_`. A column that a filter dropped is zero."""
        if self._term_columns is None:
            return matrix
        place = {term: at for at, term in enumerate(self._model.terms())}
        padded = np.pad(matrix, ((0, 0), (0, 1)))
        return padded[:, [place.get(word, -1) for word in self._term_columns]]

    def _read(self, X: Documents) -> _native.Documents:
        return settled(X).without_index().native(Reader(self._fitted, self._columns, self.pretokenized))

    def _settings(self) -> dict[str, Any]:
        settings: dict[str, Any] = self.get_params(deep=False)
        if self.language is not None:
            names = self.language.split(",") if isinstance(self.language, str) else self.language
            settings["language"] = words_of(names, "language")
        for name in ("stop_words", "extra_stop_words", "protect"):
            if isinstance(settings[name], str):
                advice = "" if name == "protect" else "; for a built-in list, give language='english'"
                raise SettingError(f"{name} is a list of words or a pathlib.Path{advice}")
            if isinstance(settings[name], os.PathLike):
                settings[name] = _native.read_words(settings[name])
            settings[name] = None if settings[name] is None else words_of(settings[name], name)
        return settings

    def _access_of_settings(self) -> _native.Access:
        """Who may read the files that the parameters name."""
        access = _native.Access()
        for words in (self.stop_words, self.extra_stop_words, self.protect):
            if isinstance(words, os.PathLike):
                access = access.and_file(words)
        return access

    def _seed(self) -> int:
        return 1 if self.random_state is None else self.random_state

    def _run_options(self) -> dict[str, Any]:
        """Where a task runs, as its keywords."""
        work = self._work()
        return {"device": work.device, "n_jobs": work.threads or None, "progress": self.progress}

    def _transform_options(self) -> dict[str, Any]:
        return self._run_options()

    def _work(self) -> Work:
        return Work(self.device, self.n_jobs, self.progress, ESTIMATOR_KEYWORDS)

    def __sklearn_is_fitted__(self) -> bool:
        return "_model" in vars(self)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = tags.input_tags.sparse = tags.input_tags.positive_only = True
        tags.transformer_tags.preserves_dtype = []
        return tags

    def __getstate__(self) -> dict[str, Any]:
        cached = self._cached()
        state = {name: value for name, value in vars(self).items() if name not in cached}
        if "_model" in state:
            state["_model"] = self._model.to_bytes(Work())
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        if "_model" in state:
            self._access = state.get("_access", _native.Access())
            self._model = _native.Model.from_bytes(state["_model"], Work())
