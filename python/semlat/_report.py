"""The HTML report, for notebooks and files."""

import html
import os
from dataclasses import dataclass, field

from . import _native
from ._table import Summary
from ._work import warn


@dataclass
class Report:
    """One page that works offline. As a cell's last value it is shown, and so saved with the notebook."""

    html: str = field(repr=False)
    # How many documents it has a passage of.
    quoted: int
    # In a notebook, in pixels.
    height: int = 900
    # What was read and guessed, as the command line prints it.
    summary: Summary = field(default=Summary(), repr=False, compare=False)
    _access: _native.Access = field(default_factory=_native.Access, repr=False, compare=False)
    # The keyword that leaves passages out, in the function that made it.
    _without_text: str = field(default="no_text=True", repr=False, compare=False)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the page. It replaces only another report, and is no more readable than the files behind it."""
        _native.topics.save_page(self.html, path, self._access)
        if self.quoted:
            warn(f"the page quotes {self.quoted} documents; report({self._without_text}) leaves them out")

    def _repr_html_(self) -> str:
        # The sandbox keeps the page's scripts and styles apart from the notebook's.
        style = f"width:100%;height:{self.height:d}px;border:0"
        return f'<iframe title="Report" sandbox="allow-scripts" style="{style}" srcdoc="{html.escape(self.html)}"></iframe>'
