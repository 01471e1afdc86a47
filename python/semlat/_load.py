"""Opening a saved model."""

import json
import os

from . import _native
from ._lsa import LSA, PCA
from ._topics import LDA, PLSI
from ._vectors import FastText, Word2Vec
from ._work import Work
from .errors import ModelFileError

Loaded = LDA | PLSI | LSA | Word2Vec
CLASSES: dict[str, type[Loaded]] = {kind._kind: kind for kind in (LDA, PLSI, LSA, PCA, Word2Vec, FastText)}
# The stored settings whose parameters have other names.
PARAMETERS = {
    "seed": "random_state",
    "fixed_iterations": "n_iter",
    "epochs": "n_iter",
    "initial_alpha": "alpha",
    "initial_alpha_sum": "alpha_sum",
    "initial_beta": "beta",
    "learned_priors": "learn_priors",
    "given_language": "language",
}


def load(path: str | os.PathLike[str]) -> Loaded:
    """The fitted estimator for a `.slm` file, from `save` or from the command line.

    Its parameters are those that it was trained with, but for your own stop words, which no model holds.
    """
    model = _native.Model.open(path, Work())
    if model.kind not in CLASSES:
        raise ModelFileError(f"{path}: only the command line uses this kind of model ({model.kind})")
    return estimator_of(model, _native.Access().and_file(path))


def estimator_of(model: _native.Model, access: _native.Access) -> Loaded:
    """The fitted estimator that holds a model, with the parameters that it was trained with."""
    estimator = CLASSES[model.kind]()
    known = estimator.get_params()
    settings = model.facts() | {
        PARAMETERS.get(name, name): value for name, value in json.loads(model.settings()).items()
    }
    if "stop_words" in settings:
        settings["stop_words"] = []
    settings["phrases"] = "phrase_threshold" in settings
    estimator.set_params(**{name: value for name, value in settings.items() if name in known})
    estimator._adopt(model, None, access)
    return estimator
