"""The forms in which documents may be given."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from collections.abc import Set as AbstractSet
from dataclasses import dataclass, field, replace
from numbers import Real
from types import NoneType
from typing import Any, TypeAlias

import numpy as np
import scipy.sparse
from numpy.typing import NDArray
from sklearn.utils import check_array

from . import _native
from ._tables import (
    cells,
    collected,
    column_names,
    is_missing,
    is_record,
    is_table,
    native_columns,
    numbers_of,
    own_index,
    rows_of,
)
from ._work import Work, warn
from .errors import InputError, ModelFileError

# Strings, lists of tokens, a data frame, a matrix of counts, or the `Path`s of files that the command line reads.
Documents: TypeAlias = Iterable[str | None] | Iterable[Iterable[str]] | os.PathLike[str] | Any

# Four words, or a clause of a script without spaces. Phrases such as "New York City" are still tokens.
SENTENCE = re.compile(r"\S\s+\S+\s+\S+\s+\S|\w[。，、！？]")
SAMPLED_DOCUMENTS = 200
SAMPLED_TOKENS = 50
# With fewer rows, a word's counts may look like row numbers by chance.
MIN_NUMBERED_ROWS = 8


@dataclass(frozen=True)
class Reader:
    """What is known of the model that documents are for, where there is one."""

    model: _native.Model | None = None
    # The names of the columns of the matrix that it was fitted on.
    columns: list[str] | None = None
    pretokenized: bool = False
    name: str = "the model"
    # In place of `model`: the file of a model or an index, which is opened only if its words must be known here.
    path: str | os.PathLike[str] | None = None

    def terms(self) -> list[str]:
        """The model's words. There are none without a model, or if an array stands in for one."""
        if self.path is None:
            return self.model.terms() if self.model else []
        try:
            if _native.SearchIndex.is_at(self.path):
                return _native.SearchIndex.open(self.path, Work()).model.terms()
            return _native.Model.open(self.path, Work()).terms()
        except (OSError, ModelFileError):
            # It is an array's file, or else the task says what is wrong with it.
            return []

    @property
    def knows_phrases(self) -> bool:
        """Whether its words may hold spaces."""
        return self.model is not None and bool(self.model.facts()["pretokenized"])


@dataclass(frozen=True)
class Matrix:
    """Compressed sparse rows, and their columns' names if a table gave any."""

    rows: Any
    words: list[str] | None

    def holds_counts(self) -> bool:
        values = self.rows.data
        return bool(np.all((values >= 0) & (values < 2**32) & (values % 1 == 0)))

    def words_for(self, reader: Reader) -> list[str]:
        if self.words:
            return self.words
        width = self.rows.shape[1]
        if reader.columns and width != len(reader.columns):
            expected = len(reader.columns)
            raise InputError(f"X has {width} features, but {reader.name} is expecting {expected} features as input")
        if reader.columns:
            return reader.columns
        # The command line numbers the words of a count file so, and such a model knows them by that.
        if self.rows.shape[0] and not all(word[0] == "w" and word[1:].isdigit() for word in reader.terms()):
            raise InputError(
                "it is not known which words this matrix's columns are\n"
                "  Give text, or pandas.DataFrame.sparse.from_spmatrix(matrix, columns=words)."
            )
        return self.numbered_words()

    def numbered_words(self) -> list[str]:
        return [f"w{column}" for column in range(self.rows.shape[1])]

    def weights(self) -> tuple[NDArray[np.uintp], NDArray[np.uint32], NDArray[np.float32], int]:
        """Twin: `SparseArgument` in src/matrices.rs."""
        rows = self.rows
        # The library names a value that is too large.
        with np.errstate(over="ignore"):
            values = np.require(rows.data, np.float32, ["C", "A"])
        # No column is negative, so SciPy's usual type needs no copy.
        columns = rows.indices.view(np.uint32) if rows.indices.dtype == np.int32 else rows.indices
        return rows.indptr.astype(np.uintp), np.require(columns, np.uint32, ["C", "A"]), values, rows.shape[1]

    def native(self, reader: Reader, name: str | None) -> _native.Documents:
        if not self.holds_counts():
            # scikit-learn's checks ask for its own wording.
            negative = "Negative values in data: " if self.rows.data.min() < 0 else ""
            raise InputError(
                f"{negative}a matrix of documents must hold whole counts of words\n"
                "  Use CountVectorizer and not TfidfVectorizer. Only LSA and PCA can be fitted on weights.\n"
                "  A classifier takes embeddings with features='precomputed'."
            )
        rows = self.rows
        words = self.words_for(reader)
        if rows.shape[1] != len(words):
            raise InputError(f"the matrix has {rows.shape[1]} columns, and there are {len(words)} words for them")
        columns = rows.indices.astype(np.uint32)
        return _native.Documents.from_counts(rows.indptr.tolist(), columns, rows.data.astype(np.uint32), words, name)


@dataclass(frozen=True)
class Frame:
    """A table that has more than numbers, and that is read as the command line reads one."""

    table: Any

    def native(self, reader: Reader, name: str | None) -> _native.Documents:
        return _native.Documents.from_table(native_columns(self.table), name)


@dataclass(frozen=True)
class Files:
    paths: list[os.PathLike[str]]

    def native(self, reader: Reader, name: str | None) -> _native.Documents:
        return _native.Documents.from_paths(self.paths[0], self.paths[1:])


@dataclass(frozen=True)
class Rows:
    """Strings or lists of tokens. A missing value is an empty document, so that rows never shift."""

    documents: list[Any]

    def native(self, reader: Reader, name: str | None) -> _native.Documents:
        documents = self.documents
        are_texts = isinstance(next((document for document in documents if document is not None), ""), str)
        if not set(map(type, documents)) <= {str if are_texts else list, NoneType}:
            for row, document in enumerate(documents):
                if document is not None and not isinstance(document, str if are_texts else list):
                    _check_tokens(document, row, are_texts)
        if not are_texts:
            documents = [tokens if isinstance(tokens, list) else _listed_tokens(tokens) for tokens in documents]
            if reader.pretokenized or not _are_wrapped_texts(documents, reader.knows_phrases):
                return _token_lists(documents, name)
            documents = [tokens[0] if tokens and not is_missing(tokens[0]) else None for tokens in documents]
        if reader.knows_phrases and not reader.pretokenized:
            warn("the model was trained on token lists, so these strings are only split at spaces")
        try:
            return _native.Documents.from_texts(documents, name)
        except TypeError as error:
            raise InputError(f"texts must be strings: {error}") from None


@dataclass(frozen=True, repr=False)
class Settled:
    """Documents in a form that can be read again, unlike a generator, with the columns that were added to them."""

    form: Matrix | Frame | Files | Rows
    # A pandas index that may give the ids.
    index: Any = None
    columns: Mapping[str, list[str]] = field(default_factory=dict)
    # The user's own embeddings, with a row for each document.
    vectors: _native.Vectors | None = None

    @property
    def is_empty(self) -> bool:
        """Whether it is a list or a matrix with no document."""
        if isinstance(self.form, Matrix):
            return not self.form.rows.shape[0]
        return isinstance(self.form, Rows) and not self.form.documents

    def without_index(self) -> "Settled":
        """For work whose result has no ids, and which so has no guess to show about them."""
        return replace(self, index=None)

    def native(self, reader: Reader, name: str | None = None) -> _native.Documents:
        """`name` is what messages call documents that are no file."""
        try:
            documents = self.form.native(reader, name)
            for heading, values in self.columns.items():
                documents = documents.with_column(heading, values)
            if self.vectors is not None:
                documents = documents.with_vectors(self.vectors)
            return documents if self.index is None else documents.with_index(cells(self.index, "ids"))
        except UnicodeEncodeError as error:
            raise InputError(f"a document holds half of a surrogate pair, and so is no text: {error}") from None

    def __repr__(self) -> str:
        return f"<semlat documents with the columns {', '.join(self.columns)}>"


def with_columns(documents: Documents, /, **columns: Iterable[object] | None) -> Settled:
    """Documents of any form with further columns, which options can name as they name a table's.

    Each has a value for every document, and replaces a column of its name. `id` names the documents, and `label`
    labels them. One that is `None` is left out.
    """
    given = settled(documents)
    added = {name: cells(values, f"values of {name}") for name, values in columns.items() if values is not None}
    return replace(given, columns={**given.columns, **added})


def settled(documents: Documents, *, names_column: bool = False) -> Settled:
    """A table of one column is that column, unless an option `names_column`."""
    if isinstance(documents, Settled):
        return documents
    documents = collected(documents)
    return Settled(_form_of(documents, names_column), own_index(documents))


def _form_of(documents: Any, names_column: bool) -> Matrix | Frame | Files | Rows:
    if isinstance(documents, os.PathLike):
        return Files([documents])
    if isinstance(documents, str | bytes):
        raise InputError("one string is no list of documents; give [text], or for a file pathlib.Path(name)")
    if hasattr(documents, "__array__") and not isinstance(documents, Iterable) and not is_table(documents):
        documents = np.asarray(documents)
    names = column_names(documents) or []
    numbers = documents if scipy.sparse.issparse(documents) else numbers_of(documents)
    if numbers is not None:
        return _matrix(numbers, names)
    if len(names) > 1 or (names and names_column):
        return Frame(documents)
    rows = rows_of(documents, "documents")
    if rows and all(isinstance(row, os.PathLike) for row in rows):
        return Files(rows)
    if _are_rows_of_numbers(rows):
        warn("took the lists of numbers as the rows of a matrix, and not as tokens (give strings for those)")
        return _matrix(np.array(rows), [])
    if set(map(type, rows)) <= {str, list, NoneType}:
        return Rows(rows)
    return Rows([row if isinstance(row, str | list) else _settled_row(row) for row in rows])


def _are_rows_of_numbers(rows: list[Any]) -> bool:
    first = rows[0] if rows else None
    if not isinstance(first, list | tuple | np.ndarray) or is_record(first) or not len(first):
        return False
    # NaN stands for a missing text too.
    if is_missing(first[0]) or not all(isinstance(cell, Real) for cell in first):
        return False
    return all(isinstance(row, type(first)) and len(row) == len(first) for row in rows)


def _settled_row(row: Any) -> Any:
    return list(row) if isinstance(row, Iterator) else None if is_missing(row) else row


def _matrix(numbers: Any, names: list[Any]) -> Matrix:
    try:
        rows = scipy.sparse.csr_array(check_array(numbers, accept_sparse="csr", ensure_min_samples=0))
        rows.check_format()
    except ValueError as error:
        raise InputError(f"the matrix of documents is unfit: {error}") from None
    if not names or not all(isinstance(name, str) for name in names):
        return Matrix(rows, None)
    for name, column in zip(names, numbers.T, strict=True):
        if numbers_the_rows(name, column):
            raise InputError(
                f"the column {name!r} numbers the rows, and would be read as a word's counts\n"
                "  Drop it, or read the file with pandas.read_csv(..., index_col=0)."
            )
    return Matrix(rows, names)


def numbers_the_rows(name: str, column: Any) -> bool:
    # pandas and polars give these names to an index that was saved without one.
    if re.fullmatch(r"(Unnamed: \d+)?", name):
        return True
    if len(column) < MIN_NUMBERED_ROWS:
        return False
    if name.lower() in ("id", "index", "doc_id"):
        return len(np.unique(column)) == len(column)
    return bool(column[1] == column[0] + 1 and np.all(np.diff(column) == 1))


def listed_words(words: Iterable[str]) -> list[str]:
    """In the order of the columns, also from a mapping of words to columns or of columns to words."""
    if isinstance(words, AbstractSet):
        raise InputError("words must be in the order of the columns, and a set or a mapping's keys are not")
    if not isinstance(words, Mapping):
        return cells(words, "words")
    by_column = dict((value, key) if isinstance(key, str) else (key, value) for key, value in words.items())
    if set(by_column) != set(range(len(words))):
        raise InputError("a mapping of words must number them from 0, without a gap")
    return [str(by_column[column]) for column in range(len(words))]


def _token_lists(documents: list[list[Any]], name: str | None) -> _native.Documents:
    try:
        return _native.Documents.from_tokens(documents, name)
    except TypeError as error:
        advice = "For gensim's bags of words, give gensim.matutils.corpus2csc(bags).T."
        raise InputError(f"tokens must be strings: {error}\n  {advice}") from None


def _listed_tokens(tokens: Any) -> list[Any]:
    return [] if tokens is None else rows_of(tokens, "tokens")


def _check_tokens(document: Any, row: int, are_texts: bool) -> None:
    if is_record(document):
        problem = "a record\n  Give each one's text, as in [record['text'] for record in records]."
    elif is_table(document):
        problem = "a whole table\n  Join the tables, and give the column with the text."
    elif are_texts:
        problem = f"{document!r:.60}, and must be a string, as the first is"
    elif not isinstance(document, Iterable) or isinstance(document, str | bytes | AbstractSet):
        problem = f"{document!r:.60}, and must be a string or a list of tokens, like all the others"
    else:
        return
    raise InputError(f"the document at position {row} is {problem}")


def _are_wrapped_texts(documents: list[list[Any]], knows_phrases: bool) -> bool:
    """Whether each list holds one whole text. It fails on longer lists of texts, such as a table's rows."""
    sample = documents[:: len(documents) // SAMPLED_DOCUMENTS + 1]
    tokens = [token for tokens in sample for token in tokens[:SAMPLED_TOKENS] if isinstance(token, str)]
    sentences = [token for token in tokens if SENTENCE.search(token)]
    are_sentences = 2 * sum(map(len, sentences)) > sum(map(len, tokens))
    if all(len(tokens) <= 1 for tokens in documents):
        return are_sentences or (not knows_phrases and any(" " in token.strip() for token in tokens))
    if are_sentences:
        raise InputError(
            f"the documents are lists of tokens, but the tokens are whole texts, such as {sentences[0]!r:.60}\n"
            "  Give one string for each document: pick the text out of each row, or join a document's parts.\n"
            "  If they are meant as tokens, set pretokenized=True."
        )
    return False
