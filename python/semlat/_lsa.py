"""LSA and PCA."""

from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from ._call import Call, Finished, Model
from ._documents import Matrix, Settled
from ._native import estimators as native
from ._parameters import parameters_in
from ._transformer import Transformer
from ._work import warn
from .errors import InputError, SettingError

# The `weighting` that takes even whole numbers as weights.
AS_GIVEN = "none"


class LSA(Transformer):
    """Latent semantic analysis. The parameters are those of `semlat train lsa`.

    Text and whole counts are filtered and weighted. Any other matrix, such as `TfidfVectorizer`'s, is factorised as
    it is, and so are whole numbers with `weighting="none"`. Such a model transforms only matrices like that one.

    After `fit`: `components_`, `words_`, `singular_values_` and `explained_variance_ratio_`.
    """

    _kind: ClassVar[str] = "lsa"

    @cached_property
    def components_(self) -> NDArray[np.float64]:
        """Dimensions x `words_`."""
        return self._in_own_columns(self._fitted.components())

    def _train(
        self, documents: Settled, parameters: dict[str, Any], update: bool = False, features: Model | None = None
    ) -> Finished:
        form = documents.form
        is_as_given = parameters.get("weighting") == AS_GIVEN
        if isinstance(form, Matrix) and (is_as_given or not form.holds_counts()):
            finished = self._factorize(form, parameters)
            self._adopt_result(finished, documents)
            return finished
        if is_as_given:
            raise SettingError(f'weighting="{AS_GIVEN}" is for a matrix; for the plain counts of text, give "count"')
        return super()._train(documents, parameters, update, features)

    def _factorize(self, matrix: Matrix, parameters: dict[str, Any]) -> Finished:
        centred = self._kind == "pca"
        if centred and matrix.rows.shape[0] == 1:
            raise InputError("the matrix has one sample, and PCA needs two rows or more")
        applicable = parameters_in("shared") | {"n_components", "n_iter", "progress"}
        ignored = [name for name in parameters if name not in applicable]
        if parameters.get("weighting") == AS_GIVEN:
            ignored.remove("weighting")
        if ignored:
            warn(f"the matrix is taken as already weighted, so these parameters have no effect: {', '.join(ignored)}")
        options, aliases = self._as_options({name: parameters[name] for name in parameters.keys() & applicable})
        call = Call(options | {"centred": centred, "progress": self.progress}, aliases)
        return call.run(native.factorize, matrix.weights(), matrix.words)

    def _vectors(self, documents: Settled) -> NDArray[np.float32]:
        form = documents.form
        if not self._is_weighted or not isinstance(form, Matrix):
            return super()._vectors(documents)
        call = Call(self._run_options())
        vectors: NDArray[np.float32] = call.run(native.project, call.model(self), self._aligned(form).weights())[
            "result"
        ]
        return vectors

    def _aligned(self, matrix: Matrix) -> Matrix:
        """With its columns in the model's order, if both have names for them."""
        own = self._columns or []
        words = matrix.words_for(self._reader())
        if own in (words, matrix.numbered_words()):
            return matrix
        place = {word: at for at, word in enumerate(words)}
        if missing := [word for word in own if word not in place]:
            raise InputError(f"the table has no column {missing[0]!r}, which the model was fitted with")
        return Matrix(matrix.rows[:, [place[word] for word in own]], own)

    def _note(self, facts: dict[str, Any]) -> None:
        self._is_weighted: bool = facts["is_weighted"]
        self.singular_values_ = np.array(facts["singular_values"])
        self.explained_variance_ratio_ = np.array(facts["variance_shares"])

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.positive_only = False
        tags.input_tags.categorical = False
        return tags


class PCA(LSA):
    """LSA about the mean document: principal components. The parameters are those of `semlat train pca`."""

    _kind: ClassVar[str] = "pca"
