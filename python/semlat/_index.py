"""A search index that stays open."""

import os
from pathlib import Path

from . import _native
from ._work import Work


class SearchIndex:
    """An open `.sli` file from `index`, which `search` takes in place of a model and documents.

    `search` also takes the file's path, and then reads the model anew for every call. Several threads may share
    one index. Its length is the number of documents. A pickle holds only its path.
    """

    def __init__(self, path: str | os.PathLike[str], *, progress: bool = True) -> None:
        self.path = Path(path).absolute()
        with Work(progress=progress) as work:
            self._index = _native.SearchIndex.open(self.path, work)

    def __len__(self) -> int:
        return self._index.documents

    def __reduce__(self) -> tuple[type["SearchIndex"], tuple[Path]]:
        return SearchIndex, (self.path,)

    def __repr__(self) -> str:
        return f"<semlat.SearchIndex of {len(self):,} documents, by {self._index.model.kind}>"
