"""Opening a saved model."""

import json
import os
from typing import Any

from . import _native
from ._classifiers import SVM, Classifier, Logistic, NaiveBayes
from ._lsa import AS_GIVEN, LSA, PCA
from ._parameters import parameters_in
from ._precomputed import PRECOMPUTED
from ._table import Summary
from ._tfidf import BM25, TFIDF
from ._topics import CTM, DTM, HDP, LDA, PLSI, STM
from ._vectors import FastText, Word2Vec
from ._work import ESTIMATOR_KEYWORDS, Work

Loaded = LDA | HDP | PLSI | CTM | STM | DTM | TFIDF | LSA | Word2Vec | NaiveBayes | SVM | Logistic
CLASSES: dict[str, type[Loaded]] = {
    kind._kind: kind
    for kind in (LDA, HDP, PLSI, CTM, STM, DTM, TFIDF, BM25, LSA, PCA, Word2Vec, FastText, NaiveBayes, SVM, Logistic)
}
# The stored settings whose parameters have other names.
PARAMETERS = ESTIMATOR_KEYWORDS | {
    "fixed_iterations": "n_iter",
    "fixed_drift": "drift",
    "initial_alpha": "alpha",
    "initial_alpha_sum": "alpha_sum",
    "initial_beta": "beta",
    "learned_priors": "learn_priors",
    "given_language": "language",
    "text_columns": "text_column",
    "features_weighting": "weighting",
    "features_ngrams": "ngrams",
}


def load(path: str | os.PathLike[str], *, progress: bool = True) -> Loaded:
    """The fitted estimator for a `.slm` file of any kind, from `save` or from the command line.

    Its parameters are those that it was trained with, but for your own stop words, which no model holds.
    """
    with Work(progress=progress) as work:
        model = _native.Model.open(path, work)
    return estimator_of(model, _native.Access().and_file(path))


def estimator_of(model: _native.Model, access: _native.Access) -> Loaded:
    """The fitted estimator that holds a model, with the parameters that it was trained with."""
    estimator = CLASSES[model.kind]()
    parameters = _parameters(model)
    if isinstance(estimator, Classifier) and model.facts()["features_kind"] != TFIDF._kind:
        # The words and their weights are then the feature model's own.
        of_features = parameters_in("filtering") | {"weighting", "ngrams"}
        parameters = {name: value for name, value in parameters.items() if name not in of_features}
        is_precomputed = model.facts()["features_kind"] == PRECOMPUTED
        parameters["features"] = PRECOMPUTED if is_precomputed else estimator_of(model.features(), access)
    known = estimator.get_params()
    estimator.set_params(**{name: value for name, value in parameters.items() if name in known})
    estimator._adopt(model, None, access, Summary())
    return estimator


def _parameters(model: _native.Model) -> dict[str, Any]:
    facts = model.facts()
    stored = {PARAMETERS.get(name, name): value for name, value in json.loads(model.settings()).items()}
    parameters = facts | stored
    if "given_beta" in parameters:  # Training raised the option's value.
        parameters["beta"] = parameters.pop("given_beta")
    if "stop_words" in parameters:
        parameters["stop_words"] = []
    parameters["phrases"] = "phrase_threshold" in parameters
    if facts.get("is_weighted"):
        parameters["weighting"] = AS_GIVEN
    return parameters
