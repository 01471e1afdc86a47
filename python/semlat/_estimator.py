"""What all estimators share: fitting, their words, reports and saving."""

import json
import os
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray
from sklearn.utils.validation import check_is_fitted

from . import _native
from ._call import Call, Finished, Model, summary_of
from ._documents import Documents, Files, Frame, Matrix, Reader, Rows, Settled, listed_words, settled, with_columns
from ._parameters import Configured, parameters_in
from ._report import Report
from ._table import Summary
from ._tables import column_names
from ._tasks import topics as tasks
from ._work import ESTIMATOR_KEYWORDS, Work, warn
from .errors import SettingError

# A value for each document, or the name of a column.
Column: TypeAlias = Iterable[object] | str

# These say how a file is laid out, which no model remembers.
LAYOUT = ("input_format", "encoding", "sheet", "no_header", "header_rows", "no_quotes", "vocabulary", "first_word")


def warn_of_unknown(tokens: NDArray[np.int64], outcome: str) -> None:
    """`tokens` has the number that the model knows in each document. `outcome` is what those with none get."""
    unknown = np.flatnonzero(tokens == 0)
    if len(unknown):
        warn(
            f"{len(unknown)} of {len(tokens)} documents have no word that the model knows, such as the one at "
            f"position {unknown[0]}, and {outcome}\n  known_tokens(X) > 0 picks the others."
        )


class Estimator(Configured):
    """The parameters are the options of `semlat train` by the same names, and `None` picks an option's default.

    `random_state` is 1 by default, and `n_jobs` all cores; the model depends on the first alone.
    After `fit`, `summary_` says what was read, guessed and filtered.
    """

    device: str
    n_jobs: int | None
    pretokenized: bool
    progress: bool
    random_state: int | None
    text_column: str | Iterable[str] | None

    def fit(self, X: Documents, y: object = None, *, words: Iterable[str] | None = None) -> Self:
        """Trains on strings, token lists, a data frame, a matrix or a `Path`. `words` names a matrix's columns."""
        documents = self._training_documents(X, words)
        self._train(documents, self._training_parameters(documents))
        return self

    def known_tokens(self, X: Documents) -> NDArray[np.int64]:
        """How many of each document's tokens the model knows, as in the command line's `tokens`."""
        documents = self._new_documents(X)
        if documents.is_empty:
            return np.zeros(0, np.int64)
        call = Call(self._reading_options(documents))
        finished = call.run(_native.estimators.known_tokens, call.model(self), call.documents(documents))
        return np.array(finished["result"], np.int64)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a `.slm` file, which `semlat.load` and the command line read.

        It replaces only another model, and is no more readable than the files that this one came from.
        """
        with Work(progress=self.progress) as work:
            self._model_to_save().save(path, self._access, work)

    def _model_to_save(self) -> _native.Model:
        return self._fitted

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
        options: dict[str, Any] = {
            "by": by,
            "no_text": not text,
            "title": title or None,
            "random_state": self.random_state,
        }
        if dates is not None:
            date_column = dates if isinstance(dates, str) else "dates"
            options |= {"date_column": date_column, "period": period, "date_order": date_order}
        documents = None
        if X is not None:
            documents = self._settled(X)
            # A table may have ids of its own, which its index gives way to.
            if ids is None and hasattr(X, "iloc") and not isinstance(documents.form, Frame):
                ids = X.index  # type: ignore[union-attr]
            documents = with_columns(documents, id=ids, dates=None if isinstance(dates, str) else dates)
        options |= self._run_options() if documents is None else self._reading_options(documents)
        report = tasks.report(self, documents, **options)
        return replace(report, _without_text="text=False")

    @cached_property
    def words_(self) -> NDArray[np.object_]:
        """The model's terms, the commonest first. After a fit on a matrix, its columns, if the terms are among them."""
        return np.array(self._term_columns or self._fitted.terms(), dtype=object)

    @cached_property
    def _term_columns(self) -> list[str] | None:
        """Stems, lemmas and the like are no columns."""
        check_is_fitted(self)
        return self._columns if self._columns and set(self._model.terms()) <= set(self._columns) else None

    @cached_property
    def vocabulary_(self) -> dict[str, int]:
        """Each word's place in `words_`."""
        return {word: place for place, word in enumerate(self.words_)}

    @property
    def _fitted(self) -> _native.Model:
        check_is_fitted(self)
        return self._model

    def _settled(self, X: Documents) -> Settled:
        return settled(X, names_column=self._names_a_column_of(X))

    def _names_a_column_of(self, X: Documents) -> bool:
        named = [self.text_column] if isinstance(self.text_column, str) else self.text_column or []
        return bool(named) and set(named) <= set(column_names(X) or [])

    def _training_documents(self, X: Documents, words: Iterable[str] | None) -> Settled:
        """A matrix among them has names for its columns."""
        documents = self._settled(X).without_index()
        form = documents.form
        if isinstance(form, Matrix):
            columns = form.words_for(Reader()) if words is None else listed_words(words)
            return replace(documents, form=replace(form, words=columns))
        if words is not None:
            raise SettingError("words names the columns of a matrix, and these documents are none")
        return documents

    def _training_parameters(self, documents: Settled) -> dict[str, Any]:
        parameters = self._changed()
        if not isinstance(documents.form, Frame | Files):
            # The caller has picked the column out.
            parameters.pop("text_column", None)
        return parameters

    def _train(
        self, documents: Settled, parameters: dict[str, Any], update: bool = False, features: Model | None = None
    ) -> Finished:
        """The estimator changes only once training has succeeded."""
        call = self._call(parameters)
        bases = [call.model(self) if update else None, None if features is None else call.model(features)]
        finished = call.run(_native.training.train, self._kind, call.documents(documents), *bases)
        if update:
            self._adopt(finished["result"], self._columns, finished["access"], summary_of(finished))
        else:
            self._adopt_result(finished, documents)
        return finished

    def _call(self, parameters: dict[str, Any]) -> Call:
        options, aliases = self._as_options(parameters)
        return Call(options | {"progress": self.progress}, aliases)

    def _adopt_result(self, finished: Finished, documents: Settled) -> None:
        columns = documents.form.words if isinstance(documents.form, Matrix) else None
        self._adopt(finished["result"], columns, finished["access"], summary_of(finished))

    def _adopt(self, model: _native.Model, columns: list[str] | None, access: _native.Access, summary: Summary) -> None:
        for name in [*self._cached(), "n_features_in_"]:
            self.__dict__.pop(name, None)
        facts = model.facts()
        self._model = model
        self._columns = model.terms() if facts.get("is_weighted") else columns
        self._access = access
        self._strips_quoted = bool(json.loads(model.settings()).get("strip_quoted"))
        self.summary_ = summary
        self.n_components_: int = facts["n_components"]
        self.n_iter_: int | None = facts.get("iterations")
        if self._columns is not None:
            self.n_features_in_ = len(self._columns)
        self._note(facts)

    def _note(self, facts: dict[str, Any]) -> None:
        """Sets the attributes that one kind of model has."""

    def _cached(self) -> list[str]:
        return [name for name in vars(self) if isinstance(getattr(type(self), name, None), cached_property)]

    def _in_own_columns(self, matrix: NDArray[np.float64]) -> NDArray[np.float64]:
        """Lines the model's terms up with `words_`. A column that a filter dropped is zero."""
        terms = self._model.terms()
        if self._term_columns is None or self._term_columns == terms:
            return matrix
        place = {term: at for at, term in enumerate(terms)}
        padded = np.pad(matrix, ((0, 0), (0, 1)))
        return padded[:, [place.get(word, -1) for word in self._term_columns]]

    def _new_documents(self, X: Documents) -> Settled:
        """Documents for the fitted model, whose results have no ids."""
        check_is_fitted(self)
        return self._settled(X).without_index()

    def _reader(self) -> Reader:
        return Reader(self._fitted, self._columns, self.pretokenized, type(self).__name__)

    def _run_options(self) -> dict[str, Any]:
        """Where a task runs, as its keywords."""
        shared = parameters_in("shared") - {"random_state"} | {"progress"}
        return {name: value for name, value in self._changed().items() if name in shared}

    def _reading_options(self, documents: Settled) -> dict[str, Any]:
        """Those, and how new documents are read. No option that chooses or cuts documents is among them."""
        form = documents.form
        names = list(LAYOUT) if isinstance(form, Files) else []
        # The model remembers these two, and would say at every call that it took them.
        if isinstance(form, Frame) and self._names_a_column_of(form.table):
            names.append("text_column")
        if isinstance(form, Frame | Rows) and self._strips_quoted:
            names.append("strip_quoted")
        return {name: getattr(self, name) for name in names} | self._run_options()

    def _work(self) -> Work:
        return Work(self.n_jobs, self.progress, ESTIMATOR_KEYWORDS)

    def __sklearn_is_fitted__(self) -> bool:
        return "_model" in vars(self)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        tags.input_tags.sparse = True
        tags.input_tags.positive_only = True
        # This is scikit-learn's only tag for a matrix of whole numbers.
        tags.input_tags.categorical = True
        return tags

    def __getstate__(self) -> dict[str, Any]:
        cached = self._cached()
        state = {name: value for name, value in vars(self).items() if name not in cached}
        if "_model" in state:
            state["_model"] = self._model.to_bytes(Work())
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        # A pickle from an earlier release lacks the parameters and attributes that were added since.
        self.__dict__.update(self._defaults)
        if "_model" in state:
            model = _native.Model.from_bytes(state["_model"], Work())
            self._adopt(model, state["_columns"], _native.Access(), Summary())
        self.__dict__.update({name: value for name, value in state.items() if name != "_model"})
