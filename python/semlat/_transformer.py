"""Estimators that turn documents into vectors."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import TransformerMixin
from sklearn.utils.validation import check_is_fitted

from ._documents import Documents, Settled
from ._estimator import Estimator, warn_of_unknown
from ._tasks.topics import embed


class Transformer(TransformerMixin, Estimator):  # type: ignore[misc]
    """`transform` gives a float32 row for each document."""

    def transform(self, X: Documents) -> NDArray[np.float32]:
        """A row for each document, in order. One with no known word gets zeros, and draws a warning."""
        return self._vectors(self._new_documents(X))

    def fit_transform(self, X: Documents, y: object = None, *, words: Iterable[str] | None = None) -> Any:
        """Every document gets a row, also one that `where` or `dedupe` leaves out of training."""
        documents = self._training_documents(X, words)
        return self.fit(documents).transform(documents)

    def get_feature_names_out(self, input_features: Iterable[str] | None = None) -> NDArray[np.object_]:
        """The names of `transform`'s columns, as in the command line's CSV."""
        check_is_fitted(self)
        return np.array(self._column_names(), object)

    def _column_names(self) -> list[str]:
        return self._model.facts().get("columns") or [f"dimension_{at}" for at in range(self.n_components_)]

    def _vectors(self, documents: Settled) -> NDArray[np.float32]:
        if documents.is_empty:
            return np.zeros((0, self.n_components_), np.float32)
        vectors: NDArray[np.float32]
        vectors, tokens = embed(self, documents, **self._transform_options(documents))
        if isinstance(vectors, np.ndarray):
            # The prior's shares would pass for a result, and NaN would stop a Pipeline.
            vectors[tokens == 0] = 0
        warn_of_unknown(tokens, "their rows are zeros")
        return vectors

    def _transform_options(self, documents: Settled) -> dict[str, Any]:
        return self._reading_options(documents)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags
