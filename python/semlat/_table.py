"""What a task returns: its rows by field, and its summary."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from numpy.typing import NDArray

# A field's name, its values, and the names of its places if it is a vector.
NativeColumn = tuple[str, NDArray[Any], list[str] | None]


class Notice(NamedTuple):
    """A line that the command line would print. `heading` is `warning`, `took`, `read` and so on."""

    heading: str
    text: str


class Summary(tuple[Notice, ...]):
    """What was read, guessed and filtered, in order. It prints as the command line's summary does."""

    def __repr__(self) -> str:
        return "\n".join(f"{heading:<9} {text}" for heading, text in self)


class Table:
    """Rows with the fields of the command's `--json`. `table["id"]` is a NumPy array, and a vector's is a matrix.

    `summary` has the command's summary. `tables` has any further rows, by the option that would save them.
    """

    def __init__(
        self,
        columns: Iterable[NativeColumn] = (),
        summary: Iterable[Notice] = (),
        tables: Mapping[str, "Table"] | None = None,
    ) -> None:
        self._columns = {name: (values, places) for name, values, places in columns}
        self.summary = Summary(summary)
        self.tables = dict(tables or {})

    def __getitem__(self, field: str) -> NDArray[Any]:
        if field not in self._columns:
            raise KeyError(f"there is no field {field!r}; there are {', '.join(self._columns) or 'none'}")
        return self._columns[field][0]

    def __iter__(self) -> Iterator[str]:
        return iter(self._columns)

    def __len__(self) -> int:
        """The number of rows."""
        return next((len(values) for values, _ in self._columns.values()), 0)

    def keys(self) -> list[str]:
        """The fields' names."""
        return list(self._columns)

    def to_pandas(self) -> Any:
        """A pandas data frame, in which a vector has a column for each place, as in CSV."""
        import pandas

        return pandas.DataFrame(self._flat())

    def to_polars(self) -> Any:
        """The same for polars, with null for a missing number.

        Mappings whose keys differ from row to row, which no struct can hold, are lists of `key` and `value`.
        """
        import polars

        flat = {name: _for_polars(values) for name, values in self._flat().items()}
        return polars.DataFrame(flat, nan_to_null=True, strict=False)

    def _flat(self) -> dict[str, NDArray[Any]]:
        taken = {place for _, places in self._columns.values() for place in places or ()}
        flat: dict[str, NDArray[Any]] = {}
        for name, (values, places) in self._columns.items():
            if places is not None:
                flat.update(zip(places, values.T, strict=True))
                continue
            # A user's column must not hide one of a vector's.
            while name in taken or name in flat:
                name += "_original"
            flat[name] = values
        return flat

    def __repr__(self) -> str:
        return f"<semlat.Table of {len(self)} rows: {', '.join(self._columns)}>"


def _for_polars(values: NDArray[Any]) -> NDArray[Any] | list[Any]:
    if values.dtype != object:
        return values
    cells: list[Any] = values.tolist()
    if len({tuple(cell) for cell in cells if isinstance(cell, dict)}) < 2:
        return cells
    return [None if cell is None else [{"key": key, "value": cell[key]} for key in cell] for cell in cells]
