"""The tasks that label documents, score models and check this machine."""

import os
from collections.abc import Sequence
from typing import Any

from .._call import Call, Model
from .._documents import Documents
from .._native import judging
from .._precomputed import Precomputed
from .._table import Table
from .._tables import cells, column_names
from ..errors import SettingError


def predict(model: Model, documents: Documents, *, vectors: Precomputed | None = None, **options: Any) -> Table:
    """Each document's `id`, known `tokens`, `label` and every class's `scores`, as `semlat predict` gives them.

    With `top`, only that many of the best labels are kept, as `label_1`, `score_1`, `label_2` and so on.
    A classifier that was trained on your own embeddings needs those of the documents, as `vectors`.
    """
    call = Call(options)
    return call.table(judging.predict, call.model(model), call.documents(documents, vectors=vectors))


def evaluate(
    model: Model | Sequence[Model],
    documents: Documents | None = None,
    *,
    queries: Documents | str | None = None,
    vectors: Precomputed | None = None,
    **options: Any,
) -> Table:
    """A model's scores, in one row, as `semlat evaluate` gives them.

    - A topic model on documents has `perplexity`, `log_likelihood_lower_bound`, `umass`, `uci`, `npmi`, `c_v`,
      `diversity` and `exclusivity`.
    - A topic model with `intrusion`, which is one filled sheet or a list of them, has `model_precision` and
      `topic_log_odds`, in a row for each `kind` of task. Sheets and their `key` are files or tables.
    - A classifier on labelled documents has `accuracy`, `macro_f1`, `auc` and `confusion`, and its ROC curves are in
      `tables["roc"]`. A list of classifiers gives a row for each, which tests it against the first: `mcnemar_p` is
      for accuracy, and `f1_difference`, `f1_low`, `f1_high` and `f1_p` are for macro F1.
    - Word vectors have `accuracy` on `analogies`, and `spearman` and `pearson` on rated `pairs`.
    - Any model has `map`, `ndcg`, `ndcg_at_10` and `precision_at_10` on a search of the documents. `queries` are a
      file's name or documents of any form, and `qrels` a file's name or rows of query, document and grade.

    `by_topic`, `by_class`, `by_section` and `by_query` give a row for each. `exposure` says whether the documents
    were trained on. `vectors` are the documents' own, for a classifier that was trained on such. In a search they are
    the file that `transform` saved.
    """
    options |= {name: _tables(options.get(name)) for name in ("intrusion", "key")}
    if documents is None or queries is not None or "qrels" in options:
        options["vectors"] = vectors
        vectors = None
    if isinstance(model, Sequence) and not isinstance(model, str):
        if documents is None or queries is not None:
            raise SettingError("several models are compared on labelled documents, and with no queries")
        call = Call(options)
        models = [call.model(one) for one in model]
        return call.table(judging.compare_classifiers, models, call.documents(documents, vectors=vectors))
    if isinstance(queries, str | os.PathLike):
        options, queries = options | {"queries": queries}, None
    call = Call(options)
    return call.table(
        judging.evaluate,
        call.model(model),
        None if documents is None else call.documents(documents, vectors=vectors),
        None if queries is None else call.documents(queries, "queries"),
    )


def intrusion(model: Model, documents: Documents | None = None, **options: Any) -> Table:
    """A sheet of word intrusion tasks, or with documents of topic intrusion tasks, as `semlat intrusion` makes it.

    People fill in its `answer`, and `evaluate(model, intrusion=sheets)` scores that. With `output`, the key is saved
    beside the sheet. Without it, the key is in `tables["key"]`.
    """
    call = Call(options)
    return call.table(judging.intrusion, call.model(model), None if documents is None else call.documents(documents))


def devices(**options: Any) -> Table:
    """Each engine's and GPU adapter's `device`, `kind`, `name` and `details`, as `semlat devices` gives them."""
    return Call(options).table(judging.devices)


def selftest(**options: Any) -> Table:
    """Checks each kernel against its reference, as `semlat selftest` does.

    A check's row has `engine`, `kernel`, `passed` and `detail`. One that fails draws a warning, and no exception.
    """
    return Call(options).table(judging.selftest)


def bench(corpus: Documents | None = None, **options: Any) -> Table:
    """Times the engines on `corpus`, or on as many generated `documents` as that keyword says, as `semlat bench` does.

    A row has a `kernel`, its size, an `engine`, `seconds`, the rate, `times_cpu`, and whether the result `agrees`.
    """
    call = Call(options)
    return call.table(judging.bench, None if corpus is None else call.documents(corpus))


def _tables(given: Any) -> list[Any] | None:
    """One file or table, or a list of them, as a list in which a table is a mapping of columns."""

    def plain(table: Any) -> Any:
        names = table.keys() if isinstance(table, Table) else column_names(table)
        return table if names is None else {name: cells(table[name], f"cells of {name}") for name in names}

    return None if given is None else list(map(plain, given if isinstance(given, list | tuple) else [given]))
