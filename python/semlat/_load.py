"""Opening a saved model."""

import os

from . import _native
from ._lsa import LSA, PCA
from ._topics import LDA, PLSI
from ._vectors import FastText, Word2Vec
from ._work import Work
from .errors import ModelFileError

Loaded = LDA | PLSI | LSA | Word2Vec
CLASSES: dict[str, type[Loaded]] = {kind._kind: kind for kind in (LDA, PLSI, LSA, PCA, Word2Vec, FastText)}


def load(path: str | os.PathLike[str]) -> Loaded:
    """The fitted estimator for a `.slm` file, from `save` or from the command line.

    The model is whole, but of its parameters only the size, the method and the seed are sure to be set. So give
    the others again before you fit it anew.
    """
    model = _native.Model.open(path, Work())
    if model.kind not in CLASSES:
        raise ModelFileError(f"{path}: only the command line uses this kind of model ({model.kind})")
    estimator = CLASSES[model.kind]()
    known = estimator.get_params()
    estimator.set_params(**{name: value for name, value in model.facts().items() if name in known})
    estimator._adopt(model, None)
    return estimator
