"""The tasks that train models."""

from typing import Any

from .._call import Call, Model
from .._documents import Documents
from .._native import training
from .._precomputed import Precomputed, check_order, native_vectors
from .._table import Table
from ..errors import SettingError


def train(
    kind: str,
    documents: Documents,
    *,
    update: Model | None = None,
    features: Model | None = None,
    vectors: Precomputed | None = None,
    **options: Any,
) -> Table:
    """Trains a model as `semlat train` does, and saves it to `output`. The estimators keep one in memory.

    `kind` is `lda`, `hdp`, `plsi`, `ctm`, `stm`, `dtm`, `tfidf`, `bm25`, `lsa`, `pca`, `nb`, `svm`, `logistic`, `word2vec` or `fasttext`. `update`
    is a model to train further, and `features` one whose vectors a classifier learns from. `vectors` are your own in
    its place.

    The rows are the model's topics, components or classes, with `topic`, `share`, `words` and `weights`. With
    `holdout` or `folds` they are a classifier's scores, and with `dry_run` each `engine` with its projected `seconds`.
    TF-IDF and word vectors have none. Checkpoints go beside `output`, or to the file `checkpoint`.
    """
    if features is not None and vectors is not None:
        raise SettingError("vectors cannot be used with features")
    call = Call(options)
    models = [None if model is None else call.model(model) for model in (update, features)]
    if vectors is not None:
        check_order(vectors, documents)
        models[1] = native_vectors(vectors)
    return call.table(training.train, kind, call.documents(documents), *models)


def select(kind: str, documents: Documents, **options: Any) -> Table:
    """A row of scores for each size, with one `recommended`, as `semlat select` gives them.

    Topic models have `topics`, `perplexity`, `umass`, `uci`, `npmi`, `c_v`, `diversity` and `exclusivity`.
    `lsa` and `pca` have `dimensions`, `explained_variance` and `accuracy`. `save_model` trains the recommended size on
    all the documents.
    """
    call = Call(options)
    return call.table(training.select, kind, call.documents(documents))
