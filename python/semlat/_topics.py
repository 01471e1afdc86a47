"""Topic models."""

import copy
import math
import os
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from ._analysis import perplexity
from ._call import Finished, Model, summary_of
from ._documents import Documents, Settled
from ._parameters import parameters_in
from ._scores import Score
from ._tables import cells
from ._tasks.topics import edit_topics
from ._transformer import Transformer
from .errors import SettingError

# An update leaves these as the model has them.
FIXED_BY_THE_FIRST_FIT = {"n_components", "alpha", "alpha_sum", "beta", "seed_words", "seed_weight"}


class TopicModel(Transformer):
    """`n_components` is by default 5 to 100, by the number of documents. `n_iter` runs exactly that many
    passes, and by default training goes on until the fit levels off.

    After `fit`: `components_`, `words_`, `topic_names_`, `token_shares_`, `curve_` and `n_iter_`.
    `token_shares_`, also called `topic_shares_`, is each topic's part of the training tokens, so long documents
    weigh more. The mean of `transform`'s rows is by documents instead.
    """

    @cached_property
    def components_(self) -> NDArray[np.float64]:
        """p(word | topic), as topics x `words_`."""
        return self._in_own_columns(self._fitted.components())

    def top_words(self, n: int = 10, relevance: float = 1.0) -> list[list[str]]:
        """Each topic's best words. A `relevance` under 1 favours those that belong to the topic alone."""
        if n < 1 or not 0 <= relevance <= 1:
            raise SettingError("n must be at least 1, and relevance from 0 to 1")
        with self._work() as work:
            return self._fitted.top_words(n, relevance, work)

    def name_topics(self, names: Mapping[int, str] | Iterable[str | None]) -> None:
        """Names go into reports, `get_feature_names_out` and the saved model."""
        pairs = names.items() if isinstance(names, Mapping) else enumerate(cells(names, "names"))
        named = self._fitted.with_names([(topic, name or "") for topic, name in pairs])
        self._adopt(named, self._columns, self._access, self.summary_)

    def edit_topics(
        self,
        *,
        merge: Iterable[int | str] | Iterable[Iterable[int | str]] | None = None,
        drop: int | str | Iterable[int | str] | None = None,
        cut: int | None = None,
        undo_edits: bool = False,
    ) -> Self:
        """A new fitted estimator, in which topics are merged or dropped. They are given by number or by name.

        `merge` is one list of topics, or several. `cut` then merges the nearest until that many are left. The result's
        `topic_parts_` and `dropped_topics_` say what became of the trained topics. Its `fit` starts afresh.
        `undo_edits` starts from the trained topics, and `merge` and `drop` then go by their numbers.
        """
        check_is_fitted(self)
        finished = edit_topics(self, merge, drop=drop, cut=cut, undo_edits=undo_edits, progress=self.progress)
        edited = copy.copy(self)
        edited._adopt(finished["result"], self._columns, self._access, summary_of(finished))
        return edited

    def perplexity(self, X: Documents) -> Score:
        """By document completion: half of each document gives its shares, and the other half is scored.

        The result's `exposure` says whether the documents were held out, and training documents draw a warning.
        """
        return perplexity(self, X)

    def score(self, X: Documents, y: object = None) -> Score:
        """The log-likelihood for each token behind `perplexity`. It compares only models with the same words."""
        perplexity = self.perplexity(X)
        return Score(-math.log(perplexity), (perplexity.exposure, perplexity.trained_share))

    def _components_within(self, names: list[str]) -> NDArray[np.float64]:
        """`components_` for each of these groups or periods."""
        tables = np.empty((len(names), self.n_components_, len(self.words_)))
        for table, model in zip(tables, filter(None, map(self._fitted.within, names)), strict=True):
            table[:] = self._in_own_columns(model.components())
        return tables

    def _note(self, facts: dict[str, Any]) -> None:
        self.topic_names_: list[str | None] = facts["names"]
        self.topic_parts_: list[list[int]] = facts["parts"]
        self.dropped_topics_: list[int] = facts["dropped_topics"]
        self.token_shares_ = self.topic_shares_ = np.array(facts["shares"])
        self.curve_ = np.array(facts["curve"]).reshape(-1, 2)

    def _note_priors(self, facts: dict[str, Any]) -> None:
        """For a kind that has Dirichlet priors."""
        self.alpha_ = np.array(facts["priors"][0])
        self.beta_: float = facts["priors"][1]


class Seeded(TopicModel):
    """A topic model that takes `seed_words`."""

    def _training_parameters(self, documents: Settled) -> dict[str, Any]:
        parameters = super()._training_parameters(documents)
        if not isinstance(parameters.get("seed_words", {}), Mapping | str | os.PathLike):
            raise SettingError("seed_words maps names to words, as in {'space': ['nasa', 'orbit']}")
        return parameters

    def _unused(self, parameters: dict[str, Any]) -> list[str]:
        """The parameters that the others leave without effect."""
        return [] if parameters.get("seed_words") else ["seed_words", "seed_weight"]

    def _train(
        self, documents: Settled, parameters: dict[str, Any], update: bool = False, features: Model | None = None
    ) -> Finished:
        # The command line refuses an option that has no effect, but a grid search tries every combination.
        unused = self._unused(parameters)
        used = {name: value for name, value in parameters.items() if name not in unused}
        return super()._train(documents, used, update, features)


class LDA(Seeded):
    """Latent Dirichlet allocation. The parameters are those of `semlat train lda`.

    `alpha` is for each topic, as in gensim, and `alpha_sum` for all, as in MALLET. They and `beta` are starting
    values unless `learn_priors` is false; `alpha_` and `beta_` are the results. Where they are learned, Gibbs
    sampling raises a small `beta` before it starts.

    `seed_words` steers and names the first topics: `{"space": ["nasa", "orbit"]}`, or the path of a file.
    """

    _kind: ClassVar[str] = "lda"

    def _can_update(self) -> bool:
        if self.__sklearn_is_fitted__() and self._method != "online":
            raise AttributeError('partial_fit continues only a model that was trained with method="online"')
        return True

    @available_if(_can_update)  # type: ignore[untyped-decorator]
    def partial_fit(self, X: Documents, y: object = None, *, words: Iterable[str] | None = None) -> Self:
        """Trains by the online method on more documents, as `semlat train lda --update` does.

        The first call is a `fit`, and its documents decide the vocabulary.
        """
        is_update = self.__sklearn_is_fitted__()
        is_named = words is not None or not is_update
        documents = self._training_documents(X, words) if is_named else self._new_documents(X)
        parameters = {"method": "online"} | self._training_parameters(documents)
        if is_update:
            fixed = FIXED_BY_THE_FIRST_FIT | parameters_in("filtering")
            parameters = {name: value for name, value in parameters.items() if name not in fixed}
        self._train(documents, parameters, update=is_update)
        return self

    def _unused(self, parameters: dict[str, Any]) -> list[str]:
        return super()._unused(parameters) + ([] if parameters.get("method") == "online" else ["batch_size", "decay"])

    def _note(self, facts: dict[str, Any]) -> None:
        super()._note(facts)
        self._method: str | None = facts["method"]
        self._note_priors(facts)


class HDP(TopicModel):
    """A hierarchical Dirichlet process, which finds the number of topics. The parameters are those of `semlat train hdp`.

    It takes no `n_components`, and `n_components_` is the number that it found. That is no true number: it depends on
    the amount of text, and falls with `min_gain`, the part by which a topic must lower held-out perplexity. `beta` is
    learned unless it is given.

    After `fit`: `alpha_`, `beta_`, and `topics_by_sweep_`, whose rows are a sweep and the number of topics after it.
    """

    _kind: ClassVar[str] = "hdp"

    def _note(self, facts: dict[str, Any]) -> None:
        super()._note(facts)
        self.topics_by_sweep_ = np.array(facts["sizes"])
        self._note_priors(facts)


class PLSI(TopicModel):
    """Probabilistic latent semantic indexing. A `tempering` of 0.8 to 0.9 overfits less than plain EM."""

    _kind: ClassVar[str] = "plsi"


class LogisticNormal(Seeded):
    """A document's shares are softmax(eta), where eta is normal. It is centred, so no topic is a reference.

    After `fit`, `covariance_` is that of eta, as topics x topics.
    """

    @cached_property
    def covariance_(self) -> NDArray[np.float64]:
        """How centred eta varies about its mean, as topics x topics."""
        return self._fitted.logistic_normal()[1]


class CTM(LogisticNormal):
    """A correlated topic model. The parameters are those of `semlat train ctm`.

    `restarts` is by default 10 on a small corpus, and 1 on a large one. After `fit`: `mean_` and `covariance_`.
    """

    _kind: ClassVar[str] = "ctm"

    @cached_property
    def mean_(self) -> NDArray[np.float64]:
        """The mean of centred eta, with a value for each topic."""
        return self._fitted.logistic_normal()[0].ravel()


class STM(LogisticNormal):
    """A structural topic model. The parameters are those of `semlat train stm`.

    `prevalence` is a formula such as `"party + s(year)"`, and `content` a column whose groups get their own words.
    Give `fit` and `transform` a data frame or a file that has those columns.
    After `fit`: `terms_`, `coefficients_`, `covariance_`, `groups_` and `group_components_`.
    """

    _kind: ClassVar[str] = "stm"

    @cached_property
    def coefficients_(self) -> NDArray[np.float64]:
        """The effects on centred eta, as `terms_` x topics. `semlat.effects` gives those on the shares."""
        return self._fitted.logistic_normal()[0]

    @cached_property
    def group_components_(self) -> NDArray[np.float64]:
        """p(word | topic) in each group of `content`, as `groups_` x topics x `words_`."""
        return self._components_within(self.groups_)

    def _note(self, facts: dict[str, Any]) -> None:
        super()._note(facts)
        self.terms_: list[str] = facts["terms"] or ["(Intercept)"]
        self.groups_: list[str] = facts.get("groups", [])


class DTM(Seeded):
    """A dynamic topic model, whose topics' words drift over time. The parameters are those of `semlat train dtm`.

    Give `fit` and `transform` a data frame or a file that has `date_column`, which is `date` by default, or a numeric
    `time_column`. The `drift` is chosen on held-out documents unless it is given.
    After `fit`: `periods_`, `period_components_`, `period_shares_`, `drift_` and `alpha_`. `period_shares_` is
    each topic's part of each period's training tokens, or NaN if it has none. `components_` has the words of all
    periods together.
    """

    _kind: ClassVar[str] = "dtm"

    @cached_property
    def period_components_(self) -> NDArray[np.float64]:
        """p(word | topic) in each period, as `periods_` x topics x `words_`."""
        return self._components_within(self.periods_)

    def _note(self, facts: dict[str, Any]) -> None:
        super()._note(facts)
        self.periods_: list[str] = facts["groups"]
        self.period_shares_: NDArray[np.float64] = facts["period_shares"]
        self.drift_: float = facts["found_drift"]
        self.alpha_ = np.array(facts["priors"][0])
