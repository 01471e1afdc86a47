"""The forms in which documents may be given."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from collections.abc import Set as AbstractSet
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import scipy.sparse

from . import _native
from ._tables import cells, collected, column_names, is_missing, is_record, is_table, numbers_of, rows_of
from .errors import InputError

# Strings, lists of tokens, a matrix of counts, or the `Path` of a file that the command line reads.
Documents: TypeAlias = Iterable[str | None] | Iterable[Iterable[str]] | os.PathLike[str] | Any

# Four words, or a clause of a script without spaces. Phrases such as "New York City" are still tokens.
SENTENCE = re.compile(r"\S\s+\S+\s+\S+\s+\S|\w[。，、！？]")
SAMPLED_DOCUMENTS = 200
SAMPLED_TOKENS = 50
# With fewer rows, a word's counts may look like row numbers by chance.
MIN_NUMBERED_ROWS = 8


@dataclass(frozen=True)
class Counts:
    """Compressed sparse rows, and their columns' names if a table gave any."""

    matrix: Any
    words: list[str] | None

    def read(self, words: list[str]) -> _native.Documents:
        matrix = self.matrix
        if matrix.shape[1] != len(words):
            raise InputError(f"the matrix has {matrix.shape[1]} columns, and there are {len(words)} words for them")
        columns = matrix.indices.astype(np.uint32)
        return _native.Documents.from_counts(matrix.indptr.tolist(), columns, matrix.data.astype(np.uint32), words)

    def numbered_words(self) -> list[str]:
        """As the command line names the words of a count file."""
        return [f"w{column}" for column in range(self.matrix.shape[1])]


def settled(documents: Documents) -> Counts | os.PathLike[str] | list[Any]:
    """The documents in one of three forms that can be read again, unlike a generator."""
    documents = collected(documents)
    if isinstance(documents, Counts | os.PathLike):
        return documents
    if isinstance(documents, str | bytes):
        raise InputError("one string is no list of documents; give [text], or for a file pathlib.Path(name)")
    numbers = documents if scipy.sparse.issparse(documents) else numbers_of(documents)
    if numbers is not None:
        return _counts(numbers, column_names(documents) or [])
    rows = rows_of(documents, "documents")
    return [row if isinstance(row, str | list) else _settled_row(row) for row in rows]


def _settled_row(row: Any) -> Any:
    return list(row) if isinstance(row, Iterator) else None if is_missing(row) else row


def _counts(numbers: Any, names: list[Any]) -> Counts:
    matrix = scipy.sparse.csr_array(numbers)
    matrix.check_format()
    values = matrix.data
    if matrix.ndim != 2 or not np.all((values >= 0) & (values < 2**32) & (values % 1 == 0)):
        raise InputError(
            "a matrix of documents must hold whole counts of words\n"
            "  Use CountVectorizer and not TfidfVectorizer; LSA and PCA weigh the counts themselves."
        )
    if not names or not all(isinstance(name, str) for name in names):
        return Counts(matrix, None)
    for name, column in zip(names, numbers.T, strict=True):
        if _numbers_the_rows(name, column):
            raise InputError(
                f"the column {name!r} numbers the rows, and would be read as a word's counts\n"
                "  Drop it, or read the file with pandas.read_csv(..., index_col=0)."
            )
    return Counts(matrix, names)


def _numbers_the_rows(name: str, column: Any) -> bool:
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


def from_text(
    documents: os.PathLike[str] | list[Any], *, pretokenized: bool = False, knows_phrases: bool = False
) -> tuple[_native.Documents, bool]:
    """With whether they are strings. A missing value is an empty document, so that rows never shift.

    `pretokenized` takes any token as it is. `knows_phrases` is for a model whose words may hold spaces.
    """
    if isinstance(documents, os.PathLike):
        return _native.Documents.from_path(documents), False
    are_texts = isinstance(next((document for document in documents if document is not None), ""), str)
    for row, document in enumerate(documents):
        if document is not None and not isinstance(document, str if are_texts else list):
            _check_tokens(document, row, are_texts)
    if not are_texts:
        documents = [tokens if isinstance(tokens, list) else _listed_tokens(tokens) for tokens in documents]
        are_texts = not pretokenized and _are_wrapped_texts(documents, knows_phrases)
        if are_texts:
            documents = [tokens[0] if tokens and not is_missing(tokens[0]) else None for tokens in documents]
    try:
        if are_texts:
            return _native.Documents.from_texts([document or "" for document in documents]), True
        return _native.Documents.from_tokens(documents), False
    except UnicodeEncodeError as error:
        raise InputError(f"a document holds half of a surrogate pair, and so is no text: {error}") from None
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
