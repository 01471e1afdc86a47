"""The forms in which documents may be given."""

import os
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from collections.abc import Set as AbstractSet
from typing import Any, TypeAlias

import numpy as np
import scipy.sparse

from . import _native
from .errors import InputError

# Strings, lists of tokens, a matrix of counts, or the `Path` of a file that the command line reads.
Documents: TypeAlias = Iterable[str | None] | Iterable[Iterable[str]] | os.PathLike[str] | Any


def is_missing(value: object) -> bool:
    pandas = sys.modules.get("pandas")
    if pandas is not None and (value is pandas.NA or value is pandas.NaT):
        return True
    return value is None or (isinstance(value, float | np.floating | np.datetime64) and bool(np.isnan(value)))


def cells(values: Iterable[object]) -> list[str]:
    """A column as text, with missing values empty. pandas turns integers into floats if some are missing."""

    def spelt(value: object) -> str:
        return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)

    return ["" if is_missing(value) else spelt(value) for value in values]


def rereadable(documents: Any) -> Any:
    """Lists in place of generators, of documents or of a document's tokens, which can be read only once."""
    if isinstance(documents, str | bytes) or getattr(documents, "ndim", 1) != 1:
        return documents
    if not isinstance(documents, Iterator | Sequence) and getattr(documents, "dtype", None) != np.dtype(object):
        return documents
    return [list(document) if isinstance(document, Iterator) else document for document in documents]


def listed_words(words: Iterable[str]) -> list[str]:
    """In the order of the columns, also from a mapping of words to columns or of columns to words."""
    if isinstance(words, AbstractSet):
        raise InputError("words must be in the order of the columns, and a set or a mapping's keys are not")
    if not isinstance(words, Mapping):
        return [str(word) for word in words]
    by_column = dict((value, key) if isinstance(key, str) else (key, value) for key, value in words.items())
    if set(by_column) != set(range(len(words))):
        raise InputError("a mapping of words must number them from 0, without a gap")
    return [str(by_column[column]) for column in range(len(words))]


def as_counts(documents: Any) -> Any | None:
    """Compressed sparse rows, if the documents are a matrix of numbers."""
    if not scipy.sparse.issparse(documents):
        if getattr(documents, "ndim", None) != 2:
            return None
        # pandas' nullable numbers would come out as objects.
        types = documents.dtypes if hasattr(documents, "iloc") else [np.asarray(documents[:1]).dtype]
        if any(kind.kind not in "biuf" for kind in types):
            return None
        documents = documents.to_numpy(float, na_value=0) if hasattr(documents, "iloc") else np.asarray(documents)
    matrix = scipy.sparse.csr_array(documents)
    matrix.check_format()
    values = matrix.data
    if matrix.ndim != 2 or not np.all((values >= 0) & (values < 2**32) & (values % 1 == 0)):
        raise InputError(
            "a matrix of documents must hold whole counts of words\n"
            "  Use CountVectorizer and not TfidfVectorizer; LSA and PCA weigh the counts themselves."
        )
    return matrix


def column_names(documents: Documents) -> list[str] | None:
    """Those of a data frame of counts."""
    names = list(getattr(documents, "columns", []))
    return names if names and all(isinstance(name, str) for name in names) else None


def from_counts(matrix: Any, words: list[str]) -> _native.Documents:
    if matrix.shape[1] != len(words):
        raise InputError(f"the matrix has {matrix.shape[1]} columns, and there are {len(words)} words for them")
    columns, counts = matrix.indices.astype(np.uint32), matrix.data.astype(np.uint32)
    return _native.Documents.from_counts(matrix.indptr.tolist(), columns, counts, words)


def from_text(documents: Documents) -> tuple[_native.Documents, bool]:
    """With whether they are strings. A missing value is an empty document, so that rows never shift."""
    if isinstance(documents, os.PathLike):
        return _native.Documents.from_path(documents), False
    if isinstance(documents, str | bytes):
        raise InputError("one string is no list of documents; give [text], or for a file pathlib.Path(name)")
    if isinstance(documents, Mapping | AbstractSet) or not isinstance(documents, Iterable):
        raise InputError(f"documents must be a list, a column, a matrix or a Path, not {type(documents).__name__}")
    if getattr(documents, "ndim", None) == 2:
        table = np.asarray(documents, dtype=object)
        if table.shape[1] != 1:
            raise InputError(f"the table has {table.shape[1]} columns; give the one with the text")
        documents = table[:, 0]
    given: list[Any] = [None if is_missing(document) else document for document in documents]
    are_texts = isinstance(next((document for document in given if document is not None), ""), str)
    for row, document in enumerate(given):
        is_tokens = isinstance(document, Iterable) and not isinstance(document, str | bytes | Mapping | AbstractSet)
        if document is not None and not (isinstance(document, str) if are_texts else is_tokens):
            wanted = "a string, as the first is" if are_texts else "a string or a list of tokens, like all the others"
            raise InputError(f"the document at position {row} is {document!r:.60}, and must be {wanted}")
    try:
        if are_texts:
            return _native.Documents.from_texts([document or "" for document in given]), True
        lists = [tokens if isinstance(tokens, list) else [] if tokens is None else list(tokens) for tokens in given]
        return _native.Documents.from_tokens(lists), False
    except UnicodeEncodeError as error:
        raise InputError(f"a document holds half of a surrogate pair, and so is no text: {error}") from None
    except TypeError as error:
        advice = "For gensim's bags of words, give gensim.matutils.corpus2csc(bags).T."
        raise InputError(f"tokens must be strings: {error}\n  {advice}") from None
