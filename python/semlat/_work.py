"""Where a native call runs, and what it says meanwhile."""

import sys
import time
import warnings
from collections.abc import Mapping
from numbers import Integral
from typing import Any, NoReturn, Self

from joblib import effective_n_jobs
from tqdm import tqdm

from .errors import SemlatWarning, SettingError

MAX_THREADS = 1024
# Work shows nothing for this many seconds. After a pause as long, it says what it is busy with.
MAX_SILENCE = 1.0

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
        self.threads = None if n_jobs is None else thread_count(n_jobs)
        self.keywords = dict(keywords or {})
        self.warn = warn
        self._progress = progress
        self._bar: tqdm[NoReturn] | None = None
        self._began = self._advanced = time.monotonic()

    def advance(self, unit: str, done: int, total: int | None) -> None:
        self._advanced = time.monotonic()
        if not self._progress or self._advanced - self._began < MAX_SILENCE:
            return
        bar = self._bar
        if bar is None or bar.unit != f" {unit}" or done < bar.n or (bar.total is None) != (total is None):
            is_large = total is None or total > 100_000
            bar = self._new_bar(total=total, initial=done, unit=f" {unit}", unit_scale=is_large)
        bar.total = total
        bar.set_postfix_str("", refresh=False)
        bar.update(done - bar.n)

    def fill_silence(self, activity: str) -> None:
        """Shows what the work is busy with: beside the bar while more steps are to come, and else alone."""
        if not self._progress or time.monotonic() - self._advanced < MAX_SILENCE:
            return
        bar = self._bar
        if bar is not None and bar.n < (bar.total or 0):
            bar.set_postfix_str(activity)
        elif bar is not None and not bar.unit:
            bar.set_description_str(activity)
        else:
            self._new_bar(desc=activity, unit="", bar_format="{desc} [{elapsed}]")

    def _new_bar(self, **options: Any) -> "tqdm[NoReturn]":
        self.__exit__()
        self._bar = tqdm(leave=False, **options)
        return self._bar

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar is not None:
            self._bar.close()
