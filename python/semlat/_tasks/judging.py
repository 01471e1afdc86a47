"""The tasks that label documents and score models."""

from typing import Any

from .._call import Call, Model
from .._documents import Documents
from .._native import judging
from .._table import Table


def predict(model: Model, documents: Documents, **options: Any) -> Table:
    """Each document's `id`, known `tokens`, `label` and every class's `scores`, as `semlat predict` gives them."""
    call = Call(options)
    return call.table(judging.predict, call.model(model), call.documents(documents))
