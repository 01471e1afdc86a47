"""LSA and PCA."""

from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import Any, ClassVar, Literal

import numpy as np
from numpy.typing import NDArray

from ._estimator import Estimator


@dataclass(eq=False, repr=False)
class LSA(Estimator):
    """Latent semantic analysis. It weighs the terms itself, so give it text or plain counts.

    After `fit`: `components_`, `words_`, `singular_values_` and `explained_variance_ratio_`.
    """

    _kind: ClassVar[str] = "lsa"

    n_components: int | None = None
    _: KW_ONLY
    weighting: Literal["count", "tfidf", "log-entropy"] = "log-entropy"
    ngrams: int = 1
    n_iter: int | None = None

    @cached_property
    def components_(self) -> NDArray[np.float64]:
        """Dimensions x `words_`."""
        return self._in_own_columns(self._fitted.components())

    def _note(self, facts: dict[str, Any]) -> None:
        self.singular_values_ = np.array(facts["singular_values"])
        self.explained_variance_ratio_ = np.array(facts["variance_shares"])


class PCA(LSA):
    """LSA about the mean document: principal components."""

    _kind: ClassVar[str] = "pca"
