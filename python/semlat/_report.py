"""The HTML report, for notebooks and files."""

import html
import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from . import _native
from ._tables import cells
from ._work import Work, warn

# A value for each document, or the name of a file's column.
Column: TypeAlias = Iterable[object] | str


@dataclass
class Report:
    """One page that works offline. As a cell's last value it is shown, and so saved with the notebook."""

    html: str = field(repr=False)
    # How many documents it has a passage of.
    quoted: int
    # In a notebook, in pixels.
    height: int = 900
    _access: _native.Access = field(default_factory=_native.Access, repr=False, compare=False)

    def save(self, path: str | os.PathLike[str]) -> None:
        _native.save_page(self.html, path, self._access)
        if self.quoted:
            warn(f"the page quotes {self.quoted} documents; report(text=False) leaves them out")

    def _repr_html_(self) -> str:
        # The sandbox keeps the page's scripts and styles apart from the notebook's.
        style = f"width:100%;height:{self.height:d}px;border:0"
        return f'<iframe title="Report" sandbox="allow-scripts" style="{style}" srcdoc="{html.escape(self.html)}"></iframe>'


@dataclass
class _Page:
    """Twin: src/analysis.rs."""

    title: str
    seed: int
    period: str
    date_order: str | None
    text: bool
    ids: list[str] | None
    by: str | None = None
    date_column: str | None = None
    columns: list[tuple[str, list[str]]] = field(default_factory=list)

    def add(self, column: Column | None, name: str) -> str | None:
        """Returns what the column is called."""
        if column is None or isinstance(column, str):
            return column
        self.columns.append((name, cells(column, f"values of {name}")))
        return name


def render(
    model: _native.Model, documents: _native.Documents | None, work: Work, title: str, seed: int, **given: Any
) -> tuple[str, int]:
    """The page, and how many documents it quotes."""
    by, dates, ids = given.pop("by"), given.pop("dates"), given.pop("ids")
    page = _Page(title, seed, ids=None if ids is None else cells(ids, "ids"), **given)
    page.by = page.add(by, str(getattr(by, "name", None) or "group"))
    page.date_column = page.add(dates, "dates")
    return _native.report(model, documents, page, work)
