"""Topic models, word vectors and LSA, with scikit-learn's conventions.

>>> import semlat
>>> model = semlat.LDA(20).fit(posts["text"])  # doctest: +SKIP
>>> model.report(posts["text"], by=posts["source"])  # doctest: +SKIP
"""

# scikit-learn takes a second to import, and the `semlat` command needs none of it. So the names, which are listed in
# _api.py, are loaded at first use.

from importlib import import_module
from typing import TYPE_CHECKING

from . import _native

__version__ = _native.VERSION

if TYPE_CHECKING:
    from ._api import *
else:

    def __getattr__(name: str) -> object:
        # `from . import _module` asks here first, perhaps while _api is itself being loaded.
        if not name.startswith("_") or name == "__all__":
            _load_names()
        if name not in globals():
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return globals()[name]

    def __dir__() -> list[str]:
        _load_names()
        return list(globals())

    def _load_names() -> None:
        api = import_module("._api", __name__)
        globals().update({name: getattr(api, name) for name in api.__all__}, __all__=api.__all__)
