"""Scores that say whether their documents were trained on."""

from typing import Self

import numpy as np
from numpy.typing import NDArray

# The name of an exposure, and the share that was trained on.
Exposure = tuple[str, float | None]
UNCHECKED: Exposure = ("could not be checked", None)


class Score(float):
    """A float with the `exposure` and the `trained_share` of the documents that it was measured on.

    `exposure` is `held out`, `partly trained on`, `trained on` or `could not be checked`.
    """

    exposure: str
    trained_share: float | None

    def __new__(cls, value: float, exposure: Exposure = UNCHECKED) -> Self:
        score = super().__new__(cls, value)
        score.exposure, score.trained_share = exposure
        return score

    def __repr__(self) -> str:
        return f"Score({float(self)!r}, {self.exposure!r})"

    def __str__(self) -> str:
        return str(float(self))


class Coherence(dict[str, NDArray[np.float64]]):
    """Each topic's scores by their names, with the documents' `exposure` and `trained_share`."""

    exposure: str
    trained_share: float | None
