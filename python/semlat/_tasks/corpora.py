"""The tasks that make corpora, and exchange files with other tools."""

import os
from typing import Any

from .._call import Call, summary_of
from .._documents import Documents
from .._native import corpora
from .._table import Summary


def prepare(documents: Documents, output: str | os.PathLike[str], **options: Any) -> Summary:
    """Tokenises documents once, into a `.slc` file whose path any task can take, as `semlat prepare` does."""
    call = Call(options | {"output": output})
    return summary_of(call.run(corpora.prepare, call.documents(documents)))
