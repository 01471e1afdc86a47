"""Tables and columns of any library, told by their attributes so that none has to be installed.

Iterating over a table gives its columns or their names, so no table may reach code that expects rows.
"""

import dataclasses
import sys
from collections.abc import Iterable, Iterator, Mapping
from collections.abc import Set as AbstractSet
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .errors import InputError

MAX_NAMES_SHOWN = 8


def is_missing(value: object) -> bool:
    pandas = sys.modules.get("pandas")
    if pandas is not None and (value is pandas.NA or value is pandas.NaT):
        return True
    return value is None or (isinstance(value, float | np.floating | np.datetime64) and bool(np.isnan(value)))


def collected(value: Any) -> Any:
    """Runs a lazy polars query."""
    return value.collect() if hasattr(type(value), "collect_schema") and hasattr(type(value), "collect") else value


def column_names(value: Any) -> list[Any] | None:
    """None if it is no table with named columns."""
    if isinstance(value, np.ndarray):
        return list(value.dtype.names) if value.dtype.names else None
    # The type is asked, since a pandas column offers its index's labels as attributes.
    attribute = next((name for name in ("column_names", "columns") if hasattr(type(value), name)), None)
    return None if attribute is None else list(getattr(value, attribute))


def is_table(value: Any) -> bool:
    return column_names(value) is not None or getattr(value, "ndim", 1) > 1


def is_record(value: Any) -> bool:
    return isinstance(value, Mapping | np.void) or hasattr(value, "_fields") or dataclasses.is_dataclass(value)


def numbers_of(table: Any) -> Any | None:
    """A two-dimensional array, if the table holds only numbers. A missing number is 0."""
    if hasattr(table, "iloc") and table.ndim == 2:
        # pandas' nullable numbers would come out as objects.
        return table.to_numpy(float, na_value=0) if all(kind.kind in "biuf" for kind in table.dtypes) else None
    if names := column_names(table):
        # NumPy would pad every string of a column to the longest, so only the first cell is tried.
        firsts = (np.asarray(table[name][:1]) for name in names)
        if not all(first.ndim == 1 and first.dtype.kind in "biuf" for first in firsts):
            return None
        matrix = np.column_stack([np.asarray(table[name]) for name in names])
        if matrix.dtype.kind not in "biuf":
            return None
        return np.where(np.isnan(matrix), 0, matrix)
    if getattr(table, "ndim", None) == 2:
        first = np.asarray(table[:1])
        holds_numbers = first.dtype == object and first.size > 1 and all(isinstance(cell, Real) for cell in first.flat)
        return np.asarray(table) if first.dtype.kind in "biufc" or holds_numbers else None
    # One row of counts is a slip that the matrix's check names. A column of NaN holds missing texts.
    is_one_row = isinstance(table, np.ndarray) and table.dtype.kind in "biuf" and not np.isnan(table).all()
    return table if is_one_row else None


def rows_of(values: Any, what: str) -> list[Any]:
    """The items of a list, a column or a table of one column, in order. Errors call them `what`."""
    values = collected(values)
    if isinstance(values, str | bytes):
        raise InputError(f"one string is no list of {what}; give [{values[:20]!r}] or a column")
    if isinstance(values, Mapping):
        raise InputError(
            f"the {what} are a {type(values).__name__}\n"
            "  Give one of its columns, as in table['name'], or if it maps ids to them, list(table.values())."
        )
    if isinstance(values, AbstractSet):
        raise InputError(f"the {what} are a set, which has no order; give a list")
    if is_table(values):
        values = _only_column(values, what)
    return _as_list(values, what)


def _as_list(values: Any, what: str = "cells") -> list[Any]:
    if hasattr(type(values), "to_pylist"):
        return list(values.to_pylist())
    if hasattr(type(values), "to_list"):
        return list(values.to_list())
    if not isinstance(values, Iterable) or getattr(values, "ndim", 1) == 0:
        raise InputError(f"the {what} must be a list or a column, not {type(values).__name__}")
    return list(values)


def _only_column(table: Any, what: str) -> Any:
    names = column_names(table)
    if names is None:
        array = np.asarray(table, dtype=object)
        if array.shape[1:] != (1,):
            raise InputError(
                f"the array has the shape {array.shape}; give the column with the {what}, as in array[:, 0]\n"
                "  If each row is a document's tokens, give array.tolist()."
            )
        return array[:, 0]
    if len(names) != 1:
        shown = ", ".join(map(repr, names[:MAX_NAMES_SHOWN]))
        example = "text" if "text" in names else "name"
        raise InputError(
            f"the table has {len(names)} columns ({shown}); give the one with the {what}, as in table[{example!r}]"
        )
    return table[names[0]]


def native_columns(table: Any) -> Iterator[tuple[str, list[Any] | NDArray[Any]]]:
    """Each column's name and cells. The named levels of a pandas index are columns too, as in its Parquet file."""
    names = column_names(table) or []
    if not hasattr(table, "iloc"):
        yield from ((name, native_cells(table[name])) for name in names)
        return
    for place, name in enumerate(names):
        yield str(name), native_cells(table.iloc[:, place])
    for level, name in enumerate(table.index.names):
        if name is not None and name not in names:
            yield str(name), native_cells(table.index.get_level_values(level))


def native_cells(column: Any) -> list[Any] | NDArray[Any]:
    """Twin: `Cells` in src/cells.rs. Times with a zone become UTC, which is how Parquet stores them."""
    # Arrow calls it `type`. The type's name is all that the libraries have in common.
    kind = str(column.type if hasattr(type(column), "type") else getattr(column, "dtype", "")).lower()
    is_pandas = hasattr(type(column), "isna")
    if kind.startswith(("datetime", "timestamp")):
        times = column.to_numpy("datetime64[us]", na_value=np.datetime64("NaT", "us")) if is_pandas else column
        return np.asarray(times).astype("datetime64[us]").view(np.int64)
    if kind in ("float32", "float", "float[pyarrow]"):
        return np.asarray(column.to_numpy(np.float32, na_value=np.nan) if is_pandas else column, np.float32)
    return _as_list(column)


def own_index(values: Any) -> Any | None:
    """A pandas index, if it tells the rows apart and is more than their positions."""
    if not hasattr(type(values), "iloc"):
        return None
    index = values.index
    are_positions = index.name is None and index.dtype.kind in "iu" and np.array_equal(index, np.arange(len(index)))
    return index if index.is_unique and not are_positions else None


def cells(values: Any, what: str) -> list[str]:
    """A column as text, with missing values empty."""

    def spelt(value: Any) -> str:
        if isinstance(value, list | tuple | np.ndarray) and len(value) <= 1:
            value = value[0] if len(value) else None
        # A tuple is the id of a row in pandas' MultiIndex.
        if is_record(value) or (isinstance(value, Iterable) and not isinstance(value, str | bytes | tuple)):
            raise InputError(f"the {what} must be single values, and one is {value!r:.60}; give one column")
        # pandas turns integers into floats if some are missing.
        if isinstance(value, float) and value.is_integer():
            return str(int(value))
        return "" if is_missing(value) else str(value)

    rows = rows_of(values, what)
    if set(map(type, rows)) <= {str, int, np.int64}:
        return list(map(str, rows))
    return [value if type(value) is str else spelt(value) for value in rows]


def words_of(values: Any, what: str) -> list[str]:
    """Words whose order does not matter, so they may also be a set or a mapping's keys."""
    return cells(list(values) if isinstance(values, AbstractSet | Mapping) else values, what)
