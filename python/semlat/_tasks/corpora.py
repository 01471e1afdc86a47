"""The tasks that make corpora, and exchange files with other tools."""

import os
from typing import Any, cast, overload

from .._call import Call, Model, is_estimator, summary_of
from .._documents import Documents
from .._load import Loaded, estimator_of
from .._native import corpora
from .._table import Summary, Table


def prepare(documents: Documents, output: str | os.PathLike[str], **options: Any) -> Summary:
    """Tokenises documents once, into a `.slc` file whose path any task can take, as `semlat prepare` does."""
    call = Call(options | {"output": output})
    return summary_of(call.run(corpora.prepare, call.documents(documents)))


def split(documents: Documents, **options: Any) -> Table:
    """Splits documents at random, as `semlat split` does. `holdout` is the test side's share, by default 0.1.

    Each document has a row with its `id` and its `side`, which is `train` or `test`. With a folder as `output`, or
    two files as `train` and `test`, the corpora are saved instead, and each has a row with its `side`, `documents`,
    `tokens` and `file`.
    """
    call = Call(options)
    return call.table(corpora.split, call.documents(documents))


@overload
def import_model(file: str | os.PathLike[str], output: None = None, **options: Any) -> Loaded: ...
@overload
def import_model(file: str | os.PathLike[str], output: str | os.PathLike[str], **options: Any) -> Summary: ...
def import_model(
    file: str | os.PathLike[str], output: str | os.PathLike[str] | None = None, **options: Any
) -> Loaded | Summary:
    """The fitted estimator for vectors from word2vec, GloVe or fastText, or for MALLET's state file.

    With `output` it saves a `.slm` file and returns the summary, as `semlat import` does.
    """
    finished = Call(options | {"output": output}).run(corpora.import_model, file)
    if output is not None:
        return summary_of(finished)
    estimator = estimator_of(finished["result"], finished["access"])
    estimator.summary_ = summary_of(finished)
    return estimator


def export(
    source: Model | Documents,
    documents: Documents | None = None,
    *,
    format: str,
    output: str | os.PathLike[str],
    **options: Any,
) -> Summary:
    """Writes a model or documents in another tool's `format`, as `semlat export` does.

    `source` is an estimator, a model's file or documents. `documents` follow a model, for the formats that hold both.
    """
    call = Call(options | {"format": format, "output": output})
    is_model = isinstance(source, str) or is_estimator(source)
    subject = call.model(cast(Model, source)) if is_model else call.documents(cast(Documents, source))
    return summary_of(call.run(corpora.export, subject, None if documents is None else call.documents(documents)))
