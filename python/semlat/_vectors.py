"""word2vec and fastText."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._documents import Settled
from ._transformer import Transformer
from .errors import SettingError


class Word2Vec(Transformer):
    """Word vectors of `n_components` dimensions, trained for `n_iter` epochs. Stop words stay by default.

    `model[word]` is a word's vector, and `transform` gives each document's mean under `weighting`.
    After `fit`: `vectors_`, `words_` and `vocabulary_`.
    """

    _kind: ClassVar[str] = "word2vec"
    # Else Python would iterate by asking for model[0].
    __iter__: ClassVar[None] = None

    weighting: str | None

    @cached_property
    def vectors_(self) -> NDArray[np.float32]:
        """`words_` x dimensions. It is read-only, since the model would not follow a change."""
        with self._work() as work:
            vectors = self._fitted.word_vectors(work).reshape(-1, self.n_components_)
        vectors.flags.writeable = False
        return vectors

    def most_similar(
        self, positive: str | Iterable[str], negative: str | Iterable[str] = (), n: int = 10
    ) -> list[tuple[str, float]]:
        """The words nearest by cosine to the sum of `positive` less that of `negative`."""
        if n < 1:
            raise SettingError("n must be at least 1")
        plus, minus = ([words] if isinstance(words, str) else list(words) for words in (positive, negative))
        with self._work() as work:
            return self._fitted.neighbors(plus, minus, n, work)

    def _model_to_save(self) -> _native.Model:
        """With `weighting` as it is set now."""
        return self._fitted if self.weighting is None else self._fitted.with_weighting(self.weighting)

    def __getitem__(self, word: str) -> NDArray[np.float32]:
        if word in self.vocabulary_:
            return np.array(self.vectors_[self.vocabulary_[word]])
        with self._work() as work:
            return self._fitted.vector(word, work)

    def __contains__(self, word: str) -> bool:
        return word in self.vocabulary_

    def _transform_options(self, documents: Settled) -> dict[str, Any]:
        # `device` is for training, since a mean of word vectors is no work for a GPU.
        return self._reading_options(documents) | {"weighting": self.weighting, "device": None}

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        # A matrix has no word order.
        tags.input_tags.two_d_array = False
        tags.input_tags.sparse = False
        tags.input_tags.categorical = False
        tags.input_tags.positive_only = False
        return tags


class FastText(Word2Vec):
    """Word vectors that also learn from character n-grams, so that unseen words get vectors."""

    _kind: ClassVar[str] = "fasttext"
