"""Naive Bayes, logistic regression and linear support vector machines."""

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import ClassifierMixin, clone
from sklearn.frozen import FrozenEstimator
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d

from . import _native
from ._call import Call, Model, table_of
from ._documents import Documents, Frame, Matrix, Rows, Settled, with_columns
from ._estimator import Estimator, warn_of_unknown
from ._precomputed import PRECOMPUTED, Precomputed, check_order, checked_matrix, is_array, native_vectors
from ._table import Table
from ._tables import cells, column_names, is_missing, is_table, rows_of
from .errors import InputError, SettingError


class Classifier(ClassifierMixin, Estimator):  # type: ignore[misc]
    """`features` is a model whose vectors are learned from, in place of terms: an estimator, or a file's path.

    One that is not fitted is fitted on the same documents. scikit-learn's `clone` forgets a fit, so in a grid search
    give a path or a `FrozenEstimator` to keep one.

    With `features="precomputed"`, X is a matrix of your own embeddings. Or `features` is that matrix, and `fit` takes
    the documents that its rows belong to. Either way, new documents are then given as their embeddings.

    After `fit`: `classes_`, `words_`, and with `holdout` or `folds` the `holdout_scores_`.
    """

    _own_parameters: ClassVar[dict[str, Any]] = {"features": None}

    features: Estimator | Precomputed | None
    label_column: str | None

    if TYPE_CHECKING:

        def __init__(self, **parameters: Any) -> None: ...

    def fit(self, X: Documents, y: Any = None, *, words: Iterable[str] | None = None) -> Self:
        """Learns the labels `y`, or else those in a table's or a file's label column. A missing one is left out."""
        features: Any = self.features
        if isinstance(features, str) and features == PRECOMPUTED:
            features = checked_matrix(X)
            X = [None] * len(features)
        check_order(features, X)
        documents = self._training_documents(X, words)
        parameters = self._training_parameters(documents)
        labels = self._own_labels(documents) if y is None else _checked_labels(y)
        features = _feature_model(features, documents)
        if y is not None:
            parameters.pop("label_column", None)
            documents = with_columns(documents, label=labels)
        finished = self._train(documents, parameters, features=features)
        self.holdout_scores_: Table | None = None
        if parameters.keys() & {"holdout", "folds", "group_by", "split_pieces"}:
            self.holdout_scores_ = table_of(finished)
        if labels is not None:
            self._name_classes(labels)
        return self

    def predict(self, X: Documents) -> NDArray[Any]:
        """Each document's class. One with no known word gets the likeliest of all, and draws a warning."""
        rows = self._predictions(X, top=1)
        positions = {self._labels[place]: position for position, place in enumerate(self._places)}
        best = [] if rows is None else [positions[label] for label in rows["label_1"]]
        predicted: NDArray[Any] = self.classes_[best]
        return predicted

    def _scores(self, X: Documents) -> NDArray[np.float64]:
        """Documents x `classes_`."""
        rows = self._predictions(X)
        return np.zeros((0, len(self.classes_))) if rows is None else rows["scores"][:, self._places]

    def _predictions(self, X: Documents, **options: Any) -> Table | None:
        """The rows of `semlat predict`, or None if there are no documents."""
        documents = self._new_documents(X)
        if documents.is_empty:
            return None
        call = Call(self._reading_options(documents) | options)
        rows = call.table(_native.judging.predict, call.model(self), call.documents(documents))
        warn_of_unknown(rows["tokens"], "their classes rest on no word")
        return rows

    def _new_documents(self, X: Documents) -> Settled:
        if self._fitted.facts()["features_kind"] != PRECOMPUTED:
            return super()._new_documents(X)
        vectors = None if isinstance(X, list | tuple) and not X else checked_matrix(X)
        if vectors is None or not len(vectors):
            return Settled(Rows([]))
        return Settled(Rows([None] * len(vectors)), vectors=native_vectors(vectors))

    def _own_labels(self, documents: Settled) -> list[Any] | None:
        """The cells of a data frame's label column, if it has a plain one."""
        form = documents.form
        name = self.label_column or "label"
        if isinstance(form, Matrix | Rows) and name not in documents.columns:
            raise InputError(
                f"{type(self).__name__} requires y to be passed, but the target y is None\n"
                "  Give the labels as y, or a table with a label column."
            )
        if name in documents.columns or not isinstance(form, Frame):
            return None
        if (column_names(form.table) or []).count(name) != 1:
            return None
        labels = rows_of(form.table[name], "labels")
        return None if any(isinstance(label, list | dict | np.ndarray) for label in labels) else labels

    def _note(self, facts: dict[str, Any]) -> None:
        self._labels: list[str] = facts["labels"]
        self.classes_: NDArray[Any] = np.array(self._labels, object)
        # Where each of `classes_` is among the model's, which are in the order of their text.
        self._places = np.arange(len(self.classes_))
        if facts["features_kind"] == PRECOMPUTED:
            self.n_features_in_ = facts["n_components"]

    def _name_classes(self, labels: list[Any]) -> None:
        """Puts the caller's own values in place of the model's text for them."""
        distinct = list(dict.fromkeys(labels))
        keys = map(_native.estimators.label_key, cells(distinct, "labels"))
        own = dict(reversed(list(zip(keys, distinct, strict=True))))
        values = [own.get(_native.estimators.label_key(text), text) for text in self.classes_]
        is_uniform = len(set(map(type, values))) == 1 and not isinstance(values[0], str | tuple)
        classes = np.array(values) if is_uniform else np.fromiter(values, object)
        try:
            self._places = np.argsort(classes)
        except TypeError:
            # Values that have no order keep that of their text.
            pass
        self.classes_ = classes[self._places]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        # As for MultinomialNB: the tag is about points in a plane, which are no counts of words.
        tags.classifier_tags.poor_score = True
        return tags


def _feature_model(features: Any, documents: Settled) -> Model | None:
    if isinstance(features, FrozenEstimator):
        check_is_fitted(features)
        return features.estimator  # type: ignore[no-any-return]
    if isinstance(features, Estimator) and not features.__sklearn_is_fitted__():
        return clone(features).fit(documents)  # type: ignore[no-any-return]
    if not (isinstance(features, Estimator | str | os.PathLike | None) or is_array(features)):
        raise SettingError("features must be one of semlat's estimators, the path of a model's file, or embeddings")
    return features  # type: ignore[no-any-return]


def _checked_labels(y: Any) -> list[Any]:
    if not is_table(y) and hasattr(y, "__array__") and not isinstance(y, Iterable):
        y = np.asarray(y)
    if isinstance(y, np.ndarray) and y.ndim > 1:
        y = column_or_1d(y, warn=True)
    labels = rows_of(y, "labels")
    if any(issubclass(kind, list | dict | set | np.ndarray) for kind in set(map(type, labels))):
        raise InputError("the labels must be single values, with one class for each document")
    present = [label for label in set(labels) if not is_missing(label)]
    if present and all(isinstance(label, float | np.floating) for label in present):
        try:
            check_classification_targets(present)
        except ValueError as error:
            raise InputError(str(error)) from None
    if len(present) == 1:
        raise InputError(f"the labels make one class, {present[0]!r:.60}, and a classifier needs two or more")
    return labels


class NaiveBayes(Classifier):
    """Naive Bayes over terms, or over a topic model's shares. The parameters are those of `semlat train nb`."""

    _kind: ClassVar[str] = "nb"

    def predict_proba(self, X: Documents) -> NDArray[np.float64]:
        """Documents x `classes_`."""
        return self._scores(X)


class Logistic(Classifier):
    """Multinomial logistic regression. The parameters are those of `semlat train logistic`.

    After `fit`: the `cost_` and `temperature_` that cross-validation chose, or else the given cost and 1.
    """

    _kind: ClassVar[str] = "logistic"

    cost: float | None

    def predict_proba(self, X: Documents) -> NDArray[np.float64]:
        """Documents x `classes_`."""
        return self._scores(X)

    def _note(self, facts: dict[str, Any]) -> None:
        super()._note(facts)
        cost: Any = facts.get("chosen_cost", self.cost)
        self.cost_: float = cost
        self.temperature_: float = facts.get("temperature", 1.0)


class SVM(Classifier):
    """A linear support vector machine. The parameters are those of `semlat train svm`."""

    _kind: ClassVar[str] = "svm"

    def decision_function(self, X: Documents) -> NDArray[np.float64]:
        """Each class's signed margin against the rest. With two classes it is one value, which favours the second."""
        margins = self._scores(X)
        return (margins[:, 1] - margins[:, 0]) / 2 if len(self.classes_) == 2 else margins
