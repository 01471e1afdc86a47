"""Where a native call runs, and what it says meanwhile."""

import sys
import warnings
from collections.abc import Mapping
from numbers import Integral
from typing import NoReturn, Self

from joblib import effective_n_jobs
from tqdm import tqdm

from .errors import SemlatWarning, SettingError

MAX_THREADS = 1024

# The library's fields that the estimators have scikit-learn's names for.
ESTIMATOR_KEYWORDS = {
    "topics": "n_components",
    "dimensions": "n_components",
    "iterations": "n_iter",
    "passes": "n_iter",
    "epochs": "n_iter",
    "threads": "n_jobs",
    "seed": "random_state",
}


def warn(message: str) -> None:
    """Blames the first line outside this package and scikit-learn."""
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_globals.get("__name__", "").partition(".")[0] in ("semlat", "sklearn"):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, SemlatWarning, stacklevel=level)


def thread_count(n_jobs: int) -> int:
    """A negative number counts back from all cores."""
    if not (isinstance(n_jobs, Integral) and 0 < abs(n_jobs) <= MAX_THREADS):
        raise SettingError(f"n_jobs must be from 1 to {MAX_THREADS}, or -1 or None for all cores, not {n_jobs!r}")
    return int(effective_n_jobs(n_jobs))


class Work:
    """Twin: src/work.rs. As a context, it takes its progress bar away at the end."""

    def __init__(
        self,
        n_jobs: int | None = None,
        progress: bool = False,
        keywords: Mapping[str, str] | None = None,
    ) -> None:
        self.threads = 0 if n_jobs is None else thread_count(n_jobs)
        self.keywords = dict(keywords or {})
        self.warn = warn
        self._progress = progress
        self._bar: tqdm[NoReturn] | None = None

    def advance(self, unit: str, done: int, total: int) -> None:
        if not self._progress:
            return
        if self._bar is None or self._bar.unit != f" {unit}" or done < self._bar.n:
            self.__exit__()
            # Work that is over in a second shows no bar.
            self._bar = tqdm(total=total, unit=f" {unit}", unit_scale=total > 100_000, delay=1, leave=False)
        self._bar.update(done - self._bar.n)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar is not None:
            self._bar.close()
