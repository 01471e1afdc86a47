"""TF-IDF and BM25."""

from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
import scipy.sparse
from numpy.typing import NDArray

from ._documents import Settled
from ._transformer import Transformer


class TFIDF(Transformer):
    """Weights for words and n-grams. The parameters are those of `semlat train tfidf`, and rare words stay.

    `transform` gives a SciPy sparse matrix of documents x `words_`. After `fit`: `words_`, `vocabulary_` and `idf_`.
    """

    _kind: ClassVar[str] = "tfidf"

    if TYPE_CHECKING:

        def __init__(self, **parameters: Any) -> None: ...

    @cached_property
    def idf_(self) -> NDArray[np.float64]:
        """The weight of each of `words_`."""
        weights: NDArray[np.float64] = self._in_own_columns(self._fitted.term_weights()[np.newaxis])[0]
        return weights

    def _vectors(self, documents: Settled) -> Any:
        if documents.is_empty:
            return scipy.sparse.csr_matrix((0, self.n_components_), dtype=np.float32)
        weights: Any = super()._vectors(documents)
        if self._places is None:
            return weights
        parts = weights.data, self._places[weights.indices], weights.indptr
        return scipy.sparse.csr_matrix(parts, (weights.shape[0], self.n_components_)).sorted_indices()

    def _note(self, facts: dict[str, Any]) -> None:
        # After a fit on a matrix, the column that each of the model's terms came from.
        self._places: NDArray[np.int64] | None = None
        if self._term_columns is not None:
            self._places = np.array([self.vocabulary_[term] for term in self._model.terms()])
            self.n_components_ = len(self._term_columns)

    def _column_names(self) -> list[str]:
        return list(self.words_)


class BM25(TFIDF):
    """Weights by which `search` ranks documents for short queries. The parameters are those of `semlat train bm25`.

    `transform` gives each document's weights, so that its score is their product with a query's counts.
    """

    _kind: ClassVar[str] = "bm25"
