"""Every public name. The package loads this when one of them is first used."""

from ._analysis import coherence
from ._classifiers import SVM, Logistic, NaiveBayes
from ._documents import with_columns
from ._index import SearchIndex
from ._load import load
from ._lsa import LSA, PCA
from ._native import VERSION as __version__
from ._options import list_options
from ._report import Report
from ._scores import Coherence, Score
from ._table import Notice, Summary, Table
from ._tasks.comparing import Pairs, Relevance, cluster, compare, index, neighbors, pairwise, relevance, search
from ._tasks.corpora import export, import_model, prepare, split
from ._tasks.judging import bench, devices, evaluate, intrusion, predict, selftest
from ._tasks.topics import effects, explain, info, report, topics, transform
from ._tasks.training import select, train
from ._tfidf import BM25, TFIDF
from ._topics import CTM, DTM, HDP, LDA, PLSI, STM
from ._vectors import FastText, Word2Vec
from .errors import (
    GpuError,
    InputError,
    LimitError,
    ModelFileError,
    SemlatError,
    SemlatWarning,
    SettingError,
    UnknownWordError,
)

__all__ = [
    "BM25",
    "CTM",
    "DTM",
    "HDP",
    "LDA",
    "LSA",
    "PCA",
    "PLSI",
    "STM",
    "SVM",
    "TFIDF",
    "Coherence",
    "FastText",
    "GpuError",
    "InputError",
    "LimitError",
    "Logistic",
    "ModelFileError",
    "NaiveBayes",
    "Notice",
    "Pairs",
    "Relevance",
    "Report",
    "Score",
    "SearchIndex",
    "SemlatError",
    "SemlatWarning",
    "SettingError",
    "Summary",
    "Table",
    "UnknownWordError",
    "Word2Vec",
    "__version__",
    "bench",
    "cluster",
    "coherence",
    "compare",
    "devices",
    "effects",
    "evaluate",
    "explain",
    "export",
    "import_model",
    "index",
    "info",
    "intrusion",
    "load",
    "neighbors",
    "pairwise",
    "predict",
    "prepare",
    "relevance",
    "report",
    "search",
    "select",
    "selftest",
    "split",
    "topics",
    "train",
    "transform",
    "with_columns",
]

list_options(globals())
