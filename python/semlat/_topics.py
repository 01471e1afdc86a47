"""LDA and pLSI."""

import math
import os
from collections.abc import Iterable, Mapping
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import Any, ClassVar, Literal

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._documents import Documents
from ._estimator import Estimator
from ._scores import Score
from ._tables import cells, words_of
from .errors import SettingError


@dataclass(eq=False, repr=False)
class TopicModel(Estimator):
    """`n_components` is by default 5 to 100, by the number of documents. `n_iter` runs exactly that many
    passes, and by default training goes on until the fit levels off.

    After `fit`: `components_`, `words_`, `topic_names_`, `token_shares_`, `curve_` and `n_iter_`.
    `token_shares_`, also called `topic_shares_`, is each topic's part of the training tokens, so long documents
    weigh more. The mean of `transform`'s rows is by documents instead.
    """

    n_components: int | None = None
    _: KW_ONLY
    n_iter: int | None = None
    min_tokens: int = 1

    @cached_property
    def components_(self) -> NDArray[np.float64]:
        """p(word | topic), as topics x `words_`."""
        return self._in_own_columns(self._fitted.components())

    def top_words(self, n: int = 10, relevance: float = 1.0) -> list[list[str]]:
        """Each topic's best words. A `relevance` under 1 favours those that belong to the topic alone."""
        if n < 1 or not 0 <= relevance <= 1:
            raise SettingError("n must be at least 1, and relevance from 0 to 1")
        return self._fitted.top_words(n, relevance, self._work())

    def name_topics(self, names: Mapping[int, str] | Iterable[str | None]) -> None:
        """Names go into reports, `get_feature_names_out` and the saved model."""
        pairs = names.items() if isinstance(names, Mapping) else enumerate(cells(names, "names"))
        named = self._fitted.with_names([(topic, name or "") for topic, name in pairs])
        self._adopt(named, self._columns, self._access)

    def perplexity(self, X: Documents) -> Score:
        """By document completion: half of each document gives its shares, and the other half is scored.

        The result's `exposure` says whether the documents were held out, and training documents draw a warning.
        """
        with self._work() as work:
            return Score(*self._fitted.perplexity(self._read(X), self._seed(), work))

    def score(self, X: Documents, y: object = None) -> Score:
        """The log-likelihood for each token behind `perplexity`. It compares only models with the same words."""
        perplexity = self.perplexity(X)
        return Score(-math.log(perplexity), (perplexity.exposure, perplexity.trained_share))

    def _note(self, facts: dict[str, Any]) -> None:
        self.topic_names_: list[str | None] = facts["names"]
        self.token_shares_ = self.topic_shares_ = np.array(facts["shares"])
        self.curve_ = np.array(facts["curve"]).reshape(-1, 2)


@dataclass(kw_only=True, eq=False, repr=False)
class LDA(TopicModel):
    """Latent Dirichlet allocation. The parameters are those of `semlat train lda`.

    `alpha` is for each topic, as in gensim, and `alpha_sum` for all, as in MALLET. They and `beta` are starting
    values unless `learn_priors` is false; `alpha_` and `beta_` are the results. `seed_words` steers and names the
    first topics: `{"space": ["nasa", "orbit"]}`, or the path of a file.
    """

    _kind: ClassVar[str] = "lda"

    method: Literal["gibbs", "variational", "online"] = "gibbs"
    alpha: float | None = None
    alpha_sum: float | None = None
    beta: float = 0.01
    learn_priors: bool = True
    seed_words: Mapping[str, Iterable[str]] | str | os.PathLike[str] | None = None
    seed_weight: float = 1.0
    batch_size: int = 2048
    decay: float = 0.7

    def _access_of_settings(self) -> _native.Access:
        access = super()._access_of_settings()
        return access.and_file(self.seed_words) if isinstance(self.seed_words, str | os.PathLike) else access

    def _settings(self) -> dict[str, Any]:
        given = {} if self.seed_words is None else self.seed_words
        if isinstance(given, str | os.PathLike):
            seeds = _native.read_seed_words(given)
        elif isinstance(given, Mapping):
            seeds = [
                (str(name), [words] if isinstance(words, str) else words_of(words, "seed words"))
                for name, words in given.items()
            ]
        else:
            raise SettingError("seed_words maps names to words, as in {'space': ['nasa', 'orbit']}")
        return super()._settings() | {"seed_words": seeds}

    def _note(self, facts: dict[str, Any]) -> None:
        super()._note(facts)
        self.alpha_ = np.array(facts["priors"][0])
        self.beta_: float = facts["priors"][1]


@dataclass(kw_only=True, eq=False, repr=False)
class PLSI(TopicModel):
    """Probabilistic latent semantic indexing. A `tempering` of 0.8 to 0.9 overfits less than plain EM."""

    _kind: ClassVar[str] = "plsi"

    tempering: float = 1.0
