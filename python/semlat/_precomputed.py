"""The user's own embeddings, which stand in for a model. Twin: src/vectors.rs."""

import os
from typing import Any, TypeAlias

import numpy as np
import scipy.sparse
from numpy.typing import NDArray

from . import _native
from ._documents import Settled, numbers_the_rows
from ._tables import collected, column_names
from .errors import InputError

# A matrix with a row for each document, or the path of a `.npy` file. A list or a column of rows does too.
Precomputed: TypeAlias = NDArray[Any] | str | os.PathLike[str]

# As a classifier's `features`, it says that X holds the vectors themselves.
PRECOMPUTED = "precomputed"
DEFAULT_NAME = "the vectors"


def is_array(value: Any) -> bool:
    """Whether what was given as a model is meant as vectors."""
    if isinstance(value, list | tuple):
        return bool(value) and (isinstance(value[0], list | tuple) or is_array(value[0]))
    return hasattr(type(value), "__array__") or scipy.sparse.issparse(value)


def native_vectors(vectors: Precomputed, name: str = DEFAULT_NAME) -> _native.Vectors:
    """Messages call an array `name`."""
    if isinstance(vectors, str | os.PathLike):
        return _native.Vectors.from_path(vectors)
    return _native.Vectors.from_array(checked_matrix(vectors, name), name)


def check_order(vectors: Any, documents: Any) -> None:
    """Rows are matched by position. pandas would match them by index, so it fails where the two ways differ."""
    ours = _index_of(vectors)
    theirs = _index_of(documents)
    if ours is None or theirs is None or len(ours) != len(theirs) or ours.equals(theirs):
        return
    if ours.isin(theirs).all():
        raise InputError(
            "the vectors have the documents' index, but in another order\n"
            "  Give vectors.loc[documents.index] to match them by index, or vectors.to_numpy() by position."
        )


def _index_of(value: Any) -> Any | None:
    return value.index if isinstance(value, Settled) or hasattr(type(value), "iloc") else None


def checked_matrix(vectors: Any, name: str = DEFAULT_NAME) -> NDArray[np.float32]:
    """Documents x dimensions, from any form of array. Messages call it `name`."""
    if scipy.sparse.issparse(vectors):
        raise InputError(f"{name} must be dense; give .toarray(), or reduce them with TruncatedSVD")
    vectors = collected(vectors)
    try:
        values = np.asarray(vectors)
        # A data frame's column of lists, or its nullable numbers, come out as objects.
        if values.dtype == object:
            values = np.array(values.tolist())
    except (TypeError, ValueError, RuntimeError) as error:
        raise InputError(f"{name} are no matrix of numbers: {error}") from None
    # Stacking the results of single texts gives this shape.
    if values.ndim == 3 and values.shape[1] == 1:
        values = values[:, 0]
    if values.ndim != 2 or values.dtype.kind not in "biuf":
        raise InputError(
            f"{name} must be a matrix of numbers with a row for each document, "
            f"and have the shape {values.shape} and the type {values.dtype}"
        )
    for heading, column in zip(column_names(vectors) or [], values.T, strict=False):
        if isinstance(heading, str) and numbers_the_rows(heading, column):
            raise InputError(f"the column {heading!r} of {name} numbers the rows, and is no dimension; drop it")
    # The library names a value that is too large.
    with np.errstate(over="ignore"):
        return values.astype(np.float32, copy=False)
